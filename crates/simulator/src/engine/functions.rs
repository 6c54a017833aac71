//! Values that come from outside the stack: functions, reads and encrypted configuration.
//!
//! A function's result is a plain value, which the program may put anywhere or branch on. So a doubt about it is a
//! doubt about every resource.

use std::collections::BTreeSet;

use ferrule_core::value::Properties;
use ferrule_plan::risk_graph::Risk;
use ferrule_plan::state::{Call, Resource, STACK_REFERENCE};
use ferrule_plan::uncertainty::Uncertainty;

use super::deployment::Deployment;
use crate::messages::uncertainties;
use crate::monitor::{Goal, RunReport};
use crate::providers::configuration::Effect;

impl Deployment {
    /// Call this once the doubts about resources have spread.
    pub(crate) fn doubt_functions(&mut self, report: &RunReport) {
        let mut found =
            Vec::from_iter(report.unmocked.union(&self.old.unmocked).map(|it| uncertainties::unmocked(it)));
        found.extend(
            self.calls.0.iter().filter_map(|(key, (call, varied))| self.doubt_call(key, call, *varied)),
        );
        found.extend(
            self.placeholders(report)
                .union(&self.old.placeholders)
                .map(|key| uncertainties::placeholder(key)),
        );
        found.extend(self.context.uncertainties.iter().cloned());
        self.risks.everywhere.extend(found);
    }

    /// The encrypted keys whose stand-ins the program may have used as plain values. One that traces says which.
    pub(crate) fn placeholders(&self, report: &RunReport) -> BTreeSet<String> {
        let traces = self.new.iter().any(|resource| resource.trace.is_some());
        if traces {
            report.placeholders.clone()
        } else {
            self.context.encrypted_config.keys().cloned().collect()
        }
    }

    fn doubt_call(&self, key: &(String, usize), call: &Call, varied: bool) -> Option<Uncertainty> {
        let token = &call.token;
        let earlier = self.old.calls.0.get(key);
        if varied || earlier.is_some_and(|(first, varied)| *varied || first.differs_from(call)) {
            return Some(uncertainties::one_mock(token));
        }
        if self.old.exported && call.mock.is_some_and(|mock| !mock.is_exact) {
            return Some(uncertainties::unrecorded_arguments(token));
        }
        let is_unsure = |urn: &str| {
            self.risks.runs(urn, Risk::Replaced) || self.outcomes.get(urn).is_some_and(|it| it.replaced)
        };
        let is_reconfigured = match call.provider_urn() {
            Some(urn) => is_unsure(urn),
            // A state that has no provider for the package got no result from one either.
            None if self.old.exported && !self.old.default_providers.contains_key(package(token)) => false,
            None => {
                !self.old.resources.is_empty()
                    && !matches!(self.default_provider_effect(package(token)), Effect::None)
            }
        };
        (is_reconfigured || is_unsure(&call.receiver)).then(|| uncertainties::function_provider(token))
    }

    /// The engine reads a resource afresh each time, so neither the state nor a mock for another id can vouch for it.
    pub(crate) fn reread(&mut self, old: &Resource, new: &mut Resource) {
        let is_mocked = self.setup.mocks.covers(new.type_token(), new.name());
        let is_same = old.id == new.id;
        if is_same && !is_mocked {
            new.outputs.extend(Properties::clone(&old.outputs.clone()));
        }
        let is_asked_otherwise = || {
            !self.old.exported && *old.inputs != *new.inputs
                || !matches!(self.provider_effect(old, new), Effect::None)
        };
        let is_stale =
            if is_same { self.old.exported && !is_mocked || is_asked_otherwise() } else { is_mocked };
        // The program may wait for a change before it reads, and nothing says where its id came from.
        let may_be_late = self.has_changes && new.type_token() != STACK_REFERENCE;
        if is_stale || may_be_late {
            self.risks.raise(&new.urn, Risk::Inputs);
            // A program can await a stack reference's outputs as plain values.
            if new.type_token() == STACK_REFERENCE {
                self.risks.everywhere.push(uncertainties::stack_reference(&new.urn));
            }
        }
    }

    pub(crate) fn doubt_migrations(&mut self, goal: &Goal) {
        self.risks.everywhere.extend(goal.migrates.then(|| uncertainties::migrations(&goal.urn)));
    }
}

fn package(token: &str) -> &str {
    token.split(':').next().unwrap_or_default()
}
