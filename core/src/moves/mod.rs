//! The moves file, `ferrule.moves.json`: the resources that were renamed or given another parent.
//!
//! [`Moves`] is the file, which serves every stack. [`StackMoves`] is what it means for one stack's state.

mod address;
mod file;
mod old_names;
mod stack;
#[cfg(test)]
mod tests;

pub use address::Address;
pub use file::{Conflict, Move, Moves, project_folder};
pub(crate) use old_names::OldNames;
pub use stack::{Progress, StackMoves};
