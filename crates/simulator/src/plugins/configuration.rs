//! A provider's configuration, as its plugin may see it.

use ferrule_core::value::{Properties, Value};
use ferrule_plan::diff::DEFAULTS;

use super::error::PluginError;
use super::question::VERSION;
use super::table::{self, Entry};

const INTERNAL: &str = "__internal";
const DOWNLOAD: [&str; 2] = ["pluginDownloadURL", "pluginChecksums"];

/// Whether a key is the engine's or the bridge's, and no setting.
fn is_bookkeeping(key: &str) -> bool {
    [VERSION, INTERNAL, DEFAULTS, "__meta"].contains(&key) || DOWNLOAD.contains(&key)
}

/// Refuses a configuration that the table doesn't cover.
pub fn admit(package: &str, inputs: &Properties) -> Result<(), PluginError> {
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
        if !entry.passed.contains(&key.as_str()) && !entry.switches.iter().any(|(name, _)| name == key) {
            return Err(PluginError::Setting {
                key: key.clone(),
                is_listed: table::listed(package).is_some(),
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

/// Why a withheld setting may have changed, which the plugin will never see.
pub fn hidden_change(entry: &Entry, old: &Properties, new: &Properties) -> Option<PluginError> {
    entry.withheld.iter().find_map(|key| {
        let [old, new] = [old, new].map(|side| side.get(*key).map(meaning).unwrap_or_default());
        if old.contains_unknown() || new.contains_unknown() {
            Some(PluginError::UnknownSetting((*key).to_owned()))
        } else {
            (old != new).then_some(PluginError::Withheld(key))
        }
    })
}

/// Whether two configurations tell a plugin the same.
pub fn are_alike(entry: &Entry, first: &Properties, second: &Properties) -> bool {
    entry.passed.iter().all(|key| {
        let [first, second] = [first, second].map(|side| side.get(*key).map(meaning).unwrap_or_default());
        first == second
    })
}

/// Without what is withheld, and without marks of secrecy.
pub fn shown(entry: &Entry, inputs: &Properties) -> Properties {
    let mut shown = inputs.clone();
    shown.retain(|key, _| key != INTERNAL && key != DOWNLOAD[0] && !entry.withheld.contains(&key.as_str()));
    shown.values_mut().for_each(|value| _ = value.reveal());
    shown
}

/// What a plugin runs on.
pub fn isolated(entry: &Entry, inputs: &Properties) -> Properties {
    let mut isolated = shown(entry, inputs);
    let made_up = entry.dummies.iter().chain(entry.switches).chain(tracers(entry, inputs));
    isolated.extend(made_up.map(|&(key, text)| (key.into(), text.into())));
    isolated
}

fn tracers(
    entry: &Entry,
    inputs: &Properties,
) -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    entry.tracers.iter().filter(|(key, _)| !is_set(inputs, key))
}

/// A checked configuration, with the switches and the traced settings as they really are.
pub fn as_given(entry: &Entry, checked: &Properties, given: &Properties) -> Properties {
    let (mut compared, mut real) = (shown(entry, checked), shown(entry, given));
    for (key, _) in entry.switches.iter().chain(tracers(entry, given)) {
        compared.remove(*key);
        compared.extend(real.remove_entry(*key));
    }
    compared
}

/// A setting however it is spelled: a provider may record JSON text as a value or as other text, and add what is empty.
fn meaning(value: &Value) -> Value {
    let value = value.peel().0;
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    // A long number would lose digits.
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
