//! Replacements and deletions that a preview shows only because a value isn't known yet.

use std::collections::{BTreeSet, HashSet};

use super::conditions::Gate;
use super::decision::{GateError, Outcome};
use super::denial::Denial;
use crate::steps::{Op, Plan, Step};
use crate::uncertainty::{SOURCE_FIRST, Uncertainty};

impl Gate {
    /// Turns each provisional replacement that would close the gate into an uncertain update, and returns their URNs.
    /// The caller must have the engine refuse to replace them.
    pub fn forbid_provisional(&self, plan: &mut Plan) -> Result<HashSet<String>, GateError> {
        let provisional = plan.steps.iter().filter(|it| it.is_provisional).map(|it| it.urn.clone());
        let provisional = HashSet::<_>::from_iter(provisional);
        if provisional.is_empty() {
            return Ok(provisional);
        }
        let stopped = self.decide(plan)?.stopped.into_iter();
        let replaced = stopped.filter(|it| it.outcome == Outcome::Step(Denial::Op(Op::Replace)));
        let urns = HashSet::from_iter(replaced.map(|it| it.urn).filter(|urn| provisional.contains(urn)));
        plan.steps.retain(|it| it.is_provisional || !urns.contains(&it.urn));
        for step in plan.steps.iter_mut().filter(|it| urns.contains(&it.urn)) {
            let cause =
                "an input that would replace it isn't known yet. If it has changed, the engine stops here";
            leave_to_engine(step, Op::Update, cause);
        }
        Ok(urns)
    }

    /// The deletions that would close the gate, and whose resource may only be in an `apply` that didn't run.
    pub fn doubtful_deletions(&self, plan: &Plan) -> Result<Vec<String>, GateError> {
        let doubtful =
            HashSet::<_>::from_iter(plan.steps.iter().filter(|it| it.may_return).map(|it| &it.urn));
        if doubtful.is_empty() || plan.error.is_some() {
            return Ok(Vec::new());
        }
        let stopped = self.decide(plan)?.stopped.into_iter();
        let deleted = stopped.filter(|it| it.outcome == Outcome::Step(Denial::Op(Op::Delete)));
        Ok(Vec::from_iter(BTreeSet::from_iter(deleted.map(|it| it.urn).filter(|urn| doubtful.contains(urn)))))
    }
}

/// Turns these doubtful deletions into uncertain steps. The caller must have the engine refuse to destroy the resources.
pub fn forbid_deletions(plan: &mut Plan, urns: &HashSet<String>) {
    for step in plan.steps.iter_mut().filter(|it| it.may_return && urns.contains(&it.urn)) {
        let cause = "it is declared in an `apply` on a value that isn't known yet. If the deployment would replace or \
                     delete it, the engine stops there";
        leave_to_engine(step, Op::Same, cause);
    }
}

fn leave_to_engine(step: &mut Step, op: Op, cause: &str) {
    let uncertainty = Uncertainty::new(cause, SOURCE_FIRST);
    (step.op, step.may_replace, step.may_change, step.may_return) = (op, true, true, false);
    step.reasons = vec![uncertainty.to_string()];
    step.uncertainties.push(uncertainty);
}
