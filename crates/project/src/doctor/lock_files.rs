//! Whether the files from which a project's packages are installed list Ferrule.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ferrule_plan::json;

use super::finding::Finding;

const NAME: &str = "ferrule";

/// `effect` says what happens to a fresh installation.
pub fn not_locked(file: &Path, effect: &str, fix: String) -> Finding {
    let problem =
        format!("{} doesn't list Ferrule, so a project that is installed from it {effect}", file.display());
    Finding::new("not-locked", problem, fix)
}

/// For the lock file of uv or Poetry.
pub fn in_python_lock(file: &Path) -> bool {
    let lock: toml::Table = json::read_text(file).ok().and_then(|text| text.parse().ok()).unwrap_or_default();
    let mut packages = lock.get("package").and_then(toml::Value::as_array).into_iter().flatten();
    packages.any(|package| package.get("name").and_then(toml::Value::as_str) == Some(NAME))
}

/// For the lock file of npm, pnpm, Yarn or Bun. They have four formats, two of which no library reads, but each writes an
/// installed package's name at the start of a line.
pub fn in_node_lock(file: &Path) -> bool {
    let lists_ferrule = |line: &str| {
        let key = line.trim_start().trim_start_matches(['"', '\'', '/']);
        let rest = key.rsplit("node_modules/").next().and_then(|key| key.strip_prefix(NAME));
        // A dependency that is only declared is written `"ferrule": "…"`, and doesn't count.
        rest.is_some_and(|rest| ["@", "\": {", "\": ["].iter().any(|next| rest.starts_with(next)))
    };
    json::read_text(file).is_ok_and(|text| text.lines().any(lists_ferrule))
}

/// For pip's requirements. `source` is where the installed Ferrule came from, and `installed` has what each installed
/// distribution requires, since Ferrule may be an indirect dependency.
pub fn in_requirements(file: &Path, source: Option<&str>, installed: &BTreeMap<String, Vec<String>>) -> bool {
    let mut listed = Vec::new();
    read_requirements(file, &mut BTreeSet::new(), &mut listed);
    let is_source = |(folder, line): &(PathBuf, String)| {
        let real = |path: &Path| dunce::canonicalize(path).ok();
        source.is_some_and(|source| {
            let is_that_url =
                line.strip_prefix(source).is_some_and(|rest| rest.is_empty() || rest.starts_with(['@', '#']));
            is_that_url || real(source.as_ref()).is_some_and(|it| Some(it) == real(&folder.join(line)))
        })
    };
    let mut pending = Vec::from_iter(listed.iter().map(|(_, line)| name_in(line)));
    let mut names = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if names.insert(name.clone()) {
            let needs = installed.iter().filter(|it| name_in(it.0) == name).flat_map(|it| it.1);
            pending.extend(needs.filter(|line| !line.contains("extra ==")).map(|line| name_in(line)));
        }
    }
    names.contains(NAME) || listed.iter().any(is_source)
}

/// Adds each requirement, with the folder of its file.
fn read_requirements(file: &Path, seen: &mut BTreeSet<PathBuf>, listed: &mut Vec<(PathBuf, String)>) {
    if !dunce::canonicalize(file).is_ok_and(|file| seen.insert(file)) {
        return;
    }
    let folder = file.parent().unwrap_or(file);
    for line in json::read_text(file).unwrap_or_default().lines() {
        let line = line.split(" #").next().unwrap_or_default().trim();
        if let Some(other) = line.strip_prefix("--requirement").or(line.strip_prefix("-r")) {
            read_requirements(&folder.join(other.trim_start_matches(['=', ' '])), seen, listed);
        } else if !line.is_empty() && !line.starts_with(['#', '-']) {
            listed.push((folder.to_owned(), line.to_owned()));
        }
    }
}

/// The normalized name of a requirement's distribution, whether it is given as a name, an archive or an `#egg=`.
fn name_in(line: &str) -> String {
    let first = line.split([' ', ';']).next().unwrap_or_default();
    let place = first.split('#').next().unwrap_or_default();
    let name = if let Some((_, egg)) = first.split_once("egg=") {
        egg
    } else if place.ends_with(".whl") || place.ends_with(".tar.gz") {
        let named = place.split_once('@').map(|it| it.0).filter(|name| !name.contains([':', '/', '\\']));
        named.or(place.rsplit(['/', '\\']).next().and_then(|file| file.split('-').next())).unwrap_or_default()
    } else {
        first
    };
    let end = name.find(|it: char| !it.is_alphanumeric() && !"-_./".contains(it)).unwrap_or(name.len());
    name[..end].to_lowercase().replace(['_', '.'], "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_python_lock_counts_only_a_package_of_that_name() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let lists = |text| std::fs::write(&file, text).is_ok() && in_python_lock(file.path());
        assert!(lists("[[package]]\nname = 'other'\n[[package]]\nname='ferrule'"));
        assert!(!lists("[[package]]\nname = \"other\"\n[package.source]\nname = \"ferrule\""));
    }

    #[test]
    fn a_requirement_names_ferrule_in_any_of_pips_forms_and_no_other_does() {
        let ours = [
            "Ferrule",
            "ferrule==0.1.0 \\",
            "ferrule[x]>=0.1; python_version > '3'",
            "ferrule @ git+https://example.com/sdk.git",
            "ferrule@https://example.com/sdk.whl",
            "./vendor/ferrule-0.1.0-cp310-abi3-linux_x86_64.whl",
            "https://me@example.com/ferrule-0.1.0.tar.gz#sha256=00",
            "git+https://example.com/sdk.git#egg=ferrule",
        ];
        let others =
            ["ferrule-extras", "ferrule/other", "ferrule_x-1.0-py3-none-any.whl", "x @ file:///ferrule", ""];
        assert_eq!(ours.map(name_in), [NAME; 8]);
        assert!(!others.map(name_in).contains(&NAME.to_owned()));
    }
}
