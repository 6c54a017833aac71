//! Follows one path through a resource's types and values, translating and correcting it segment by segment.

use super::packages;
use super::schema::{Field, Schema, Shape};
use super::values_at::{Kinds, ValuesAt};
use crate::path::{PropertyPath, Segment};
use crate::spelling::{Tolerance, nearest, normalized};

pub(super) const NO_CORRECTION: &str = "remove it, or check its name in the provider's documentation";

/// What is wrong with a path, from the least to the most certain mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    /// It doesn't fit this resource, and may well fit another.
    NoMatch,
    /// It is one letter from a path that fits.
    Typo,
    /// It is another spelling of a path that fits.
    Spelling,
    /// It fits no resource at all.
    Malformed,
}

#[derive(Default)]
pub(super) struct Walk<'t> {
    text: &'t str,
    /// The path so far, translated and corrected.
    pub meant: Vec<Segment>,
    /// The indexes in `meant` of the keys that must stay in quotes.
    pub exact: Vec<usize>,
    /// The message for the first fault on the path, and the kind of fault: `Malformed` if any fault is, and otherwise
    /// the least certain of them.
    pub problem: Option<(Fault, String)>,
    /// What to do, where no corrected path can be offered.
    pub advice: Option<String>,
    /// Whether it names an output.
    pub at_output: bool,
}

impl<'t> Walk<'t> {
    /// Segments past this many are not checked, which bounds the recursion.
    const MOST_SEGMENTS: usize = 64;

    /// Walks `path`, which was written as `text`.
    pub fn along(
        text: &'t str,
        path: &PropertyPath,
        schema: Option<&dyn Schema>,
        root: &ValuesAt<'_>,
    ) -> Self {
        let mut walk = Self { text, ..Self::default() };
        walk.follow(&path.0, schema, root);
        walk
    }

    fn here(&self) -> String {
        if self.meant.is_empty() {
            "the resource".to_owned()
        } else {
            format!("`{}`", PropertyPath(self.meant.clone()))
        }
    }

    /// The path so far and one more key, in quotes if asked.
    fn spell_with(&self, last: Segment, quoted: bool) -> String {
        let exact = [&self.exact[..], &Vec::from_iter(quoted.then_some(self.meant.len()))].concat();
        format!("`{}`", PropertyPath([&self.meant[..], &[last]].concat()).quoting(&exact))
    }

    fn note(&mut self, fault_kind: Fault, problem: String) {
        let (lowest, _) = self.problem.get_or_insert((fault_kind, problem));
        if *lowest != Fault::Malformed {
            *lowest = if fault_kind == Fault::Malformed { fault_kind } else { fault_kind.min(*lowest) };
        }
    }

    fn is_quoted(&self, key: &str) -> bool {
        let double = format!("[\"{}\"]", key.replace('"', "\\\""));
        self.text.contains(&double) || self.text.contains(&format!("['{key}']"))
    }

    fn descend(
        &mut self,
        segment: Segment,
        rest: &[Segment],
        schema: Option<&dyn Schema>,
        place: &ValuesAt<'_>,
    ) {
        let below = (!rest.is_empty()).then(|| place.under(&segment));
        self.meant.push(segment);
        below.into_iter().for_each(|below| self.follow(rest, schema, &below));
    }

    fn follow(&mut self, path: &[Segment], schema: Option<&dyn Schema>, place: &ValuesAt<'_>) {
        let Some((first, rest)) =
            path.split_first().filter(|_| path.len() + self.meant.len() <= Self::MOST_SEGMENTS)
        else {
            return self.meant.extend_from_slice(path);
        };
        let shape = schema.map_or(Shape::Any, Schema::shape);
        let (typed, element) = match &shape {
            Shape::Any => (Kinds::NONE, None),
            Shape::Scalar => (Kinds::SCALAR, None),
            Shape::List(element) => (Kinds::LIST, Some(element.as_ref())),
            Shape::Map(element) => (Kinds::MAP, Some(element.as_ref())),
            Shape::Object(_) => (Kinds::MAP, None),
        };
        // Where a value contradicts its type, the value is what the engine sees.
        let is = |sort| place.kinds == sort || (typed == sort && !place.kinds.map && !place.kinds.list);

        match first {
            _ if is(Kinds::SCALAR) => {
                self.note(
                    Fault::NoMatch,
                    format!("{} is a plain value, and a path can't reach inside one", self.here()),
                );
            }
            Segment::Wildcard => self.descend(Segment::Wildcard, rest, element, place),
            Segment::Index(_) if is(Kinds::MAP) => self.skip_index(rest, schema, place),
            Segment::Index(..0) => {
                self.note(Fault::Malformed, "an index can't be negative".to_owned());
                self.descend(Segment::Wildcard, rest, element, place);
            }
            Segment::Index(_) => self.descend(first.clone(), rest, element, place),
            Segment::Key(key) if is(Kinds::LIST) => {
                let index = key.parse::<u32>();
                let fault_kind = if index.is_ok() { Fault::Spelling } else { Fault::NoMatch };
                self.note(fault_kind, format!("{} is a list, which takes an index in brackets", self.here()));
                match index {
                    Ok(index) => self.descend(Segment::Index(index.into()), rest, element, place),
                    Err(_) => self.descend(Segment::Wildcard, path, element, place),
                }
            }
            Segment::Key(key) if self.is_pattern(key, place) => self.pattern(key, place),
            Segment::Key(key) if self.is_block_index(key, rest, &shape, place) => {
                self.skip_index(rest, schema, place)
            }
            Segment::Key(key) => match (&shape, schema) {
                (Shape::Object(fields), Some(schema)) => self.field(key, rest, fields, schema, place),
                _ => self.key(key, path, element, place),
            },
        }
    }

