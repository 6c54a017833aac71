//! Follows one path through a resource's types and values, translating and correcting it segment by segment.

use super::packages;
use super::schema::{Field, Schema, Shape};
use super::values_at::{Kinds, ValuesAt};
use crate::path::{ExtendedPath, ItemMatch, KeyPattern, Step};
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
    pub meant: Vec<Step>,
    /// The indexes in `meant` of the keys that must stay in quotes.
    pub exact: Vec<usize>,
    /// The message for the first fault on the path, and the kind of fault: `Malformed` if any fault is, and otherwise
    /// the least certain of them.
    pub problem: Option<(Fault, String)>,
    /// What to do, where no corrected path can be offered.
    pub advice: Option<String>,
    /// Whether it names an output.
    pub at_output: bool,
    /// Whether it goes on into a string.
    pub in_string: bool,
    /// Whether the path chooses an item or keys, which only Ferrule can do.
    is_extended: bool,
}

impl<'t> Walk<'t> {
    /// Steps past this many are not checked, which bounds the recursion.
    const MOST_SEGMENTS: usize = 64;

    /// Walks `path`, which was written as `text`.
    pub fn along(
        text: &'t str,
        path: &ExtendedPath,
        schema: Option<&dyn Schema>,
        root: &ValuesAt<'_>,
    ) -> Self {
        let mut walk = Self { text, is_extended: path.plain().is_none(), ..Self::default() };
        walk.follow(&path.0, schema, root);
        walk
    }

    fn here(&self) -> String {
        if self.meant.is_empty() {
            "the resource".to_owned()
        } else {
            format!("`{}`", ExtendedPath(self.meant.clone()))
        }
    }

    /// The path so far and one more key, in quotes if asked.
    fn spell_with(&self, last: Step, quoted: bool) -> String {
        let exact = [&self.exact[..], &Vec::from_iter(quoted.then_some(self.meant.len()))].concat();
        format!("`{}`", ExtendedPath([&self.meant[..], &[last]].concat()).quoting(&exact))
    }

    fn note(&mut self, fault_kind: Fault, problem: String) {
        let (lowest, _) = self.problem.get_or_insert((fault_kind, problem));
        if *lowest != Fault::Malformed {
            *lowest = if fault_kind == Fault::Malformed { fault_kind } else { fault_kind.min(*lowest) };
        }
    }

    fn is_quoted(&self, key: &str) -> bool {
        let key = key.replace('*', "\\*");
        let double = format!("[\"{}\"]", key.replace('"', "\\\""));
        self.text.contains(&double) || self.text.contains(&format!("['{key}']"))
    }

    fn descend(&mut self, segment: Step, rest: &[Step], schema: Option<&dyn Schema>, place: &ValuesAt<'_>) {
        let below = (!rest.is_empty()).then(|| place.under(&segment));
        self.meant.push(segment);
        below.into_iter().for_each(|below| self.follow(rest, schema, &below));
    }

