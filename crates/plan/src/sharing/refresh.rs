//! What a refresh finds, and what that means for a plan.

use std::collections::{BTreeSet, HashMap};

use ferrule_core::path::ExtendedPath;
use ferrule_core::resolve::{self, Change, Comparison, OwnPaths, ResolveError};
use ferrule_core::value::{Properties, Value};
use indexmap::IndexMap;

use super::resources::{Ignoring, ignoring};
use crate::reasons;
use crate::steps::{Op, Plan, ValueChange};
use crate::values::with_secrets_of;

/// A resource's values at one time. They may hold secrets, so there is no `Debug`.
#[derive(Clone, Default)]
#[allow(missing_docs, reason = "the fields have the engine's names")]
pub struct Snapshot {
    pub inputs: Properties,
    pub outputs: Properties,
}

/// What a refresh finds for one resource.
#[derive(Clone, Default)]
pub struct Refreshed {
    /// Its URN in the state.
    pub urn: String,
    /// The resource as the state has it.
    pub state: Snapshot,
    /// The resource as its provider reads it, unless it is gone.
    pub live: Option<Snapshot>,
    /// Whether the provider has given it another id.
    pub has_new_id: bool,
    /// Whether the provider has read only outputs, so that the inputs stay as they were.
    pub lacks_inputs: bool,
    /// The inputs that the provider can't change back without a replacement.
    pub replaces: BTreeSet<String>,
}

impl Refreshed {
    /// Whether the cloud is known to have just what the state has.
    pub fn is_unchanged(&self) -> bool {
        let is_known = |fields: &Properties| !fields.values().any(Value::contains_unknown);
        let same = |old: &Properties, new: &Properties| old == new && is_known(old);
        let is_same = |live: &Snapshot| {
            same(&self.state.inputs, &live.inputs) && same(&self.state.outputs, &live.outputs)
        };
        !self.has_new_id && self.live.as_ref().is_some_and(is_same)
    }
}

/// A difference between the state and the cloud.
pub(super) struct LiveChange {
    pub change: Change,
    /// Whether the state has an input there, which an update would send.
    pub is_sent: bool,
    /// Whether a refresh puts the live value into the inputs.
    pub is_refreshed: bool,
}

/// A resource in the state and in the cloud, ready to be compared along its ignored paths.
pub(super) struct LiveComparison {
    inputs: Comparison,
    outputs: Comparison,
    lacks_inputs: bool,
}

impl LiveComparison {
    pub fn new(resource: &Ignoring, found: &Refreshed, live: &Snapshot) -> Self {
        let marked = |values: &Properties| {
            let others = [&found.state.inputs, &found.state.outputs, &live.inputs, &live.outputs];
            with_secrets_of(values, others.into_iter().chain(&resource.wanted))
        };
        let live_inputs = if found.lacks_inputs { &live.outputs } else { &live.inputs };
        Self {
            inputs: Comparison::new(&marked(&found.state.inputs), live_inputs, resource.paths()),
            outputs: Comparison::new(&marked(&found.state.outputs), &live.outputs, resource.paths()),
            lacks_inputs: found.lacks_inputs,
        }
    }

    /// Providers leave out of the inputs what the program never set, so the outputs are compared too.
    pub fn changes(&self, path: &ExtendedPath) -> Result<Vec<LiveChange>, ResolveError> {
        let mut found = IndexMap::new();
        for change in self.inputs.changes(path)? {
            if !self.lacks_inputs || change.old.is_some() && change.new.is_some() {
                found.insert(
                    change.path.clone(),
                    LiveChange { is_sent: change.old.is_some(), is_refreshed: !self.lacks_inputs, change },
                );
            }
        }
        for change in self.outputs.changes(path)? {
            found.entry(change.path.clone()).or_insert(LiveChange {
                change,
                is_sent: false,
                is_refreshed: false,
            });
        }
        Ok(found.into_values().collect())
    }

    pub fn has_value(&self, path: &ExtendedPath) -> bool {
        [&self.inputs, &self.outputs].iter().any(|sides| sides.has_value(path) != Ok(false))
    }
}

/// The URNs, in the state, of the resources that have ignored paths and that the plan updates or replaces.
pub fn refresh_targets(plan: &Plan) -> Vec<String> {
    let changing = ignoring(plan).into_iter().filter(Ignoring::changes);
    changing.filter_map(|it| it.refreshable_urn().map(str::to_owned)).collect()
}

/// Adds what a refresh has found to the steps. An update becomes a replacement if the refresh would make it one, so that
/// the gate can judge that before the refresh is written.
pub fn add_refresh(plan: &mut Plan, refreshed: &[Refreshed], shows_values: bool) {
    let refreshed = HashMap::<_, _>::from_iter(refreshed.iter().map(|it| (&*it.urn, it)));
    for resource in ignoring(plan) {
        let found = resource.refreshable_urn().and_then(|urn| refreshed.get(urn));
        let (Some(found), Some((at, _))) = (found, resource.step) else { continue };
        let step = &mut plan.steps[at];
        let Some(live) = &found.live else {
            step.op = Op::Replace;
            step.reasons.push(
                "replaced: the refresh finds that it no longer exists, so it would be created anew"
                    .to_owned(),
            );
            continue;
        };
        for key in replacing_drift(&resource, found, live) {
            step.op = Op::Replace;
            step.reasons.push(reasons::forced(&format!("`{key}` has changed in the cloud")));
        }
        let sides = LiveComparison::new(&resource, found, live);
        let mut lines = Vec::new();
        for path in resource.paths() {
            let is_kept = step.op != Op::Replace || resource.own.contains(path);
            for LiveChange { change, is_sent, is_refreshed } in sides.changes(path).unwrap_or_default() {
                let outcome = match (is_kept, found.lacks_inputs && is_sent) {
                    _ if !change.is_known() => continue,
                    (false, _) => "but the replacement takes the program's value",
                    (_, true) => "but its provider refreshes no inputs, so the state's value is sent",
                    _ if is_refreshed => "and keeps its live value",
                    _ if step.op == Op::Replace => "but is no input, so the replacement won't have it",
                    _ => "and is left to its provider, since it is no input",
                };
                lines.push(format!(
                    "refreshed: the ignored `{}` has changed in the cloud, {outcome}",
                    change.path
                ));
                let place = format!("{} in the cloud", change.path);
                step.values.extend(shows_values.then(|| ValueChange { place, ..ValueChange::from(&change) }));
            }
        }
        if lines.is_empty() {
            lines.push("refreshed: no ignored value has changed in the cloud".to_owned());
        }
        step.reasons.extend(reasons::summarize(lines));
    }
}

/// The inputs whose drift would replace the resource. The provider's answer covers the engine's ignored paths, but not the
/// SDK's, under which the program will take the live values.
fn replacing_drift<'a>(resource: &Ignoring, found: &'a Refreshed, live: &Snapshot) -> Vec<&'a String> {
    let mut sent = found.state.inputs.clone();
    let own = OwnPaths { ignore_changes: resource.own.clone(), ..OwnPaths::default() };
    let is_resolved = !own.is_empty() && own.resolve(&mut sent, Some(&live.inputs), &[]).is_ok();
    let is_settled = |key: &String| {
        let only = |side: &Properties| {
            Properties::from_iter(side.get(key).map(|value| (key.clone(), value.clone())))
        };
        is_resolved
            && sent.get(key) != found.state.inputs.get(key)
            && resolve::changes(&only(&live.inputs), &only(&sent)).is_empty()
    };
    found.replaces.iter().filter(|key| !is_settled(key)).collect()
}