    /// Terraform holds a nested block in a list of one, and writes `block.0.field`.
    fn is_block_index(&self, key: &str, rest: &[Segment], shape: &Shape<'_>, place: &ValuesAt<'_>) -> bool {
        let fits_without = match (shape, rest.first()) {
            (Shape::Object(fields), _) => named(fields, key).is_none(),
            (Shape::Any, Some(Segment::Key(next))) => place.has(next) && !self.is_quoted(key),
            _ => false,
        };
        key == "0" && fits_without && !self.meant.is_empty() && !place.has(key)
    }

    fn skip_index(&mut self, rest: &[Segment], schema: Option<&dyn Schema>, place: &ValuesAt<'_>) {
        self.note(Fault::NoMatch, format!("{} is not a list", self.here()));
        self.follow(rest, schema, place);
    }

    fn is_pattern(&self, key: &str, place: &ValuesAt<'_>) -> bool {
        key.contains('*') && !(key.starts_with("*.") && self.is_quoted(key)) && !place.has(key)
    }

    fn pattern(&mut self, pattern: &str, place: &ValuesAt<'_>) {
        /// How many keys are searched for examples.
        const MOST_KEYS: usize = 256;
        self.note(Fault::Malformed, "`*` stands only for a whole key, never for a part of one".to_owned());
        let (prefix, suffix) = pattern.split_once('*').unwrap_or((pattern, ""));
        let matching =
            place.keys_starting(prefix).take(MOST_KEYS).filter(|key| key.ends_with(suffix)).take(4);
        let examples =
            Vec::from_iter(matching.map(|key| self.spell_with(Segment::key(key), false))).join(", ");
        let examples = if examples.is_empty() { examples } else { format!(" ({examples})") };
        let all = self.spell_with(Segment::Wildcard, false);
        self.advice = Some(format!("list each key{examples}, or write {all} for all of them"));
    }

