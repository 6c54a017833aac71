//! The level that a stack gives each code.

use std::collections::BTreeMap;

use super::Diagnostic;
use super::codes::{Code, Level};
use super::error::{Error, Result};
use crate::spelling::{Tolerance, nearest, normalized};

/// The level of each code in one stack, from `ferrule:checks` and `ferrule:strict`.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    chosen: BTreeMap<Code, Level>,
    strict: bool,
}

impl Levels {
    /// Reads the value of `ferrule:checks`, which is a JSON object.
    pub fn new(checks: Option<&str>, strict: bool) -> Result<Self> {
        let invalid =
            |problem: String| Error::new(Code::InvalidSetting, format_args!("ferrule:checks {problem}"));
        let entries: BTreeMap<String, serde_json::Value> = serde_json::from_str(checks.unwrap_or("{}"))
            .map_err(|_| {
                invalid(
                    "must be a map from codes to allow, warn or error; set one with \
                     `pulumi config set --path ferrule:checks.unknown-path error`"
                        .to_owned(),
                )
            })?;
        let mut chosen = BTreeMap::new();
        for (name, value) in entries {
            let code = Code::find(&name).ok_or_else(|| {
                let meant = nearest(&name, Code::ALL.iter().map(|code| code.name()), Tolerance::Loose);
                let advice =
                    meant.map_or("the manual lists them".to_owned(), |it| format!("did you mean `{it}`?"));
                invalid(format!("has `{name}`, which is not a diagnostic code; {advice}"))
            })?;
            let is_named =
                |level: &Level| value.as_str().is_some_and(|text| normalized(text) == level.name());
            let level = [Level::Allow, Level::Warn, Level::Error].into_iter().find(is_named);
            let level = level.ok_or_else(|| invalid(format!("must give `{code}` allow, warn or error")))?;
            if !code.is_configurable() && code.default_level() != Level::Error {
                return Err(invalid(format!("can't set `{code}`, which only the `ferrule` command gives")));
            }
            if level != Level::Error && !code.is_configurable() {
                return Err(invalid(format!("can't lower `{code}`, since a run can't go on after it")));
            }
            if chosen.insert(code, level).is_some_and(|other| other != level) {
                return Err(invalid(format!("gives `{code}` two levels")));
            }
        }
        Ok(Self { chosen, strict })
    }

    /// The level of one code.
    pub fn get(&self, code: Code) -> Level {
        match self.before_strict(code) {
            Level::Warn if self.strict => Level::Error,
            level => level,
        }
    }

    fn before_strict(&self, code: Code) -> Level {
        self.chosen.get(&code).copied().unwrap_or(code.default_level())
    }

    /// The error for those of `diagnostics` whose level is `error`, if there are any.
    pub fn error(&self, diagnostics: &[Diagnostic]) -> Option<Error> {
        let errors = diagnostics.iter().filter(|it| self.get(it.code) == Level::Error);
        let errors = errors.map(|Diagnostic { code, text }| {
            let why = match self.before_strict(*code) {
                Level::Warn => " (ferrule:strict is on)".to_owned(),
                _ if code.is_configurable() && !self.chosen.contains_key(code) => {
                    format!(" (to go on anyway, set ferrule:checks.{code} to warn)")
                }
                _ => String::new(),
            };
            Error::new(*code, format_args!("{text}{why}"))
        });
        errors.reduce(Error::and)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checks_change_a_level_and_strict_raises_every_warning() {
        let checks = r#"{"Unknown_Option": "Warn", "unknown-path": "allow", "late-transformation": "error"}"#;
        let codes = [Code::UnknownOption, Code::UnknownPath, Code::LateTransformation, Code::LossyValue];
        let levels = |strict| codes.map(|code| Levels::new(Some(checks), strict).unwrap().get(code).name());
        assert_eq!(levels(false), ["warn", "allow", "error", "warn"]);
        assert_eq!(levels(true), ["error", "allow", "error", "error"]);
        assert_eq!(Levels::new(None, true).unwrap().get(Code::StillWaiting), Level::Notice);
    }

    #[test]
    fn a_wrong_entry_says_what_is_wrong() {
        for (checks, problem) in [
            (r#"{"unknown-paht": "warn"}"#, "did you mean `unknown-path`?"),
            (r#"{"unknown-path": false}"#, "allow, warn or error"),
            (r#"{"deadlock": "allow"}"#, "can't lower `deadlock`"),
            (r#"{"unknown-path": "warn", "unknown_path": "error"}"#, "two levels"),
            (r#"["unknown-path"]"#, "must be a map"),
        ] {
            let error = Levels::new(Some(checks), false).unwrap_err();
            assert!(error.code() == Code::InvalidSetting && error.message().contains(problem), "{error}");
        }
    }

    #[test]
    fn every_code_has_a_name_of_its_own() {
        assert!(Code::ALL.iter().all(|code| Code::find(code.name()) == Some(*code)));
    }
}
