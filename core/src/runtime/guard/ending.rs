//! The last checks of a run. The engine starts its final deletions only once the program has ended cleanly.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;

use super::{keep, moves, objects};
use crate::Result;
use crate::prior::Entry;
use crate::runtime::shared::Shared;
use crate::runtime::views::View;

/// Call this when every resource is registered.
pub(in crate::runtime) async fn check_deletions(shared: &Shared) -> Result<()> {
    if shared.mocked || !shared.views.is_wanted.load(Relaxed) {
        return Ok(());
    }
    let Some(view) = shared.existing().await? else { return Ok(()) };
    moves::check_ending(shared, view).await?;
    let undeclared = undeclared(shared, view);
    if !shared.is_judged() {
        keep::check_ending(shared, view, &undeclared).await?;
    }
    objects::check_ending(shared, view, &undeclared).await
}

/// The entries that the engine would delete: the old copies of replaced resources, and those that no resource has
/// claimed. What becomes of an entry under a state migration, or under a remote component that no transform watches,
/// can't be told here.
fn undeclared<'v>(shared: &Shared, view: &'v View) -> Vec<&'v Entry> {
    let state = shared.lock();
    let (lineages, matches) = (&state.lineages, view.matches(&state.lineages.aliased));
    let registered = state.resources.records.iter().filter_map(|it| it.outcome.as_ref()?.as_ref().ok());
    let urns = registered.map(|it| &it.urn).chain(lineages.by_urn.keys());
    let claimed = HashSet::<_>::from_iter(urns.map(|urn| matches.renames.original(urn)));
    let opaque = lineages.by_urn.iter().filter(|(_, it)| it.hides_children || it.migrates);
    let opaque = HashSet::<_>::from_iter(opaque.map(|(urn, _)| matches.renames.original(urn)));
    let is_undeclared = |entry: &Entry| {
        !claimed.contains(&*entry.urn) && !view.state.ancestry(entry).any(|it| opaque.contains(&*it.urn))
    };
    let entries = view.state.entries().iter().filter(|it| it.view_of.is_empty() && !it.pending_replacement);
    entries.filter(|it| it.delete || is_undeclared(it)).collect()
}
