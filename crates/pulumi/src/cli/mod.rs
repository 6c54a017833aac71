//! Runs the Pulumi CLI.

mod engine_log;
pub mod preview;
mod process;
mod record;
