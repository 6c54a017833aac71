//! A real preview as a [`Plan`]: the engine's own steps, explained, with a doubt wherever it asked no provider.

mod calls;
mod digest;
mod explain;
mod hidden;
mod risks;

use std::collections::{HashMap, HashSet};

pub use calls::CallLog;
pub use digest::Digest;
use digest::{Diagnostic, Record};
use explain::{Histories, History};
use hidden::HiddenProviders;
use risks::Evidence;

use super::engine::ignore;
use super::hints;
use super::plan::{Existing, Failure, FailureKind, Gap, Op, Plan, Step};
use super::state::{Life, Resource};
use super::wording::{doubts, remarks};
use crate::Code;
use crate::urn::{STACK_TYPE, Urn};

/// The engine's warning for a resource whose provider it couldn't configure has these words.
const UNASKED: &str = "not known during preview";

/// What is known of the command that made a preview.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Scope {
    /// It covered the whole stack.
    Whole,
    /// It had `--target` or `--exclude`.
    Targeted,
    /// Nothing is known, as for a saved preview.
    #[default]
    Unknown,
}

impl Digest {
    /// Explains the preview. `failure` says how its command failed, if it is known to have. `calls` is empty
    /// for a saved preview.
    pub fn to_plan(&self, scope: Scope, calls: &CallLog, failure: Option<String>) -> Plan {
        let histories = self.histories();
        let mut plan = Plan { is_preview: true, error: self.failure(failure), ..Plan::default() };
        let mut listed = HashSet::new();
        let hides_resources = histories.has_unknown_outputs();
        for record in self.records() {
            let urn = histories.present_urn(&record.urn);
            if let Some(old) = record.before().filter(|old| listed.insert(&old.urn)) {
                plan.existing.push(Existing::new(old, &old.urn, urn));
            }
            if let (Ok(Some(op)), false) = (record.op(), is_root(record)) {
                plan.steps.push(step(op, record, &histories, hides_resources));
            }
        }
        let old: HashMap<_, _> = self.records().filter_map(Record::before).map(|it| (&*it.urn, it)).collect();
        let new: HashMap<_, _> = self.records().filter_map(Record::after).map(|it| (&*it.urn, it)).collect();

        let has_copies = histories.all.values().any(History::is_copied);
        let is_partial = scope == Scope::Targeted || scope == Scope::Unknown && has_copies;
        if self.is_abridged() {
            plan.gap = Some(Gap { doubt: doubts::abridged(), hides_steps: true });
        } else if is_partial {
            plan.gap = Some(Gap { doubt: doubts::partial(), hides_steps: false });
        }
        plan.warnings.extend(
            plan.gap
                .iter()
                .map(|gap| Code::IncompletePlan.label(format!("{}; {}", gap.doubt.cause, gap.doubt.cure))),
        );
        let hidden = HiddenProviders::find(self.records());
        hidden.add_to(&mut plan);
        let warned = self.said("warning").filter(|(_, message)| message.contains(UNASKED));
        let unasked = warned.filter_map(|(it, _)| it.urn.as_deref()).collect();
        risks::assess(&histories, &Evidence { unasked, is_partial, calls, hidden: &hidden })
            .mark(&mut plan.steps);
        let aliases = |urn: &str| calls.registration(urn).map_or(&[][..], |it| &it.aliases);
        hints::add(&mut plan.steps, &|urn| old.get(urn).copied(), &|urn| new.get(urn).copied(), &aliases);
        let exposed = ignored_secrets(&histories, calls, &plan.steps);
        plan.report(&exposed, &self.config);
        self.add_warnings(&mut plan);
        plan
    }

    fn records(&self) -> impl Iterator<Item = &Record> + Clone {
        self.steps.iter().flatten()
    }

    fn said(&self, severity: &'static str) -> impl Iterator<Item = (&Diagnostic, &str)> {
        let said =
            self.diagnostics.iter().flatten().filter(move |it| it.severity.as_deref() == Some(severity));
        said.map(move |it| {
            let message = it.message.as_deref().unwrap_or_default().trim();
            (it, message.strip_prefix(severity).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(message))
        })
    }

