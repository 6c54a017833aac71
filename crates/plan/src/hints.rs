//! Hints about aliases and the order of deletions. They follow from the steps, so plans and previews share them.

use std::collections::HashMap;

use ferrule_core::path::PropertyPath;

use crate::diff::key_of;
use crate::reasons;
use crate::state::Resource;
use crate::steps::{Op, Step};

/// Finds a resource by its URN.
type Lookup<'a> = &'a dyn Fn(&str) -> Option<&'a Resource>;

/// Adds the hints. `old` and `new` are the resources before and after, and `aliases_of` gives the old names in a new
/// resource's aliases.
pub fn add<'a>(
    steps: &mut [Step],
    old: Lookup<'a>,
    new: Lookup<'a>,
    aliases_of: &dyn Fn(&str) -> &'a [String],
) {
    let hints = [aliases(steps, old, new), unmatched_aliases(steps, aliases_of), left_behind(steps, new)];
    for (position, hint) in hints.concat() {
        steps[position].reasons.push(hint);
    }
}

/// Finds resources that are created although they have an alias, while a resource of that name or type is deleted.
fn unmatched_aliases<'a>(steps: &[Step], aliases_of: &dyn Fn(&str) -> &'a [String]) -> Vec<(usize, String)> {
    let deleted = Vec::from_iter(steps.iter().enumerate().filter(|(_, step)| step.amounts_to(Op::Delete)));
    let mut hints = Vec::new();
    for (position, step) in steps.iter().enumerate().filter(|(_, step)| step.op == Op::Create) {
        let names = aliases_of(&step.urn);
        if names.is_empty() {
            continue;
        }
        let meant = |is_like: &dyn Fn(&Step) -> bool| {
            Vec::from_iter(deleted.iter().filter(|it| is_like(it.1)).map(|it| it.0))
        };
        let mut beside = meant(&|it| it.name == step.name || names.contains(&it.name));
        if beside.is_empty() {
            beside = meant(&|it| it.type_token == step.type_token);
        }
        if !beside.is_empty() {
            // With several candidates only the created resource gets the hint, so that a large move stays readable.
            beside.truncate(usize::from(beside.len() == 1));
            let hint = reasons::unmatched_aliases(&step.urn, names);
            hints.extend(beside.into_iter().chain([position]).map(|at| (at, hint.clone())));
        }
    }
    hints
}

/// Suggests an alias for a deleted and a created resource of one type that have the same name, have the same inputs, or
/// are the only such pair.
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
    let similarities: [fn(&Resource) -> String; 3] =
        [|it| it.name().to_owned(), |it| format!("{:?}", *it.inputs.clone()), |_| String::new()];
    let mut hints = Vec::new();
    for mut sides in by_type.into_values().filter(|sides| !sides.iter().any(Vec::is_empty)) {
        for similarity in similarities {
            let mut groups: HashMap<String, [Vec<(usize, &Resource)>; 2]> = HashMap::new();
            for (side, members) in sides.iter_mut().enumerate() {
                members.drain(..).for_each(|it| groups.entry(similarity(it.1)).or_default()[side].push(it));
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
    ferrule_core::urn::Urn::parse(&resource.urn).map(|urn| urn.qualified_type)
}

/// Finds resources that still exist when one of their dependencies is deleted first, for a replacement.
fn left_behind(steps: &[Step], new: Lookup<'_>) -> Vec<(usize, String)> {
    let (mut deleted, mut gone_first) = (HashMap::new(), HashMap::new());
    for (position, step) in steps.iter().enumerate() {
        match step.op {
            Op::DeleteReplaced => drop(deleted.entry(&*step.urn).or_insert(position)),
            Op::Replace => gone_first.extend(deleted.get(&*step.urn).map(|at| (&*step.urn, *at))),
            _ => {}
        }
    }
    let mut hints = Vec::new();
    let is_candidate =
        |step: &Step| !gone_first.is_empty() && matches!(step.op, Op::Same | Op::Update | Op::Replace);
    for (position, step) in steps.iter().enumerate().filter(|(_, step)| is_candidate(step)) {
        let Some(resource) = new(&step.urn).filter(|it| it.custom) else { continue };
        let outlives = |urn: &&String| {
            gone_first.get(urn.as_str()).is_some_and(|at| deleted.get(&*step.urn).is_none_or(|own| own > at))
        };
        let patterns = resource.watched().unwrap_or_default();
        for upstream in resource.dependencies.iter().filter(outlives) {
            let comes_from_upstream = |path: &&PropertyPath| {
                path.0.len() > 1 && resource.sources.of(key_of(path)).contains(upstream)
            };
            let hint = match (resource.links().any(|(linked, _)| linked == upstream), step.op) {
                (false, Op::Replace) => Some(reasons::replaced_too_late(upstream)),
                (false, _) => Some(reasons::outlives(upstream)),
                (true, _) => patterns
                    .iter()
                    .find(comes_from_upstream)
                    .map(|path| reasons::watched_too_deep(&path.to_string(), key_of(path), upstream)),
            };
            hints.extend(hint.map(|hint| (position, hint)));
        }
    }
    hints
}
