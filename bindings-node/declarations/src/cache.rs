//! Summaries on disk. An entry is named by a digest of the file's content, which every run takes afresh: that is a
//! few milliseconds for the largest file. Projects with the same version of a package share entries, and a package
//! that was edited or generated again under the same version never gets an old one.

use std::fs::{self, File, OpenOptions};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::files::is_declaration_file;
use crate::lower::summarize;
use crate::summary::Summary;

/// Changes with the layout or the meaning of a summary.
const FORMAT: &str = concat!(env!("CARGO_PKG_VERSION"), "-1");

/// A larger file gives no types. The largest that is known has a tenth of this.
const MOST_BYTES: u64 = 64 << 20;

pub(crate) fn summary_of(file: &Path, cache: Option<&Path>) -> Option<Summary> {
    fs::metadata(file).ok().filter(|metadata| metadata.len() <= MOST_BYTES)?;
    let is_ambient = is_declaration_file(file);
    let entry = |content: &mut dyn Read| {
        let folder = cache?;
        Some(folder.join(format!("{FORMAT}-{is_ambient}-{}", digest(content).ok()?)))
    };
    if let Some(stored) = entry(&mut File::open(file).ok()?).and_then(|entry| read(&entry)) {
        return Some(Summary::new(stored));
    }
    let source = fs::read_to_string(file).ok()?;
    // A file that can't be parsed declares nothing, which is worth remembering too.
    let text = summarize(&source, is_ambient)?;
    // The file may have changed since its digest was taken.
    if let Some(entry) = entry(&mut source.as_bytes()) {
        write(&entry, &text);
    }
    Some(Summary::new(text))
}

fn digest(content: &mut dyn Read) -> io::Result<String> {
    let (mut hasher, mut buffer, mut length) = (DefaultHasher::new(), vec![0; 1 << 16], 0);
    loop {
        match content.read(&mut buffer)? {
            0 => return Ok(format!("{length}x{:016x}", hasher.finish())),
            count => {
                hasher.write(&buffer[..count]);
                length += count;
            }
        }
    }
}

/// An entry's last line, which ties its text to its name.
fn checksum(entry: &Path, text: &str) -> Option<String> {
    digest(&mut entry.file_name()?.as_encoded_bytes().chain(text.as_bytes())).ok()
}

fn read(entry: &Path) -> Option<String> {
    let mut text = fs::read_to_string(entry).ok()?;
    let stored = text.split_off(text.rfind('\n').map_or(0, |end| end + 1));
    (stored == checksum(entry, &text)?).then_some(text)
}

/// A run never depends on this. The draft's name ends in the process's id, by which the host clears up after a crash.
fn write(entry: &Path, text: &str) -> Option<()> {
    let checksum = checksum(entry, text)?;
    let mut draft = entry.as_os_str().to_owned();
    draft.push(format!(".{}", std::process::id()));
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(&draft).ok()?;
    let written = write!(file, "{text}{checksum}").and_then(|()| fs::rename(&draft, entry));
    written.or_else(|_| fs::remove_file(&draft)).ok()
}
