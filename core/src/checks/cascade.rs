//! Dependents that the engine leaves behind when it deletes a resource first.
//!
//! To find the dependents that must go too, the engine makes each whole input that comes from that resource unknown,
//! and asks whether that forces a replacement. The change is then at the input, so a nested path doesn't match it.

use std::collections::{BTreeSet, HashMap};

use super::packages;
use crate::diagnostic::{Code, Diagnostic};
use crate::dialect::Dialect;
use crate::input::{Fields, Input, ResourceId};
use crate::options::{ResourceOptions, spelled};
use crate::path::{ExtendedPath, Step};

/// Reports each nested `replaceOnChanges` path whose value comes from a resource with `deleteBeforeReplace`.
/// `deleted_first` gives the name of such a resource.
pub(crate) fn missed_by_cascade(
    type_token: &str,
    options: &ResourceOptions,
    inputs: &Fields,
    deleted_first: impl Fn(ResourceId) -> Option<String>,
    dialect: &Dialect,
) -> Vec<Diagnostic> {
    let paths =
        options.replace_on_changes.iter().filter_map(|text| Some((text, ExtendedPath::parse(text).ok()?)));
    let (nested, whole): (Vec<_>, Vec<_>) = paths.partition(|(_, path)| path.0.len() > 1);
    let nested = Vec::from_iter(nested.iter().filter(|(text, _)| !packages::may_watch(type_token, text)));
    if nested.is_empty() {
        return Vec::new();
    }
    let mut taken_along = sources(inputs, Vec::from_iter(whole.iter().map(|(_, path)| &path.0[..])));
    taken_along.extend(&options.replace_with);

    let mut by_input = Vec::from_iter(nested.iter().map(|(text, path)| (&path.0[..], *text)));
    by_input.sort();
    let warnings = by_input.chunk_by(|a, b| a.0[0] == b.0[0]).filter_map(|paths| {
        let upstreams = sources(inputs, paths.iter().map(|(path, _)| *path).collect());
        let (upstream, name) = upstreams.difference(&taken_along).find_map(|id| Some((id, deleted_first(*id)?)))?;
        let (path, text) = paths.iter().find(|(path, _)| sources(inputs, vec![path]).contains(upstream))?;
        Some(Diagnostic::new(Code::NestedReplacePath, format!(
            "the path `{text}` in {} is nested, so when \"{name}\" is deleted first the engine leaves this resource \
             in place until afterwards; to have it deleted first too, write `{}`",
            spelled("replace_on_changes", dialect),
            ExtendedPath(path[..1].to_vec()),
        )))
    });
    warnings.collect()
}

/// The resources that the values at, above and below some paths come from.
fn sources(inputs: &Fields, paths: Vec<&[Step]>) -> BTreeSet<ResourceId> {
    let mut found = BTreeSet::new();
    among(inputs.iter().map(|(key, input)| (Step::Key(key.clone()), input)), &paths, &mut found);
    found
}

fn among<'a>(
    entries: impl Iterator<Item = (Step, &'a Input)>,
    paths: &[&[Step]],
    found: &mut BTreeSet<ResourceId>,
) {
    let mut rests = HashMap::<&Step, Vec<&[Step]>>::new();
    for path in paths {
        let (first, rest) = path.split_first().unwrap_or((&Step::Wildcard, &[]));
        rests.entry(first).or_default().push(rest);
    }
    let choosing =
        Vec::from_iter(rests.keys().copied().filter(|it| matches!(it, Step::Pattern(_) | Step::Item(_))));
    for (segment, input) in entries {
        let chosen = choosing.iter().copied().filter(|step| chooses(step, &segment, input));
        for rests in [&segment, &Step::Wildcard].into_iter().chain(chosen).filter_map(|step| rests.get(step))
        {
            within(input, rests, found);
        }
    }
}

/// Whether a pattern or an item's condition chooses the entry at `place`.
fn chooses(step: &Step, place: &Step, input: &Input) -> bool {
    fn has(input: &Input, field: &[String], value: &str) -> bool {
        match (input, field) {
            (Input::Output(output), _) => output.value.as_ref().is_some_and(|it| has(it, field, value)),
            (Input::Map(fields), [first, rest @ ..]) => {
                fields.iter().any(|(key, it)| key == first && has(it, rest, value))
            }
            (Input::String(text), []) => text == value,
            (Input::Number(number), []) => value.parse() == Ok(*number),
            (Input::Bool(flag), []) => value.parse() == Ok(*flag),
            _ => false,
        }
    }
    match (step, place) {
        (Step::Pattern(pattern), Step::Key(key)) => pattern.matches(key),
        (Step::Item(item), Step::Index(_)) => has(input, &item.field, &item.value),
        _ => false,
    }
}

fn within(input: &Input, paths: &[&[Step]], found: &mut BTreeSet<ResourceId>) {
    match input {
        Input::Map(fields) => {
            among(fields.iter().map(|(key, input)| (Step::Key(key.clone()), input)), paths, found)
        }
        Input::List(items) => among((0..).map(Step::Index).zip(items), paths, found),
        Input::Resource(id) => found.extend([id]),
        Input::Output(output) => {
            found.extend(&output.dependencies);
            output.value.iter().for_each(|value| within(value, paths, found));
        }
        _ => {}
    }
}
