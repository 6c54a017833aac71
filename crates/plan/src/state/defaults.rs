//! Default inputs that a provider added. They are in an exported state but not in the program, and that is no change.

use ferrule_core::urn::PROVIDER_PREFIX;
use ferrule_core::value::{Properties, Value};

use super::resource::Resource;
use crate::diff::DEFAULTS;

const AUTONAMED: &str = "pulumi.com/autonamed";

/// Adds to `__defaults` the inputs that providers are known to fill in without listing them there.
pub fn mark(resource: &mut Resource) {
    let type_token = resource.type_token().to_owned();
    // An ignored input stays in the state after the program has dropped it, so `program_inputs` may lack it.
    let set_by_program = resource.program_inputs.take().filter(|_| resource.ignore_changes.is_empty());
    let inputs = &mut resource.inputs;
    let mut added = vec!["__meta".to_owned(), "__internal".to_owned()];
    if type_token.starts_with(PROVIDER_PREFIX) {
        added.extend(["version".to_owned(), "pluginDownloadURL".to_owned()]);
    } else if type_token.starts_with("kubernetes:") {
        if let Some(Value::Map(metadata)) = inputs.get_mut("metadata")
            && mark_metadata(metadata)
        {
            added.push("metadata".to_owned());
        }
    } else if resource.custom && !inputs.contains_key(DEFAULTS) {
        let names = inputs
            .iter()
            .filter(|(key, value)| key.to_lowercase().ends_with("name") && looks_generated(value));
        let names = Vec::from_iter(names.map(|(key, _)| key.clone()));
        match set_by_program {
            Some(keys) => added.extend(names.into_iter().filter(|key| !keys.contains(key))),
            None => {
                added.extend(names.iter().cloned());
                resource.maybe_generated = names;
            }
        }
    }
    if type_token.starts_with("aws:") {
        let is_listed =
            matches!(inputs.get(DEFAULTS), Some(Value::List(keys)) if keys.contains(&"region".into()));
        resource.region_unclaimed = resource.custom && inputs.contains_key("region") && !is_listed;
        added.extend(["tagsAll".to_owned(), "region".to_owned()]);
    }
    list(inputs, added.iter().map(String::as_str));
}

/// Gives a new Kubernetes object without a name its id as the name, since dependents read `metadata.name`.
pub fn generate_name(resource: &mut Resource) {
    if resource.type_token().starts_with("kubernetes:")
        && let Some(Value::Map(metadata)) = resource.inputs.get_mut("metadata")
        && metadata.get("name").is_none_or(|name| *name == Value::Null)
    {
        metadata.insert("name".to_owned(), resource.id.as_str().into());
        list(metadata, ["name"]);
    }
}

/// Marks what the Kubernetes provider adds to `metadata`. Returns whether the provider added all of it.
fn mark_metadata(metadata: &mut Properties) -> bool {
    let mut added = Vec::new();
    for (group, key) in [("annotations", AUTONAMED), ("labels", "app.kubernetes.io/managed-by")] {
        let Some(Value::Map(entries)) = metadata.get_mut(group) else { continue };
        if entries.get(key).and_then(Value::as_str).is_some_and(|value| value == "true" || value == "pulumi")
        {
            added.extend((key == AUTONAMED).then_some("name"));
            added.extend(list(entries, [key]).then_some(group));
        }
    }
    list(metadata, added)
}

/// Whether a value ends in seven hexadecimal digits, as an auto-generated name does. The text before them is not
/// checked, since it is a logical name that an alias may have changed.
fn looks_generated(value: &Value) -> bool {
    value
        .as_str()
        .is_some_and(|text| text.len() > 7 && text.bytes().rev().take(7).all(|it| it.is_ascii_hexdigit()))
}

/// Adds to `__defaults` those of `keys` that are present. Returns whether the object has no other keys.
fn list<'a>(fields: &mut Properties, keys: impl IntoIterator<Item = &'a str>) -> bool {
    let present: Vec<Value> =
        keys.into_iter().filter(|key| fields.contains_key(*key)).map(Value::from).collect();
    let (count, total) = (present.len(), fields.len());
    if count > 0
        && let Value::List(listed) = fields.entry(DEFAULTS.to_owned()).or_insert(Value::List(Vec::new()))
    {
        listed.extend(present);
    }
    count > 0 && count == total
}

/// Adds the old defaults that the program leaves unset, as a provider does for a resource that exists.
pub fn carry(old: &Properties, new: &mut Properties) {
    for (key, value) in new.iter_mut() {
        if let Some(previous) = old.get(key) {
            carry_inside(previous, value);
        }
    }
    let Some(Value::List(listed)) = old.get(DEFAULTS) else { return };
    let mut carried = Vec::new();
    for (key, value) in listed.iter().filter_map(|key| old.get_key_value(key.as_str()?)) {
        if new.get(key).is_none_or(|value| *value == Value::Null) {
            new.insert(key.clone(), value.clone());
            carried.push(key.as_str());
        }
    }
    list(new, carried);
}

fn carry_inside(old: &Value, new: &mut Value) {
    match (old.peel().0, new) {
        (old, Value::Secret(new)) => carry_inside(old, new),
        (Value::Map(old), Value::Map(new)) => carry(old, new),
        (Value::List(old), Value::List(new)) => {
            old.iter().zip(new).for_each(|(old, new)| carry_inside(old, new))
        }
        _ => {}
    }
}
