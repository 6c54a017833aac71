//! The routes by which a doubt about one resource reaches another.

use std::collections::{HashMap, HashSet};

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::value::Value;
use ferrule_plan::diff::{self, key_of};
use ferrule_plan::risk_graph::{ANYTHING, Risk};
use ferrule_plan::state::{Existence, Link, Resource};
use ferrule_plan::uncertainty::{Route, SourceChange};

use super::deployment::{Deployment, Outcome};
use crate::messages::uncertainties;

/// A place among a resource's inputs whose value comes from another resource.
struct Flow<'a> {
    place: PropertyPath,
    source: &'a str,
    /// The output, if the program passed it on untouched.
    output: Option<&'a str>,
}

/// As exact as the program's trace allows. Without one, all of an input comes from each of its sources.
fn flows(resource: &Resource) -> Vec<Flow<'_>> {
    let whole = |key| PropertyPath(vec![Segment::key(key)]);
    let Some(places) = resource.trace.as_ref().and_then(|trace| trace.places.as_ref()) else {
        let sources = resource.sources.pairs();
        return sources.map(|(key, source)| Flow { place: whole(key), source, output: None }).collect();
    };
    let mut flows = Vec::new();
    for (place, origin) in places {
        let flow = |source, output| Flow { place: place.clone(), source, output };
        match origin {
            Some((source, output)) => flows.push(flow(source, Some(output))),
            None => flows.extend(resource.sources.of(key_of(place)).iter().map(|it| flow(it, None))),
        }
    }
    flows
}

impl Deployment {
    /// Connects a resource that has just been planned to all that it takes something from.
    pub(crate) fn follow_flows(&mut self, new: &Resource, outcome: Outcome) {
        let at_most = |risk| if outcome.created || outcome.replaced { Risk::Inputs } else { risk };
        let mut routes: Vec<(&str, Option<Risk>, Risk, Route)> = Vec::new();
        let mut only_ids = HashMap::new();
        for flow in flows(new).into_iter().filter(|_| new.custom || new.remote) {
            if !new.ignores(&flow.place) {
                let value = diff::at(&new.inputs, &flow.place);
                let has_changed =
                    || self.former(new).is_none_or(|old| diff::at(&old.inputs, &flow.place) != value);
                let needs = match value {
                    Some(value)
                        if flow.output.is_none()
                            && *only_ids
                                .entry(flow.place.clone())
                                .or_insert_with(|| self.holds_only_ids(new, &flow.place, value)) =>
                    {
                        Some(Risk::Replaced)
                    }
                    _ => self.weakest_risk(flow.source, flow.output, value),
                };
                let needs = needs.or_else(|| has_changed().then_some(Risk::Inputs));
                let gives = at_most(self.stakes(new, &flow.place));
                if flow.output.is_none() && needs != Some(Risk::Replaced) {
                    self.doubt_late_function(new, Some(key_of(&flow.place)), flow.source, gives);
                }
                routes.push((flow.source, needs, gives, Route::Link(new.sources.link(key_of(&flow.place)))));
            }
        }
        for source in new.trace.iter().flat_map(|trace| &trace.within) {
            self.doubt_late_function(new, None, source, at_most(Risk::Replaced));
            routes.push((
                source,
                self.weakest_risk(source, None, None),
                at_most(Risk::Replaced),
                Route::Callback,
            ));
        }
        let is_traced = new.trace.as_ref().is_some_and(|trace| trace.places.is_some());
        if new.trigger != Value::Null && !is_traced {
            routes.push((ANYTHING, Some(Risk::Inputs), at_most(Risk::Replaced), Route::Trigger));
        }
        for (leader, option) in new.replacement_sources() {
            routes.push((
                leader,
                Some(Risk::Replaced),
                at_most(Risk::Replaced),
                Route::Link(Link::Option(option)),
            ));
        }
        for provider in new.provider_urns() {
            // The engine compares the configurations of two providers, and asks nothing if it is still the same one.
            let is_new = self.outcomes.get(provider).is_some_and(|it| it.created || it.replaced)
                || self.former(new).is_some_and(|old| !old.provider_urns().any(|it| it == provider));
            let needs = if is_new { Risk::Inputs } else { Risk::Replaced };
            routes.push((provider, Some(needs), at_most(Risk::Replaced), Route::Link(Link::Provider)));
        }
        for (source, needs, gives, route) in routes {
            match needs {
                Some(needs) => self.risks.connect(source, needs, &new.urn, gives, route),
                None => self.risks.uncertainty(
                    &new.urn,
                    gives,
                    uncertainties::passed_on(&route, source, SourceChange::Succeeded),
                ),
            }
        }
    }

