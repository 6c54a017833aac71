//! Asking a provider's plugin what the engine would ask it.

use std::cell::RefMut;
use std::collections::{BTreeSet, HashSet};

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::urn::{self, PROVIDER_PREFIX};
use ferrule_core::value::{Properties, Value};
use ferrule_plan::Failure;
use ferrule_plan::diff::{self, Difference, HASH, ignore, key_of, overlaps};
use ferrule_plan::state::{Link, Recorded, Resource};

use super::deployment::Deployment;
use super::verdict::{Comparison, watched};
use crate::messages::reasons;
use crate::plugins::{Changes, PluginError, Plugins, Question, VERSION, Wanted};
use crate::providers::configuration::Effect;

/// What a plugin made of a resource.
#[derive(Default)]
struct PluginAnswer {
    changes: Changes,
    /// The changes are its provider's, and replace it.
    by_provider: bool,
    /// Why an answer other than a replacement can't be trusted.
    reservation: Option<PluginError>,
    /// The deployment will ask with values that weren't known here.
    has_unknowns: bool,
}

fn package(resource: &Resource) -> &str {
    let token = resource.type_token();
    token.strip_prefix(PROVIDER_PREFIX).unwrap_or_else(|| token.split(':').next().unwrap_or_default())
}

fn is_provider(resource: &Resource) -> bool {
    resource.type_token().starts_with(PROVIDER_PREFIX)
}

