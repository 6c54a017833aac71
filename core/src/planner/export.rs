//! Reading what `pulumi stack export` writes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use ferrule_passphrase::Key;
use serde::Deserialize;
use serde_json::Value as Json;

use super::fields::Fields;
use super::links::Sources;
use super::providers::defaults;
use super::state::{Life, Place, Recorded, Resource, State};
use crate::embedded::json::{self, MAX_FILE_DEPTH};
use crate::urn::{self, Urn};
use crate::value::{Properties, SECRET, SIGNATURE_KEY, Value};

#[derive(Deserialize)]
#[serde(expecting = "the output of `pulumi stack export`")]
struct Export {
    #[serde(rename = "version")]
    _version: Version,
    #[serde(rename = "features")]
    _features: Option<Vec<Feature>>,
    deployment: Body,
}

/// Something in a state that changes how it is to be read.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Feature;

impl TryFrom<String> for Feature {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        const KNOWN: [&str; 7] = [
            "byteString",
            "extensionParameterization",
            "hooks",
            "refreshBeforeUpdate",
            "replaceWith",
            "taint",
            "views",
        ];
        if KNOWN.contains(&&*name) {
            Ok(Self)
        } else {
            Err(format!(
                "the state needs the feature `{name}`, which the planner doesn't know; use `ferrule preview`"
            ))
        }
    }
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
    secrets_providers: Option<Json>,
}

/// Only the URN is required. The engine leaves out or writes null for whatever is empty.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a resource object")]
pub(super) struct Entry {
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
    refresh_before_update: Option<bool>,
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
    source_position: Option<String>,
}

/// Checked while the parser still knows the line. Its secrets are still sealed.
#[derive(Deserialize)]
#[serde(try_from = "Entry")]
enum Checked {
    Resource(Box<Resource>),
    /// A resource that the provider of this owner manages for it.
    View(String),
    Gone,
}

impl TryFrom<Entry> for Checked {
    type Error = String;

    fn try_from(entry: Entry) -> Result<Self, String> {
        let owner = entry.view_of.clone().filter(|owner| !owner.is_empty());
        let is_gone = entry.pending_replacement == Some(true) && entry.delete == Some(true);
        let resource = entry.into_resource()?;
        Ok(match owner {
            Some(owner) => Self::View(owner),
            None if is_gone => Self::Gone,
            None => Self::Resource(Box::new(resource)),
        })
    }
}

impl Entry {
    pub(super) fn into_resource(self) -> Result<Resource, String> {
        let urn = self.urn;
        if Urn::parse(&urn).is_none() {
            return Err(format!("`{urn}` is not a URN, in the resource that ends"));
        }
        let placed = |cause| format!("{cause}, in the resource {urn} that ends");
        let properties = |fields: Option<_>| {
            let mut fields = Fields::from(fields_of(fields.unwrap_or_default(), 0).map_err(placed)?);
            fields.close();
            Ok::<_, String>(fields)
        };
        let sources = self.property_dependencies.unwrap_or_default();
        // An engine that records one input without dependencies records them all.
        let is_complete = sources.values().any(|urns| urns.as_ref().is_none_or(BTreeSet::is_empty));
        let program_inputs = is_complete.then(|| sources.keys().cloned().collect());
        let sources = sources.into_iter();
        Ok(Resource {
            program_inputs,
            id: self.id.unwrap_or_default(),
            inputs: properties(self.inputs)?,
            outputs: properties(self.outputs)?,
            trigger: value_of(self.replacement_trigger.unwrap_or_default(), 0).map_err(placed)?,
            custom: self.custom == Some(true),
            external: self.external == Some(true),
            life: match (self.pending_replacement, self.delete) {
                (Some(true), _) => Life::Deleted,
                (_, Some(true)) => Life::Superseded,
                _ => Life::Live,
            },
            refreshes: self.refresh_before_update == Some(true),
            tainted: self.taint == Some(true),
            failed_to_initialize: self.init_errors.is_some_and(|errors| !errors.is_empty()),
            parent: self.parent.unwrap_or_default().into(),
            provider: self.provider.unwrap_or_default(),
            dependencies: self.dependencies.unwrap_or_default(),
            sources: Sources::new(sources.map(|(key, urns)| (key, urns.unwrap_or_default())).collect()),
            protect: self.protect == Some(true),
            retain_on_delete: self.retain_on_delete == Some(true),
            deleted_with: self.deleted_with.unwrap_or_default(),
            replace_with: self.replace_with.unwrap_or_default(),
            ignore_changes: self.ignore_changes.unwrap_or_default(),
            replace_on_changes: self.replace_on_changes.unwrap_or_default(),
            import_id: self.import_id.unwrap_or_default(),
            is_view: self.view_of.is_some_and(|owner| !owner.is_empty()),
            place: place_of(&self.source_position.unwrap_or_default()),
            urn,
            ..Resource::default()
        })
    }
}

/// The engine records a position as a path from the project's folder.
fn place_of(position: &str) -> Place {
    let is_foreign = |part| ["..", "node_modules", "site-packages"].contains(&part);
    match position.strip_prefix("project:///") {
        Some(path) if !path.split('/').any(is_foreign) => Place::Project,
        _ if position.is_empty() => Place::Unrecorded,
        _ => Place::Elsewhere,
    }
}

/// With the stack's passphrase in the environment, secrets are decrypted.
impl<'de> Deserialize<'de> for State {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Export::deserialize(source)?.deployment.into_state().map_err(serde::de::Error::custom)
    }
}

