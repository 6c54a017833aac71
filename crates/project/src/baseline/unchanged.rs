//! Whether `--before` names the same program as the one being planned. If so, a value that the plan can't compare, such
//! as the result of an `apply` on an unknown value, comes from the same code and files in both runs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::path::Path;

use same_file::Handle;

use super::git;
use crate::project::Project;

/// Folders that tools write and programs don't read.
const CACHES: [&str; 3] = [".git", "__pycache__", ".cache"];

/// Whether two projects have the same files at every relative path that they could read, also above their folders.
pub fn are_copies(first: &Project, second: &Project) -> bool {
    if first.entry.is_file() && first.root == second.root {
        let same_kind = first.entry.extension() == second.entry.extension();
        return same_kind && has_same_bytes(&first.entry, &second.entry).unwrap_or(false);
    }
    if first.entry.strip_prefix(&first.root).ok() != second.entry.strip_prefix(&second.root).ok() {
        return false;
    }
    // Above the two folders that share a parent, both programs see the same files.
    let mut pairs = first.root.ancestors().zip(second.root.ancestors());
    let tops = pairs.find(|(a, b)| a.parent() == b.parent() || a.file_name() != b.file_name());
    tops.is_some_and(|(a, b)| a == b || a.parent() == b.parent() && has_same_files(a, b).unwrap_or(false))
}

/// Whether the work tree at `top` has exactly the files of `revision`. The command's `input_files` needn't be committed.
pub fn is_at_revision(top: &Path, revision: &str, input_files: &[&Path]) -> bool {
    let input_files = Vec::from_iter(input_files.iter().filter_map(|path| dunce::canonicalize(path).ok()));
    let is_harmless = |line: &str| {
        let Some(untracked) = line.strip_prefix("?? ").map(Path::new) else { return false };
        let path = top.join(untracked);
        let is_cache = untracked.iter().any(|part| CACHES.iter().any(|cache| part == *cache));
        is_cache || is_output(&path) || dunce::canonicalize(path).is_ok_and(|it| input_files.contains(&it))
    };
    let status = ["status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=none"];
    git::resolve(top, revision, "tree").is_some_and(|it| Some(it) == git::resolve(top, "HEAD", "tree"))
        && git::output(git::command(top).args(status))
            .is_ok_and(|it| it.split_terminator('\0').all(is_harmless))
}

/// Whether standard output is redirected to this file.
fn is_output(path: &Path) -> bool {
    path.is_file()
        && Handle::stdout().is_ok_and(|stdout| Handle::from_path(path).is_ok_and(|it| it == stdout))
}

fn has_same_bytes(first: &Path, second: &Path) -> io::Result<bool> {
    Ok(fs::metadata(first)?.len() == fs::metadata(second)?.len() && fs::read(first)? == fs::read(second)?)
}

/// Compares breadth first, so that an edited source file is found before the installed packages are read.
fn has_same_files(first: &Path, second: &Path) -> io::Result<bool> {
    let mut folders = std::collections::VecDeque::from([(first.to_owned(), second.to_owned())]);
    while let Some((first, second)) = folders.pop_front() {
        let listed = entries(&first)?;
        if listed != entries(&second)? {
            return Ok(false);
        }
        for (name, kind) in listed {
            let (a, b) = (first.join(&name), second.join(&name));
            if kind.is_dir() {
                folders.push_back((a, b));
            } else if !(kind.is_symlink() && fs::read_link(&a)? == fs::read_link(&b)?
                || kind.is_file() && has_same_bytes(&a, &b)?)
            {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn entries(folder: &Path) -> io::Result<BTreeMap<OsString, FileType>> {
    let all = fs::read_dir(folder)?.map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?))));
    all.filter(|it| !it.as_ref().is_ok_and(|(name, _)| CACHES.iter().any(|cache| name == cache))).collect()
}
