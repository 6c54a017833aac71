//! The values that a binding passes to the core: inputs and options, with every `Output` in them resolved.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How deep lists and maps may nest. Pulumi's conformance suite needs 302, and Python's stack takes little more.
pub const MAX_DEPTH: usize = 320;
/// How many values one request may hold.
pub const MAX_VALUES: usize = 5_000_000;
/// How many bytes one message may have. The engine has the same limit.
pub const MAX_MESSAGE_BYTES: usize = 400 * 1024 * 1024;

/// The number of a resource in this run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ResourceId(pub u32);

/// Named inputs, in the program's order. If a name repeats, the last value is used.
pub type Fields = Vec<(String, Input)>;

/// A program's value. `Debug` prints only its type, since it may be secret.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Input {
    /// No value at all, like JavaScript's `undefined`: left out of maps, null in lists.
    #[default]
    Absent,
    /// `None` or `null`.
    Null,
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(f64),
    /// Text.
    String(String),
    /// A list.
    List(Vec<Input>),
    /// A map or an object, with its keys in wire spelling.
    Map(Fields),
    /// An asset's field: `path`, `text` or `uri`.
    Asset(Fields),
    /// An archive's field: `assets`, `path` or `uri`.
    Archive(Fields),
    /// The marker for a value that isn't known yet.
    Unknown,
    /// A resource, passed as a value.
    Resource(ResourceId),
    /// An output that has settled.
    Output(Box<Output>),
    /// A value that can't be sent intact, with what is sent instead.
    Lossy(Loss, Box<Input>),
    /// A value that can't be sent. The request fails, naming the place.
    Refused(Refusal),
    /// A resource's output that the program passes on without `apply`. Only offline runs [trace](crate::trace) this.
    Direct(Box<Direct>),
}

/// An output that is a resource's property.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Direct {
    /// The resource.
    pub resource: ResourceId,
    /// The property's wire name, or `id` or `urn`. Unknown text has its [template](crate::trace::Template) here.
    pub name: String,
    /// The [`Input::Output`].
    pub output: Input,
}

/// An output that has settled.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// The value, if it is known.
    pub value: Option<Input>,
    /// Whether the value is secret.
    pub secret: bool,
    /// The resources that it comes from.
    pub dependencies: Vec<ResourceId>,
}

/// How a value is damaged on its way to the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Loss {
    /// An integer that a double can't hold.
    #[error("is an integer past 2^53, and is sent rounded; pass it as a string")]
    Rounded,
    /// A JavaScript `BigInt`.
    #[error("is a BigInt, and is sent as an empty object; pass Number(value) or String(value)")]
    BigInt,
    /// A JavaScript `Date`.
    #[error("is a Date, and is sent as an empty object; pass value.toISOString()")]
    Date,
    /// A JavaScript `Map`, `Set` or other object without properties of its own.
    #[error("is a Map or Set, and is sent without its entries; pass a plain object or array")]
    Collection,
    /// A Node `Buffer` or typed array.
    #[error("is a Buffer, and is sent as an object keyed by index; pass value.toString(\"base64\")")]
    Buffer,
    /// A JavaScript `Symbol`.
    #[error("is a Symbol, and is sent as an empty object; pass a string")]
    Symbol,
    /// Text with half of a surrogate pair.
    #[error("holds a lone surrogate, which UTF-8 can't carry; pass well-formed text")]
    LoneSurrogate,
}

/// Why a value can't be sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    /// The protocol has no such type. This holds the type's name, and never the value.
    #[error("unexpected input of type {0}")]
    Unsupported(Box<str>),
    /// It contains itself.
    #[error("the value contains itself")]
    Cycle,
    /// It nests deeper than [`MAX_DEPTH`].
    #[error("the value is nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    /// It has more than [`MAX_VALUES`] values or [`MAX_MESSAGE_BYTES`] bytes.
    #[error("the request exceeds {} MiB or {MAX_VALUES} values", MAX_MESSAGE_BYTES >> 20)]
    TooBig,
}

impl Input {
    /// A known, secret output with no dependencies.
    pub fn secret(value: Input) -> Self {
        Self::Output(Box::new(Output { value: Some(value), secret: true, dependencies: Vec::new() }))
    }

    /// What this is, for an error message.
    pub fn type_name(&self) -> &str {
        match self {
            Self::Absent | Self::Null => "nothing",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Asset(_) => "an asset",
            Self::Archive(_) => "an archive",
            Self::Unknown => "an unknown value",
            Self::Resource(_) => "a resource",
            Self::Output(output) if output.secret => "a secret",
            Self::Output(output) => output.value.as_ref().unwrap_or(&Self::Unknown).type_name(),
            Self::Lossy(_, sent) => sent.type_name(),
            Self::Direct(direct) => direct.output.type_name(),
            Self::Refused(Refusal::Unsupported(what)) => what,
            Self::Refused(_) => "a value past the limits",
        }
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.type_name())
    }
}

impl From<&str> for Input {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

/// Reads plain JSON.
impl From<serde_json::Value> for Input {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(flag),
            Json::Number(number) => number.as_f64().map_or(Self::Null, Self::Number),
            Json::String(text) => Self::String(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(fields) => Self::Map(fields.into_iter().map(|(k, v)| (k, v.into())).collect()),
        }
    }
}

/// Enforces the limits while a binding converts one request's values. After the first refusal it refuses everything,
/// so that converting a cyclic or huge value stops at once.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    open: Vec<usize>,
    values: usize,
    bytes: usize,
    refusal: Option<Refusal>,
}

impl Budget {
    /// Enters a list or map, identified by its address. Call [`Budget::leave`] only if this succeeds.
    pub fn enter(&mut self, identity: usize) -> Result<(), Refusal> {
        self.spend(0)?;
        if self.open.contains(&identity) {
            self.refuse(Refusal::Cycle)
        } else if self.open.len() > MAX_DEPTH {
            self.refuse(Refusal::TooDeep)
        } else {
            self.open.push(identity);
            Ok(())
        }
    }

    /// Comes out of the innermost container.
    pub fn leave(&mut self) {
        self.open.pop();
    }

    /// Counts one value that holds this many bytes. Call it before copying them.
    pub fn spend(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.values += 1;
        self.bytes = self.bytes.saturating_add(bytes);
        match &self.refusal {
            Some(refusal) => Err(refusal.clone()),
            None if self.values > MAX_VALUES || self.bytes > MAX_MESSAGE_BYTES => {
                self.refuse(Refusal::TooBig)
            }
            None => Ok(()),
        }
    }

    fn refuse(&mut self, refusal: Refusal) -> Result<(), Refusal> {
        self.refusal = Some(refusal.clone());
        Err(refusal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_container_is_no_cycle() {
        let mut budget = Budget::default();
        budget.enter(1).unwrap();
        budget.enter(2).unwrap();
        budget.leave();
        assert_eq!(budget.enter(2), Ok(()));
        assert_eq!(budget.enter(1), Err(Refusal::Cycle));
    }

    #[test]
    fn one_refusal_ends_the_walk() {
        let mut budget = Budget::default();
        assert_eq!(budget.spend(MAX_MESSAGE_BYTES + 1), Err(Refusal::TooBig));
        assert_eq!(budget.enter(1), Err(Refusal::TooBig));
    }
}
