//! The resources that the program has registered so far.

use std::sync::Arc;

use ferrule_core::value::Value;
use ferrule_plan::state::Resource;
use indexmap::IndexMap;

/// What happened to a registered resource, as far as later resources need to know.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub created: bool,
    pub replaced: bool,
    /// An input changed to an unknown value.
    pub has_unknown_change: bool,
    /// It was updated, and the outputs that its provider computes are still the old ones.
    pub stale: bool,
    /// One of its inputs is an object.
    pub has_objects: bool,
    /// A provider updates it in place.
    pub updated: bool,
    /// The index of a changed resource: itself, or one that it depends on, directly or not.
    pub after_change: Option<usize>,
    /// How many functions had been called when it was registered.
    pub calls_before: usize,
}

impl Outcome {
    /// Whether its unknown outputs are assumed to have new values.
    pub fn has_new_outputs(&self) -> bool {
        self.created || self.replaced || self.has_unknown_change
    }
}

/// The new state, as far as the program has got.
#[derive(Default)]
pub struct NewResources {
    pub resources: Vec<Arc<Resource>>,
    /// By URN, in the order of `resources`.
    pub outcomes: IndexMap<String, Outcome>,
    /// A provider has created or changed a resource.
    pub has_changes: bool,
    /// The program has a remote component.
    pub has_remote: bool,
    /// Some resource has outputs that are unknown offline.
    pub has_unknown_outputs: bool,
    /// An output that the old state's program could read is unknown now.
    pub has_newly_unknown_outputs: bool,
}

impl NewResources {
    /// A registered resource, and what became of it.
    pub fn get(&self, urn: &str) -> Option<(&Resource, Outcome)> {
        self.outcomes.get_full(urn).map(|(index, _, outcome)| (&*self.resources[index], *outcome))
    }

    /// Adds a resource whose steps are taken. `exported` says whether the old state is a real stack's.
    pub fn add(&mut self, mut new: Resource, outcome: Outcome, exported: bool) {
        let lacks_outputs = new.custom && (outcome.created || outcome.replaced || !exported) || new.remote;
        let has_unknowns = lacks_outputs || new.outputs.values().any(Value::contains_unknown);
        self.has_remote |= new.remote;
        self.has_unknown_outputs |= has_unknowns;
        self.has_newly_unknown_outputs |= outcome.has_unknown_change || exported && has_unknowns;

        let is_changed = outcome.updated || outcome.created || outcome.replaced;
        let is_changed = is_changed && (new.custom || new.remote) && !new.external;
        self.has_changes |= is_changed;
        let after_change = is_changed.then_some(self.resources.len()).or_else(|| {
            let mut sources = new.dependencies.iter().chain(new.sources.pairs().map(|it| it.1));
            sources.find_map(|urn| self.outcomes.get(urn)?.after_change)
        });
        let has_objects = new.inputs.values().any(|it| matches!(it.peel().0, Value::Map(_)));
        self.outcomes.insert(new.urn.clone(), Outcome { has_objects, after_change, ..outcome });
        new.compact(self.resources.last().map(Arc::as_ref));
        self.resources.push(Arc::new(new));
    }
}
