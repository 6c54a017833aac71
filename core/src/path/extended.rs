//! Paths as a program may write them: the engine's syntax, with items chosen by a field and keys chosen by a pattern.

use std::fmt;

use super::plain::{PathError, PropertyPath, Segment, bare, bracketed, guess_bracketed};
use crate::switch;

/// One step of an [`ExtendedPath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// A key of a map. A star in it is written `\*`.
    Key(String),
    /// A position in a list.
    Index(i64),
    /// Every key or position.
    Wildcard,
    /// The keys that match, as in `tags["robot:*"]`.
    Pattern(KeyPattern),
    /// The item of a list whose field has a value, as in `containers[name=app]`.
    Item(ItemMatch),
}

/// A key with at least one `*`, which stands for any text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyPattern {
    /// The literal text around the stars.
    parts: Vec<String>,
}

/// The condition in `[field=value]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemMatch {
    /// The keys that lead from an item to the field.
    pub field: Vec<String>,
    /// The field's value, as text.
    pub value: String,
}

/// A parsed path that may use Ferrule's additions. It displays in its plainest valid spelling.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExtendedPath(pub Vec<Step>);

impl KeyPattern {
    /// Whether a key matches.
    pub fn matches(&self, key: &str) -> bool {
        let [first, middle @ .., last] = &self.parts[..] else { return false };
        let inside = key.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
        let after = |rest: &'_ str, part: &String| rest.find(part.as_str()).map(|at| at + part.len());
        inside.is_some_and(|inside| {
            middle.iter().try_fold(inside, |rest, part| Some(&rest[after(rest, part)?..])).is_some()
        })
    }

    /// The same pattern for names in camel case.
    pub(crate) fn in_camel_case(&self) -> Self {
        let convert = |part: &String| {
            let mut words = part.split('_');
            let first = words.next().unwrap_or_default().to_owned();
            words.fold(first, |mut text, word| {
                let mut letters = word.chars();
                text.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
                text
            })
        };
        Self { parts: self.parts.iter().map(convert).collect() }
    }
}

impl Step {
    /// Reads a key as it is written, with `*` for any text and `\*` for a star.
    pub(crate) fn named(written: &str) -> Self {
        let mut parts = Vec::<String>::new();
        for piece in written.split('*') {
            match parts.last_mut().filter(|part| part.ends_with('\\')) {
                Some(part) => part.replace_range(part.len() - 1.., &format!("*{piece}")),
                None => parts.push(piece.to_owned()),
            }
        }
        match &mut parts[..] {
            [key] => Self::Key(std::mem::take(key)),
            _ if written == "*" => Self::Wildcard,
            _ => Self::Pattern(KeyPattern { parts }),
        }
    }

    /// The text that [`named`](Self::named) reads as this key or pattern.
    pub(crate) fn name(&self) -> Option<String> {
        let escaped = |text: &String| text.replace('*', "\\*");
        match self {
            Self::Key(key) => Some(escaped(key)),
            Self::Pattern(pattern) => Some(Vec::from_iter(pattern.parts.iter().map(escaped)).join("*")),
            _ => None,
        }
    }

    /// The engine's segment with the same meaning, if there is one. It has none for the key `*`.
    pub fn plain(&self) -> Option<Segment> {
        match self {
            Self::Key(key) if key != "*" => Some(Segment::Key(key.clone())),
            Self::Index(index) => Some(Segment::Index(*index)),
            Self::Wildcard => Some(Segment::Wildcard),
            _ => None,
        }
    }

    /// Reads a segment that the engine's parser has found.
    fn read(segment: Segment) -> Self {
        if let Segment::Key(written) = &segment { Self::named(written) } else { segment.into() }
    }

    fn spelled(&self, is_first: bool, quoted: bool) -> String {
        let segment = match self {
            Self::Item(item) => return format!("[{item}]"),
            Self::Index(index) => Segment::Index(*index),
            _ => self.name().map_or(Segment::Wildcard, Segment::Key),
        };
        segment.spelled(is_first, quoted)
    }
}

