//! Whether a resource that exists stays, is updated or is replaced.

use std::collections::BTreeSet;

use super::deployment::{Deployment, Outcome};
use super::diff::{self, Difference, Kind};
use super::plan::{Failure, FailureKind};
use super::rules::{Detail, Rule};
use super::state::{Life, Resource, name_of};
use crate::path::{PropertyPath, Segment};
use crate::urn;
use crate::value::{Properties, Value};

/// What a reason starts with when it states a doubt.
pub(super) const UNCERTAIN: &str = "uncertain: ";
/// How many places one kind of reason lists.
const MAX_PLACES: usize = 12;

/// What the comparison of a resource with its old self found.
#[derive(Default)]
pub(super) struct Verdict {
    pub changed: bool,
    /// Why it is replaced; empty if it isn't.
    pub causes: Vec<String>,
    /// What changed without forcing a replacement.
    pub details: Vec<String>,
    /// What the planner couldn't tell.
    pub doubts: Vec<String>,
    pub may_replace: bool,
    /// The provider was asked, and wants the old resource deleted first.
    pub provider_deletes_first: bool,
    /// An input changed to a value that isn't known, so the outputs that echo it did too.
    pub unsettled: bool,
}

impl Verdict {
    fn replace(&mut self, cause: impl AsRef<str>) {
        self.changed = true;
        self.causes.push(format!("replaced: {}", cause.as_ref()));
    }

    pub fn doubt(&mut self, doubt: impl AsRef<str>, may_replace: bool) {
        self.may_replace |= may_replace;
        self.doubts.push(format!("{UNCERTAIN}{}", doubt.as_ref()));
    }
}

/// Drops repeats, which hidden paths cause, and shortens a long list.
pub(super) fn tidy(mut reasons: Vec<String>) -> Vec<String> {
    reasons.dedup();
    if reasons.len() > MAX_PLACES + 1 {
        let more = reasons.split_off(MAX_PLACES).len();
        reasons.push(format!("and {more} more"));
    }
    reasons
}

/// Parses `replaceOnChanges`, which the engine does only once something has changed.
pub(super) fn watched(resource: &Resource) -> Result<Vec<PropertyPath>, Failure> {
    let parse = |text: &String| {
        PropertyPath::parse(text).map_err(|cause| {
            let message =
                format!("`{text}` in the replaceOnChanges of `{}` is not a path: {cause}", resource.name());
            Failure { kind: FailureKind::MalformedPath, message, urn: Some(resource.urn.clone()) }
        })
    };
    resource.replace_on_changes.iter().map(parse).collect()
}

/// Whether `replaceOnChanges` matches a change, as the provider reports it.
pub(super) fn is_watched(patterns: &[PropertyPath], key: &str, path: &PropertyPath, detail: Detail) -> bool {
    // The engine reads a top-level key as a path, dots and all.
    let reported = [PropertyPath::parse(key).ok(), (detail != Detail::Keys).then(|| path.clone())];
    reported.iter().flatten().any(|path| patterns.iter().any(|pattern| pattern.covers(path)))
}

/// Whether a pattern names the input `key` or something in it.
pub(super) fn starts_at(pattern: &PropertyPath, key: &str) -> bool {
    pattern.0.first().is_none_or(|first| *first == Segment::Wildcard || *first == Segment::key(key))
}

/// Whether the provider, or `replaceOnChanges`, could replace the resource if its input `key` changed.
fn could_force(rule: Option<&Rule>, resource: &Resource, key: &str) -> bool {
    let reaches = |patterns: &[PropertyPath]| patterns.iter().any(|pattern| starts_at(pattern, key));
    rule.is_none_or(|rule| reaches(&rule.force_new))
        || watched(resource).is_ok_and(|patterns| reaches(&patterns))
}

