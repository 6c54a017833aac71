//! Ferrule's warnings and errors: their codes, and the level that a stack gives each.

mod codes;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

pub use codes::Code;

use crate::spelling::{Tolerance, nearest, normalized};
use crate::{Error, Result};

/// What happens when a diagnostic applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Nothing.
    Allow,
    /// A warning that `ferrule:strict` leaves as it is, since a correct program can cause it.
    Notice,
    /// A warning.
    Warn,
    /// The run fails, and the resource isn't registered.
    Error,
}

impl Level {
    /// Its name in `ferrule:checks` and in the manual.
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Notice => "notice",
            Self::Warn => "warn",
            Self::Error => "error",
        }
    }
}

impl Code {
    /// Finds a code by its name, in any letter case and with `_` or nothing for `-`.
    pub fn find(name: &str) -> Option<Self> {
        let name = normalized(name);
        Self::ALL.iter().copied().find(|code| normalized(code.name()) == name)
    }

    /// As [`label`](Self::label), unless a line of the message ends with a code already.
    pub fn label_once(self, message: &str) -> String {
        let code_of = |line: &str| Self::find(line.trim_end().strip_suffix(']')?.rsplit_once(" [")?.1);
        if message.lines().any(|line| code_of(line).is_some()) {
            message.to_owned()
        } else {
            self.label(message.trim_end())
        }
    }

    /// A message as it is printed, with this code after it. Other people's messages are passed on as they are.
    pub fn label(self, message: impl Display) -> String {
        match self {
            Self::EngineError | Self::AlreadyReported | Self::ProgramError => message.to_string(),
            _ => format!("{message} [{self}]"),
        }
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One finding about a program, which becomes a warning or an error according to its code's level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What kind of finding it is.
    pub code: Code,
    /// What is wrong and what to do, without the resource's name.
    pub text: String,
}

impl Diagnostic {
    /// Makes a diagnostic. The text must hold no secret.
    pub fn new(code: Code, text: impl Into<String>) -> Self {
        Self { code, text: text.into() }
    }

    /// A diagnostic that has nothing to add to its code's own cause and fix.
    pub fn of(code: Code) -> Self {
        Self::new(code, format!("{} {}", code.cause(), code.fix().trim_end_matches('.')))
    }
}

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