impl Deployment {
    fn plugins(&self) -> RefMut<'_, Plugins> {
        RefMut::map(self.plugins.borrow_mut(), |it| {
            it.get_or_insert_with(|| {
                Plugins::new(self.context.folder.clone(), self.context.own_plugins.clone())
            })
        })
    }

    fn is_for_plugin(&self, resource: &Resource) -> bool {
        self.context.ask_plugins
            && resource.custom
            && package(resource) != "pulumi"
            && self.setup.rules.get(resource.type_token()).is_none()
    }

    /// Returns whether a plugin has given the verdict. If one should have and didn't, that is a doubt.
    pub(crate) fn consult(
        &self,
        old: &Resource,
        new: &Resource,
        inputs: &Properties,
        comparison: &mut Comparison,
    ) -> Result<bool, Failure> {
        if !old.custom || !self.is_for_plugin(new) {
            return Ok(false);
        }
        let mut differences = diff::compare(&old.inputs, inputs, false);
        // An unchanged provider is asked once one of its resources is.
        if is_provider(new) && differences.is_empty() && old.version == new.version {
            return Ok(false);
        }
        let answer = if is_provider(new) {
            self.ask_about_provider(old, new)
        } else {
            let provider_rule = self.setup.rules.get(&format!("{PROVIDER_PREFIX}{}", package(new)));
            match provider_rule.as_ref().map(|_| self.provider_effect(old, new)) {
                Some(Effect::Forces(_)) => return Ok(false),
                Some(Effect::Unsure(uncertainty)) => comparison.may_replace(uncertainty),
                Some(Effect::None) | None => {}
            }
            self.ask_about_resource(old, new, &mut differences, provider_rule.is_some())
        };
        match answer {
            Ok(answer) => take(answer, new, &differences, comparison).map(|()| true),
            Err(cause) => {
                comparison.unasked = true;
                comparison.may_replace(cause.uncertainty(package(new)));
                Ok(false)
            }
        }
    }

    fn ask_about_provider(&self, old: &Resource, new: &Resource) -> Result<PluginAnswer, PluginError> {
        let transition = self.plugins().transition(old, &explicit_provider(new, Some(old)))?;
        Ok(PluginAnswer {
            changes: transition.changes,
            reservation: transition.hidden,
            ..PluginAnswer::default()
        })
    }

    /// Leaves in `differences` those that are changes. With `is_ruled`, the rules have judged its provider.
    fn ask_about_resource(
        &self,
        old: &Resource,
        new: &Resource,
        differences: &mut Vec<Difference<'_>>,
        is_ruled: bool,
    ) -> Result<PluginAnswer, PluginError> {
        let (recorded, provider) = readable(old)?;
        let mut inputs = new.inputs.clone();
        ignore::restore(&new.ignore_changes, &recorded.inputs, &mut inputs);
        let mut obstacles = Comparison::default();
        differences.retain(|difference| {
            let is_change = self.is_change(old, new, difference, &mut obstacles);
            // Without an obstacle, it is an output that the state shows to have no value.
            if !is_change {
                unset(&mut inputs, &difference.path.0);
            }
            is_change
        });
        if !obstacles.uncertainties.is_empty() {
            return Err(PluginError::Incomparable);
        }
        let wanted = self.provider_of(new, provider)?;
        self.admit(new, &inputs)?;
        let unforeseen = self.forget_stand_ins(new, &recorded.inputs, &mut inputs);

        let transition = self.plugins().transition(provider, &wanted)?;
        // The engine takes a provider under an alias to be the same.
        let is_renamed = self.renames.claimant(&provider.urn) == Some(wanted.urn.as_str());
        if !is_ruled && !is_renamed && !transition.changes.forcing.is_empty() {
            return Ok(PluginAnswer {
                changes: transition.changes,
                by_provider: true,
                ..PluginAnswer::default()
            });
        }
        let question = question(old, recorded, new, &inputs);
        Ok(PluginAnswer {
            changes: self.plugins().check_and_diff(&transition, question)?,
            by_provider: false,
            reservation: transition.hidden.filter(|_| !is_ruled).or(unforeseen.map(PluginError::Unforeseen)),
            has_unknowns: inputs.values().any(Value::contains_unknown),
        })
    }

    /// Refuses a question to which the engine could get another answer.
    fn admit(&self, resource: &Resource, inputs: &Properties) -> Result<(), PluginError> {
        if self.settings.chooses_name(resource.type_token()) {
            return Err(PluginError::Autonaming);
        }
        if inputs.values().any(lacks_hash) { Err(PluginError::Unhashed) } else { Ok(()) }
    }

    /// Makes unknown the ids that the planner made up, as they are in a preview. Returns an input whose real value
    /// isn't known, since the provider may answer otherwise once it is.
    fn forget_stand_ins(&self, new: &Resource, old: &Properties, inputs: &mut Properties) -> Option<String> {
        let mut unforeseen = None;
        for (key, value) in inputs.iter_mut().filter(|(key, value)| old.get(*key) != Some(&**value)) {
            let sources = new.sources.of(key).iter().filter_map(|urn| self.registered(urn));
            let fresh = Vec::from_iter(sources.filter(|(_, it)| it.created || it.replaced).map(|it| it.0));
            let are_ids = self.holds_only_ids(new, &PropertyPath(vec![Segment::key(key)]), value);
            let made_up = fresh.iter().filter(|it| it.custom && !it.external && it.import_id.is_empty());
            let ids = Vec::from_iter(made_up.map(|it| it.id.as_str()));
            forget(value, &|text| ids.iter().any(|id| if are_ids { text == *id } else { text.contains(id) }));
            if value.contains_unknown() || !fresh.is_empty() && !are_ids {
                unforeseen.get_or_insert_with(|| key.clone());
            }
        }
        unforeseen
    }

    /// The provider that a resource has now. `former` is the one that it had.
    fn provider_of(&self, resource: &Resource, former: &Resource) -> Result<Wanted, PluginError> {
        let Some(urn) = resource.provider_urn() else {
            return Ok(self.default_provider(package(resource), &resource.version, former));
        };
        let (provider, outcome) = self.registered(urn).ok_or(PluginError::MadeUp)?;
        let kept = self.former(provider).filter(|_| !outcome.created && !outcome.replaced);
        Ok(explicit_provider(provider, kept))
    }

    fn default_provider(&self, package: &str, version: &str, former: &Resource) -> Wanted {
        let inputs = self.default_providers.get(package).cloned().unwrap_or_default();
        let urn = if former.parent.is_empty() && recorded_version(former) == version {
            former.urn.clone()
        } else {
            let name = format!("default_{version}").replace(['.', '-', '+'], "_");
            let (target, token) = (&self.setup.target, format!("{PROVIDER_PREFIX}{package}"));
            urn::create(&target.stack, &target.project, "", &token, name.trim_end_matches('_'))
        };
        Wanted {
            package: package.to_owned(),
            urn,
            inputs: versioned(inputs, version),
            ignore_changes: Vec::new(),
        }
    }

    /// Asks whether an old resource is replaced once all that comes to it by `links` is unknown. Returns the inputs
    /// that are to blame, or none if no plugin has said.
    pub(crate) fn consult_cascade(
        &self,
        old: &Resource,
        links: &[(usize, Link)],
    ) -> Result<Option<BTreeSet<String>>, Failure> {
        let keys =
            links.iter().filter_map(|(_, link)| if let Link::Input(key) = link { Some(key) } else { None });
        let keys = BTreeSet::from_iter(keys.map(|key| key.to_string()));
        if keys.is_empty() || is_provider(old) || !self.is_for_plugin(old) {
            return Ok(None);
        }
        // Without an answer the link stays a route for doubts.
        let Ok(changes) = self.ask_about_loss(old, &keys) else { return Ok(None) };
        let patterns = watched(old)?;
        let forcing = Vec::from_iter(changes.forcing.iter().chain(changes.matching(&patterns)));
        if forcing.is_empty() {
            let pairs =
                links.iter().map(|(source, _)| (self.old.resources[*source].urn.clone(), old.urn.clone()));
            self.spared.borrow_mut().extend(pairs);
            return Ok(Some(BTreeSet::new()));
        }
        let blamed = keys.iter().filter(|key| forcing.iter().any(|place| key_of(place) == *key));
        Ok(Some(Some(BTreeSet::from_iter(blamed.cloned())).filter(|it| !it.is_empty()).unwrap_or(keys)))
    }

    fn ask_about_loss(&self, old: &Resource, keys: &BTreeSet<String>) -> Result<Changes, PluginError> {
        let (recorded, provider) = readable(old)?;
        // The engine asks on the old configuration or the new one, whichever it has by then. So they must be alike.
        let wanted = match self.registered(self.renames.current(&provider.urn)) {
            Some((successor, _)) => explicit_provider(successor, Some(provider)),
            None if provider.parent.is_empty() => {
                self.default_provider(package(old), recorded_version(provider), provider)
            }
            None => return Err(PluginError::MadeUp),
        };
        self.admit(old, &recorded.inputs)?;
        let transition = self.plugins().transition(provider, &wanted)?;
        let version = wanted.inputs.get(VERSION).and_then(Value::as_str).unwrap_or_default();
        if !transition.is_alike || transition.hidden.is_some() || version != recorded_version(provider) {
            return Err(PluginError::Incomparable);
        }
        let mut inputs = recorded.inputs.clone();
        inputs.iter_mut().filter(|(key, _)| keys.contains(*key)).for_each(|(_, it)| *it = Value::Unknown);
        if *inputs == *recorded.inputs {
            return Ok(Changes::default());
        }
        self.plugins().diff(&transition, question(old, recorded, old, &inputs))
    }
}

