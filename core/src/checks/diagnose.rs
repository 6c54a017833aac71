//! Follows one path through a resource's types and values, to translate it or to say what is wrong with it.

use super::schema::{Field, Schema, Shape};
use crate::input::{Fields, Input};
use crate::path::{PropertyPath, Segment};
use crate::spelling::{Reach, nearest};
use crate::value::SIGNATURE_KEY;

/// Returns the wire spelling of `text` if that differs, or else the end of a sentence about what is wrong.
pub(super) fn diagnose(
    text: &str,
    option: &str,
    inputs: &Fields,
    schema: Option<&dyn Schema>,
) -> Result<Option<String>, String> {
    let parsed = PropertyPath::parse(text);
    let path = parsed.clone().unwrap_or_else(|_| PropertyPath::guess(text));
    if path.0.is_empty() {
        let effect = if option == "replace_on_changes" && parsed.is_ok() {
            "matches every change"
        } else {
            "names nothing"
        };
        return Err(format!("is empty and {effect}; remove it, or write `*` for all properties"));
    }
    let mut walk = Walk { text, meant: Vec::new(), problem: None, advice: None };
    walk.step(&path.0, schema, vec![Node::Map(inputs)]);
    let meant = PropertyPath(walk.meant);
    let advice = || walk.advice.clone().unwrap_or_else(|| format!("did you mean `{meant}`?"));
    match (parsed, walk.problem) {
        (Err(error), _) => Err(format!("is malformed: {error}; {}", advice())),
        (_, Some(problem)) => Err(format!("matches nothing: {problem}; {}", advice())),
        _ if meant == path => Ok(None),
        _ if option == "hide_diffs" => {
            Err(format!("matches nothing: this option takes wire names; {}", advice()))
        }
        _ => Ok(meant.spell().ok()),
    }
}

/// A value that the walk may look into and quote. Secrets and unknowns are opaque.
#[derive(Clone, Copy)]
enum Node<'a> {
    Map(&'a Fields),
    List(&'a [Input]),
    Scalar,
    Opaque,
}

impl<'a> Node<'a> {
    fn of(input: &'a Input) -> Option<Self> {
        Some(match input {
            Input::Absent | Input::Null => return None,
            Input::Map(fields) if fields.iter().all(|(key, _)| key != SIGNATURE_KEY) => Self::Map(fields),
            Input::List(items) => Self::List(items),
            Input::String(text) if text == crate::value::UNKNOWN => Self::Opaque,
            Input::Bool(_) | Input::Number(_) | Input::String(_) => Self::Scalar,
            Input::Output(output) if !output.secret => {
                return output.value.as_ref().map_or(Some(Self::Opaque), Self::of);
            }
            _ => Self::Opaque,
        })
    }

    fn fields(self) -> &'a [(String, Input)] {
        if let Self::Map(fields) = self { fields } else { &[] }
    }

    fn items(self) -> &'a [Input] {
        if let Self::List(items) = self { items } else { &[] }
    }
}

fn keys<'a>(nodes: &[Node<'a>]) -> impl Iterator<Item = &'a str> {
    nodes.iter().flat_map(|node| node.fields()).map(|(key, _)| key.as_str())
}

fn under<'a>(nodes: &[Node<'a>], segment: &Segment) -> Vec<Node<'a>> {
    let (fields, items) =
        (nodes.iter().flat_map(|node| node.fields()), nodes.iter().map(|node| node.items()));
    match segment {
        Segment::Key(name) => {
            fields.filter(|(key, _)| key == name).filter_map(|(_, input)| Node::of(input)).collect()
        }
        Segment::Index(index) => {
            items.filter_map(|items| Node::of(items.get(usize::try_from(*index).ok()?)?)).collect()
        }
        Segment::Wildcard => {
            fields.map(|(_, input)| input).chain(items.flatten()).filter_map(Node::of).collect()
        }
    }
}

struct Walk<'t> {
    text: &'t str,
    /// The path so far, translated and corrected.
    meant: Vec<Segment>,
    /// The first thing that was wrong.
    problem: Option<String>,
    /// What to do, where no corrected path can be offered.
    advice: Option<String>,
}

