//! Finds the moves that can't work, from what a program declares.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::file::Move;
use super::stack::{Progress, StackMoves};
use crate::switch::MOVES_FILE;
use crate::text::shell_word;
use crate::urn::name_of;

/// The entries of a stack's state that have the old name of a move. An error is a message for the user.
pub(crate) struct OldNames {
    /// Those that are still to move, each with the message for a program that declares it.
    pending: HashMap<String, String>,
    /// Those whose new name is in the state too, and that the program hasn't declared yet. Each has the message for a
    /// program that doesn't.
    undeclared: BTreeMap<String, String>,
    /// The logical names of them all.
    names: HashSet<String>,
}

impl OldNames {
    pub fn new(stack: &StackMoves) -> Self {
        let (mut pending, mut undeclared) = (HashMap::new(), BTreeMap::new());
        for (it, progress) in stack.progress() {
            match progress {
                Progress::Pending(old) => pending.insert(old.to_owned(), still_declared(it, old)),
                Progress::Both { old, new } => undeclared.insert(old.to_owned(), both_in_state(it, old, new)),
                Progress::Absent | Progress::Applied(_) => None,
            };
        }
        let names = pending.keys().chain(undeclared.keys()).map(|urn| name_of(urn).to_owned()).collect();
        Self { pending, undeclared, names }
    }

    /// Whether one of the entries has this logical name.
    pub fn has_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn is_pending(&self, urn: &str) -> bool {
        self.pending.contains_key(urn)
    }

    /// Takes note that the program declares this URN.
    pub fn declare(&mut self, urn: &str) -> Result<(), String> {
        self.undeclared.remove(urn);
        self.pending.get(urn).cloned().map_or(Ok(()), Err)
    }

    /// Fails if a deployment of what has been declared would delete an entry that a move is meant to keep.
    pub fn check_undeclared(&self) -> Result<(), String> {
        self.undeclared.values().next().cloned().map_or(Ok(()), Err)
    }
}

fn still_declared(Move { to, line, .. }: &Move, old: &str) -> String {
    format!(
        "line {line} of {MOVES_FILE} moves `{0}` to {to}, and this stack has yet to make that move, but the program \
         still declares `{0}`. Deploy the move before you use the old name again. If the move is wrong, remove it",
        name_of(old)
    )
}

fn both_in_state(Move { line, .. }: &Move, old: &str, new: &str) -> String {
    format!(
        "line {line} of {MOVES_FILE} moves `{0}` to `{1}`, but the state has both, so the move does nothing and `{0}` \
         would be deleted. If they are one cloud object, drop the old entry with `pulumi state delete {2}`. If `{0}` is \
         meant to be deleted, or the program declares it only later, remove the move once every stack has made it",
        name_of(old),
        name_of(new),
        shell_word(old),
    )
}
