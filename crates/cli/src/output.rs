//! What the verbs write to standard output.

use std::io::{ErrorKind, IsTerminal, Write};

use ferrule_plan::{Report, json};

use crate::outcome::Error;

pub fn print_report(report: &Report, markdown: bool, json: bool) -> Result<(), Error> {
    let colour =
        std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    print(&match (json, markdown) {
        (true, _) => report.to_json() + "\n",
        (_, true) => report.to_markdown(),
        _ => report.to_text(colour),
    })
}

pub fn print_json(document: &serde_json::Value) -> Result<(), Error> {
    print(&json::escape(&format!("{document:#}\n")))
}

/// A closed pipe is no error: a reader such as `head` has had all that it wanted.
pub fn print(text: &str) -> Result<(), Error> {
    // anstream makes the colours work in a Windows console.
    let mut out = anstream::AutoStream::always(std::io::stdout());
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::Output(error)),
        _ => Ok(()),
    }
}
