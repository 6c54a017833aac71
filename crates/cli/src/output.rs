//! What the verbs write to standard output.

use std::collections::BTreeSet;
use std::io::{ErrorKind, IsTerminal, Write};

use ferrule_core::Code;
use ferrule_plan::{Decision, Denial, Failure, FailureKind, Gate, Plan, Report, json};
use ferrule_process::stderr;

use crate::args;
use crate::outcome::{Error, Status};

/// Applies the gate to a plan, and prints both.
pub fn gate_and_print(mut plan: Plan, args: &args::Gate, json: bool) -> Result<Status, Error> {
    let gate = Gate { keep: args.keep.clone(), allow: args.allow.clone(), deny: args.deny.clone() };
    let decision = gate.decide(&plan)?;
    plan.warnings.extend(gate.warnings(&plan));
    if let Some(Failure { kind: FailureKind::Preview, message, .. }) = &mut plan.error {
        // The lines after the first are the engine's.
        let (headline, cause) = message.split_at(message.find('\n').unwrap_or(message.len()));
        *message = Code::ProcessFailed.label_once(headline) + cause;
    }
    let report = Report { plan, gate: gate.has_conditions().then(|| decision.clone()) };
    let colour =
        std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    print(&match (json, args.markdown) {
        (true, _) => report.to_json() + "\n",
        (_, true) => report.to_markdown(),
        _ => report.to_text(colour),
    })?;
    if let Some(failure) = &report.error {
        // The Markdown may have only the start of the error, so the job's log gets all of it.
        if args.markdown {
            stderr::lines("error", &report.secrets.mask(&failure.message));
        }
        return Ok(Status::Failure);
    }
    report_denials(&report, &decision);
    Ok(if decision.passed { Status::Success } else { Status::Denied })
}

/// Writes one line to standard error for each kind of step that closed the gate.
fn report_denials(plan: &Plan, decision: &Decision) {
    let subject = if plan.is_preview { "preview" } else { "plan" };
    for outcome in Denial::ALL {
        let findings = decision.stopped.iter().filter(|it| it.outcome == outcome);
        let names = findings.map(|it| format!("`{}`", if it.urn.is_empty() { &it.rule } else { &it.name }));
        let names = plan.secrets.mask_names(&Vec::from_iter(BTreeSet::from_iter(names)).join(", "));
        let verb = if outcome == Denial::Uncertain {
            "can't vouch for".to_owned()
        } else {
            format!("would {outcome}")
        };
        if !names.is_empty() {
            stderr::line("denied", &Code::GateClosed.label(format!("the {subject} {verb} {names}")));
        }
    }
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
