//! A plan as text for a terminal.

use std::collections::HashSet;
use std::fmt::Write;

use ferrule_core::text::{escape, escape_lines};

use crate::gate::Decision;
use crate::steps::{FailureKind, Op, Plan};
use crate::uncertainty::UNCERTAIN;

const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";
const MAGENTA: &str = "35";
const BOLD: &str = "1";
const DIM: &str = "2";

fn style(op: Op) -> (&'static str, &'static str) {
    match op {
        Op::Same => ("", DIM),
        Op::Create => ("+", GREEN),
        Op::Update => ("~", YELLOW),
        Op::CreateReplacement => ("++", MAGENTA),
        Op::Replace => ("+-", MAGENTA),
        Op::DeleteReplaced => ("--", RED),
        Op::Delete => ("-", RED),
        Op::Read | Op::ReadReplacement => (">", DIM),
        Op::Discard | Op::DiscardReplaced => ("<", DIM),
        Op::Import | Op::ImportReplacement => ("=", GREEN),
    }
}

pub fn to_text(plan: &Plan, gate: Option<&Decision>, colour: bool) -> String {
    let paint = |code: &str, text: &str| {
        if colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
    };
    let mut text = String::new();
    let mut seen = HashSet::with_capacity(plan.steps.len());
    for step in plan.steps.iter().filter(|step| step.op != Op::Same || !step.reasons.is_empty()) {
        let (sign, code) = style(step.op);
        let op = paint(code, &format!("{sign:>2} {:<18}", step.op));
        let _ = writeln!(text, "{op} {} ({})", paint(BOLD, &escape(&step.name)), escape(&step.type_token));
        for reason in step.reasons.iter().filter(|reason| seen.insert((&step.urn, *reason))) {
            let line = escape(reason);
            let _ = writeln!(
                text,
                "     {}",
                if line.starts_with(UNCERTAIN) { paint(YELLOW, &line) } else { line.into_owned() }
            );
        }
        for change in &step.values {
            let _ = writeln!(text, "       {}", escape(&change.to_string()));
        }
    }
    let warnings = plan.warnings.iter().map(|message| (YELLOW, "warning:", escape(message)));
    let notes = plan.notes.iter().map(|message| (DIM, "note:", escape(message)));
    let error = plan.error.iter().map(|failure| {
        let has_lines = plan.is_preview || failure.kind == FailureKind::Program;
        (RED, "error:", if has_lines { escape_lines(&failure.message) } else { escape(&failure.message) })
    });
    for (index, (code, label, message)) in warnings.chain(notes).chain(error).enumerate() {
        let gap = if index == 0 && !text.is_empty() { "\n" } else { "" };
        let _ = writeln!(text, "{gap}{} {}", paint(code, label), message.trim_end().replace('\n', "\n  "));
    }
    let gap = if text.is_empty() { "" } else { "\n" };
    let _ = writeln!(text, "{gap}{}", paint(BOLD, &summary(plan)));
    if let Some(decision) = gate {
        text.push('\n');
        let stopped = decision.stopped.iter().map(|finding| (RED, "stopped:", finding));
        for (code, label, finding) in
            decision.allowed.iter().map(|it| (YELLOW, "allowed:", it)).chain(stopped)
        {
            let _ = writeln!(text, "{} {}", paint(code, label), escape(&finding.headline()));
            for line in finding.details() {
                let _ = writeln!(text, "     {}", escape(&line));
            }
        }
        let _ = writeln!(text, "{}", paint(if decision.passed { GREEN } else { RED }, &decision.summary()));
    }
    text
}

pub fn summary(plan: &Plan) -> String {
    let count =
        |op| plan.steps.iter().filter(|step| step.op == op || op == Op::Delete && step.is_final).count();
    let mut summary = format!(
        "{}{}: {} to create, {} to update, {} to replace, {} to delete, {} unchanged",
        if plan.is_preview { "Preview" } else { "Plan" },
        if plan.error.is_some() { ", up to the error" } else { "" },
        count(Op::Create),
        count(Op::Update),
        count(Op::Replace),
        count(Op::Delete),
        plan.steps.iter().filter(|step| step.op == Op::Same && step.loses.is_empty()).count(),
    );
    let uncertain = plan.steps.iter().filter(|step| step.may_replace).count();
    let unprotected = plan.steps.iter().filter(|step| !step.loses.is_empty()).count();
    for (number, what) in [
        (count(Op::Import), "to import"),
        (unprotected, "to unprotect"),
        (uncertain, "may still be replaced"),
    ] {
        if number > 0 {
            let _ = write!(summary, ", {number} {what}");
        }
    }
    summary + "."
}
