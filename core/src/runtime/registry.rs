//! Chooses among the versions of a provider package that a program has loaded.

use semver::Version;

/// The place of the version that should represent a resource made by version `wanted`: the newest one that is
/// compatible. A version that is missing or malformed is compatible with all.
pub fn best_version(wanted: &str, loaded: &[&str]) -> Option<usize> {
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
    fn the_newest_of_the_same_major_version_wins() {
        let loaded = ["1.2.0", "2.0.0", "1.4.1"];
        assert_eq!(
            ["1.3.0", "", "1.5.0"].map(|wanted| best_version(wanted, &loaded)),
            [Some(2), Some(1), None]
        );
    }
}
