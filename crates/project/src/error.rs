use std::io;
use std::path::PathBuf;

use ferrule_core::Code;
use ferrule_plan::json::{FileError, ParseError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a project can't be read, or its program can't be run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Error {
    #[error("{0}: {1}")]
    NotFound(PathBuf, io::Error),
    #[error("{0}: there is no Pulumi.yaml here or above")]
    NoProjectFile(PathBuf),
    #[error("{0}: expected a .py, .ts or .js file, or a folder with a Pulumi.yaml")]
    NotAProgram(PathBuf),
    #[error("{0}: the runtime is `{1}`, not python or nodejs; `ferrule preview` takes any runtime")]
    OtherRuntime(PathBuf, String),
    #[error("{0}: {1} [{code}]", code = Code::InvalidProject)]
    NoEntryPoint(PathBuf, io::Error),
    #[error("{0}: {1} [{code}]", code = Code::InvalidProject)]
    InvalidProjectFile(PathBuf, &'static str),
    #[error("the project's `nodeargs` have a quote that is never closed [{code}]", code = Code::InvalidProject)]
    InvalidNodeargs,
    #[error("{0}: the npm package isn't installed here; `ferrule doctor` says how to add it [{code}]", code = Code::NotOnFerrule)]
    NoNpmPackage(PathBuf),
    #[error("{reason}: `{}`; name one with --stack, or set PULUMI_STACK", .stacks.join("`, `"))]
    AmbiguousStack { reason: &'static str, stacks: Vec<String> },
    /// The argument isn't quoted, since it may be a secret.
    #[error("--config takes KEY=VALUE")]
    InvalidConfigArgument,
    #[error("--before git:{0}: {1}")]
    Revision(String, Box<dyn std::error::Error + Send + Sync>),
    /// A test stack's program failed. This holds the program's own error.
    #[error("{0}")]
    ProgramFailed(String),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Process(#[from] ferrule_process::Error),
    #[error(transparent)]
    TestStack(#[from] ferrule_simulator::TestStackError),
    #[error(transparent)]
    TestStackOptions(#[from] ParseError),
}
