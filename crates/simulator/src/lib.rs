//! Runs a program without the Pulumi engine. The [`Recorder`] only lists the program's requests. The [`Simulator`]
//! models how engine 3.281 turns an old state and those requests into steps, and a [`TestStack`] wraps it for tests.
//!
//! The simulator follows an update, not a preview: a new resource gets a made-up id, and its inputs as outputs, so that
//! changes reach its dependents. Other outputs stay unknown. What a provider would decide comes from [`Rules`],
//! [`Mocks`] or the provider's plugin. Where none of them says, the step is marked as uncertain.
//!
//! It may use the core and `ferrule-plan`. It never runs the Pulumi CLI, and doesn't read the CLI's files.
//!
//! # Example
//!
//! ```
#![doc = include_str!("../examples/lifecycle.rs")]
//! ```

mod assets;
mod engine;
mod messages;
mod monitor;
mod plugins;
mod providers;
mod recorder;
mod setup;
mod simulator;
mod strict_json;
mod test_stack;
#[cfg(test)]
mod tests;

pub use engine::deployment::Deployment;
pub use monitor::{Answer, Goal, Mocks, Model, OfflineMonitor, Record, RunReport};
pub use providers::rules::Rules;
pub use recorder::{Recorder, Recording};
pub use setup::{RunContext, Setup};
pub use simulator::Simulator;
pub use test_stack::{TestRun, TestStack, TestStackError};