impl Walk<'_> {
    /// Nobody writes a longer path, and the walk's recursion ends here.
    const MOST_SEGMENTS: usize = 64;

    fn here(&self) -> String {
        if self.meant.is_empty() {
            "the resource".to_owned()
        } else {
            format!("`{}`", PropertyPath(self.meant.clone()))
        }
    }

    fn note(&mut self, problem: String) {
        self.problem.get_or_insert(problem);
    }

    fn descend(
        &mut self,
        segment: Segment,
        rest: &[Segment],
        schema: Option<&dyn Schema>,
        nodes: &[Node<'_>],
    ) {
        let nodes = under(nodes, &segment);
        self.meant.push(segment);
        self.step(rest, schema, nodes);
    }

    fn step(&mut self, path: &[Segment], schema: Option<&dyn Schema>, nodes: Vec<Node<'_>>) {
        let Some((first, rest)) =
            path.split_first().filter(|_| path.len() + self.meant.len() <= Self::MOST_SEGMENTS)
        else {
            return self.meant.extend_from_slice(path);
        };
        let shape = schema.map_or(Shape::Any, Schema::shape);
        let all = |test: fn(&Node<'_>) -> bool| !nodes.is_empty() && nodes.iter().all(test);
        let any = |test: fn(&Node<'_>) -> bool| nodes.iter().any(test);
        // Where a value contradicts its type, the value is what the engine sees.
        let contradicted = any(|node| matches!(node, Node::Map(_) | Node::List(_)));
        let typed = |is: bool| is && !contradicted;
        let element = match &shape {
            Shape::List(element) | Shape::Map(element) => Some(element.as_ref()),
            _ => None,
        };
        let is_list = all(|node| matches!(node, Node::List(_))) || typed(matches!(shape, Shape::List(_)));
        let is_map = all(|node| matches!(node, Node::Map(_)))
            || typed(matches!(shape, Shape::Map(_) | Shape::Object(_)));
        let is_scalar = typed(matches!(shape, Shape::Scalar)) || all(|node| matches!(node, Node::Scalar));

        match first {
            Segment::Wildcard => self.descend(Segment::Wildcard, rest, element, &nodes),
            _ if is_scalar => {
                self.note(format!("{} is a plain value, and a path can't reach inside one", self.here()))
            }
            Segment::Index(_) if is_map => {
                self.note(format!("{} is not a list", self.here()));
                self.step(rest, schema, nodes);
            }
            Segment::Index(..0) => {
                self.note("an index can't be negative".to_owned());
                self.descend(Segment::Wildcard, rest, element, &nodes);
            }
            Segment::Index(_) => self.descend(first.clone(), rest, element, &nodes),
            Segment::Key(key) if is_list => {
                self.note(format!("{} is a list, which takes an index in brackets", self.here()));
                match key.parse::<u32>() {
                    Ok(index) => self.descend(Segment::Index(index.into()), rest, element, &nodes),
                    Err(_) => self.descend(Segment::Wildcard, path, element, &nodes),
                }
            }
            Segment::Key(key) if self.is_pattern(key, &nodes) => self.pattern(key, &nodes),
            Segment::Key(key) => match &shape {
                Shape::Object(fields) => self.field(key, rest, fields, schema, &nodes),
                _ => self.key(key, path, element, &nodes),
            },
        }
    }

    fn is_pattern(&self, key: &str, nodes: &[Node<'_>]) -> bool {
        let quoted_host = key.starts_with("*.") && self.text.contains(&format!("\"{key}\""));
        key.contains('*') && !quoted_host && !keys(nodes).any(|present| present == key)
    }

    fn pattern(&mut self, pattern: &str, nodes: &[Node<'_>]) {
        self.note("`*` stands only for a whole key, never for a part of one".to_owned());
        let spell = |last: Segment| format!("`{}`", PropertyPath([&self.meant[..], &[last]].concat()));
        let (prefix, suffix) = pattern.split_once('*').unwrap_or((pattern, ""));
        let matching = keys(nodes).filter(|key| key.starts_with(prefix) && key.ends_with(suffix)).take(4);
        let examples = Vec::from_iter(matching.map(|key| spell(Segment::key(key)))).join(", ");
        let examples = if examples.is_empty() { examples } else { format!(" ({examples})") };
        self.advice =
            Some(format!("list each key{examples}, or write {} for all of them", spell(Segment::Wildcard)));
    }

    /// A key of an object whose fields the types list.
    fn field(
        &mut self,
        key: &str,
        rest: &[Segment],
        fields: &[Field<'_>],
        schema: Option<&dyn Schema>,
        nodes: &[Node<'_>],
    ) {
        let named = |name: &str| {
            fields.iter().find(|f| f.name == name).or_else(|| fields.iter().find(|f| f.wire_name == name))
        };
        let mut field = named(key);
        if field.is_none() {
            let output = self.meant.is_empty() && schema.is_some_and(|schema| schema.has_output(key));
            if output || keys(nodes).any(|present| present == key) {
                return self.descend(Segment::key(key), rest, None, nodes);
            }
            self.note(format!("{} has no input `{key}`", self.here()));
            field = nearest(key, fields.iter().map(|field| field.wire_name.as_str()), Reach::Wide)
                .and_then(named);
        }
        match field {
            Some(field) => {
                self.descend(Segment::key(&field.wire_name), rest, Some(field.schema.as_ref()), nodes)
            }
            None => {
                self.advice = Some("remove it, or check its name in the provider's documentation".to_owned())
            }
        }
    }

    /// A key of a map, or of something without types. `path` starts with it.
    fn key(&mut self, key: &str, path: &[Segment], element: Option<&dyn Schema>, nodes: &[Node<'_>]) {
        let present = |name: &str| keys(nodes).any(|key| key == name);
        let names = Vec::from_iter(path.iter().map_while(|segment| match segment {
            Segment::Key(name) => Some(name.as_str()),
            _ => None,
        }));
        let leads_on = under(nodes, &path[0]).iter().any(|node| !matches!(node, Node::Scalar));
        if names.len() > 1 && !leads_on {
            let holds_text = matches!(self.meant.last(), Some(Segment::Key(map)) if map == "labels" || map == "annotations");
            let ends_here = element.is_some_and(|element| matches!(element.shape(), Shape::Scalar))
                || (holds_text && names.iter().any(|name| name.contains('/')));
            let parts = (2..=names.len()).rev().find(|parts| present(&names[..*parts].join(".")));
            if let Some(parts) = parts.or((ends_here && !present(key)).then_some(names.len())) {
                self.note("a key that contains dots needs quotes".to_owned());
                return self.descend(Segment::key(names[..parts].join(".")), &path[parts..], element, nodes);
            }
        }
        let near = if present(key) { None } else { nearest(key, keys(nodes), Reach::Narrow) };
        if near.is_some() {
            self.note(format!("{} has no `{key}`", self.here()));
        }
        self.descend(Segment::key(near.unwrap_or(key)), &path[1..], element, nodes);
    }
}
