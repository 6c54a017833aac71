use crate::Error;
use crate::interrupts::Deferral;

/// A temporary folder that only this user can enter. An interrupt waits until the folder has been removed.
pub struct TempFolder {
    folder: tempfile::TempDir,
    _deferral: Deferral,
}

impl TempFolder {
    /// Makes the folder. Dropping the value removes it.
    pub fn new() -> Result<Self, Error> {
        let _deferral = Deferral::begin();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self { folder: builder.prefix("ferrule-").tempdir().map_err(Error::TempFolder)?, _deferral })
    }

    /// Where the folder is.
    pub fn path(&self) -> &std::path::Path {
        self.folder.path()
    }
}
