//! What the command writes.

use std::collections::BTreeSet;
use std::io::{ErrorKind, IsTerminal, Write};

use ferrule_core::Code;
use ferrule_core::text::{escape, escape_lines};
use ferrule_plan::{Failure, FailureKind, Gate, Plan, Report};

use crate::{DENIED, FAILURE, SUCCESS, args};

/// Applies the gate, prints the plan and returns the exit status.
pub fn conclude(mut plan: Plan, args: &args::Gate, json: bool) -> Result<i32, String> {
    let gate = Gate { keep: args.keep.clone(), allow: args.allow.clone(), deny: args.deny.clone() };
    let ruling = gate.decide(&plan).map_err(|error| error.to_string())?;
    plan.warnings.extend(gate.warnings(&plan));
    if let Some(Failure { kind: FailureKind::Preview, message, .. }) = &mut plan.error {
        // The lines after the first are the engine's.
        let (headline, cause) = message.split_at(message.find('\n').unwrap_or(message.len()));
        *message = Code::ProcessFailed.label_once(headline) + cause;
    }
    let plan = Report { plan, gate: gate.has_conditions().then(|| ruling.clone()) };
    let colour =
        std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    print(&match (json, args.markdown) {
        (true, _) => plan.to_json() + "\n",
        (_, true) => plan.to_markdown(),
        _ => plan.to_text(colour),
    })?;
    if let Some(failure) = &plan.error {
        // A comment may have only the start, and a job's log should have the rest.
        if args.markdown {
            tell_lines("error", &plan.secrets.mask(&failure.message));
        }
        return Ok(FAILURE);
    }
    for outcome in ["replace", "delete", "update", "create", "uncertain"] {
        let findings = ruling.stopped.iter().filter(|it| it.outcome == outcome);
        let names = findings.map(|it| format!("`{}`", if it.urn.is_empty() { &it.rule } else { &it.name }));
        let names = Vec::from_iter(BTreeSet::from_iter(names)).join(", ");
        let names = plan.secrets.mask_names(&names);
        let verb =
            if outcome == "uncertain" { "can't vouch for".to_owned() } else { format!("would {outcome}") };
        if !names.is_empty() {
            tell(
                "denied",
                &Code::GateClosed.label(format!(
                    "the {} {verb} {names}",
                    if plan.is_preview { "preview" } else { "plan" }
                )),
            );
        }
    }
    Ok(if ruling.passed { SUCCESS } else { DENIED })
}

/// Writes the result. A reader that has gone, as `head` does, has had all that it wanted.
pub fn print(text: &str) -> Result<(), String> {
    let mut out = std::io::stdout();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Code::InvalidFile.label(format!("can't write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes one line to standard error.
pub fn tell(label: &str, message: &str) {
    let _ = writeln!(std::io::stderr(), "{label}: {}", escape(message));
}

/// Writes a traceback or a log message to standard error. Its lines are indented, so that none passes for ours.
pub fn tell_lines(label: &str, message: &str) {
    let _ =
        writeln!(std::io::stderr(), "{label}: {}", escape_lines(message).trim_end().replace('\n', "\n  "));
}