    fn follow(&mut self, path: &[Step], schema: Option<&dyn Schema>, place: &ValuesAt<'_>) {
        let Some((first, rest)) =
            path.split_first().filter(|_| path.len() + self.meant.len() <= Self::MOST_SEGMENTS)
        else {
            return self.meant.extend_from_slice(path);
        };
        if let Some(json) = place.json().filter(|_| !place.kinds.map && !place.kinds.list) {
            // JSON has no types, so its keys are never translated.
            self.in_string = true;
            return json.with_dependent(|_, inside| self.follow(path, None, inside));
        }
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
            // A secret, an unknown or the prior state may have JSON there.
            _ if is(Kinds::SCALAR)
                && (place.kinds.opaque || self.is_extended && place.kinds == Kinds::NONE) =>
            {
                self.in_string = true;
                self.meant.extend_from_slice(path);
            }
            _ if is(Kinds::SCALAR) => {
                let problem = "is a plain value, and a path can reach only into a string that holds JSON";
                self.note(Fault::NoMatch, format!("{} {problem}", self.here()));
            }
            Step::Wildcard => self.descend(Step::Wildcard, rest, element, place),
            Step::Index(_) | Step::Item(_) if is(Kinds::MAP) => self.skip_index(rest, schema, place),
            Step::Index(..0) => {
                self.note(Fault::Malformed, "an index can't be negative".to_owned());
                self.descend(Step::Wildcard, rest, element, place);
            }
            Step::Index(_) => self.descend(first.clone(), rest, element, place),
            Step::Item(item) => self.item(item, rest, element, place),
            Step::Key(_) | Step::Pattern(_) if is(Kinds::LIST) => {
                let index = first.name().unwrap_or_default().parse::<u32>();
                let fault_kind = if index.is_ok() { Fault::Spelling } else { Fault::NoMatch };
                self.note(fault_kind, format!("{} is a list, which takes an index in brackets", self.here()));
                match index {
                    Ok(index) => self.descend(Step::Index(index.into()), rest, element, place),
                    Err(_) => self.descend(Step::Wildcard, path, element, place),
                }
            }
            Step::Pattern(pattern) => match &shape {
                Shape::Object(fields) => self.fields_matching(pattern, rest, fields, place),
                _ => match self.dotted_key(path, element, place) {
                    Some((dotted, parts)) => self.quote_dotted(dotted, &path[parts..], element, place),
                    None => self.descend(first.clone(), rest, element, place),
                },
            },
            Step::Key(key) if self.is_block_index(key, rest, &shape, place) => {
                self.skip_index(rest, schema, place)
            }
            Step::Key(key) => match (&shape, schema) {
                (Shape::Object(fields), Some(schema)) => self.field(key, rest, fields, schema, place),
                _ => self.key(key, path, element, place),
            },
        }
    }

    /// Terraform holds a nested block in a list of one, and writes `block.0.field`.
    fn is_block_index(&self, key: &str, rest: &[Step], shape: &Shape<'_>, place: &ValuesAt<'_>) -> bool {
        let fits_without = match (shape, rest.first()) {
            (Shape::Object(fields), _) => named(fields, key).is_none(),
            (Shape::Any, Some(Step::Key(next))) => place.has(next) && !self.is_quoted(key),
            _ => false,
        };
        key == "0" && fits_without && !self.meant.is_empty() && !place.has(key)
    }

    fn skip_index(&mut self, rest: &[Step], schema: Option<&dyn Schema>, place: &ValuesAt<'_>) {
        self.note(Fault::NoMatch, format!("{} is not a list", self.here()));
        self.follow(rest, schema, place);
    }

    /// An item chosen by a field. The program needn't have it, since the prior state may.
    fn item(&mut self, item: &ItemMatch, rest: &[Step], element: Option<&dyn Schema>, place: &ValuesAt<'_>) {
        let items = place.under(&Step::Wildcard);
        let above = [&self.meant[..], &[Step::Wildcard]].concat();
        let written = Vec::from_iter(item.field.iter().cloned().map(Step::Key));
        let mut inner = Walk { text: self.text, meant: above.clone(), ..Walk::default() };
        inner.follow(&written, element, &items);
        let key = |step: &Step| if let Step::Key(key) = step { Some(key.clone()) } else { None };
        let way = &inner.meant[above.len()..];
        let field = way.iter().map(key).collect::<Option<Vec<_>>>().filter(|field| !field.is_empty());
        if let Some((fault_kind, problem)) = inner.problem {
            self.note(fault_kind, problem);
            self.advice = inner.advice.or(field.is_none().then(|| NO_CORRECTION.to_owned()));
        }
        let mut meant =
            ItemMatch { field: field.unwrap_or_else(|| item.field.clone()), value: item.value.clone() };

        let near = way.iter().fold(items, |values, step| values.under(step)).nearest_text(&item.value);
        let is_quoted =
            ['"', '\''].iter().any(|quote| self.text.contains(&format!("{quote}{}{quote}", item.value)));
        match near {
            Some(_) if is_quoted => self.exact.push(self.meant.len()),
            Some(near) => {
                let exactly = self.spell_with(Step::Item(meant.clone()), true);
                let problem = format!(
                    "{} has no item with `{meant}` (for this very value, write {exactly})",
                    self.here()
                );
                self.note(Fault::NoMatch, problem);
                meant.value = near.to_owned();
            }
            None => {}
        }
        self.descend(Step::Item(meant), rest, element, place);
    }

    /// A pattern over the fields of an object, which may be written for their names in the program's language.
    fn fields_matching(
        &mut self,
        pattern: &KeyPattern,
        rest: &[Step],
        fields: &[Field<'_>],
        place: &ValuesAt<'_>,
    ) {
        let is_meant = |field: &Field<'_>| pattern.matches(&field.name) || pattern.matches(&field.wire_name);
        let fits =
            |it: &KeyPattern| fields.iter().all(|field| it.matches(&field.wire_name) == is_meant(field));
        let meant = Vec::from_iter(fields.iter().filter(|field| is_meant(field)));
        let translated = [pattern.clone(), pattern.in_camel_case()].into_iter().find(fits);
        let written = Step::Pattern(pattern.clone()).name().unwrap_or_default();
        match (translated, &meant[..]) {
            (_, []) => {
                self.note(Fault::NoMatch, format!("{} has no input that matches `{written}`", self.here()));
                self.advice = Some(NO_CORRECTION.to_owned());
            }
            // The rest of the path has one spelling only if it is for one type.
            (Some(pattern), [only]) => {
                self.descend(Step::Pattern(pattern), rest, Some(only.schema.as_ref()), place)
            }
            (Some(pattern), _) => self.descend(Step::Pattern(pattern), rest, None, place),
            (None, _) => {
                self.note(Fault::Spelling, format!("`{written}` matches other inputs in wire spelling"));
                let spelled = |field: &&Field<'_>| self.spell_with(Step::Key(field.wire_name.clone()), false);
                self.advice = Some(format!(
                    "list each input ({})",
                    Vec::from_iter(meant.iter().map(spelled)).join(", ")
                ));
            }
        }
    }

    fn quote_dotted(&mut self, key: Step, rest: &[Step], element: Option<&dyn Schema>, place: &ValuesAt<'_>) {
        self.note(Fault::Spelling, "a key that contains dots needs quotes".to_owned());
        self.descend(key, rest, element, place);
    }

    /// A key of an object whose fields the types list.
    fn field(
        &mut self,
        key: &str,
        rest: &[Step],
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
            return self.descend(Step::Key(key.to_owned()), rest, None, place);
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
        let set_below = place.nested_key(key).map(<[Step]>::to_vec);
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

    fn enter(&mut self, field: &Field<'_>, rest: &[Step], place: &ValuesAt<'_>) {
        self.descend(Step::Key(field.wire_name.clone()), rest, Some(field.schema.as_ref()), place);
    }

    /// A key of a map, or of something without types. `path` starts with it.
    fn key(&mut self, key: &str, path: &[Step], element: Option<&dyn Schema>, place: &ValuesAt<'_>) {
        let near = || (!place.has(key)).then(|| place.nearest(key)).flatten();
        if self.is_quoted(key) {
            self.exact.extend(near().map(|_| self.meant.len()));
            return self.descend(path[0].clone(), &path[1..], element, place);
        }
        if let Some((dotted, parts)) = self.dotted_key(path, element, place) {
            return self.quote_dotted(dotted, &path[parts..], element, place);
        }
        let near = near();
        if let Some(near) = near {
            // A map can hold any key, so the path may be right as it is.
            let exactly = self.spell_with(Step::Key(key.to_owned()), true);
            let otherwise = if self.meant.is_empty() {
                String::new()
            } else {
                format!(" (for this very key, write {exactly})")
            };
            let fault_kind =
                if self.meant.is_empty() || element.is_none() { classify(key, near) } else { Fault::NoMatch };
            self.note(fault_kind, format!("{} has no `{key}`{otherwise}", self.here()));
        }
        self.descend(Step::Key(near.unwrap_or(key).to_owned()), &path[1..], element, place);
    }

    /// A key with dots that the next segments spell when joined, and how many segments that takes.
    fn dotted_key(
        &self,
        path: &[Step],
        element: Option<&dyn Schema>,
        place: &ValuesAt<'_>,
    ) -> Option<(Step, usize)> {
        let names = Vec::from_iter(path.iter().map_while(Step::name));
        let below = place.under(&path[0]);
        if names.len() < 2 || ![Kinds::NONE, Kinds::SCALAR].contains(&below.kinds) || below.json().is_some() {
            return None;
        }
        let joined = |parts: usize| Step::named(&names[..parts].join("."));
        let is_set = |parts: usize| matches!(joined(parts), Step::Key(key) if place.has(&key));
        let holds_text =
            matches!(self.meant.last(), Some(Step::Key(map)) if map == "labels" || map == "annotations");
        let of_scalars = element.is_some_and(|element| matches!(element.shape(), Shape::Scalar));
        let has_prefix = names.iter().any(|name| name.contains('/'));
        let ends_here = (of_scalars && !is_set(1)) || (has_prefix && (holds_text || of_scalars));
        let present = (2..=names.len()).rev().find(|parts| is_set(*parts));
        let parts = present.or(ends_here.then_some(names.len()))?;
        Some((joined(parts), parts))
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
fn declared_below(fields: &[Field<'_>], word: &str) -> Option<Vec<Step>> {
    /// Types may refer to themselves, and some resources reach thousands.
    const DEEPEST: usize = 3;
    const MOST_TYPES: usize = 2000;

    fn search(fields: &[Field<'_>], word: &str, depth: usize, budget: &mut usize) -> Vec<Vec<Step>> {
        let mut found = Vec::new();
        for field in fields {
            let ways = match depth {
                0 => Vec::from_iter((normalized(&field.wire_name) == word).then(Vec::new)),
                _ => inside(field.schema.as_ref(), word, depth - 1, budget),
            };
            found
                .extend(ways.into_iter().map(|way| [vec![Step::Key(field.wire_name.clone())], way].concat()));
        }
        found
    }

    fn inside(schema: &dyn Schema, word: &str, depth: usize, budget: &mut usize) -> Vec<Vec<Step>> {
        let Some(left) = budget.checked_sub(1) else { return Vec::new() };
        *budget = left;
        match schema.shape() {
            Shape::Object(fields) => search(&fields, word, depth, budget),
            Shape::List(item) => match item.shape() {
                Shape::Object(fields) => {
                    let ways = search(&fields, word, depth, budget).into_iter();
                    ways.map(|way| [vec![Step::Wildcard], way].concat()).collect()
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
