//! The core of Ferrule: resource options, the Pulumi wire protocol, and the runtime that every binding drives.
//!
//! Imports point one way: [`value`], [`path`] ← [`options`] ← [`wire`] ← [`monitor`] ← the monitors. The runtime
//! sees only the monitor trait, and bindings see only the runtime.

pub mod checks;
pub mod config;
pub mod dialect;
pub mod embedded;
mod error;
pub mod exports;
pub mod feature;
pub mod grpc;
pub mod input;
pub mod monitor;
pub mod options;
pub mod path;
pub mod planner;
pub mod reference;
pub mod runtime;
pub mod spelling;
pub mod switch;
pub mod text;
pub mod type_pattern;
pub mod urn;
pub mod value;
pub mod wire;

#[doc(hidden)]
pub use embedded as recording;
pub use error::{Error, ErrorKind, Result};

/// Ferrule's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
