//! Inputs whose two versions can't be compared.

use std::collections::{BTreeSet, HashSet};

use ferrule_core::path::PropertyPath;
use ferrule_core::trace::Origin;
use ferrule_core::value::Value;
use ferrule_plan::diff::{ChangeKind, DiffDetail, Difference, is_watched, key_of, overlaps};
use ferrule_plan::risk_graph::Risk;
use ferrule_plan::state::Resource;

use super::comparison::{Comparison, watched};
use super::new_resources::Outcome;
use super::stack::Stack;
use crate::messages::uncertainties;

/// Whether a difference counts as a change. If its values only can't be compared, this adds an uncertainty instead.
pub fn is_change(
    stack: &Stack,
    old: &Resource,
    new: &Resource,
    difference: &Difference,
    comparison: &mut Comparison,
) -> bool {
    let sources = new.sources.of(difference.key());
    let is_steady = || {
        let former = old.sources.of(difference.key());
        let former: BTreeSet<&str> = former.iter().map(|urn| stack.renames.current(urn)).collect();
        former.into_iter().eq(sources)
            && !sources.iter().any(|urn| stack.new.outcomes.get(urn).is_some_and(Outcome::has_new_outputs))
    };
    let exported = stack.old.state.exported;
    let texts_differ = compare_texts(stack, old, new, &difference.path);
    let why = match difference.kind {
        ChangeKind::Contents => uncertainties::UNREAD_CONTENTS,
        ChangeKind::Added | ChangeKind::Removed | ChangeKind::Changed => return true,
        _ if difference.was_absent()
            && new.origin(&difference.path).is_some_and(|it| is_unset_output(stack, it)) =>
        {
            return false;
        }
        _ if !*comparison.steady_inputs.entry(difference.key().to_owned()).or_insert_with(is_steady) => {
            return true;
        }
        ChangeKind::OldUnknown | ChangeKind::NewUnknown { both: true }
            if exported && difference.was_secret() =>
        {
            uncertainties::ENCRYPTED_STATE
        }
        ChangeKind::OldUnknown if exported => uncertainties::UNREADABLE,
        ChangeKind::OldUnknown => return true,
        ChangeKind::NewUnknown { .. } if sources.is_empty() && !stack.context.encrypted_config.is_empty() => {
            uncertainties::ENCRYPTED_CONFIG
        }
        ChangeKind::NewUnknown { both: false } if sources.is_empty() => return true,
        ChangeKind::NewUnknown { both: true } if texts_differ.is_some() => {
            return texts_differ == Some(true);
        }
        // The same output of the same resource is no change. Any risk to that resource arrives through `flows`.
        ChangeKind::NewUnknown { both } => {
            match (old.origin(&difference.path), new.origin(&difference.path)) {
                (Some(was), Some(is)) if both && (stack.renames.current(was.0), was.1) == is => {
                    return false;
                }
                (Some(_), Some(_)) if both => uncertainties::OTHER_OUTPUT,
                _ => uncertainties::UNKNOWN,
            }
        }
    };
    if new.custom || new.remote {
        let risk = risk_of_change(stack, new, &difference.path);
        comparison
            .uncertainties
            .push((uncertainties::incomparable(&difference.place(), why, risk == Risk::Replaced), risk));
    }
    false
}

/// Whether two unknown strings differ. That is known only if both are built from the same outputs by the same
/// operations, and then their known parts decide.
fn compare_texts(stack: &Stack, old: &Resource, new: &Resource, place: &PropertyPath) -> Option<bool> {
    let (was, is) = (old.template(place)?, new.template(place)?);
    let is_same_hole = |pair: (&Option<Origin>, &Option<Origin>)| match pair {
        (Some(was), Some(is)) => stack.renames.current(&was.0) == is.0 && was.1 == is.1,
        _ => false,
    };
    let has_same_holes =
        was.holes.len() == is.holes.len() && was.holes.iter().zip(&is.holes).all(is_same_hole);
    (was.operations == is.operations && has_same_holes).then(|| was.known != is.known)
}

/// The ids of the resources that a top-level input comes from.
pub fn source_ids<'a>(stack: &'a Stack, resource: &Resource, key: &str) -> HashSet<&'a str> {
    resource.sources.of(key).iter().filter_map(|urn| Some(&*stack.new.get(urn)?.0.id)).collect()
}

/// Whether a value consists only of its [`source_ids`], which an update never changes.
pub fn holds_only_ids(value: &Value, ids: &HashSet<&str>) -> bool {
    let is_id = |value: &Value| match value.peel().0 {
        Value::Resource(_) => true,
        value => value.as_str().is_some_and(|text| !text.is_empty() && ids.contains(text)),
    };
    match value.peel().0 {
        Value::List(items) => !items.is_empty() && items.iter().all(is_id),
        value => is_id(value),
    }
}

/// Whether a real state shows that an output has no value. A preview can't tell that from an unknown one.
fn is_unset_output(stack: &Stack, (urn, output): (&str, &str)) -> bool {
    let is_missing = |value: Option<Value>| value.is_none_or(|value| value == Value::Null);
    stack.new.get(urn).is_some_and(|(source, outcome)| {
        stack.old.state.exported
            && !outcome.has_new_outputs()
            && !source.external
            && is_missing(source.outputs.peek(output))
            && is_missing(source.inputs.peek(output))
    })
}

/// The risk to a resource if the value at this path turns out to be different.
pub fn risk_of_change(stack: &Stack, resource: &Resource, place: &PropertyPath) -> Risk {
    let reaches = |patterns: &[PropertyPath]| patterns.iter().any(|pattern| overlaps(pattern, place));
    let is_forcing = resource.remote
        || resource.has_views
        || stack.rule(resource).is_none_or(|rule| reaches(&rule.force_new) || rule.nearly_forces(place))
        || watched(resource).is_ok_and(|patterns| {
            reaches(&patterns) || is_watched(&patterns, key_of(place), place, DiffDetail::Keys)
        });
    if is_forcing { Risk::Replaced } else { Risk::Inputs }
}
