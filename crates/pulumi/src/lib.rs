//! The real Pulumi CLI: runs it, and reads its exported states and its previews into the types of `ferrule-plan`.
//!
//! It may use the core, `ferrule-plan`, `ferrule-process` and `ferrule-passphrase`. It knows nothing of the simulator.

mod cli;
mod export;
mod preview;

pub use cli::preview::{PreviewError, read_preview, run_preview};
pub use export::deployment::parse_state;
pub use export::file::read_state;
pub use preview::calls::CallLog;
pub use preview::convert::{Scope, preview_to_plan};
pub use preview::digest::PreviewDigest;