fn happened(kind: Kind) -> &'static str {
    match kind {
        Kind::Added => "was added",
        Kind::Removed => "was removed",
        Kind::NewUnknown { .. } => "gets a value that isn't known yet",
        Kind::Changed | Kind::OldUnknown | Kind::Contents => "changed",
    }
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
        if verdict.causes.is_empty() {
            self.judge_provider(old, new, &mut verdict);
        }
        if verdict.causes.is_empty() {
            self.judge_inputs(old, new, inputs, &mut verdict)?;
        }
        if verdict.changed || old.failed_to_initialize {
            let retry = PropertyPath::parse("#initerror").unwrap_or_default();
            if watched(new)?.iter().any(|pattern| pattern.covers(&retry)) && old.failed_to_initialize {
                verdict.replace("it failed to initialize, which its replaceOnChanges matches");
            }
        }
        if life == Life::Deleted {
            verdict.replace("the old resource is already deleted");
        } else if old.failed_to_initialize {
            verdict.changed = true;
            verdict.details.push("updated: it failed to initialize last time".to_owned());
        }
        Ok(verdict)
    }

    fn judge_options(&self, old: &Resource, new: &Resource, verdict: &mut Verdict) {
        let boxed = |resource: &Resource| Properties::from([(String::new(), resource.trigger.clone())]);
        let (before, after) = (boxed(old), boxed(new));
        if [old, new].iter().all(|side| *side.trigger.peel().0 != Value::Null) {
            let found = diff::compare(&before, &after, false);
            let is_opaque = |it: &Difference| {
                matches!(it.kind, Kind::NewUnknown { both: true } | Kind::OldUnknown | Kind::Contents)
            };
            if !found.iter().all(is_opaque) {
                verdict.replace("its replacementTrigger changed");
            } else if !found.is_empty() {
                verdict.doubt("its replacementTrigger can't be compared offline", true);
            }
        }
        if old.tainted {
            verdict.replace("it is tainted");
        }
        for (urn, option) in new.leaders() {
            match self.outcomes.get(urn) {
                Some(it) if it.replaced => {
                    verdict.replace(format!("`{}` in its {option} is replaced", name_of(urn)))
                }
                Some(it) if it.may_replace => {
                    verdict.doubt(format!("`{}` in its {option} may be replaced", name_of(urn)), true);
                }
                _ => {}
            }
        }
    }

    /// A resource follows its provider only if the provider's new configuration can't manage the old resources.
    fn judge_provider(&self, old: &Resource, new: &Resource, verdict: &mut Verdict) {
        if old.custom != new.custom {
            return verdict.replace("it changes between a component and a custom resource");
        }
        let is_managed = new.custom && !new.type_token().starts_with(urn::PROVIDER_PREFIX);
        let Some(package) = urn::package_of(new.type_token()).filter(|_| is_managed) else { return };
        let empty = Properties::new();
        let before = match old.provider_urn() {
            Some(urn) => self.live.get(urn).map(|index| &self.old.resources[*index].inputs),
            None => self.old.default_providers.get(package),
        };
        let after = match new.provider_urn() {
            Some(urn) => self.outcomes.get(urn).map(|outcome| &self.new[outcome.index].inputs),
            None => self.default_providers.get(package),
        };
        let is_renamed = old
            .provider_urn()
            .and_then(|urn| self.renames.claimant(urn))
            .is_some_and(|urn| Some(urn) == new.provider_urn());
        let is_explicit = new.provider_urn().is_some();
        if is_renamed || is_explicit && old.provider == new.provider {
            if new.provider_urn().and_then(|urn| self.outcomes.get(urn)).is_some_and(|it| it.may_replace) {
                verdict.doubt("its provider may be replaced, and would take it along", true);
            }
            return;
        }
        let before = before.unwrap_or(&empty);
        let mut found = diff::compare(before, after.unwrap_or(&empty), false);
        // An exported provider also holds what it took from its environment, and has parsed the text it was given.
        found.retain(|it| {
            let is_parsed =
                || !is_explicit && before.get(it.key()).is_some_and(|value| value.as_str().is_none());
            !self.old.exported || it.kind != Kind::Removed && !is_parsed()
        });
        let provider_type = format!("{}{package}", urn::PROVIDER_PREFIX);
        match (self.rules.get(&provider_type), found.first()) {
            (Some(rule), _) => {
                if let Some(change) = found.iter().find(|it| rule.force_new.iter().any(|path| it.touches(path))) {
                    verdict.replace(format!("its provider's {} changed, which forces a new provider", change.place()));
                }
            }
            (None, Some(change)) => verdict.doubt(
                format!(
                    "its provider's {} changed and there are no rules for `{provider_type}`, so the provider may \
                     still replace it",
                    change.place()
                ),
                true,
            ),
            (None, None) => {}
        }
    }

    fn judge_inputs(
        &self,
        old: &Resource,
        new: &Resource,
        inputs: &Properties,
        verdict: &mut Verdict,
    ) -> Result<(), Failure> {
        let rule = self.rules.get(new.type_token());
        let mut changes = Vec::new();
        for difference in diff::compare(&old.inputs, inputs, !new.custom) {
            match self.obstacle(old, new, &difference) {
                Some(obstacle) => {
                    let may_replace = new.custom && could_force(rule, new, difference.key());
                    let stakes = if may_replace { "; a change may replace the resource" } else { "" };
                    let place = difference.place();
                    verdict.doubt(
                        format!("{place} {obstacle}, and is taken to be unchanged{stakes}"),
                        may_replace,
                    );
                }
                None => changes.push(difference),
            }
        }
        if new.custom {
            self.doubt_sources(new, inputs, rule, &changes, verdict);
        }
        if changes.is_empty() {
            return Ok(());
        }
        verdict.changed = true;
        verdict.unsettled = changes.iter().any(|change| matches!(change.kind, Kind::NewUnknown { .. }));
        verdict.provider_deletes_first = new.custom && rule.is_some_and(|rule| rule.delete_before_replace);
        let patterns = watched(new)?;
        let detail = rule.map_or(Detail::Detailed, |rule| rule.diff);
        for change in &changes {
            let what = format!("{} {}", change.place(), happened(change.kind));
            if !new.custom {
                verdict.details.push(format!("updated: {what}"));
            } else if rule.is_some_and(|rule| rule.force_new.iter().any(|path| change.touches(path))) {
                verdict.replace(format!("{what} and the provider can't update it in place"));
            } else if is_watched(&patterns, change.key(), &change.path, detail) {
                verdict.replace(format!("{what} and is in replaceOnChanges"));
            } else if rule.is_some_and(|rule| rule.nearly_forces(&change.path)) {
                verdict.doubt(
                    format!("{what}, and forceNew has nearly this path; spell it so in the rules"),
                    true,
                );
            } else if !patterns.iter().any(|pattern| change.touches(pattern)) {
                verdict.details.push(format!("updated: {what}"));
            } else if detail != Detail::Keys && matches!(change.kind, Kind::NewUnknown { .. }) {
                verdict.doubt(format!("{what}, and replaceOnChanges names a part of it"), true);
            } else {
                let seen = if detail == Detail::Keys { "only the top-level key" } else { "it as a whole" };
                verdict
                    .details
                    .push(format!("updated: {what}; replaceOnChanges misses it, as the engine sees {seen}"));
            }
        }
        if new.custom && rule.is_none() && verdict.causes.is_empty() {
            let doubt = format!(
                "there are no rules for `{}`, so the provider may still replace it",
                new.type_token()
            );
            verdict.doubt(doubt, true);
        }
        Ok(())
    }

    /// Why two values can't be compared, unless there is cause to believe that they differ.
    fn obstacle(&self, old: &Resource, new: &Resource, difference: &Difference) -> Option<&'static str> {
        let none = BTreeSet::new();
        let sources = new.sources.get(difference.key()).unwrap_or(&none);
        let is_steady = || {
            let former = old.sources.get(difference.key()).unwrap_or(&none);
            let former: BTreeSet<&str> = former.iter().map(|urn| self.renames.current(urn)).collect();
            former.into_iter().eq(sources)
                && !sources.iter().any(|urn| self.outcomes.get(urn).is_some_and(Outcome::moves))
        };
        match difference.kind {
            Kind::Contents => Some("names a file or address whose contents aren't read"),
            Kind::OldUnknown | Kind::NewUnknown { both: true }
                if self.old.exported && difference.was_secret() =>
            {
                is_steady().then_some("is encrypted in the state")
            }
            Kind::OldUnknown if self.old.exported => is_steady().then_some("can't be read from the state"),
            Kind::NewUnknown { both } if both || !sources.is_empty() => {
                is_steady().then_some("isn't known offline")
            }
            _ => None,
        }
    }

    /// Passes on the doubts about the resources that unchanged inputs come from.
    fn doubt_sources(
        &self,
        new: &Resource,
        inputs: &Properties,
        rule: Option<&Rule>,
        changes: &[Difference],
        verdict: &mut Verdict,
    ) {
        let changed: BTreeSet<&str> = changes.iter().map(Difference::key).collect();
        for (key, sources) in new.sources.iter().filter(|(key, _)| !changed.contains(key.as_str())) {
            // An id outlasts an update.
            let ids: BTreeSet<&str> = match inputs.get(key) {
                Some(Value::List(items)) => items.iter().filter_map(Value::as_str).collect(),
                other => other.and_then(Value::as_str).into_iter().collect(),
            };
            let doubt = sources.iter().find_map(|urn| {
                let outcome = self.outcomes.get(urn)?;
                let source = &self.new[outcome.index];
                let has_objects = || source.inputs.values().any(|it| matches!(it.peel().0, Value::Map(_)));
                let which = match outcome {
                    Outcome { may_replace: true, .. } => "which may be replaced",
                    Outcome { stale: true, .. } if !ids.contains(&*source.id) => {
                        "whose update may change its outputs"
                    }
                    Outcome { replaced: true, .. } if has_objects() => {
                        "whose successor may have other nested outputs"
                    }
                    _ => return None,
                };
                Some(format!("its input `{key}` comes from `{}`, {which}", source.name()))
            });
            if let Some(doubt) = doubt {
                verdict.doubt(doubt, could_force(rule, new, key));
            }
        }
    }
}
