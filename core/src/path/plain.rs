//! Paths as the engine reads them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Segment {
    /// A key of a map.
    Key(String),
    /// A position in a list. The engine parses negative ones, and they match nothing.
    Index(i64),
    /// Every key or position. The engine reads `*` so even in quotes.
    Wildcard,
}

impl Segment {
    /// The segment that the engine makes of a name.
    pub fn key(name: impl Into<String>) -> Self {
        let name = name.into();
        if name == "*" { Self::Wildcard } else { Self::Key(name) }
    }
}

/// A parsed path. It displays in its plainest valid spelling.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PropertyPath(pub Vec<Segment>);

/// Why the engine can't parse a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    /// `.spec`
    #[error("it starts with a dot")]
    LeadingDot,
    /// `tags.`
    #[error("it ends with a dot")]
    TrailingDot,
    /// `tags["x`
    #[error("a quote is never closed")]
    UnclosedQuote,
    /// `ports[0`
    #[error("a bracket is never closed")]
    UnclosedBracket,
    /// `ports[first]`, `tags['x']`
    #[error("brackets take a number, `*`, or a key in double quotes")]
    BadIndex,
    /// `containers[name==app]`, `containers[name=]`, `containers[name=app*]`
    #[error(
        "an item is chosen with `[field=value]`, and a value that holds `*`, `=` or `]` needs double quotes"
    )]
    BadItem,
    /// No spelling exists for it.
    #[error("a key that needs quotes can't end in a backslash")]
    Unspellable,
}

impl PropertyPath {
    /// Parses a path, accepting exactly what the engine accepts.
    pub fn parse(text: &str) -> Result<Self, PathError> {
        if text.starts_with('.') {
            return Err(PathError::LeadingDot);
        }
        let (mut segments, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let name = rest.trim_start_matches('.');
            let (segment, after) = match name.strip_prefix('[') {
                Some(inside) => bracketed(inside)?,
                None if name.is_empty() => return Err(PathError::TrailingDot),
                None => bare(name),
            };
            segments.push(segment);
            rest = after;
        }
        Ok(Self(segments))
    }

    /// The most likely meaning of a malformed path.
    pub fn guess(text: &str) -> Self {
        let (mut segments, mut rest) = (Vec::new(), text.trim().trim_matches('.'));
        while !rest.is_empty() {
            let (segment, after) = rest.strip_prefix('[').map_or_else(|| bare(rest), guess_bracketed);
            segments.push(segment);
            rest = after.trim_start_matches('.');
        }
        Self(segments)
    }

    /// The text that the engine reads back as this very path, if there is one.
    pub fn for_engine(&self) -> Option<String> {
        Some(self.to_string()).filter(|text| Self::parse(text).as_ref() == Ok(self))
    }

    /// Whether this path matches `other` or one of its ancestors.
    pub fn covers(&self, other: &Self) -> bool {
        self.0.len() <= other.0.len()
            && self.0.iter().zip(&other.0).all(|(a, b)| *a == Segment::Wildcard || a == b)
    }
}

pub(super) fn bare(text: &str) -> (Segment, &str) {
    let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    (Segment::key(name), rest)
}

pub(super) fn bracketed(text: &str) -> Result<(Segment, &str), PathError> {
    if let Some(quoted) = text.strip_prefix('"') {
        let closing = quoted.match_indices('"').find(|(at, _)| !quoted[..*at].ends_with('\\'));
        let (end, _) = closing.ok_or(PathError::UnclosedQuote)?;
        let rest = quoted[end + 1..].strip_prefix(']').ok_or(PathError::UnclosedBracket)?;
        return Ok((Segment::key(quoted[..end].replace("\\\"", "\"")), rest));
    }
    match text.split_once(']').ok_or(PathError::UnclosedBracket)? {
        ("*", rest) => Ok((Segment::Wildcard, rest)),
        (digits, rest) => Ok((Segment::Index(digits.parse().map_err(|_| PathError::BadIndex)?), rest)),
    }
}

pub(super) fn guess_bracketed(inside: &str) -> (Segment, &str) {
    bracketed(inside).unwrap_or_else(|_| {
        let (word, after) = inside.split_once(']').unwrap_or((inside, ""));
        let word = word.trim();
        let name = word.trim_matches(['\'', '"', '`']);
        let other = || if word.is_empty() { Segment::Wildcard } else { Segment::key(name) };
        (word.parse().map_or_else(|_| other(), Segment::Index), after)
    })
}

impl Segment {
    /// Its shortest spelling as the first segment of a path or a later one. A key can be put in quotes regardless.
    pub(super) fn spelled(&self, is_first: bool, quoted: bool) -> String {
        match self {
            Self::Wildcard => (if is_first { "*" } else { "[*]" }).to_owned(),
            Self::Index(index) => format!("[{index}]"),
            Self::Key(key) if quoted || needs_quotes(key) => format!("[\"{}\"]", key.replace('"', "\\\"")),
            Self::Key(key) if is_first => key.clone(),
            Self::Key(key) => format!(".{key}"),
        }
    }
}

/// Quotes make some keys easier to read, but can't close after a backslash.
fn needs_quotes(key: &str) -> bool {
    key.is_empty() || key.contains(['.', '[']) || key.contains([']', '"', ' ']) && !key.ends_with('\\')
}

impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(at, segment)| f.write_str(&segment.spelled(at == 0, false)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn spellings_that_the_engine_accepts() {
        for (text, plain) in [
            ("spec..replicas", "spec.replicas"),
            ("rules.[0].cidr", "rules[0].cidr"),
            ("rules[\"*\"]", "rules[*]"),
            ("tags.*", "tags[*]"),
            ("[\"a\"]b", "a.b"),
            (r#"a["x.\"y\""]"#, r#"a["x.\"y\""]"#),
            ("ports[-1]", "ports[-1]"),
            (r"mounts.my files\", r"mounts.my files\"),
            ("", ""),
        ] {
            assert_eq!(PropertyPath::parse(text).unwrap().to_string(), plain);
        }
    }

    #[test]
    fn malformed_paths_and_what_they_meant() {
        for (text, error, meant) in [
            (".spec", PathError::LeadingDot, "spec"),
            ("tags.", PathError::TrailingDot, "tags"),
            ("ports[0", PathError::UnclosedBracket, "ports[0]"),
            ("tags[\"x", PathError::UnclosedQuote, "tags.x"),
            ("tags['a.b'].c", PathError::BadIndex, "tags[\"a.b\"].c"),
            ("rules[].cidr", PathError::BadIndex, "rules[*].cidr"),
        ] {
            assert_eq!(PropertyPath::parse(text), Err(error));
            assert_eq!(PropertyPath::guess(text).to_string(), meant);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_keys_read_back(keys in prop::collection::vec(r#"([a.\[\]"\\* é]{0,4}[a."\]])?"#, 1..5)) {
            let path = PropertyPath(keys.into_iter().map(Segment::key).collect());
            prop_assert_eq!(PropertyPath::parse(&path.for_engine().unwrap()), Ok(path));
        }
    }
}
