//! Asks a provider's plugin for the same diffs that the engine would ask for.

use std::collections::{BTreeSet, HashSet};

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::urn::{self, PROVIDER_PREFIX};
use ferrule_core::value::{Properties, Value};
use ferrule_plan::diff::{self, ChangeKind, Difference, HASH, ignore, input_path, key_of, overlaps};
use ferrule_plan::state::{Link, Recorded, Resource};

use super::comparison::{Comparison, watched};
use super::provider_config::provider_effect;
use super::stack::Stack;
use super::unknowns::{holds_only_ids, is_change, source_ids};
use crate::messages::{Result, reasons};
use crate::plugins::{Changes, PluginError, Plugins, Question, VERSION, Wanted};
use crate::providers::configuration::{Effect, package_of};
use crate::setup::RunContext;

/// A plugin's diff of one resource.
#[derive(Default)]
struct PluginAnswer {
    changes: Changes,
    /// The changes are in the provider's configuration, and replace the resource.
    by_provider: bool,
    /// Why the real deployment may replace the resource even if this diff doesn't.
    caveat: Option<PluginError>,
    /// Some inputs were unknown, so the real deployment asks with other values.
    has_unknowns: bool,
}

fn package(resource: &Resource) -> &str {
    let token = resource.type_token();
    token.strip_prefix(PROVIDER_PREFIX).unwrap_or_else(|| package_of(token))
}

fn is_provider(resource: &Resource) -> bool {
    resource.type_token().starts_with(PROVIDER_PREFIX)
}

/// Asks provider plugins about the types that have no rules, under `--providers`.
#[derive(Default)]
pub struct PluginDiffs {
    enabled: bool,
    plugins: Plugins,
    /// Pairs of old URNs: a resource that is deleted first, and a dependent whose plugin says that it can stay.
    pub spared: HashSet<(String, String)>,
}

impl PluginDiffs {
    pub fn new(context: &RunContext) -> Self {
        Self { enabled: context.ask_plugins, plugins: Plugins::new(context), spared: HashSet::new() }
    }

    /// Stops the plugins, and starts no more.
    pub fn stop(&mut self) {
        (self.enabled, self.plugins) = (false, Plugins::default());
    }

    fn is_for_plugin(&self, stack: &Stack, resource: &Resource) -> bool {
        self.enabled && resource.custom && package(resource) != "pulumi" && stack.rule(resource).is_none()
    }

    /// Fills in `comparison` from the plugin's diff, and returns whether there was one. If the plugin should have
    /// answered and didn't, the resource is uncertain.
    pub fn compare(
        &mut self,
        stack: &Stack,
        old: &Resource,
        new: &Resource,
        inputs: &Properties,
        comparison: &mut Comparison,
    ) -> Result<bool> {
        if !old.custom || !self.is_for_plugin(stack, new) {
            return Ok(false);
        }
        let mut differences = diff::compare(&old.inputs, inputs, false);
        // For an unchanged provider, the plugin is started only when one of its resources needs it.
        if is_provider(new) && differences.is_empty() && old.version == new.version {
            return Ok(false);
        }
        let answer = if is_provider(new) {
            self.ask_about_provider(old, new)
        } else {
            let provider_rule = stack.setup.rules.get(&format!("{PROVIDER_PREFIX}{}", package(new)));
            match provider_rule.as_ref().map(|_| provider_effect(stack, old, new)) {
                Some(Effect::Forces(_)) => return Ok(false),
                Some(Effect::Unsure(uncertainty)) => comparison.may_replace(uncertainty),
                Some(Effect::None) | None => {}
            }
            self.ask_about_resource(stack, old, new, &mut differences, provider_rule.is_some())
        };
        match answer {
            Ok(answer) => apply(answer, new, &differences, comparison).map(|()| true),
            Err(cause) => {
                comparison.provider_not_asked = true;
                comparison.may_replace(cause.uncertainty(package(new)));
                Ok(false)
            }
        }
    }

    fn ask_about_provider(&mut self, old: &Resource, new: &Resource) -> Result<PluginAnswer, PluginError> {
        let transition = self.plugins.transition(old, &explicit_provider(new, Some(old)))?;
        Ok(PluginAnswer { changes: transition.changes, caveat: transition.hidden, ..PluginAnswer::default() })
    }

