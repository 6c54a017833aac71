//! Finds and writes the moves file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ferrule_core::moves::{self, Moves};
use ferrule_plan::json::FileError;

/// The folder of the project file that the Pulumi CLI finds from `start`.
pub fn project_folder(start: &Path) -> Result<PathBuf, FileError> {
    let path = dunce::canonicalize(start).map_err(|error| FileError::new(start, error))?;
    let folder = moves::project_folder(&path).map(Path::to_owned);
    folder.ok_or_else(|| FileError::new(start, "there is no Pulumi.yaml here or in a folder above"))
}

/// Replaces the file in one step. It must still have the moves that were `read`, since previews take a while.
pub fn write(path: &Path, read: &Moves, moves: &Moves) -> Result<(), FileError> {
    if !Moves::read(path).is_ok_and(|now| now.to_text() == read.to_text()) {
        return Err(FileError::new(
            path,
            "it changed during the previews, so nothing was written; run the command again",
        ));
    }
    // Through a link, the file that it points to is replaced.
    let target = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let has_crlf = fs::read_to_string(&target).is_ok_and(|text| text.contains("\r\n"));
    let text = if has_crlf { moves.to_text().replace('\n', "\r\n") } else { moves.to_text() };
    let draft = target.with_extension(format!("json.{}.tmp", std::process::id()));
    replace(&target, &draft, &text).map_err(|error| {
        let _ = fs::remove_file(&draft);
        FileError::new(path, error)
    })
}

fn replace(target: &Path, draft: &Path, text: &str) -> io::Result<()> {
    let mut file = File::create(draft)?;
    file.write_all(text.as_bytes())?;
    if let Ok(metadata) = fs::metadata(target) {
        file.set_permissions(metadata.permissions())?;
    }
    file.sync_all()?;
    drop(file);
    fs::rename(draft, target)
}
