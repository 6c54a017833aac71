//! The end of a deployment: its plan, and the state that remains.

use std::collections::BTreeSet;
use std::sync::Arc;

use ferrule_core::urn::PROVIDER_PREFIX;
use ferrule_plan::risk_graph::Risk;
use ferrule_plan::state::{Resource, State, type_of};
use ferrule_plan::{Failure, FailureKind, Op, Plan, PriorResource, hints};

use super::deployment::Deployment;
use crate::messages::warnings;
use crate::monitor::RunReport;

impl Deployment {
    pub(crate) fn finish(&mut self, failure: Option<String>, report: &RunReport) -> (Plan, State) {
        self.stop_plugins();
        if self.error.is_none() {
            self.error = match failure {
                Some(message) => Some(Failure { kind: FailureKind::Program, message, urn: None }),
                None => {
                    self.keep_remote_children();
                    self.delete_leftovers().err()
                }
            };
        }
        for position in std::mem::take(&mut self.casualties) {
            self.risks.raise(self.renames.current(&self.old.resources[position].urn), Risk::DeletedFirst);
        }
        self.follow_owners();
        self.follow_cascades();
        self.risks.spread();
        self.doubt_functions(report);
        (self.plan(report), self.state(report))
    }

    fn plan(&self, report: &RunReport) -> Plan {
        let existing = self.old.iter().enumerate().map(|(position, it)| {
            let urn = self.old_urn(position);
            PriorResource::new(it, urn, self.renames.current(urn))
        });
        let mut plan = Plan {
            steps: self.steps.iter().map(|draft| self.step(draft)).collect(),
            warnings: [&self.context.warnings[..], &report.warnings].concat(),
            error: self.error.clone(),
            unmocked: report.unmocked.clone(),
            existing: existing.collect(),
            ..Plan::default()
        };
        // The same program on the same files gives the same values, also those that aren't known here.
        let is_repeated = self.context.is_same_program
            && plan.steps.iter().all(|step| matches!(step.op, Op::Same | Op::Read));
        if !is_repeated {
            self.risks.mark(&mut plan.steps);
            plan.uncertainties.clone_from(&self.risks.everywhere);
        }
        let old = |urn: &str| Some(&*self.old.resources[self.urns.get(urn)?.last]);
        let aliases = |urn: &str| self.registered(urn).map_or(&[][..], |it| &it.0.unmatched_aliases);
        hints::add(&mut plan.steps, &old, &|urn| Some(self.registered(urn)?.0), &aliases);

        plan.report(&self.diagnostics, &self.setup.config);
        if self.old.pending_operations > 0 {
            plan.warnings.push(warnings::interrupted(self.old.pending_operations));
        }
        if self.withheld {
            plan.notes.push(warnings::WITHHELD.to_owned());
        }
        if plan.error.is_none() {
            self.report_idle_rules(&mut plan);
        }
        plan
    }

    /// One rules file may serve several stacks, so a key that is near no type is only noted.
    fn report_idle_rules(&self, plan: &mut Plan) {
        let mut types = BTreeSet::new();
        types.extend(self.urns.keys().chain(self.outcomes.keys()).map(type_of));
        let packages = BTreeSet::from_iter(types.iter().filter_map(|token| token.split(':').next()));
        let providers = Vec::from_iter(packages.iter().map(|package| format!("{PROVIDER_PREFIX}{package}")));
        types.extend(providers.iter().map(String::as_str));
        let mut unused = Vec::new();
        for (key, near) in self.setup.rules.idle(&types) {
            match near {
                Some(near) => plan.warnings.push(warnings::misspelt_key(key, near)),
                None => unused.push(key),
            }
        }
        plan.notes.extend((!unused.is_empty()).then(|| warnings::unused_keys(&unused)));
    }

    fn state(&self, report: &RunReport) -> State {
        let remaining = self.old.resources.iter().zip(&self.slots).filter(|(_, slot)| slot.remains());
        let remaining = remaining
            .map(|(resource, slot)| Arc::new(Resource { existence: slot.existence, ..(**resource).clone() }));
        State {
            resources: self.new.iter().cloned().chain(remaining).collect(),
            default_providers: self.default_providers.clone(),
            exported: self.old.exported,
            pending_operations: 0,
            calls: self.calls.clone(),
            unmocked: report.unmocked.clone(),
            encrypted_config: self.context.encrypted_config.clone(),
            placeholders: self.placeholders(report),
            secrets: Default::default(),
        }
    }
}
