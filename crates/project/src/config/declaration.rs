//! What a project declares under `config`: defaults and types.

use std::collections::{BTreeMap, BTreeSet};

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::value::UNKNOWN;
use serde_json::{Map, Value as Json};

use crate::document::to_text;

/// The largest list index that a key may have.
const MAX_INDEX: usize = 10_000;

/// Why the engine would refuse a configuration. Each variant holds the key.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("the key `{0}` has more than one `:`")]
    ManyColons(String),
    #[error("the project's configuration key `{0}` is not a name or a path")]
    InvalidKey(String),
    #[error("the project gives `{0}` both a `default` and a `value`; keep one")]
    DefaultAndValue(String),
    #[error("`{0}` is not in the project's namespace, so it takes a `value`, and no `type` or `default`")]
    OtherNamespace(String),
    #[error("the default of `{0}` doesn't have the type that the project declares")]
    WrongDefaultType(String),
    #[error("the stack has no value for `{0}`, which the project declares")]
    Missing(String),
    #[error("the default of `{0}` doesn't fit into the stack's `{1}`")]
    DefaultDoesNotFit(String, String),
    #[error("`{0}` is declared secret, so it must be set with `pulumi config set --secret`")]
    NotEncrypted(String),
    #[error("`{0}` doesn't have the type {1} that the project declares")]
    WrongType(String, String),
}

/// One entry under `config`. Its key is a path, whose first segment names the configuration value.
pub struct Declaration<'a> {
    pub key: String,
    pub entry: &'a Json,
    /// Whether the key is in the project's namespace.
    pub is_own: bool,
}

impl Declaration<'_> {
    pub fn is_secret(&self) -> bool {
        self.entry["secret"] == true
    }

    /// The key of the configuration value, and the path inside that value.
    pub fn split_key(&self) -> Result<(String, Vec<Segment>), ConfigError> {
        let (namespace, name) = self.key.split_once(':').unwrap_or_default();
        match PropertyPath::parse(name).map(|path| path.0).as_deref() {
            Ok([Segment::Key(first), rest @ ..]) => Ok((format!("{namespace}:{first}"), rest.to_vec())),
            _ => Err(ConfigError::InvalidKey(self.key.clone())),
        }
    }

    /// Fills in the default, and checks the stack's value. `secure` has the keys that are encrypted or overridden.
    pub fn apply(
        &self,
        values: &mut BTreeMap<String, Json>,
        secure: &BTreeSet<String>,
    ) -> Result<(), ConfigError> {
        let (key, entry, (root, path)) = (self.key.clone(), self.entry, self.split_key()?);
        let field = |name| entry.get(name).filter(|value| !value.is_null());
        let (kind, default, value) = (field("type"), field("default"), field("value"));
        if default.is_some() && value.is_some() {
            return Err(ConfigError::DefaultAndValue(key));
        }
        if !self.is_own && entry.is_object() && (kind.is_some() || value.is_none()) {
            return Err(ConfigError::OtherNamespace(key));
        }
        let default =
            if entry.is_object() { default.or(value) } else { Some(entry).filter(|it| !it.is_null()) };
        if kind.is_some() && default.is_some_and(|default| value.is_none() && !has_type(entry, default)) {
            return Err(ConfigError::WrongDefaultType(key));
        }
        if find(values.get(&root), &path).is_none() {
            let Some(default) = default else { return Err(ConfigError::Missing(key)) };
            match find_or_create(values.entry(root.clone()).or_default(), &path, true) {
                Some(place) => *place = if path.is_empty() { default.clone() } else { coerced(default) },
                None => return Err(ConfigError::DefaultDoesNotFit(key, root)),
            }
        }
        let (Some(kind), Some(found)) = (kind, find(values.get(&root), &path)) else { return Ok(()) };
        if self.is_secret() && !secure.contains(&root) {
            return Err(ConfigError::NotEncrypted(key));
        }
        // The engine checks a scalar as the text that the program gets.
        let (text, is_scalar) = (to_text(found), !found.is_array() && !found.is_object());
        if !text.contains(UNKNOWN) && !has_type(entry, &if is_scalar { text.into() } else { found.clone() }) {
            return Err(ConfigError::WrongType(key, to_text(kind)));
        }
        Ok(())
    }
}

fn has_type(declaration: &Json, value: &Json) -> bool {
    match (declaration["type"].as_str().unwrap_or_default(), value) {
        ("string", Json::String(_)) | ("boolean", Json::Bool(_)) | ("object", Json::Object(_)) => true,
        ("boolean", Json::String(text)) => text == "true" || text == "false",
        ("integer", Json::String(text)) => text.parse::<i64>().is_ok(),
        ("integer", Json::Number(number)) => number.as_f64().is_some_and(|number| number.fract() == 0.0),
        ("array", Json::Array(items)) => {
            declaration["items"].is_object() && items.iter().all(|item| has_type(&declaration["items"], item))
        }
        _ => false,
    }
}

/// Inside an object, the engine turns text that spells a boolean or an integer into that type.
fn coerced(value: &Json) -> Json {
    match value.as_str() {
        Some(text @ ("true" | "false")) => (text == "true").into(),
        Some(text) if text.len() == 1 || !text.starts_with('0') => {
            text.parse::<i64>().map_or(value.clone(), Json::from)
        }
        _ => value.clone(),
    }
}

fn find<'a>(value: Option<&'a Json>, path: &[Segment]) -> Option<&'a Json> {
    path.iter().try_fold(value?, |value, segment| match segment {
        Segment::Key(key) => value.get(key),
        Segment::Index(index) => value.get(usize::try_from(*index).ok()?),
        Segment::Wildcard => value.get("*"),
    })
}

/// Finds the value at `path`, and creates the lists and objects on the way. At the top, they may replace a scalar.
fn find_or_create<'a>(value: &'a mut Json, path: &[Segment], is_top: bool) -> Option<&'a mut Json> {
    let Some((segment, rest)) = path.split_first() else { return Some(value) };
    let is_free = value.is_null() || is_top && !value.is_array() && !value.is_object();
    let next = match segment {
        Segment::Index(index) => {
            let index = usize::try_from(*index).ok().filter(|index| *index <= MAX_INDEX)?;
            if is_free {
                *value = vec![Json::Null; index + 1].into();
            }
            let items = value.as_array_mut()?;
            items.extend((index == items.len()).then_some(Json::Null));
            items.get_mut(index)?
        }
        _ => {
            if is_free {
                *value = Map::new().into();
            }
            let key = if let Segment::Key(key) = segment { key } else { "*" };
            value.as_object_mut()?.entry(key).or_insert(Json::Null)
        }
    };
    find_or_create(next, rest, false)
}
