//! Finds the provider packages of a Node program.
//!
//! A package counts wherever it lies under a `node_modules` that can be reached from the program's folder, links included.
//! No lock file says that, so every folder is listed, but only the manifests that mention Pulumi are parsed.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::plugin::messages::Package;
use crate::plugin::package::{OtherFields, PluginJson};

/// The fields that the stock host reads. If one has another type, it skips the package.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(dead_code, reason = "some fields are there for their types")]
struct Manifest {
    name: String,
    version: String,
    pulumi: PluginJson,
    main: String,
    dependencies: BTreeMap<String, String>,
    dev_dependencies: BTreeMap<String, String>,
    #[serde(flatten)]
    others: OtherFields,
}

#[derive(Default)]
struct Walk {
    visited: HashSet<OsString>,
    packages: Vec<Package>,
}

/// `None` if some manifest is for the stock host to judge.
pub fn packages(folder: &Path) -> Option<Vec<Package>> {
    let mut walk = Walk::default();
    walk.visit(folder, false)?;
    Some(walk.packages)
}

impl Walk {
    /// Entries are taken in the order of their names, since a folder counts as it was first reached.
    fn visit(&mut self, folder: &Path, in_node_modules: bool) -> Option<()> {
        let is_root = self.visited.is_empty();
        if !self.visited.insert(folder.into()) {
            return Some(());
        }
        let entries = entries(folder);
        if !is_root && entries.iter().any(|(name, _)| is_policy_name(name)) && is_policy_pack(folder) {
            return Some(());
        }
        for (name, kind) in entries {
            let Some((path, is_folder)) = follow(folder.join(&name), kind) else { continue };
            if is_folder {
                self.visit(&path, in_node_modules || folder.ends_with("node_modules"))?;
            } else if in_node_modules && name == "package.json" {
                self.read(&fs::read(path).unwrap_or_default())?;
            }
        }
        Some(())
    }

    fn read(&mut self, bytes: &[u8]) -> Option<()> {
        let text = String::from_utf8_lossy(bytes).to_ascii_lowercase();
        // The second is how JSON can escape a letter.
        if !text.contains("pulumi")
            && !["4", "5", "6", "7"].iter().any(|it| text.contains(&format!("\\u00{it}")))
        {
            return Some(());
        }
        let Manifest { name, version, pulumi, .. } = serde_json::from_slice(bytes).ok()?;
        // The stock host warns about a mix of major versions.
        if name == "@pulumi/pulumi" && (!version.starts_with("3.") || pulumi.resource) {
            return None;
        }
        if pulumi.resource {
            self.packages.push(pulumi.into_package(name.strip_prefix("@pulumi/"), Some(&version))?);
        }
        Some(())
    }
}

/// The entries that can matter, sorted. A folder that can't be read has none.
fn entries(folder: &Path) -> Vec<(OsString, FileType)> {
    let listed = fs::read_dir(folder).into_iter().flatten().flatten();
    let typed = listed.filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?)));
    let mut entries = Vec::from_iter(
        typed.filter(|(name, kind)| !kind.is_file() || name == "package.json" || is_policy_name(name)),
    );
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    entries
}

/// Where an entry really is, and whether it is a folder. `None` for a broken link.
fn follow(path: PathBuf, kind: FileType) -> Option<(PathBuf, bool)> {
    if !kind.is_symlink() {
        return Some((path, kind.is_dir()));
    }
    let real = dunce::canonicalize(path).ok()?;
    let is_folder = real.is_dir();
    Some((real, is_folder))
}

fn is_policy_name(name: &OsString) -> bool {
    const STEM: &[u8] = b"PulumiPolicy.";
    name.as_encoded_bytes().get(..STEM.len()).is_some_and(|start| start.eq_ignore_ascii_case(STEM))
}

/// A policy pack's packages aren't the program's.
fn is_policy_pack(folder: &Path) -> bool {
    let mut files = ["json", "yaml", "yml"].iter().map(|it| folder.join(format!("PulumiPolicy.{it}")));
    files.find_map(|file| file.metadata().ok()).is_some_and(|it| !it.is_dir())
}
