use std::path::Path;
use std::process::{Command, Stdio};

use ferrule_core::Code;

/// What git wrote to standard error, or why it didn't start.
#[derive(Debug, thiserror::Error)]
#[error("{0} [{code}]", code = Code::ProcessFailed)]
pub struct GitError(String);

/// A git command that runs no hooks and doesn't refresh the user's index.
pub fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
    git.current_dir(folder).stdin(Stdio::null());
    git
}

/// Runs a git command, and returns what it printed.
pub fn output(git: &mut Command) -> Result<String, GitError> {
    let output = git.output().map_err(|error| GitError(format!("can't run git: {error}")))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches(['\n', '\r']).to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(GitError(text(&output.stderr))) }
}

/// The id of the `commit` or the `tree` that `revision` names.
pub fn resolve(folder: &Path, revision: &str, kind: &str) -> Option<String> {
    let name = format!("{revision}^{{{kind}}}");
    output(command(folder).args(["rev-parse", "--verify", "--quiet", "--end-of-options", &name])).ok()
}
