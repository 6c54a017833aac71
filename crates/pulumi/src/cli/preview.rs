//! Makes a plan from `pulumi preview`, by running it or by reading its saved output.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;

use ferrule_core::Code;
use ferrule_plan::json::{self, FileError};
use ferrule_plan::{Failure, FailureKind, Plan};
use ferrule_process::interrupts;

use super::engine_log::{self, EngineLog};
use super::process;
use super::record::Recording;
use crate::{CallLog, PreviewDigest, Scope, preview_to_plan};

/// With these flags, the JSON has every step.
const FLAGS: [&str; 5] =
    ["--json", "--show-sames", "--show-replacement-steps", "--show-reads", "--non-interactive"];

/// Why a preview couldn't be run or recorded. A preview that runs and fails gives a plan with an error.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum PreviewError {
    #[error("{0}: {1}")]
    NoProject(PathBuf, io::Error),
    #[error("the Pulumi CLI, `pulumi`, is not on PATH; install it, or use `ferrule plan` [{code}]", code = Code::ProcessFailed)]
    NoCli,
    #[error(transparent)]
    Process(#[from] ferrule_process::Error),
    #[error(transparent)]
    Record(#[from] FileError),
}

/// Why text is not the output of a preview.
#[derive(Debug, thiserror::Error)]
#[error("{0}; expected the output of `pulumi preview --json`")]
struct NotAPreview(Box<dyn std::error::Error + Send + Sync>);

/// Reads a file that holds the output of `pulumi preview --json`.
pub fn read_preview(path: &Path) -> Result<Plan, FileError> {
    let text = json::read_text(path)?;
    let digest =
        parse(&text).map_err(|cause| FileError::new(path, format!("not a whole preview: {cause}")))?;
    let plan = preview_to_plan(&digest, Scope::Unknown, &CallLog::default(), None);
    Ok(Plan { secrets: engine_log::secrets_in_preview(&text), ..plan })
}

/// Runs `pulumi preview` with `args` in `project`. If it succeeds, the results of provider functions are saved as mocks
/// in the file `record`.
pub fn run_preview(
    project: &Path,
    stack: Option<&str>,
    args: &[String],
    record: Option<&Path>,
) -> Result<Plan, PreviewError> {
    let path =
        dunce::canonicalize(project).map_err(|error| PreviewError::NoProject(project.into(), error))?;
    let mut command = Command::new("pulumi");
    command
        .arg("preview")
        .args(FLAGS)
        .args(stack.map(|stack| format!("--stack={stack}")))
        .args(args)
        .current_dir(path.parent().filter(|_| !path.is_dir()).unwrap_or(&path))
        .env_remove("PULUMI_ENABLE_STREAMING_JSON_PREVIEW")
        // With this variable, a provider reports no steps for the resources inside one of its own, such as a module.
        .env_remove("PULUMI_DISABLE_PROVIDER_PREVIEW");
    let recording = record.map(Recording::start).transpose()?;
    let mut log = EngineLog::start(&mut command)?;
    let finished = process::run(command, &mut log).map_err(|error| match error.kind() {
        ErrorKind::NotFound => PreviewError::NoCli,
        _ => ferrule_process::Error::Run("pulumi".into(), error).into(),
    })?;
    let failure = match finished.status {
        _ if interrupts::received().is_some() => Some("`pulumi preview` was interrupted".to_owned()),
        status if status.success() => None,
        status => Some(format!("`pulumi preview` failed ({status})")),
    };
    let mut plan = match parse(&finished.stdout) {
        Ok(digest) => preview_to_plan(&digest, scope(args), &log.calls(), failure),
        Err(cause) => {
            let message =
                failure.unwrap_or_else(|| format!("`pulumi preview` printed no whole preview: {cause}"));
            let error = Some(Failure::new(FailureKind::Preview, message));
            Plan { error, is_preview: true, ..Plan::default() }
        }
    };
    plan.secrets = log.secrets();
    if let Some(failure) = &mut plan.error {
        failure.message = format!("{}\n{}", failure.message, finished.errors).trim_end().to_owned();
    } else if let Some(recording) = recording {
        recording.save(&mut log)?;
    }
    Ok(plan)
}

/// The CLI may print notices before the JSON. They become empty lines, so that an error has the right line number.
fn parse(text: &str) -> Result<PreviewDigest, NotAPreview> {
    let is_json = |line: &&str| line.trim_start().starts_with(['{', '[']);
    let start: usize = text.split_inclusive('\n').take_while(|line| !is_json(line)).map(str::len).sum();
    let text = "\n".repeat(text[..start].matches('\n').count()) + &text[start..];
    let digest: PreviewDigest = json::parse(&text).map_err(|error| NotAPreview(error.into()))?;
    digest.is_preview().then_some(digest).ok_or_else(|| NotAPreview("it has no steps".into()))
}

/// Whether the preview covers the whole stack. The CLI takes each flag from a `PULUMI_OPTION_` variable too.
fn scope(args: &[String]) -> Scope {
    let variables = std::env::vars_os().filter(|(_, value)| !value.is_empty()).filter_map(|(name, _)| {
        Some(format!("--{}", name.to_str()?.strip_prefix("PULUMI_OPTION_")?.to_lowercase().replace('_', "-")))
    });
    let flags = Vec::from_iter(args.iter().cloned().chain(variables));
    let targets = |flag: &String| {
        ["--target", "--exclude", "--target-replace"].contains(&flag.split('=').next().unwrap_or_default())
            || flag.starts_with("-t")
            || flag.starts_with("-x")
    };
    // In a group of short flags, a `t` or an `x` may be a flag or part of a value.
    let may_target =
        |flag: &String| flag.starts_with('-') && !flag.starts_with("--") && flag.contains(['t', 'x']);
    match flags {
        _ if flags.iter().any(targets) => Scope::Targeted,
        _ if flags.iter().any(may_target) => Scope::Unknown,
        _ => Scope::Whole,
    }
}
