//! Whether the files from which a project's packages are installed list Ferrule.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ferrule_plan::json;

use super::{Finding, Verdict};

const NAME: &str = "ferrule";

/// `effect` ends a sentence about a fresh installation.
pub(super) fn finding(file: &Path, effect: &str, fix: String) -> Finding {
    let problem =
        format!("{} doesn't list Ferrule, so a checkout that is installed from it {effect}", file.display());
    Finding::new("not-locked", Verdict::Yes, problem, fix)
}

/// For the lock file of uv, Poetry, npm, pnpm, Yarn or Bun. Each writes a package's name at the start of a line.
pub(super) fn in_lock(file: &Path) -> bool {
    let is_toml = file.ends_with("uv.lock") || file.ends_with("poetry.lock");
    let names_it = |line: &str| {
        if is_toml {
            return line.trim_end() == r#"name = "ferrule""#;
        }
        let key = line.trim_start().trim_start_matches(['"', '\'', '/']);
        let rest = key.rsplit("node_modules/").next().and_then(|key| key.strip_prefix(NAME));
        // What a manifest only wishes for is written `"ferrule": "…"`.
        rest.is_some_and(|rest| {
            rest.starts_with('@') || rest.starts_with("\": {") || rest.starts_with("\": [")
        })
    };
    json::read_text(file).is_ok_and(|text| text.lines().any(names_it))
}

/// For pip's requirements. `source` is where the installed Ferrule came from, and `installed` has what each installed
/// distribution requires, since another may bring it.
pub(super) fn in_requirements(
    file: &Path,
    source: Option<&str>,
    installed: &BTreeMap<String, Vec<String>>,
) -> bool {
    let mut wanted = Vec::new();
    read_requirements(file, &mut BTreeSet::new(), &mut wanted);
    let is_source = |(folder, line): &(PathBuf, String)| {
        let real = |path: &Path| dunce::canonicalize(path).ok();
        source.is_some_and(|source| {
            let is_that_url =
                line.strip_prefix(source).is_some_and(|rest| rest.is_empty() || rest.starts_with(['@', '#']));
            is_that_url || real(source.as_ref()).is_some_and(|it| Some(it) == real(&folder.join(line)))
        })
    };
    let mut pending = Vec::from_iter(wanted.iter().map(|(_, line)| name_in(line)));
    let mut names = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if names.insert(name.clone()) {
            let needs = installed.iter().filter(|it| name_in(it.0) == name).flat_map(|it| it.1);
            pending.extend(needs.filter(|line| !line.contains("extra ==")).map(|line| name_in(line)));
        }
    }
    names.contains(NAME) || wanted.iter().any(is_source)
}

/// Adds each requirement, with the folder of its file.
fn read_requirements(file: &Path, seen: &mut BTreeSet<PathBuf>, wanted: &mut Vec<(PathBuf, String)>) {
    if !dunce::canonicalize(file).is_ok_and(|file| seen.insert(file)) {
        return;
    }
    let folder = file.parent().unwrap_or(file);
    for line in json::read_text(file).unwrap_or_default().lines() {
        let line = line.split(" #").next().unwrap_or_default().trim();
        if let Some(other) = line.strip_prefix("--requirement").or(line.strip_prefix("-r")) {
            read_requirements(&folder.join(other.trim_start_matches(['=', ' '])), seen, wanted);
        } else if !line.is_empty() && !line.starts_with(['#', '-']) {
            wanted.push((folder.to_owned(), line.to_owned()));
        }
    }
}

/// The distribution that a requirement names, by itself, as an archive or as an egg, in its normal form.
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
