//! Makes a [`Plan`] of a real preview: the engine's steps with their reasons, and what the preview can't tell.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ferrule_core::Code;
use ferrule_core::urn::{STACK_TYPE, Urn};
use ferrule_plan::diff::ignore;
use ferrule_plan::state::{Existence, Resource, is_root};
use ferrule_plan::{Failure, FailureKind, Omission, Op, Plan, PriorResource, Step};

use super::calls::CallLog;
use super::digest::{PreviewDigest, PreviewStep};
use super::explain::{self, Histories, History};
use super::hidden::HiddenProviders;
use super::risks::{self, Evidence};
use super::{reasons, uncertainties};
use crate::refusals;

/// Part of the engine's warning for a resource whose provider it couldn't configure.
const UNCONFIGURED_PROVIDER: &str = "not known during preview";

/// How much of the stack a preview covers.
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

/// Makes a plan of a preview. `failure` says how the Pulumi CLI failed, if it did. `calls` is empty for a saved
/// preview.
pub fn preview_to_plan(
    digest: &PreviewDigest,
    scope: Scope,
    calls: &CallLog,
    failure: Option<String>,
) -> Plan {
    let histories = histories(digest);
    let mut plan = Plan { is_preview: true, error: find_failure(digest, failure), ..Plan::default() };
    let mut listed = HashSet::new();
    let hides_resources = histories.has_unknown_outputs();
    for record in digest.records() {
        let urn = histories.current_urn(&record.urn);
        if let Some(old) = record.before().filter(|old| listed.insert(&old.urn)) {
            plan.existing.push(PriorResource::new(old, urn));
        }
        if let (Ok(Some(op)), false) = (record.op(), is_root(&record.urn)) {
            plan.steps.push(step(op, record, &histories, hides_resources));
        }
    }
    let mut provisional = HashSet::new();
    for step in plan.steps.iter_mut().filter(|it| it.op == Op::Replace) {
        step.is_provisional = histories.is_provisional(&step.urn, &provisional);
        provisional.extend(step.is_provisional.then(|| step.urn.clone()));
    }

    let has_copies = histories.all.values().any(History::is_copied);
    let is_partial = scope == Scope::Targeted || scope == Scope::Unknown && has_copies;
    if digest.is_abridged() {
        plan.omission = Some(Omission { uncertainty: uncertainties::abridged(), hides_steps: true });
    } else if is_partial {
        plan.omission = Some(Omission { uncertainty: uncertainties::partial(), hides_steps: false });
    }
    plan.warnings.extend(plan.omission.iter().map(|omission| {
        Code::IncompletePlan.label(format!("{}; {}", omission.uncertainty.cause, omission.uncertainty.remedy))
    }));
    let hidden = HiddenProviders::find(digest.records());
    hidden.add_to(&mut plan);
    let warned = digest.messages("warning").filter(|(_, message)| message.contains(UNCONFIGURED_PROVIDER));
    let provider_not_asked = warned.filter_map(|(it, _)| it.urn.as_deref()).collect();
    risks::assess(&histories, &Evidence { provider_not_asked, is_partial, calls, hidden: &hidden })
        .mark(&mut plan.steps);
    let exposed = ignored_secrets(&histories, calls, &plan.steps);
    add_resources(digest, calls, &mut plan);
    plan.paths = calls.paths();
    ferrule_plan::complete(&mut plan, &exposed, &digest.config, None);
    add_warnings(digest, &mut plan);
    plan
}

/// Adds each entry of the state once, and each resource of the program. A refresh changes the entry before its steps.
fn add_resources(digest: &PreviewDigest, calls: &CallLog, plan: &mut Plan) {
    let records = || digest.records().filter(|it| matches!(it.op(), Ok(Some(_))));
    let replaced = records().filter(|it| it.op() == Ok(Some(Op::Replace))).filter_map(PreviewStep::before);
    let replaced = HashSet::<_>::from_iter(replaced.map(|it| (&it.urn, &it.id)));
    let mut seen = HashSet::new();
    for old in records().filter_map(PreviewStep::before) {
        // The engine marks an entry as pending deletion once this very preview has replaced it.
        let is_pending = old.existence == Existence::PendingDelete;
        let existence = if is_pending && replaced.contains(&(&old.urn, &old.id)) {
            Existence::Live
        } else {
            old.existence
        };
        if seen.insert((&old.urn, &old.id, existence == Existence::PendingDelete)) {
            plan.before.push(Arc::new(Resource { existence, ..old.clone() }));
        }
    }
    let mut seen = HashSet::new();
    let after = records().filter_map(PreviewStep::after).filter(|it| seen.insert(&it.urn));
    let aliases = |urn| calls.registration(urn).map(|it| it.aliases.clone()).unwrap_or_default();
    plan.after = after.map(|it| Arc::new(Resource { aliases: aliases(&it.urn), ..it.clone() })).collect();
}

