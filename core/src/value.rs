//! Property values, as the engine sees them.

use std::collections::BTreeMap;
use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};

/// The key that marks a map as one of the special values.
pub const SIGNATURE_KEY: &str = "4dabf18193072939515e22adb298388d";
/// The signature of a secret.
pub const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
/// The signature of an asset.
pub const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
/// The signature of an archive.
pub const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
/// The signature of a resource reference.
pub const RESOURCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
/// The signature of an output value.
pub const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
/// The string that stands for a value that isn't known yet.
pub const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/// The engine's markers for an unknown boolean, number, list, asset, archive and map.
const TYPED_UNKNOWNS: [&str; 6] = [
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
];

/// Values by name. The protocol keeps no order, so they are sorted.
pub type Properties = BTreeMap<String, Value>;

/// A property value. `Debug`, `Display` and `Serialize` print secrets as `[secret]`.
#[derive(Clone, Default, PartialEq)]
pub enum Value {
    /// No value.
    #[default]
    Null,
    /// A boolean.
    Bool(bool),
    /// A number. The protocol has no integers.
    Number(f64),
    /// Text.
    String(String),
    /// A list.
    List(Vec<Value>),
    /// A map or an object.
    Map(Properties),
    /// A value that the engine encrypts in state.
    Secret(Box<Value>),
    /// A value that will be known only after an update.
    Unknown,
    /// An asset's fields: one of `path`, `text` and `uri`, and whatever the engine added.
    Asset(Properties),
    /// An archive's fields: one of `assets`, `path` and `uri`, and whatever the engine added.
    Archive(Properties),
    /// A reference to a resource.
    Resource(Box<ResourceReference>),
    /// A value with its dependencies, for remote components and method calls.
    Output(Box<OutputValue>),
}

/// A resource passed as a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResourceReference {
    /// The resource's URN.
    pub urn: String,
    /// A custom resource's id, as text or unknown. Components have none.
    pub id: Option<Value>,
    /// The version of the package that should represent it, or empty.
    pub package_version: String,
}

/// An output with its secrecy and dependencies, as remote components receive it.
#[derive(Clone, Default, PartialEq)]
pub struct OutputValue {
    /// The value, if it is known.
    pub value: Option<Value>,
    /// Whether the value is secret.
    pub secret: bool,
    /// The URNs of the resources that it comes from.
    pub dependencies: Vec<String>,
}

impl Value {
    /// Marks a value as secret.
    pub fn secret(value: Value) -> Self {
        Self::Secret(Box::new(value))
    }

    /// Reads text as the engine does, for which some strings mean "unknown".
    pub fn from_text(text: String) -> Self {
        if text == UNKNOWN || TYPED_UNKNOWNS.contains(&text.as_str()) {
            Self::Unknown
        } else {
            Self::String(text)
        }
    }

    /// Reads a map as the engine does, for which a signature makes it a special value.
    pub fn from_fields(mut fields: Properties) -> Self {
        let signature = fields.get(SIGNATURE_KEY).and_then(Value::as_str);
        let Some(signature) =
            [SECRET, ASSET, ARCHIVE, RESOURCE, OUTPUT].into_iter().find(|s| Some(*s) == signature)
        else {
            return Self::Map(fields);
        };
        fields.remove(SIGNATURE_KEY);
        let text = |value: Option<Value>| value.and_then(Value::into_string).unwrap_or_default();
        match signature {
            SECRET => Self::secret(fields.remove("value").unwrap_or_default()),
            ASSET => Self::Asset(fields),
            ARCHIVE => Self::Archive(fields),
            RESOURCE => Self::Resource(Box::new(ResourceReference {
                urn: text(fields.remove("urn")),
                id: fields.remove("id").map(|id| if id.as_str() == Some("") { Self::Unknown } else { id }),
                package_version: text(fields.remove("packageVersion")),
            })),
            _ => Self::Output(Box::new(OutputValue {
                value: fields.remove("value"),
                secret: fields.get("secret") == Some(&Self::Bool(true)),
                dependencies: match fields.remove("dependencies") {
                    Some(Self::List(urns)) => urns.into_iter().filter_map(Value::into_string).collect(),
                    _ => Vec::new(),
                },
            })),
        }
    }

