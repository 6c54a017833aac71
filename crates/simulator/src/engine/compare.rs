//! Decides whether an existing resource is unchanged, updated or replaced.

use ferrule_core::path::PropertyPath;
use ferrule_core::value::{Properties, Value};
use ferrule_plan::diff::{self, ChangeKind, DiffDetail, Difference, is_watched};
use ferrule_plan::state::{Existence, Resource};

use super::comparison::{Comparison, watched};
use super::plugin_diff::PluginDiffs;
use super::provider_config::{assess_region, assess_unseen_inputs, provider_effect};
use super::stack::Stack;
use super::unknowns::is_change;
use crate::messages::{Result, reasons, uncertainties};
use crate::providers::configuration::Effect;

/// Compares `old` with `new`. `inputs` are the new inputs after `ignoreChanges`.
pub fn compare_versions(
    stack: &Stack,
    plugins: &mut PluginDiffs,
    old: &Resource,
    existence: Existence,
    new: &Resource,
    inputs: &Properties,
) -> Result<Comparison> {
    let mut comparison = Comparison::default();
    compare_options(stack, old, new, &mut comparison);
    let is_answered =
        comparison.causes.is_empty() && plugins.compare(stack, old, new, inputs, &mut comparison)?;
    if !is_answered && comparison.causes.is_empty() {
        match provider_effect(stack, old, new) {
            _ if old.custom != new.custom => comparison.replace(reasons::CHANGES_KIND),
            Effect::Forces(place) => comparison.replace(reasons::provider_forces(&place)),
            Effect::Unsure(uncertainty) => comparison.may_replace(uncertainty),
            Effect::None => {}
        }
    }
    if !is_answered && comparison.causes.is_empty() {
        compare_inputs(stack, old, new, inputs, &mut comparison)?;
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

fn compare_options(stack: &Stack, old: &Resource, new: &Resource, comparison: &mut Comparison) {
    let boxed = |resource: &Resource| Properties::from([(String::new(), resource.trigger.clone())]);
    let (before, after) = (boxed(old), boxed(new));
    if [old, new].iter().all(|side| *side.trigger.peel().0 != Value::Null) {
        let found = diff::compare(&before, &after, false);
        let is_opaque = |it: &Difference| match it.kind {
            ChangeKind::NewUnknown { both } => both || !stack.context.encrypted_config.is_empty(),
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
        if stack.new.outcomes.get(urn).is_some_and(|it| it.replaced) {
            comparison.replace(reasons::follows(urn, option));
        }
    }
}

fn compare_inputs(
    stack: &Stack,
    old: &Resource,
    new: &Resource,
    inputs: &Properties,
    comparison: &mut Comparison,
) -> Result<()> {
    let rule = stack.rule(new);
    let rule = rule.as_deref();
    let mut changes = diff::compare(&old.inputs, inputs, !new.custom);
    changes.retain(|difference| is_change(stack, old, new, difference, comparison));
    assess_region(stack, old, new, comparison);
    assess_unseen_inputs(stack, old, new, comparison);
    if changes.is_empty() {
        return Ok(());
    }
    comparison.changed = true;
    comparison.has_unknown_change =
        changes.iter().any(|change| matches!(change.kind, ChangeKind::NewUnknown { .. }));
    comparison.provider_deletes_first = new.custom && rule.is_some_and(|rule| rule.delete_before_replace);
    let patterns = watched(new)?;
    let detail = rule.map_or(DiffDetail::Detailed, |rule| rule.diff);
    for change in &changes {
        let what = reasons::change(&change.place(), change.kind);
        let has_unknown = matches!(change.kind, ChangeKind::NewUnknown { .. } | ChangeKind::OldUnknown);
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
        } else if detail != DiffDetail::Keys && has_unknown {
            comparison.may_replace(uncertainties::watched_inside(&what));
        } else {
            comparison.details.push(reasons::watch_misses(&what, detail == DiffDetail::Keys));
        }
    }
    if new.custom && rule.is_none() && comparison.causes.is_empty() && !comparison.provider_not_asked {
        comparison.may_replace(uncertainties::no_rules(new.type_token()));
    }
    Ok(())
}
