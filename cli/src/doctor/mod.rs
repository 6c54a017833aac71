//! `doctor`: whether `pulumi up` would run a project on Ferrule, and which paths it would then send differently.
//!
//! Which Python or Node the CLI starts follows from the project's files. Which SDK that one loads is never worked out:
//! it is started as the CLI's language host starts it, and asked.

mod listing;
mod node;
mod paths;
mod python;
mod report;
mod risks;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ferrule_core::switch::{self, Cause};
use ferrule_plan::{Target, json};
use report::Report;
use risks::Risk;
use serde::de::DeserializeOwned;

use crate::config::{self, Config, document};
use crate::launch::Launch;
use crate::offline::split_stack;
use crate::output::print;
use crate::project::{self, Language, Project};
use crate::{FAILURE, Host, SUCCESS, args, stack};

/// Whether the program would run on Ferrule. The greatest among the findings holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Yes,
    Unknown,
    No,
}

/// Something to mend. One with the verdict `Yes` doesn't keep Ferrule off here and now.
struct Finding {
    code: &'static str,
    verdict: Verdict,
    problem: String,
    fix: String,
}

impl Finding {
    fn new(code: &'static str, verdict: Verdict, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { code, verdict, problem: problem.into(), fix: fix.into() }
    }
}

impl From<Cause> for Finding {
    fn from(cause: Cause) -> Self {
        Self::new(cause.code, Verdict::No, cause.problem, cause.fix)
    }
}

/// What came of asking the Python or Node that the CLI would use.
#[derive(Default)]
struct Examination {
    interpreter: Option<PathBuf>,
    /// Whether it has Ferrule, switched on or not, and so can run the program offline.
    has_ferrule: bool,
    findings: Vec<Finding>,
    risks: Vec<Risk>,
}

impl From<Finding> for Examination {
    fn from(finding: Finding) -> Self {
        Self { findings: vec![finding], ..Self::default() }
    }
}

/// An `Err` is wrong usage.
pub fn doctor(args: &args::Doctor, host: &Host) -> Result<i32, String> {
    let start = args.project.as_deref().unwrap_or(Path::new("."));
    let file = project::nearest_file(start)?;
    let runtime = project::runtime_in(&file)?;
    let mut report = Report { project: file.clone(), runtime: runtime.clone(), ..Report::default() };
    if std::env::var(switch::VARIABLE).is_ok_and(|value| switch::is_off(&value)) {
        report.findings.push(Cause::VARIABLE.into());
    }
    match runtime.as_str() {
        "python" | "nodejs" => examine(Project::find(&file)?, args, host, &mut report)?,
        "bun" => report.findings.push(Cause::BUN.into()),
        other => report.findings.push(Finding::new(
            "runtime",
            Verdict::No,
            format!("the project's runtime is `{other}`, and Ferrule stands in only for the SDKs of python and nodejs"),
            "nothing switches such a project; `ferrule preview` explains and gates it all the same",
        )),
    }
    report.mask();
    print(&if args.json { json::escape(&format!("{:#}\n", report.to_json())) } else { report.to_text() })?;
    Ok(if report.findings.is_empty() { SUCCESS } else { FAILURE })
}

