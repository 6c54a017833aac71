//! Builds every command of the Pulumi CLI that Ferrule runs.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use ferrule_core::Code;
use ferrule_core::command::{self, Instructions};
use ferrule_host::LanguageHost;
use ferrule_plan::json::FileError;
use ferrule_process::{Child, ChildKind, Event, PrivateFile};

use super::arguments::{Arguments, RefusedArgument};
use super::events::Events;
use crate::update_plan::UnknownForm;

/// Why the CLI couldn't be run. A run that fails is no such error.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum CliError {
    #[error("{0}: {1}")]
    NoProject(PathBuf, io::Error),
    #[error("the Pulumi CLI, `pulumi`, is not on PATH; install it, or use `ferrule plan` [{code}]", code = Code::ProcessFailed)]
    NoCli,
    #[error(transparent)]
    Argument(#[from] RefusedArgument),
    #[error(transparent)]
    UpdatePlan(#[from] UnknownForm),
    #[error(transparent)]
    Process(#[from] ferrule_process::Error),
    #[error(transparent)]
    Record(#[from] FileError),
}

impl From<io::Error> for CliError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::NoCli,
            _ => ferrule_process::Error::Run("pulumi".into(), error).into(),
        }
    }
}

/// The `pulumi` on `PATH`, for one stack of one project.
#[derive(Clone)]
pub struct Cli {
    folder: PathBuf,
    stack: Option<String>,
    /// The user's arguments for the CLI.
    pub arguments: Arguments,
    /// What the SDK is told in each run of the program.
    pub instructions: Instructions,
    /// The host that previews use in place of the stock one. Updates always use the stock host.
    pub language_host: Option<LanguageHost>,
}

impl Cli {
    /// `project` is a project's folder, or a file in it.
    pub fn new(project: &Path, stack: Option<&str>, arguments: Arguments) -> Result<Self, CliError> {
        let path =
            dunce::canonicalize(project).map_err(|error| CliError::NoProject(project.into(), error))?;
        let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path).to_owned();
        Ok(Self {
            folder,
            stack: stack.map(str::to_owned),
            arguments,
            instructions: Instructions::default(),
            language_host: None,
        })
    }

    /// A command that never prompts, without the user's arguments.
    pub fn command(&self, verb: &str) -> Command {
        let mut command = Command::new("pulumi");
        command
            .args([verb, "--non-interactive"])
            .args(self.stack.iter().map(|stack| format!("--stack={stack}")))
            .current_dir(&self.folder)
            .env(command::VARIABLE, self.instructions.to_json());
        command
    }

    /// Whether this CLI's `pulumi preview` has a flag. Its `pulumi up` then has it too.
    pub fn has_flag(&self, flag: &str) -> Result<bool, CliError> {
        let mut command = Command::new("pulumi");
        command.args(["preview", "--help"]).env("PULUMI_SKIP_UPDATE_CHECK", "true").stdin(Stdio::null());
        Ok(String::from_utf8_lossy(&command.output()?.stdout).split_whitespace().any(|word| word == flag))
    }

    /// Runs a command that takes steps, and gives its output to `relay` as it comes.
    pub fn run(
        &self,
        mut command: Command,
        relay: impl FnMut(Event),
    ) -> Result<(ExitStatus, Events), CliError> {
        let log = PrivateFile::new()?;
        // The flag exists only with this variable.
        command.env("PULUMI_DEBUG_COMMANDS", "true").arg("--event-log").arg(log.path());
        let status = Child::spawn(command, ChildKind::PulumiDeployment)?.wait(relay)?;
        Ok((status, Events::parse(&String::from_utf8_lossy(&std::fs::read(log.path()).unwrap_or_default()))))
    }
}
