//! The gate: whether a change may go ahead. Offline plans, previews, deployments and tests share it.

mod approval;
mod approvals;
mod conditions;
mod decision;
mod denial;
mod index;
mod keeping;
mod provisional;

pub use approval::Approval;
pub use conditions::{EarlierRounds, Gate};
pub use decision::{Decision, EmptySelection, Finding, GateError, Outcome};
pub use denial::{Denial, UnknownDenial};
pub(crate) use index::PlanIndex;
pub(crate) use keeping::Keeping;
pub use provisional::forbid_deletions;
