//! The sentences in an offline plan. The modules that decide hold no sentence, and these modules decide nothing.

pub mod failures;
pub mod reasons;
pub mod uncertainties;
pub mod warnings;
