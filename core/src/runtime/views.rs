//! A run's views of the prior state, each with the renames that the program's aliases make in it.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use tokio::sync::OnceCell;

use super::lineage::OwnAliases;
use crate::Result;
use crate::identity::Holders;
use crate::moves::{Moves, OldNames, StackMoves};
use crate::prior::{Aliased, PriorState, Renames};

#[derive(Default)]
pub(super) struct Views {
    /// What exists, from an export. None if that has failed, and the run may go on without it.
    pub existing: OnceCell<Result<Option<View>>>,
    /// Whether a resource has been declared that needs the export.
    pub is_wanted: AtomicBool,
    /// The engine's own view, with its secrets, which it passes to the root's callback under `ferrule:readState`.
    pub of_engine: OnceLock<View>,
    /// The moves file, which is applied to what exists.
    pub moves: OnceLock<Result<Moves>>,
}

#[derive(Default)]
pub(super) struct View {
    pub state: PriorState,
    pub holders: OnceLock<Holders>,
    pub moves: OnceLock<Mutex<AppliedMoves>>,
    matches: Mutex<Matches>,
}

/// What the moves file means for a view's state.
pub(super) struct AppliedMoves {
    pub stack: StackMoves,
    pub old_names: OldNames,
    /// How many of the run's resources `old_names` has been told about.
    pub checked: usize,
}

#[derive(Default)]
pub(super) struct Matches {
    pub renames: Renames,
    /// By URN, the other URNs that a resource may have had.
    pub former_urns: HashMap<String, Vec<String>>,
    /// How many of the aliased resources have been looked up.
    done: usize,
}

impl View {
    pub fn new(state: PriorState) -> Self {
        Self { state, ..Self::default() }
    }

    /// Looks up the aliased resources as the engine does: by their own URN first, and then by each alias.
    pub fn matches(&self, aliased: &[OwnAliases]) -> MutexGuard<'_, Matches> {
        let mut matches = self.matches.lock().unwrap_or_else(PoisonError::into_inner);
        for OwnAliases { urn, parent, aliases } in &aliased[matches.done..] {
            let former = matches.renames.former_urns(Aliased { urn, parent, aliases });
            let found = std::iter::once(urn).chain(&former).find(|it| self.state.get(it).is_some());
            found.filter(|old| *old != urn).into_iter().for_each(|old| matches.renames.insert(old, urn));
            matches.former_urns.insert(urn.clone(), former);
        }
        matches.done = aliased.len();
        matches
    }
}
