//! Values that come from outside the stack: functions, reads and encrypted configuration.
//!
//! A function's result is a plain value, which the program may put anywhere or branch on. So a doubt about it is a
//! doubt about every resource.

use std::collections::{BTreeMap, BTreeSet};

use crate::embedded::{Call, Goal, Report};
use crate::planner::engine::Deployment;
use crate::planner::hazards::Risk;
use crate::planner::providers::configuration::Effect;
use crate::planner::state::{Resource, STACK_REFERENCE};
use crate::planner::wording::doubts::{self, Doubt};
use crate::urn;
use crate::value::Value;

/// For each mock that a run used, by token and place in the file: its first call, and whether another one differed.

#[derive(Clone, Default)]
pub struct Calls(BTreeMap<(String, usize), (Call, bool)>);

impl Calls {
    pub fn note(&mut self, call: Call) {
        let Some(mock) = call.mock else { return };
        let entry = self.0.entry((call.token.clone(), mock.index)).or_insert_with(|| (call.clone(), false));
        entry.1 |= differ(&entry.0, &call);
    }
}

fn provider_urn(call: &Call) -> Option<&str> {
    urn::split_provider_reference(&call.provider).map(|(urn, _)| urn)
}

fn differ(first: &Call, second: &Call) -> bool {
    first.args != second.args
        || first.receiver != second.receiver
        || provider_urn(first) != provider_urn(second)
        || first.args.values().any(Value::contains_unknown)
}

impl Deployment {
    /// Call this once the doubts about resources have spread.
    pub(in crate::planner) fn doubt_functions(&mut self, report: &Report) {
        let mut found =
            Vec::from_iter(report.unmocked.union(&self.old.unmocked).map(|it| doubts::unmocked(it)));
        found.extend(
            self.calls.0.iter().filter_map(|(key, (call, varied))| self.doubt_call(key, call, *varied)),
        );
        found.extend(self.stand_ins(report).union(&self.old.stand_ins).map(|key| doubts::stand_in(key)));
        found.extend(self.surroundings.doubts.iter().cloned());
        self.hazards.everywhere.extend(found);
    }

    /// The encrypted keys whose stand-ins the program may have used as plain values. One that traces says which.
    pub(in crate::planner) fn stand_ins(&self, report: &Report) -> BTreeSet<String> {
        let traces = self.new.iter().any(|resource| resource.trace.is_some());
        if traces { report.stand_ins.clone() } else { self.surroundings.sealed.keys().cloned().collect() }
    }

    fn doubt_call(&self, key: &(String, usize), call: &Call, varied: bool) -> Option<Doubt> {
        let token = &call.token;
        let earlier = self.old.calls.0.get(key);
        if varied || earlier.is_some_and(|(first, varied)| *varied || differ(first, call)) {
            return Some(doubts::one_mock(token));
        }
        if self.old.exported && call.mock.is_some_and(|mock| !mock.is_exact) {
            return Some(doubts::unrecorded_arguments(token));
        }
        let is_unsure = |urn: &str| {
            self.hazards.runs(urn, Risk::Replaced) || self.outcomes.get(urn).is_some_and(|it| it.replaced)
        };
        let is_reconfigured = match provider_urn(call) {
            Some(urn) => is_unsure(urn),
            // A state that has no provider for the package got no result from one either.
            None if self.old.exported && !self.old.default_providers.contains_key(package(token)) => false,
            None => {
                !self.old.resources.is_empty()
                    && !matches!(self.default_provider_effect(package(token)), Effect::None)
            }
        };
        (is_reconfigured || is_unsure(&call.receiver)).then(|| doubts::function_provider(token))
    }

    /// The engine reads a resource afresh each time, so neither the state nor a mock for another id can vouch for it.
    pub(in crate::planner) fn reread(&mut self, old: &Resource, new: &mut Resource) {
        let is_mocked = self.setup.mocks.covers(new.type_token(), new.name());
        let is_same = old.id == new.id;
        if is_same && !is_mocked {
            new.outputs.extend(old.outputs.clone().into_properties());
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
            self.hazards.raise(&new.urn, Risk::Inputs);
            // A program can await a stack reference's outputs as plain values.
            if new.type_token() == STACK_REFERENCE {
                self.hazards.everywhere.push(doubts::stack_reference(&new.urn));
            }
        }
    }

    pub(in crate::planner) fn doubt_migrations(&mut self, goal: &Goal) {
        self.hazards.everywhere.extend(goal.migrates.then(|| doubts::migrations(&goal.urn)));
    }
}

fn package(token: &str) -> &str {
    token.split(':').next().unwrap_or_default()
}
