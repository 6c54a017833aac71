//! Property paths: `spec.replicas`, `rules[*].cidr`, `labels["app.example/tier"]`.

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

    /// The most likely meaning of a malformed path, for use in suggestions.
    pub fn guess(text: &str) -> Self {
        let (mut segments, mut rest) = (Vec::new(), text.trim().trim_matches('.'));
        while !rest.is_empty() {
            let (segment, after) = match rest.strip_prefix('[') {
                Some(inside) => bracketed(inside).unwrap_or_else(|_| {
                    let (word, after) = inside.split_once(']').unwrap_or((inside, ""));
                    let word = word.trim();
                    let name = word.trim_matches(['\'', '"', '`']);
                    let other = || if word.is_empty() { Segment::Wildcard } else { Segment::key(name) };
                    (word.parse().map_or_else(|_| other(), Segment::Index), after)
                }),
                None => bare(rest),
            };
            segments.push(segment);
            rest = after.trim_start_matches('.');
        }
        Self(segments)
    }

    /// The spelling of the path, checked to read back as the same path. This is the `path(...)` helper.
    pub fn spell(&self) -> Result<String, PathError> {
        let text = self.to_string();
        if Self::parse(&text).as_ref() == Ok(self) { Ok(text) } else { Err(PathError::Unspellable) }
    }

    /// Its shortest spelling, with the keys at these indexes in quotes.
    pub(crate) fn quoting(&self, places: &[usize]) -> String {
        let spelled = self.0.iter().enumerate().map(|(place, segment)| match segment {
            Segment::Wildcard => (if place == 0 { "*" } else { "[*]" }).to_owned(),
            Segment::Index(index) => format!("[{index}]"),
            Segment::Key(key) if needs_quotes(key) || places.contains(&place) => {
                format!("[\"{}\"]", key.replace('"', "\\\""))
            }
            Segment::Key(key) if place == 0 => key.clone(),
            Segment::Key(key) => format!(".{key}"),
        });
        spelled.collect()
    }

    /// Whether this path matches `other` or one of its ancestors.
    pub fn covers(&self, other: &Self) -> bool {
        self.0.len() <= other.0.len()
            && self.0.iter().zip(&other.0).all(|(a, b)| *a == Segment::Wildcard || a == b)
    }
}

/// The text to send for a path: as written, but without the leading dot that the engine rejects.
pub fn repair(text: &str) -> &str {
    text.strip_prefix('.')
        .filter(|rest| !rest.is_empty() && PropertyPath::parse(rest).is_ok())
        .unwrap_or(text)
}

/// The parts of a text between the commas that are outside brackets.
pub(crate) fn split_at_commas(text: &str) -> Vec<&str> {
    let mut inside = false;
    let parts = text.split(|character| {
        inside = character == '[' || (inside && character != ']');
        character == ',' && !inside
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// The engine's spelling of a path whose keys are quoted as in jq or Helm, `a."b.c"` or `a.b\.c`. The engine would
/// split such a key at its dots, and keep the quotes and backslashes. None if the path has no such key.
pub(crate) fn requote(text: &str) -> Option<String> {
    let (mut segments, mut rest, mut found) = (Vec::new(), text, false);
    while !rest.is_empty() {
        let quote = rest.chars().next().filter(|first| "\"'`".contains(*first));
        let quoted = quote.and_then(|quote| rest[1..].split_once(quote));
        let (segment, after) = if let Some(inside) = rest.strip_prefix('[') {
            bracketed(inside).ok()?
        } else if let Some((key, after)) =
            quoted.filter(|(_, it)| it.is_empty() || it.starts_with(['.', '[']))
        {
            found = true;
            (Segment::key(key), after)
        } else {
            let ends_key = |(at, mark): &(usize, &str)| *mark == "[" || !rest[..*at].ends_with('\\');
            let end = rest.match_indices(['.', '[']).find(ends_key).map_or(rest.len(), |(at, _)| at);
            let (key, after) = rest.split_at(end);
            found |= key.contains('.');
            // Helm's users often double the backslash, for the shell.
            (Segment::key(key.replace("\\\\.", ".").replace("\\.", ".")), after)
        };
        segments.push(segment);
        rest = after.trim_start_matches('.');
    }
    found.then(|| PropertyPath(segments).to_string())
}

fn bare(text: &str) -> (Segment, &str) {
    let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    (Segment::key(name), rest)
}

fn bracketed(text: &str) -> Result<(Segment, &str), PathError> {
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

/// Quotes make some keys easier to read, but can't close after a backslash.
fn needs_quotes(key: &str) -> bool {
    key.is_empty() || key.contains(['.', '[']) || key.contains([']', '"', ' ']) && !key.ends_with('\\')
}

impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.quoting(&[]))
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
            assert_eq!(repair(text), text);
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

    #[test]
    fn a_lone_dot_is_not_repaired_into_the_path_that_matches_everything() {
        assert_eq!(repair(".spec.replicas"), "spec.replicas");
        assert_eq!(repair("."), ".");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_keys_read_back(keys in prop::collection::vec(r#"([a.\[\]"\\* é]{0,4}[a."\]])?"#, 1..5)) {
            let path = PropertyPath(keys.into_iter().map(Segment::key).collect());
            prop_assert_eq!(PropertyPath::parse(&path.spell().unwrap()), Ok(path));
        }
    }
}
