//! How a verb ends.

use ferrule_core::Code;

/// The command's exit status.
#[derive(Clone, Copy)]
pub enum Status {
    Success = 0,
    Failure = 1,
    Usage = 2,
    Denied = 3,
}

/// Why a verb couldn't do its work. The exit status is [`Status::Usage`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Project(#[from] ferrule_project::Error),
    #[error(transparent)]
    Cli(#[from] ferrule_pulumi::CliError),
    #[error(transparent)]
    Process(#[from] ferrule_process::Error),
    #[error(transparent)]
    File(#[from] ferrule_plan::json::FileError),
    #[error(transparent)]
    Moves(#[from] ferrule_core::Error),
    #[error(transparent)]
    Gate(#[from] ferrule_plan::GateError),
    #[error("{0}: {1}")]
    StateOfOtherStack(std::path::PathBuf, ferrule_plan::state::TargetMismatch),
    #[error("can't write the output: {0} [{code}]", code = Code::InvalidFile)]
    Output(std::io::Error),
}
