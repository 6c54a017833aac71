//! Advice that follows from the steps alone, in plans and previews alike.

use std::collections::{HashMap, HashSet};

use super::plan::{Op, Step};
use super::state::Resource;
use super::wording::reasons;

/// Finds a resource by its URN.
type Lookup<'a> = &'a dyn Fn(&str) -> Option<&'a Resource>;

/// Adds the hints. `old` and `new` are the resources before and after.
pub(super) fn add<'a>(steps: &mut [Step], old: Lookup<'a>, new: Lookup<'a>) {
    for (position, hint) in [aliases(steps, old, new), left_behind(steps, new)].concat() {
        steps[position].reasons.push(hint);
    }
}

/// Pairs a deleted resource with a created one of its type: of the same name, with the same inputs, or the only one.
fn aliases<'a>(steps: &[Step], old: Lookup<'a>, new: Lookup<'a>) -> Vec<(usize, String)> {
    if !steps.iter().any(|step| step.op == Op::Create) {
        return Vec::new();
    }
    let mut by_type: HashMap<&str, [Vec<(usize, &Resource)>; 2]> = HashMap::new();
    for (position, step) in steps.iter().enumerate() {
        let (side, resources) = match step.op {
            Op::Create => (1, new),
            _ if step.amounts_to(Op::Delete) => (0, old),
            _ => continue,
        };
        let resource = resources(&step.urn).map(|resource| (position, resource));
        by_type.entry(&step.type_token).or_default()[side].extend(resource);
    }
    let likenesses: [fn(&Resource) -> String; 3] =
        [|it| it.name().to_owned(), |it| format!("{:?}", *it.inputs.clone()), |_| String::new()];
    let mut hints = Vec::new();
    for mut sides in by_type.into_values().filter(|sides| !sides.iter().any(Vec::is_empty)) {
        for likeness in likenesses {
            let mut groups: HashMap<String, [Vec<(usize, &Resource)>; 2]> = HashMap::new();
            for (side, members) in sides.iter_mut().enumerate() {
                members.drain(..).for_each(|it| groups.entry(likeness(it.1)).or_default()[side].push(it));
            }
            for [deleted, created] in groups.into_values() {
                if let ([(gone, was)], [(made, is)]) = (&deleted[..], &created[..]) {
                    let moved = qualified_type(was) != qualified_type(is);
                    let hint = reasons::alias_hint(&was.urn, &is.urn, moved.then_some(&*was.parent));
                    hints.extend([(*gone, hint.clone()), (*made, hint)]);
                } else {
                    sides[0].extend(deleted);
                    sides[1].extend(created);
                }
            }
        }
    }
    hints
}

fn qualified_type(resource: &Resource) -> Option<&str> {
    crate::urn::Urn::parse(&resource.urn).map(|urn| urn.qualified_type)
}

/// Finds the resources that stay while one that they only `dependsOn` is gone.
fn left_behind(steps: &[Step], new: Lookup<'_>) -> Vec<(usize, String)> {
    let stays = |step: &Step| matches!(step.op, Op::Same | Op::Update);
    if !steps.iter().any(stays) {
        return Vec::new();
    }
    let (mut deleted, mut gone_first) = (HashSet::new(), HashSet::new());
    for step in steps {
        match step.op {
            Op::DeleteReplaced => drop(deleted.insert(&*step.urn)),
            Op::Replace if deleted.contains(&*step.urn) => drop(gone_first.insert(&*step.urn)),
            _ => {}
        }
    }
    let mut hints = Vec::new();
    for (position, step) in steps.iter().enumerate().filter(|(_, step)| !gone_first.is_empty() && stays(step))
    {
        let Some(resource) = new(&step.urn).filter(|it| it.custom) else { continue };
        let upstreams = resource.dependencies.iter().filter(|urn| gone_first.contains(urn.as_str()));
        let unlinked = upstreams.filter(|urn| resource.links().all(|(linked, _)| linked != *urn));
        hints.extend(unlinked.map(|urn| (position, reasons::outlives(urn))));
    }
    hints
}