    /// The text, if this is text.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The text, if this is text.
    pub fn into_string(self) -> Option<String> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The value under any secret and output wrappers, and whether one of them was secret.
    pub fn peel(&self) -> (&Value, bool) {
        match self {
            Self::Secret(inner) => (inner.peel().0, true),
            Self::Output(output) => {
                let (inner, secret) = output.value.as_ref().map_or((&Self::Unknown, false), Value::peel);
                (inner, secret || output.secret)
            }
            _ => (self, false),
        }
    }

    /// Whether an unknown is anywhere inside. A reference to a resource that has no id yet is known.
    pub fn contains_unknown(&self) -> bool {
        match self.peel().0 {
            Self::Unknown => true,
            Self::List(items) => items.iter().any(Value::contains_unknown),
            Self::Map(fields) | Self::Asset(fields) | Self::Archive(fields) => {
                fields.values().any(Value::contains_unknown)
            }
            _ => false,
        }
    }

    /// Takes off every secret wrapper inside, and says whether there was one. Output values keep theirs.
    pub fn reveal(&mut self) -> bool {
        match self {
            Self::Secret(inner) => {
                *self = std::mem::take(inner);
                self.reveal();
                true
            }
            Self::List(items) => items.iter_mut().fold(false, |found, item| item.reveal() | found),
            Self::Map(fields) | Self::Asset(fields) | Self::Archive(fields) => {
                fields.values_mut().fold(false, |found, field| field.reveal() | found)
            }
            _ => false,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

/// Reads JSON that spells special values as the wire does.
impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(flag),
            Json::Number(number) => number.as_f64().map_or(Self::Null, Self::Number),
            Json::String(text) => Self::from_text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(fields) => {
                Self::from_fields(fields.into_iter().map(|(k, v)| (k, v.into())).collect())
            }
        }
    }
}

/// The form for people to read: it hides secrets and can't be read back.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        fn tagged<S: Serializer>(out: S, tag: &str, body: &impl Serialize) -> Result<S::Ok, S::Error> {
            let mut map = out.serialize_map(Some(1))?;
            map.serialize_entry(tag, body)?;
            map.end()
        }
        match self.peel() {
            (_, true) | (Self::Secret(_) | Self::Output(_), _) => out.serialize_str("[secret]"),
            (Self::Null, _) => out.serialize_unit(),
            (Self::Bool(flag), _) => out.serialize_bool(*flag),
            (Self::Number(n), _) if n.fract() == 0.0 && n.abs() < 1e15 => out.serialize_i64(*n as i64),
            (Self::Number(n), _) => out.serialize_f64(*n),
            (Self::String(text), _) => out.serialize_str(text),
            (Self::List(items), _) => items.serialize(out),
            (Self::Map(fields), _) => fields.serialize(out),
            (Self::Unknown, _) => out.serialize_str("[unknown]"),
            (Self::Asset(fields), _) => tagged(out, "[asset]", fields),
            (Self::Archive(fields), _) => tagged(out, "[archive]", fields),
            (Self::Resource(reference), _) => tagged(out, "[resource]", &reference.urn),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_and_their_keys_never_print() {
        let value = Value::from(json!({
            "a": {SIGNATURE_KEY: SECRET, "value": {"hidden-key": "hidden"}},
            "b": [{SIGNATURE_KEY: OUTPUT, "secret": true, "value": "hidden"}, UNKNOWN, 3],
        }));
        assert_eq!(format!("{value:?}"), r#"{"a":"[secret]","b":["[secret]","[unknown]",3]}"#);
    }

    #[test]
    fn revealing_reaches_every_secret() {
        let secret = |value| json!({SIGNATURE_KEY: SECRET, "value": value});
        let mut value = Value::from(json!([secret(json!(1)), {"k": secret(secret(json!(2)))}]));
        assert!(value.reveal());
        assert_eq!(value, Value::from(json!([1, {"k": 2}])));
        assert!(!value.reveal());
    }
}