    /// Asks for a resource's diff, and leaves only real changes in `differences`. `is_ruled` says that the rules have
    /// already decided what the provider's new configuration does.
    fn ask_about_resource(
        &mut self,
        stack: &Stack,
        old: &Resource,
        new: &Resource,
        differences: &mut Vec<Difference<'_>>,
        is_ruled: bool,
    ) -> Result<PluginAnswer, PluginError> {
        let (recorded, provider) = readable(old)?;
        let mut inputs = new.inputs.clone();
        ignore::restore(&new.ignore_changes, &recorded.inputs, &mut inputs);
        let mut probe = Comparison::default();
        differences.retain(|difference| {
            let is_change = is_change(stack, old, new, difference, &mut probe);
            // Unless an uncertainty was added, the input is an output that the state shows to have no value.
            if !is_change {
                unset(&mut inputs, &difference.path.0);
            }
            is_change
        });
        if !probe.uncertainties.is_empty() {
            return Err(PluginError::Incomparable);
        }
        let wanted = provider_of(stack, new, provider)?;
        check_askable(stack, new, &inputs)?;
        let unknown_input = forget_made_up_ids(stack, new, &recorded.inputs, &mut inputs);

        let transition = self.plugins.transition(provider, &wanted)?;
        // The engine treats a provider that an alias renames as unchanged.
        let is_renamed = stack.renames.claimant(&provider.urn) == Some(wanted.urn.as_str());
        if !is_ruled && !is_renamed && !transition.changes.forcing.is_empty() {
            let changes = transition.changes;
            return Ok(PluginAnswer { changes, by_provider: true, ..PluginAnswer::default() });
        }
        let question = question(old, recorded, new, &inputs);
        Ok(PluginAnswer {
            changes: self.plugins.check_and_diff(&transition, question)?,
            by_provider: false,
            caveat: transition.hidden.filter(|_| !is_ruled).or(unknown_input.map(PluginError::UnknownInput)),
            has_unknowns: inputs.values().any(Value::contains_unknown),
        })
    }

    /// Asks whether an old dependent is replaced if every input that it gets through `links` becomes unknown. Returns
    /// the inputs that force the replacement, or `None` if no plugin answered.
    pub fn compare_dependent(
        &mut self,
        stack: &Stack,
        old: &Resource,
        links: &[(usize, Link)],
    ) -> Result<Option<BTreeSet<String>>> {
        let keys =
            links.iter().filter_map(|(_, link)| if let Link::Input(key) = link { Some(key) } else { None });
        let keys = BTreeSet::from_iter(keys.map(|key| key.to_string()));
        if keys.is_empty() || is_provider(old) || !self.is_for_plugin(stack, old) {
            return Ok(None);
        }
        // Without an answer, the link remains an edge in the risk graph.
        let Ok(changes) = self.ask_about_dependent(stack, old, &keys) else { return Ok(None) };
        let patterns = watched(old)?;
        let forcing = Vec::from_iter(changes.forcing.iter().chain(changes.matching(&patterns)));
        if forcing.is_empty() {
            let pairs = links.iter().map(|(source, _)| (stack.old[*source].urn.clone(), old.urn.clone()));
            self.spared.extend(pairs);
            return Ok(Some(BTreeSet::new()));
        }
        let named = keys.iter().filter(|key| forcing.iter().any(|place| key_of(place) == *key));
        let named = BTreeSet::from_iter(named.cloned());
        Ok(Some(if named.is_empty() { keys } else { named }))
    }

    fn ask_about_dependent(
        &mut self,
        stack: &Stack,
        old: &Resource,
        keys: &BTreeSet<String>,
    ) -> Result<Changes, PluginError> {
        let (recorded, provider) = readable(old)?;
        // The engine asks with the provider's old or new configuration, depending on timing. So the answer is valid
        // only if both are alike.
        let wanted = match stack.new.get(stack.renames.current(&provider.urn)) {
            Some((registered, _)) => explicit_provider(registered, Some(provider)),
            None if provider.parent.is_empty() => {
                default_provider(stack, package(old), recorded_version(provider), provider)
            }
            None => return Err(PluginError::SimulatedState),
        };
        check_askable(stack, old, &recorded.inputs)?;
        let transition = self.plugins.transition(provider, &wanted)?;
        let version = wanted.inputs.get(VERSION).and_then(Value::as_str).unwrap_or_default();
        if !transition.is_alike || transition.hidden.is_some() || version != recorded_version(provider) {
            return Err(PluginError::Incomparable);
        }
        let mut inputs = recorded.inputs.clone();
        inputs.iter_mut().filter(|(key, _)| keys.contains(*key)).for_each(|(_, it)| *it = Value::Unknown);
        if *inputs == *recorded.inputs {
            return Ok(Changes::default());
        }
        self.plugins.diff(&transition, question(old, recorded, old, &inputs))
    }
}

/// Fails if the engine would send the plugin something that can't be reproduced offline.
fn check_askable(stack: &Stack, resource: &Resource, inputs: &Properties) -> Result<(), PluginError> {
    if stack.settings.chooses_name(resource.type_token()) {
        return Err(PluginError::Autonaming);
    }
    if inputs.values().any(lacks_hash) { Err(PluginError::Unhashed) } else { Ok(()) }
}

