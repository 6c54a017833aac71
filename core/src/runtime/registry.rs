//! Finds the class for a resource type, among the provider packages that a program has loaded.

use std::collections::HashMap;

use semver::Version;

use crate::urn::PROVIDER_PREFIX;

/// What provider packages have registered. `T` is the binding's handle on each entry.
#[derive(Debug)]
pub struct Registry<T> {
    /// By package and module, each with its version. A package's providers are under no module.
    entries: HashMap<Key, Vec<(String, T)>>,
}

type Key = (String, Option<String>);

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self { entries: HashMap::new() }
    }
}

impl<T> Registry<T> {
    /// Adds a module's entry or, without `module`, the package's own. An empty version fits any.
    pub fn add(&mut self, package: &str, module: Option<&str>, version: &str, entry: T) {
        let key = (package.to_owned(), module.map(str::to_owned));
        self.entries.entry(key).or_default().push((version.to_owned(), entry));
    }

    /// Whether an entry of this version, or one without a version, is registered already.
    pub fn has(&self, package: &str, module: Option<&str>, version: &str) -> bool {
        let mut versions = self.loaded(package, module).iter().map(|(version, _)| version);
        versions.any(|other| other == version || other.is_empty() || version.is_empty())
    }

    /// The newest entry that is compatible with version `wanted`.
    pub fn best(&self, package: &str, module: Option<&str>, wanted: &str) -> Option<&T> {
        let loaded = self.loaded(package, module);
        let versions = Vec::from_iter(loaded.iter().map(|(version, _)| version.as_str()));
        best_version(wanted, &versions).map(|place| &loaded[place].1)
    }

    /// The best entry for a type, and whether it is a package's own, which makes providers.
    pub fn for_type(&self, type_token: &str, wanted: &str) -> Option<(&T, bool)> {
        if let Some(package) = type_token.strip_prefix(PROVIDER_PREFIX) {
            return Some((self.best(package, None, wanted)?, true));
        }
        let mut parts = type_token.split(':');
        Some((self.best(parts.next()?, Some(parts.next().unwrap_or("")), wanted)?, false))
    }

    fn loaded(&self, package: &str, module: Option<&str>) -> &[(String, T)] {
        self.entries.get(&(package.to_owned(), module.map(str::to_owned))).map_or(&[], Vec::as_slice)
    }
}

/// The index of the newest loaded version that is compatible with `wanted`. A missing or malformed version is
/// compatible with all.
fn best_version(wanted: &str, loaded: &[&str]) -> Option<usize> {
    let wanted = Version::parse(wanted).ok();
    let fits = |have: &Version, want: &Version| have.major == want.major && have >= want;
    let versions = loaded.iter().map(|version| Version::parse(version).ok()).enumerate();
    let compatible =
        versions.filter(|(_, have)| have.as_ref().zip(wanted.as_ref()).is_none_or(|(a, b)| fits(a, b)));
    compatible.rev().max_by(|(_, a), (_, b)| a.cmp(b)).map(|(place, _)| place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_leads_to_its_module_or_for_a_provider_to_its_package() {
        let mut registry = Registry::default();
        registry.add("aws", Some("s3/bucket"), "7.1.0", "module");
        registry.add("aws", None, "", "package");
        assert_eq!(registry.for_type("aws:s3/bucket:Bucket", "7.0.0"), Some((&"module", false)));
        assert_eq!(registry.for_type("aws:s3/bucket:Bucket", "6.0.0"), None);
        assert_eq!(registry.for_type("pulumi:providers:aws", "6.0.0"), Some((&"package", true)));
        assert_eq!(
            ["7.1.0", "7.2.0", ""].map(|version| registry.has("aws", Some("s3/bucket"), version)),
            [true, false, true]
        );
    }

    #[test]
    fn the_newest_of_the_same_major_version_wins() {
        let loaded = ["1.2.0", "2.0.0", "1.4.1"];
        assert_eq!(
            ["1.3.0", "", "1.5.0"].map(|wanted| best_version(wanted, &loaded)),
            [Some(2), Some(1), None]
        );
    }
}