/// A key is taken literally.
impl From<Segment> for Step {
    fn from(segment: Segment) -> Self {
        match segment {
            Segment::Key(key) => Self::Key(key),
            Segment::Index(index) => Self::Index(index),
            Segment::Wildcard => Self::Wildcard,
        }
    }
}

impl From<PropertyPath> for ExtendedPath {
    fn from(path: PropertyPath) -> Self {
        Self(path.0.into_iter().map(Step::from).collect())
    }
}

impl PropertyPath {
    /// What a program writes for this path. This is the `path(...)` helper. The stars in its keys are escaped, unless
    /// Ferrule is switched off and the path goes straight to the engine.
    pub fn spell(&self) -> Result<String, PathError> {
        if std::env::var(switch::VARIABLE).is_ok_and(|value| switch::is_off(&value)) {
            return self.for_engine().ok_or(PathError::Unspellable);
        }
        ExtendedPath::from(self.clone()).spell()
    }
}

impl ExtendedPath {
    /// Parses a path. It accepts everything that the engine does, and reads it alike unless a key has a star.
    pub fn parse(text: &str) -> Result<Self, PathError> {
        if text.starts_with('.') {
            return Err(PathError::LeadingDot);
        }
        let (mut steps, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let name = rest.trim_start_matches('.');
            let (step, after) = match name.strip_prefix('[') {
                Some(inside) if chooses_item(inside) => item(inside)?,
                Some(inside) => read(bracketed(inside)?),
                None if name.is_empty() => return Err(PathError::TrailingDot),
                None => read(bare(name)),
            };
            steps.push(step);
            rest = after;
        }
        Ok(Self(steps))
    }

    /// The most likely meaning of a malformed path, for use in suggestions.
    pub(crate) fn guess(text: &str) -> Self {
        let (mut steps, mut rest) = (Vec::new(), text.trim().trim_matches('.'));
        while !rest.is_empty() {
            let (step, after) = match rest.strip_prefix('[') {
                Some(inside) if chooses_item(inside) => item(inside).unwrap_or_else(|_| guess_item(inside)),
                Some(inside) => read(guess_bracketed(inside)),
                None => read(bare(rest)),
            };
            steps.push(step);
            rest = after.trim_start_matches('.');
        }
        Self(steps)
    }

    /// The engine's path with the same steps, if there is one.
    pub fn plain(&self) -> Option<PropertyPath> {
        self.0.iter().map(Step::plain).collect::<Option<_>>().map(PropertyPath)
    }

    /// The spelling of the path, checked to read back as the same path.
    pub fn spell(&self) -> Result<String, PathError> {
        let text = self.to_string();
        if Self::parse(&text).as_ref() == Ok(self) { Ok(text) } else { Err(PathError::Unspellable) }
    }

    /// Its shortest spelling, with the keys and items' values at these indexes in quotes.
    pub(crate) fn quoting(&self, places: &[usize]) -> String {
        let spelled = self.0.iter().enumerate().map(|(at, step)| match step {
            Step::Item(item) if places.contains(&at) => format!("[{item:#}]"),
            _ => step.spelled(at == 0, places.contains(&at)),
        });
        spelled.collect()
    }
}

fn read((segment, rest): (Segment, &str)) -> (Step, &str) {
    (Step::read(segment), rest)
}

/// Where the `=` of `field=value]` is. A field may have brackets of its own, with a key in quotes.
fn equals_sign(inside: &str) -> Option<usize> {
    let mut rest = inside;
    loop {
        let at = rest.find(['=', '[', ']'])?;
        match rest.split_at(at).1.split_at(1) {
            ("=", _) => return Some(inside.len() - rest.len() + at),
            ("[", nested) => rest = bracketed(nested).ok()?.1,
            _ => return None,
        }
    }
}

