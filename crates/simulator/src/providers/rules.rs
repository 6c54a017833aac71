//! What providers would decide, by resource type.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use ferrule_core::path::{self, PropertyPath, Segment};
use ferrule_core::spelling::{self, Tolerance};
use ferrule_core::type_pattern::{self, TypePattern};
use ferrule_plan::diff::DiffDetail;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use crate::strict_json::{Object, UniqueMap};

/// The contents of a rules file.
#[derive(Default, Deserialize)]
#[serde(try_from = "UniqueMap<Object<Rule>>")]
pub struct Rules {
    /// By the type as the CLI prints it, in lower case.
    exact: HashMap<String, (String, Rule)>,
    broad: Vec<(String, Rule)>,
    /// What `get` returned for each type token so far.
    merged: Mutex<HashMap<String, Option<Arc<Rule>>>>,
}

fn normalized(token: &str) -> String {
    type_pattern::printed(token.trim()).to_ascii_lowercase()
}

impl TryFrom<UniqueMap<Object<Rule>>> for Rules {
    type Error = String;

    fn try_from(entries: UniqueMap<Object<Rule>>) -> Result<Self, String> {
        let mut rules = Self::default();
        for (key, Object(rule)) in entries.0 {
            if TypePattern::new(&key).is_broad() {
                rules.broad.push((key, rule));
            } else if let Some((other, _)) = rules.exact.insert(normalized(&key), (key.clone(), rule)) {
                return Err(format!("`{other}` and `{key}` are one type; keep one of them"));
            }
        }
        Ok(rules)
    }
}

impl Rules {
    /// The rule for a type, if any entry matches it.
    pub(crate) fn get(&self, type_token: &str) -> Option<Arc<Rule>> {
        let mut merged = self.merged.lock().unwrap_or_else(PoisonError::into_inner);
        if !merged.contains_key(type_token) {
            merged.insert(type_token.to_owned(), self.merge(type_token).map(Arc::new));
        }
        merged[type_token].clone()
    }

    /// Merges all the entries that match a type. For `diff`, the type's own entry wins over those with a `*`.
    fn merge(&self, type_token: &str) -> Option<Rule> {
        let entries = self.exact.get(&normalized(type_token)).into_iter().chain(&self.broad);
        let matching = entries.filter(|(key, _)| TypePattern::new(key).matches(type_token));
        matching.map(|(_, rule)| rule.clone()).reduce(|mut first, second| {
            first.force_new.extend(second.force_new);
            first.delete_before_replace |= second.delete_before_replace;
            first
        })
    }

    /// The keys that match none of `types`, each with the type that it may be a misspelling of.
    pub(crate) fn unused<'a>(&'a self, types: &BTreeSet<&'a str>) -> BTreeSet<(&'a str, Option<&'a str>)> {
        let keys = self.exact.values().chain(&self.broad).map(|(key, _)| key.as_str());
        let unused = keys.filter(|key| !types.iter().any(|token| TypePattern::new(key).matches(token)));
        let unruled = Vec::from_iter(
            types.iter().copied().filter(|token| !self.exact.contains_key(&normalized(token))),
        );
        unused.map(|key| (key, TypePattern::new(key).nearest(unruled.iter().copied()))).collect()
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Rule {
    #[serde(deserialize_with = "paths")]
    pub force_new: Vec<PropertyPath>,
    pub delete_before_replace: bool,
    pub diff: DiffDetail,
}

impl Rule {
    /// Whether `forceNew` has a path that would match this one but for a typo.
    pub fn nearly_forces(&self, place: &PropertyPath) -> bool {
        self.force_new.iter().any(|pattern| {
            let mut unequal =
                pattern.0.iter().zip(&place.0).filter(|(a, b)| a != b && **a != Segment::Wildcard).peekable();
            unequal.peek().is_some()
                && unequal.all(|pair| match pair {
                    (Segment::Key(a), Segment::Key(b)) => {
                        spelling::nearest(a, [b.as_str()], Tolerance::OneTypo).is_some()
                    }
                    _ => false,
                })
        })
    }
}

fn paths<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<PropertyPath>, D::Error> {
    source.deserialize_any(Paths)
}

struct Paths;

impl<'de> Visitor<'de> for Paths {
    type Value = Vec<PropertyPath>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of property paths")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        match PropertyPath::parse(path::repair(text.trim())) {
            Ok(path) if path.0.is_empty() => Err(E::custom("an empty path; `*` stands for every input")),
            Ok(path) => Ok(vec![path]),
            Err(cause) => Err(E::custom(format_args!("`{text}` is not a property path: {cause}"))),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut paths = Vec::new();
        while let Some(text) = items.next_element::<String>()? {
            paths.extend(Self.visit_str::<A::Error>(&text)?);
        }
        Ok(paths)
    }
}
