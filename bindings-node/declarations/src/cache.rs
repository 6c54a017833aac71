//! The disk cache, which holds declaration summaries and compiled TypeScript.
//!
//! A run never depends on the cache: an entry that can't be read or written is only a cache miss.

use std::env;
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3;

/// Starts the name of a file that is still being written, and that is then renamed to its entry.
const TEMPORARY_PREFIX: &str = ".tmp";

/// A write takes milliseconds, so a temporary file of this age was left behind by a killed process.
const TEMPORARY_LIFETIME: Duration = Duration::from_secs(60);

/// One folder of the cache. Each entry is a file that holds a body, followed by a checksum.
pub struct Cache(PathBuf);

impl Cache {
    /// Opens the folder `name` in the user's cache folder.
    pub fn for_user(name: &str) -> Option<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let root = variable("FERRULE_CACHE_DIR").or_else(|| {
            let caches = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
            Some(caches.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("ferrule"))
        })?;
        Self::open(&root.join(name))
    }

    /// Opens or creates `folder`. Entries are run as code, so a folder that other users can access is refused.
    pub fn open(folder: &Path) -> Option<Self> {
        let folder = std::path::absolute(folder).ok()?;
        create_private_folder(&folder).ok()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            // SAFETY: `getuid` has no preconditions.
            let user = unsafe { libc::getuid() };
            fs::metadata(&folder).ok().filter(|it| it.uid() == user && it.mode() & 0o077 == 0)?;
        }
        let is_abandoned = |file: &fs::DirEntry| {
            let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
            file.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX)
                && age() > Some(TEMPORARY_LIFETIME)
        };
        for file in fs::read_dir(&folder).ok()?.flatten().filter(is_abandoned) {
            drop(fs::remove_file(file.path()));
        }
        Some(Self(folder))
    }

    /// The body of the entry `name`, if the entry is undamaged and was written with the same `stamp`.
    pub fn read(&self, name: &str, stamp: &str) -> Option<Vec<u8>> {
        let mut body = fs::read(self.0.join(name)).ok()?;
        let stored = body.split_off(body.len().checked_sub(32)?);
        (stored == checksum(name, stamp, &body).as_bytes()).then_some(body)
    }

    /// Replaces the entry `name` atomically. `name` may start with a subfolder.
    pub fn write(&self, name: &str, stamp: &str, body: &[u8]) {
        let entry = self.0.join(name);
        let write = || -> io::Result<()> {
            entry.parent().map_or(Ok(()), create_private_folder)?;
            let mut file = tempfile::NamedTempFile::with_prefix_in(TEMPORARY_PREFIX, &self.0)?;
            file.write_all(body)?;
            file.write_all(checksum(name, stamp, body).as_bytes())?;
            file.persist(&entry)?;
            Ok(())
        };
        drop(write());
    }
}

fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// 32 hexadecimal digits.
fn checksum(name: &str, stamp: &str, body: &[u8]) -> String {
    let mut hasher = Xxh3::new();
    hasher.update(format!("{name}\n{stamp}\n").as_bytes());
    hasher.update(body);
    format!("{:032x}", hasher.digest128())
}
