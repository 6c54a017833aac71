//! The installed provider plugins, asked without credentials and without their clouds.
//!
//! Whatever keeps a plugin from answering as it would answer the engine is a [`PluginError`], and makes the resource
//! uncertain.

mod changes;
mod configuration;
mod error;
mod find;
mod io;
mod kubernetes;
mod plugin;
mod pool;
mod process;
mod question;
mod stub;
mod table;

pub use changes::Changes;
pub use error::PluginError;
pub use pool::{DYNAMIC, Plugins, Wanted};
pub use question::{Question, VERSION};
