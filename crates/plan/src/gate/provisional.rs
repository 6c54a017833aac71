//! Replacements that a preview shows only because a value isn't known yet.

use std::collections::HashSet;

use super::conditions::Gate;
use super::decision::{GateError, Outcome};
use super::denial::Denial;
use crate::steps::{Op, Plan};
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
            let uncertainty = Uncertainty::new(cause, SOURCE_FIRST);
            (step.op, step.may_replace, step.may_change) = (Op::Update, true, true);
            step.reasons = vec![uncertainty.to_string()];
            step.uncertainties.push(uncertainty);
        }
        Ok(urns)
    }
}
