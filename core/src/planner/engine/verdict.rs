//! Whether a resource that exists stays, is updated or is replaced.

use super::Deployment;
use crate::path::{PropertyPath, Segment};
use crate::planner::diff::{self, Difference, Kind};
use crate::planner::hazards::Risk;
use crate::planner::plan::Failure;
use crate::planner::providers::configuration::Effect;
use crate::planner::providers::rules::Detail;
use crate::planner::state::{Life, Resource};
use crate::planner::wording::doubts::{self, Doubt};
use crate::planner::wording::{failures, reasons};
use crate::value::{Properties, Value};

/// What the comparison of a resource with its old self found.
#[derive(Default)]
pub struct Verdict {
    pub changed: bool,
    /// Why it is replaced; empty if it isn't.
    pub causes: Vec<String>,
    /// What changed without forcing a replacement.
    pub details: Vec<String>,
    /// What the planner couldn't tell, and what is at stake.
    pub doubts: Vec<(Doubt, Risk)>,
    /// The provider was asked, and wants the old resource deleted first.
    pub provider_deletes_first: bool,
    /// An input changed to a value that isn't known, so the outputs that echo it did too.
    pub unsettled: bool,
    /// A plugin has said whether the old resource would be deleted first.
    pub order_is_known: bool,
    /// The inputs that a plugin changes of its own accord.
    pub moved_by_provider: Vec<String>,
    /// A doubt says why no plugin has answered.
    pub unasked: bool,
}

impl Verdict {
    pub fn replace(&mut self, cause: impl Into<String>) {
        self.changed = true;
        self.causes.push(cause.into());
    }

    pub fn may_replace(&mut self, doubt: Doubt) {
        self.doubts.push((doubt, Risk::Replaced));
    }
}

/// Parses `replaceOnChanges`, which the engine does only once something has changed.
pub fn watched(resource: &Resource) -> Result<Vec<PropertyPath>, Failure> {
    let parse = |text: &String| {
        PropertyPath::parse(text).map_err(|cause| failures::malformed_path(&resource.urn, text, cause))
    };
    resource.replace_on_changes.iter().map(parse).collect()
}

/// Whether `replaceOnChanges` matches a change, as the provider reports it.
pub fn is_watched(patterns: &[PropertyPath], key: &str, path: &PropertyPath, detail: Detail) -> bool {
    // The engine reads a top-level key as a path, dots and all.
    let reported = [PropertyPath::parse(key).ok(), (detail != Detail::Keys).then(|| path.clone())];
    reported.iter().flatten().any(|path| patterns.iter().any(|pattern| pattern.covers(path)))
}

/// Whether a pattern names the place, something in it, or something around it.
pub fn overlaps(pattern: &PropertyPath, place: &PropertyPath) -> bool {
    pattern.0.iter().zip(&place.0).all(|(a, b)| *a == Segment::Wildcard || a == b)
}

impl Deployment {
    /// Compares `old` with `new`, whose `inputs` are those left once ignored values are back.
    pub(super) fn judge(
        &self,
        old: &Resource,
        life: Life,
        new: &Resource,
        inputs: &Properties,
    ) -> Result<Verdict, Failure> {
        let mut verdict = Verdict::default();
        self.judge_options(old, new, &mut verdict);
        let is_answered = verdict.causes.is_empty() && self.consult(old, new, inputs, &mut verdict)?;
        if !is_answered && verdict.causes.is_empty() {
            match self.provider_effect(old, new) {
                _ if old.custom != new.custom => verdict.replace(reasons::CHANGES_KIND),
                Effect::Forces(place) => verdict.replace(reasons::provider_forces(&place)),
                Effect::Unsure(doubt) => verdict.may_replace(doubt),
                Effect::None => {}
            }
        }
        if !is_answered && verdict.causes.is_empty() {
            self.judge_inputs(old, new, inputs, &mut verdict)?;
        }
        if verdict.changed || old.failed_to_initialize {
            let retry = PropertyPath::parse("#initerror").unwrap_or_default();
            if watched(new)?.iter().any(|pattern| pattern.covers(&retry)) && old.failed_to_initialize {
                verdict.replace(reasons::RETRY_WATCHED);
            }
        }
        if life == Life::Deleted {
            verdict.replace(reasons::ALREADY_DELETED);
        } else if old.failed_to_initialize {
            verdict.changed = true;
            verdict.details.push(reasons::RETRIED.to_owned());
        }
        Ok(verdict)
    }

