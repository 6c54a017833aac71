use std::path::Path;

use ferrule_core::switch::{self, Cause};
use ferrule_plan::Target;

use super::finding::Finding;
use super::report::DoctorReport;
use super::{node, offline_run, python};
use crate::config::{Config, imported_environments};
use crate::error::Result;
use crate::project::{Language, find_project_file};
use crate::{Host, Program, Project, Stack, document};

/// The options of `ferrule doctor`.
pub struct Doctor<'a> {
    /// The stack, if the user named one.
    pub stack: Option<&'a str>,
    /// Configuration entries, as `KEY=VALUE`.
    pub config: &'a [String],
    /// A mocks file.
    pub mocks: Option<&'a Path>,
    /// Whether the variables of the stack's Pulumi ESC environments are already set.
    pub in_environment: bool,
    /// The installation that runs the command.
    pub host: &'a Host,
}

impl Doctor<'_> {
    /// Examines the project in the folder `start`, or in a folder above it.
    pub fn examine(&self, start: &Path) -> Result<DoctorReport> {
        let (project_file, runtime) = find_project_file(start)?;
        let mut report = DoctorReport { project_file, runtime, ..DoctorReport::default() };
        if std::env::var(switch::VARIABLE).is_ok_and(|value| switch::is_off(&value)) {
            report.findings.push(Cause::VARIABLE.into());
        }
        match report.runtime.as_str() {
            "python" | "nodejs" => self.examine_program(Project::find(&report.project_file)?, &mut report)?,
            "bun" => report.findings.push(Cause::BUN.into()),
            other => report.findings.push(Finding::not_on_ferrule(
                "runtime",
                format!("the project's runtime is `{other}`, and Ferrule replaces only the SDKs for python and nodejs"),
                "this project can't be switched, but `ferrule preview` can still explain and gate its changes",
            )),
        }
        report.mask_secrets();
        Ok(report)
    }

    fn examine_program(&self, mut project: Project, report: &mut DoctorReport) -> Result<()> {
        project.skips_debugger = true;
        let chosen = Stack::choose(&project, self.stack);
        let name = chosen.as_deref().unwrap_or(Target::DEFAULT_STACK);
        let stack = Stack::new(project.name.as_deref(), name, self.config)?;
        let stacks_to_check =
            if chosen.is_ok() { vec![stack.target.stack.clone()] } else { project.stacks() };

        // Whether Ferrule is on depends on neither the stack nor its configuration. Only the offline run needs them.
        let not_run = |code, cause: &dyn std::error::Error, fix| {
            let problem = format!("the program wasn't run, so its paths and risks aren't listed: {cause}");
            (Config::default(), Some(Finding::new(code, problem, fix)))
        };
        let (config, obstacle) = match chosen.map(|_| Config::load(&project, &stack)) {
            Ok(Ok(config)) => (config, None),
            Ok(Err(cause)) => not_run("config", &cause, "correct the stack file or the passphrase"),
            Err(cause) => not_run("stack", &cause, "ferrule doctor --stack NAME"),
        };
        report.secrets.add_all(&config.secrets);
        let mocks = document::read_optional(self.mocks)?;

        let mut program = Program { project, stack, config, host: Host::default() };
        let (can_run, toolchain) = match program.project.language {
            Language::Python => (python::examine(&mut program.project, self.host, report)?, None),
            Language::Node => node::examine(&mut program, report)?,
        };
        for stack in stacks_to_check.iter().filter(|_| !self.in_environment) {
            report.findings.extend(check_environments(&program.project, stack)?);
        }
        match obstacle {
            None if can_run => offline_run::examine(program, mocks, report)?,
            obstacle => report.findings.extend(obstacle),
        }
        toolchain.map_or(Ok(()), |command| node::examine_compiler(command, report))
    }
}

/// A Pulumi ESC environment can set variables for the CLI, and only Pulumi Cloud can open one.
fn check_environments(project: &Project, stack: &str) -> Result<Option<Finding>> {
    let file = project.stack_file(stack).as_deref().map(document::read).transpose()?.unwrap_or_default();
    let Some(imports) = imported_environments(&file) else { return Ok(None) };
    let mut names = Vec::from_iter(imports.as_array().into_iter().flatten().filter_map(|name| name.as_str()));
    if names.is_empty() {
        names.push("ENVIRONMENT");
    }
    let prefix =
        String::from_iter(names.iter().map(|it| format!("pulumi env run {} -- ", shell_words::quote(it))));
    Ok(Some(Finding::cannot_tell(
        "environment",
        format!(
            "the stack `{stack}` imports an environment, which may set FERRULE or choose another interpreter"
        ),
        format!("{prefix}ferrule doctor --stack {} --in-environment", shell_words::quote(stack)),
    )))
}
