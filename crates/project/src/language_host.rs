//! Ferrule's language host for a project on disk.

use std::path::Path;

use ferrule_host::{Interpreter, LanguageHost};

use crate::document;
use crate::launch::Host;
use crate::project::find_project_file;

/// The host for the project that the engine would find from `start`, unless that project needs the stock host.
pub fn language_host(start: &Path, host: &Host) -> Option<LanguageHost> {
    let interpreter =
        host.python.clone().map(Interpreter::Python).or(host.node.clone().map(Interpreter::Node))?;
    let (file, _) = find_project_file(start).ok()?;
    LanguageHost::for_project(&document::read(&file).ok()?, interpreter)
}
