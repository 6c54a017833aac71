//! One tree for property values and for the JSON that their strings hold.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::json::{self, Level};
use crate::path::ItemMatch;
use crate::value::Value;

/// The key under which bridged providers list, in each object, the keys that they filled in.
pub(super) const DEFAULTS: &str = "__defaults";

/// JSON that nests deeper than this is treated as ordinary text.
const DEEPEST_JSON: usize = 128;

#[derive(Clone)]
pub(super) struct Node {
    pub secret: bool,
    pub kind: Kind,
}

#[derive(Clone)]
pub(super) enum Kind {
    /// A property's null, which the engine takes for no value. JSON's is a `Literal`.
    Null,
    Unknown,
    /// A number or a boolean, or JSON's null, as JSON writes it.
    Literal(String),
    Text(Text),
    List(List),
    Map(IndexMap<String, Node>),
    /// What JSON can't hold: an asset, an archive, a resource, or a number that isn't finite.
    Other(Value),
}

#[derive(Clone, Default)]
pub(super) struct Text {
    pub text: String,
    json: OnceCell<Option<Rc<Node>>>,
}

#[derive(Clone, Default)]
pub(super) struct List {
    pub items: Vec<Node>,
    by_field: RefCell<HashMap<Vec<String>, Rc<FieldIndex>>>,
}

/// The positions of a list's items, by the value of one field.
#[derive(Default)]
struct FieldIndex {
    strings: HashMap<String, Vec<usize>>,
    literals: HashMap<String, Vec<usize>>,
    has_unknown: bool,
}

/// What an [`ItemMatch`] finds in a list.
pub(super) enum Found {
    None,
    One(usize),
    Several,
    /// The field is unknown in some item.
    Unknown,
}

impl From<Kind> for Node {
    fn from(kind: Kind) -> Self {
        Self { secret: false, kind }
    }
}

impl Kind {
    pub fn text(text: String) -> Self {
        Self::Text(Text { text, ..Text::default() })
    }

    pub fn list(items: Vec<Node>) -> Self {
        Self::List(List { items, ..List::default() })
    }
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        let (value, secret) = value.peel();
        let kind = match value {
            Value::Null => Kind::Null,
            Value::Unknown => Kind::Unknown,
            Value::Bool(flag) => Kind::Literal(flag.to_string()),
            Value::Number(number) if number.is_finite() => Kind::Literal(number.to_string()),
            Value::String(text) => Kind::text(text.clone()),
            Value::List(items) => Kind::list(items.iter().map(Self::from).collect()),
            Value::Map(fields) => {
                Kind::Map(fields.iter().map(|(key, it)| (key.clone(), it.into())).collect())
            }
            other => Kind::Other(other.clone()),
        };
        Self { secret, kind }
    }
}

impl Node {
    fn from_json(raw: &RawValue, depth: usize) -> Option<Self> {
        let below = |raw| Self::from_json(raw, depth + 1);
        let kind = match Level::read(raw).filter(|_| depth <= DEEPEST_JSON)? {
            Level::Object(entries) => Kind::Map(
                entries.into_iter().map(|(key, raw)| Some((key, below(raw)?))).collect::<Option<_>>()?,
            ),
            Level::Array(items) => Kind::list(items.into_iter().map(below).collect::<Option<_>>()?),
            Level::String(text) => Kind::text(text),
            Level::Literal(text) => Kind::Literal(text.to_owned()),
        };
        Some(kind.into())
    }

    /// The object or array in this string.
    pub fn json(&self) -> Option<&Self> {
        let Kind::Text(Text { text, json }) = &self.kind else { return None };
        json.get_or_init(|| Self::from_json(json::document(text)?, 0).map(Rc::new)).as_deref()
    }

