//! What the rounds of one `ferrule up` have done, and the report of that.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;

use ferrule_core::text::escape;
use ferrule_core::urn::{name_of, type_of};
use ferrule_plan::mask::Secrets;
use ferrule_plan::{Op, Plan};
use ferrule_pulumi::Deployed;
use serde_json::{Value as Json, json};

/// An operation and a URN.
type Change = (Op, String);

#[derive(Default)]
pub struct Progress {
    /// How often `pulumi up` has run.
    pub rounds: usize,
    pub done: Vec<Change>,
    unfinished: Vec<Change>,
    not_done: Vec<Change>,
    /// The resources that have been replaced, and whose old copy is still to be deleted.
    pub old_copies: BTreeSet<String>,
}

impl Progress {
    /// Takes a preview's changes as those that remain.
    pub fn expect(&mut self, plan: &Plan) {
        let changes = plan.steps.iter().filter(|it| !matches!(it.op, Op::Same | Op::Read | Op::Replace));
        self.not_done = changes.map(|it| (it.op, it.urn.clone())).collect();
    }

    pub fn add(&mut self, deployed: &Deployed) {
        self.rounds += 1;
        let mut deleted_first = self.urns_with(&[Op::DeleteReplaced]);
        for (op, urn) in &deployed.done {
            let is_superseding =
                matches!(op, Op::CreateReplacement | Op::ReadReplacement | Op::ImportReplacement);
            if is_superseding && !deleted_first.contains(urn) {
                self.old_copies.insert(urn.clone());
            } else if matches!(op, Op::DeleteReplaced | Op::DiscardReplaced) && !self.old_copies.remove(urn) {
                deleted_first.insert(urn.clone());
            }
        }
        let tried = HashSet::<_>::from_iter(deployed.done.iter().chain(&deployed.unfinished));
        self.not_done.retain(|change| !deployed.succeeded && !tried.contains(change));
        self.done.extend(deployed.done.iter().cloned());
        self.unfinished.clone_from(&deployed.unfinished);
    }

    /// The URNs that have had one of these operations.
    pub fn urns_with(&self, ops: &[Op]) -> HashSet<String> {
        self.done.iter().filter(|(op, _)| ops.contains(op)).map(|it| it.1.clone()).collect()
    }

    pub fn to_json(&self, outcome: &str, secrets: &Secrets) -> Json {
        let list = |changes: &[Change]| {
            Json::from_iter(changes.iter().map(|(op, urn)| {
                let urn = secrets.mask_urn(urn);
                json!({"op": op, "urn": urn, "type": type_of(&urn), "name": name_of(&urn)})
            }))
        };
        json!({
            "outcome": outcome,
            "rounds": self.rounds,
            "done": list(&self.done),
            "unfinished": list(&self.unfinished),
            "notDone": list(&self.not_done),
            "pendingDeletion": Json::from_iter(self.old_copies.iter().map(|urn| secrets.mask_urn(urn))),
        })
    }

    /// A count after a success. Otherwise each step, and whether it was done.
    pub fn to_text(&self, succeeded: bool, secrets: &Secrets) -> String {
        let named = |urn: &str| {
            escape(&format!("`{}` ({})", secrets.mask_names(name_of(urn)), type_of(urn))).into_owned()
        };
        let mut text = if succeeded {
            let count = |ops: &[Op]| self.urns_with(ops).len();
            format!(
                "Deployed{}: {} created, {} updated, {} replaced, {} deleted.\n",
                if self.rounds > 1 { format!(" in {} rounds", self.rounds) } else { String::new() },
                count(&[Op::Create, Op::Import]),
                count(&[Op::Update]),
                count(&[Op::CreateReplacement, Op::ReadReplacement, Op::ImportReplacement]),
                count(&[Op::Delete]),
            )
        } else if self.rounds == 0 {
            return "Nothing was deployed.\n".to_owned();
        } else {
            let mut text = format!("The deployment has stopped, after {} of its steps.\n", self.done.len());
            let lists = [
                ("done", &self.done),
                ("failed, or done in part", &self.unfinished),
                ("not done", &self.not_done),
            ];
            for (state, changes) in lists {
                text.extend(changes.iter().map(|(op, urn)| format!("  {state}: {op} {}\n", named(urn))));
            }
            text
        };
        for urn in &self.old_copies {
            let _ = writeln!(
                text,
                "The old copy of {} still exists, and the next update deletes it.",
                named(urn)
            );
        }
        text
    }
}
