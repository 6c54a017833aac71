//! A resource monitor that works without the engine.
//!
//! [`OfflineMonitor`] does what the engine does before it looks at any state: it makes URNs, inherits options from
//! parents, runs transforms and keeps the log. A [`Model`] then decides what happens to each resource. The recorder's
//! model only lists the requests, and the simulator's compares them with an old state.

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
