//! Values that come from outside the stack: functions, reads and encrypted configuration.
//!
//! A function's result is a plain value, which the program may put anywhere or branch on. So if the result is
//! uncertain, every resource is.

use std::collections::BTreeSet;

use ferrule_core::value::Properties;
use ferrule_plan::risk_graph::{Risk, RiskGraph};
use ferrule_plan::state::{Call, Resource, STACK_REFERENCE};
use ferrule_plan::uncertainty::Uncertainty;

use super::provider_config::{default_provider_effect, provider_effect};
use super::stack::Stack;
use crate::messages::uncertainties;
use crate::monitor::RunReport;
use crate::providers::configuration::{Effect, package_of};

/// Adds the uncertainties that affect every resource. Call it after the other risks have spread.
pub fn assess_functions(stack: &Stack, risks: &mut RiskGraph, report: &RunReport) {
    let (old, calls, placeholders) = (&stack.old.state, &stack.calls.0, placeholders_read(stack, report));
    let mut found =
        Vec::from_iter(report.unmocked.union(&old.unmocked).map(|it| uncertainties::unmocked(it)));
    found.extend(
        calls.iter().filter_map(|(key, (call, varied))| assess_call(stack, risks, key, call, *varied)),
    );
    found.extend(placeholders.union(&old.placeholders).map(|key| uncertainties::placeholder(key)));
    found.extend(stack.context.uncertainties.iter().cloned());
    risks.everywhere.extend(found);
}

/// The encrypted configuration keys whose placeholders the program may have used as plain values. That is all of them,
/// unless the program sends traces, which say which keys it read.
pub fn placeholders_read(stack: &Stack, report: &RunReport) -> BTreeSet<String> {
    let traces = stack.new.resources.iter().any(|resource| resource.trace.is_some());
    let encrypted = &stack.context.encrypted_config;
    if traces { report.placeholders.clone() } else { encrypted.keys().cloned().collect() }
}

fn assess_call(
    stack: &Stack,
    risks: &RiskGraph,
    key: &(String, usize),
    call: &Call,
    varied: bool,
) -> Option<Uncertainty> {
    let token = &call.token;
    let earlier = stack.old.state.calls.0.get(key);
    if varied || earlier.is_some_and(|(first, varied)| *varied || first.differs_from(call)) {
        return Some(uncertainties::one_mock(token));
    }
    if stack.old.state.exported && call.mock.is_some_and(|mock| !mock.is_exact) {
        return Some(uncertainties::unrecorded_arguments(token));
    }
    let is_unsure = |urn: &str| {
        risks.runs(urn, Risk::Replaced) || stack.new.outcomes.get(urn).is_some_and(|it| it.replaced)
    };
    let (old, package) = (&stack.old.state, package_of(token));
    let is_reconfigured = match call.provider_urn() {
        Some(urn) => is_unsure(urn),
        // If the state has no provider for the package, no provider gave the old program a result either.
        None if old.exported && !old.default_providers.contains_key(package) => false,
        None => !old.resources.is_empty() && !matches!(default_provider_effect(stack, package), Effect::None),
    };
    (is_reconfigured || is_unsure(&call.receiver)).then(|| uncertainties::function_provider(token))
}

/// Simulates the read of an external resource that is in the old state. The engine reads it again each time, so the
/// outputs in the state may be stale, and a mock may be meant for another id.
pub fn read_again(stack: &Stack, risks: &mut RiskGraph, old: &Resource, new: &mut Resource) {
    let is_mocked = stack.setup.mocks.covers(new.type_token(), new.name());
    let is_same = old.id == new.id;
    if is_same && !is_mocked {
        new.outputs.extend(Properties::clone(&old.outputs.clone()));
    }
    let is_asked_otherwise = || {
        !stack.old.state.exported && *old.inputs != *new.inputs
            || !matches!(provider_effect(stack, old, new), Effect::None)
    };
    let is_stale =
        if is_same { stack.old.state.exported && !is_mocked || is_asked_otherwise() } else { is_mocked };
    // The program may wait for a change before it reads, and nothing says where its id came from.
    let may_be_late = stack.new.has_changes && new.type_token() != STACK_REFERENCE;
    if is_stale || may_be_late {
        risks.raise(&new.urn, Risk::Inputs);
        // A program can await a stack reference's outputs as plain values.
        if new.type_token() == STACK_REFERENCE {
            risks.everywhere.push(uncertainties::stack_reference(&new.urn));
        }
    }
}
