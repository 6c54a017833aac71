//! `ferrule plan`: says offline what a deployment would do.

use std::path::PathBuf;

use ferrule_project::{Baseline, Host, Program, Project, Stack, read_optional};
use ferrule_simulator::Setup;

use crate::outcome::{Error, Status};
use crate::{args, gating};

pub fn run(args: &args::Plan, host: &Host) -> Result<Status, Error> {
    let offline = &args.offline;
    let project = Project::find(&offline.program)?;
    let baseline =
        args.before.as_deref().map(|before| Baseline::find(before, &offline.program, &project, host));
    let baseline = baseline.transpose()?;
    let state = args.state.as_deref().map(ferrule_pulumi::read_state).transpose()?.unwrap_or_default();

    let (state_project, state_stack) = state.target().map(|it| (it.project, it.stack)).unzip();
    let project_name =
        project.name.clone().or_else(|| baseline.as_ref()?.project.name.clone()).or(state_project);
    let stack_name = Stack::choose(&project, offline.stack.as_deref().or(state_stack.as_deref()))?;
    let stack = Stack::new(project_name.as_deref(), &stack_name, &offline.config)?;
    let target = state
        .resolve_target(project_name, Some(stack.target.stack.clone()))
        .map_err(|cause| Error::StateOfOtherStack(args.state.clone().unwrap_or_default(), cause))?;

    let (rules, mocks) = (read_optional(args.rules.as_deref())?, read_optional(offline.mocks.as_deref())?);
    let setup =
        Setup { target, rules, mocks, ignores_protect: args.gate.has_approvals(), ..Setup::default() };
    let mut program = Program::load(project, stack, host)?;
    if args.state.is_some() {
        program.compare_with_real_stack(args.providers);
    }
    let input_files = Vec::from_iter(args.rules.iter().chain(&offline.mocks).map(PathBuf::as_path));
    let plan = match baseline {
        Some(baseline) => baseline.plan(program, &setup, &input_files)?,
        None => program.simulate(&setup, state)?.0,
    };
    gating::gate_and_print(plan, &args.gate, offline.json)
}
