//! The official SDKs that Ferrule follows, and what it says about anything newer.

use std::fmt::Display;

use crate::dialect::Dialect;
use crate::{Code, Error};

/// The newest `pulumi` on PyPI that Ferrule has been compared with.
pub const PYTHON: &str = "3.272.0";
/// The newest `@pulumi/pulumi` that Ferrule has been compared with.
pub const NODE: &str = "3.280.0";

fn followed(dialect: &Dialect) -> (&'static str, &'static str) {
    if *dialect == Dialect::NODE { ("@pulumi/pulumi", NODE) } else { ("pulumi", PYTHON) }
}

/// Whether the `installed` official SDK is newer than the one that Ferrule follows. An unreadable version counts as newer.
pub fn is_newer(installed: &str, dialect: &Dialect) -> bool {
    let release = |version: &str| -> Option<[u64; 3]> {
        let mut numbers = version.split(|c: char| !c.is_ascii_digit()).map(|number| number.parse().ok());
        Some([numbers.next()??, numbers.next()??, numbers.next()??])
    };
    release(installed).is_none_or(|installed| Some(installed) > release(followed(dialect).1))
}

/// The error for a name, option or argument that Ferrule lacks. `what` names it, as in "the option `retries`".
/// `installed` is the version of the official package beside Ferrule, if there is one.
pub fn unknown(what: impl Display, dialect: &Dialect, installed: Option<&str>) -> Error {
    let (package, known) = followed(dialect);
    let installed = installed.unwrap_or("none");
    Error::new(
        Code::Unsupported,
        format_args!(
            "Ferrule {} does not have {what}. It follows {package} {known}, and {installed} is installed. \
             Update Ferrule, or set FERRULE=off to run with the official SDK",
            crate::VERSION
        ),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_release_or_an_unreadable_version_is_newer() {
        for (dialect, known) in [(Dialect::PYTHON, PYTHON), (Dialect::NODE, NODE)] {
            let patch = format!("{}.99", known.rsplit_once('.').unwrap().0);
            let versions = [known, &format!("{known}-alpha.1"), "3.9.0", &patch, "4.0.0a1", "dev"];
            assert_eq!(versions.map(|it| is_newer(it, &dialect)), [false, false, false, true, true, true]);
        }
    }

    #[test]
    fn the_message_has_the_name_both_versions_and_the_way_back() {
        let error = unknown("the option `retries`", &Dialect::NODE, Some("3.300.0"));
        for part in ["`retries`", NODE, "3.300.0", "FERRULE=off"] {
            assert!(error.message().contains(part), "{error}");
        }
    }
}
