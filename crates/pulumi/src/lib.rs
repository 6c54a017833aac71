//! The real Pulumi CLI: runs it, and reads its exported states and its previews into the types of `ferrule-plan`.
//!
//! It may use the core, `ferrule-plan`, `ferrule-process`, `ferrule-passphrase` and `ferrule-host`. It knows nothing of
//! the simulator.

mod cli;
mod export;
mod preview;
mod refusals;
mod update_plan;

pub use cli::arguments::{Arguments, RefusedArgument};
pub use cli::command::{Cli, CliError};
pub use cli::events::{Events, StepEvent};
pub use cli::preview::{PreviewOptions, read_preview};
pub use cli::refresh::RefreshMode;
pub use cli::up::{Deployed, UpOptions};
pub use export::deployment::parse_state;
pub use export::file::read_state;
pub use preview::calls::CallLog;
pub use preview::convert::{Scope, preview_to_plan};
pub use preview::digest::PreviewDigest;
pub use refusals::Violation;
pub use update_plan::{Leeway, UnknownForm};
