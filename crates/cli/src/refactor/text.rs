//! What `ferrule refactor` found, as text for a terminal.

use ferrule_core::moves::{Address, Move};
use ferrule_core::switch::MOVES_FILE;
use ferrule_core::text::escape;
use ferrule_plan::{Op, reasons};

use super::report::{Choice, MoveStatus, Rename, Report};

const SHIFTS: &str = "These seem to take each other's names, as in a list that shifts. No move can do that. Name each item \
                      by a key instead of its position, and run this command again:";

pub fn to_text(report: &Report) -> String {
    let edited = report.inherited.iter().filter(|it| it.op != Op::Same || !it.differences.is_empty());
    let omitted = report.omitted.iter().flat_map(|it| [arrow(&it.names), format!("    {}", it.reason)]);
    let existing = report.existing.iter().map(|it| {
        let status = match it.status {
            MoveStatus::Applied => "applied",
            MoveStatus::Pending => "pending",
            MoveStatus::Undeclared => "deleted, since the program doesn't declare the new name",
            MoveStatus::Absent => "not in this stack",
        };
        format!("line {}, {status}: {}", it.line, arrow(&it.names))
    });
    let choices =
        |twins| report.choices.iter().filter(move |it| it.twins == twins).flat_map(choice).collect();
    let sections: [(&str, Vec<String>); 8] = [
        ("Moves in the file, for this stack:", existing.collect()),
        ("New moves:", report.moves.iter().flat_map(rename).collect()),
        ("Children that follow their parent, and change:", edited.flat_map(rename).collect()),
        ("Pairs that get no move:", omitted.collect()),
        (SHIFTS, report.shifts.iter().map(arrow).collect()),
        ("These have the same inputs, so only you can pair them. Add their moves by hand:", choices(true)),
        (
            "No pair stands out among these. If some are one resource, add their moves by hand:",
            choices(false),
        ),
        ("These would still stop a deployment [same-object]:", report.conflicts.clone()),
    ];
    let mut text = String::new();
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        text.extend([heading, "\n"]);
        text.extend(lines.iter().map(|line| format!("  {}\n", escape(line))));
        text.push('\n');
    }
    format!("{text}{}\n{}\n", report.summary, outcome(report))
}

fn outcome(report: &Report) -> String {
    let moves = match report.moves.len() {
        0 => return "No new moves.".to_owned(),
        1 => "1 move".to_owned(),
        count => format!("{count} moves"),
    };
    let covered = report.moves.len() + report.inherited.len();
    let moves =
        if report.inherited.is_empty() { moves } else { format!("{moves}, for {covered} resources,") };
    match report.written {
        true => format!("Wrote {moves} to {MOVES_FILE}. Review the file, and commit it with the program."),
        false => format!("Run again with --write to add {moves} to {MOVES_FILE}."),
    }
}

fn arrow(Move { from, to, .. }: &Move) -> String {
    match from.type_token == to.type_token && from.parents == to.parents {
        true => format!("`{}` -> {to}", from.name),
        false => format!("{from} -> {to}"),
    }
}

fn rename(rename: &Rename) -> impl Iterator<Item = String> + use<> {
    let paths = reasons::summarize(rename.differences.iter().map(|path| format!("`{path}`"))).join(", ");
    let note = match (rename.op, &*paths) {
        (Op::Same, "") => None,
        (Op::Replace, _) => Some("it is replaced".to_owned()),
        (_, "") => {
            Some("check this pair: it is updated, though only a secret or an option can differ".to_owned())
        }
        _ => Some(format!("check this pair: the inputs differ at {paths}")),
    };
    std::iter::once(arrow(&rename.names)).chain(note.map(|note| format!("    {note}")))
}

fn choice(choice: &Choice) -> [String; 2] {
    let list = |addresses: &[Address]| Vec::from_iter(addresses.iter().map(Address::to_string)).join(", ");
    [format!("- deleted: {}", list(&choice.deleted)), format!("  created: {}", list(&choice.created))]
}
