//! Runs a real project on a test stack, for `Stack.from_project`.

use std::path::Path;

use ferrule_simulator::{Setup, TestRun, TestStack};
use serde_json::Value as Json;

use crate::error::{Error, Result};
use crate::stack::{Stack, organization_in};
use crate::{Host, Program, Project};

/// Adds the name of the project in `folder` to the JSON options of a [`TestStack`], unless they name a project.
pub fn project_options(folder: &Path, options: &str) -> Result<String> {
    let mut options: Json = ferrule_plan::json::parse(options)?;
    if let (Some(name), Some(fields)) = (Project::find(folder)?.name, options.as_object_mut()) {
        fields.entry("project").or_insert(name.into());
    }
    Ok(options.to_string())
}

/// Runs the project in `folder` in a child process, and waits for it. `config` is a JSON object that overrides the
/// stack file.
pub fn run_project(
    test_stack: &TestStack,
    folder: &Path,
    config: Option<&str>,
    host: &Host,
) -> Result<TestRun> {
    ferrule_process::on_large_stack(|| {
        let (project, setup) = (Project::find(folder)?, test_stack.setup(config)?);
        let organization = organization_in(&setup.target.stack);
        let stack = Stack { target: setup.target.clone(), organization, overrides: setup.config };
        let mut program = Program::load(project, stack, host)?;
        if test_stack.is_exported() {
            // The test stack's own options say whether plugins are asked.
            program.compare_with_real_stack(false);
        }
        let setup = Setup { config: program.config.values.clone(), ..setup };
        let run = test_stack.begin_with(setup, program.context().clone());
        let exit = program.run(&run.monitor)?;
        run.monitor.report().failure(exit).map_or(Ok(run), |error| Err(Error::ProgramFailed(error)))
    })?
}
