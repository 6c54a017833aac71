//! The `ferrule` command. For `inspect`, `plan` and `doctor` it serves an embedded monitor on loopback and starts the program as
//! a child, as the engine's language hosts do. For `preview` it runs the Pulumi CLI.

mod args;
mod config;
mod doctor;
mod interrupts;
mod launch;
mod offline;
mod output;
mod preview;
mod program;
mod project;
mod revision;
mod stack;
mod testing;

use std::io::Write;
use std::path::PathBuf;

use clap::Parser;
use ferrule_core::Code;
use ferrule_core::text::escape_lines;
pub use testing::{project_options, run_project};

const SUCCESS: i32 = 0;
const FAILURE: i32 = 1;
const USAGE: i32 = 2;
const DENIED: i32 = 3;

/// Values are walked recursively, and a host's thread may have little stack left.
const STACK_BYTES: usize = 64 << 20;

/// What the calling package knows of its own installation. Whatever is unset is looked up on `PATH` or from the
/// program's folder.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// A Python in which `ferrule` is installed.
    pub python: Option<PathBuf>,
    /// Node.
    pub node: Option<PathBuf>,
    /// The folder of the npm package.
    pub node_package: Option<PathBuf>,
}

/// Runs the command with `args`, which don't include its own name, and returns the exit status. It blocks, writes
/// to the process's standard output and error, and takes over its interrupts.
pub fn run(args: Vec<String>, host: Host) -> i32 {
    let command = match args::Command::try_parse_from(std::iter::once("ferrule".to_owned()).chain(args)) {
        Ok(command) => command,
        Err(message) => {
            if message.use_stderr() {
                let text = message.to_string();
                let (cause, usage) = text.split_once("\n\n").unwrap_or((&text, ""));
                // Without arguments, it is only the help.
                let cause = if cause.starts_with("error") {
                    Code::InvalidArgument.label(cause)
                } else {
                    cause.to_owned()
                };
                let _ = write!(std::io::stderr(), "{}", escape_lines(&format!("{cause}\n\n{usage}")));
                return message.exit_code();
            }
            return output::print(&message.to_string())
                .map_or_else(|cause| refuse(USAGE, &cause), |()| SUCCESS);
        }
    };
    interrupts::install();
    let outcome = on_large_stack(|| match &command {
        args::Command::Inspect(args) => offline::inspect(args, &host),
        args::Command::Plan(args) => offline::plan(args, &host),
        args::Command::Preview(args) => preview::preview(args),
        args::Command::Doctor(args) => doctor::doctor(args, &host),
    });
    // An interrupted preview has been reported as a failed one.
    if !matches!(command, args::Command::Preview(_)) {
        interrupts::end_if_received();
    }
    match outcome {
        Ok(Ok(status)) => status,
        Ok(Err(message)) => refuse(USAGE, &Code::InvalidArgument.label_once(&message)),
        Err(fault) => refuse(FAILURE, &Code::Internal.label(fault)),
    }
}

/// Does `work` on a thread of its own. An `Err` is a fault in Ferrule.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread
            .map_err(|error| error.to_string())?
            .join()
            .map_err(|_| "a fault in Ferrule stopped the command".into())
    })
}

/// A temporary folder that only this user can enter. An interrupt waits until it is removed.
struct Scratch {
    folder: tempfile::TempDir,
    _deferral: interrupts::Deferral,
}

impl Scratch {
    fn path(&self) -> &std::path::Path {
        self.folder.path()
    }
}

fn scratch() -> Result<Scratch, String> {
    let _deferral = interrupts::Deferral::new();
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("ferrule-").tempdir();
    Ok(Scratch {
        folder: folder
            .map_err(|error| Code::InvalidFile.label(format!("can't make a temporary folder: {error}")))?,
        _deferral,
    })
}

fn refuse(status: i32, message: &str) -> i32 {
    output::tell("error", message);
    status
}
