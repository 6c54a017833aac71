//! Applies the gate to a plan, and turns its decision into messages and an exit status.

use std::collections::BTreeSet;

use ferrule_core::Code;
use ferrule_plan::{Decision, Denial, Gate, Outcome, Plan, Report};
use ferrule_process::stderr;

use crate::outcome::{Error, Status};
use crate::{args, output};

/// Applies the gate to a plan, and prints both.
pub fn gate_and_print(mut plan: Plan, args: &args::Gate, json: bool) -> Result<Status, Error> {
    if args.show_values {
        ferrule_plan::add_values(&mut plan);
    }
    let (mut report, decision) = judge(plan, &args.to_gate())?;
    if decision.ignores_protect && decision.passed {
        let note = "`pulumi up` refuses to destroy a protected resource; deploy with `ferrule up` and the same approval";
        report.plan.notes.push(note.to_owned());
    }
    output::print_report(&report, args.markdown, json)?;
    Ok(conclude(&report, &decision, args.markdown))
}

pub fn judge(mut plan: Plan, gate: &Gate) -> Result<(Report, Decision), Error> {
    let decision = gate.decide(&plan)?;
    plan.warnings.extend(gate.warnings(&plan));
    if let Some(failure) = plan.error.as_mut().filter(|_| plan.is_preview) {
        // The lines after the first are the engine's.
        let (headline, cause) =
            failure.message.split_at(failure.message.find('\n').unwrap_or(failure.message.len()));
        failure.message = Code::ProcessFailed.label_once(headline) + cause;
    }
    let shown = (gate.applies_to(&plan) || !decision.stopped.is_empty()).then(|| decision.clone());
    Ok((Report::new(plan, shown), decision))
}

/// Says on standard error what has closed the gate. With `logs_error`, the plan's error is written there too.
pub fn conclude(report: &Report, decision: &Decision, logs_error: bool) -> Status {
    // Markdown may have only the start of the error, so the job's log gets all of it.
    if let Some(failure) = report.error.as_ref().filter(|_| logs_error) {
        stderr::lines("error", &report.secrets.mask(&failure.message));
    }
    report_denials(report, decision);
    match &report.error {
        Some(failure) if !failure.is_refusal() => Status::Failure,
        None if decision.passed => Status::Success,
        _ => Status::Denied,
    }
}

/// Writes one line for each kind of step that closed the gate.
fn report_denials(plan: &Plan, decision: &Decision) {
    let subject = if plan.is_preview { "preview" } else { "plan" };
    let outcomes =
        Denial::ALL.map(Outcome::Step).into_iter().chain([Outcome::Unprotect, Outcome::SameObject]);
    for outcome in outcomes {
        let findings = decision.stopped.iter().filter(|it| it.outcome == outcome);
        let names = findings.map(|it| format!("`{}`", if it.urn.is_empty() { &it.rule } else { &it.name }));
        let names = plan.secrets.mask_names(&Vec::from_iter(BTreeSet::from_iter(names)).join(", "));
        let (code, verb) = match outcome {
            Outcome::SameObject => (Code::SameObject, "would lose the object of".to_owned()),
            Outcome::Step(Denial::Uncertain) => (Code::GateClosed, "can't vouch for".to_owned()),
            _ => (Code::GateClosed, format!("would {outcome}")),
        };
        if !names.is_empty() {
            stderr::line("denied", &code.label(format!("the {subject} {verb} {names}")));
        }
    }
}