    /// The node that a path's next step applies to: the JSON in a string, and otherwise the node itself.
    pub fn opened(&self) -> &Self {
        self.json().unwrap_or(self)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.kind, Kind::Unknown)
    }

    pub fn fields(&self) -> Option<&IndexMap<String, Self>> {
        if let Kind::Map(fields) = &self.kind { Some(fields) } else { None }
    }

    pub fn list(&self) -> Option<&List> {
        if let Kind::List(list) = &self.kind { Some(list) } else { None }
    }

    /// The value under a key of this map, unless it is a property's null.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.fields()?.get(key).filter(|node| !matches!(node.kind, Kind::Null))
    }

    /// Whether a provider filled in this key of this map.
    pub fn is_default(&self, key: &str) -> bool {
        let listed = self.get(DEFAULTS).and_then(Self::list).map_or(&[][..], |list| &list.items);
        listed.iter().any(|name| matches!(&name.kind, Kind::Text(name) if name.text == key))
    }

    /// Whether this node or one inside it passes a test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match &self.kind {
                Kind::List(list) => list.items.iter().any(|item| item.any(test)),
                Kind::Map(fields) => fields.values().any(|field| field.any(test)),
                _ => false,
            }
    }

    pub fn holds_secret(&self) -> bool {
        self.any(&|node| node.secret)
    }

    pub fn to_value(&self) -> Value {
        let value = match &self.kind {
            Kind::Null => Value::Null,
            Kind::Unknown => Value::Unknown,
            Kind::Literal(text) => match text.as_str() {
                "true" | "false" => Value::Bool(text == "true"),
                number => number.parse().map_or(Value::Null, Value::Number),
            },
            Kind::Text(text) => Value::String(text.text.clone()),
            Kind::List(list) => Value::List(list.items.iter().map(Self::to_value).collect()),
            Kind::Map(fields) => {
                Value::Map(fields.iter().map(|(key, it)| (key.clone(), it.to_value())).collect())
            }
            Kind::Other(value) => value.clone(),
        };
        if self.secret { Value::secret(value) } else { value }
    }

    /// Appends this node as JSON. Returns `None` if it holds something that JSON can't.
    pub fn write_json(&self, out: &mut String) -> Option<()> {
        let quoted = |text: &String| serde_json::to_string(text).ok();
        match &self.kind {
            Kind::Null => out.push_str("null"),
            Kind::Literal(text) => out.push_str(text),
            Kind::Text(text) => out.push_str(&quoted(&text.text)?),
            Kind::List(list) => {
                out.push('[');
                for (at, item) in list.items.iter().enumerate() {
                    out.extend((at > 0).then_some(','));
                    item.write_json(out)?;
                }
                out.push(']');
            }
            Kind::Map(fields) => {
                out.push('{');
                for (at, (key, field)) in fields.iter().filter(|(key, _)| *key != DEFAULTS).enumerate() {
                    out.extend((at > 0).then_some(','));
                    out.extend([&quoted(key)?, ":"]);
                    field.write_json(out)?;
                }
                out.push('}');
            }
            Kind::Unknown | Kind::Other(_) => return None,
        }
        Some(())
    }

    /// The node that these keys lead to, or an unknown on the way.
    fn field(&self, keys: &[String]) -> Option<&Self> {
        keys.iter()
            .try_fold(self, |node, key| if node.is_unknown() { Some(node) } else { node.opened().get(key) })
    }
}

impl List {
    pub fn find(&self, wanted: &ItemMatch) -> Found {
        let known = self.by_field.borrow().get(&wanted.field).cloned();
        let index = known.unwrap_or_else(|| {
            let index = Rc::new(self.index(&wanted.field));
            self.by_field.borrow_mut().insert(wanted.field.clone(), index.clone());
            index
        });
        let hits = [index.strings.get(&wanted.value), index.literals.get(&json::canonical(&wanted.value))];
        let mut hits = hits.into_iter().flatten().flatten();
        match (hits.next(), hits.next()) {
            (Some(_), Some(_)) => Found::Several,
            _ if index.has_unknown => Found::Unknown,
            (Some(at), _) => Found::One(*at),
            _ => Found::None,
        }
    }

    fn index(&self, field: &[String]) -> FieldIndex {
        let mut index = FieldIndex::default();
        for (at, item) in self.items.iter().enumerate() {
            match item.field(field).map(|node| &node.kind) {
                Some(Kind::Text(text)) => index.strings.entry(text.text.clone()).or_default().push(at),
                Some(Kind::Literal(text)) => {
                    index.literals.entry(json::canonical(text)).or_default().push(at)
                }
                Some(Kind::Unknown) => index.has_unknown = true,
                _ => {}
            }
        }
        index
    }
}
