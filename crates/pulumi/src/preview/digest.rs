//! What `pulumi preview --json` prints.

use std::collections::BTreeMap;

use ferrule_plan::Op;
use ferrule_plan::state::Resource;
use serde::Deserialize;

use crate::export::deployment::{Entry, ExportError};

/// The output of `pulumi preview --json`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "the output of `pulumi preview --json`")]
pub struct PreviewDigest {
    #[serde(default)]
    pub(crate) config: BTreeMap<String, String>,
    pub(crate) steps: Option<Vec<PreviewStep>>,
    pub(crate) diagnostics: Option<Vec<EngineMessage>>,
    /// The engine writes it last, and only for a preview that it finished.
    pub(crate) change_summary: Option<BTreeMap<String, usize>>,
    pub(crate) maybe_corrupt: Option<bool>,
}

impl PreviewDigest {
    pub(crate) fn records(&self) -> impl Iterator<Item = &PreviewStep> + Clone {
        self.steps.iter().flatten()
    }

    pub(crate) fn messages(&self, severity: &'static str) -> impl Iterator<Item = (&EngineMessage, &str)> {
        let seen =
            self.diagnostics.iter().flatten().filter(move |it| it.severity.as_deref() == Some(severity));
        seen.map(move |it| {
            let message = it.message.as_deref().unwrap_or_default().trim();
            (it, message.strip_prefix(severity).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(message))
        })
    }
    /// Whether it was made without `--show-sames` or `--show-replacement-steps`.
    pub(crate) fn is_abridged(&self) -> bool {
        let count = |op: Op| self.records().filter(|record| record.op() == Ok(Some(op))).count();
        let sames = self.change_summary.as_ref().and_then(|summary| summary.get("same")).copied();
        let replacements = [Op::CreateReplacement, Op::ReadReplacement, Op::ImportReplacement];
        sames.is_some_and(|sames| count(Op::Same) < sames)
            || count(Op::Replace) > replacements.map(count).into_iter().sum()
    }

    /// Whether the engine refreshed the state first.
    pub(crate) fn has_refresh(&self) -> bool {
        self.records().any(|record| record.op == "refresh")
    }

    /// Whether it has any of a preview's fields.
    pub fn is_preview(&self) -> bool {
        self.steps.is_some() || self.diagnostics.is_some() || self.change_summary.is_some()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a step of `pulumi preview --json`")]
pub struct PreviewStep {
    pub op: String,
    pub urn: String,
    pub old_state: Option<StepState>,
    pub new_state: Option<StepState>,
    pub diff_reasons: Option<Vec<String>>,
    pub replace_reasons: Option<Vec<String>>,
    pub detailed_diff: Option<BTreeMap<String, PropertyDiff>>,
}

#[derive(Deserialize)]
pub struct PropertyDiff {
    /// `add`, `delete` or `update`, each with `-replace` if it replaces the resource.
    pub kind: String,
}

#[derive(Deserialize)]
pub struct EngineMessage {
    pub urn: Option<String>,
    pub message: Option<String>,
    pub severity: Option<String>,
}

/// A resource before or after its step.
#[derive(Deserialize)]
#[serde(try_from = "Entry")]
pub struct StepState(pub Resource);

impl TryFrom<Entry> for StepState {
    type Error = ExportError;

    fn try_from(entry: Entry) -> Result<Self, ExportError> {
        entry.into_resource().map(Self)
    }
}

impl PreviewStep {
    /// The operation. It is `None` if it changes nothing, and an error with its name if Ferrule doesn't know it.
    pub fn op(&self) -> Result<Option<Op>, &str> {
        match &*self.op {
            "refresh" | "remove-pending-replace" => Ok(None),
            word => Op::parse(word).map(Some).ok_or(word),
        }
    }

    pub fn before(&self) -> Option<&Resource> {
        self.old_state.as_ref().map(|it| &it.0)
    }

    pub fn after(&self) -> Option<&Resource> {
        self.new_state.as_ref().map(|it| &it.0)
    }
}
