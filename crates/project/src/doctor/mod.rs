//! `ferrule doctor`: whether `pulumi up` would run a project on Ferrule, and what the switch could change.
//!
//! The project's files say which Python or Node the CLI starts. Which SDK that interpreter loads is never inferred: the
//! interpreter is started as the CLI's language host starts it, and runs a probe script that reports the SDK.

pub mod examine;
mod finding;
mod lock_files;
mod node;
mod offline_run;
mod probe;
mod python;
pub mod report;
