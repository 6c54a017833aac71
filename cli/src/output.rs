//! What the command writes.

use std::io::{ErrorKind, Write};

use ferrule_core::text::{inert, inert_lines};

/// Writes the result. A reader that has gone, as `head` does, has had all that it wanted.
pub fn print(text: &str) -> Result<(), String> {
    let mut out = std::io::stdout();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("can't write the output: {error}"))
        }
        _ => Ok(()),
    }
}

/// Writes one line to standard error.
pub fn tell(label: &str, message: &str) {
    let _ = writeln!(std::io::stderr(), "{label}: {}", inert(message));
}

/// Writes a traceback or a log message to standard error. Its lines are indented, so that none passes for ours.
pub fn tell_lines(label: &str, message: &str) {
    let _ = writeln!(std::io::stderr(), "{label}: {}", inert_lines(message).trim_end().replace('\n', "\n  "));
}
