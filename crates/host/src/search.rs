//! Finds an executable as the CLI and its hosts do.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

/// The first executable of that name in the folders of `path`. The result may be relative, which Go refuses to run.
pub fn on_path(name: &str, path: &OsStr) -> Option<PathBuf> {
    std::env::split_paths(path).map(|folder| folder.join(name)).find(|file| is_executable(file))
}

/// The nearest of `start` and the folders above it that holds `name`.
pub fn folder_with<'a>(name: &str, start: &'a Path) -> Option<&'a Path> {
    start.ancestors().find(|folder| folder.join(name).exists())
}