    fn judge_options(&self, old: &Resource, new: &Resource, verdict: &mut Verdict) {
        let boxed = |resource: &Resource| Properties::from([(String::new(), resource.trigger.clone())]);
        let (before, after) = (boxed(old), boxed(new));
        if [old, new].iter().all(|side| *side.trigger.peel().0 != Value::Null) {
            let found = diff::compare(&before, &after, false);
            let is_opaque = |it: &Difference| match it.kind {
                Kind::NewUnknown { both } => both || !self.surroundings.sealed.is_empty(),
                kind => matches!(kind, Kind::OldUnknown | Kind::Contents),
            };
            if !found.iter().all(is_opaque) {
                verdict.replace(reasons::TRIGGERED);
            } else if !found.is_empty() {
                verdict.may_replace(doubts::trigger());
            }
        }
        if old.tainted {
            verdict.replace(reasons::TAINTED);
        }
        for (urn, option) in new.leaders() {
            if self.outcomes.get(urn).is_some_and(|it| it.replaced) {
                verdict.replace(reasons::follows(urn, option));
            }
        }
    }

    fn judge_inputs(
        &self,
        old: &Resource,
        new: &Resource,
        inputs: &Properties,
        verdict: &mut Verdict,
    ) -> Result<(), Failure> {
        let rule = self.setup.rules.get(new.type_token());
        let rule = rule.as_deref();
        let mut changes = diff::compare(&old.inputs, inputs, !new.custom);
        changes.retain(|difference| self.is_change(old, new, difference, verdict));
        self.doubt_region(old, new, verdict);
        self.doubt_unseen_inputs(old, new, verdict);
        if changes.is_empty() {
            return Ok(());
        }
        verdict.changed = true;
        verdict.unsettled = changes.iter().any(|change| matches!(change.kind, Kind::NewUnknown { .. }));
        verdict.provider_deletes_first = new.custom && rule.is_some_and(|rule| rule.delete_before_replace);
        let patterns = watched(new)?;
        let detail = rule.map_or(Detail::Detailed, |rule| rule.diff);
        for change in &changes {
            let what = reasons::change(&change.place(), change.kind);
            let is_blind = matches!(change.kind, Kind::NewUnknown { .. } | Kind::OldUnknown);
            if !new.custom {
                verdict.details.push(reasons::updated(&what));
            } else if rule.is_some_and(|rule| rule.force_new.iter().any(|path| change.touches(path))) {
                verdict.replace(reasons::forced(&what));
            } else if is_watched(&patterns, change.key(), &change.path, detail) {
                verdict.replace(reasons::watched(&what));
            } else if rule.is_some_and(|rule| rule.nearly_forces(&change.path)) {
                verdict.may_replace(doubts::misspelt_rule(&what));
            } else if !patterns.iter().any(|pattern| change.touches(pattern)) {
                verdict.details.push(reasons::updated(&what));
            } else if detail != Detail::Keys && is_blind {
                verdict.may_replace(doubts::watched_inside(&what));
            } else {
                verdict.details.push(reasons::watch_misses(&what, detail == Detail::Keys));
            }
        }
        if new.custom && rule.is_none() && verdict.causes.is_empty() && !verdict.unasked {
            verdict.may_replace(doubts::no_rules(new.type_token()));
        }
        Ok(())
    }
}