/// Turns an answer into a verdict. Only `differences` name places inside an input, since they know what is secret.
fn take(
    answer: PluginAnswer,
    new: &Resource,
    differences: &[Difference<'_>],
    comparison: &mut Comparison,
) -> Result<(), Failure> {
    let PluginAnswer { changes, by_provider, reservation, has_unknowns } = answer;
    if by_provider {
        changes.forcing.iter().for_each(|it| comparison.replace(reasons::provider_forces(&whole_input(it))));
        comparison.order_is_known = !changes.deletes_first;
        return Ok(());
    }
    let describe = |place: &PropertyPath| {
        let own = differences.iter().filter(|it| overlaps(place, &it.path));
        let own = Vec::from_iter(own.map(|it| reasons::change(&it.place(), it.kind)));
        if own.is_empty() {
            vec![reasons::change(&whole_input(place), diff::ChangeKind::Changed)]
        } else {
            own
        }
    };
    if changes.changed {
        comparison.changed = true;
        comparison.unsettled = has_unknowns;
        let patterns = watched(new)?;
        // A provider may name both an input and the place inside it.
        let is_exact = |place: &&PropertyPath| {
            !changes.forcing.iter().any(|other| other.0.len() > place.0.len() && overlaps(place, other))
        };
        let mut said = HashSet::new();
        let mut fresh =
            |place| Vec::from_iter(describe(place).into_iter().filter(|it| said.insert(it.clone())));
        for what in changes.forcing.iter().filter(is_exact).flat_map(&mut fresh) {
            comparison.replace(reasons::forced(&what));
        }
        for what in changes.matching(&patterns).flat_map(&mut fresh) {
            comparison.replace(reasons::watched(&what));
        }
        comparison
            .details
            .extend(changes.places.iter().flat_map(&mut fresh).map(|what| reasons::updated(&what)));
        let keys =
            changes.places.iter().map(key_of).filter(|key| !differences.iter().any(|it| it.key() == *key));
        comparison.moved_by_provider.extend(keys.map(str::to_owned));
        if comparison.details.is_empty() {
            comparison.details.push(reasons::UPDATED_BY_PROVIDER.to_owned());
        }
    }
    comparison.provider_deletes_first = changes.deletes_first;
    comparison.order_is_known = !has_unknowns && reservation.is_none();
    if let Some(cause) = reservation {
        comparison.may_replace(cause.uncertainty(package(new)));
    }
    Ok(())
}

fn whole_input(place: &PropertyPath) -> String {
    diff::place(&PropertyPath(vec![Segment::key(key_of(place))]), None)
}

/// What the engine recorded of a resource, and its provider, if the plugin would get all of it.
fn readable(old: &Resource) -> Result<(&Recorded, &Resource), PluginError> {
    let recorded = old.recorded.as_deref().ok_or(PluginError::MadeUp)?;
    if old.refreshes {
        return Err(PluginError::Refreshed);
    }
    if recorded.inputs.values().chain(old.outputs.values()).any(Value::contains_unknown) {
        return Err(PluginError::Sealed);
    }
    Ok((recorded, recorded.provider.as_deref().ok_or(PluginError::MadeUp)?))
}

fn question<'a>(
    old: &'a Resource,
    recorded: &'a Recorded,
    new: &'a Resource,
    inputs: &'a Properties,
) -> Question<'a> {
    Question {
        urn: &new.urn,
        id: &old.id,
        old_inputs: &recorded.inputs,
        old_outputs: &old.outputs,
        inputs,
        ignore_changes: &new.ignore_changes,
    }
}