    fn histories(&self) -> Histories<'_> {
        let renames = self.records().filter_map(|it| Some((&*it.before()?.urn, &*it.after()?.urn)));
        let successors = renames.filter(|(old, new)| old != new).collect();
        let mut histories = Histories { all: HashMap::new(), successors };
        for (position, record) in self.records().enumerate() {
            let Ok(Some(op)) = record.op() else { continue };
            let history = histories.all.entry(histories.present_urn(&record.urn)).or_default();
            history.old = history.old.or(record.before());
            history.new = history.new.or(record.after());
            history.records.push((position, op, record));
        }
        histories
    }

    fn failure(&self, failure: Option<String>) -> Option<Failure> {
        let errors = Vec::from_iter(self.said("error"));
        let lacks_steps = |(op, count): (&String, &usize)| {
            op != "same" && op != "read" && self.records().filter(|record| record.op == *op).count() < *count
        };
        let is_malformed = |record: &Record| {
            let is_new = matches!(
                record.op(),
                Ok(Some(Op::Create | Op::Import | Op::ImportReplacement | Op::Read) | None)
            );
            Urn::parse(&record.urn).is_none() || !is_new && record.old_state.is_none()
        };
        let message = if !errors.is_empty() || failure.is_some() {
            let headline = failure.unwrap_or_else(|| "the preview failed".to_owned());
            let details = errors.iter().map(|(it, message)| match it.urn.as_deref().and_then(Urn::parse) {
                Some(urn) if urn.qualified_type != STACK_TYPE => format!("`{}`: {message}", urn.name),
                _ => (*message).to_owned(),
            });
            Vec::from_iter(std::iter::once(headline).chain(details)).join("\n")
        } else if let Some(word) = self.records().find_map(|record| record.op().err()) {
            format!("the preview has the operation `{word}`, which this version of Ferrule doesn't know")
        } else if let Some(record) = self.records().find(|record| is_malformed(record)) {
            format!("the preview doesn't say what `{}` is before its step `{}`", record.urn, record.op)
        } else if self.change_summary.as_ref().is_none_or(|summary| summary.iter().any(lacks_steps)) {
            "the preview is incomplete: it has no summary, or fewer steps than its summary counts".to_owned()
        } else if self.maybe_corrupt == Some(true) {
            "the engine says that the state may be corrupt".to_owned()
        } else {
            return None;
        };
        Some(Failure {
            kind: FailureKind::Preview,
            message,
            urn: errors.iter().find_map(|(it, _)| it.urn.clone()),
        })
    }

    /// Whether it was made without `--show-sames` or `--show-replacement-steps`.
    fn is_abridged(&self) -> bool {
        let count = |op: Op| self.records().filter(|record| record.op == op.as_str()).count();
        let sames = self.change_summary.as_ref().and_then(|summary| summary.get("same")).copied();
        let successors = [Op::CreateReplacement, Op::ReadReplacement, Op::ImportReplacement];
        sames.is_some_and(|sames| count(Op::Same) < sames)
            || count(Op::Replace) > successors.map(count).into_iter().sum()
    }

    /// Other messages than Ferrule's own may hold values, so they are only counted.
    fn add_warnings(&self, plan: &mut Plan) {
        let (own, others): (Vec<_>, Vec<_>) =
            self.said("warning").partition(|(_, it)| it.starts_with("ferrule:"));
        plan.warnings.extend(own.into_iter().map(|(_, message)| message.to_owned()));
        if !others.is_empty() {
            plan.notes.push(format!(
                "warnings not shown, since they may hold values: {}; see `pulumi preview`",
                others.len()
            ));
        }
    }
}

fn is_root(record: &Record) -> bool {
    Urn::parse(&record.urn).is_some_and(|urn| urn.qualified_type == STACK_TYPE)
}

fn step(op: Op, record: &Record, histories: &Histories<'_>, hides_resources: bool) -> Step {
    let history = &histories.all[histories.present_urn(&record.urn)];
    let reasons = histories.reasons(history, op, record);
    let is_undeclared = op == Op::Delete
        && history.new.is_none()
        && record.before().is_some_and(|old| old.life == Life::Live);
    let parent = record.after().or(record.before()).map(|it| it.parent.clone()).unwrap_or_default();
    let resource = Resource { urn: record.urn.clone(), parent, ..Resource::default() };
    let is_final = op == Op::DeleteReplaced
        && history.deleted_first().is_some()
        && history.position(Op::Replace).is_none();
    Step { is_final, may_return: is_undeclared && hides_resources, ..Step::new(op, &resource, reasons) }
}

/// Only the log of calls has the program's own inputs. In the steps, the old values are back already.
fn ignored_secrets(
    histories: &Histories<'_>,
    calls: &CallLog,
    steps: &[Step],
) -> Vec<crate::diagnostic::Diagnostic> {
    let mut found = Vec::new();
    for step in steps.iter().filter(|step| matches!(step.op, Op::Same | Op::Update)) {
        let kept = histories.get(&step.urn).and_then(|it| it.new).filter(|it| it.custom);
        let Some((kept, wanted)) = kept.zip(calls.registration(&step.urn).and_then(|it| it.inputs.as_ref()))
        else {
            continue;
        };
        let places =
            ignore::exposed_secrets(&kept.ignore_changes, &explain::with_secrets(&kept.inputs), wanted);
        found.extend(places.iter().map(|place| remarks::ignored_secret(&step.urn, place)));
    }
    found
}
