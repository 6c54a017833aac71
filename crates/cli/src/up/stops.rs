//! Why a round's deployment stopped, and whether another round may follow.

use std::collections::{HashMap, HashSet};

use ferrule_core::urn::name_of;
use ferrule_plan::{Approval, Decision, Denial, Gate, Op, Plan};
use ferrule_pulumi::{Deployed, Violation};

pub enum Stop {
    /// It would have destroyed a kept resource or a shared object, or taken a denied step. This says which.
    Refused(String),
    /// It differed from its preview in another way.
    Differed {
        /// The kept resources that a refused cascade may have been about. The engine doesn't say.
        suspects: Vec<String>,
    },
    /// A provider or the program failed.
    Failed,
}

impl Stop {
    pub fn of(deployed: &Deployed, plan: &Plan, gate: &Gate, decision: &Decision) -> Self {
        let approval = |urn: &str| decision.approvals.get(urn).copied().unwrap_or_default();
        let is_guarded = |urn: &str, op: Op| {
            let is_approved = if op == Op::Delete { approval(urn).delete } else { approval(urn).replace };
            decision.conditions.contains_key(urn) && !is_approved
        };
        let refused = |verb: &str, urns: &[&String]| {
            let named = urns.iter().map(|urn| match decision.conditions.get(*urn) {
                Some(condition) => format!("`{}` (kept by {condition})", name_of(urn)),
                None => format!("`{}`", name_of(urn)),
            });
            Self::Refused(format!(
                "unlike its preview, the deployment would {verb} {}, and the engine has refused that",
                Vec::from_iter(named).join(", ")
            ))
        };
        if !deployed.protected.is_empty() {
            return refused("destroy", &Vec::from_iter(&deployed.protected));
        } else if deployed.is_refused_by_sdk {
            return Self::Refused(
                "the deployment would have destroyed what must stay; see the error above".to_owned(),
            );
        }
        // A read or an import bypasses the plan, and only Ferrule's SDK refuses it in time.
        let mut superseded =
            deployed.done.iter().filter(|it| matches!(it.0, Op::ReadReplacement | Op::ImportReplacement));
        if let Some((_, urn)) = superseded.find(|(_, urn)| is_guarded(urn, Op::Replace)) {
            return Self::Refused(format!(
                "unlike its preview, the deployment has put another object in the place of the kept `{}`. The old one \
                 still exists: take its entry out of the state before any `pulumi up`",
                name_of(urn)
            ));
        }
        let mut suspects = Vec::new();
        for (urn, violation) in &deployed.violations {
            let op = match violation {
                Violation::Protect if decision.conditions.contains_key(urn) => {
                    return refused("remove the protection of", &[urn]);
                }
                Violation::Step(Op::CreateReplacement | Op::DeleteReplaced | Op::DiscardReplaced) => {
                    Op::Replace
                }
                Violation::Step(op) => *op,
                _ => continue,
            };
            // The engine names no resource when it refuses one of the final deletions.
            let left_over = decision.conditions.keys().filter(|it| !deployed.seen.contains(*it));
            let mut lost = if urn.is_empty() { Vec::from_iter(left_over) } else { vec![urn] };
            lost.retain(|it| matches!(op, Op::Replace | Op::Delete) && is_guarded(it, op));
            lost.sort();
            if !lost.is_empty() {
                return refused(if urn.is_empty() { "delete" } else { "replace" }, &lost);
            } else if gate.deny.contains(&Denial::Op(op)) && approval(urn) == Approval::default() {
                return Self::Refused(format!(
                    "unlike its preview, the deployment has a step that --deny {op} forbids"
                ));
            } else if *violation == Violation::Step(Op::DeleteReplaced) {
                suspects.extend(dependents(plan, urn).into_iter().filter(|it| is_guarded(it, op)));
            }
        }
        if deployed.violations.is_empty() || !deployed.unfinished.is_empty() {
            return Self::Failed;
        }
        Self::Differed { suspects }
    }
}

/// The URNs that a delete-first replacement of `urn` may delete too.
fn dependents(plan: &Plan, urn: &str) -> Vec<String> {
    let mut linked = HashMap::<_, Vec<_>>::new();
    for old in &plan.before {
        old.links().for_each(|(source, _)| linked.entry(source).or_default().push(&*old.urn));
    }
    let mut open = Vec::from_iter(plan.existing.iter().filter(|it| it.new_urn == urn).map(|it| &*it.urn));
    let mut found = HashSet::new();
    while let Some(next) = open.pop() {
        found.insert(next);
        open.extend(linked.remove(next).unwrap_or_default());
    }
    plan.existing.iter().filter(|it| found.contains(&*it.urn)).map(|it| it.new_urn.clone()).collect()
}