    /// A key of an object whose fields the types list.
    fn field(
        &mut self,
        key: &str,
        rest: &[Segment],
        fields: &[Field<'_>],
        schema: &dyn Schema,
        place: &ValuesAt<'_>,
    ) {
        if let Some(field) = named(fields, key) {
            return self.enter(field, rest, place);
        }
        let at_root = self.meant.is_empty();
        let outputs = at_root.then(|| schema.outputs()).flatten();
        if place.has_value(key) || (at_root && outputs.is_none() && schema.has_output(key)) {
            return self.descend(Segment::key(key), rest, None, place);
        }
        let (filled_in, outputs): (Vec<_>, Vec<_>) =
            outputs.into_iter().flatten().partition(|output| packages::fills_in(&output.wire_name));
        if let Some(field) = named(&filled_in, key) {
            return self.enter(field, rest, place);
        }

        let near = |reach| {
            let name =
                nearest(key, fields.iter().chain(&filled_in).map(|field| field.wire_name.as_str()), reach)?;
            fields.iter().chain(&filled_in).find(|field| field.wire_name == name)
        };
        let absent = format!("{} has no input `{key}`", self.here());
        let word = normalized(key);
        if let Some(field) = near(Tolerance::OneTypo).filter(|field| normalized(&field.wire_name) == word) {
            self.note(Fault::Spelling, absent);
            return self.enter(field, rest, place);
        }
        if let Some(output) = outputs.iter().find(|output| normalized(&output.wire_name) == word) {
            self.note(
                Fault::NoMatch,
                format!("`{}` is an output, which no edit of the program changes", output.wire_name),
            );
            self.advice = Some("remove it, or name the input that it follows from".to_owned());
            self.at_output = true;
            return;
        }
        let set_below = place.nested_key(key).map(<[Segment]>::to_vec);
        if let Some(field) = near(Tolerance::Loose).filter(|_| set_below.is_none()) {
            let slip = near(Tolerance::OneTypo).is_some();
            self.note(if slip { classify(key, &field.wire_name) } else { Fault::NoMatch }, absent);
            return self.enter(field, rest, place);
        }
        self.note(Fault::NoMatch, absent);
        match set_below.or_else(|| declared_below(fields, &word)) {
            Some(way) => self.follow(&[&way[..], rest].concat(), Some(schema), place),
            None => self.advice = Some(NO_CORRECTION.to_owned()),
        }
    }

    fn enter(&mut self, field: &Field<'_>, rest: &[Segment], place: &ValuesAt<'_>) {
        self.descend(Segment::key(&field.wire_name), rest, Some(field.schema.as_ref()), place);
    }

    /// A key of a map, or of something without types. `path` starts with it.
    fn key(&mut self, key: &str, path: &[Segment], element: Option<&dyn Schema>, place: &ValuesAt<'_>) {
        let near = || (!place.has(key)).then(|| place.nearest(key)).flatten();
        if self.is_quoted(key) {
            self.exact.extend(near().map(|_| self.meant.len()));
            return self.descend(path[0].clone(), &path[1..], element, place);
        }
        if let Some((dotted, parts)) = self.dotted_key(path, element, place) {
            self.note(Fault::Spelling, "a key that contains dots needs quotes".to_owned());
            if dotted.contains('*') && !dotted.starts_with("*.") && !place.has(&dotted) {
                self.problem = None;
                return self.pattern(&dotted, place);
            }
            return self.descend(Segment::key(dotted), &path[parts..], element, place);
        }
        let near = near();
        if let Some(near) = near {
            // A map can hold any key, so the path may be right as it is.
            let exactly = self.spell_with(Segment::key(key), true);
            let otherwise = if self.meant.is_empty() {
                String::new()
            } else {
                format!(" (for this very key, write {exactly})")
            };
            let fault_kind =
                if self.meant.is_empty() || element.is_none() { classify(key, near) } else { Fault::NoMatch };
            self.note(fault_kind, format!("{} has no `{key}`{otherwise}", self.here()));
        }
        self.descend(Segment::key(near.unwrap_or(key)), &path[1..], element, place);
    }

    /// A key with dots that the next segments spell when joined, and how many segments that takes.
    fn dotted_key(
        &self,
        path: &[Segment],
        element: Option<&dyn Schema>,
        place: &ValuesAt<'_>,
    ) -> Option<(String, usize)> {
        let names = Vec::from_iter(path.iter().map_while(|segment| match segment {
            Segment::Key(name) => Some(name.as_str()),
            _ => None,
        }));
        if names.len() < 2 || ![Kinds::NONE, Kinds::SCALAR].contains(&place.under(&path[0]).kinds) {
            return None;
        }
        let holds_text =
            matches!(self.meant.last(), Some(Segment::Key(map)) if map == "labels" || map == "annotations");
        let of_scalars = element.is_some_and(|element| matches!(element.shape(), Shape::Scalar));
        let has_prefix = names.iter().any(|name| name.contains('/'));
        let ends_here = (of_scalars && !place.has(names[0])) || (has_prefix && (holds_text || of_scalars));
        let present = (2..=names.len()).rev().find(|parts| place.has(&names[..*parts].join(".")));
        let parts = present.or(ends_here.then_some(names.len()))?;
        Some((names[..parts].join("."), parts))
    }
}

/// The field with this name in the program's language or, failing that, on the wire.
pub(super) fn named<'f, 'a>(fields: &'f [Field<'a>], name: &str) -> Option<&'f Field<'a>> {
    fields
        .iter()
        .find(|field| field.name == name)
        .or_else(|| fields.iter().find(|field| field.wire_name == name))
}

/// Classifies a near match. A singular for a plural, such as `tag` for `tags`, may be an input of another resource,
/// so it is no typo.
pub(super) fn classify(written: &str, near: &str) -> Fault {
    let (written, near) = (normalized(written), normalized(near));
    if written == near {
        Fault::Spelling
    } else if written.trim_end_matches('s') == near.trim_end_matches('s') {
        Fault::NoMatch
    } else {
        Fault::Typo
    }
}

/// The path to a nested field whose normalized name is `word`, if exactly one has it at the shallowest level.
fn declared_below(fields: &[Field<'_>], word: &str) -> Option<Vec<Segment>> {
    /// Types may refer to themselves, and some resources reach thousands.
    const DEEPEST: usize = 3;
    const MOST_TYPES: usize = 2000;

    fn search(fields: &[Field<'_>], word: &str, depth: usize, budget: &mut usize) -> Vec<Vec<Segment>> {
        let mut found = Vec::new();
        for field in fields {
            let ways = match depth {
                0 => Vec::from_iter((normalized(&field.wire_name) == word).then(Vec::new)),
                _ => inside(field.schema.as_ref(), word, depth - 1, budget),
            };
            found.extend(ways.into_iter().map(|way| [vec![Segment::key(&field.wire_name)], way].concat()));
        }
        found
    }

    fn inside(schema: &dyn Schema, word: &str, depth: usize, budget: &mut usize) -> Vec<Vec<Segment>> {
        let Some(left) = budget.checked_sub(1) else { return Vec::new() };
        *budget = left;
        match schema.shape() {
            Shape::Object(fields) => search(&fields, word, depth, budget),
            Shape::List(item) => match item.shape() {
                Shape::Object(fields) => {
                    let ways = search(&fields, word, depth, budget).into_iter();
                    ways.map(|way| [vec![Segment::Wildcard], way].concat()).collect()
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    let mut budget = MOST_TYPES;
    let mut levels = (1..=DEEPEST).map(|depth| search(fields, word, depth, &mut budget));
    let [only] = <[_; 1]>::try_from(levels.find(|found| !found.is_empty())?).ok()?;
    Some(only)
}
