//! Adds the edges of the risk graph, along which uncertainty about one resource reaches another.

use std::collections::{HashMap, HashSet};

use ferrule_core::path::PropertyPath;
use ferrule_core::value::Value;
use ferrule_plan::diff::{self, input_path, key_of};
use ferrule_plan::risk_graph::{ANYTHING, Risk, RiskGraph};
use ferrule_plan::state::{Existence, Link, Resource};
use ferrule_plan::uncertainty::{Route, SourceChange};

use super::cascade::is_replaced_by_unknown;
use super::new_resources::Outcome;
use super::plugin_diff::PluginDiffs;
use super::stack::Stack;
use super::unknowns::{holds_only_ids, risk_of_change, source_ids};
use crate::messages::uncertainties;

/// An input path whose value comes from other resources.
struct Flow<'a> {
    /// The top-level input that the path is in.
    key: &'a str,
    place: PropertyPath,
    sources: &'a [String],
    /// The source's output, if the program passed it on unchanged.
    output: Option<&'a str>,
}

/// A resource's flows. Without a trace from the program, each whole input is assumed to come from all its dependencies.
fn flows(resource: &Resource) -> Vec<Flow<'_>> {
    let mixed = |key, place| Flow { key, place, sources: resource.sources.of(key), output: None };
    let Some(places) = resource.trace.as_ref().and_then(|trace| trace.places.as_ref()) else {
        let mut keys = Vec::from_iter(resource.sources.pairs().map(|(key, _)| key));
        keys.dedup();
        return keys.into_iter().map(|key| mixed(key, input_path(key))).collect();
    };
    let flows = places.iter().map(|(place, origin)| match origin {
        Some((source, output)) => Flow {
            key: key_of(place),
            place: place.clone(),
            sources: std::slice::from_ref(source),
            output: Some(output),
        },
        None => mixed(key_of(place), place.clone()),
    });
    flows.collect()
}

/// Connects a newly planned resource to every resource that it takes a value or an option from.
pub fn follow_flows(stack: &Stack, risks: &mut RiskGraph, new: &Resource, outcome: Outcome) {
    let at_most = |risk| if outcome.created || outcome.replaced { Risk::Inputs } else { risk };
    let worst = at_most(Risk::Replaced);
    let mut routes: Vec<(&str, Option<Risk>, Risk, Route)> = Vec::new();
    let (mut ids, mut followed) = (HashMap::new(), HashSet::new());
    for flow in flows(new).iter().filter(|flow| (new.custom || new.remote) && !new.ignores(&flow.place)) {
        let (key, value) = (flow.key, diff::at(&new.inputs, &flow.place));
        let only_ids = value.filter(|_| flow.output.is_none()).is_some_and(|value| {
            holds_only_ids(value, ids.entry(key).or_insert_with(|| source_ids(stack, new, key)))
        });
        let has_changed =
            stack.old_version(new).is_none_or(|old| diff::at(&old.inputs, &flow.place) != value);
        let value = value.map(|value| value.peel().0);
        let is_unknown = value.is_some_and(Value::contains_unknown);
        let gives = at_most(risk_of_change(stack, new, &flow.place));
        // Each computed value in an input has all of that input's sources, so values that are alike give the same edges.
        if flow.output.is_none() && !followed.insert((key, only_ids, has_changed, is_unknown, gives)) {
            continue;
        }
        for source in flow.sources {
            let needs = if only_ids {
                Some(Risk::Replaced)
            } else {
                weakest_risk(stack, source, flow.output, value, is_unknown)
            };
            let needs = needs.or(has_changed.then_some(Risk::Inputs));
            if flow.output.is_none() && needs != Some(Risk::Replaced) {
                assess_late_function(stack, risks, new, Some(key), source, gives);
            }
            routes.push((source, needs, gives, Route::Link(new.sources.link(key))));
        }
    }
    for source in new.trace.iter().flat_map(|trace| &trace.within) {
        assess_late_function(stack, risks, new, None, source, worst);
        routes.push((source, weakest_risk(stack, source, None, None, false), worst, Route::Callback));
    }
    let is_traced = new.trace.as_ref().is_some_and(|trace| trace.places.is_some());
    if new.trigger != Value::Null && !is_traced {
        routes.push((ANYTHING, Some(Risk::Inputs), worst, Route::Trigger));
    }
    for (leader, option) in new.replacement_sources() {
        routes.push((leader, Some(Risk::Replaced), worst, Route::Link(Link::Option(option))));
    }
    for provider in new.provider_urns() {
        // The engine compares configurations only if the resource gets another provider than before.
        let is_new = stack.new.outcomes.get(provider).is_some_and(|it| it.created || it.replaced)
            || stack.old_version(new).is_some_and(|old| !old.provider_urns().any(|it| it == provider));
        let needs = if is_new { Risk::Inputs } else { Risk::Replaced };
        routes.push((provider, Some(needs), worst, Route::Link(Link::Provider)));
    }
    for (source, needs, gives, route) in routes {
        match needs {
            Some(needs) => risks.connect(source, needs, &new.urn, gives, route),
            None => {
                let uncertainty = uncertainties::passed_on(&route, source, SourceChange::Replaced);
                risks.add_uncertainty(&new.urn, gives, uncertainty);
            }
        }
    }
}

