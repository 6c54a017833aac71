//! Inputs whose two versions can't be compared.

use std::collections::BTreeSet;

use ferrule_core::path::PropertyPath;
use ferrule_core::trace::Origin;
use ferrule_core::value::Value;
use ferrule_plan::diff::{ChangeKind, DiffDetail, Difference, is_watched, key_of, overlaps};
use ferrule_plan::risk_graph::Risk;
use ferrule_plan::state::Resource;

use super::deployment::{Deployment, Outcome};
use super::verdict::{Comparison, watched};
use crate::messages::uncertainties::{self, Obstacle};

impl Deployment {
    /// Whether there is cause to believe that two values differ. If they only can't be compared, that is a doubt.
    pub(crate) fn is_change(
        &self,
        old: &Resource,
        new: &Resource,
        difference: &Difference,
        comparison: &mut Comparison,
    ) -> bool {
        let sources = new.sources.of(difference.key());
        let is_steady = || {
            let former = old.sources.of(difference.key());
            let former: BTreeSet<&str> = former.iter().map(|urn| self.renames.current(urn)).collect();
            former.into_iter().eq(sources)
                && !sources.iter().any(|urn| self.outcomes.get(urn).is_some_and(Outcome::moves))
        };
        let exported = self.old.exported;
        let texts_differ = self.compare_texts(old, new, &difference.path);
        let obstacle = match difference.kind {
            ChangeKind::Contents => Obstacle::Unread,
            ChangeKind::Added | ChangeKind::Removed | ChangeKind::Changed => return true,
            _ if difference.was_absent()
                && new.origin(&difference.path).is_some_and(|it| self.is_unset(it)) =>
            {
                return false;
            }
            _ if !is_steady() => return true,
            ChangeKind::OldUnknown | ChangeKind::NewUnknown { both: true }
                if exported && difference.was_secret() =>
            {
                Obstacle::SealedState
            }
            ChangeKind::OldUnknown if exported => Obstacle::Unreadable,
            ChangeKind::OldUnknown => return true,
            ChangeKind::NewUnknown { .. }
                if sources.is_empty() && !self.context.encrypted_config.is_empty() =>
            {
                Obstacle::SealedConfig
            }
            ChangeKind::NewUnknown { both: false } if sources.is_empty() => return true,
            ChangeKind::NewUnknown { both: true } if texts_differ.is_some() => {
                return texts_differ == Some(true);
            }
            // What may befall the source reaches this resource as a flow.
            ChangeKind::NewUnknown { both } => {
                match (old.origin(&difference.path), new.origin(&difference.path)) {
                    (Some(was), Some(is)) if both && (self.renames.current(was.0), was.1) == is => {
                        return false;
                    }
                    (Some(_), Some(_)) if both => Obstacle::OtherOutput,
                    _ => Obstacle::Unknown,
                }
            }
        };
        if new.custom || new.remote {
            let risk = self.stakes(new, &difference.path);
            comparison.uncertainties.push((
                uncertainties::incomparable(&difference.place(), obstacle, risk == Risk::Replaced),
                risk,
            ));
        }
        false
    }

    /// Whether two unknown texts differ, if their templates tell: they do if the same outputs are put into other text.
    fn compare_texts(&self, old: &Resource, new: &Resource, place: &PropertyPath) -> Option<bool> {
        let (was, is) = (old.template(place)?, new.template(place)?);
        let is_same_hole = |pair: (&Option<Origin>, &Option<Origin>)| match pair {
            (Some(was), Some(is)) => self.renames.current(&was.0) == is.0 && was.1 == is.1,
            _ => false,
        };
        let has_same_holes =
            was.holes.len() == is.holes.len() && was.holes.iter().zip(&is.holes).all(is_same_hole);
        (was.operations == is.operations && has_same_holes).then(|| was.known != is.known)
    }

    /// Whether a real state shows that an output has no value. A preview can't tell that from an unknown one.
    fn is_unset(&self, (urn, output): (&str, &str)) -> bool {
        let is_missing = |value: Option<Value>| value.is_none_or(|value| value == Value::Null);
        self.registered(urn).is_some_and(|(source, outcome)| {
            self.old.exported
                && !outcome.moves()
                && !source.external
                && is_missing(source.outputs.peek(output))
                && is_missing(source.inputs.peek(output))
        })
    }

    /// What it could mean for a resource if the value at `place` were another.
    pub(crate) fn stakes(&self, resource: &Resource, place: &PropertyPath) -> Risk {
        let reaches = |patterns: &[PropertyPath]| patterns.iter().any(|pattern| overlaps(pattern, place));
        let is_forcing = resource.remote
            || resource.has_views
            || self
                .setup
                .rules
                .get(resource.type_token())
                .is_none_or(|rule| reaches(&rule.force_new) || rule.nearly_forces(place))
            || watched(resource).is_ok_and(|patterns| {
                reaches(&patterns) || is_watched(&patterns, key_of(place), place, DiffDetail::Keys)
            });
        if is_forcing { Risk::Replaced } else { Risk::Inputs }
    }
}
