//! Ferrule's runtime for Kotlin and the other languages that UniFFI reaches.
//!
//! A host [declares](Run::declare) each resource, [registers](Run::register) it once the outputs among its inputs have
//! settled, and calls [`Run::next_settled`] until nothing is left. Nothing here calls back into the host.

mod generated_options;
mod options;
mod run;
mod testing;
mod value;

pub use generated_options::ResourceOptions;
pub use options::{Alias, CustomTimeouts, DescendantOptions, merge_options};
pub use run::{Position, ResourceKind, Run, Severity};
pub use testing::{Inspection, Plan, PlannedRun, Step, TestStack};
pub use value::{Limits, Resource, Settled, Value, limits};

uniffi::setup_scaffolding!();

/// A failure, with a message for the user.
#[derive(Debug, thiserror::Error, uniffi::Error)]
#[uniffi(flat_error)]
pub enum FerruleError {
    /// An argument, an option or a value is wrong.
    #[error("{0}")]
    Invalid(String),
    /// The engine refused a request, lacks a feature or can't be reached.
    #[error("{0}")]
    Engine(String),
    /// Strict mode turned a warning into an error.
    #[error("{0}")]
    Strict(String),
    /// The run can't complete.
    #[error("{0}")]
    Failed(String),
    /// An assertion about a plan doesn't hold.
    #[error("{0}")]
    Assertion(String),
}

type Result<T, E = FerruleError> = std::result::Result<T, E>;

impl From<ferrule_core::Error> for FerruleError {
    fn from(error: ferrule_core::Error) -> Self {
        use ferrule_core::ErrorKind as Kind;
        let message = error.message().to_owned();
        match error.kind() {
            Kind::Type | Kind::Value | Kind::Usage => Self::Invalid(message),
            Kind::Engine | Kind::Unsupported | Kind::Unavailable => Self::Engine(message),
            Kind::Strict => Self::Strict(message),
            Kind::Stalled | Kind::Internal => Self::Failed(message),
        }
    }
}
