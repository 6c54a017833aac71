//! The `ferrule` command. It serves an embedded monitor on loopback and starts the program as a child, as the
//! engine's language hosts do.

mod args;
mod commands;
mod config;
mod launch;
mod output;
mod project;

use std::io::Write;
use std::path::PathBuf;

use clap::Parser;
use ferrule_core::text::inert_lines;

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

/// Runs the command with `args`, which don't include its own name, and returns the exit status. It blocks, and
/// writes to the process's standard output and error.
pub fn run(args: Vec<String>, host: Host) -> i32 {
    let command = match args::Command::try_parse_from(std::iter::once("ferrule".to_owned()).chain(args)) {
        Ok(command) => command,
        Err(message) => {
            if message.use_stderr() {
                let _ = write!(std::io::stderr(), "{}", inert_lines(&message.to_string()));
                return message.exit_code();
            }
            return output::print(&message.to_string())
                .map_or_else(|cause| refuse(USAGE, &cause), |()| SUCCESS);
        }
    };
    let work = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || match command {
        args::Command::Inspect(args) => commands::inspect(&args, &host),
        args::Command::Plan(args) => commands::plan(&args, &host),
    });
    let (status, message) = match work.map(|thread| thread.join()) {
        Ok(Ok(Ok(status))) => return status,
        Ok(Ok(Err(message))) => (USAGE, message),
        Ok(Err(_)) => (FAILURE, "a fault in Ferrule stopped the command".to_owned()),
        Err(error) => (FAILURE, error.to_string()),
    };
    refuse(status, &message)
}

fn refuse(status: i32, message: &str) -> i32 {
    output::tell("error", message);
    status
}
