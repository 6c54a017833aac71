//! Makes a plan from `pulumi preview`, by running it or by reading its saved output.

use std::path::Path;

use ferrule_core::Code;
use ferrule_core::command::Instructions;
use ferrule_plan::json::{self, FileError};
use ferrule_plan::{Failure, FailureKind, Plan};
use ferrule_process::{PrivateFile, interrupts};

use super::command::{Cli, CliError};
use super::engine_log::{self, EngineLog};
use super::process;
use super::record::Recording;
use crate::{CallLog, PreviewDigest, Scope, preview_to_plan, refusals};

/// With these flags, the JSON has every step.
const FLAGS: [&str; 4] = ["--json", "--show-sames", "--show-replacement-steps", "--show-reads"];
const IGNORE_PROTECT: &str = "--ignore-protect";
const STALE_STATE: &str = "with --refresh and --run-program, the program gets the state from before the refresh, so \
                           its paths that need the state would undo live values; leave out --run-program";

/// What a preview does besides making a plan.
#[derive(Clone, Copy, Default)]
pub struct PreviewOptions<'a> {
    /// If it succeeds, the results of provider functions are saved as mocks in this file.
    pub record: Option<&'a Path>,
    /// The engine saves its update plan in this file.
    pub update_plan: Option<&'a PrivateFile>,
    /// Whether the user has approved a replacement or a deletion, which may be that of a protected resource.
    pub has_approvals: bool,
    /// Whether the engine reads every resource first. A preview saves nothing of that.
    pub refreshes: bool,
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

impl Cli {
    /// Runs `pulumi preview`. One that fails gives a plan with an error.
    ///
    /// The engine ends a preview at a protected resource. If the CLI can, it previews past that, so that the gate,
    /// which keeps whatever is protected, sees the whole change.
    pub fn preview(&self, options: &PreviewOptions<'_>) -> Result<Plan, CliError> {
        if options.has_approvals && self.has_flag(IGNORE_PROTECT)? {
            return self.run_preview(options, true);
        }
        let mut plan = self.run_preview(options, false)?;
        if plan.error.as_ref().is_some_and(|it| it.kind != FailureKind::Preview && it.is_refusal()) {
            if !options.has_approvals && self.has_flag(IGNORE_PROTECT)? {
                return self.run_preview(options, true);
            }
            plan.warnings.push(Code::Unsupported.label(format_args!(
                "approving a protected resource needs {IGNORE_PROTECT}, which this Pulumi CLI lacks; update it to 3.256 or later"
            )));
        }
        Ok(plan)
    }

    fn run_preview(&self, options: &PreviewOptions<'_>, ignores_protect: bool) -> Result<Plan, CliError> {
        let mut command = self.command("preview");
        command
            .args(FLAGS)
            .args(ignores_protect.then_some(IGNORE_PROTECT))
            .args(options.update_plan.iter().flat_map(|file| [Path::new("--save-plan"), file.path()]))
            .args(&self.arguments.preview)
            .args(options.refreshes.then_some("--refresh"))
            .env_remove("PULUMI_ENABLE_STREAMING_JSON_PREVIEW")
            // With this variable, a provider reports no steps for the resources inside one of its own, such as a module.
            .env_remove("PULUMI_DISABLE_PROVIDER_PREVIEW");
        let recording = options.record.map(Recording::start).transpose()?;
        let notes = PrivateFile::new()?;
        let instructions = Instructions { notes: Some(notes.path().to_owned()), ..self.instructions.clone() };
        command.env(ferrule_core::command::VARIABLE, instructions.to_json());
        let mut log = EngineLog::start(&mut command)?;
        let _offer = self.language_host.as_ref().and_then(|host| host.offer(&mut command));
        let finished = process::run(command, &mut log)?;
        let failure = match finished.status {
            _ if interrupts::received().is_some() => Some("`pulumi preview` was interrupted".to_owned()),
            status if status.success() => None,
            status => Some(format!("`pulumi preview` failed ({status})")),
        };
        let mut plan = match parse(&finished.stdout) {
            Ok(digest) => {
                let mut calls = log.calls();
                calls.read_notes(&json::read_text(notes.path())?);
                let mut plan = preview_to_plan(&digest, self.arguments.scope(), &calls, failure);
                if plan.paths.values().any(|it| it.needs_state) && self.runs_program_in_refresh(&digest) {
                    let message = Code::PathNeedsState.label(STALE_STATE);
                    plan.error.get_or_insert(Failure::new(FailureKind::Refused, message));
                }
                plan
            }
            Err(cause) => {
                let message =
                    failure.unwrap_or_else(|| format!("`pulumi preview` printed no whole preview: {cause}"));
                let error = Some(Failure::new(FailureKind::Preview, message));
                Plan { error, is_preview: true, ..Plan::default() }
            }
        };
        plan.secrets = log.secrets();
        // A secret at an ignored path never reaches the engine.
        plan.secrets
            .add_marked(plan.paths.values().flat_map(|it| &it.inputs).flat_map(|inputs| inputs.values()));
        if let Some(failure) = &mut plan.error {
            failure.message = format!("{}\n{}", failure.message, finished.errors).trim_end().to_owned();
            if let Some(cause) = refusals::of_migration(&failure.message) {
                failure.message = format!("{}\n{}", Code::Unsupported.label(cause), failure.message);
            }
        } else if let Some(recording) = recording {
            recording.save(&mut log)?;
        }
        Ok(plan)
    }

    fn runs_program_in_refresh(&self, digest: &PreviewDigest) -> bool {
        self.arguments.runs_program() && (self.arguments.has(&["--refresh", "-r"]) || digest.has_refresh())
    }
}

/// The CLI may print notices before the JSON. They become empty lines, so that an error has the right line number.
fn parse(text: &str) -> Result<PreviewDigest, NotAPreview> {
    let is_json = |line: &&str| line.trim_start().starts_with(['{', '[']);
    let start: usize = text.split_inclusive('\n').take_while(|line| !is_json(line)).map(str::len).sum();
    let text = "\n".repeat(text[..start].matches('\n').count()) + &text[start..];
    let digest: PreviewDigest = json::parse(&text).map_err(|error| NotAPreview(error.into()))?;
    digest.is_preview().then_some(digest).ok_or_else(|| NotAPreview("it has no steps".into()))
}
