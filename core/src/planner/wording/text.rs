//! A plan as text and as JSON.

use std::collections::HashSet;
use std::fmt::Write;

use super::doubts::UNCERTAIN;
use crate::embedded::json;
use crate::planner::gate::{Finding, Ruling};
use crate::planner::plan::{FailureKind, Op, Plan};
use crate::text::{escape, escape_lines};

const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";
const MAGENTA: &str = "35";
const BOLD: &str = "1";
const DIM: &str = "2";

fn look(op: Op) -> (&'static str, &'static str) {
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

impl Plan {
    /// The plan as `ferrule plan --json` prints it.
    pub fn to_json(&self) -> String {
        json::escape(&serde_json::to_string_pretty(&self.masked()).unwrap_or_default())
    }

    /// The plan for people. It gives each reason once, and leaves out what is unchanged without one.
    pub fn to_text(&self, colour: bool) -> String {
        self.masked().text(colour)
    }

    fn text(&self, colour: bool) -> String {
        let paint = |code: &str, text: &str| {
            if colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
        };
        let mut text = String::new();
        let mut said = HashSet::with_capacity(self.steps.len());
        for step in self.steps.iter().filter(|step| step.op != Op::Same || !step.reasons.is_empty()) {
            let (sign, code) = look(step.op);
            let op = paint(code, &format!("{sign:>2} {:<18}", step.op.as_str()));
            let _ =
                writeln!(text, "{op} {} ({})", paint(BOLD, &escape(&step.name)), escape(&step.type_token));
            for reason in step.reasons.iter().filter(|reason| said.insert((&step.urn, *reason))) {
                let line = escape(reason);
                let _ = writeln!(
                    text,
                    "     {}",
                    if line.starts_with(UNCERTAIN) { paint(YELLOW, &line) } else { line.into_owned() }
                );
            }
        }
        let warnings = self.warnings.iter().map(|message| (YELLOW, "warning:", escape(message)));
        let notes = self.notes.iter().map(|message| (DIM, "note:", escape(message)));
        let error = self.error.iter().map(|failure| {
            let has_lines = matches!(failure.kind, FailureKind::Program | FailureKind::Preview);
            (RED, "error:", if has_lines { escape_lines(&failure.message) } else { escape(&failure.message) })
        });
        for (index, (code, label, message)) in warnings.chain(notes).chain(error).enumerate() {
            let gap = if index == 0 && !text.is_empty() { "\n" } else { "" };
            let _ =
                writeln!(text, "{gap}{} {}", paint(code, label), message.trim_end().replace('\n', "\n  "));
        }
        let gap = if text.is_empty() { "" } else { "\n" };
        let _ = writeln!(text, "{gap}{}", paint(BOLD, &self.summary()));
        if let Some(ruling) = &self.gate {
            text.push('\n');
            let stopped = ruling.stopped.iter().map(|finding| (RED, "stopped:", finding));
            for (code, label, finding) in
                ruling.allowed.iter().map(|it| (YELLOW, "allowed:", it)).chain(stopped)
            {
                let _ = writeln!(text, "{} {}", paint(code, label), escape(&finding.headline()));
                for line in finding.details() {
                    let _ = writeln!(text, "     {}", escape(&line));
                }
            }
            let _ = writeln!(text, "{}", paint(if ruling.passed { GREEN } else { RED }, &ruling.summary()));
        }
        text
    }

    pub(super) fn summary(&self) -> String {
        let count =
            |op| self.steps.iter().filter(|step| step.op == op || op == Op::Delete && step.is_final).count();
        let mut summary = format!(
            "{}{}: {} to create, {} to update, {} to replace, {} to delete, {} unchanged",
            if self.is_preview { "Preview" } else { "Plan" },
            if self.error.is_some() { ", up to the error" } else { "" },
            count(Op::Create),
            count(Op::Update),
            count(Op::Replace),
            count(Op::Delete),
            count(Op::Same),
        );
        let doubtful = self.steps.iter().filter(|step| step.may_replace).count();
        for (number, what) in [(count(Op::Import), "to import"), (doubtful, "may still be replaced")] {
            if number > 0 {
                let _ = write!(summary, ", {number} {what}");
            }
        }
        summary + "."
    }
}

impl Ruling {
    pub(super) fn summary(&self) -> String {
        let verdict = if self.passed { "passed" } else { "closed" };
        let counts =
            [(self.stopped.len(), "stopped"), (self.allowed.len(), "allowed"), (self.kept.len(), "kept")];
        let counts =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
        format!("Gate: {verdict}{}.", counts.collect::<String>())
    }
}

impl Finding {
    /// The condition, the resource and what becomes of it.
    pub fn headline(&self) -> String {
        let Self { rule, name, type_token, .. } = self;
        match self.outcome {
            _ if self.urn.is_empty() => format!("{rule}: this can't be judged"),
            "uncertain" if rule.starts_with("--deny") => {
                format!("{rule}: it is uncertain what the change does to `{name}` ({type_token})")
            }
            "uncertain" => format!("{rule}: `{name}` ({type_token}) isn't known to survive"),
            outcome => format!("{rule}: the change would {outcome} `{name}` ({type_token})"),
        }
    }

    /// The causes, and what would settle them.
    pub fn details(&self) -> Vec<String> {
        self.causes
            .iter()
            .cloned()
            .chain(self.settle.iter().map(|cure| format!("to settle it, {cure}")))
            .collect()
    }
}