fn chooses_item(inside: &str) -> bool {
    !inside.starts_with(['"', '\'']) && equals_sign(inside).is_some()
}

fn item(inside: &str) -> Result<(Step, &str), PathError> {
    let (field, rest) = inside.split_at(equals_sign(inside).ok_or(PathError::BadItem)?);
    let is_expression = field.split('[').next().is_some_and(|it| it.contains(['?', '(']))
        || field.starts_with("@.")
        || field.ends_with(['!', '<', '>', '~', '^', '$']);
    let key = |segment| match Step::read(segment) {
        Step::Key(key) => Some(key),
        _ => None,
    };
    let field = PropertyPath::parse(field.trim()).ok().filter(|path| !path.0.is_empty() && !is_expression);
    let field = field.and_then(|path| path.0.into_iter().map(key).collect()).ok_or(PathError::BadItem)?;

    let rest = rest[1..].trim_start();
    let (value, rest) = if let Some(quote) = rest.chars().next().filter(|first| ['"', '\''].contains(first)) {
        let quoted = &rest[1..];
        let closing = quoted.match_indices(quote).find(|(at, _)| !quoted[..*at].ends_with('\\'));
        let (end, _) = closing.ok_or(PathError::UnclosedQuote)?;
        let rest = quoted[end + 1..].trim_start().strip_prefix(']').ok_or(PathError::UnclosedBracket)?;
        (quoted[..end].replace(&format!("\\{quote}"), &quote.to_string()), rest)
    } else {
        let (value, rest) = rest.split_once(']').ok_or(PathError::UnclosedBracket)?;
        if value.is_empty() || value.contains(['*', '=', '[']) {
            return Err(PathError::BadItem);
        }
        (value.trim_end().to_owned(), rest)
    };
    Ok((Step::Item(ItemMatch { field, value }), rest))
}

/// Reads `name==app` and JSONPath's `?(@.name=="app")`. Any other condition is taken for all the items.
fn guess_item(inside: &str) -> (Step, &str) {
    let (condition, rest) = inside.split_once(']').unwrap_or((inside, ""));
    let condition = condition.trim_start_matches(['?', '(', '@', '.', ' ']).trim_end_matches([')', ' ']);
    let mended = format!("{}]", condition.replacen("==", "=", 1));
    (item(&mended).map_or(Step::Wildcard, |(step, _)| step), rest)
}

/// With `{:#}`, the value is always in quotes.
impl fmt::Display for ItemMatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let field = ExtendedPath(self.field.iter().cloned().map(Step::Key).collect());
        let is_odd = |key: &String| key.contains(['=', '?', '(', '!', '<', '>', '~', '^', '$', '\'', '@']);
        let odd = Vec::from_iter((0..self.field.len()).filter(|at| is_odd(&self.field[*at])));
        let (field, value) = (field.quoting(&odd), &self.value);
        let is_bare =
            !value.is_empty() && value.trim() == value && !value.contains(['*', '=', '[', ']', '"', '\'']);
        if is_bare && !f.alternate() {
            write!(f, "{field}={value}")
        } else {
            write!(f, "{field}=\"{}\"", value.replace('"', "\\\""))
        }
    }
}

