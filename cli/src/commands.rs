//! `inspect` and `plan`. An `Err` is wrong usage.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;

use ferrule_core::embedded::{Embedded, Model, Record, Recorder, Target, json};
use ferrule_core::planner::{Op, Plan, Planner, Setup, State};
use serde::de::DeserializeOwned;

use crate::args::{self, Common};
use crate::config::Config;
use crate::output::{print, tell, tell_lines};
use crate::project::Project;
use crate::{DENIED, FAILURE, Host, SUCCESS, launch};

pub fn inspect(args: &Common, host: &Host) -> Result<i32, String> {
    let project = Project::find(&args.program)?;
    let target = State::default().resolve_target(project.name.clone(), stack_name(args))?;
    let config = Config::load(&project, &target, &args.config)?;
    let recorder = Arc::new(Recorder::new(target.clone(), Arc::new(read(args.mocks.as_deref())?)));
    let failure = execute(&project, &target, &config, &recorder, host)?;

    let (records, report) = (recorder.records(), recorder.report());
    let mut error = if report.errors.is_empty() { failure } else { Some(report.errors.join("\n")) };
    error.iter_mut().for_each(launch::explain);
    let warnings = [config.warnings, report.warnings].concat();
    if args.json {
        let requests: Vec<_> = records.iter().map(Record::to_json).collect();
        let error = error.as_ref().map(|message| serde_json::json!({"kind": "program", "message": message}));
        let document = serde_json::json!({"requests": requests, "warnings": warnings, "error": error});
        print(&json::inert(&format!("{document:#}\n")))?;
    } else {
        print(&records.iter().map(Record::to_text).collect::<String>())?;
        warnings.iter().for_each(|message| tell("warning", message));
        error.iter().for_each(|message| tell_lines("error", message));
    }
    Ok(if error.is_some() { FAILURE } else { SUCCESS })
}

pub fn plan(args: &args::Plan, host: &Host) -> Result<i32, String> {
    let common = &args.common;
    let project = Project::find(&common.program)?;
    let before = args.before.as_deref().map(Project::find).transpose()?;
    let state: State = read(args.state.as_deref())?;
    let name = project.name.clone().or_else(|| before.as_ref()?.name.clone());
    let target = state.resolve_target(name, stack_name(common)).map_err(|cause| {
        format!("{}: {cause}", args.state.as_deref().unwrap_or(&common.program).display())
    })?;
    let rules = Arc::new(read(args.rules.as_deref())?);
    let mocks = Arc::new(read(common.mocks.as_deref())?);

    let deploy = |project: &Project, old: State| -> Result<(Plan, State), String> {
        let config = Config::load(project, &target, &common.config)?;
        let setup = Setup {
            target: target.clone(),
            config: config.values.clone(),
            rules: Arc::clone(&rules),
            mocks: Arc::clone(&mocks),
        };
        let planner = Arc::new(Planner::new(&setup, Arc::new(old)));
        let (mut plan, state) = planner.finish(execute(project, &target, &config, &planner, host)?);
        plan.warnings.splice(0..0, config.warnings);
        plan.error.iter_mut().for_each(|failure| launch::explain(&mut failure.message));
        Ok((plan, state))
    };
    let mut plan = match &before {
        None => deploy(&project, state)?.0,
        Some(before) => match deploy(before, state)? {
            (Plan { error: Some(mut failure), warnings, .. }, _) => {
                failure.message.insert_str(0, "the --before program failed: ");
                Plan { error: Some(failure), warnings, ..Plan::default() }
            }
            (earlier, state) => {
                let mut plan = deploy(&project, state)?.0;
                let unmocked = earlier.unmocked.difference(&plan.unmocked);
                plan.warnings.extend(
                    unmocked.map(|token| format!("the --before program's invoke `{token}` has no mock")),
                );
                plan
            }
        },
    };

    let doubtful = names(plan.steps.iter().filter(|step| step.may_replace).map(|step| &*step.name));
    if args.deny.contains(&Op::Replace) && !doubtful.is_empty() {
        plan.warnings
            .push(format!("--deny replace can't vouch for {doubtful}: see what is uncertain about them"));
    }
    let colour =
        std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    print(&if common.json { plan.to_json() + "\n" } else { plan.to_text(colour) })?;
    if plan.error.is_some() {
        return Ok(FAILURE);
    }
    let mut status = SUCCESS;
    for op in &args.deny {
        let matched = names(plan.steps.iter().filter(|step| step.amounts_to(*op)).map(|step| &*step.name));
        if !matched.is_empty() {
            tell("denied", &format!("the plan would {} {matched}", op.as_str()));
            status = DENIED;
        }
    }
    Ok(status)
}

/// Runs the program to its end, and says why it failed if it did.
fn execute<M: Model>(
    project: &Project,
    target: &Target,
    config: &Config,
    monitor: &Arc<Embedded<M>>,
    host: &Host,
) -> Result<Option<String>, String> {
    let status = launch::run(project, target, config, monitor.clone(), host)?;
    let report = monitor.report();
    report.messages.iter().for_each(|message| tell_lines("info", message));
    Ok(if status.success() {
        (!report.completed).then(|| "the program exited before it had registered everything".to_owned())
    } else {
        Some(format!("the program failed ({status})"))
    })
}

/// `organization/project/dev` is the stack `dev`.
fn stack_name(args: &Common) -> Option<String> {
    args.stack.as_deref().and_then(|name| name.rsplit('/').next()).map(str::to_owned)
}

fn read<T: DeserializeOwned + Default>(path: Option<&Path>) -> Result<T, String> {
    path.map_or_else(|| Ok(T::default()), json::read)
}

fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    BTreeSet::from_iter(names).iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
