//! Windows can't run a script as a plugin, so it keeps the stock hosts.

use std::process::Command;

use crate::names::Interpreter;

/// There is none on this platform.
#[derive(Clone, Debug)]
pub enum LanguageHost {}

/// There is none on this platform.
pub enum Offer {}

impl LanguageHost {
    /// Always `None`.
    pub fn for_project(_manifest: &serde_json::Value, _interpreter: Interpreter) -> Option<Self> {
        None
    }

    /// Can't be called.
    pub fn offer(&self, _command: &mut Command) -> Option<Offer> {
        match *self {}
    }
}

/// Fails.
pub fn serve(_args: &[String]) -> i32 {
    1
}
