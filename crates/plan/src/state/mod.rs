//! The resources of a stack between two deployments.

pub mod defaults;
mod links;
mod packed;
mod paths;
mod program;
mod resource;
mod stack;

pub use links::{Link, Sources};
pub use packed::PackedProperties;
pub use paths::ProgramPaths;
pub use program::{Call, MockMatch, MockedCalls, Provenance};
pub use resource::{DeclaredIn, Existence, Recorded, Resource, STACK_REFERENCE, is_root};
pub use stack::{State, Target, TargetMismatch};
