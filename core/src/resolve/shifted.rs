//! Finds an ignored index that no longer names the item that it did.
//!
//! The engine copies an ignored value by position. If a sidecar is put before the application, `containers[0].image`
//! gives the sidecar the application's image.

use std::collections::HashMap;

use super::matching::{Match, Reached, matches};
use super::options::touched;
use super::tree::{Kind, Node};
use crate::path::{ExtendedPath, ItemMatch, Step};
use crate::value::Properties;

/// The fields that name an item.
const NAMES: [&str; 3] = ["name", "Name", "Sid"];

/// How many paths a message offers in place of one with `*`.
const MOST_OFFERS: usize = 4;

/// The items' names, in order, if each item has one of its own in this field.
fn names<'t>(list: Option<&'t Node>, field: &str) -> Option<Vec<&'t str>> {
    let name = |item: &'t Node| match &item.get(field)?.kind {
        Kind::Text(name) => Some(name.text.as_str()),
        _ => None,
    };
    let names: Vec<_> = list?.opened().list()?.items.iter().map(name).collect::<Option<_>>()?;
    (positions(&names).len() == names.len()).then_some(names)
}

fn positions<'t>(names: &[&'t str]) -> HashMap<&'t str, usize> {
    names.iter().copied().zip(0..).collect()
}

/// Whether a path takes a position before its end, or ends at one. A `*` at the end takes the whole list.
fn is_positional(steps: &[Step]) -> bool {
    matches!(steps, [Step::Index(_), ..] | [Step::Wildcard, _, ..])
}

fn positional(paths: &[ExtendedPath]) -> Vec<&ExtendedPath> {
    paths.iter().filter(|path| (1..path.0.len()).any(|at| is_positional(&path.0[at..]))).collect()
}

fn lists<'t>(path: &'t ExtendedPath, program: &'t Node, prior: &'t Node) -> impl Iterator<Item = Match<'t>> {
    let found = matches(path, program, prior).unwrap_or_default().into_iter();
    found.filter(|found| found.reached == Reached::Positions && is_positional(found.rest))
}

/// Whether an ignored path takes a position among items with unique names. If none does, the prior state isn't needed.
pub(crate) fn may_shift(ignored: &[ExtendedPath], inputs: &Properties) -> bool {
    let paths = positional(ignored);
    let program = touched(inputs, paths.iter().copied());
    let mut lists = paths.iter().flat_map(|path| lists(path, &program, &program));
    lists.any(|list| NAMES.iter().any(|field| names(list.program.node, field).is_some()))
}

/// Each ignored path whose position has shifted, with the end of a sentence that says how, and what to write instead.
pub(crate) fn shifted(
    ignored: &[ExtendedPath],
    inputs: &Properties,
    prior: &Properties,
) -> Vec<(ExtendedPath, String)> {
    let paths = positional(ignored);
    let [program, prior] = [inputs, prior].map(|side| touched(side, paths.iter().copied()));
    let is_ignored_whole = |list: &Match<'_>| {
        let covers = |(wide, step): (&Step, &Step)| *wide == Step::Wildcard || wide == step;
        ignored.iter().any(|path| {
            (1..=list.steps.len()).contains(&path.0.len()) && path.0.iter().zip(&list.steps).all(covers)
        })
    };
    let problem = |path: &ExtendedPath| {
        let has_value = || {
            matches(path, &program, &prior).is_ok_and(|all| all.iter().any(|it| it.reached == Reached::End))
        };
        let problem = lists(path, &program, &prior)
            .find_map(|list| describe(path, &list).filter(|_| !is_ignored_whole(&list)));
        // Where `*` reaches no value in any item, the order of the items makes no difference.
        problem.filter(|_| path.0.iter().any(|step| matches!(step, Step::Index(_))) || has_value())
    };
    paths.iter().filter_map(|path| Some(((*path).clone(), problem(path)?))).collect()
}

fn describe(path: &ExtendedPath, list: &Match<'_>) -> Option<String> {
    let both = |field| Some((field, names(list.prior.node, field)?, names(list.program.node, field)?));
    let (field, old, new) = NAMES.into_iter().find_map(both)?;
    let (was_at, is_at) = (positions(&old), positions(&new));
    let candidates = match list.rest.first()? {
        Step::Index(at) => usize::try_from(*at).ok().map(|at| at..at + 1)?,
        _ => 0..old.len().max(new.len()),
    };
    let name = candidates.into_iter().filter(|at| old.get(*at) != new.get(*at)).find_map(|at| {
        let has_left = old.get(at).filter(|name| is_at.contains_key(*name));
        has_left.or(new.get(at).filter(|name| was_at.contains_key(*name))).copied()
    })?;

    let names_are_secret = list.secret_at().is_some()
        || [list.program.node, list.prior.node].into_iter().flatten().filter_map(Node::list).any(|list| {
            list.items.iter().any(|item| item.secret || item.get(field).is_some_and(|name| name.secret))
        });
    let by_name = |name: &str| {
        let mut path = path.clone();
        path.0[list.steps.len()] =
            Step::Item(ItemMatch { field: vec![field.to_owned()], value: name.to_owned() });
        format!("`{path}`")
    };
    let (item, offers) = match list.rest.first()? {
        _ if names_are_secret => ("an item".to_owned(), by_name("NAME")),
        Step::Index(_) => (format!("the item {name:?}"), by_name(name)),
        _ => {
            let offers = Vec::from_iter(new.iter().take(MOST_OFFERS).map(|name| by_name(name))).join(", ");
            (format!("the item {name:?}"), offers + if new.len() > MOST_OFFERS { " and so on" } else { "" })
        }
    };
    Some(format!(
        "goes by position, and {item} has moved from index {} to {}, so one item would get another's value; write {offers}",
        was_at[name], is_at[name],
    ))
}