fn examine(
    mut project: Project,
    args: &args::Doctor,
    host: &Host,
    report: &mut Report,
) -> Result<(), String> {
    let chosen = args.stack.clone().map_or_else(|| stack::choose(&project), Ok);
    let (organization, stack) = split_stack(chosen.as_deref().unwrap_or(Target::DEFAULT_STACK));
    let name = project.name.as_deref().unwrap_or(Target::DEFAULT_PROJECT);
    let target = Target { project: name.to_owned(), stack: stack.to_owned() };
    let overrides = config::overrides(&args.config, &target)?;
    // Whether Ferrule is on depends on neither the stack nor its configuration. Only the run of the program does.
    let loaded = match &chosen {
        Ok(_) => Config::load(&project, &target, &overrides).map_err(|cause| ("config", cause, "correct it")),
        Err(cause) => Err(("stack", cause.clone(), "ferrule doctor --stack NAME")),
    };
    let no_config = Config::default();
    let config = loaded.as_ref().unwrap_or(&no_config);
    report.secrets.add_all(&config.secrets);
    let mocks = args
        .mocks
        .as_deref()
        .map(json::read)
        .transpose()
        .map_err(|error| error.to_string())?
        .unwrap_or_default();

    let found = match project.language {
        Language::Python => python::examine(&mut project, host)?,
        Language::Node => {
            node::examine(&Launch { project: &project, target: &target, organization, config, host })?
        }
    };
    report.findings.extend(found.findings);
    report.risks = found.risks;
    if !args.in_environment {
        for stack in if chosen.is_ok() { vec![stack.to_owned()] } else { project.stacks() } {
            report.findings.extend(imported_environment(&project, &stack)?);
        }
    }
    if let Err((code, cause, fix)) = &loaded {
        let problem = format!("the program wasn't run, so its paths and risks aren't listed: {cause}");
        report.findings.push(Finding::new(code, Verdict::Yes, problem, *fix));
    } else if found.has_ferrule {
        project.variables.push((ferrule_core::trace::LIST_REWRITES, "true".into()));
        if project.option("nodeargs").is_some() {
            project.manifest["runtime"]["options"]["nodeargs"] =
                shell_words::join(node::without_debugger(&project)?).into();
        }
        let host = Host { node: found.interpreter.clone(), ..Host::default() };
        paths::list(
            &Launch { project: &project, target: &target, organization, config, host: &host },
            mocks,
            report,
        )?;
    }
    report.interpreter = found.interpreter;
    Ok(())
}

/// An environment of Pulumi ESC can set variables for the CLI, and only the service can open it.
fn imported_environment(project: &Project, stack: &str) -> Result<Option<Finding>, String> {
    let Some(file) = project.stack_file(stack) else { return Ok(None) };
    let imports = document::read(&file)?["environment"].clone();
    if imports.is_null() || imports.as_array().is_some_and(Vec::is_empty) {
        return Ok(None);
    }
    let names = imports.as_array().into_iter().flatten().filter_map(|name| name.as_str());
    let mut inside =
        String::from_iter(names.map(|name| format!("pulumi env run {} -- ", shell_words::quote(name))));
    if inside.is_empty() {
        inside.push_str("pulumi env run ENVIRONMENT -- ");
    }
    Ok(Some(Finding::new(
        "environment",
        Verdict::Unknown,
        format!(
            "the stack `{stack}` imports an environment, which may set FERRULE or choose another interpreter"
        ),
        format!("{inside}ferrule doctor --stack {} --in-environment", shell_words::quote(stack)),
    )))
}

/// Runs one of the questions, which writes JSON to the file that `FERRULE_ANSWER` names. An `Err` says why it didn't.
fn ask<T: DeserializeOwned>(
    scratch: &Path,
    mut command: Command,
    run: impl FnOnce(Command) -> Result<(), String>,
) -> Result<(T, String), String> {
    let (answer, errors) = (scratch.join("answer.json"), scratch.join("errors.txt"));
    let failed = |error: std::io::Error| format!("can't write in {}: {error}", scratch.display());
    std::fs::write(&answer, "").map_err(failed)?;
    command
        .env("FERRULE_ANSWER", &answer)
        .env_remove(switch::VARIABLE)
        .stdin(Stdio::null())
        .stdout(Stdio::null());
    command.stderr(std::fs::File::create(&errors).map_err(failed)?);
    run(command)?;
    let said = String::from_utf8_lossy(&std::fs::read(errors).unwrap_or_default()).into_owned();
    let lines = || said.lines().map(str::trim).filter(|line| !line.is_empty());
    let complaint = lines().rfind(|line| line.contains("Error")).or(lines().next_back()).unwrap_or_default();
    match json::read(&answer).map_err(|error| error.to_string()) {
        Ok(answer) => Ok((answer, complaint.to_owned())),
        Err(_) if complaint.is_empty() => Err("it ended without an answer".to_owned()),
        Err(_) => Err(complaint.to_owned()),
    }
}

fn to_its_end(mut command: Command) -> Result<(), String> {
    command.status().map(drop).map_err(|error| error.to_string())
}

fn write_question(scratch: &Path, name: &str, text: &str) -> Result<PathBuf, String> {
    let file = scratch.join(name);
    std::fs::write(&file, text).map_err(|error| format!("can't write {}: {error}", file.display()))?;
    Ok(file)
}

/// The first of these files in `folder` or above it.
fn nearest(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    folder
        .ancestors()
        .flat_map(|folder| names.iter().map(|name| folder.join(name)))
        .find(|path| path.is_file())
}

fn quoted(path: &Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}
