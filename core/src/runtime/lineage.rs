//! What the guard remembers of resources, by URN, since the children of remote components have no other record.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::identity::Holder;
use crate::resolve::OwnPaths;
use crate::value::Properties;
use crate::wire::proto;

#[derive(Default)]
pub(super) struct Lineages {
    /// Only for the resources that differ from the default.
    pub by_urn: HashMap<String, Lineage>,
    /// Each resource that has aliases or may inherit some, in the order of registration.
    pub aliased: Vec<OwnAliases>,
    /// How many stack transforms the program has registered.
    pub stack_transforms: usize,
    /// The parents of the program's resources that have transforms, by type and name.
    pub transformed: HashMap<(String, String), BTreeSet<String>>,
    /// The program's remote components.
    pub remote: BTreeSet<String>,
    /// The inputs of each explicit provider.
    pub providers: HashMap<String, Arc<Properties>>,
    /// The resources of the types that have a fixed identity, as their inputs describe them.
    pub holders: HashMap<String, Holder>,
    /// For each such type, how many resources are declared and not yet among the `holders`.
    pub unchecked: HashMap<String, usize>,
    /// How many resources are held back inside a transform, with a request in flight.
    pub held_in_transforms: usize,
    /// Only for the resources that have any such paths.
    pub paths: HashMap<String, SettledPaths>,
    /// The selectors in `ferrule:keep` that must select something, and haven't yet. None until the state is read.
    pub unmatched_selectors: Option<BTreeSet<String>>,
}

impl Lineages {
    pub fn get(&self, urn: &str) -> Lineage {
        self.by_urn.get(urn).cloned().unwrap_or_default()
    }

    pub fn edit(&mut self, urn: &str) -> &mut Lineage {
        self.by_urn.entry(urn.to_owned()).or_default()
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Lineage {
    /// How many of this run's transforms the engine calls for its children, without the stack's.
    pub child_transforms: usize,
    /// How many stack transforms there were when its request, or that of its remote component, was built.
    pub stack_transforms: usize,
    /// How many of this run's transforms the engine has still to call for it.
    pub awaited_transforms: usize,
    /// Whether a remote component's plugin registers it.
    pub is_remote_child: bool,
    /// Whether it is a remote component whose children no transform of this run sees.
    pub hides_children: bool,
    /// Whether it or an ancestor has aliases.
    pub has_aliases: bool,
    /// Whether it or an ancestor has `stateMigrations`, which may change its entry after the state was read.
    pub migrates: bool,
    /// The selector in `ferrule:keep` that selects it.
    pub kept_by: Option<String>,
    /// Whether it is protected only because of `ferrule:keep`.
    pub is_protected_by_setting: bool,
}

/// What the guard must know of a resource's paths if it runs again, as after a late transform.
#[derive(Default)]
pub(super) struct SettledPaths {
    /// Those that it has taken out of the options.
    pub own: OwnPaths,
    /// Those that are in the engine's syntax, where a star is no pattern: the guard's own results, and what a remote
    /// component's plugin has set on its child.
    pub for_engine: HashSet<String>,
    /// Those that it has added to `ignoreChanges`, for the values that only the provider knows.
    pub for_provider: Vec<String>,
}

pub(super) struct OwnAliases {
    pub urn: String,
    pub parent: String,
    pub aliases: Vec<proto::Alias>,
}