    /// A mock stands for what a function returns now. One that waits for a changed resource may return something else.
    fn doubt_late_function(&mut self, new: &Resource, key: Option<&str>, source: &str, risk: Risk) {
        let source = self.outcomes.get(source).filter(|it| it.calls_before < self.call_count);
        if let Some(changed) = source.and_then(|it| it.after_change) {
            self.risks.uncertainty(
                &new.urn,
                risk,
                uncertainties::stale_function(key, &self.new[changed].urn),
            );
        }
    }

    /// Connects each old resource to its `deletedWith`.
    pub(crate) fn follow_owners(&mut self) {
        for resource in self.old.clone().iter().filter(|it| !it.external && it.existence == Existence::Live) {
            let Some(position) = self.live(&resource.deleted_with) else { continue };
            let (owner, slot) = (&self.old.resources[position], &self.slots[position]);
            if !owner.retain_on_delete && !owner.external {
                let is_deleted = slot.gone || slot.existence != Existence::Live;
                let (owner, urn) = (self.renames.current(&owner.urn), self.renames.current(&resource.urn));
                self.risks.follow_owner(owner, is_deleted, urn);
            }
        }
    }

    /// An id outlasts an update.
    pub(crate) fn holds_only_ids(&self, resource: &Resource, place: &PropertyPath, value: &Value) -> bool {
        let sources = resource.sources.of(key_of(place)).iter();
        let ids = HashSet::<&str>::from_iter(sources.filter_map(|urn| Some(&*self.registered(urn)?.0.id)));
        let is_id = |value: &Value| match value.peel().0 {
            Value::Resource(_) => true,
            value => value.as_str().is_some_and(|text| !text.is_empty() && ids.contains(text)),
        };
        match value.peel().0 {
            Value::List(items) => !items.is_empty() && items.iter().all(is_id),
            value => is_id(value),
        }
    }

    /// The least risk to `urn` under which `value`, taken from it, could be wrong. None if it could be already.
    fn weakest_risk(&self, urn: &str, output: Option<&str>, value: Option<&Value>) -> Option<Risk> {
        let Some((source, outcome)) = self.registered(urn) else { return Some(Risk::Outputs) };
        let value = value.map(|value| value.peel().0);
        if matches!(output, Some("id" | "urn")) {
            return Some(Risk::Replaced);
        }
        if value.is_some_and(Value::contains_unknown) {
            return Some(Risk::Outputs);
        }
        let is_nested = |value: &Value| matches!(value.peel().0, Value::Map(_) | Value::List(_));
        let echo = output.and_then(|name| source.inputs.peek(name));
        if echo.is_some_and(|input| !is_nested(&input) && Some(input.peel().0) == value) {
            return Some(Risk::Inputs);
        }
        let is_mocked = self.setup.mocks.covers(source.type_token(), source.name());
        if outcome.replaced && (is_mocked || outcome.has_objects) {
            return None;
        }
        Some(if outcome.stale { Risk::Outputs } else { Risk::Inputs })
    }

    /// A resource's old self.
    pub(crate) fn former(&self, new: &Resource) -> Option<&Resource> {
        self.live(self.renames.original(&new.urn)).map(|position| &*self.old.resources[position])
    }

    /// Connects each old resource to those whose deletion could take it along. Whether the engine does so depends on
    /// the order of the registrations, which a plan doesn't share with the deployment.
    pub(crate) fn follow_cascades(&mut self) {
        if self.risks.is_quiet() {
            return;
        }
        let old = self.old.clone();
        for resource in old.iter().filter(|it| !it.external && it.existence == Existence::Live) {
            let hidden =
                resource.provider_urns().filter(|_| resource.remote).map(|urn| (urn, Link::Provider));
            for (source, link) in resource.links().chain(hidden) {
                let is_exposed = match &link {
                    _ if resource.remote => true,
                    Link::Option(_) => true,
                    Link::Provider => resource.custom,
                    Link::Input(key) => {
                        resource.custom
                            && !self.spared.borrow().contains(&(source.to_owned(), resource.urn.clone()))
                            && (self.setup.rules.get(resource.type_token()).is_none()
                                || self.is_forced_by(resource, key).unwrap_or(true))
                    }
                };
                if is_exposed {
                    let (source, target) =
                        (self.renames.current(source), self.renames.current(&resource.urn));
                    let stays = self.outcomes.get(target).is_none_or(|it| !it.replaced);
                    let gives = if stays { Risk::Replaced } else { Risk::DeletedFirst };
                    self.risks.connect(source, Risk::DeletedFirst, target, gives, Route::Cascade(link));
                }
            }
        }
    }
}
