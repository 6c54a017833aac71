//! The text of the simulator's reasons, uncertainties, warnings and failures.

pub mod failures;
pub mod reasons;
pub mod uncertainties;
pub mod warnings;
