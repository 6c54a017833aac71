//! The end of a deployment: its plan, and the state that remains.

use std::collections::BTreeSet;
use std::sync::Arc;

use ferrule_core::diagnostic::Diagnostic;
use ferrule_core::urn::{PROVIDER_PREFIX, type_of};
use ferrule_plan::risk_graph::RiskGraph;
use ferrule_plan::state::{Resource, State};
use ferrule_plan::{Failure, Op, Plan, PriorResource};

use super::functions::placeholders_read;
use super::stack::Stack;
use super::step_list::StepList;
use crate::messages::warnings;
use crate::monitor::RunReport;

pub fn plan(
    stack: &Stack,
    steps: &StepList,
    risks: &RiskGraph,
    diagnostics: &[Diagnostic],
    error: Option<Failure>,
    report: &RunReport,
) -> Plan {
    let existing = stack.old.state.iter().map(|it| PriorResource::new(it, stack.renames.current(&it.urn)));
    let mut plan = Plan {
        steps: steps.list.iter().map(|step| step.expand(stack)).collect(),
        warnings: [&stack.context.warnings[..], &report.warnings].concat(),
        error,
        unmocked: report.unmocked.clone(),
        existing: existing.collect(),
        before: stack.old.state.resources.clone(),
        after: stack.new.resources.clone(),
        paths: report.paths.clone(),
        ..Plan::default()
    };
    // The same program on the same files computes the same values, also those that are unknown offline.
    let is_repeated =
        stack.context.is_same_program && plan.steps.iter().all(|step| matches!(step.op, Op::Same | Op::Read));
    if !is_repeated {
        risks.mark(&mut plan.steps);
        plan.uncertainties.clone_from(&risks.everywhere);
    }

    ferrule_plan::complete(&mut plan, diagnostics, &stack.setup.config, Some(&stack.old.state));
    if stack.old.state.pending_operations > 0 {
        plan.warnings.push(warnings::interrupted(stack.old.state.pending_operations));
    }
    if stack.new.has_unknown_outputs {
        plan.notes.push(warnings::UNKNOWN_OUTPUTS.to_owned());
    }
    if plan.error.is_none() {
        report_unused_rules(stack, &mut plan);
    }
    plan
}

/// Reports rules that match no type. One file may serve several stacks, so only a likely typo is a warning.
fn report_unused_rules(stack: &Stack, plan: &mut Plan) {
    let mut types = BTreeSet::new();
    types.extend(stack.old.urns.keys().chain(stack.new.outcomes.keys()).map(|urn| type_of(urn)));
    let packages = BTreeSet::from_iter(types.iter().filter_map(|token| token.split(':').next()));
    let providers = Vec::from_iter(packages.iter().map(|package| format!("{PROVIDER_PREFIX}{package}")));
    types.extend(providers.iter().map(String::as_str));
    let mut unused = Vec::new();
    for (key, near) in stack.setup.rules.unused(&types) {
        match near {
            Some(near) => plan.warnings.push(warnings::misspelt_key(key, near)),
            None => unused.push(key),
        }
    }
    plan.notes.extend((!unused.is_empty()).then(|| warnings::unused_keys(&unused)));
}

pub fn state(stack: &Stack, report: &RunReport) -> State {
    let remaining = stack.old.state.resources.iter().zip(&stack.old.slots).filter(|(_, slot)| slot.remains());
    let remaining = remaining
        .map(|(resource, slot)| Arc::new(Resource { existence: slot.existence, ..(**resource).clone() }));
    State {
        resources: stack.new.resources.iter().cloned().chain(remaining).collect(),
        default_providers: stack.default_providers.clone(),
        exported: stack.old.state.exported,
        pending_operations: 0,
        calls: stack.calls.clone(),
        unmocked: report.unmocked.clone(),
        encrypted_config: stack.context.encrypted_config.clone(),
        placeholders: placeholders_read(stack, report),
        secrets: Default::default(),
    }
}
