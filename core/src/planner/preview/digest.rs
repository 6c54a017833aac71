//! What `pulumi preview --json` prints.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::planner::export::Entry;
use crate::planner::plan::Op;
use crate::planner::state::Resource;

/// The output of `pulumi preview --json`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "the output of `pulumi preview --json`")]
pub struct Digest {
    #[serde(default)]
    pub(super) config: BTreeMap<String, String>,
    pub(super) steps: Option<Vec<Record>>,
    pub(super) diagnostics: Option<Vec<Diagnostic>>,
    /// The engine writes it last, and only for a preview that it finished.
    pub(super) change_summary: Option<BTreeMap<String, usize>>,
    pub(super) maybe_corrupt: Option<bool>,
}

impl Digest {
    /// Whether it has any of a preview's fields.
    pub fn is_preview(&self) -> bool {
        self.steps.is_some() || self.diagnostics.is_some() || self.change_summary.is_some()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a step of `pulumi preview --json`")]
pub(super) struct Record {
    pub op: String,
    pub urn: String,
    pub old_state: Option<Version>,
    pub new_state: Option<Version>,
    pub diff_reasons: Option<Vec<String>>,
    pub replace_reasons: Option<Vec<String>>,
    pub detailed_diff: Option<BTreeMap<String, Detail>>,
}

#[derive(Deserialize)]
pub(super) struct Detail {
    /// `add`, `delete` or `update`, each with `-replace` if it replaces the resource.
    pub kind: String,
}

#[derive(Deserialize)]
pub(super) struct Diagnostic {
    pub urn: Option<String>,
    pub message: Option<String>,
    pub severity: Option<String>,
}

/// A resource before or after its step.
#[derive(Deserialize)]
#[serde(try_from = "Entry")]
pub(super) struct Version(pub Resource);

impl TryFrom<Entry> for Version {
    type Error = String;

    fn try_from(entry: Entry) -> Result<Self, String> {
        entry.into_resource().map(Self)
    }
}

impl Record {
    /// `Ok(None)` for an operation that changes nothing, and an error for one that we don't know.
    pub fn op(&self) -> Result<Option<Op>, &str> {
        match &*self.op {
            "refresh" | "remove-pending-replace" => Ok(None),
            word => Op::ALL.into_iter().find(|op| op.as_str() == word).map(Some).ok_or(word),
        }
    }

    pub fn before(&self) -> Option<&Resource> {
        self.old_state.as_ref().map(|it| &it.0)
    }

    pub fn after(&self) -> Option<&Resource> {
        self.new_state.as_ref().map(|it| &it.0)
    }
}
