//! Finds the parent of a resource in a transform, which older engines, such as 3.125, don't name.

use std::collections::BTreeSet;

use crate::Result;
use crate::runtime::shared::Shared;
use crate::urn::{name_of, type_of};
use crate::wire::proto;

pub(super) enum Parent {
    Known(String),
    /// The guard can't tell which, so it protects the resource if any of them would have it kept.
    OneOf(BTreeSet<String>),
}

pub(super) async fn find(shared: &Shared, request: &proto::TransformRequest) -> Result<Parent> {
    if !request.parent.is_empty() {
        return Ok(Parent::Known(request.parent.clone()));
    }
    let (mut parents, remote, keeps) = {
        let state = shared.lock();
        let own = state.lineages.transformed.get(&(request.r#type.clone(), request.name.clone()));
        (own.cloned().unwrap_or_default(), state.lineages.remote.clone(), !state.config.keep.is_empty())
    };
    let own_count = parents.len();
    let view = if keeps && !remote.is_empty() { shared.existing().await? } else { None };
    let lineages = &mut shared.lock().lineages;
    if let Some(view) = view {
        let matches = view.matches(&lineages.aliased);
        let namesakes = view.state.entries().iter().filter(|entry| {
            (type_of(&entry.urn), name_of(&entry.urn)) == (&request.r#type, &request.name)
                && view.state.ancestry(entry).any(|it| remote.contains(matches.renames.current(&it.urn)))
        });
        parents.extend(namesakes.map(|it| matches.renames.current(&it.parent).to_owned()));
    } else if own_count == 0 {
        remote.iter().for_each(|urn| lineages.edit(urn).hides_children = true);
    }
    if parents.is_empty() {
        parents.extend(remote.into_iter().chain([String::new()]));
    }
    if let (1, 1, Some(parent)) = (own_count, parents.len(), parents.first()) {
        return Ok(Parent::Known(parent.clone()));
    }
    for parent in &parents {
        lineages.edit(&shared.settings.urn(parent, &request.r#type, &request.name)).awaited_transforms = 0;
    }
    Ok(Parent::OneOf(parents))
}
