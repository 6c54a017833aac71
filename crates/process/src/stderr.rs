//! Messages on standard error, with control characters escaped. A failed write is ignored.

use std::io::{Write, stderr};

use ferrule_core::text::{escape, escape_lines};

/// Writes `label: message` on one line.
pub fn line(label: &str, message: &str) {
    let _ = writeln!(stderr(), "{label}: {}", escape(message));
}

/// Writes a traceback or a log message. Later lines are indented, so that none can be mistaken for one of Ferrule's.
pub fn lines(label: &str, message: &str) {
    let _ = writeln!(stderr(), "{label}: {}", escape_lines(message).trim_end().replace('\n', "\n  "));
}
