//! Running a real project on a test stack, for `Stack.from_project`.

use std::path::Path;

use ferrule_simulator::{Setup, TestRun, TestStack};
use serde_json::Value as Json;

use crate::config::Config;
use crate::launch::Launch;
use crate::project::Project;
use crate::{Host, offline, on_large_stack};

/// The options of a [`TestStack`], as JSON, with the name of the project in `folder` unless they have one.
pub fn project_options(folder: &Path, options: &str) -> Result<String, String> {
    let mut options: Json = ferrule_plan::json::parse(options).map_err(|error| error.to_string())?;
    if let (Some(name), Some(fields)) = (Project::find(folder)?.name, options.as_object_mut()) {
        fields.entry("project").or_insert(name.into());
    }
    Ok(options.to_string())
}

/// Runs the project in `folder` in a process of its own, on its stack file. `config` is a JSON object of overrides.
/// It blocks until the program has ended, and an `Err` says why that failed.
pub fn run_project(
    stack: &TestStack,
    folder: &Path,
    config: Option<&str>,
    host: &Host,
) -> Result<TestRun, String> {
    on_large_stack(|| {
        let (project, setup) =
            (Project::find(folder)?, stack.setup(config).map_err(|error| error.to_string())?);
        let target = setup.target.clone();
        let mut config = Config::load(&project, &target, &setup.config)?;
        if stack.is_exported() {
            config.context.uncertainties.extend(offline::real_stack_doubts(&project, &target.stack));
        }
        let run = stack.begin_with(Setup { config: config.values.clone(), ..setup }, config.context.clone());
        let organization = offline::split_stack(&target.stack).0;
        let launch = Launch { project: &project, target: &target, organization, config: &config, host };
        let exit = offline::execute(&launch, &run.monitor)?;
        run.monitor.report().failure(exit).map_or(Ok(run), Err)
    })?
}
