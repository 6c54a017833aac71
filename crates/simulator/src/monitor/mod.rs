//! Monitors that live in this process.
//!
//! [`OfflineMonitor`] does what the engine does before it looks at any state: it makes URNs, hands options down from
//! parents, runs transforms and keeps the log. A [`Model`] then decides what becomes of each resource. The
//! [`Recorder`]'s model only takes notes; the planner's compares with an old state.

mod goal;
mod mocks;
mod model;
mod offline;
mod record;
mod session;
mod transform;

pub use goal::Goal;
pub use mocks::Mocks;
pub use model::{Answer, Model};
pub use offline::OfflineMonitor;
pub use record::Record;
pub use session::RunReport;
