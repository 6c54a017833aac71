//! Compares the resolver with a plain model, which edits JSON values in place, one path at a time.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value as Json, json};

use super::tests::properties;
use super::*;
use crate::path::{ExtendedPath, Step};
use crate::value::{Properties, Value};

/// The model writes a string that holds JSON as `{"$json": …}`, so that it never parses or prints.
const JSON: &str = "$json";

fn inside(value: Option<&Json>) -> Option<&Json> {
    value.map(|value| value.get(JSON).unwrap_or(value))
}

fn keys(value: Option<&Json>) -> Vec<String> {
    value.and_then(Json::as_object).into_iter().flat_map(Map::keys).cloned().collect()
}

fn items(value: Option<&Json>) -> &[Json] {
    value.and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

/// The keys that a step names, and the pairs of positions, in the new list and the old one.
fn children(step: &Step, new: Option<&Json>, old: Option<&Json>) -> (Vec<String>, Vec<[Option<usize>; 2]>) {
    let all_keys = [keys(new), keys(old)].concat();
    let position = |at: usize| [new, old].map(|side| (at < items(side).len()).then_some(at));
    match step {
        Step::Key(key) => (vec![key.clone()], vec![]),
        Step::Pattern(pattern) => (all_keys.into_iter().filter(|key| pattern.matches(key)).collect(), vec![]),
        Step::Index(at) => (vec![], vec![position(*at as usize)]),
        Step::Wildcard => (all_keys, (0..items(new).len().max(items(old).len())).map(position).collect()),
        Step::Item(wanted) => {
            let find = |side| items(side).iter().position(|item| item["name"] == wanted.value);
            (vec![], vec![[new, old].map(find)])
        }
    }
}

fn ignore(path: &[Step], new: Option<Json>, old: Option<&Json>) -> Option<Json> {
    let Some((step, rest)) = path.split_first() else { return old.cloned() };
    let is_string = new.as_ref().or(old).is_some_and(|it| it.get(JSON).is_some());
    let (was, old) = (inside(new.as_ref()), inside(old));
    if is_string && !old.is_some_and(|old| old.is_object() || old.is_array()) {
        return new;
    }
    let (keys, positions) = children(step, was, old);
    let mut result = was.cloned();
    for key in keys.into_iter().filter(|_| was.is_none_or(Json::is_object)) {
        match ignore(rest, was.and_then(|it| it.get(&key)).cloned(), old.and_then(|it| it.get(&key))) {
            Some(value) => result.get_or_insert(json!({}))[&key] = value,
            None => drop(result.as_mut().and_then(Json::as_object_mut).map(|it| it.remove(&key))),
        }
    }
    for pair in positions.into_iter().filter(|_| was.is_none_or(Json::is_array)) {
        match pair {
            [Some(at), Some(from)] => {
                let value = ignore(rest, Some(items(was)[at].clone()), Some(&items(old)[from]));
                result.as_mut()?[at] = value?;
            }
            [None, Some(from)] if rest.is_empty() => {
                let list = result.get_or_insert(json!([])).as_array_mut()?;
                list.insert(from.min(list.len()), items(old)[from].clone());
            }
            _ => {}
        }
    }
    result.map(|it| if is_string { json!({JSON: it}) } else { it })
}

fn without_strings(value: &Json) -> Json {
    match inside(Some(value)) {
        Some(Json::Object(map)) => map.iter().map(|(key, it)| (key.clone(), without_strings(it))).collect(),
        Some(Json::Array(list)) => list.iter().map(without_strings).collect(),
        _ => value.clone(),
    }
}

fn differs(path: &[Step], new: Option<&Json>, old: Option<&Json>) -> bool {
    let Some((step, rest)) = path.split_first() else { return new != old };
    let (keys, positions) = children(step, new, old);
    keys.iter().any(|key| differs(rest, new.and_then(|it| it.get(key)), old.and_then(|it| it.get(key))))
        || positions
            .iter()
            .any(|[at, from]| differs(rest, at.map(|at| &items(new)[at]), from.map(|at| &items(old)[at])))
}

/// The model's value with real strings, in one of two layouts.
fn printed(value: &Json, pretty: bool) -> Json {
    match value {
        Json::Object(map) => match map.get(JSON).map(|it| printed(it, pretty)) {
            Some(document) if pretty => format!("{document:#}").into(),
            Some(document) => document.to_string().into(),
            None => map.iter().map(|(key, it)| (key.clone(), printed(it, pretty))).collect(),
        },
        Json::Array(list) => list.iter().map(|it| printed(it, pretty)).collect(),
        _ => value.clone(),
    }
}

fn parsed(value: &Json) -> Json {
    match value {
        Json::String(text) if text.starts_with(['{', '[']) => {
            json!({JSON: parsed(&serde_json::from_str(text).unwrap())})
        }
        Json::Object(map) => map.iter().map(|(key, it)| (key.clone(), parsed(it))).collect(),
        Json::Array(list) => list.iter().map(parsed).collect(),
        _ => value.clone(),
    }
}

/// Inputs whose keys decide their shape, so that two of them have much in common: `m` is a map, `l` a list of named
/// items, `j` either of those as JSON, and `x1` and `x2` are scalars.
fn inputs() -> impl Strategy<Value = Json> {
    let scalar = || prop::option::weighted(0.7, (0..3).prop_map(Json::from));
    let object = |fields: Vec<(&str, Option<Json>)>| {
        Json::from_iter(fields.into_iter().filter_map(|(key, it)| Some((key, it?))))
    };
    let flat =
        move || (scalar(), scalar()).prop_map(move |(x1, x2)| object(vec![("x1", x1), ("x2", x2)])).boxed();
    (0..3).fold(flat(), |below, _| {
        let named = |(names, items): (Vec<&str>, [Json; 3])| {
            Json::from_iter(names.into_iter().zip(items).map(|(name, mut item)| {
                item["name"] = name.into();
                item
            }))
        };
        let names = prop::sample::subsequence(vec!["a", "b", "c"], 0..=3).prop_shuffle();
        let list = (names, prop::array::uniform3(prop_oneof![3 => flat(), 1 => below.clone()]))
            .prop_map(named)
            .boxed();
        let string = prop_oneof![below.clone(), list.clone()].prop_map(|it| json!({JSON: it})).boxed();
        let parts = [below, list, string].map(|part| prop::option::weighted(0.75, part));
        (scalar(), scalar(), parts)
            .prop_map(move |(x1, x2, [m, l, j])| {
                object(vec![("x1", x1), ("x2", x2), ("m", m), ("l", l), ("j", j)])
            })
            .boxed()
    })
}

fn path() -> impl Strategy<Value = ExtendedPath> {
    let way =
        [".m", ".j", ".*", ".l[name=a]", ".l[name=b]", ".j[name=a]", ".l[0]", ".j[1]", ".l[*]", ".j[*]"];
    let way = prop::collection::vec(prop::sample::select(way.to_vec()), 1..3);
    (way, prop::sample::select(vec!["", ".x1", ".x1", ".x*", ".*2", ".*"]))
        .prop_map(|(way, end)| ExtendedPath::parse(&(way.concat() + end)[1..]).unwrap())
}

fn resolved(paths: &OwnPaths, new: &Json, old: &Json) -> (Properties, Resolved) {
    let mut inputs = properties(printed(new, true));
    let resolved = paths.resolve(&mut inputs, Some(&properties(printed(old, false))), &[]).unwrap();
    (inputs, resolved)
}

fn ignoring(paths: Vec<ExtendedPath>, new: &Json, old: &Json) -> Json {
    let (inputs, _) = resolved(&OwnPaths { ignore_changes: paths, ..OwnPaths::default() }, new, old);
    serde_json::to_value(Value::Map(inputs)).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 150, ..ProptestConfig::default() })]

    #[test]
    fn each_option_agrees_with_the_model(new in inputs(), old in inputs(), paths in prop::collection::vec(path(), 6)) {
        for path in paths {
            let expected = ignore(&path.0, Some(new.clone()), Some(&old));
            prop_assert_eq!(Some(parsed(&ignoring(vec![path.clone()], &new, &old))), expected, "ignoring {}", path);

            let watching = OwnPaths { replace_on_changes: vec![path.clone()], ..OwnPaths::default() };
            let replaces = !resolved(&watching, &new, &old).1.replace_on_changes.is_empty();
            let expected = differs(&path.0, Some(&without_strings(&new)), Some(&without_strings(&old)));
            prop_assert_eq!(replaces, expected, "watching {}", path);
        }
    }

    #[test]
    fn an_unchanged_program_sends_what_it_sent_before(
        new in inputs(),
        old in inputs(),
        paths in prop::collection::vec(path().prop_filter("by name", |path| !path.to_string().contains(['0', '1'])), 1..4),
    ) {
        prop_assert_eq!(parsed(&ignoring(paths.clone(), &new, &new)), new.clone());
        let reversed = Vec::from_iter(paths.iter().rev().cloned());
        let is_positional = |path: &ExtendedPath| path.0.contains(&Step::Wildcard);
        if !paths.iter().any(is_positional) {
            let first = parsed(&ignoring(paths.clone(), &new, &old));
            prop_assert_eq!(&parsed(&ignoring(reversed, &new, &old)), &first);
            prop_assert_eq!(&parsed(&ignoring(paths, &new, &first)), &first);
        }
    }
}
