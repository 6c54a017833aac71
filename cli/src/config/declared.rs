//! What a project declares under `config`: defaults and types. An `Err` is the engine's refusal.

use std::collections::{BTreeMap, BTreeSet};

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::value::UNKNOWN;
use serde_json::{Map, Value as Json};

use super::scalar;

/// How far a list may be indexed in a key.
const MAX_INDEX: usize = 10_000;

/// One entry. Its key is a path, whose first part names the configuration value.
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

    /// The key of the configuration value, and the way into it.
    pub fn place(&self) -> Result<(String, Vec<Segment>), String> {
        let (namespace, name) = self.key.split_once(':').unwrap_or_default();
        match PropertyPath::parse(name).map(|path| path.0).as_deref() {
            Ok([Segment::Key(first), rest @ ..]) => Ok((format!("{namespace}:{first}"), rest.to_vec())),
            _ => Err(format!("the project's configuration key `{}` is not a name or a path", self.key)),
        }
    }

    /// Fills in the default, and checks the stack's value. `secure` has the keys that are encrypted or given by hand.
    pub fn apply(
        &self,
        values: &mut BTreeMap<String, Json>,
        secure: &BTreeSet<String>,
    ) -> Result<(), String> {
        let (Self { key, entry, .. }, (root, path)) = (self, self.place()?);
        let field = |name| entry.get(name).filter(|value| !value.is_null());
        let (kind, default, value) = (field("type"), field("default"), field("value"));
        if default.is_some() && value.is_some() {
            return Err(format!("the project gives `{key}` both a `default` and a `value`; keep one"));
        }
        if !self.is_own && entry.is_object() && (kind.is_some() || value.is_none()) {
            return Err(format!(
                "`{key}` is not in the project's namespace, so it takes a `value`, and no `type` or `default`"
            ));
        }
        let default =
            if entry.is_object() { default.or(value) } else { Some(*entry).filter(|it| !it.is_null()) };
        if kind.is_some() && default.is_some_and(|default| value.is_none() && !fits(entry, default)) {
            return Err(format!("the default of `{key}` doesn't have the type that the project declares"));
        }
        if find(values.get(&root), &path).is_none() {
            let default = default
                .ok_or_else(|| format!("the stack has no value for `{key}`, which the project declares"))?;
            let default = if path.is_empty() { default.clone() } else { coerced(default) };
            *make(values.entry(root.clone()).or_default(), &path, true)
                .ok_or_else(|| format!("the default of `{key}` doesn't fit into the stack's `{root}`"))? =
                default;
        }
        let (Some(kind), Some(found)) = (kind, find(values.get(&root), &path)) else { return Ok(()) };
        if self.is_secret() && !secure.contains(&root) {
            return Err(format!(
                "`{key}` is declared secret, so it must be set with `pulumi config set --secret`"
            ));
        }
        // The engine checks a plain value as the text that the program gets.
        let text = scalar::text(found);
        let is_whole = found.is_array() || found.is_object();
        if !text.contains(UNKNOWN) && !fits(entry, &if is_whole { found.clone() } else { text.into() }) {
            return Err(format!(
                "`{key}` doesn't have the type {} that the project declares",
                scalar::text(kind)
            ));
        }
        Ok(())
    }
}

fn fits(declaration: &Json, value: &Json) -> bool {
    match (declaration["type"].as_str().unwrap_or_default(), value) {
        ("string", Json::String(_)) | ("boolean", Json::Bool(_)) | ("object", Json::Object(_)) => true,
        ("boolean", Json::String(text)) => text == "true" || text == "false",
        ("integer", Json::String(text)) => text.parse::<i64>().is_ok(),
        ("integer", Json::Number(number)) => number.as_f64().is_some_and(|number| number.fract() == 0.0),
        ("array", Json::Array(items)) => {
            declaration["items"].is_object() && items.iter().all(|item| fits(&declaration["items"], item))
        }
        _ => false,
    }
}

/// Inside an object, text that spells a boolean or an integer becomes one.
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

/// The place for a value, with the containers on the way to it. At the top, a plain value gives way to one.
fn make<'a>(value: &'a mut Json, path: &[Segment], is_top: bool) -> Option<&'a mut Json> {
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
            value
                .as_object_mut()?
                .entry(if let Segment::Key(key) = segment { key } else { "*" })
                .or_insert(Json::Null)
        }
    };
    make(next, rest, false)
}
