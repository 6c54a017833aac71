//! The guard: checks and completes each resource in its final form, against the prior state.
//!
//! The engine runs transforms after it has the request, and they may change any input or option. So the guard counts
//! this run's transforms that apply to a resource, and runs after the last, or before the request if there is none.

mod ending;
mod keep;
mod moves;
mod objects;
mod parents;
mod paths;
mod resource;
mod sending;

pub(super) use ending::check_deletions;
pub(super) use keep::{explain_in_advance, explain_outcome};
pub(super) use sending::{after_transform, before_read, before_register};
