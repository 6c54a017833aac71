//! The core of Ferrule: the SDK that turns a program's resources into requests to the Pulumi engine.
//!
//! A Rust program, or a binding for another language, starts with:
//!
//! - [`runtime`], to declare and register resources, with their [`input`]s and [`options`] in a [`dialect`];
//! - [`value`], for what comes back, and [`path`], to write property paths;
//! - [`checks`], to describe its types, so that paths are translated and checked.
//!
//! It uses no other crate of Ferrule's, and knows nothing of plans. The documentation of `ferrule-simulator` has a whole
//! program as an example.

pub mod checks;
pub mod command;
pub mod config;
pub mod diagnostic;
pub mod dialect;
pub mod exit;
pub mod exports;
pub mod feature;
pub mod grpc;
pub mod identity;
pub mod input;
pub mod monitor;
pub mod moves;
pub mod options;
pub mod path;
pub mod prior;
pub mod reference;
pub mod resolve;
pub mod runtime;
pub mod selector;
pub mod settings;
pub mod spelling;
pub mod stack_reference;
pub mod switch;
pub mod text;
pub mod trace;
pub mod type_pattern;
pub mod urn;
pub mod value;
pub mod wire;

pub use diagnostic::{Code, Error, Result};

/// Ferrule's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
