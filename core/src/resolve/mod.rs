//! Follows [extended paths](crate::path::ExtendedPath) through a program's inputs and the prior ones, and turns them into
//! what the engine understands.
//!
//! Everything here is a pure function of the two sets of inputs. Each input that a path touches is converted once, and
//! each list is indexed once for each field, so the work is linear in the size of the inputs.

mod compare;
mod ignore;
mod json;
mod matching;
mod options;
mod outputs;
mod shifted;
mod tree;

pub use compare::{Change, Shown, changes};
pub(crate) use options::inputs_at;
pub use options::{Comparison, OwnPaths, ResolveError, Resolved};
pub(crate) use outputs::only_in_outputs;
pub(crate) use shifted::{may_shift, shifted};

#[cfg(test)]
mod model;
#[cfg(test)]
mod tests;