fn histories(digest: &PreviewDigest) -> Histories<'_> {
    let renames = digest.records().filter_map(|it| Some((&*it.before()?.urn, &*it.after()?.urn)));
    let new_urns = renames.filter(|(old, new)| old != new).collect();
    let mut histories = Histories { all: HashMap::new(), new_urns };
    for (position, record) in digest.records().enumerate() {
        let Ok(Some(op)) = record.op() else { continue };
        let history = histories.all.entry(histories.current_urn(&record.urn)).or_default();
        history.old = history.old.or(record.before());
        history.new = history.new.or(record.after());
        history.records.push((position, op, record));
    }
    histories
}

fn find_failure(digest: &PreviewDigest, failure: Option<String>) -> Option<Failure> {
    let errors = Vec::from_iter(digest.messages("error"));
    let lacks_steps = |(op, count): (&String, &usize)| {
        op != "same" && op != "read" && digest.records().filter(|record| record.op == *op).count() < *count
    };
    let is_malformed = |record: &PreviewStep| {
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
    } else if let Some(word) = digest.records().find_map(|record| record.op().err()) {
        format!("the preview has the operation `{word}`, which this version of Ferrule doesn't know")
    } else if let Some(record) = digest.records().find(|record| is_malformed(record)) {
        format!("the preview doesn't say what `{}` is before its step `{}`", record.urn, record.op)
    } else if digest.change_summary.as_ref().is_none_or(|summary| summary.iter().any(lacks_steps)) {
        "the preview is incomplete: it has no summary, or fewer steps than its summary counts".to_owned()
    } else if digest.maybe_corrupt == Some(true) {
        "the engine says that the state may be corrupt".to_owned()
    } else {
        return None;
    };
    let refusal = errors.iter().find_map(|(_, message)| refusals::of_protected(message));
    let (kind, urn) = refusal.map_or_else(
        || (FailureKind::Preview, errors.iter().find_map(|(it, _)| it.urn.clone())),
        |(kind, urn)| (kind, Some(urn)),
    );
    Some(Failure { kind, message, urn })
}

/// Adds Ferrule's own warnings. Other warnings may contain values, so they are only counted.
fn add_warnings(digest: &PreviewDigest, plan: &mut Plan) {
    let warnings = digest.messages("warning").filter(|(_, it)| !ferrule_host::is_path_warning(it));
    let (own, others): (Vec<_>, Vec<_>) = warnings.partition(|(_, it)| it.starts_with("ferrule:"));
    plan.warnings.extend(own.into_iter().map(|(_, message)| message.to_owned()));
    if !others.is_empty() {
        plan.notes.push(format!(
            "warnings not shown, since they may hold values: {}; see `pulumi preview`",
            others.len()
        ));
    }
}

fn step(op: Op, record: &PreviewStep, histories: &Histories<'_>, hides_resources: bool) -> Step {
    let history = &histories.all[histories.current_urn(&record.urn)];
    let reasons = histories.reasons(history, op, record);
    let is_undeclared = op == Op::Delete
        && history.new.is_none()
        && record.before().is_some_and(|old| old.existence == Existence::Live);
    let parent = record.after().or(record.before()).map(|it| it.parent.clone()).unwrap_or_default();
    let resource = Resource { urn: record.urn.clone(), parent, ..Resource::default() };
    let is_final = op == Op::DeleteReplaced && history.deleted_first().is_some() && !history.has(Op::Replace);
    let (may_return, provider_change) = (is_undeclared && hides_resources, history.provider_change());
    Step { is_final, may_return, provider_change, ..Step::new(op, &resource, reasons) }
}

/// Finds secrets that `ignoreChanges` leaves unencrypted. That needs the call log, since the inputs in the steps
/// already have the old values.
fn ignored_secrets(
    histories: &Histories<'_>,
    calls: &CallLog,
    steps: &[Step],
) -> Vec<ferrule_core::diagnostic::Diagnostic> {
    let mut found = Vec::new();
    for step in steps.iter().filter(|step| matches!(step.op, Op::Same | Op::Update)) {
        let kept = histories.get(&step.urn).and_then(|it| it.new).filter(|it| it.custom);
        let Some((kept, wanted)) = kept.zip(calls.registration(&step.urn).and_then(|it| it.inputs.as_ref()))
        else {
            continue;
        };
        let places =
            ignore::exposed_secrets(&kept.ignore_changes, &explain::with_secrets(&kept.inputs), wanted);
        found.extend(places.iter().map(|place| reasons::ignored_secret(&step.urn, place)));
    }
    found
}
