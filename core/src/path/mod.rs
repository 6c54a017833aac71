//! Property paths.
//!
//! A [`PropertyPath`] is one that the engine reads: `spec.replicas`, `rules[*].cidr`, `labels["app.example/tier"]`. An
//! [`ExtendedPath`] is what a program may write, which adds `containers[name=app].image` and `tags["robot:*"]`.

mod extended;
mod mistakes;
mod plain;

pub use extended::{ExtendedPath, ItemMatch, KeyPattern, Step};
pub use mistakes::repair;
pub(crate) use mistakes::{requote, split_at_commas};
pub use plain::{PathError, PropertyPath, Segment};
