//! What `ferrule refactor` found, with secrets masked. `--json` prints it as it is.

use std::collections::{HashMap, HashSet};

use ferrule_core::moves::{Address, Move, Moves, Progress, StackMoves};
use ferrule_plan::diff::{self, ChangeKind};
use ferrule_plan::refactor::{Pair, Proposal};
use ferrule_plan::state::{Existence, Resource};
use ferrule_plan::{Failure, Op, Plan};
use serde::Serialize;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The new moves.
    pub moves: Vec<Rename>,
    /// The children that follow a parent's new move.
    pub inherited: Vec<Rename>,
    /// The pairs that get no move.
    pub omitted: Vec<Omitted>,
    pub shifts: Vec<Move>,
    pub choices: Vec<Choice>,
    /// The moves that the file had.
    pub existing: Vec<Existing>,
    /// The `same-object` errors that remain with the new moves.
    pub conflicts: Vec<String>,
    /// What a deployment with the new moves would do.
    pub summary: String,
    pub written: bool,
    pub error: Option<Failure>,
}

#[derive(Serialize)]
pub struct Rename {
    #[serde(flatten)]
    pub names: Move,
    /// What the preview does to the resource: `same`, `update` or `replace`.
    pub op: Op,
    /// The paths of the inputs that differ.
    pub differences: Vec<String>,
}

#[derive(Serialize)]
pub struct Omitted {
    #[serde(flatten)]
    pub names: Move,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Choice {
    pub deleted: Vec<Address>,
    pub created: Vec<Address>,
    /// Whether they all have the same inputs.
    pub twins: bool,
}

#[derive(Serialize)]
pub struct Existing {
    #[serde(flatten)]
    pub names: Move,
    pub line: usize,
    pub status: MoveStatus,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MoveStatus {
    Applied,
    Pending,
    /// The state has the old name, but the program doesn't declare the new one.
    Undeclared,
    Absent,
}

impl Report {
    pub fn failed(failure: Failure) -> Self {
        Self { error: Some(failure), ..Self::default() }
    }

    /// `plan` is the preview with the proposal's moves.
    pub fn new(proposal: &Proposal, plan: &Plan, existing: Moves, written: bool) -> Self {
        let masked =
            |address: &Address| Address { name: plan.secrets.mask_names(&address.name), ..address.clone() };
        let address = |urn: &String| Address::of(urn).as_ref().map(masked);
        let names = |pair: &Pair| Some(Move { from: address(&pair.old)?, to: address(&pair.new)?, line: 0 });

        let live = || plan.before.iter().filter(|it| it.existence != Existence::PendingDelete);
        let resources: HashMap<_, _> = live().chain(&plan.after).map(|it| (&*it.urn, &**it)).collect();
        let changes = plan.steps.iter().filter(|step| matches!(step.op, Op::Update | Op::Replace));
        let ops: HashMap<_, _> = changes.map(|step| (&*step.urn, step.op)).collect();
        let rename = |pair: &Pair| {
            let paths = differences(resources.get(&*pair.old)?, resources.get(&*pair.new)?);
            Some(Rename {
                names: names(pair)?,
                op: ops.get(&*pair.new).copied().unwrap_or(Op::Same),
                differences: paths.iter().map(|path| plan.secrets.mask_names(path)).collect(),
            })
        };
        let has_move: HashSet<_> = proposal.added.iter().map(|it| &*it.new).collect();
        let inherited = proposal.renames(plan).filter(|(_, new)| !has_move.contains(new));
        let inherited = inherited.map(|(old, new)| Pair { old: old.to_owned(), new: new.to_owned() });

        let renamed: HashSet<_> =
            plan.existing.iter().filter(|it| it.urn != it.new_urn).map(|it| &*it.urn).collect();
        let stack = StackMoves::new(existing, live().map(|it| (&*it.urn, &*it.parent)));
        let existing = stack.progress().map(|(it, progress)| Existing {
            names: Move { from: masked(&it.from), to: masked(&it.to), line: it.line },
            line: it.line,
            status: match progress {
                // With both in the state the preview has passed, so the old name is in use again.
                Progress::Applied(_) | Progress::Both { .. } => MoveStatus::Applied,
                Progress::Pending(old) if renamed.contains(old) => MoveStatus::Pending,
                Progress::Pending(_) => MoveStatus::Undeclared,
                Progress::Absent => MoveStatus::Absent,
            },
        });
        let omitted = proposal.omitted.iter();
        let choices = proposal.choices.iter().map(|it| Choice {
            deleted: it.old.iter().filter_map(address).collect(),
            created: it.new.iter().filter_map(address).collect(),
            twins: it.are_twins,
        });
        Self {
            moves: proposal.added.iter().filter_map(rename).collect(),
            inherited: inherited.filter_map(|pair| rename(&pair)).collect(),
            omitted: omitted
                .filter_map(|(pair, why)| Some(Omitted { names: names(pair)?, reason: why.to_string() }))
                .collect(),
            shifts: proposal.shifts.iter().filter_map(names).collect(),
            choices: choices.collect(),
            existing: existing.collect(),
            conflicts: plan.conflicts.iter().map(|(_, text)| plan.secrets.mask_names(text)).collect(),
            summary: ferrule_plan::Report::summary(plan),
            written,
            error: None,
        }
    }
}

/// A preview hides what is inside a secret, so a changed secret shows only as an update.
fn differences(old: &Resource, new: &Resource) -> Vec<String> {
    let (old, new) = (old.inputs.clone(), new.inputs.clone());
    let found = diff::compare(&old, &new, false);
    let found = found.iter().filter(|it| it.kind != ChangeKind::Contents && !it.key().starts_with("__"));
    found.map(|it| it.place().trim_matches('`').to_owned()).collect()
}
