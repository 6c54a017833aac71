//! The gate: whether a change may go ahead. Offline plans, previews and tests share it.

mod conditions;
mod decision;
mod denial;
mod index;
mod selector;

pub use conditions::Gate;
pub use decision::{Decision, EmptySelection, Finding, GateError};
pub use denial::{Denial, UnknownDenial};
