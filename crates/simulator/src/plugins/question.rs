//! What a plugin is asked, in the form in which the engine would send it.

use bytes::Bytes;
use ferrule_core::urn::Urn;
use ferrule_core::value::{Properties, Value};
use ferrule_core::wire::{self, proto};
use ferrule_plan::diff::HASH;
use sha2::{Digest, Sha256};

use super::error::{PluginError, Result};

/// The input of a provider that holds its version.
pub const VERSION: &str = "version";
/// The old and new version of a resource or provider, for `Check` and `Diff`.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub urn: &'a str,
    pub id: &'a str,
    pub old_inputs: &'a Properties,
    pub old_outputs: &'a Properties,
    pub inputs: &'a Properties,
    pub ignore_changes: &'a [String],
}

/// Whether a plugin accepts secrets and resource references. If not, it gets their plain values.
#[derive(Clone, Copy, Default)]
pub struct Accepts {
    pub secrets: bool,
    pub resources: bool,
}

impl Question<'_> {
    pub fn to_check(self, accepts: Accepts) -> proto::CheckRequest {
        let encode = |values| Some(wire::encode(&as_sent(values, accepts, false)));
        let (r#type, name) = type_and_name(self.urn);
        proto::CheckRequest {
            urn: self.urn.to_owned(),
            olds: encode(self.old_inputs),
            news: encode(self.inputs),
            old_outputs: encode(self.old_outputs),
            random_seed: Bytes::copy_from_slice(&Sha256::digest(self.urn)),
            name,
            r#type,
        }
    }

    pub fn to_diff(self, accepts: Accepts) -> proto::DiffRequest {
        let encode = |values| Some(wire::encode(&as_sent(values, accepts, true)));
        let (r#type, name) = type_and_name(self.urn);
        proto::DiffRequest {
            id: self.id.to_owned(),
            urn: self.urn.to_owned(),
            olds: encode(self.old_outputs),
            news: encode(self.inputs),
            old_inputs: encode(self.old_inputs),
            ignore_changes: self.ignore_changes.to_vec(),
            name,
            r#type,
        }
    }

    pub fn checked(self, path: &'static str, response: proto::CheckResponse) -> Result<Properties> {
        if let Some(failure) = response.failures.first() {
            let key = failure.property.split(['.', '[']).next().filter(|key| self.inputs.contains_key(*key));
            return Err(PluginError::Rejected(method(path), key.map(str::to_owned)));
        }
        wire::decode(&response.inputs.unwrap_or_default()).map_err(|_| PluginError::Failed(method(path)))
    }
}

pub fn method(path: &'static str) -> &'static str {
    path.rsplit('/').next().unwrap_or(path)
}
pub fn type_and_name(urn: &str) -> (String, String) {
    Urn::parse(urn).map(|urn| (urn.type_token().to_owned(), urn.name.to_owned())).unwrap_or_default()
}

/// Values as the engine sends them. For a diff, an asset is only its hash.
pub fn as_sent(values: &Properties, accepts: Accepts, is_diff: bool) -> Properties {
    values.iter().map(|(key, value)| (key.clone(), value_as_sent(value, accepts, is_diff))).collect()
}

fn value_as_sent(value: &Value, accepts: Accepts, is_diff: bool) -> Value {
    let hash = |fields: &Properties| fields.get(HASH).map(|it| (HASH.to_owned(), it.clone())).into_iter();
    let (inner, is_secret) = value.peel();
    let plain = match inner {
        Value::List(items) => {
            Value::List(items.iter().map(|item| value_as_sent(item, accepts, is_diff)).collect())
        }
        Value::Map(fields) => Value::Map(as_sent(fields, accepts, is_diff)),
        Value::Asset(fields) if is_diff => Value::Asset(hash(fields).collect()),
        Value::Archive(fields) if is_diff => Value::Archive(hash(fields).collect()),
        Value::Resource(it) if !accepts.resources => it.id.clone().unwrap_or_else(|| it.urn.as_str().into()),
        value => value.clone(),
    };
    if is_secret && accepts.secrets { Value::secret(plain) } else { plain }
}
