//! Reads TypeScript declaration files for the Node binding. Of Ferrule's crates, it uses only the core.
//!
//! - [`Declarations`] finds a resource's input and output types, against which property paths are checked. A file
//!   is parsed when a path first leads into it, and reduced to a cached summary. Only the forms that Pulumi's
//!   generator writes are understood. Any other type counts as `any`, which the checks accept.
//! - [`outline()`] tells the sparse type check which parts of a file can be loaded on demand.
//! - [`Cache`] is the disk cache of both.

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

pub use self::cache::Cache;
use self::names::Module;
pub use self::outline::outline;
pub use self::schema::ResourceTypes;

/// The declaration files that one run has read. Clones share them.
#[derive(Clone)]
pub struct Declarations(Arc<Shared>);

struct Shared {
    cache: Option<Cache>,
    modules: Memo<PathBuf, Option<Arc<Module>>>,
}

impl Declarations {
    /// Without a `cache`, every run parses the files that it needs.
    pub fn new(cache: Option<Cache>) -> Self {
        Self(Arc::new(Shared { cache, modules: Memo::default() }))
    }

    /// The types of the resource class that `script`, a file that Node has loaded, exports as `name`.
    pub fn resource(&self, script: &Path, name: &str) -> Option<ResourceTypes> {
        ResourceTypes::new(self, &self.module(&files::declarations_of(script)?)?, name)
    }

    fn module(&self, file: &Path) -> Option<Arc<Module>> {
        self.0.modules.get(file.to_owned(), || {
            let summary = lower::summary_of(file, self.0.cache.as_ref())?;
            Some(Arc::new(Module::new(file.to_owned(), summary)))
        })
    }
}

/// A map whose values are computed at the first lookup.
#[derive(Default)]
struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K: Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    /// `make` must not use this memo.
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(make).clone()
    }
}
