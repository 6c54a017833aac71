//! Ferrule's warnings and errors: their codes, and the level that a stack gives each.

mod codes;
mod error;
mod levels;

pub use codes::{Code, Level};
pub use error::{Error, Result};
pub use levels::Levels;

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
