//! The plugin's side: the process that the CLI starts as its language host.

mod context;
mod messages;
mod node;
mod package;
mod process;
mod program;
mod python;
mod service;
mod stock;

pub use process::serve;
