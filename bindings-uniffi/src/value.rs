//! Values as they cross to and from the host.

use std::collections::HashMap;
use std::sync::Arc;

use ferrule_core::input::{self, Fields, Input, Loss, Refusal, ResourceId};
use ferrule_core::value::{Properties, Value as Received};

use crate::{Result, Run, invalid};

/// A resource of one run.
#[derive(uniffi::Object)]
pub struct Resource {
    pub(crate) run: u64,
    pub(crate) id: ResourceId,
}

#[uniffi::export]
impl Resource {
    /// What tells this resource from the others of its run.
    pub fn number(&self) -> u32 {
        self.id.0
    }
}

/// A property value.
#[derive(uniffi::Enum)]
#[allow(missing_docs, reason = "a variant's one field is its content")]
pub enum Value {
    /// No value.
    Null,
    /// A boolean.
    Flag { value: bool },
    /// An integer. It travels as a double, and comes back as one.
    Integer { value: i64 },
    /// A double.
    Real { value: f64 },
    /// Text.
    Text { value: String },
    /// A list.
    Items { items: Vec<Value> },
    /// A map, with its keys in wire spelling.
    Fields { fields: HashMap<String, Value> },
    /// An asset, with one of `path`, `text` and `uri`.
    Asset { fields: HashMap<String, Value> },
    /// An archive, with one of `assets`, `path` and `uri`.
    Archive { fields: HashMap<String, Value> },
    /// A resource.
    Reference { resource: Arc<Resource> },
    /// An output that has settled.
    Output { content: Box<Settled> },
    /// A value that will be known only after an update.
    Unknown,
    /// Stands for a host value of a type that can't be sent. The request fails, naming the place.
    Unsupported { type_name: String },
}

/// The content of an output.
#[derive(uniffi::Record)]
pub struct Settled {
    /// The value, which is `Unknown` unless all of it is known.
    pub value: Value,
    /// Whether it is secret.
    pub secret: bool,
    /// The resources that it comes from.
    pub dependencies: Vec<Arc<Resource>>,
}

/// The bounds that a host's walk over its own values must keep to.
#[derive(uniffi::Record)]
pub struct Limits {
    /// How deep lists and maps may nest.
    pub depth: u32,
    /// How many values one request may hold.
    pub values: u32,
}

/// The core's limits.
#[uniffi::export]
pub fn limits() -> Limits {
    Limits { depth: input::MAX_DEPTH as u32, values: input::MAX_VALUES as u32 }
}

impl Run {
    pub(crate) fn handle(&self, id: ResourceId) -> Arc<Resource> {
        Arc::new(Resource { run: self.serial, id })
    }

    pub(crate) fn id_of(&self, resource: &Resource) -> Result<ResourceId> {
        let foreign = || invalid("a resource of another run was used in this one");
        (resource.run == self.serial).then_some(resource.id).ok_or_else(foreign)
    }

    /// Sorted, so that a hash's order doesn't decide which message comes first.
    pub(crate) fn fields(
        &self,
        fields: impl IntoIterator<Item = (impl Into<String>, Value)>,
        in_secret: bool,
    ) -> Result<Fields> {
        let fields = fields.into_iter().map(|(name, value)| Ok((name.into(), self.input(value, in_secret)?)));
        let mut fields = fields.collect::<Result<Fields>>()?;
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(fields)
    }

    fn file_holds_secret(&self, value: &Value) -> bool {
        match value {
            Value::Text { value } => self.holds_secret(value),
            Value::Asset { fields } | Value::Archive { fields } | Value::Fields { fields } => {
                fields.values().any(|field| self.file_holds_secret(field))
            }
            _ => false,
        }
    }

    /// `in_secret` says that the value is inside one that is secret already.
    pub(crate) fn input(&self, value: Value, in_secret: bool) -> Result<Input> {
        Ok(match value {
            Value::Null => Input::Null,
            Value::Flag { value } => Input::Bool(value),
            Value::Integer { value } if value as f64 as i128 == i128::from(value) => {
                Input::Number(value as f64)
            }
            Value::Integer { value } => Input::Lossy(Loss::Rounded, Box::new(Input::Number(value as f64))),
            Value::Real { value } => Input::Number(value),
            Value::Text { value } if !in_secret && self.holds_secret(&value) => {
                Input::secret(Input::String(value))
            }
            Value::Text { value } => Input::String(value),
            Value::Items { items } => {
                Input::List(items.into_iter().map(|item| self.input(item, in_secret)).collect::<Result<_>>()?)
            }
            Value::Fields { fields } => Input::Map(self.fields(fields, in_secret)?),
            // The engine takes no secret inside an asset or an archive, so the whole one is made secret.
            file @ (Value::Asset { .. } | Value::Archive { .. })
                if !in_secret && self.file_holds_secret(&file) =>
            {
                Input::secret(self.input(file, true)?)
            }
            Value::Asset { fields } => Input::Asset(self.fields(fields, in_secret)?),
            Value::Archive { fields } => Input::Archive(self.fields(fields, in_secret)?),
            Value::Reference { resource } => Input::Resource(self.id_of(&resource)?),
            Value::Output { content } => Input::Output(Box::new(input::Output {
                dependencies: content.dependencies.iter().map(|it| self.id_of(it)).collect::<Result<_>>()?,
                secret: content.secret,
                value: Some(self.input(content.value, in_secret || content.secret)?)
                    .filter(|value| !matches!(value, Input::Unknown)),
            })),
            Value::Unknown => Input::Unknown,
            Value::Unsupported { type_name } => Input::Refused(Refusal::Unsupported(type_name.into())),
        })
    }
}

/// A value that the core has resolved, and so taken the secret wrappers off.
impl From<&Received> for Value {
    fn from(value: &Received) -> Self {
        let fields =
            |map: &Properties| map.iter().map(|(name, value)| (name.clone(), value.into())).collect();
        match value.peel().0 {
            Received::Null => Self::Null,
            Received::Bool(value) => Self::Flag { value: *value },
            Received::Number(value) => Self::Real { value: *value },
            Received::String(value) => Self::Text { value: value.clone() },
            Received::List(items) => Vec::from_iter(items).into(),
            Received::Map(map) => Self::Fields { fields: fields(map) },
            Received::Asset(map) => Self::Asset { fields: fields(map) },
            Received::Archive(map) => Self::Archive { fields: fields(map) },
            // There are no resource classes to construct, so a reference arrives as its id or else its URN.
            Received::Resource(reference) => {
                reference.id.as_ref().map_or_else(|| reference.urn.clone().into(), Self::from)
            }
            Received::Unknown | Received::Secret(_) | Received::Output(_) => Self::Unknown,
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Flag { value }
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        Self::Text { value }
    }
}

impl From<Arc<Resource>> for Value {
    fn from(resource: Arc<Resource>) -> Self {
        Self::Reference { resource }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::Items { items: items.into_iter().map(Into::into).collect() }
    }
}

impl<K: Into<String>, T: Into<Value>> From<HashMap<K, T>> for Value {
    fn from(fields: HashMap<K, T>) -> Self {
        Self::Fields { fields: fields.into_iter().map(|(name, value)| (name.into(), value.into())).collect() }
    }
}