/// `kept` is its old self, if that stays and so lends it the ignored settings.
fn explicit_provider(provider: &Resource, kept: Option<&Resource>) -> Wanted {
    let mut inputs = versioned(provider.declared.as_deref().cloned().unwrap_or_default(), &provider.version);
    let mut ignore_changes = Vec::new();
    if let Some(recorded) = kept.and_then(|old| old.recorded.as_ref()) {
        ignore::restore(&provider.ignore_changes, &recorded.inputs, &mut inputs);
        ignore_changes.clone_from(&provider.ignore_changes);
    }
    Wanted { package: package(provider).to_owned(), urn: provider.urn.clone(), inputs, ignore_changes }
}

fn versioned(mut inputs: Properties, version: &str) -> Properties {
    inputs.extend((!version.is_empty()).then(|| (VERSION.to_owned(), version.into())));
    inputs
}

fn recorded_version(provider: &Resource) -> &str {
    provider.inputs.get(VERSION).and_then(Value::as_str).unwrap_or_default()
}

fn lacks_hash(value: &Value) -> bool {
    match value.peel().0 {
        Value::List(items) => items.iter().any(lacks_hash),
        Value::Map(fields) => fields.values().any(lacks_hash),
        Value::Asset(fields) | Value::Archive(fields) => !fields.contains_key(HASH),
        _ => false,
    }
}

/// Makes unknown each text that `is_made_up`.
fn forget(value: &mut Value, is_made_up: &dyn Fn(&str) -> bool) {
    match value {
        Value::String(text) if is_made_up(text) => *value = Value::Unknown,
        Value::Secret(inner) => forget(inner, is_made_up),
        Value::Resource(reference) => reference.id.iter_mut().for_each(|id| forget(id, is_made_up)),
        Value::List(items) => items.iter_mut().for_each(|item| forget(item, is_made_up)),
        Value::Map(fields) => fields.values_mut().for_each(|field| forget(field, is_made_up)),
        _ => {}
    }
}

/// Takes out the field at `path`. An item of a list stays as it is.
fn unset(fields: &mut Properties, path: &[Segment]) {
    fn inside(value: &mut Value, path: &[Segment]) {
        match (value, path) {
            (Value::Secret(inner), _) => inside(inner, path),
            (Value::Map(fields), _) => unset(fields, path),
            (Value::List(items), [Segment::Index(index), rest @ ..]) => {
                items.get_mut(*index as usize).into_iter().for_each(|item| inside(item, rest));
            }
            _ => {}
        }
    }
    match path {
        [Segment::Key(key)] => drop(fields.remove(key)),
        [Segment::Key(key), rest @ ..] => fields.get_mut(key).into_iter().for_each(|it| inside(it, rest)),
        _ => {}
    }
}
