//! A stack's configuration: the project's defaults, then the stack's file, then `--config`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use ferrule_core::embedded::Target;
use ferrule_core::embedded::json::read_text;
use ferrule_core::value::UNKNOWN;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value as Json};

use crate::project::{Project, yaml_file};

#[derive(Default)]
pub struct Config {
    pub values: BTreeMap<String, String>,
    pub secret_keys: BTreeSet<String>,
    pub warnings: Vec<String>,
}

impl Config {
    pub fn load(project: &Project, target: &Target, overrides: &[String]) -> Result<Self, String> {
        // An earlier version of the project may have had another name.
        let own_prefix = format!("{}:", project.name.as_deref().unwrap_or(&target.project));
        let qualify = |key: &str| {
            target.qualify(key.strip_prefix(&own_prefix).filter(|it| !it.contains(':')).unwrap_or(key))
        };
        let mut config = Self::default();
        let mut encrypted = BTreeSet::new();

        for (key, entry) in project.manifest.as_deref().map(read).transpose()?.iter().flat_map(entries) {
            if entry["secret"] == true || entry["secret"] == "true" {
                config.secret_keys.insert(qualify(key));
            }
            let value =
                if entry.is_object() { entry.get("value").or(entry.get("default")) } else { Some(entry) };
            config.values.extend(value.map(|value| (qualify(key), text(value))));
        }
        if let Some(path) = yaml_file(&project.stack_folder, &format!("Pulumi.{}", target.stack)) {
            let file = read(&path)?;
            for (key, value) in entries(&file) {
                let mut value = value.clone();
                if hide_ciphertext(&mut value) {
                    encrypted.insert(qualify(key));
                }
                config.values.insert(qualify(key), text(&value));
            }
            if file.get("environment").is_some() {
                let file = path.display();
                config
                    .warnings
                    .push(format!("the environments that {file} imports aren't read; use --config"));
            }
        }
        config.secret_keys.extend(encrypted.iter().cloned());
        for entry in overrides {
            // What lacks the sign may be a secret, so it isn't quoted.
            let (key, value) =
                entry.split_once('=').filter(|it| !it.0.is_empty()).ok_or("--config takes KEY=VALUE")?;
            encrypted.remove(&qualify(key));
            config.values.insert(qualify(key), value.to_owned());
        }
        config.warnings.extend(encrypted.iter().map(|key| {
            format!("the configuration `{key}` is encrypted, so the program got a stand-in; --config gives it a value")
        }));
        Ok(config)
    }
}

fn entries(file: &Json) -> impl Iterator<Item = (&String, &Json)> {
    file["config"].as_object().into_iter().flatten()
}

fn text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Puts the text that means "unknown" in place of each `secure` value, and says whether there was one.
fn hide_ciphertext(value: &mut Json) -> bool {
    match value {
        Json::Object(fields) if fields.len() == 1 && fields.get("secure").is_some_and(Json::is_string) => {
            *value = UNKNOWN.into();
            true
        }
        Json::Object(fields) => {
            fields.values_mut().fold(false, |found, field| hide_ciphertext(field) | found)
        }
        Json::Array(items) => items.iter_mut().fold(false, |found, item| hide_ciphertext(item) | found),
        _ => false,
    }
}

/// Reads a YAML file twice: for its shape, and then for the spelling of `config`'s scalars, as `1.10` is not `1.1`.
fn read(path: &Path) -> Result<Json, String> {
    let text = read_text(path)?;
    let placed = |error: serde_yaml_ng::Error| format!("{}: {error}", path.display());
    let mut file: Json = serde_yaml_ng::from_str(&text).map_err(placed)?;
    if let Json::Object(fields) = &mut file {
        Spelling { fields, is_config: false }
            .deserialize(serde_yaml_ng::Deserializer::from_str(&text))
            .map_err(placed)?;
    }
    Ok(file)
}

struct Spelling<'a> {
    fields: &'a mut Map<String, Json>,
    is_config: bool,
}

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<(), D::Error> {
        source.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mapping")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<(), A::Error> {
        while let Some(key) = source.next_key::<String>()? {
            match (self.fields.get_mut(&key), self.is_config) {
                (Some(Json::Object(fields)), false) if key == "config" => {
                    source.next_value_seed(Spelling { fields, is_config: true })?;
                }
                (Some(value @ (Json::Number(_) | Json::Bool(_) | Json::Null)), true) => {
                    *value = source.next_value::<String>()?.into();
                }
                _ => drop(source.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}
