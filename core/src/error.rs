//! The one error type that crosses into the bindings.

use std::fmt::Display;
use std::sync::Arc;

use crate::text;

/// What went wrong, so that each binding can pick its language's exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// An option has the wrong type or an unknown name.
    Type,
    /// A value can't be sent or read.
    Value,
    /// The connected engine lacks a feature that the program uses.
    Unsupported,
    /// The engine or a provider refused a request.
    Engine,
    /// The engine can't be reached any more.
    Unavailable,
    /// Strict mode turned a warning into an error.
    Strict,
    /// The run can't complete: an input never settled, or resources wait for each other.
    Stalled,
    /// The runtime was used in a way that it doesn't allow, such as after a fork.
    Usage,
    /// A fault in Ferrule.
    Internal,
}

/// A failure with a message for the user. Cloning is cheap, since a failure reaches every dependent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Arc<str>,
    attributed: bool,
}

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Makes an error of one line, in which users' text can't act on a terminal. The message must hold no secret.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: text::inert(&message.to_string()).into(), attributed: false }
    }

    /// Makes an error that keeps its lines, from a traceback or from what the engine said.
    pub fn quoting(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: text::inert_lines(&message.to_string()).into(), attributed: false }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The message for the user.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Says where the failure happened, in front of the message.
    pub fn within(self, place: impl Display) -> Self {
        Self::quoting(self.kind, format_args!("{}: {}", text::inert(&place.to_string()), self.message))
    }

    /// Names the resource or call that failed. A failure that passes on to dependents keeps naming its origin.
    pub fn of(self, subject: impl Display) -> Self {
        if self.attributed { self } else { Self { attributed: true, ..self.within(subject) } }
    }
}
