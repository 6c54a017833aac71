//! What a change to a stack does, as data: the [`State`] before it, the [`Step`]s of its [`Plan`], and each
//! [`Uncertainty`] about them. The [`Gate`] decides whether a plan may go ahead, and a [`Report`] prints both.
//!
//! `ferrule-pulumi` makes a plan from a real preview, and `ferrule-simulator` makes one offline. The public modules hold
//! what those two share. Of Ferrule's crates, this one may use only the core.

mod assertion;
mod completion;
pub mod diff;
mod gate;
mod hints;
pub mod json;
pub mod mask;
mod objects;
mod protection;
pub mod reasons;
pub mod refactor;
mod render;
mod report;
pub mod risk_graph;
pub mod sharing;
pub mod state;
mod steps;
pub mod uncertainty;
mod values;

pub use assertion::EMPTY_RUN;
pub use completion::complete;
pub use gate::{
    Approval, Decision, Denial, EarlierRounds, EmptySelection, Finding, Gate, GateError, Outcome,
    UnknownDenial, forbid_deletions,
};
pub use render::markdown::code_block as markdown_block;
pub use report::{AssertionError, Report};
pub use state::{State, Target};
pub use steps::{
    Failure, FailureKind, Omission, Op, Plan, PriorResource, ProviderChange, Step, ValueChange,
    is_refusal_by_sdk,
};
pub use uncertainty::Uncertainty;
pub use values::add_values;
