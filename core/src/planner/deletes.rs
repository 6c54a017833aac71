//! The end of a deployment: deleting what is left over, and the state that remains.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::deployment::Deployment;
use super::plan::{Failure, FailureKind, Op, Plan};
use super::state::{Life, Resource, State, name_of};
use super::verdict::UNCERTAIN;

const UNDECLARED: &str = "deleted: the program no longer declares it";

impl Deployment {
    pub(super) fn finish(&mut self, failure: Option<String>) -> (Plan, State) {
        if self.error.is_none() {
            self.error = match failure {
                Some(message) => Some(Failure { kind: FailureKind::Program, message, urn: None }),
                None => self.delete_leftovers().err(),
            };
        }
        let mut plan = Plan { steps: self.steps.clone(), error: self.error.clone(), ..Plan::default() };
        if self.old.pending_operations > 0 {
            plan.warnings.push(format!(
                "the state has {} operations that were interrupted, so it may not match what exists",
                self.old.pending_operations
            ));
        }
        if self.withheld {
            plan.notes.push(
                "outputs that only a provider knows are unknown here: a resource declared in an `apply` on one \
                 is missing from this plan"
                    .to_owned(),
            );
        }
        let remaining = self.old.resources.iter().zip(&self.slots).filter(|(_, slot)| slot.remains());
        let remaining =
            remaining.map(|(resource, slot)| Arc::new(Resource { life: slot.life, ..(**resource).clone() }));
        let resources = self.new.iter().cloned().chain(remaining).collect();
        let default_providers = self.default_providers.clone();
        (plan, State { resources, default_providers, exported: self.old.exported, pending_operations: 0 })
    }

    fn delete_leftovers(&mut self) -> Result<(), Failure> {
        let old = self.old.clone();
        let mut unseen: HashSet<&str> = HashSet::new();
        let mut condemned = Vec::new();
        for (position, resource) in old.resources().enumerate() {
            let slot = &mut self.slots[position];
            // Only its provider knows which children a remote component still has.
            let is_unseen = self.remote.contains(self.renames.current(&resource.parent))
                || unseen.contains(&*resource.parent);
            match slot.life {
                Life::Live if slot.claimed => {}
                Life::Live if is_unseen => drop(unseen.insert(&resource.urn)),
                Life::Live | Life::Superseded if !slot.gone => condemned.push(position),
                _ => {
                    slot.gone = true;
                    if let Some(step) = slot.cascade_step.and_then(|at| self.steps.get_mut(at)) {
                        step.is_final = !slot.claimed || slot.keeping_step.is_some();
                        if !slot.claimed {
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
                reasons.push("deleted: an earlier deployment replaced it".to_owned());
            }
            return self.delete(position, Op::DeleteReplaced, reasons);
        }
        let mut reasons = vec![UNDECLARED.to_owned()];
        if self.newly_unknown {
            reasons.push(format!(
                "{UNCERTAIN}it stays if it is declared in an `apply` on a value that is unknown here"
            ));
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
            Some("retained: retainOnDelete leaves it in place, and only the state forgets it".to_owned())
        } else if self.deleted.contains(&resource.deleted_with) {
            Some(format!(
                "no call to the provider: it goes with `{}`, its deletedWith",
                name_of(&resource.deleted_with)
            ))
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
            let message = format!(
                "`{}` is protected and can't be deleted; deploy it without `protect` first",
                resource.name()
            );
            return Err(Failure {
                kind: FailureKind::ProtectedDelete,
                message,
                urn: Some(resource.urn.clone()),
            });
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
