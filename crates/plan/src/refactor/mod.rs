//! Finds the resources that a change renames or gives another parent.
//!
//! [`find`] pairs a plan's deletions with its creations, for hints and for a [`Proposal`]. A proposal turns the pairs
//! into the fewest moves, and revises them with each preview that has tried them.

mod graph;
mod index;
mod matcher;
mod profile;
mod proposal;

pub use matcher::{Choice, Matches, Pair, find};
pub use proposal::{NoEffect, Omitted, Proposal};

use ferrule_core::urn::{self, Urn};

use crate::steps::Plan;

impl Plan {
    /// The old and the new URN of each resource that an alias renames.
    fn renames(&self) -> impl Iterator<Item = (&str, &str)> {
        self.existing.iter().map(|it| (&*it.urn, &*it.new_urn)).filter(|(old, new)| old != new)
    }
}

/// The URN that the engine tries for a child whose parent has an alias. A prefix that equals the parent's name is
/// renamed with it.
fn inherited_urn(child: &str, parent: &str, old_parent: &str) -> Option<String> {
    let [child, new, old] = [Urn::parse(child)?, Urn::parse(parent)?, Urn::parse(old_parent)?];
    let name =
        child.name.strip_prefix(new.name).map_or(child.name.to_owned(), |rest| [old.name, rest].concat());
    Some(urn::create(child.stack, child.project, old_parent, child.type_token(), &name))
}
