//! The engine's response for a resource. It stays encoded until the program reads an output.

use std::collections::BTreeMap;

use bytes::Bytes;

use crate::value::Value;
use crate::{Result, wire};

/// The engine's response for one resource.
#[derive(Default)]
pub(super) struct Registered {
    pub urn: String,
    /// Absent for a component, and while it is unknown.
    pub id: Option<String>,
    pub outputs: Bytes,
    /// The inputs for which the engine returned no output of the same name.
    pub inputs_without_output: Bytes,
    /// Whether missing outputs are unknown even in an update.
    pub unknown: bool,
    /// Whether the engine failed or skipped its step, which fails the run.
    pub failed: bool,
    /// The URNs that a remote component's outputs come from.
    pub sources: BTreeMap<String, Vec<String>>,
    pub plugin: Plugin,
}

/// The plugin that serves a resource's methods.
#[derive(Default)]
pub(super) struct Plugin {
    pub version: String,
    pub download_url: String,
}

impl Registered {
    pub fn bare(urn: &str, id: Option<&str>) -> Self {
        let id = id.filter(|id| !id.is_empty() && *id != crate::value::UNKNOWN);
        Self { urn: urn.to_owned(), id: id.map(str::to_owned), ..Self::default() }
    }

    /// Under `--continue-on-error` the program goes on with unknown outputs, and the engine skips the dependents.
    pub fn failed(urn: &str, id: &str) -> Self {
        Self { unknown: true, failed: true, ..Self::bare(urn, Some(id)) }
    }

    pub fn new(urn: &str, id: &str, inputs: &[u8], outputs: Option<Bytes>) -> Result<Self> {
        let outputs = outputs.unwrap_or_default();
        Ok(Self {
            inputs_without_output: wire::without_fields_of(inputs, &outputs)?,
            outputs,
            ..Self::bare(urn, Some(id))
        })
    }

    /// An output as the engine sent it, or else the input of that name.
    pub fn field(&self, name: &str) -> Option<Value> {
        [&self.outputs, &self.inputs_without_output]
            .into_iter()
            .find_map(|bytes| wire::decode_field(bytes, name).ok()?)
    }
}
