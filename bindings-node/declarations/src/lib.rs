//! A resource's input and output types, from its npm package's TypeScript declarations.
//!
//! A file is parsed when a path first leads into it, and reduced to a summary that is cached by the file's content.
//! This is no type checker. It knows the forms that Pulumi's generator writes, and takes any other type for
//! "anything", about which the checks say nothing.
//!
//! [`outline`] serves the real type checker: it says which parts of a file can wait until they are needed.

mod cache;
mod files;
mod lower;
mod names;
mod outline;
mod schema;
mod summary;
mod syntax;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use self::names::Module;
pub use self::outline::outline;
pub use self::schema::ResourceTypes;

/// The declaration files that one run has looked at. Clones share them.
#[derive(Clone)]
pub struct Declarations(Arc<Shared>);

struct Shared {
    cache: Option<PathBuf>,
    modules: Memo<PathBuf, Option<Arc<Module>>>,
}

impl Declarations {
    /// `cache` is a folder that only the user can write to. Without it, every run parses what it needs.
    pub fn new(cache: Option<PathBuf>) -> Self {
        Self(Arc::new(Shared { cache, modules: Memo::default() }))
    }

    /// The types of the resource class that `script`, a file that Node has loaded, exports as `name`.
    pub fn resource(&self, script: &Path, name: &str) -> Option<ResourceTypes> {
        ResourceTypes::new(self, &self.module(&files::declarations_of(script)?)?, name)
    }

    fn module(&self, file: &Path) -> Option<Arc<Module>> {
        self.0.modules.get(file.to_owned(), || {
            let summary = cache::summary_of(file, self.0.cache.as_deref())?;
            Some(Arc::new(Module::new(file.to_owned(), summary)))
        })
    }
}

/// Results that are worked out once.
struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    /// `make` must not use this memo.
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(make).clone()
    }
}
