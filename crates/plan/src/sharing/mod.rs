//! The values that a program shares with something else through `ignoreChanges`: what a plan does with them, what a
//! refresh finds, and how they drift.

mod drift;
mod drift_report;
mod explain;
mod refresh;
mod resources;

pub use drift_report::DriftReport;
pub(crate) use explain::explain_own_paths;
pub use explain::explain_stale_values;
pub use refresh::{Refreshed, Snapshot, add_refresh, refresh_targets};
pub use resources::{failed_on_ignored, ignoring_urns};
