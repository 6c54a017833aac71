//! Which of a Python program's distributions are provider packages.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use crate::plugin::messages::Package;
use crate::plugin::package::PluginJson;

/// Named like provider packages, but without a plugin.
const NOT_PROVIDERS: [&str; 2] = ["pulumi-esc-sdk", "pulumi-policy"];

/// A distribution in a toolchain's list. Its fields are named as in lock files.
#[derive(Deserialize)]
pub struct Listed {
    pub name: String,
    pub version: Option<String>,
    /// The platforms that it is limited to.
    pub marker: Option<String>,
}

#[derive(Deserialize)]
struct Distribution {
    /// `None` if it lies only in the program's folder, where pip doesn't look.
    version: Option<String>,
    /// Its `pulumi-plugin.json`.
    plugin: Option<PathBuf>,
}

/// What probe.py prints.
#[derive(Deserialize)]
pub struct Installed {
    /// By normalized name.
    distributions: BTreeMap<String, Distribution>,
    /// Whether pip is there, with no setting that changes what it lists.
    has_plain_pip: bool,
}

impl Installed {
    pub fn has(&self, name: &str) -> bool {
        self.distributions.contains_key(name)
    }

    /// What `pip list` would give.
    pub fn pip_list(&self) -> Option<Vec<Listed>> {
        let seen = self.distributions.iter().filter(|(_, it)| it.version.is_some());
        let listed =
            seen.map(|(name, it)| Listed { name: name.clone(), version: it.version.clone(), marker: None });
        self.has_plain_pip.then(|| listed.collect())
    }

    /// The plugins that the `listed` distributions need, in order of name. `None` if one is for the stock host to judge.
    pub fn providers(&self, listed: &[Listed]) -> Option<Vec<Package>> {
        let mut packages = Vec::new();
        for Listed { name, version, marker } in listed {
            let name = normalize(name);
            let short_name = name.strip_prefix("pulumi-");
            let plugin = match self.distributions.get(&name).and_then(|it| it.plugin.as_ref()) {
                _ if NOT_PROVIDERS.contains(&&*name) => continue,
                Some(file) => match serde_json::from_slice(&std::fs::read(file).ok()?).ok()? {
                    PluginJson { resource: false, .. } => continue,
                    plugin => plugin,
                },
                None if short_name.is_some() => PluginJson::default(),
                None => continue,
            };
            if marker.is_some() {
                return None;
            }
            let version = version.as_deref().filter(|it| is_plain_release(it));
            packages.push(plugin.into_package(short_name.or(Some(&name)), version)?);
        }
        packages.sort_by(|a, b| a.name.cmp(&b.name));
        Some(packages)
    }
}

/// A name in lower case, with one hyphen for each run of separators.
fn normalize(name: &str) -> String {
    Vec::from_iter(name.to_lowercase().split(['-', '_', '.']).filter(|word| !word.is_empty())).join("-")
}

/// Whether a version is spelled alike in Python and as a plugin's version, as `1.20.0` is.
fn is_plain_release(version: &str) -> bool {
    let is_number = |part: &str| part.parse::<u64>().is_ok_and(|number| number.to_string() == part);
    version.split('.').count() == 3 && version.split('.').all(is_number)
}
