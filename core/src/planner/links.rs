//! The ties that a state records between its resources.

use std::collections::HashMap;

use super::state::Resource;

/// How a resource is tied to another.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Link {
    Provider,
    Option(&'static str),
    Input(String),
}

/// For each URN, the positions of the resources that are tied to it. With it a cascade costs what it touches.
pub(super) type Dependents = HashMap<String, Vec<(usize, Link)>>;

impl Resource {
    /// The URNs that it is tied to, and how.
    pub(super) fn links(&self) -> impl Iterator<Item = (&str, Link)> {
        let provider = self.provider_urn().map(|urn| (urn, Link::Provider));
        let leaders = self.leaders().map(|(urn, option)| (urn, Link::Option(option)));
        let inputs = self.sources.iter().filter(|(key, _)| self.inputs.contains_key(*key));
        let inputs =
            inputs.flat_map(|(key, urns)| urns.iter().map(|urn| (urn.as_str(), Link::Input(key.clone()))));
        provider.into_iter().chain(leaders).chain(inputs)
    }
}

pub(super) fn index<'a>(resources: impl Iterator<Item = &'a Resource>) -> Dependents {
    let mut dependents = Dependents::new();
    for (position, resource) in resources.enumerate() {
        for (urn, link) in resource.links() {
            dependents.entry(urn.to_owned()).or_default().push((position, link));
        }
    }
    dependents
}
