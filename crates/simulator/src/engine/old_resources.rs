//! The old state, and what the deployment has done to each of its resources so far.

use std::cell::OnceCell;
use std::ops::Index;
use std::sync::Arc;

use ferrule_plan::state::{Existence, Link, Resource, State};
use indexmap::IndexMap;

/// What has become of an old resource so far.
#[derive(Default)]
pub struct Slot {
    pub existence: Existence,
    /// The index of its URN in `OldResources::urns`.
    pub urn: usize,
    /// The program registered it, under this URN or another.
    pub claimed: bool,
    /// It is a child of a remote component, whose provider is assumed to register it again.
    pub remote_child: bool,
    /// It has been removed from the state.
    pub gone: bool,
    /// Why it is replaced, for the step that deletes it at the end.
    pub reasons: Vec<String>,
    /// The index of its `same` or `update` step.
    pub kept_step: Option<usize>,
    /// The index of the step that deleted it first, because of a resource that it depends on.
    pub cascade_step: Option<usize>,
}

impl Slot {
    pub fn is_present(&self) -> bool {
        !self.gone && self.existence != Existence::PendingReplacement
    }

    pub fn remains(&self) -> bool {
        !self.gone && (!self.claimed || self.existence == Existence::PendingDelete)
    }
}

/// One URN of the old state. Resources that are pending deletion share the URN with their replacement.
#[derive(Default)]
pub struct OldUrn {
    /// The position of the resource that isn't pending deletion.
    pub live: Option<usize>,
    /// The position of the last resource with this URN.
    pub last: usize,
    /// It was deleted in this deployment, and the program hasn't registered it again.
    pub deleted: bool,
}

/// The resources of the old state. A resource's position is its index in that state.
pub struct OldResources {
    pub state: Arc<State>,
    /// One for each position.
    pub slots: Vec<Slot>,
    pub urns: IndexMap<String, OldUrn>,
    /// The positions of the dependents that were deleted first, in the order of their deletion.
    pub deleted_first: Vec<usize>,
    /// For each URN, the resources that are linked to it. It is built at the first delete-first replacement.
    dependents: OnceCell<IndexMap<String, Vec<(usize, Link)>>>,
}

impl Index<usize> for OldResources {
    type Output = Arc<Resource>;

    fn index(&self, position: usize) -> &Arc<Resource> {
        &self.state.resources[position]
    }
}

impl OldResources {
    pub fn new(state: Arc<State>) -> Self {
        let (mut slots, mut urns) =
            (Vec::with_capacity(state.resources.len()), IndexMap::<String, OldUrn>::default());
        for (position, resource) in state.iter().enumerate() {
            let entry = urns.entry(resource.urn.clone());
            let (urn, entry) = (entry.index(), entry.or_default());
            slots.push(Slot { existence: resource.existence, urn, ..Slot::default() });
            entry.last = position;
            if resource.existence != Existence::PendingDelete {
                entry.live = Some(position);
            }
        }
        Self { state, slots, urns, deleted_first: Vec::new(), dependents: OnceCell::new() }
    }

    pub fn dependents_of(&self, urn: &str) -> &[(usize, Link)] {
        let index = || {
            let mut dependents = IndexMap::<String, Vec<_>>::default();
            for (position, resource) in self.state.iter().enumerate() {
                for (urn, link) in resource.links() {
                    dependents.entry(urn.to_owned()).or_default().push((position, link));
                }
            }
            dependents
        };
        self.dependents.get_or_init(index).get(urn).map_or(&[], Vec::as_slice)
    }

    pub fn is_deleted(&self, urn: &str) -> bool {
        self.urns.get(urn).is_some_and(|it| it.deleted)
    }

    pub fn note_deleted(&mut self, position: usize) {
        self.urns[self.slots[position].urn].deleted = true;
    }

    /// Whether a URN was deleted in this deployment. Clears that mark, since the program has registered the URN again.
    pub fn take_deleted(&mut self, urn: &str) -> bool {
        self.urns.get_mut(urn).is_some_and(|it| std::mem::take(&mut it.deleted))
    }

    /// The position of the old resource that has this URN and isn't pending deletion.
    pub fn live(&self, urn: &str) -> Option<usize> {
        self.urns.get(urn)?.live
    }
}
