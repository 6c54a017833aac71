//! Reading what `pulumi stack export` writes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use ferrule_core::dialect::Language;
use ferrule_core::urn::{self, Urn, has_default_name};
use ferrule_core::value::{Properties, SECRET, SIGNATURE_KEY, Value};
use ferrule_passphrase::{Key, PassphraseError};
use ferrule_plan::json::{self, MAX_FILE_DEPTH, ParseError};
use ferrule_plan::state::{
    DeclaredIn, Existence, PackedProperties, Recorded, Resource, Sources, State, defaults,
};
use serde::Deserialize;
use serde_json::Value as Json;

/// An export that can't be used. Where a message ends in "that ends", the parser adds the line and column.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("state version {0}, where 3 or 4 is needed")]
    Version(u32),
    #[error(
        "the state needs the feature `{0}`, which an offline plan doesn't support; use `ferrule preview`"
    )]
    Feature(String),
    #[error("`{0}` is not a URN, in the resource that ends")]
    Urn(String),
    #[error("deployment.resources[{0}] repeats the URN {1}")]
    RepeatedUrn(usize, String),
    #[error("{1}, in the resource {0} that ends")]
    InResource(String, Box<ExportError>),
    #[error("a secret's ciphertext is damaged")]
    Ciphertext,
    #[error("a secret's plaintext is not JSON")]
    Plaintext,
    #[error("a secret is nested too deeply")]
    TooDeep,
    #[error(transparent)]
    Passphrase(#[from] PassphraseError),
}

/// Parses the output of `pulumi stack export`. Secrets are decrypted if the environment has the stack's passphrase.
pub fn parse_state(text: &str) -> Result<State, ParseError> {
    json::parse::<Export>(text)?.deployment.into_state().map_err(|error| ParseError::Form(error.to_string()))
}

#[derive(Deserialize)]
#[serde(expecting = "the output of `pulumi stack export`")]
struct Export {
    #[serde(rename = "version")]
    _version: Version,
    #[serde(rename = "features")]
    _features: Option<Vec<Feature>>,
    deployment: Body,
}

/// A name in the export's `features`. An unknown one is refused, since it may change what the state means.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Feature;

impl TryFrom<String> for Feature {
    type Error = ExportError;

