//! The one error type that crosses into the bindings.

use std::fmt::Display;
use std::sync::Arc;

use super::codes::Code;
use crate::text;

/// A failure with a message for the user. Cloning is cheap, since a failure reaches every dependent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    code: Code,
    message: Arc<str>,
    /// Whether the message already names the resource or call that failed.
    attributed: bool,
}

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Makes an error of one line, in which users' text can't act on a terminal. The message must hold no secret.
    pub fn new(code: Code, message: impl Display) -> Self {
        Self { code, message: code.label(text::escape(&message.to_string())).into(), attributed: false }
    }

    /// Makes an error that keeps its lines, from a traceback or from what the engine said.
    pub fn quoting(code: Code, message: impl Display) -> Self {
        Self { code, message: code.label(text::escape_lines(&message.to_string())).into(), attributed: false }
    }

    /// What went wrong. Each binding picks its language's exception by it.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The message for the user, which ends with the code.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Says where the failure happened, in front of the message.
    pub fn within(self, place: impl Display) -> Self {
        Self { message: format!("{}: {}", text::escape(&place.to_string()), self.message).into(), ..self }
    }

    /// Names the resource or call that failed. A failure that passes on to dependents keeps naming its origin.
    pub fn of(self, subject: impl Display) -> Self {
        if self.attributed { self } else { Self { attributed: true, ..self.within(subject) } }
    }

    /// Adds another error on a line of its own.
    pub(crate) fn and(self, other: Self) -> Self {
        Self { message: format!("{}\n{}", self.message, other.message).into(), ..self }
    }
}
