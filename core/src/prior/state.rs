//! A stack's resources, in the JSON in which the engine saves them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use crate::value::{ARCHIVE, ASSET, Properties, RESOURCE, SECRET, SIGNATURE_KEY, UNKNOWN, Value};
use crate::{Code, Error, Result};

/// One resource of the prior state. Its values may hold secrets, so it has no `Debug`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "each field has the engine's name and meaning")]
pub struct Entry {
    pub urn: String,
    pub id: String,
    pub custom: bool,
    pub parent: String,
    pub provider: String,
    pub dependencies: Vec<String>,
    pub protect: bool,
    pub retain_on_delete: bool,
    pub external: bool,
    /// Whether it has been replaced, and is still to be deleted.
    pub delete: bool,
    /// Whether it has been deleted, and is still to be replaced.
    pub pending_replacement: bool,
    #[serde(rename = "importID")]
    pub import_id: String,
    pub view_of: String,
    /// Parsed only when [`inputs`](Self::inputs) is called.
    pub inputs: Option<Box<RawValue>>,
    /// Parsed only when [`outputs`](Self::outputs) is called.
    pub outputs: Option<Box<RawValue>>,
}

impl Entry {
    /// Its inputs. A secret that is still encrypted is a secret unknown.
    pub fn inputs(&self) -> Result<Properties> {
        properties(self.inputs.as_deref())
    }

    /// Its outputs, in the same form.
    pub fn outputs(&self) -> Result<Properties> {
        properties(self.outputs.as_deref())
    }
}

/// A stack's resources, each after its parent and its dependencies.
#[derive(Default)]
pub struct PriorState {
    entries: Vec<Entry>,
    /// The position of each entry that isn't pending deletion.
    live: HashMap<String, usize>,
}

impl PriorState {
    /// Indexes the entries.
    pub fn new(entries: Vec<Entry>) -> Self {
        let live =
            entries.iter().enumerate().filter(|(_, it)| !it.delete).map(|(at, it)| (it.urn.clone(), at));
        Self { live: live.collect(), entries }
    }

    /// Reads a JSON list of entries.
    pub fn parse(json: &[u8]) -> Result<Self> {
        serde_json::from_slice(json).map(Self::new).map_err(unreadable)
    }

    /// Every entry, those that are pending deletion too.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry with this URN that isn't pending deletion.
    pub fn get(&self, urn: &str) -> Option<&Entry> {
        self.live.get(urn).map(|at| &self.entries[*at])
    }

    /// An entry, its parent, and so on up to the root.
    pub fn ancestry<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        // The limit ends a cycle in a damaged state.
        std::iter::successors(Some(entry), |it| self.get(&it.parent)).take(self.entries.len())
    }
}

/// The parser's own message could quote a secret.
fn unreadable(error: serde_json::Error) -> Error {
    let message = format_args!("the stack's state can't be read, at column {}", error.column());
    Error::new(Code::InvalidValue, message)
}

fn properties(json: Option<&RawValue>) -> Result<Properties> {
    fields_of(json.map_or(Ok(Default::default()), |it| serde_json::from_str(it.get())).map_err(unreadable)?)
}

fn fields_of(fields: serde_json::Map<String, Json>) -> Result<Properties> {
    fields.into_iter().map(|(key, json)| Ok((key, value_of(json)?))).collect()
}

fn value_of(json: Json) -> Result<Value> {
    Ok(match json {
        Json::Array(items) => Value::List(items.into_iter().map(value_of).collect::<Result<_>>()?),
        Json::Object(_) if json[SIGNATURE_KEY] == SECRET => Value::secret(match json["plaintext"].as_str() {
            Some(text) => value_of(serde_json::from_str(text).map_err(unreadable)?)?,
            None => Value::Unknown,
        }),
        Json::Object(fields) => match Value::from_fields(fields_of(fields)?) {
            Value::Map(fields) if fields.contains_key(SIGNATURE_KEY) => Value::Unknown,
            value => value,
        },
        scalar => scalar.into(),
    })
}

/// Values as a state holds them, with secrets in plain text.
pub fn to_state_json(fields: &Properties) -> Json {
    fn signed(signature: &str, fields: &Properties) -> Json {
        let mut json = to_state_json(fields);
        json[SIGNATURE_KEY] = signature.into();
        json
    }
    fn json_of(value: &Value) -> Json {
        match value.peel() {
            (inner, true) => json!({SIGNATURE_KEY: SECRET, "plaintext": json_of(inner).to_string()}),
            (Value::Unknown, _) => UNKNOWN.into(),
            (Value::List(items), _) => items.iter().map(json_of).collect(),
            (Value::Map(fields), _) => to_state_json(fields),
            (Value::Asset(fields), _) => signed(ASSET, fields),
            (Value::Archive(fields), _) => signed(ARCHIVE, fields),
            (Value::Resource(it), _) => {
                let mut json =
                    json!({SIGNATURE_KEY: RESOURCE, "urn": it.urn, "packageVersion": it.package_version});
                it.id.iter().for_each(|id| json["id"] = json_of(id));
                json
            }
            (scalar, _) => json!(scalar),
        }
    }
    Json::Object(fields.iter().map(|(key, value)| (key.clone(), json_of(value))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inputs(json: &Json) -> Properties {
        let state = PriorState::parse(json!([{"urn": "u", "inputs": json}]).to_string().as_bytes()).unwrap();
        state.get("u").unwrap().inputs().unwrap()
    }

    #[test]
    fn values_survive_the_states_json() {
        let secret = |value| json!({SIGNATURE_KEY: SECRET, "value": value});
        let Value::Map(fields) = Value::from(json!({
            "a": [1.5, true, null, UNKNOWN, secret(json!({"b": secret(json!("c"))}))],
            "file": {SIGNATURE_KEY: ASSET, "text": "t"},
            "role": {SIGNATURE_KEY: RESOURCE, "urn": "r", "id": "i"},
        })) else {
            panic!()
        };
        assert!(inputs(&to_state_json(&fields)) == fields);
    }

    #[test]
    fn an_encrypted_secret_is_unknown() {
        let read = inputs(&json!({"a": {SIGNATURE_KEY: SECRET, "ciphertext": "v1:x"}}));
        assert!(read["a"] == Value::secret(Value::Unknown));
    }
}
