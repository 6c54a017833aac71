//! Parses the command line, and runs the verb.

use std::io::Write;

use clap::Parser;
use ferrule_core::Code;
use ferrule_core::text::escape_lines;
use ferrule_process::{interrupts, on_large_stack, stderr};
use ferrule_project::Host;

use crate::args::Command;
use crate::outcome::{Error, Status};
use crate::{doctor, drift, inspect, output, plan, preview, refactor, up};

/// Runs the command with `args`, which don't include its own name, and returns the exit status. It blocks, writes to the
/// process's standard output and error, and takes over the process's interrupts.
pub fn run(args: Vec<String>, host: Host) -> i32 {
    if args.first().is_some_and(|first| first == ferrule_host::VERB) {
        return ferrule_host::serve(&args[1..]);
    }
    let outcome = match Command::try_parse_from(std::iter::once("ferrule".to_owned()).chain(args)) {
        Ok(command) => run_verb(&command, &host),
        Err(error) if error.use_stderr() => Ok(report_usage(&error.to_string())),
        Err(help) => output::print(&help.to_string()).map(|()| Status::Success),
    };
    let status = outcome.unwrap_or_else(|error| {
        stderr::line("error", &Code::InvalidArgument.label_once(&error.to_string()));
        Status::Usage
    });
    status as i32
}

fn run_verb(command: &Command, host: &Host) -> Result<Status, Error> {
    interrupts::install();
    let outcome = on_large_stack(|| match command {
        Command::Inspect(args) => inspect::run(args, host),
        Command::Plan(args) => plan::run(args, host),
        Command::Preview(args) => preview::run(args, host),
        Command::Up(args) => up::run(args, host),
        Command::Drift(args) => drift::run(args, host),
        Command::Refactor(args) => refactor::run(args, host),
        Command::Doctor(args) => doctor::run(args, host),
    });
    // An interrupted preview or deployment has been reported as a failed one.
    if !matches!(command, Command::Preview(_) | Command::Up(_)) {
        interrupts::end_if_received();
    }
    outcome.unwrap_or_else(|error| {
        stderr::line("error", &error.to_string());
        Ok(Status::Failure)
    })
}

/// Prints clap's message, with a code after its first paragraph. Without arguments, the message is only the help.
fn report_usage(message: &str) -> Status {
    let (cause, usage) = message.split_once("\n\n").unwrap_or((message, ""));
    let cause =
        if cause.starts_with("error") { Code::InvalidArgument.label(cause) } else { cause.to_owned() };
    let _ = write!(std::io::stderr(), "{}", escape_lines(&format!("{cause}\n\n{usage}")));
    Status::Usage
}