/// Replaces the ids that the simulator made up with unknowns, as in a preview. Returns an input whose real value isn't
/// known, if there is one, since the provider's diff may differ once it is.
fn forget_made_up_ids(
    stack: &Stack,
    new: &Resource,
    old: &Properties,
    inputs: &mut Properties,
) -> Option<String> {
    let mut unknown_input = None;
    for (key, value) in inputs.iter_mut().filter(|(key, value)| old.get(*key) != Some(&**value)) {
        let sources = new.sources.of(key).iter().filter_map(|urn| stack.new.get(urn));
        let fresh = Vec::from_iter(sources.filter(|(_, it)| it.created || it.replaced).map(|it| it.0));
        let are_ids = holds_only_ids(value, &source_ids(stack, new, key));
        let made_up = fresh.iter().filter(|it| it.custom && !it.external && it.import_id.is_empty());
        let ids = HashSet::<&str>::from_iter(made_up.map(|it| it.id.as_str()));
        forget(value, &|text| ids.contains(text) || !are_ids && ids.iter().any(|id| text.contains(id)));
        if value.contains_unknown() || !fresh.is_empty() && !are_ids {
            unknown_input.get_or_insert_with(|| key.clone());
        }
    }
    unknown_input
}

/// The provider that a resource has now. `former` is its provider in the old state.
fn provider_of(stack: &Stack, resource: &Resource, former: &Resource) -> Result<Wanted, PluginError> {
    let Some(urn) = resource.provider_urn() else {
        return Ok(default_provider(stack, package(resource), &resource.version, former));
    };
    let (provider, outcome) = stack.new.get(urn).ok_or(PluginError::SimulatedState)?;
    let kept = stack.old_version(provider).filter(|_| !outcome.created && !outcome.replaced);
    Ok(explicit_provider(provider, kept))
}

fn default_provider(stack: &Stack, package: &str, version: &str, former: &Resource) -> Wanted {
    let inputs = versioned(stack.default_providers.get(package).cloned().unwrap_or_default(), version);
    let urn = if former.parent.is_empty() && recorded_version(former) == version {
        former.urn.clone()
    } else {
        let name = format!("default_{version}").replace(['.', '-', '+'], "_");
        let (target, token) = (&stack.setup.target, format!("{PROVIDER_PREFIX}{package}"));
        urn::create(&target.stack, &target.project, "", &token, name.trim_end_matches('_'))
    };
    Wanted { package: package.to_owned(), urn, inputs, ignore_changes: Vec::new() }
}

/// Copies a plugin's diff into `comparison`. Paths inside an input are named only through `differences`, which know
/// what is secret.
fn apply(
    answer: PluginAnswer,
    new: &Resource,
    differences: &[Difference<'_>],
    comparison: &mut Comparison,
) -> Result<()> {
    let PluginAnswer { changes, by_provider, caveat, has_unknowns } = answer;
    if by_provider {
        changes.forcing.iter().for_each(|it| comparison.replace(reasons::provider_forces(&whole_input(it))));
        comparison.order_is_known = !changes.deletes_first;
        return Ok(());
    }
    let describe = |place: &PropertyPath| {
        let own = differences.iter().filter(|it| overlaps(place, &it.path));
        let own = Vec::from_iter(own.map(|it| reasons::change(&it.place(), it.kind)));
        if own.is_empty() { vec![reasons::change(&whole_input(place), ChangeKind::Changed)] } else { own }
    };
    if changes.changed {
        comparison.changed = true;
        comparison.has_unknown_change = has_unknowns;
        let patterns = watched(new)?;
        // A provider may report both an input and a path inside it. Only the longer path is shown.
        let is_exact = |place: &&PropertyPath| {
            !changes.forcing.iter().any(|other| other.0.len() > place.0.len() && overlaps(place, other))
        };
        let mut seen = HashSet::new();
        let mut fresh =
            |place| Vec::from_iter(describe(place).into_iter().filter(|it| seen.insert(it.clone())));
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
        comparison.changed_by_provider.extend(keys.map(str::to_owned));
        if comparison.details.is_empty() {
            comparison.details.push(reasons::UPDATED_BY_PROVIDER.to_owned());
        }
    }
    comparison.provider_deletes_first = changes.deletes_first;
    comparison.order_is_known = !has_unknowns && caveat.is_none();
    if let Some(cause) = caveat {
        comparison.may_replace(cause.uncertainty(package(new)));
    }
    Ok(())
}

fn whole_input(place: &PropertyPath) -> String {
    diff::place(&input_path(key_of(place)), None)
}

/// A resource's exported inputs and its provider, if the plugin can be given all that the engine would give it.
fn readable(old: &Resource) -> Result<(&Recorded, &Resource), PluginError> {
    let recorded = old.recorded.as_deref().ok_or(PluginError::SimulatedState)?;
    if old.refreshes {
        return Err(PluginError::Refreshed);
    }
    if recorded.inputs.values().chain(old.outputs.values()).any(Value::contains_unknown) {
        return Err(PluginError::EncryptedState);
    }
    Ok((recorded, recorded.provider.as_deref().ok_or(PluginError::SimulatedState)?))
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

/// Describes an explicit provider. `kept` is its old version, if it isn't replaced, and supplies the ignored settings.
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

/// Replaces each string for which `is_made_up` is true with an unknown.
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

/// Removes the field at `path`. An item of a list is left as it is.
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
