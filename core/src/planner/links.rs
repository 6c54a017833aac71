//! The ties that a state records between its resources.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::state::Resource;
use crate::text_map::TextMap;

/// How a resource is tied to another.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Link {
    Provider,
    Option(&'static str),
    Input(Arc<str>),
}

/// The URNs that a resource's inputs come from. Both the keys and the URNs are in order.
#[derive(Clone, Default)]
pub(super) struct Sources(Box<[Fed]>);

/// A key and its URNs.
type Fed = (Arc<str>, Box<[String]>);

impl Sources {
    pub fn new(by_key: BTreeMap<String, BTreeSet<String>>) -> Self {
        let fed = by_key.into_iter().filter(|(_, urns)| !urns.is_empty());
        Self(fed.map(|(key, urns)| (key.into(), urns.into_iter().collect())).collect())
    }

    pub fn of(&self, key: &str) -> &[String] {
        self.find(key).map_or(&[], |it| &it.1)
    }

    fn find(&self, key: &str) -> Option<&Fed> {
        self.0.get(self.0.binary_search_by(|it| (*it.0).cmp(key)).ok()?)
    }

    /// The link through an input. It shares the key if it can.
    pub fn link(&self, key: &str) -> Link {
        Link::Input(self.find(key).map_or_else(|| key.into(), |it| it.0.clone()))
    }

    /// Each key with each of its URNs.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &String)> {
        self.0.iter().flat_map(|(key, urns)| urns.iter().map(move |urn| (&**key, urn)))
    }
}

/// For each URN, the positions of the resources that are tied to it. With it a cascade costs what it touches.
pub(super) type Dependents = TextMap<Vec<(usize, Link)>>;

impl Resource {
    /// The URNs that it is tied to, and how.
    pub(super) fn links(&self) -> impl Iterator<Item = (&str, Link)> {
        let provider = self.provider_urn().map(|urn| (urn, Link::Provider));
        let leaders = self.leaders().map(|(urn, option)| (urn, Link::Option(option)));
        let inputs = self.sources.0.iter().filter(|(key, _)| self.inputs.contains_key(key));
        let inputs =
            inputs.flat_map(|(key, urns)| urns.iter().map(|urn| (urn.as_str(), Link::Input(key.clone()))));
        provider.into_iter().chain(leaders).chain(inputs)
    }
}

pub(super) fn index<'a>(resources: impl Iterator<Item = &'a Resource>) -> Dependents {
    let mut dependents = Dependents::default();
    for (position, resource) in resources.enumerate() {
        for (urn, link) in resource.links() {
            dependents.entry(urn).push((position, link));
        }
    }
    dependents
}