impl Body {
    fn into_state(self) -> Result<State, String> {
        let pending_operations = self.pending_operations.map_or(0, |operations| operations.len());
        let mut state = State { exported: true, pending_operations, ..State::default() };
        let secrets = self.secrets_providers.filter(|it| it["type"] == "passphrase").unwrap_or_default();
        let mut safe = Safe { salt: secrets["state"]["salt"].as_str(), key: None };
        let (mut urns, mut owners, mut resources) = (HashSet::new(), HashSet::new(), Vec::new());
        let mut providers: HashMap<String, Arc<Resource>> = HashMap::new();
        for (index, checked) in self.resources.into_iter().flatten().enumerate() {
            let mut resource = match checked {
                Checked::Resource(resource) => resource,
                Checked::View(owner) => {
                    owners.insert(owner);
                    continue;
                }
                Checked::Gone => continue,
            };
            if resource.life != Life::Superseded && !urns.insert(resource.urn.clone()) {
                return Err(format!("deployment.resources[{index}] repeats the URN {}", resource.urn));
            }
            let values = resource.inputs.values_mut().chain(resource.outputs.values_mut());
            values.chain([&mut resource.trigger]).try_for_each(|value| safe.open(value, 0))?;
            let values = resource.inputs.values().chain(resource.outputs.values());
            state.secrets.add_marked(values.chain([&resource.trigger]));
            let mut inputs = resource.inputs.clone();
            inputs.close();
            resource.recorded = Some(Arc::new(Recorded {
                inputs,
                provider: providers.get(&resource.provider).cloned(),
                refreshes: resource.refreshes,
            }));
            defaults::mark(&mut resource);
            resource.close(resources.last().map(Box::as_ref));
            if resource.type_token().starts_with(urn::PROVIDER_PREFIX) {
                providers.insert(format!("{}::{}", resource.urn, resource.id), Arc::new((*resource).clone()));
            }
            match default_package(&resource) {
                Some(_) if resource.life == Life::Superseded => {}
                Some(package) => {
                    let keys = [package.to_owned(), resource.urn.clone()];
                    state.default_providers.extend(keys.map(|key| (key, (*resource.inputs).clone())));
                }
                None => resources.push(resource),
            }
        }
        for mut resource in resources {
            let mut plugin =
                resource.type_token().starts_with(urn::PROVIDER_PREFIX).then(|| &*resource.inputs);
            let default = resource.provider_urn().filter(|urn| {
                state.default_providers.contains_key(*urn) || !urns.contains(*urn) && has_default_name(urn)
            });
            let default = default.map(str::to_owned);
            plugin = plugin.or_else(|| state.default_providers.get(default.as_ref()?));
            resource.version =
                plugin.and_then(|it| it.get("version")?.as_str()).unwrap_or_default().to_owned();
            if let Some(urn) = default {
                (resource.default_provider, resource.provider) = (urn, String::new());
            }
            resource.has_views = owners.contains(&resource.urn);
            state.resources.push(resource.into());
        }
        Ok(state)
    }
}

/// The engine gives a default provider no parent. A program's providers have one, whatever their names.
fn default_package(resource: &Resource) -> Option<&str> {
    let is_default = resource.parent.is_empty() && has_default_name(&resource.urn);
    Urn::parse(&resource.urn).filter(|_| is_default)?.qualified_type.strip_prefix(urn::PROVIDER_PREFIX)
}

/// `default`, followed by a version or by the address of the plugin.
pub(super) fn has_default_name(urn: &str) -> bool {
    let is_suffix = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()) || rest.contains('/');
    let name = super::state::name_of(urn);
    name == "default" || name.strip_prefix("default_").is_some_and(is_suffix)
}

/// Opens a state's secrets. The key is derived at the first one, since that takes a while.
struct Safe<'a> {
    salt: Option<&'a str>,
    key: Option<Option<Key>>,
}

impl Safe<'_> {
    /// Replaces each ciphertext by its value, or by an unknown if there is no passphrase.
    fn open(&mut self, value: &mut Value, depth: usize) -> Result<(), String> {
        match value {
            Value::Map(fields) if fields.contains_key(SIGNATURE_KEY) => {
                if self.key.is_none() {
                    self.key = Some(self.salt.map(Key::from_environment).transpose()?.flatten());
                }
                let (Some(Some(key)), Some(sealed)) = (&self.key, fields[SIGNATURE_KEY].as_str()) else {
                    *value = Value::Unknown;
                    return Ok(());
                };
                let plain = key.open(sealed).and_then(|text| json::parse(&text).ok());
                *value = value_of(plain.ok_or("a secret's ciphertext is damaged")?, depth + 1)?;
                self.open(value, depth + 1)
            }
            Value::Secret(inner) => self.open(inner, depth + 1),
            Value::List(items) => items.iter_mut().try_for_each(|item| self.open(item, depth + 1)),
            Value::Map(fields) | Value::Asset(fields) | Value::Archive(fields) => {
                fields.values_mut().try_for_each(|field| self.open(field, depth + 1))
            }
            _ => Ok(()),
        }
    }
}

fn fields_of(
    fields: impl IntoIterator<Item = (String, Json)>,
    depth: usize,
) -> Result<Properties, &'static str> {
    fields.into_iter().map(|(key, json)| Ok((key, value_of(json, depth + 1)?))).collect()
}

/// Ciphertext stays for a [`Safe`], under the signature key. Whatever else can't be read becomes unknown.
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
                None => fields.get("ciphertext").and_then(Json::as_str).map_or(Value::Unknown, |sealed| {
                    Value::Map(Properties::from([(SIGNATURE_KEY.to_owned(), sealed.into())]))
                }),
            })
        }
        Json::Object(fields) => match Value::from_fields(fields_of(fields, depth)?) {
            Value::Map(fields) if fields.contains_key(SIGNATURE_KEY) => Value::Unknown,
            value => value,
        },
        scalar => scalar.into(),
    })
}
