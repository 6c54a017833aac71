use std::fs::File;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::temp_folder::TempFolder;

/// An empty file for secrets that a child process can open by its path. On Linux it is in no folder, so it disappears
/// however the command ends. Elsewhere it is in a [`TempFolder`].
pub struct PrivateFile {
    path: PathBuf,
    _storage: (Option<File>, Option<TempFolder>),
}

impl PrivateFile {
    /// Makes the file. Dropping the value removes it.
    pub fn new() -> Result<Self, Error> {
        if let Some((path, file)) = unnamed_file() {
            return Ok(Self { path, _storage: (Some(file), None) });
        }
        let folder = TempFolder::new()?;
        let path = folder.path().join("file");
        File::create(&path).map_err(Error::TempFolder)?;
        Ok(Self { path, _storage: (None, Some(folder)) })
    }

    /// Its path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// A file that is in no folder, so that it disappears however the command ends, and its path under Linux's `/proc`.
fn unnamed_file() -> Option<(PathBuf, File)> {
    #[cfg(target_os = "linux")]
    {
        let file = tempfile::tempfile().ok()?;
        let own = std::fs::read_link("/proc/self").ok()?;
        let descriptor = std::os::fd::AsRawFd::as_raw_fd(&file).to_string();
        let path = Path::new("/proc").join(own).join("fd").join(descriptor);
        path.is_file().then_some((path, file))
    }
    #[cfg(not(target_os = "linux"))]
    None
}
