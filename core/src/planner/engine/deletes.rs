//! Deleting old resources: one ahead of its successor, and at the end all that are left over.

use std::collections::HashMap;

use super::Deployment;
use crate::planner::plan::{Failure, Op};
use crate::planner::state::{Life, Resource, State};
use crate::planner::wording::reasons::{self, UNDECLARED};
use crate::planner::wording::{doubts, failures};

impl Deployment {
    pub(super) fn delete_leftovers(&mut self) -> Result<(), Failure> {
        let old = self.old.clone();
        let mut condemned = Vec::new();
        for (position, slot) in self.slots.iter_mut().enumerate() {
            match slot.life {
                Life::Live if slot.claimed || slot.unseen => {}
                Life::Live | Life::Superseded if !slot.gone => condemned.push(position),
                _ => {
                    slot.gone = true;
                    if let Some(step) = slot.cascade_step.and_then(|at| self.steps.get_mut(at)) {
                        let returns = slot.claimed || slot.unseen;
                        step.is_final = !returns || slot.keeping_step.is_some();
                        if !returns {
                            step.reasons.push(UNDECLARED.to_owned());
                        }
                    }
                }
            }
        }
        self.deleted.extend(condemned.iter().map(|position| old.resources[*position].urn.clone()));

        for wave in waves(&old, &condemned).into_iter().rev() {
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

    fn delete_leftover(&mut self, position: usize) -> Result<(), Failure> {
        let slot = &mut self.slots[position];
        if slot.life == Life::Superseded {
            let mut reasons = std::mem::take(&mut slot.reasons);
            if reasons.is_empty() {
                reasons.push(reasons::LEFT_OVER.to_owned());
            }
            return self.delete(position, Op::DeleteReplaced, reasons);
        }
        let mut reasons = vec![UNDECLARED.to_owned()];
        if self.newly_unknown {
            reasons.push(doubts::in_apply().to_string());
        }
        self.delete(position, Op::Delete, reasons)
    }

    /// Adds the step that deletes an old resource.
    pub(super) fn delete(
        &mut self,
        position: usize,
        op: Op,
        mut reasons: Vec<String>,
    ) -> Result<(), Failure> {
        let resource = self.old.resources[position].clone();
        let is_spared = if resource.retain_on_delete {
            Some(reasons::RETAINED.to_owned())
        } else if self.deleted.contains(&resource.deleted_with) {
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
        if let Some(step) = self.push(shown, &resource, reasons) {
            step.reaches_provider = reaches_provider && !is_refused;
        }
        if is_refused {
            return Err(failures::protected_delete(&resource.urn));
        }
        let slot = &mut self.slots[position];
        if op == Op::DeleteReplaced && slot.life == Life::Live {
            slot.life = Life::Deleted;
        } else {
            slot.gone = true;
        }
        Ok(())
    }
}

/// Groups the condemned so that each depends only on members of earlier groups. Depending on a component means
/// depending on all that it holds.
fn waves(state: &State, condemned: &[usize]) -> Vec<Vec<usize>> {
    let parents: HashMap<&str, &Resource> = state.resources().map(|it| (it.urn.as_str(), it)).collect();
    // For a URN, the first wave that is open to its children, and the first that is open to its dependents.
    let mut open_to_children: HashMap<&str, usize> = HashMap::new();
    let mut open_to_dependents: HashMap<&str, usize> = HashMap::new();
    let mut waves: Vec<Vec<usize>> = Vec::new();
    for &position in condemned {
        let resource = &state.resources[position];
        let listed =
            resource.dependencies.iter().chain(resource.sources.values().flatten()).map(String::as_str);
        let needed = listed.chain(resource.leaders().map(|(urn, _)| urn)).chain(resource.provider_urn());
        let bounds = needed
            .filter_map(|urn| open_to_dependents.get(urn))
            .chain(open_to_children.get(&*resource.parent));
        let wave = bounds.copied().max().unwrap_or(0);
        waves.resize_with(waves.len().max(wave + 1), Vec::new);
        waves[wave].push(position);

        open_to_children.insert(&resource.urn, wave + 1);
        let ancestors = std::iter::successors(parents.get(&*resource.parent), |it| parents.get(&*it.parent));
        // A state that was edited by hand may have a cycle of parents.
        let components = ancestors.take(parents.len()).filter(|it| !it.custom).map(|it| it.urn.as_str());
        for urn in std::iter::once(resource.urn.as_str()).chain(components) {
            let open = open_to_dependents.entry(urn).or_default();
            *open = (*open).max(wave + 1);
        }
    }
    waves
}
