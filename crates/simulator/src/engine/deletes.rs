//! Deletes old resources: one before its replacement, and at the end all those that are no longer needed.

use ferrule_plan::Op;
use ferrule_plan::risk_graph::{Risk, RiskGraph};
use ferrule_plan::state::Existence;

use super::stack::Stack;
use super::step_list::StepList;
use crate::messages::{Result, failures, reasons, uncertainties};

pub fn delete_leftovers(stack: &mut Stack, steps: &mut StepList, risks: &mut RiskGraph) -> Result<()> {
    let mut to_delete = Vec::new();
    for (position, slot) in stack.old.slots.iter_mut().enumerate() {
        match slot.existence {
            Existence::Live if slot.claimed || slot.remote_child => {}
            Existence::Live | Existence::PendingDelete if !slot.gone => to_delete.push(position),
            _ => {
                slot.gone = true;
                if let Some(step) = slot.cascade_step.and_then(|at| steps.list.get_mut(at)) {
                    let returns = slot.claimed || slot.remote_child;
                    step.is_final = !returns || slot.kept_step.is_some();
                    if !returns {
                        step.add(reasons::UNDECLARED);
                    }
                }
            }
        }
    }
    for position in &to_delete {
        stack.old.note_deleted(*position);
    }

    for group in deletion_batches(stack, &to_delete).into_iter().rev() {
        let batch = steps.batch;
        let mut outcome = Ok(());
        for position in group.into_iter().rev() {
            steps.batch = batch;
            outcome = outcome.and(delete_leftover(stack, steps, risks, position));
        }
        outcome?;
    }
    Ok(())
}

/// Groups the resources to delete, so that each depends only on members of earlier groups. A dependency on a component
/// counts as one on all its descendants.
fn deletion_batches(stack: &Stack, to_delete: &[usize]) -> Vec<Vec<usize>> {
    // For each URN, the earliest group that its children can be in, and the earliest for its dependents.
    let count = stack.old.urns.len();
    let (mut first_for_children, mut first_for_dependents) = (vec![0; count], vec![0; count]);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for &position in to_delete {
        let resource = &stack.old[position];
        let listed =
            resource.dependencies.iter().chain(resource.sources.pairs().map(|it| it.1)).map(String::as_str);
        let needed =
            listed.chain(resource.replacement_sources().map(|(urn, _)| urn)).chain(resource.provider_urn());
        let parent = stack.old.urns.get_index_of(&*resource.parent);
        let bounds = needed.filter_map(|urn| Some(first_for_dependents[stack.old.urns.get_index_of(urn)?]));
        let group = bounds.chain(parent.map(|urn| first_for_children[urn])).max().unwrap_or(0);
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(position);

        let own = stack.old.slots[position].urn;
        first_for_children[own] = group + 1;
        let named = |urn: usize| &stack.old[stack.old.urns[urn].last];
        let ancestors =
            std::iter::successors(parent, |urn| stack.old.urns.get_index_of(&*named(*urn).parent));
        // A state that was edited by hand may have a cycle of parents.
        for urn in ancestors.take(count).filter(|urn| !named(*urn).custom).chain([own]) {
            first_for_dependents[urn] = first_for_dependents[urn].max(group + 1);
        }
    }
    groups
}

fn delete_leftover(
    stack: &mut Stack,
    steps: &mut StepList,
    risks: &mut RiskGraph,
    position: usize,
) -> Result<()> {
    let slot = &mut stack.old.slots[position];
    if slot.existence == Existence::PendingDelete {
        let mut reasons = std::mem::take(&mut slot.reasons);
        if reasons.is_empty() {
            reasons.push(reasons::LEFT_OVER.to_owned());
        }
        return delete(stack, steps, position, Op::DeleteReplaced, reasons);
    }
    let resource = stack.old[position].clone();
    let mut reasons = vec![reasons::UNDECLARED.to_owned()];
    // A real state doesn't say whether a resource was declared in an `apply`.
    let was_in_apply = resource.trace.as_ref().map(|trace| !trace.within.is_empty());
    let may_return =
        stack.new.has_newly_unknown_outputs || was_in_apply == Some(true) && stack.new.has_changes;
    if may_return && was_in_apply == Some(true) {
        reasons.push(uncertainties::in_apply().to_string());
    }
    if may_return && resource.custom {
        risks.raise(&resource.urn, Risk::DeletedFirst);
    }
    let at = steps.list.len();
    delete(stack, steps, position, Op::Delete, reasons)?;
    steps.list[at..].iter_mut().for_each(|step| step.may_return = may_return);
    Ok(())
}

/// Adds the step that deletes an old resource.
pub fn delete(
    stack: &mut Stack,
    steps: &mut StepList,
    position: usize,
    op: Op,
    mut reasons: Vec<String>,
) -> Result<()> {
    let resource = stack.old[position].clone();
    let skip_reason = if resource.retain_on_delete {
        Some(reasons::RETAINED.to_owned())
    } else if stack.old.is_deleted(&resource.deleted_with) {
        Some(reasons::goes_with(&resource.deleted_with))
    } else {
        None
    };
    let reaches_provider = resource.custom && !resource.external && skip_reason.is_none();
    reasons.extend(skip_reason.filter(|_| resource.custom && !resource.external));
    let shown = match op {
        Op::Delete if resource.external => Op::Discard,
        Op::DeleteReplaced if resource.external => Op::DiscardReplaced,
        _ => op,
    };
    let is_refused = op == Op::Delete && resource.protect && !stack.setup.ignores_protect;
    if let Some(step) = steps.push_old(stack, shown, position, &reasons) {
        step.deletes = reaches_provider && !is_refused;
    }
    if is_refused {
        return Err(failures::protected_delete(&resource.urn));
    }
    let slot = &mut stack.old.slots[position];
    if op == Op::DeleteReplaced && slot.existence == Existence::Live {
        slot.existence = Existence::PendingReplacement;
    } else {
        slot.gone = true;
    }
    Ok(())
}
