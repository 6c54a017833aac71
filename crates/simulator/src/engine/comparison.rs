//! The result of comparing a resource with its old version.

use std::collections::HashMap;

use ferrule_core::path::PropertyPath;
use ferrule_plan::risk_graph::Risk;
use ferrule_plan::state::Resource;
use ferrule_plan::uncertainty::Uncertainty;

use crate::messages::{Result, failures};

/// How a resource differs from its old version.
#[derive(Default)]
pub struct Comparison {
    pub changed: bool,
    /// Why it is replaced; empty if it isn't.
    pub causes: Vec<String>,
    /// What changed without forcing a replacement.
    pub details: Vec<String>,
    /// What can't be told offline, each with the risk that it causes.
    pub uncertainties: Vec<(Uncertainty, Risk)>,
    /// The provider was asked, and wants the old resource deleted first.
    pub provider_deletes_first: bool,
    /// An input changed to an unknown value, so the outputs that repeat it are unknown too.
    pub has_unknown_change: bool,
    /// A plugin has said whether the old resource would be deleted first.
    pub order_is_known: bool,
    /// The inputs that the plugin reports as changed, although the program didn't change them.
    pub changed_by_provider: Vec<String>,
    /// The plugin should have answered and didn't, and one of the uncertainties says why.
    pub provider_not_asked: bool,
    /// For each top-level input checked so far, whether it has the same sources as before, with the same outputs.
    pub steady_inputs: HashMap<String, bool>,
}

impl Comparison {
    pub fn replace(&mut self, cause: impl Into<String>) {
        self.changed = true;
        self.causes.push(cause.into());
    }

    pub fn may_replace(&mut self, uncertainty: Uncertainty) {
        self.uncertainties.push((uncertainty, Risk::Replaced));
    }
}

/// Parses `replaceOnChanges`, which the engine does only once something has changed.
pub fn watched(resource: &Resource) -> Result<Vec<PropertyPath>> {
    let parsed = resource.watched();
    parsed.map_err(|(text, cause)| failures::malformed_path(&resource.urn, text, &cause.to_string()))
}
