//! A Pulumi project on disk: its project and stack files with their secrets, its program run offline, its earlier
//! revisions in git, and the checks of `ferrule doctor`. A test stack runs a real project through this crate too.
//!
//! It reads files and starts programs as the Pulumi CLI and its language hosts do, without running either. It may use
//! every crate of Ferrule's except `ferrule-cli`.

mod baseline;
mod config;
mod doctor;
mod document;
mod error;
mod language_host;
mod launch;
mod program;
mod project;
mod stack;
mod test_stack;

pub use baseline::compare::Baseline;
pub use doctor::examine::Doctor;
pub use doctor::report::DoctorReport;
pub use document::read_optional;
pub use error::Error;
pub use language_host::language_host;
pub use launch::Host;
pub use program::Program;
pub use project::Project;
pub use stack::Stack;
pub use test_stack::{project_options, run_project};
