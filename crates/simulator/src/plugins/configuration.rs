//! Prepares a provider's configuration for its plugin, without credentials or endpoints.

use ferrule_core::value::{Properties, Value};
use ferrule_plan::diff::DEFAULTS;

use super::error::{PluginError, Result};
use super::question::VERSION;
use super::table::{self, Entry};

const INTERNAL: &str = "__internal";
const DOWNLOAD: [&str; 2] = ["pluginDownloadURL", "pluginChecksums"];

/// Whether the engine or the Terraform bridge added this key, so that it is not one of the provider's settings.
fn is_bookkeeping(key: &str) -> bool {
    [VERSION, INTERNAL, DEFAULTS, "__meta"].contains(&key) || DOWNLOAD.contains(&key)
}

/// Refuses a configuration that the table doesn't cover.
pub fn admit(package: &str, inputs: &Properties) -> Result<()> {
    if let Some(Value::Map(internal)) = inputs.get(INTERNAL)
        && internal.keys().any(|key| !DOWNLOAD.contains(&key.as_str()))
    {
        return Err(PluginError::Parameterized);
    }
    let entry = table::entry(package);
    for (key, value) in inputs.iter().filter(|(key, value)| !is_bookkeeping(key) && **value != Value::Null) {
        if entry.withheld.contains(&key.as_str()) {
            continue;
        }
        if !entry.passed.contains(&key.as_str()) && !entry.overrides.iter().any(|(name, _)| name == key) {
            return Err(match table::listed(package) {
                Some(_) => PluginError::UnlistedSetting(key.clone()),
                None => PluginError::UnlistedProvider(key.clone()),
            });
        }
        if value.contains_unknown() {
            return Err(PluginError::UnknownSetting(key.clone()));
        }
    }
    Ok(())
}

/// Whether a setting has a value.
pub fn is_set(inputs: &Properties, key: &str) -> bool {
    inputs.get(key).is_some_and(|value| *value.peel().0 != Value::Null && value.peel().0.as_str() != Some(""))
}

/// An error if a withheld setting changed or may have, since the plugin's diff can't account for that.
pub fn hidden_change(entry: &Entry, old: &Properties, new: &Properties) -> Option<PluginError> {
    entry.withheld.iter().find_map(|key| {
        let [old, new] = [old, new].map(|side| side.get(*key).map(normalized).unwrap_or_default());
        if old.contains_unknown() || new.contains_unknown() {
            Some(PluginError::UnknownSetting((*key).to_owned()))
        } else {
            (old != new).then_some(PluginError::Withheld(key))
        }
    })
}

/// Whether two configurations agree in all the settings that the plugin gets.
pub fn are_alike(entry: &Entry, first: &Properties, second: &Properties) -> bool {
    entry.passed.iter().all(|key| {
        let [first, second] = [first, second].map(|side| side.get(*key).map(normalized).unwrap_or_default());
        first == second
    })
}

/// The configuration without its withheld settings, and with secrets unwrapped.
pub fn shown(entry: &Entry, inputs: &Properties) -> Properties {
    let mut shown = inputs.clone();
    shown.retain(|key, _| key != INTERNAL && key != DOWNLOAD[0] && !entry.withheld.contains(&key.as_str()));
    shown.values_mut().for_each(|value| _ = value.reveal());
    shown
}

/// The configuration that the plugin runs with: `shown`, plus the table's dummies, overrides and markers.
pub fn isolated(entry: &Entry, inputs: &Properties) -> Properties {
    let mut isolated = shown(entry, inputs);
    let made_up = entry.dummies.iter().chain(entry.overrides).chain(markers(entry, inputs));
    isolated.extend(made_up.map(|&(key, text)| (key.into(), text.into())));
    isolated
}

fn markers(
    entry: &Entry,
    inputs: &Properties,
) -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    entry.markers.iter().filter(|(key, _)| !is_set(inputs, key))
}

/// The result of `CheckConfig`, with the real values in place of the table's overrides and markers.
pub fn as_given(entry: &Entry, checked: &Properties, given: &Properties) -> Properties {
    let (mut compared, mut real) = (shown(entry, checked), shown(entry, given));
    for (key, _) in entry.overrides.iter().chain(markers(entry, given)) {
        compared.remove(*key);
        compared.extend(real.remove_entry(*key));
    }
    compared
}

/// Normalizes a setting for comparison. A provider may record JSON text as a value or as reformatted text, and may add
/// empty fields.
fn normalized(value: &Value) -> Value {
    let value = value.peel().0;
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    // A number stays text, since a long one would lose digits.
    pruned(&parsed.filter(|json| !json.is_number()).map_or_else(|| value.clone(), Value::from))
}

fn pruned(value: &Value) -> Value {
    let pruned = match value.peel().0 {
        Value::Map(fields) => {
            let fields = fields.iter().map(|(key, field)| (key.clone(), pruned(field)));
            Value::Map(fields.filter(|(key, field)| key != DEFAULTS && *field != Value::Null).collect())
        }
        Value::List(items) => Value::List(items.iter().map(pruned).collect()),
        Value::Number(number) => number.to_string().into(),
        value => value.clone(),
    };
    match pruned {
        Value::Map(fields) if fields.is_empty() => Value::Null,
        Value::List(items) if items.is_empty() => Value::Null,
        value => value,
    }
}
