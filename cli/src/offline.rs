//! `inspect` and `plan`. An `Err` is wrong usage.

mod unchanged;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ferrule_core::Code;
use ferrule_plan::json;
use ferrule_plan::{Plan, State, Uncertainty};
use ferrule_simulator::{Model, OfflineMonitor, Record, Recorder};
use ferrule_simulator::{Setup, Simulator};
use serde::de::DeserializeOwned;

use crate::args::{self, Common};
use crate::config::{self, Config};
use crate::launch::{self, Launch};
use crate::output::{self, print, tell, tell_lines};
use crate::project::Project;
use crate::revision::Checkout;
use crate::{FAILURE, Host, SUCCESS, stack};

pub fn inspect(args: &Common, host: &Host) -> Result<i32, String> {
    let project = Project::find(&args.program)?;
    let state = State::default();
    let (organization, stack) = stack_name(args, &project, &state)?;
    let target = state.resolve_target(project.name.clone(), stack).map_err(|error| error.to_string())?;
    let config = Config::load(&project, &target, &config::overrides(&args.config, &target)?)?;
    let recorder = Arc::new(Recorder::new(target.clone(), Arc::new(read(args.mocks.as_deref())?)));
    let launch =
        Launch { project: &project, target: &target, organization: &organization, config: &config, host };
    let exit = execute(&launch, &recorder)?;

    let (records, report) = (recorder.listing(), recorder.report());
    let mut error = config.context.config_error.clone().or(report.failure(exit));
    error.iter_mut().for_each(launch::explain);
    let mut warnings = [config.context.warnings.clone(), report.warnings].concat();
    warnings.sort();
    if args.json {
        let requests: Vec<_> = records.iter().map(Record::to_json).collect();
        let kind = if config.context.config_error.is_some() { "refused" } else { "program" };
        let error = error.as_ref().map(|message| serde_json::json!({"kind": kind, "message": message}));
        let document = serde_json::json!({"requests": requests, "warnings": warnings, "error": error});
        print(&json::escape(&format!("{document:#}\n")))?;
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
    let revision =
        args.before.as_deref().filter(|path| !path.exists()).and_then(|it| it.to_str()?.strip_prefix("git:"));
    let checkout = revision.map(|revision| Checkout::new(revision, &project)).transpose()?;
    let before = match &checkout {
        Some(checkout) => Some(checkout.project(&common.program, &project, host)?),
        None => args.before.as_deref().map(Project::find).transpose()?,
    };
    let state = args
        .state
        .as_deref()
        .map(ferrule_pulumi::read_state)
        .transpose()
        .map_err(|error| error.to_string())?
        .unwrap_or_default();
    let name = project.name.clone().or_else(|| before.as_ref()?.name.clone());
    let (organization, stack) = stack_name(common, &project, &state)?;
    let target = state.resolve_target(name, stack).map_err(|cause| {
        format!("{}: {cause}", args.state.as_deref().unwrap_or(&common.program).display())
    })?;
    let overrides = config::overrides(&common.config, &target)?;
    let (rules, mocks) = (Arc::new(read(args.rules.as_deref())?), Arc::new(read(common.mocks.as_deref())?));
    let setup = Setup { target: target.clone(), config: BTreeMap::new(), rules, mocks };

    let deploy = |project: &Project, config: &Config, old: State| -> Result<(Plan, State), String> {
        let setup = Setup { config: config.values.clone(), ..setup.clone() };
        let planner = Arc::new(Simulator::with_context(&setup, config.context.clone(), Arc::new(old)));
        let launch = Launch { project, target: &target, organization: &organization, config, host };
        let (mut plan, state) = planner.finish(execute(&launch, &planner)?);
        plan.error.iter_mut().for_each(|failure| launch::explain(&mut failure.message));
        Ok((plan, state))
    };
    let mut config = Config::load(&project, &target, &overrides)?;
    config.context.ask_plugins = args.providers;
    if args.state.is_some() {
        config.context.uncertainties.extend(real_stack_doubts(&project, &target.stack));
    }
    let plan = match &before {
        None => deploy(&project, &config, state)?.0,
        Some(before) => {
            let earlier = Config::load(before, &target, &overrides)?;
            let own_files = Vec::from_iter(args.rules.iter().chain(&common.mocks).map(PathBuf::as_path));
            config.context.is_same_program = earlier.values == config.values
                && match revision {
                    Some(revision) => unchanged::is_at_revision(&project, revision, &own_files),
                    None => unchanged::are_copies(&project, before),
                };
            let doubts = &mut config.context.uncertainties;
            doubts.extend(earlier.context.uncertainties.iter().cloned());
            doubts.extend(checkout.iter().flat_map(|it| it.doubts(&project, before, &target)));
            match deploy(before, &earlier, state)? {
                (Plan { error: Some(mut failure), warnings, secrets, .. }, _) => {
                    checkout.iter().for_each(|it| it.explain(&common.program, &mut failure.message));
                    failure.message.insert_str(0, "the --before program failed: ");
                    Plan { error: Some(failure), warnings, secrets, ..Plan::default() }
                }
                (earlier, state) => {
                    let mut plan = deploy(&project, &config, state)?.0;
                    let unmocked = earlier.unmocked.difference(&plan.unmocked);
                    plan.warnings.extend(unmocked.map(|token| {
                        Code::MissingMock
                            .label(format!("the --before program's invoke `{token}` has no mock"))
                    }));
                    plan
                }
            }
        }
    };
    output::conclude(plan, &args.gate, common.json)
}

/// What a deployment of a real stack goes by, beyond its exported state and the project's files.
pub fn real_stack_doubts(project: &Project, stack: &str) -> Vec<Uncertainty> {
    let mut doubts = Vec::new();
    let by_variable =
        std::env::var("PULUMI_OPTION_REFRESH").is_ok_and(|it| !["", "false", "0"].contains(&&*it));
    if project.manifest["options"]["refresh"] == "always" || by_variable {
        let cause =
            "each deployment refreshes the stack first, and may find that a resource has changed".to_owned();
        doubts.push(Uncertainty { cause, remedy: "run `ferrule preview`, which refreshes too" });
    }
    // Beside the files of other stacks, a missing one is a doubt already.
    if !project.manifest.is_null() && project.stacks().is_empty() {
        let cause =
            format!("the stack `{stack}` has no stack file, so its configuration may be kept in Pulumi ESC");
        let remedy = "run `ferrule preview`; or, if it has no configuration, give it an empty stack file";
        doubts.push(Uncertainty { cause, remedy });
    }
    doubts
}

/// Runs the program to its end, and says why it failed if it did. On a configuration that it refuses, the engine
/// starts no program.
pub fn execute<M: Model>(
    launch: &Launch<'_>,
    monitor: &Arc<OfflineMonitor<M>>,
) -> Result<Option<String>, String> {
    monitor.secrets().add_all(&launch.config.secrets);
    if launch.config.context.config_error.is_some() {
        return Ok(None);
    }
    let status = launch.run(monitor.clone())?;
    let report = monitor.report();
    report.messages.iter().for_each(|message| tell_lines("info", message));
    Ok(if status.success() {
        (!report.completed)
            .then(|| Code::EarlyExit.label("the program exited before it had registered everything"))
    } else {
        Some(Code::ProcessFailed.label(format!("the program failed ({status})")))
    })
}

/// The organization and the stack in `organization/project/stack`, `organization/stack` or `stack`.
pub fn split_stack(name: &str) -> (&str, &str) {
    let organization = name.split_once('/').map(|it| it.0).filter(|it| !it.is_empty());
    (organization.unwrap_or("organization"), name.rsplit('/').next().unwrap_or(name))
}

/// The organization, and the stack unless it is the state's.
fn stack_name(args: &Common, project: &Project, state: &State) -> Result<(String, Option<String>), String> {
    let name = match &args.stack {
        None if state.target().is_none() => Some(stack::choose(project)?),
        named => named.clone(),
    };
    let (organization, stack) = split_stack(name.as_deref().unwrap_or_default());
    Ok((organization.to_owned(), name.is_some().then(|| stack.to_owned())))
}

fn read<T: DeserializeOwned + Default>(path: Option<&Path>) -> Result<T, String> {
    path.map_or_else(|| Ok(T::default()), json::read).map_err(|error| error.to_string())
}
