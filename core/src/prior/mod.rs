//! The prior state: what a stack holds before a deployment, and how the engine finds a resource in it.

mod aliases;
mod export;
mod state;

pub use aliases::{Aliased, Renames, alias_code};
pub(crate) use export::export;
pub use state::{Entry, PriorState, to_state_json};
