//! Whether a resource that exists stays, is updated or is replaced.

use ferrule_core::path::PropertyPath;
use ferrule_core::value::{Properties, Value};
use ferrule_plan::Failure;
use ferrule_plan::diff::{self, ChangeKind, DiffDetail, Difference, is_watched};
use ferrule_plan::risk_graph::Risk;
use ferrule_plan::state::{Existence, Resource};
use ferrule_plan::uncertainty::Uncertainty;

use super::deployment::Deployment;
use crate::messages::{failures, reasons, uncertainties};
use crate::providers::configuration::Effect;

/// What the comparison of a resource with its old self found.
#[derive(Default)]
pub struct Comparison {
    pub changed: bool,
    /// Why it is replaced; empty if it isn't.
    pub causes: Vec<String>,
    /// What changed without forcing a replacement.
    pub details: Vec<String>,
    /// What the planner couldn't tell, and what is at stake.
    pub uncertainties: Vec<(Uncertainty, Risk)>,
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

impl Comparison {
    pub fn replace(&mut self, cause: impl Into<String>) {
        self.changed = true;
        self.causes.push(cause.into());
    }

    pub fn may_replace(&mut self, uncertainty: Uncertainty) {
        self.uncertainties.push((uncertainty, Risk::Replaced));
    }
}

impl Deployment {
    /// Compares `old` with `new`, whose `inputs` are those left once ignored values are back.
    pub(crate) fn judge(
        &self,
        old: &Resource,
        existence: Existence,
        new: &Resource,
        inputs: &Properties,
    ) -> Result<Comparison, Failure> {
        let mut comparison = Comparison::default();
        self.judge_options(old, new, &mut comparison);
        let is_answered = comparison.causes.is_empty() && self.consult(old, new, inputs, &mut comparison)?;
        if !is_answered && comparison.causes.is_empty() {
            match self.provider_effect(old, new) {
                _ if old.custom != new.custom => comparison.replace(reasons::CHANGES_KIND),
                Effect::Forces(place) => comparison.replace(reasons::provider_forces(&place)),
                Effect::Unsure(uncertainty) => comparison.may_replace(uncertainty),
                Effect::None => {}
            }
        }
        if !is_answered && comparison.causes.is_empty() {
            self.judge_inputs(old, new, inputs, &mut comparison)?;
        }
        if comparison.changed || old.failed_to_initialize {
            let retry = PropertyPath::parse("#initerror").unwrap_or_default();
            if watched(new)?.iter().any(|pattern| pattern.covers(&retry)) && old.failed_to_initialize {
                comparison.replace(reasons::RETRY_WATCHED);
            }
        }
        if existence == Existence::PendingReplacement {
            comparison.replace(reasons::ALREADY_DELETED);
        } else if old.failed_to_initialize {
            comparison.changed = true;
            comparison.details.push(reasons::RETRIED.to_owned());
        }
        Ok(comparison)
    }

    fn judge_options(&self, old: &Resource, new: &Resource, comparison: &mut Comparison) {
        let boxed = |resource: &Resource| Properties::from([(String::new(), resource.trigger.clone())]);
        let (before, after) = (boxed(old), boxed(new));
        if [old, new].iter().all(|side| *side.trigger.peel().0 != Value::Null) {
            let found = diff::compare(&before, &after, false);
            let is_opaque = |it: &Difference| match it.kind {
                ChangeKind::NewUnknown { both } => both || !self.context.encrypted_config.is_empty(),
                kind => matches!(kind, ChangeKind::OldUnknown | ChangeKind::Contents),
            };
            if !found.iter().all(is_opaque) {
                comparison.replace(reasons::TRIGGERED);
            } else if !found.is_empty() {
                comparison.may_replace(uncertainties::trigger());
            }
        }
        if old.tainted {
            comparison.replace(reasons::TAINTED);
        }
        for (urn, option) in new.replacement_sources() {
            if self.outcomes.get(urn).is_some_and(|it| it.replaced) {
                comparison.replace(reasons::follows(urn, option));
            }
        }
    }

    fn judge_inputs(
        &self,
        old: &Resource,
        new: &Resource,
        inputs: &Properties,
        comparison: &mut Comparison,
    ) -> Result<(), Failure> {
        let rule = self.setup.rules.get(new.type_token());
        let rule = rule.as_deref();
        let mut changes = diff::compare(&old.inputs, inputs, !new.custom);
        changes.retain(|difference| self.is_change(old, new, difference, comparison));
        self.doubt_region(old, new, comparison);
        self.doubt_unseen_inputs(old, new, comparison);
        if changes.is_empty() {
            return Ok(());
        }
        comparison.changed = true;
        comparison.unsettled =
            changes.iter().any(|change| matches!(change.kind, ChangeKind::NewUnknown { .. }));
        comparison.provider_deletes_first = new.custom && rule.is_some_and(|rule| rule.delete_before_replace);
        let patterns = watched(new)?;
        let detail = rule.map_or(DiffDetail::Detailed, |rule| rule.diff);
        for change in &changes {
            let what = reasons::change(&change.place(), change.kind);
            let is_blind = matches!(change.kind, ChangeKind::NewUnknown { .. } | ChangeKind::OldUnknown);
            if !new.custom {
                comparison.details.push(reasons::updated(&what));
            } else if rule.is_some_and(|rule| rule.force_new.iter().any(|path| change.touches(path))) {
                comparison.replace(reasons::forced(&what));
            } else if is_watched(&patterns, change.key(), &change.path, detail) {
                comparison.replace(reasons::watched(&what));
            } else if rule.is_some_and(|rule| rule.nearly_forces(&change.path)) {
                comparison.may_replace(uncertainties::misspelt_rule(&what));
            } else if !patterns.iter().any(|pattern| change.touches(pattern)) {
                comparison.details.push(reasons::updated(&what));
            } else if detail != DiffDetail::Keys && is_blind {
                comparison.may_replace(uncertainties::watched_inside(&what));
            } else {
                comparison.details.push(reasons::watch_misses(&what, detail == DiffDetail::Keys));
            }
        }
        if new.custom && rule.is_none() && comparison.causes.is_empty() && !comparison.unasked {
            comparison.may_replace(uncertainties::no_rules(new.type_token()));
        }
        Ok(())
    }
}

/// Parses `replaceOnChanges`, which the engine does only once something has changed.
pub fn watched(resource: &Resource) -> Result<Vec<PropertyPath>, Failure> {
    resource.watched().map_err(|(text, cause)| failures::malformed_path(&resource.urn, text, cause))
}
