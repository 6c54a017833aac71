//! What a `ferrule` command tells the SDK in a program that it runs through the Pulumi CLI.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The variable that holds the [`Instructions`], as JSON.
pub const VARIABLE: &str = "FERRULE_COMMAND";

/// A run that has instructions is judged by the command's gate, so the SDK leaves some of its own checks to that.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Instructions {
    /// For a deployment that the engine holds to an update plan: its project and stack. Without them, the instructions
    /// apply only to previews.
    pub deploys: Option<(String, String)>,
    /// The selectors of `--keep`. Reads and imports bypass an update plan, so the SDK refuses those.
    pub keep: Vec<String>,
    /// The only resources that this preview may change, if an earlier preview has shown that. An output that another
    /// resource lacks is then absent, as in a deployment, and not unknown. So an `apply` on it runs.
    pub changing: Option<HashSet<String>>,
    /// The moves that `ferrule refactor` is trying.
    pub moves: Option<TriedMoves>,
    /// For a preview: a file to which the SDK appends each [`PathNote`], as a line of JSON.
    pub notes: Option<PathBuf>,
}

/// Moves to read in place of a project's file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TriedMoves {
    /// The project's folder. A program that looks for its moves elsewhere would miss them once they are written.
    pub project: PathBuf,
    /// The file that holds them.
    pub file: PathBuf,
}

/// What the SDK tells a command about a resource's paths, since its request no longer shows them. It may hold secrets.
#[derive(Serialize, Deserialize)]
pub struct PathNote {
    /// The resource's URN.
    pub urn: String,
    /// Whether the SDK has resolved any of its paths against the prior state.
    pub needs_state: bool,
    /// The ignored paths among those.
    pub ignore_changes: Vec<String>,
    /// The paths that the SDK has added to `ignoreChanges` for them.
    pub added: Vec<String>,
    /// An encoded `Struct` with the program's own values of the inputs that any ignored path starts at.
    pub inputs: Option<Vec<u8>>,
    /// The watched places whose values are unknown, unless another is known to have changed.
    pub may_replace: Vec<String>,
}

impl Instructions {
    /// The instructions for this run. A program may start the CLI on another stack, which inherits the variable.
    pub(crate) fn read(project: &str, stack: &str, dry_run: bool) -> Option<Self> {
        let instructions: Self = serde_json::from_str(&std::env::var(VARIABLE).ok()?).ok()?;
        let applies =
            instructions.deploys.as_ref().map_or(dry_run, |it| (&*it.0, &*it.1) == (project, stack));
        applies.then_some(instructions)
    }

    /// The value for [`VARIABLE`].
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}