impl fmt::Display for ExtendedPath {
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
    fn spellings_of_items_and_patterns() {
        for (text, plain) in [
            ("containers[name=app].image", "containers[name=app].image"),
            ("containers[ name = \"app\" ]image", "containers[name=app].image"),
            ("containers[name='my app']", "containers[name=my app]"),
            ("items[metadata.name=a.b/c]", "items[metadata.name=a.b/c]"),
            (r#"items[labels["a.b/c"]=x].y"#, r#"items[labels["a.b/c"]=x].y"#),
            (r#"rules[host="*.a]\"=b"]"#, r#"rules[host="*.a]\"=b"]"#),
            ("rules[host=\"\"]", "rules[host=\"\"]"),
            ("graph[@type=x]", "graph[[\"@type\"]=x]"),
            ("tags[\"robot:*\"]", "tags.robot:*"),
            ("tags[\"a=b\"]", "tags.a=b"),
            (r#"hosts["\*.example.com"]"#, r#"hosts["\*.example.com"]"#),
        ] {
            let path = ExtendedPath::parse(text).unwrap();
            assert_eq!(path.spell().unwrap(), plain);
        }
    }

    #[test]
    fn only_escaped_stars_leave_a_path_plain() {
        let plain = |text| ExtendedPath::parse(text).unwrap().plain().map(|path| path.to_string());
        assert_eq!(plain(r#"hosts["\*.example.com"]"#).unwrap(), r#"hosts["*.example.com"]"#);
        assert_eq!(plain("rules.*.cidr").unwrap(), "rules[*].cidr");
        assert_eq!([plain("tags.a*"), plain("a[b=c]"), plain(r"tags.\*")], [None, None, None]);
    }

    #[test]
    fn malformed_items_and_what_they_meant() {
        for (text, error, meant) in [
            ("c[name==app].image", PathError::BadItem, "c[name=app].image"),
            ("c[?(@.name==\"app\")].image", PathError::BadItem, "c[name=app].image"),
            ("c[name!=app].image", PathError::BadItem, "c[*].image"),
            ("c[name=app*].image", PathError::BadItem, "c[*].image"),
            ("c[name=a,port=1]", PathError::BadItem, "c[*]"),
            ("c[=app]", PathError::BadItem, "c[*]"),
            ("c[name=]", PathError::BadItem, "c[*]"),
            ("c[name=app", PathError::UnclosedBracket, "c[name=app]"),
            ("c[name=\"app]", PathError::UnclosedQuote, "c[*]"),
        ] {
            assert_eq!(ExtendedPath::parse(text), Err(error), "{text}");
            assert_eq!(ExtendedPath::guess(text).to_string(), meant);
        }
    }

    /// Tries every way to divide the key among the pattern's characters.
    fn matches_slowly(pattern: &[u8], key: &[u8]) -> bool {
        match pattern {
            [] => key.is_empty(),
            [b'*', rest @ ..] => (0..=key.len()).any(|at| matches_slowly(rest, &key[at..])),
            [first, rest @ ..] => key.first() == Some(first) && matches_slowly(rest, &key[1..]),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn what_the_engine_accepts_is_read_alike(text in r#"[a.\[\]"\\=0' é]{0,9}"#) {
            if let Ok(path) = PropertyPath::parse(&text) {
                prop_assert_eq!(ExtendedPath::parse(&text), Ok(path.into()));
            }
            ExtendedPath::guess(&text);
        }

        #[test]
        fn the_helper_makes_any_key_literal(keys in prop::collection::vec(r#"([a.\[\]"\\*= é]{0,4}[a."\]*])?"#, 1..5)) {
            let path = PropertyPath(keys.into_iter().map(Segment::key).collect());
            prop_assert_eq!(ExtendedPath::parse(&path.spell().unwrap()).unwrap().plain(), Some(path));
        }

        #[test]
        fn any_item_reads_back(
            field in prop::collection::vec(r#"[a.\[\]"*=!' é]{0,3}"#, 1..3),
            value in r#"([a.\[\]"\\*=' é]{0,4}[a"\] ])?"#,
        ) {
            let path = ExtendedPath(vec![Step::Key("list".into()), Step::Item(ItemMatch { field, value })]);
            prop_assert_eq!(ExtendedPath::parse(&path.to_string()), Ok(path));
        }

        #[test]
        fn a_pattern_matches_as_a_glob(written in "[ab*]{0,3}a?\\*[ab*]{1,3}", key in "[ab]{0,6}") {
            let Step::Pattern(pattern) = Step::named(&written) else { panic!("not a pattern") };
            prop_assert_eq!(pattern.matches(&key), matches_slowly(written.as_bytes(), key.as_bytes()));
        }
    }
}
