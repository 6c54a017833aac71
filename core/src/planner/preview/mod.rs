//! A real preview as a [`Plan`]: the engine's own steps, explained, with a doubt wherever it asked no provider.

mod digest;
mod explain;

use std::collections::{HashMap, HashSet};

pub use digest::Digest;
use digest::{Diagnostic, Record};
use explain::{Histories, History};

use super::engine::verdict::{overlaps, watched};
use super::hazards::{ANYTHING, Hazards, Risk};
use super::hints;
use super::links::Link;
use super::plan::{Existing, Failure, FailureKind, Gap, Op, Plan, Step};
use super::state::{Life, Resource};
use super::wording::doubts::{self, Route};
use crate::urn::{STACK_TYPE, Urn};
use crate::value::Value;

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
    /// Explains the preview. `failure` says how its command failed, if it is known to have.
    pub fn to_plan(&self, scope: Scope, failure: Option<String>) -> Plan {
        let histories = self.histories();
        let mut plan = Plan { is_preview: true, error: self.failure(failure), ..Plan::default() };
        let mut listed = HashSet::new();
        for record in self.records() {
            let urn = histories.present_urn(&record.urn);
            if let Some(old) = record.before().filter(|old| listed.insert(&old.urn)) {
                plan.existing.push(Existing::new(old, &old.urn, urn));
            }
            if let (Ok(Some(op)), false) = (record.op(), is_root(record)) {
                plan.steps.push(step(op, record, &histories));
            }
        }
        let old: HashMap<_, _> = self.records().filter_map(Record::before).map(|it| (&*it.urn, it)).collect();
        let new: HashMap<_, _> = self.records().filter_map(Record::after).map(|it| (&*it.urn, it)).collect();

        let has_copies = histories.all.values().any(is_copied);
        let is_partial = scope == Scope::Targeted || scope == Scope::Unknown && has_copies;
        if self.is_abridged() {
            plan.gap = Some(Gap { doubt: doubts::abridged(), hides_steps: true });
        } else if is_partial {
            plan.gap = Some(Gap { doubt: doubts::partial(), hides_steps: false });
        }
        plan.warnings.extend(plan.gap.iter().map(|gap| format!("{}; {}", gap.doubt.cause, gap.doubt.cure)));
        self.hazards(&histories, is_partial).mark(&mut plan.steps);
        hints::add(&mut plan.steps, &|urn| old.get(urn).copied(), &|urn| new.get(urn).copied());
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
            let is_new = matches!(record.op(), Ok(Some(Op::Create | Op::Import | Op::Read) | None));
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

    fn hazards(&self, histories: &Histories<'_>, is_partial: bool) -> Hazards {
        let mut hazards = Hazards::default();
        let warned = self.said("warning").filter(|(_, message)| message.contains(UNASKED));
        let unasked: HashSet<&str> = warned.filter_map(|(it, _)| it.urn.as_deref()).collect();
        let is_unconfigured = |urn: &str| {
            let provider = histories.all.get(urn).and_then(|it| it.new);
            provider.is_some_and(|provider| provider.inputs.values().any(Value::contains_unknown))
        };
        let mut seen = HashSet::new();
        let urns =
            self.records().map(|record| histories.present_urn(&record.urn)).filter(|urn| seen.insert(*urn));
        for (urn, history) in urns.filter_map(|urn| Some((urn, histories.all.get(urn)?))) {
            let is_replaced = history.position(Op::Replace).is_some();
            if history.deleted_first().is_some() {
                hazards.raise(urn, Risk::DeletedFirst);
            }
            let (Some(old), Some(new)) = (history.old.filter(|it| !it.external), history.new) else {
                continue;
            };
            if is_replaced {
                // The provider says whether it deletes first only when the engine asks it.
                if new.provider_urn().is_some_and(is_unconfigured) {
                    hazards.raise(urn, Risk::DeletedFirst);
                }
            } else {
                if new.custom && (unasked.contains(urn) || new.provider_urn().is_some_and(is_unconfigured)) {
                    hazards.doubt(urn, Risk::Replaced, doubts::unasked());
                }
                // Without outputs, a resource that is left out looks like one that isn't.
                let looks_alike = old.outputs.is_empty() && history.position(Op::Same).is_some();
                if is_partial && (is_copied(history) || looks_alike) {
                    hazards.doubt(urn, Risk::LeftOut, doubts::left_out());
                }
                doubt_watched_unknowns(history, new, &mut hazards);
                follow_links(new, &mut hazards);
            }
            // The engine asks about a dependent only if it hasn't seen it yet, and a deployment has an order of its own.
            let own = history.records.first().map_or(0, |record| record.0);
            for (source, link) in
                old.links().filter(|(_, link)| old.custom || matches!(link, Link::Option(_)))
            {
                let source = histories.present_urn(source);
                let was_asked =
                    histories.all.get(source).and_then(History::deleted_first).is_some_and(|at| at < own);
                if !was_asked {
                    let gives = if is_replaced { Risk::DeletedFirst } else { Risk::Replaced };
                    hazards.connect(source, Risk::DeletedFirst, urn, gives, Route::Cascade(link));
                }
            }
        }
        hazards.spread();
        hazards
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

fn step(op: Op, record: &Record, histories: &Histories<'_>) -> Step {
    let history = &histories.all[histories.present_urn(&record.urn)];
    let mut reasons = histories.reasons(history, op, record);
    if op == Op::Delete && history.new.is_none() && record.before().is_some_and(|old| old.life == Life::Live)
    {
        reasons.push(doubts::in_apply().to_string());
    }
    let parent = record.after().or(record.before()).map(|it| it.parent.clone()).unwrap_or_default();
    let resource = Resource { urn: record.urn.clone(), parent, ..Resource::default() };
    let is_final = op == Op::DeleteReplaced
        && history.deleted_first().is_some()
        && history.position(Op::Replace).is_none();
    Step { is_final, ..Step::new(op, &resource, reasons) }
}

/// The engine shows a resource that it leaves out as unchanged, but copies its old state, outputs and all. One that it
/// has examined has no outputs yet.
fn is_copied(history: &History<'_>) -> bool {
    let is_copy = |new: &Resource| !new.is_view && (!new.outputs.is_empty() || !new.id.is_empty());
    history.records.iter().any(|(_, op, record)| *op == Op::Same && record.after().is_some_and(is_copy))
}

/// A provider reports an unknown as one change. Once it is known, `replaceOnChanges` may match a part of it.
fn doubt_watched_unknowns(history: &History<'_>, new: &Resource, hazards: &mut Hazards) {
    let patterns = watched(new).unwrap_or_default();
    if patterns.is_empty() || !new.custom || history.position(Op::Update).is_none() {
        return;
    }
    for change in history.changes().iter().filter(|change| change.is_opaque) {
        if patterns
            .iter()
            .any(|pattern| pattern.0.len() > change.path.0.len() && overlaps(pattern, &change.path))
        {
            hazards.doubt(&new.urn, Risk::Replaced, doubts::watched_inside(&change.text));
        }
    }
}

/// A provider's answer about an unknown input holds whatever feeds it. One about a known input holds only if the
/// source keeps its id and outputs.
fn follow_links(new: &Resource, hazards: &mut Hazards) {
    for (source, link) in new.links() {
        let is_settled = matches!(&link, Link::Input(key) if !new.custom || new.inputs.get(&**key) == Some(&Value::Unknown));
        if !is_settled {
            hazards.connect(source, Risk::Replaced, &new.urn, Risk::Replaced, Route::Link(link));
        }
    }
    if new.trigger != Value::Null {
        hazards.connect(ANYTHING, Risk::Inputs, &new.urn, Risk::Replaced, Route::Trigger);
    }
}
