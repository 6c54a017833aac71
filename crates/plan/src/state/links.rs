//! The links that a state records between its resources.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// How a resource is linked to another.
#[derive(Clone, PartialEq, Eq)]
pub enum Link {
    /// The other resource is its explicit provider.
    Provider,
    /// This option, `replaceWith` or `deletedWith`, names the other resource.
    Option(&'static str),
    /// This top-level input comes from the other resource.
    Input(Arc<str>),
}

/// For each top-level input, the URNs that it comes from. Both the keys and the URNs are sorted.
#[derive(Clone, Default)]
pub struct Sources(Box<[InputSources]>);

/// A key and its URNs.
type InputSources = (Arc<str>, Box<[String]>);

impl Sources {
    /// Takes the URNs for each top-level input.
    pub fn new(by_key: BTreeMap<String, BTreeSet<String>>) -> Self {
        let fed = by_key.into_iter().filter(|(_, urns)| !urns.is_empty());
        Self(fed.map(|(key, urns)| (key.into(), urns.into_iter().collect())).collect())
    }

    /// The URNs that one top-level input comes from.
    pub fn of(&self, key: &str) -> &[String] {
        self.find(key).map_or(&[], |it| &it.1)
    }

    fn find(&self, key: &str) -> Option<&InputSources> {
        self.0.get(self.0.binary_search_by(|it| (*it.0).cmp(key)).ok()?)
    }

    /// The link through an input. It shares the key's allocation if the input has sources.
    pub fn link(&self, key: &str) -> Link {
        Link::Input(self.find(key).map_or_else(|| key.into(), |it| it.0.clone()))
    }

    pub(super) fn by_input(&self) -> impl Iterator<Item = (&Arc<str>, &[String])> {
        self.0.iter().map(|(key, urns)| (key, &**urns))
    }

    /// Each key with each of its URNs.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &String)> {
        self.0.iter().flat_map(|(key, urns)| urns.iter().map(move |urn| (&**key, urn)))
    }
}
