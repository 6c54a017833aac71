//! `ferrule preview`. An `Err` is wrong usage.

mod engine_log;
mod process;
mod record;

use std::path::Path;
use std::process::Command;

use ferrule_plan::json;
use ferrule_plan::{Failure, FailureKind, Plan};
use ferrule_pulumi::{CallLog, PreviewDigest, Scope};

use crate::args::Preview;
use crate::output;
use engine_log::EngineLog;
use record::Recording;

/// With these the JSON has every step.
const FLAGS: [&str; 5] =
    ["--json", "--show-sames", "--show-replacement-steps", "--show-reads", "--non-interactive"];

pub fn preview(args: &Preview) -> Result<i32, String> {
    let plan = match &args.from {
        Some(path) => saved(path)?,
        None => live(args)?,
    };
    output::conclude(plan, &args.gate, args.json)
}

fn saved(path: &Path) -> Result<Plan, String> {
    let text = json::read_text(path).map_err(|error| error.to_string())?;
    let digest = parse(&text);
    let digest = digest
        .map_err(|cause| json::FileError::new(path, format!("not a whole preview: {cause}")).to_string())?;
    Ok(Plan {
        secrets: engine_log::secrets_in_preview(&text),
        ..ferrule_pulumi::preview_to_plan(&digest, Scope::Unknown, &CallLog::default(), None)
    })
}

/// The CLI may print notices ahead of the JSON. A parser's complaint about a value would quote it, so only its place
/// is given.
fn parse(text: &str) -> Result<PreviewDigest, String> {
    let is_start = |line: &&str| line.trim_start().starts_with(['{', '[']);
    let notices: usize = text.split_inclusive('\n').take_while(|line| !is_start(line)).map(str::len).sum();
    let advice = "expected the output of `pulumi preview --json`";
    match json::parse::<PreviewDigest>(
        &("\n".repeat(text[..notices].matches('\n').count()) + &text[notices..]),
    )
    .map_err(|error| error.to_string())
    {
        Ok(digest) if digest.is_preview() => Ok(digest),
        Ok(_) => Err(format!("it has no steps; {advice}")),
        Err(cause) if cause.starts_with("invalid ") => Err(format!(
            "a value of the wrong type at line {}; {advice}",
            cause.rsplit(" at line ").next().unwrap_or_default()
        )),
        Err(cause) => Err(format!("{cause}; {advice}")),
    }
}

fn live(args: &Preview) -> Result<Plan, String> {
    let path = args.project.as_deref().unwrap_or(Path::new("."));
    let path = dunce::canonicalize(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let mut command = Command::new("pulumi");
    command
        .arg("preview")
        .args(FLAGS)
        .args(args.stack.iter().map(|stack| format!("--stack={stack}")))
        .args(&args.pulumi)
        .current_dir(path.parent().filter(|_| !path.is_dir()).unwrap_or(&path))
        .env_remove("PULUMI_ENABLE_STREAMING_JSON_PREVIEW")
        // With it, providers report no steps for the resources that they manage for another, such as a module's.
        .env_remove("PULUMI_DISABLE_PROVIDER_PREVIEW");
    let recording = args.record.as_deref().map(Recording::start).transpose()?;
    let mut log = EngineLog::start(&mut command)?;
    let ended = process::run(command, &mut log)?;
    let failure = match ended.status {
        _ if ended.was_interrupted => Some("`pulumi preview` was interrupted".to_owned()),
        status if status.success() => None,
        status => Some(format!("`pulumi preview` failed ({status})")),
    };
    let mut plan = match parse(&ended.output) {
        Ok(digest) => ferrule_pulumi::preview_to_plan(&digest, scope(&args.pulumi), &calls(&log), failure),
        Err(cause) => {
            let headline =
                failure.unwrap_or_else(|| format!("`pulumi preview` printed no whole preview: {cause}"));
            let error = Some(Failure { kind: FailureKind::Preview, message: headline, urn: None });
            Plan { error, is_preview: true, ..Plan::default() }
        }
    };
    if let Some(failure) = &mut plan.error {
        failure.message = format!("{}\n{}", failure.message, ended.errors).trim_end().to_owned();
    }
    plan.secrets = log.secrets();
    recording.filter(|_| plan.error.is_none()).map_or(Ok(()), |it| it.save(&mut log))?;
    Ok(plan)
}

/// A log that can't be read counts as empty, with which the gate assumes the worst about functions.
fn calls(log: &EngineLog) -> CallLog {
    let mut calls = CallLog::default();
    let read =
        log.lines().and_then(|mut lines| lines.try_for_each(|line| line.map(|line| calls.read(&line))));
    read.map(|()| calls).unwrap_or_default()
}

/// The CLI also takes each flag from a variable.
fn scope(args: &[String]) -> Scope {
    let variables = std::env::vars_os().filter(|(_, value)| !value.is_empty()).filter_map(|(name, _)| {
        Some(format!("--{}", name.to_str()?.strip_prefix("PULUMI_OPTION_")?.to_lowercase().replace('_', "-")))
    });
    let flags = Vec::from_iter(args.iter().cloned().chain(variables));
    let narrows = |flag: &String| {
        ["--target", "--exclude", "--target-replace"].contains(&flag.split('=').next().unwrap_or_default())
            || flag.starts_with("-t")
            || flag.starts_with("-x")
    };
    let may_narrow =
        |flag: &String| flag.starts_with('-') && !flag.starts_with("--") && flag.contains(['t', 'x']);
    match flags {
        _ if flags.iter().any(narrows) => Scope::Targeted,
        _ if flags.iter().any(may_narrow) => Scope::Unknown,
        _ => Scope::Whole,
    }
}
