//! The hashes by which the engine compares assets and archives.
//!
//! The hash of an asset, or of an archive file such as a zip, is the SHA-256 of its bytes. The hash of any other
//! archive is the SHA-256 of a tar stream of its files, with no metadata but their names and sizes.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use ferrule_core::value::{Properties, Value};
use ferrule_plan::diff::HASH;
use sha2::{Digest, Sha256};

const PACKED: [&str; 5] = [".tar", ".tgz", ".tar.gz", ".zip", ".jar"];
/// The engine leaves this folder out of an archive.
const BOOKKEEPING: &str = ".pulumi";
const BLOCK: usize = 512;

/// Gives a hash to each asset and archive in `value` that can be read here. Relative paths start at `folder`.
pub fn add_hashes(value: &mut Value, folder: &Path) {
    let is_archive = matches!(value, Value::Archive(_));
    match value {
        Value::Secret(inner) => add_hashes(inner, folder),
        Value::List(items) => items.iter_mut().for_each(|item| add_hashes(item, folder)),
        Value::Map(fields) => fields.values_mut().for_each(|field| add_hashes(field, folder)),
        Value::Asset(fields) | Value::Archive(fields) => {
            let mut stream = Stream { hash: Sha256::new(), names: HashSet::new(), folder };
            fields.remove(HASH);
            if stream.whole(fields, is_archive).is_some() {
                let hex: String = stream.hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
                fields.insert(HASH.to_owned(), hex.into());
            }
        }
        _ => {}
    }
}

fn text<'a>(fields: &'a Properties, key: &str) -> Option<&'a str> {
    fields.get(key)?.peel().0.as_str()
}

fn path(fields: &Properties) -> Option<&str> {
    text(fields, "path").filter(|path| !path.is_empty())
}

fn is_packed(path: &str) -> bool {
    PACKED.iter().any(|suffix| path.ends_with(suffix))
}

/// Hashes one asset or archive. Every method returns `None` for what it can't read, such as a URL, or an archive file
/// inside an archive.
struct Stream<'a> {
    hash: Sha256,
    names: HashSet<String>,
    folder: &'a Path,
}

impl Stream<'_> {
    fn whole(&mut self, fields: &Properties, is_archive: bool) -> Option<()> {
        if !is_archive || path(fields).is_some_and(is_packed) {
            let (size, contents) = self.open(fields)?;
            return self.copy(size, contents);
        }
        self.archive("", fields)?;
        self.hash.update([0; 2 * BLOCK]);
        Some(())
    }

    fn open<'f>(&self, asset: &'f Properties) -> Option<(u64, Box<dyn Read + 'f>)> {
        if let Some(path) = path(asset) {
            return open(&self.folder.join(path));
        }
        let text = text(asset, "text").filter(|_| text(asset, "uri").is_none_or(str::is_empty))?;
        Some((text.len() as u64, Box::new(text.as_bytes())))
    }

    fn archive(&mut self, prefix: &str, fields: &Properties) -> Option<()> {
        if let Some(path) = path(fields) {
            return if is_packed(path) { None } else { self.directory(prefix, &self.folder.join(path)) };
        }
        let Value::Map(members) = fields.get("assets")?.peel().0 else { return None };
        members.iter().try_for_each(|(name, member)| match member.peel().0 {
            Value::Asset(asset) => self.member(join(prefix, name), self.open(asset)?),
            Value::Archive(inner) => {
                self.archive(&join(if prefix.is_empty() { "." } else { prefix }, name), inner)
            }
            _ => None,
        })
    }

    fn directory(&mut self, prefix: &str, path: &Path) -> Option<()> {
        // The engine doesn't follow a symbolic link to a folder.
        fs::symlink_metadata(path).ok().filter(fs::Metadata::is_dir)?;
        let mut entries = fs::read_dir(path).ok()?.collect::<Result<Vec<_>, _>>().ok()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries.iter().filter(|entry| entry.file_name() != BOOKKEEPING) {
            let name = join(prefix, entry.file_name().to_str()?);
            if entry.file_type().ok()?.is_dir() {
                self.directory(&name, &entry.path())?;
            } else if !entry.path().is_dir() {
                self.member(name, open(&entry.path())?)?;
            }
        }
        Some(())
    }

    fn member(&mut self, name: String, (size, contents): (u64, Box<dyn Read + '_>)) -> Option<()> {
        if self.names.insert(name.clone()) {
            self.hash.update(header(&name, size)?);
            self.copy(size, contents)?;
            self.hash.update(&[0; BLOCK][..(size.next_multiple_of(BLOCK as u64) - size) as usize]);
        }
        Some(())
    }

    fn copy(&mut self, size: u64, mut contents: Box<dyn Read + '_>) -> Option<()> {
        let (mut buffer, mut total) = (vec![0; 64 << 10], 0);
        loop {
            match contents.read(&mut buffer).ok()? {
                0 => return (total == size).then_some(()),
                count => {
                    self.hash.update(&buffer[..count]);
                    total += count as u64;
                }
            }
        }
    }
}

/// Opens a regular file. A pipe or a device is refused, since it may never end.
fn open(path: &Path) -> Option<(u64, Box<dyn Read>)> {
    let size = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    Some((size, Box::new(File::open(path).ok()?)))
}

/// A member's name. Inside a nested archive the engine drops each `.` and empty part.
fn join(prefix: &str, name: &str) -> String {
    if prefix.is_empty() {
        return name.to_owned();
    }
    let parts = prefix.split('/').chain(name.split('/')).filter(|part| !matches!(*part, "" | "."));
    Vec::from_iter(parts).join("/")
}

/// A USTAR header exactly as Go writes it, if the name and size fit one. The `tar` crate would give another hash: it
/// drops a leading `./`, and writes the checksum with seven digits where Go writes six.
fn header(name: &str, size: u64) -> Option<[u8; BLOCK]> {
    if !name.is_ascii() || size >= 1 << 33 || name.split('/').any(|part| part.is_empty() || part == "..") {
        return None;
    }
    let (prefix, rest) = if name.len() <= 100 {
        ("", name)
    } else {
        let slash = name[..name.len().min(156)].rfind('/')?;
        (&name[..slash], Some(&name[slash + 1..]).filter(|rest| rest.len() <= 100)?)
    };
    let numbers = format!("0000600\x000000000\x000000000\x00{size:011o}\x0000000000000\0        0");
    let mut block = [0; BLOCK];
    for (at, field) in
        [(0, rest), (100, &numbers), (257, "ustar\x0000"), (329, "0000000\x000000000"), (345, prefix)]
    {
        block[at..at + field.len()].copy_from_slice(field.as_bytes());
    }
    let sum: u32 = block.iter().copied().map(u32::from).sum();
    block[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    Some(block)
}
