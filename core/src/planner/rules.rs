//! What providers would decide, by resource type.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use crate::embedded::json::{Object, UniqueMap};
use crate::path::{self, PropertyPath, Segment};
use crate::spelling::{self, Reach};

/// The contents of a rules file.
#[derive(Default, Deserialize)]
pub struct Rules(UniqueMap<Object<Rule>>);

impl Rules {
    pub(super) fn get(&self, type_token: &str) -> Option<&Rule> {
        self.0.0.get(type_token).map(|rule| &rule.0)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Rule {
    #[serde(deserialize_with = "paths")]
    pub force_new: Vec<PropertyPath>,
    pub delete_before_replace: bool,
    pub diff: Detail,
}

impl Rule {
    /// Whether `forceNew` has a path that would name this place but for its spelling.
    pub fn nearly_forces(&self, place: &PropertyPath) -> bool {
        self.force_new.iter().any(|pattern| {
            let mut unequal =
                pattern.0.iter().zip(&place.0).filter(|(a, b)| a != b && **a != Segment::Wildcard).peekable();
            unequal.peek().is_some()
                && unequal.all(|pair| match pair {
                    (Segment::Key(a), Segment::Key(b)) => {
                        spelling::nearest(a, [b.as_str()], Reach::Narrow).is_some()
                    }
                    _ => false,
                })
        })
    }
}

/// How exactly a provider tells the engine what changed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Detail {
    /// Each changed path.
    #[default]
    Detailed,
    /// Only the top-level keys.
    Keys,
    /// Nothing, so that the engine compares the inputs itself.
    Unknown,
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
