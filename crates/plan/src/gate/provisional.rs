//! Replacements and deletions that a preview shows only because a value isn't known yet.

use std::collections::{BTreeSet, HashMap, HashSet};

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
            (step.op, step.reasons) = (Op::Update, Vec::new());
            leave_to_engine(step, cause);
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

/// Replaces doubtful deletions with the steps that their resources have when the `apply` runs on its old value. The
/// caller must have the engine refuse to destroy them.
pub fn forbid_deletions(plan: &mut Plan, mut declared: HashMap<String, Vec<Step>>) {
    let cause = "it is declared in an `apply` on a value that isn't known yet. If the deployment would destroy it, the \
                 engine stops there";
    let stays = |it: &&mut Step| matches!(it.op, Op::Same | Op::Update);
    declared.values_mut().flatten().filter(stays).for_each(|step| leave_to_engine(step, cause));
    let steps = std::mem::take(&mut plan.steps).into_iter();
    let instead = |step: Step| {
        step.may_return.then(|| declared.remove(&step.urn)).flatten().unwrap_or_else(|| vec![step])
    };
    plan.steps = steps.flat_map(instead).collect();
}

fn leave_to_engine(step: &mut Step, cause: &str) {
    let uncertainty = Uncertainty::new(cause, SOURCE_FIRST);
    (step.may_replace, step.may_change) = (true, true);
    step.reasons.push(uncertainty.to_string());
    step.uncertainties.push(uncertainty);
}
