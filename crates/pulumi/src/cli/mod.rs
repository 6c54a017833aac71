//! Runs the Pulumi CLI.

pub mod arguments;
pub mod command;
mod engine_log;
pub mod events;
pub mod preview;
mod process;
mod record;
pub mod refresh;
pub mod up;
