//! Reads what exists from `pulumi stack export`, which is the only process that the core starts.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::state::{Entry, PriorState};

/// The file backend rewrites a checkpoint's metadata in place, so an export can fail while the engine saves a step.
const RETRIES: usize = 3;

/// Why there is no export.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ExportError {
    #[error("the Pulumi CLI, `pulumi`, is not on PATH")]
    NoCli,
    #[error("`pulumi stack export` can't be run: {0}")]
    Run(io::Error),
    #[error("`pulumi stack export` failed: {0}")]
    Failed(String),
    #[error("`pulumi stack export` printed a state of a form that Ferrule doesn't know")]
    Form,
}

#[derive(Deserialize)]
struct Export {
    version: u32,
    deployment: Option<Deployment>,
}

#[derive(Deserialize)]
struct Deployment {
    resources: Option<Vec<Entry>>,
}

/// Exports the stack with this full name, from the project's folder or else the current one. Secrets stay encrypted.
pub(crate) fn export(stack: &str, folder: Option<&Path>) -> Result<PriorState, ExportError> {
    let mut command = Command::new("pulumi");
    command.args(["stack", "export", "--non-interactive", "--color=never"]).arg(format!("--stack={stack}"));
    command.env("PULUMI_SKIP_UPDATE_CHECK", "true").stdin(Stdio::null());
    // These are meant for the CLI that runs the program. The CLI reads a flag from each `PULUMI_OPTION_` variable.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|it| it.starts_with("PULUMI_OPTION_") || it.starts_with("PULUMI_DEBUG_"))
        {
            command.env_remove(name);
        }
    }
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    let mut output = command.output();
    for _ in 0..RETRIES {
        if output.as_ref().is_ok_and(|it| !it.status.success()) {
            output = command.output();
        }
    }
    let output = output.map_err(|error| match error.kind() {
        ErrorKind::NotFound => ExportError::NoCli,
        _ => ExportError::Run(error),
    })?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        let cause = errors.lines().find_map(|line| line.strip_prefix("error: "));
        return Err(ExportError::Failed(cause.map_or_else(|| output.status.to_string(), str::to_owned)));
    }
    match serde_json::from_slice(&output.stdout) {
        Ok(Export { version: 3 | 4, deployment }) => {
            Ok(PriorState::new(deployment.and_then(|it| it.resources).unwrap_or_default()))
        }
        _ => Err(ExportError::Form),
    }
}
