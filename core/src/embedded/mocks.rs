//! Answers that the user supplies in place of a provider.

use serde::Deserialize;

use super::json::{Fields, UniqueMap};
use crate::value::{Properties, Value};

/// Results of functions and outputs of resources.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `invokes` and `outputs`")]
pub struct Mocks {
    /// By the token of a function or method.
    invokes: UniqueMap<Fields>,
    /// By the name or type of a resource.
    outputs: UniqueMap<Fields>,
}

impl Mocks {
    pub(super) fn result(&self, token: &str) -> Option<&Properties> {
        self.invokes.0.get(token).map(|fields| &fields.0)
    }

    pub(super) fn covers(&self, type_token: &str, name: &str) -> bool {
        self.outputs.0.contains_key(name) || self.outputs.0.contains_key(type_token)
    }

    /// Fills in the outputs that aren't known. A mock for the name comes before one for the type.
    pub(super) fn add_outputs(&self, type_token: &str, name: &str, id: &str, outputs: &mut Properties) {
        let mocked = [name, type_token].into_iter().filter_map(|key| self.outputs.0.get(key));
        mocked.for_each(|fields| fill_in(&fields.0, name, id, outputs));
    }
}

fn fill_in(mocked: &Properties, name: &str, id: &str, outputs: &mut Properties) {
    for (key, template) in mocked {
        match (template, outputs.get_mut(key)) {
            (Value::Map(mocked), Some(Value::Map(known))) => fill_in(mocked, name, id, known),
            (_, Some(known)) if *known.peel().0 != Value::Unknown => {}
            (_, known) => {
                let value = filled(template, name, id);
                let is_secret = known.is_some_and(|known| known.peel().1);
                outputs.insert(key.clone(), if is_secret { Value::secret(value) } else { value });
            }
        }
    }
}

fn filled(template: &Value, name: &str, id: &str) -> Value {
    match template {
        Value::String(text) => {
            let parts: Vec<_> = text.split("{id}").map(|part| part.replace("{name}", name)).collect();
            parts.join(id).into()
        }
        Value::List(items) => Value::List(items.iter().map(|item| filled(item, name, id)).collect()),
        Value::Map(fields) => {
            Value::Map(fields.iter().map(|(k, v)| (k.clone(), filled(v, name, id))).collect())
        }
        other => other.clone(),
    }
}
