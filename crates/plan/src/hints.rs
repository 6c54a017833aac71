//! Hints about aliases and the order of deletions. They follow from the steps, so plans and previews share them.

use std::collections::{HashMap, HashSet};

use ferrule_core::moves::Moves;
use ferrule_core::path::PropertyPath;
use ferrule_core::prior::alias_code;
use ferrule_core::urn::name_of;

use crate::diff::key_of;
use crate::reasons;
use crate::refactor::{Choice, Omitted, Pair, Proposal};
use crate::state::Resource;
use crate::steps::{Op, Plan, Step};

/// How many twins a hint names.
const MAX_TWINS: usize = 3;

/// Adds the hints to a plan that has its steps and its resources.
pub(crate) fn add(plan: &mut Plan) {
    if !plan.steps.iter().any(|step| step.amounts_to(Op::Delete) || step.op == Op::DeleteReplaced) {
        return;
    }
    let new = plan.after.iter().map(|it| (&*it.urn, &**it)).collect();
    let hints = [aliases(plan, &new), unmatched_aliases(&plan.steps, &new), left_behind(&plan.steps, &new)];
    for (position, hint) in hints.concat() {
        plan.steps[position].reasons.push(hint);
    }
}

fn creations(steps: &[Step]) -> impl Iterator<Item = (usize, &Step)> {
    steps.iter().enumerate().filter(|(_, step)| step.op == Op::Create)
}

/// Finds resources that are created although they have an alias, while a resource of that name or type is deleted.
fn unmatched_aliases(steps: &[Step], new: &HashMap<&str, &Resource>) -> Vec<(usize, String)> {
    let deleted = steps.iter().filter(|step| step.amounts_to(Op::Delete));
    let (names, types): (HashSet<_>, HashSet<_>) = deleted.map(|it| (&it.name, &it.type_token)).unzip();
    let hint = |(position, step): (usize, &Step)| {
        let aliases = &new.get(&*step.urn).filter(|it| !it.aliases.is_empty())?.aliases;
        // A provider package gives its resources aliases for their former types, which keep the name.
        let is_renamed = aliases.iter().any(|it| !it.is_empty() && *it != step.name);
        let is_meant = is_renamed && types.contains(&step.type_token)
            || aliases.iter().chain([&step.name]).any(|it| names.contains(it));
        is_meant.then(|| (position, reasons::unmatched_aliases(&step.urn, aliases)))
    };
    creations(steps).filter_map(hint).collect()
}

/// Offers an alias to each created resource that looks like a deleted one, unless its parent's alias covers it.
fn aliases(plan: &Plan, new: &HashMap<&str, &Resource>) -> Vec<(usize, String)> {
    let deleted = plan.steps.iter().filter(|step| step.amounts_to(Op::Delete));
    let types: HashSet<_> = deleted.map(|step| &step.type_token).collect();
    if !creations(&plan.steps).any(|(_, step)| types.contains(&step.type_token)) {
        return Vec::new();
    }
    let proposal = Proposal::new(plan, Moves::default());
    let hint = |old: &str, urn: &str, remedy: &str| {
        let (was, is) = (name_of(old), name_of(urn));
        let guess =
            if was == is { "has only moved".to_owned() } else { format!("is `{was}` under a new name") };
        let code = alias_code(new.get(urn).map(|it| it.language).unwrap_or_default(), old, urn);
        format!("hint: if `{is}` {guess}, {remedy} {code}")
    };
    let mut hints = HashMap::new();
    for Pair { old, new } in &proposal.added {
        hints.insert(new, hint(old, new, "run `ferrule refactor --write`, or give it"));
    }
    for (Pair { old, new }, _) in proposal.omitted.iter().filter(|it| it.1 != Omitted::WrongChild) {
        hints.insert(new, hint(old, new, "give it"));
    }
    for Choice { old, new, are_twins } in &proposal.choices {
        match (&old[..], &new[..]) {
            ([old], [new]) => hints.insert(new, hint(old, new, "give it")),
            (_, [first, ..]) if *are_twins => hints.insert(first, twins(first, old)),
            _ => None,
        };
    }
    creations(&plan.steps).filter_map(|(position, step)| Some((position, hints.remove(&step.urn)?))).collect()
}

fn twins(urn: &str, old: &[String]) -> String {
    let names = Vec::from_iter(old.iter().take(MAX_TWINS).map(|it| format!("`{}`", name_of(it)))).join(", ");
    let more =
        if old.len() > MAX_TWINS { format!(" and {} more", old.len() - MAX_TWINS) } else { String::new() };
    format!(
        "hint: `{}` is one of several with the inputs of the deleted {names}{more}; `ferrule refactor` lists them for \
         you to pair",
        name_of(urn)
    )
}

/// Finds resources that still exist when one of their dependencies is deleted first, for a replacement.
fn left_behind(steps: &[Step], new: &HashMap<&str, &Resource>) -> Vec<(usize, String)> {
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
        let Some(resource) = new.get(&*step.urn).filter(|it| it.custom) else { continue };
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