    fn try_from(name: String) -> Result<Self, ExportError> {
        const KNOWN: [&str; 7] = [
            "byteString",
            "extensionParameterization",
            "hooks",
            "refreshBeforeUpdate",
            "replaceWith",
            "taint",
            "views",
        ];
        if KNOWN.contains(&&*name) { Ok(Self) } else { Err(ExportError::Feature(name)) }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = ExportError;

    fn try_from(version: u32) -> Result<Self, ExportError> {
        if matches!(version, 3 | 4) { Ok(Self) } else { Err(ExportError::Version(version)) }
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a deployment object")]
struct Body {
    resources: Option<Vec<Checked>>,
    pending_operations: Option<Vec<serde::de::IgnoredAny>>,
    secrets_providers: Option<Json>,
}

/// A resource as the engine writes it. Only the URN is required: the engine leaves out empty fields, or writes null.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a resource object")]
pub struct Entry {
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
    additional_secret_outputs: Option<Vec<String>>,
    replace_on_changes: Option<Vec<String>>,
    replacement_trigger: Option<Json>,
    #[serde(rename = "importID")]
    import_id: Option<String>,
    view_of: Option<String>,
    source_position: Option<String>,
}

/// An entry that is validated during parsing, so that an error has its line. Its secrets are still encrypted.
#[derive(Deserialize)]
#[serde(try_from = "Entry")]
enum Checked {
    Resource(Box<Resource>),
    /// A view, with the URN of the resource that it belongs to.
    View(String),
    Gone,
}

impl TryFrom<Entry> for Checked {
    type Error = ExportError;

    fn try_from(entry: Entry) -> Result<Self, ExportError> {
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
    pub fn into_resource(self) -> Result<Resource, ExportError> {
        let urn = self.urn;
        if Urn::parse(&urn).is_none() {
            return Err(ExportError::Urn(urn));
        }
        let placed = |cause| ExportError::InResource(urn.clone(), Box::new(cause));
        let properties = |fields: Option<_>| {
            let mut fields =
                PackedProperties::from(fields_of(fields.unwrap_or_default(), 0).map_err(placed)?);
            fields.pack();
            Ok::<_, ExportError>(fields)
        };
        let sources = self.property_dependencies.unwrap_or_default();
        // If the engine lists one input that has no dependencies, it lists every input.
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
            existence: match (self.pending_replacement, self.delete) {
                (Some(true), _) => Existence::PendingReplacement,
                (_, Some(true)) => Existence::PendingDelete,
                _ => Existence::Live,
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
            secret_outputs: self.additional_secret_outputs.unwrap_or_default(),
            ignore_changes: self.ignore_changes.unwrap_or_default(),
            replace_on_changes: self.replace_on_changes.unwrap_or_default(),
            import_id: self.import_id.unwrap_or_default(),
            view_of: self.view_of.unwrap_or_default(),
            language: Language::of_file(self.source_position.as_deref().unwrap_or_default()),
            place: place_of(&self.source_position.unwrap_or_default()),
            urn,
            ..Resource::default()
        })
    }
}

/// The engine records a position as a path from the project's folder.
fn place_of(position: &str) -> DeclaredIn {
    let is_foreign = |part| ["..", "node_modules", "site-packages"].contains(&part);
    match position.strip_prefix("project:///") {
        Some(path) if !path.split('/').any(is_foreign) => DeclaredIn::Project,
        _ if position.is_empty() => DeclaredIn::Unrecorded,
        _ => DeclaredIn::Elsewhere,
    }
}

impl Body {
    fn into_state(self) -> Result<State, ExportError> {
        let pending_operations = self.pending_operations.map_or(0, |operations| operations.len());
        let mut state = State { exported: true, pending_operations, ..State::default() };
        let secrets = self.secrets_providers.filter(|it| it["type"] == "passphrase").unwrap_or_default();
        let mut decrypter = Decrypter { salt: secrets["state"]["salt"].as_str(), key: None };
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
            if resource.existence != Existence::PendingDelete && !urns.insert(resource.urn.clone()) {
                return Err(ExportError::RepeatedUrn(index, resource.urn));
            }
            let values = resource.inputs.values_mut().chain(resource.outputs.values_mut());
            values.chain([&mut resource.trigger]).try_for_each(|value| decrypter.open(value, 0))?;
            let values = resource.inputs.values().chain(resource.outputs.values());
            state.secrets.add_marked(values.chain([&resource.trigger]));
            let mut inputs = resource.inputs.clone();
            inputs.pack();
            resource.recorded =
                Some(Arc::new(Recorded { inputs, provider: providers.get(&resource.provider).cloned() }));
            defaults::mark(&mut resource);
            resource.compact(resources.last().map(Box::as_ref));
            if resource.type_token().starts_with(urn::PROVIDER_PREFIX) {
                providers.insert(format!("{}::{}", resource.urn, resource.id), Arc::new((*resource).clone()));
            }
            match default_package(&resource) {
                Some(_) if resource.existence == Existence::PendingDelete => {}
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

/// The package, if the resource is a default provider. Those have no parent, whereas a provider that the program
/// declares has one, whatever its name.
fn default_package(resource: &Resource) -> Option<&str> {
    let is_default = resource.parent.is_empty() && has_default_name(&resource.urn);
    Urn::parse(&resource.urn).filter(|_| is_default)?.qualified_type.strip_prefix(urn::PROVIDER_PREFIX)
}

/// Decrypts a state's secrets. The key is derived only when the first secret needs it, since that is slow.
struct Decrypter<'a> {
    salt: Option<&'a str>,
    key: Option<Option<Key>>,
}

impl Decrypter<'_> {
    /// Replaces each ciphertext by its value, or by an unknown if there is no passphrase.
    fn open(&mut self, value: &mut Value, depth: usize) -> Result<(), ExportError> {
        match value {
            Value::Map(fields) if fields.contains_key(SIGNATURE_KEY) => {
                if self.key.is_none() {
                    self.key = Some(self.salt.map(Key::from_environment).transpose()?.flatten());
                }
                let (Some(Some(key)), Some(ciphertext)) = (&self.key, fields[SIGNATURE_KEY].as_str()) else {
                    *value = Value::Unknown;
                    return Ok(());
                };
                let plain = key.open(ciphertext).and_then(|text| json::parse(&text).ok());
                *value = value_of(plain.ok_or(ExportError::Ciphertext)?, depth + 1)?;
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
) -> Result<Properties, ExportError> {
    fields.into_iter().map(|(key, json)| Ok((key, value_of(json, depth + 1)?))).collect()
}

/// Converts a value. A ciphertext is left under the signature key, for the [`Decrypter`]. Anything else that can't be
/// read becomes unknown.
fn value_of(json: Json, depth: usize) -> Result<Value, ExportError> {
    if depth > MAX_FILE_DEPTH {
        return Err(ExportError::TooDeep);
    }
    Ok(match json {
        Json::Array(items) => {
            Value::List(items.into_iter().map(|item| value_of(item, depth + 1)).collect::<Result<_, _>>()?)
        }
        Json::Object(fields) if fields.get(SIGNATURE_KEY).is_some_and(|signature| signature == SECRET) => {
            Value::secret(match fields.get("plaintext").and_then(Json::as_str) {
                Some(text) => value_of(json::parse(text).map_err(|_| ExportError::Plaintext)?, depth + 1)?,
                None => {
                    fields.get("ciphertext").and_then(Json::as_str).map_or(Value::Unknown, |ciphertext| {
                        Value::Map(Properties::from([(SIGNATURE_KEY.to_owned(), ciphertext.into())]))
                    })
                }
            })
        }
        Json::Object(fields) => match Value::from_fields(fields_of(fields, depth)?) {
            Value::Map(fields) if fields.contains_key(SIGNATURE_KEY) => Value::Unknown,
            value => value,
        },
        scalar => scalar.into(),
    })
}
