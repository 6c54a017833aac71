//! The core of Ferrule: resource options, the runtime that turns resources into the Pulumi engine's requests, and a
//! planner that stands in for the engine.
//!
//! A Rust program, or a binding for another language, needs:
//!
//! - [`runtime`], to declare and register resources, with their [`input`]s and [`options`] in a [`dialect`];
//! - [`value`], for what comes back, and [`path`], to spell property paths;
//! - [`checks`], to describe its types, so that paths are translated and checked;
//! - [`planner`], to test what a change would do.
//!
//! The other modules serve Ferrule's own bindings and command, and are left out of this reference.
//!
//! # Example
//!
//! `cargo run --example lifecycle` runs this program.
//!
//! ```
#![doc = include_str!("../examples/lifecycle.rs")]
//! ```

pub mod checks;
pub mod diagnostic;
pub mod dialect;
pub mod exit;
pub mod input;
pub mod options;
pub mod path;
pub mod planner;
pub mod runtime;
pub mod stack_reference;
pub mod value;

#[doc(hidden)]
pub mod config;
#[doc(hidden)]
pub mod embedded;
#[doc(hidden)]
pub mod exports;
#[doc(hidden)]
pub mod feature;
#[doc(hidden)]
pub mod grpc;
#[doc(hidden)]
pub mod mask;
#[doc(hidden)]
pub mod monitor;
#[doc(hidden)]
pub mod reference;
#[doc(hidden)]
pub mod spelling;
#[doc(hidden)]
pub mod switch;
#[doc(hidden)]
pub mod text;
mod text_map;
#[doc(hidden)]
pub mod trace;
#[doc(hidden)]
pub mod type_pattern;
#[doc(hidden)]
pub mod urn;
#[doc(hidden)]
pub mod wire;

pub use diagnostic::{Code, Error, Result};
#[doc(hidden)]
pub use embedded as recording;

/// Ferrule's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
