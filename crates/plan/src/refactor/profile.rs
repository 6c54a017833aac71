//! A resource's inputs as hashes, without what a rename changes by itself.

use std::hash::{DefaultHasher, Hash, Hasher};

use ferrule_core::value::{Properties, Value};

use crate::diff::{DEFAULTS, HASH};
use crate::state::{Resource, defaults};

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// One top-level input.
#[derive(Default)]
pub struct Input {
    pub key: u64,
    /// Each scalar inside with its path, sorted. A path has no indexes, so an item that is inserted changes no other.
    pub leaves: Vec<u64>,
    /// The leaves in their own order.
    pub whole: u64,
    /// How many values inside are unknown because of its sources. They aren't among the leaves.
    pub unknowns: usize,
    pub is_scalar: bool,
    /// The nodes that it comes from.
    pub sources: Vec<usize>,
}

/// A resource's inputs, sorted by key. `sources_of` gives the nodes that one of them comes from.
pub fn inputs(resource: &Resource, sources_of: impl Fn(&str) -> Vec<usize>) -> Vec<Input> {
    // An exported state has these marks already. Both sides need them, or they would never be equal.
    let mut marked = Resource {
        urn: resource.urn.clone(),
        custom: resource.custom,
        inputs: resource.inputs.clone(),
        ..Resource::default()
    };
    defaults::mark(&mut marked);
    let name = resource.name().to_lowercase();
    let given = given(&marked.inputs).filter(|(key, _)| !key.starts_with("__"));
    let inputs = given.map(|(key, value)| {
        let is_scalar = !matches!(value.peel().0, Value::Map(_) | Value::List(_));
        let mut input = Input { key: hash(key), is_scalar, sources: sources_of(key), ..Input::default() };
        input.add(input.key, value, &name);
        input.whole = hash(&input.leaves);
        input.leaves.sort_unstable();
        input
    });
    let mut inputs = Vec::from_iter(inputs.filter(|it| !it.leaves.is_empty() || it.unknowns > 0));
    inputs.sort_unstable_by_key(|it| it.key);
    inputs
}

/// The fields that the provider didn't fill in.
fn given(fields: &Properties) -> impl Iterator<Item = (&String, &Value)> {
    let defaults = match fields.get(DEFAULTS) {
        Some(Value::List(keys)) => &keys[..],
        _ => &[],
    };
    fields.iter().filter(|(key, _)| *key != DEFAULTS && !defaults.iter().any(|it| it.as_str() == Some(key)))
}

impl Input {
    fn add(&mut self, path: u64, value: &Value, name: &str) {
        match value.peel().0 {
            Value::Map(fields) => given(fields).for_each(|(key, it)| self.add(hash((path, key)), it, name)),
            Value::List(items) => items.iter().for_each(|item| self.add(hash(path), item, name)),
            Value::Asset(fields) | Value::Archive(fields) => match fields.get(HASH) {
                Some(contents) => self.add(path, contents, name),
                None => fields.iter().for_each(|(key, it)| self.add(hash((path, key)), it, name)),
            },
            Value::Unknown | Value::Resource(_) if !self.sources.is_empty() => self.unknowns += 1,
            Value::Unknown => self.leaves.push(path),
            Value::Resource(reference) => self.leaves.push(hash((path, &reference.urn))),
            Value::String(text) if self.sources.is_empty() && is_autoname(text, name) => {}
            Value::String(text) => self.leaves.push(hash((path, text))),
            Value::Number(number) => self.leaves.push(hash((path, number.to_bits()))),
            Value::Bool(flag) => self.leaves.push(hash((path, flag))),
            Value::Null | Value::Secret(_) | Value::Output(_) => {}
        }
    }

    /// How many values it has.
    pub fn size(&self) -> usize {
        self.leaves.len() + self.unknowns
    }

    /// How many leaves it shares with `other`.
    pub fn common(&self, other: &Self) -> usize {
        let mut theirs = other.leaves.iter().peekable();
        let is_shared = |leaf: &&u64| {
            while theirs.next_if(|it| it < leaf).is_some() {}
            theirs.next_if_eq(leaf).is_some()
        };
        self.leaves.iter().filter(is_shared).count()
    }
}

/// Whether a value is the logical name, in lower case here, with the random suffix that providers add.
fn is_autoname(value: &str, name: &str) -> bool {
    let Some((start, rest)) = value.split_at_checked(name.len()) else { return false };
    let suffix = rest.strip_prefix('-').unwrap_or(rest);
    matches!(suffix.len(), 7 | 8)
        && suffix.bytes().all(|it| it.is_ascii_hexdigit())
        && start.to_lowercase() == name
}
