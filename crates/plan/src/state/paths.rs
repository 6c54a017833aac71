//! What is known of a resource's paths besides the options that the engine got.

use std::collections::HashSet;

use ferrule_core::command::PathNote;
use ferrule_core::path::ExtendedPath;
use ferrule_core::value::Properties;
use ferrule_core::wire;

/// One resource's paths, as the SDK's [`PathNote`] or the engine's call log describes them.
#[derive(Clone, Default)]
pub struct ProgramPaths {
    /// Whether the SDK has resolved any of them against the prior state.
    pub needs_state: bool,
    /// The ignored paths among those.
    pub ignored: Vec<ExtendedPath>,
    /// The paths in `ignoreChanges` that the SDK has derived from those.
    pub added: HashSet<String>,
    /// The program's own values of the inputs that any ignored path starts at, if they are known.
    pub inputs: Option<Properties>,
    /// The watched places whose values are unknown, if nothing else under the SDK's paths replaces the resource.
    pub may_replace: Vec<String>,
}

impl From<PathNote> for ProgramPaths {
    fn from(note: PathNote) -> Self {
        Self {
            needs_state: note.needs_state,
            ignored: note.ignore_changes.iter().filter_map(|text| ExtendedPath::parse(text).ok()).collect(),
            added: note.added.into_iter().collect(),
            inputs: note.inputs.and_then(|encoded| wire::decode(&encoded).ok()),
            may_replace: note.may_replace,
        }
    }
}

/// Only the paths, since a request doesn't mark every secret.
impl std::fmt::Debug for ProgramPaths {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.ignored.fmt(f)
    }
}
