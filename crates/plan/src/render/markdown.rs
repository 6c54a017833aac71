//! A plan as a comment on a pull request.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use ferrule_core::text::{escape, escape_lines};

use crate::gate::{Decision, Finding};
use crate::steps::{Op, Plan, Step};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;
/// Longer names and reasons are cut, so that one line can't use up the comment.
const MAX_CHARACTERS: usize = 600;
const MAX_CAUSE_CHARACTERS: usize = 4_000;

const SECTIONS: [&str; 6] = ["Deleted", "Replaced", "May still be replaced", "Updated", "Created", "Other"];

/// The index in `SECTIONS` for a resource with these steps. The most destructive step decides.
fn section(steps: &[&Step]) -> Option<usize> {
    let has = |op| steps.iter().any(|step| step.amounts_to(op));
    let is_uncertain = steps.iter().any(|step| step.may_replace);
    let is_notable =
        steps.iter().any(|step| !matches!(step.op, Op::Same | Op::Read) || !step.reasons.is_empty());
    [has(Op::Delete), has(Op::Replace), is_uncertain, has(Op::Update), has(Op::Create), is_notable]
        .into_iter()
        .position(|holds| holds)
}

/// A code span, inside which nothing is markup, a link or a mention. Its fence is longer than any run of backquotes.
pub fn code(text: &str) -> String {
    let text = escape(text);
    let text = match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into_owned(),
    };
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad =
        if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A fenced code block. A long text keeps its start and its end, since a traceback names its cause at one of them.
pub fn code_block(text: &str) -> String {
    let mut text = escape_lines(text.trim()).into_owned();
    let head = text.char_indices().nth(MAX_CAUSE_CHARACTERS / 2);
    let tail = text.char_indices().nth_back(MAX_CAUSE_CHARACTERS / 2);
    if let Some(((start, _), (end, _))) = head.zip(tail).filter(|(head, tail)| head < tail) {
        text.replace_range(start..end, "\n…\n");
    }
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("\n{fence}text\n{text}\n{fence}\n")
}

/// Formats a sentence that has names in backquotes. A name may contain backquotes too, so if the rest is anything but
/// plain words and punctuation, the whole sentence becomes one code span.
fn sentence(text: &str) -> String {
    let parts = Vec::from_iter(text.split('`'));
    let is_plain = |part: &str| {
        let allowed = |c: char| c.is_ascii_alphanumeric() || " ,;:'-.".contains(c);
        let has_link = part.as_bytes().windows(2).any(|it| b".:".contains(&it[0]) && it[1] != b' ');
        part.chars().all(allowed) && !has_link
    };
    let is_clear = parts.len() % 2 == 1
        && text.len() <= MAX_CHARACTERS
        && parts.iter().step_by(2).all(|part| is_plain(part))
        && !text.contains("``");
    if !is_clear {
        return code(text);
    }
    parts
        .iter()
        .enumerate()
        .map(|(at, part)| if at % 2 == 1 { code(part) } else { (*part).to_owned() })
        .collect()
}

/// An entry of a list, with a nested entry for each distinct detail.
pub fn item<'a>(head: String, details: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = HashSet::new();
    let details = details.into_iter().filter(|detail| seen.insert(*detail));
    details.fold(format!("- {head}\n"), |text, detail| format!("{text}  - {}\n", sentence(detail)))
}

fn finding(finding: &Finding) -> String {
    let head = match finding.urn.is_empty() {
        true => format!("{}: {}", code(&finding.rule), finding.outcome),
        false => format!(
            "{}: {} {} ({})",
            code(&finding.rule),
            finding.outcome,
            code(&finding.name),
            code(&finding.type_token)
        ),
    };
    item(head, finding.details().iter().map(String::as_str))
}

pub fn to_markdown(plan: &Plan, gate: Option<&Decision>) -> String {
    let mut sections: Vec<(&str, Vec<String>)> = Vec::new();
    let mut text = format!("**{}**\n", super::text::summary(plan));
    if let Some(failure) = &plan.error {
        let (headline, cause) = failure.message.split_once('\n').unwrap_or((&failure.message, ""));
        let _ = writeln!(text, "\n**Failed:** {}", sentence(headline));
        if plan.is_preview && !cause.trim().is_empty() {
            text.push_str(&code_block(cause));
        }
    }
    if let Some(decision) = gate {
        let _ = writeln!(text, "\n**{}**", decision.summary());
        sections.push(("Stopped by the gate", decision.stopped.iter().map(finding).collect()));
        sections.push(("Let through by an approval", decision.allowed.iter().map(finding).collect()));
    }
    let mut by_urn: HashMap<&str, Vec<&Step>> = HashMap::new();
    plan.steps.iter().for_each(|step| by_urn.entry(&step.urn).or_default().push(step));
    let mut items: [Vec<String>; SECTIONS.len()] = Default::default();
    for step in &plan.steps {
        let Some(steps) = by_urn.remove(&*step.urn) else { continue };
        let head = format!("{} ({})", code(&step.name), code(&step.type_token));
        let reasons = steps.iter().flat_map(|step| &step.reasons).map(String::as_str);
        if let Some(section) = section(&steps) {
            let values = steps.iter().flat_map(|step| &step.values);
            let values = String::from_iter(values.map(|it| format!("  - {}\n", code(&it.to_string()))));
            items[section].push(item(head, reasons) + &values);
        }
    }
    sections.extend(SECTIONS.into_iter().zip(items));
    let warnings = plan.warnings.iter().chain(&plan.notes);
    sections.push(("Warnings and notes", warnings.map(|text| format!("- {}\n", code(text))).collect()));
    add_sections(text, sections)
}

/// Appends each heading with its entries, as far as they fit in a comment.
pub fn add_sections(mut text: String, sections: Vec<(&str, Vec<String>)>) -> String {
    let mut left_out = 0;
    for (heading, items) in sections {
        let mut heading = Some(format!("\n#### {heading} ({})\n\n", items.len()));
        for item in items {
            if left_out > 0 || text.len() + item.len() > MAX_BYTES {
                left_out += 1;
            } else {
                text.extend(heading.take().into_iter().chain([item]));
            }
        }
    }
    if left_out > 0 {
        let _ = writeln!(
            text,
            "\n**{left_out} more entries don't fit a comment.** Run the command without `--markdown`."
        );
    }
    text
}
