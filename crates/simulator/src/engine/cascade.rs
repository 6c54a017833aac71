//! Delete-first replacements: which dependents the engine deletes before the resource itself.

use std::collections::{BTreeMap, HashSet};

use ferrule_plan::Op;
use ferrule_plan::diff::{DiffDetail, input_path, is_watched, overlaps};
use ferrule_plan::state::{Existence, Link, Resource};

use super::comparison::watched;
use super::deletes::delete;
use super::plugin_diff::PluginDiffs;
use super::stack::Stack;
use super::step_list::StepList;
use crate::messages::{Result, failures, reasons};

/// A dependent that is deleted first, and why.
struct Dependent {
    position: usize,
    reason: String,
    /// It is linked by `replaceWith` or `deletedWith`. The engine deletes such dependents in any order.
    by_option: bool,
}

/// Deletes the dependents of the old resource at `root`, which is now called `urn`.
pub fn delete_dependents(
    stack: &mut Stack,
    steps: &mut StepList,
    plugins: &mut PluginDiffs,
    root: usize,
    urn: &str,
) -> Result<()> {
    let old = stack.old.state.clone();
    let mut dependents = dependents_to_delete(stack, plugins, root)?;
    for (position, link) in stack.old.dependents_of(urn) {
        if matches!(link, Link::Option(_)) && old.resources[*position].existence != Existence::PendingDelete {
            let reason = reasons::deleted_as_dependent(link, &old.resources[root].urn);
            dependents.push(Dependent { position: *position, reason, by_option: true });
        }
    }
    let mut listed = HashSet::new();
    dependents.reverse();
    dependents.retain(|it| stack.old.slots[it.position].is_present() && listed.insert(it.position));

    let is_protected = |it: &&Dependent| {
        old.resources[it.position].protect && stack.old.slots[it.position].existence == Existence::Live
    };
    if let Some(dependent) = dependents.iter().find(is_protected).filter(|_| !stack.setup.ignores_protect) {
        let (protected, root) = (&old.resources[dependent.position], &old.resources[root]);
        return Err(failures::protected_dependent(&protected.urn, &root.urn, &dependent.reason));
    }

    for position in dependents.iter().map(|it| it.position).chain([root]) {
        stack.old.note_deleted(position);
    }
    for (order, Dependent { position, reason, by_option }) in dependents.into_iter().enumerate() {
        stack.old.deleted_first.push(position);
        let slot = &mut stack.old.slots[position];
        let mut reasons = vec![reason];
        if let Some(keeping) = slot.kept_step.and_then(|at| steps.list.get_mut(at)) {
            keeping.may_replace = true;
            keeping.add(reasons::LOST);
            reasons.push(reasons::LOST.to_owned());
        }
        slot.cascade_step = Some(steps.list.len());
        steps.batch -= usize::from(by_option && order > 0);
        delete(stack, steps, position, Op::DeleteReplaced, reasons)?;
    }
    Ok(())
}

/// The direct and indirect dependents that deleting `root` would replace, in the order of the state.
fn dependents_to_delete(stack: &Stack, plugins: &mut PluginDiffs, root: usize) -> Result<Vec<Dependent>> {
    let old = stack.old.state.clone();
    let mut found = Vec::new();
    let mut candidates: BTreeMap<usize, Vec<(usize, Link)>> = BTreeMap::new();
    let mut to_delete = Some(root);
    loop {
        if let Some(source) = to_delete.take() {
            for (position, link) in stack.old.dependents_of(&old.resources[source].urn) {
                if *position > source {
                    candidates.entry(*position).or_default().push((source, link.clone()));
                }
            }
        }
        let Some((position, links)) = candidates.pop_first() else { return Ok(found) };
        let resource = &old.resources[position];
        // A resource that the program has already registered can't depend on the root any more.
        let is_handled =
            stack.new.outcomes.contains_key(&resource.urn) || stack.old.is_deleted(&resource.urn);
        if is_handled || !resource.custom || resource.external {
            continue;
        }
        let forcing_inputs = plugins.compare_dependent(stack, resource, &links)?;
        for (source, link) in links {
            let is_forced = match &link {
                Link::Provider => true,
                Link::Option(option) => *option == "deletedWith",
                Link::Input(key) => match &forcing_inputs {
                    Some(keys) => keys.contains(&**key),
                    None => is_replaced_by_unknown(stack, resource, key)?,
                },
            };
            if is_forced {
                let reason = reasons::deleted_as_dependent(&link, &old.resources[source].urn);
                found.push(Dependent { position, reason, by_option: false });
                to_delete = Some(position);
                break;
            }
        }
    }
}

/// Whether a resource would be replaced if its whole input `key` were unknown. The engine asks this about each
/// dependent.
pub fn is_replaced_by_unknown(stack: &Stack, resource: &Resource, key: &str) -> Result<bool> {
    let input = input_path(key);
    let rule = stack.rule(resource);
    let rule = rule.as_deref();
    let detail = rule.map_or(DiffDetail::Detailed, |rule| rule.diff);
    // Only the engine's own comparison is sure to honour `ignoreChanges` here.
    if detail == DiffDetail::Unknown
        && resource.ignored().any(|path| path.0.len() == 1 && path.covers(&input))
    {
        return Ok(false);
    }
    let is_watched = is_watched(&watched(resource)?, key, &input, detail);
    Ok(is_watched || rule.is_some_and(|rule| rule.force_new.iter().any(|path| overlaps(path, &input))))
}