/// Marks a value that may come from a function which waits for a changed resource. The function's mock has the result
/// before that change, so the deployment may get another.
fn assess_late_function(
    stack: &Stack,
    risks: &mut RiskGraph,
    new: &Resource,
    key: Option<&str>,
    source: &str,
    risk: Risk,
) {
    let source = stack.new.outcomes.get(source).filter(|it| it.calls_before < stack.call_count);
    if let Some(changed) = source.and_then(|it| it.after_change) {
        let changed = &stack.new.resources[changed].urn;
        risks.add_uncertainty(&new.urn, risk, uncertainties::stale_function(key, changed));
    }
}

/// Connects each old resource to its `deletedWith`.
pub fn follow_owners(stack: &Stack, risks: &mut RiskGraph) {
    for resource in stack.old.state.iter().filter(|it| !it.external && it.existence == Existence::Live) {
        let Some(position) = stack.old.live(&resource.deleted_with) else { continue };
        let (owner, slot) = (&stack.old[position], &stack.old.slots[position]);
        if !owner.retain_on_delete && !owner.external {
            let is_deleted = slot.gone || slot.existence != Existence::Live;
            let (owner, urn) = (stack.renames.current(&owner.urn), stack.renames.current(&resource.urn));
            risks.follow_owner(owner, is_deleted, urn);
        }
    }
}

/// The smallest risk to the source `urn` that would make `value`, which comes from it, wrong. None if the value may be
/// wrong even without any risk.
fn weakest_risk(
    stack: &Stack,
    urn: &str,
    output: Option<&str>,
    value: Option<&Value>,
    is_unknown: bool,
) -> Option<Risk> {
    let Some((source, outcome)) = stack.new.get(urn) else { return Some(Risk::Outputs) };
    if matches!(output, Some("id" | "urn")) {
        return Some(Risk::Replaced);
    }
    if is_unknown {
        return Some(Risk::Outputs);
    }
    let is_nested = |value: &Value| matches!(value.peel().0, Value::Map(_) | Value::List(_));
    let echo = output.and_then(|name| source.inputs.peek(name));
    if echo.is_some_and(|input| !is_nested(&input) && Some(input.peel().0) == value) {
        return Some(Risk::Inputs);
    }
    let is_mocked = stack.setup.mocks.covers(source.type_token(), source.name());
    if outcome.replaced && (is_mocked || outcome.has_objects) {
        return None;
    }
    Some(if outcome.stale { Risk::Outputs } else { Risk::Inputs })
}

/// Connects each old resource to those whose delete-first replacement could delete it too. Whether the engine does so
/// depends on the order of registration, which may differ in the real deployment.
pub fn follow_cascades(stack: &Stack, plugins: &PluginDiffs, risks: &mut RiskGraph) {
    if risks.has_no_risk() {
        return;
    }
    for resource in stack.old.state.iter().filter(|it| !it.external && it.existence == Existence::Live) {
        let hidden = resource.provider_urns().filter(|_| resource.remote).map(|urn| (urn, Link::Provider));
        for (source, link) in resource.links().chain(hidden) {
            let is_exposed = match &link {
                _ if resource.remote => true,
                Link::Option(_) => true,
                Link::Provider => resource.custom,
                Link::Input(key) => {
                    resource.custom
                        && !plugins.spared.contains(&(source.to_owned(), resource.urn.clone()))
                        && (stack.rule(resource).is_none()
                            || is_replaced_by_unknown(stack, resource, key).unwrap_or(true))
                }
            };
            if is_exposed {
                let (source, target) = (stack.renames.current(source), stack.renames.current(&resource.urn));
                let stays = stack.new.outcomes.get(target).is_none_or(|it| !it.replaced);
                let gives = if stays { Risk::Replaced } else { Risk::DeletedFirst };
                risks.connect(source, Risk::DeletedFirst, target, gives, Route::Cascade(link));
            }
        }
    }
}
