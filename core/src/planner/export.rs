//! Reading what `pulumi stack export` writes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;

use super::defaults;
use super::state::{Life, Resource, State};
use crate::embedded::json::{self, MAX_FILE_DEPTH};
use crate::urn::{self, Urn};
use crate::value::{Properties, SECRET, SIGNATURE_KEY, Value};

#[derive(Deserialize)]
#[serde(expecting = "the output of `pulumi stack export`")]
struct Export {
    #[serde(rename = "version")]
    _version: Version,
    deployment: Body,
}

#[derive(Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if matches!(version, 3 | 4) {
            Ok(Self)
        } else {
            Err(format!("state version {version}, where 3 or 4 is needed"))
        }
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a deployment object")]
struct Body {
    resources: Option<Vec<Checked>>,
    pending_operations: Option<Vec<serde::de::IgnoredAny>>,
}

/// Only the URN is required. The engine leaves out or writes null for whatever is empty.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a resource object")]
struct Entry {
    urn: String,
    id: Option<String>,
    custom: Option<bool>,
    inputs: Option<BTreeMap<String, Json>>,
    outputs: Option<BTreeMap<String, Json>>,
    parent: Option<String>,
    provider: Option<String>,
    dependencies: Option<Vec<String>>,
    property_dependencies: Option<BTreeMap<String, Option<BTreeSet<String>>>>,
    external: Option<bool>,
    delete: Option<bool>,
    pending_replacement: Option<bool>,
    taint: Option<bool>,
    init_errors: Option<Vec<serde::de::IgnoredAny>>,
    protect: Option<bool>,
    retain_on_delete: Option<bool>,
    deleted_with: Option<String>,
    replace_with: Option<Vec<String>>,
    ignore_changes: Option<Vec<String>>,
    replace_on_changes: Option<Vec<String>>,
    replacement_trigger: Option<Json>,
    #[serde(rename = "importID")]
    import_id: Option<String>,
    view_of: Option<String>,
}

/// Checked while the parser still knows the line. A view, which its owner's provider manages, is `None`.
#[derive(Deserialize)]
#[serde(try_from = "Entry")]
struct Checked(Option<Resource>);

impl TryFrom<Entry> for Checked {
    type Error = String;

    fn try_from(entry: Entry) -> Result<Self, String> {
        let urn = entry.urn;
        if Urn::parse(&urn).is_none() {
            return Err(format!("`{urn}` is not a URN, in the resource that ends"));
        }
        if entry.view_of.is_some_and(|owner| !owner.is_empty()) {
            return Ok(Self(None));
        }
        let placed = |cause| format!("{cause}, in the resource {urn} that ends");
        let properties = |fields: Option<_>| fields_of(fields.unwrap_or_default(), 0).map_err(placed);
        let sources = entry.property_dependencies.unwrap_or_default().into_iter();
        let provider = entry.provider.filter(|reference| {
            urn::split_provider_reference(reference).is_some_and(|(urn, _)| default_package(urn).is_none())
        });
        let mut resource = Resource {
            id: entry.id.unwrap_or_default(),
            inputs: properties(entry.inputs)?,
            outputs: properties(entry.outputs)?,
            trigger: value_of(entry.replacement_trigger.unwrap_or_default(), 0).map_err(placed)?,
            custom: entry.custom == Some(true),
            external: entry.external == Some(true),
            life: match (entry.pending_replacement, entry.delete) {
                (Some(true), Some(true)) => return Ok(Self(None)),
                (Some(true), _) => Life::Deleted,
                (_, Some(true)) => Life::Superseded,
                _ => Life::Live,
            },
            tainted: entry.taint == Some(true),
            failed_to_initialize: entry.init_errors.is_some_and(|errors| !errors.is_empty()),
            parent: entry.parent.unwrap_or_default(),
            provider: provider.unwrap_or_default(),
            dependencies: entry.dependencies.unwrap_or_default(),
            sources: sources.map(|(key, urns)| (key, urns.unwrap_or_default())).collect(),
            protect: entry.protect == Some(true),
            retain_on_delete: entry.retain_on_delete == Some(true),
            deleted_with: entry.deleted_with.unwrap_or_default(),
            replace_with: entry.replace_with.unwrap_or_default(),
            ignore_changes: entry.ignore_changes.unwrap_or_default(),
            replace_on_changes: entry.replace_on_changes.unwrap_or_default(),
            import_id: entry.import_id.unwrap_or_default(),
            urn,
        };
        defaults::mark(&mut resource);
        Ok(Self(Some(resource)))
    }
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let body = Export::deserialize(source)?.deployment;
        let pending_operations = body.pending_operations.map_or(0, |operations| operations.len());
        let mut state = State { exported: true, pending_operations, ..State::default() };
        let mut urns = HashSet::new();
        for (index, Checked(resource)) in body.resources.into_iter().flatten().enumerate() {
            let Some(resource) = resource else { continue };
            if resource.life != Life::Superseded && !urns.insert(resource.urn.clone()) {
                let message = format!("deployment.resources[{index}] repeats the URN {}", resource.urn);
                return Err(serde::de::Error::custom(message));
            }
            match default_package(&resource.urn) {
                Some(package) => drop(state.default_providers.insert(package.to_owned(), resource.inputs)),
                None => state.resources.push(Arc::new(resource)),
            }
        }
        Ok(state)
    }
}

fn default_package(urn: &str) -> Option<&str> {
    let urn = Urn::parse(urn).filter(|urn| urn.name == "default" || urn.name.starts_with("default_"))?;
    urn.qualified_type.strip_prefix(urn::PROVIDER_PREFIX)
}

fn fields_of(
    fields: impl IntoIterator<Item = (String, Json)>,
    depth: usize,
) -> Result<Properties, &'static str> {
    fields.into_iter().map(|(key, json)| Ok((key, value_of(json, depth + 1)?))).collect()
}

/// What can't be read here, such as ciphertext, becomes unknown.
fn value_of(json: Json, depth: usize) -> Result<Value, &'static str> {
    if depth > MAX_FILE_DEPTH {
        return Err("a secret is nested too deeply");
    }
    Ok(match json {
        Json::Array(items) => {
            Value::List(items.into_iter().map(|item| value_of(item, depth + 1)).collect::<Result<_, _>>()?)
        }
        Json::Object(fields) if fields.get(SIGNATURE_KEY).is_some_and(|signature| signature == SECRET) => {
            Value::secret(match fields.get("plaintext").and_then(Json::as_str) {
                Some(text) => {
                    value_of(json::parse(text).map_err(|_| "a secret's plaintext is not JSON")?, depth + 1)?
                }
                None => Value::Unknown,
            })
        }
        Json::Object(fields) => match Value::from_fields(fields_of(fields, depth)?) {
            Value::Map(fields) if fields.contains_key(SIGNATURE_KEY) => Value::Unknown,
            value => value,
        },
        scalar => scalar.into(),
    })
}
