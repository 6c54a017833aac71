//! Ferrule's runtime for Kotlin and the other languages that UniFFI reaches.
//!
//! A host [declares](Run::declare) each resource, [registers](Run::register) it once the outputs among its inputs have
//! settled, and calls [`Run::next_settled`] until nothing is left. Nothing here calls back into the host.

mod generated_options;
mod options;
mod run;
mod testing;
mod value;

pub use ferrule_core::runtime::{ResourceKind, Severity};
pub use generated_options::ResourceOptions;
pub use options::{Alias, CustomTimeouts, DescendantOptions, merge_options};
pub use run::{Position, Run};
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
    /// A check failed whose level `ferrule:checks` or `ferrule:strict` can change.
    #[error("{0}")]
    Strict(String),
    /// The run can't complete.
    #[error("{0}")]
    Failed(String),
    /// An assertion about a plan doesn't hold.
    #[error("{0}")]
    Assertion(String),
}

fn invalid(cause: impl ToString) -> FerruleError {
    FerruleError::Invalid(cause.to_string())
}

fn violated(cause: impl ToString) -> FerruleError {
    FerruleError::Assertion(cause.to_string())
}

type Result<T, E = FerruleError> = std::result::Result<T, E>;

impl From<ferrule_core::Error> for FerruleError {
    fn from(error: ferrule_core::Error) -> Self {
        use ferrule_core::Code;
        let message = error.message().to_owned();
        match error.code() {
            Code::EngineError | Code::AlreadyReported | Code::Unsupported | Code::EngineUnavailable => {
                Self::Engine(message)
            }
            Code::Deadlock | Code::WaitLimit | Code::UnfinishedWork | Code::Internal => Self::Failed(message),
            Code::UnknownOption => Self::Invalid(message),
            code if code.is_configurable() => Self::Strict(message),
            _ => Self::Invalid(message),
        }
    }
}
