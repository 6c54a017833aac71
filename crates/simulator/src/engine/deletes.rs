//! Deleting old resources: one ahead of its successor, and at the end all that are left over.

use ferrule_plan::risk_graph::Risk;
use ferrule_plan::state::Existence;
use ferrule_plan::{Failure, Op};

use super::deployment::Deployment;
use crate::messages::{failures, reasons, uncertainties};

impl Deployment {
    pub(crate) fn delete_leftovers(&mut self) -> Result<(), Failure> {
        let mut condemned = Vec::new();
        for (position, slot) in self.slots.iter_mut().enumerate() {
            match slot.existence {
                Existence::Live if slot.claimed || slot.unseen => {}
                Existence::Live | Existence::PendingDelete if !slot.gone => condemned.push(position),
                _ => {
                    slot.gone = true;
                    if let Some(step) = slot.cascade_step.and_then(|at| self.steps.get_mut(at)) {
                        let returns = slot.claimed || slot.unseen;
                        step.is_final = !returns || slot.keeping_step.is_some();
                        if !returns {
                            step.add(reasons::UNDECLARED);
                        }
                    }
                }
            }
        }
        for position in &condemned {
            self.note_deleted(*position);
        }

        for wave in self.waves(&condemned).into_iter().rev() {
            let batch = self.batch;
            let mut outcome = Ok(());
            for position in wave.into_iter().rev() {
                self.batch = batch;
                outcome = outcome.and(self.delete_leftover(position));
            }
            outcome?;
        }
        Ok(())
    }

    /// Groups the condemned so that each depends only on members of earlier groups. Depending on a component means
    /// depending on all that it holds.
    fn waves(&self, condemned: &[usize]) -> Vec<Vec<usize>> {
        // For a URN, the first wave that is open to its children, and the first that is open to its dependents.
        let count = self.urns.values().len();
        let (mut open_to_children, mut open_to_dependents) = (vec![0; count], vec![0; count]);
        let mut waves: Vec<Vec<usize>> = Vec::new();
        for &position in condemned {
            let resource = &self.old.resources[position];
            let listed = resource
                .dependencies
                .iter()
                .chain(resource.sources.pairs().map(|it| it.1))
                .map(String::as_str);
            let needed = listed
                .chain(resource.replacement_sources().map(|(urn, _)| urn))
                .chain(resource.provider_urn());
            let parent = self.urns.position(&resource.parent);
            let bounds = needed.filter_map(|urn| Some(open_to_dependents[self.urns.position(urn)?]));
            let wave = bounds.chain(parent.map(|urn| open_to_children[urn])).max().unwrap_or(0);
            waves.resize_with(waves.len().max(wave + 1), Vec::new);
            waves[wave].push(position);

            let own = self.slots[position].urn;
            open_to_children[own] = wave + 1;
            let named = |urn: usize| &self.old.resources[self.urns[urn].last];
            let ancestors = std::iter::successors(parent, |urn| self.urns.position(&named(*urn).parent));
            // A state that was edited by hand may have a cycle of parents.
            for urn in ancestors.take(count).filter(|urn| !named(*urn).custom).chain([own]) {
                open_to_dependents[urn] = open_to_dependents[urn].max(wave + 1);
            }
        }
        waves
    }

    fn delete_leftover(&mut self, position: usize) -> Result<(), Failure> {
        let slot = &mut self.slots[position];
        if slot.existence == Existence::PendingDelete {
            let mut reasons = std::mem::take(&mut slot.reasons);
            if reasons.is_empty() {
                reasons.push(reasons::LEFT_OVER.to_owned());
            }
            return self.delete(position, Op::DeleteReplaced, reasons);
        }
        let resource = self.old.resources[position].clone();
        let mut reasons = vec![reasons::UNDECLARED.to_owned()];
        // A real state doesn't say whether a resource was declared in an `apply`.
        let was_in_apply = resource.trace.as_ref().map(|trace| !trace.within.is_empty());
        let may_return = self.newly_unknown || was_in_apply == Some(true) && self.has_changes;
        if may_return && was_in_apply == Some(true) {
            reasons.push(uncertainties::in_apply().to_string());
        }
        if may_return && resource.custom {
            self.risks.raise(&resource.urn, Risk::DeletedFirst);
        }
        let at = self.steps.len();
        self.delete(position, Op::Delete, reasons)?;
        self.steps[at..].iter_mut().for_each(|step| step.may_return = may_return);
        Ok(())
    }

    /// Adds the step that deletes an old resource.
    pub(crate) fn delete(
        &mut self,
        position: usize,
        op: Op,
        mut reasons: Vec<String>,
    ) -> Result<(), Failure> {
        let resource = self.old.resources[position].clone();
        let is_spared = if resource.retain_on_delete {
            Some(reasons::RETAINED.to_owned())
        } else if self.is_deleted(&resource.deleted_with) {
            Some(reasons::goes_with(&resource.deleted_with))
        } else {
            None
        };
        let reaches_provider = resource.custom && !resource.external && is_spared.is_none();
        reasons.extend(is_spared.filter(|_| resource.custom && !resource.external));
        let shown = match op {
            Op::Delete if resource.external => Op::Discard,
            Op::DeleteReplaced if resource.external => Op::DiscardReplaced,
            _ => op,
        };
        let is_refused = op == Op::Delete && resource.protect;
        if let Some(step) = self.push_old(shown, position, reasons) {
            step.deletes = reaches_provider && !is_refused;
        }
        if is_refused {
            return Err(failures::protected_delete(&resource.urn));
        }
        let slot = &mut self.slots[position];
        if op == Op::DeleteReplaced && slot.existence == Existence::Live {
            slot.existence = Existence::PendingReplacement;
        } else {
            slot.gone = true;
        }
        Ok(())
    }
}
