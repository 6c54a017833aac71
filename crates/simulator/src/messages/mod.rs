//! The text of the simulator's reasons, uncertainties, warnings and failures.

pub mod failures;
pub mod reasons;
pub mod uncertainties;
pub mod warnings;

/// The outcome of a part of a deployment, which the engine may refuse.
pub type Result<T, E = ferrule_plan::Failure> = std::result::Result<T, E>;
