//! Finds where a deployment can differ from its preview.
//!
//! A provider's diff holds only for the inputs that it was given. So a resource is uncertain if its provider wasn't
//! asked, or if the deployment may give it other inputs: values that are unknown now, or that were read before a
//! change.

use std::collections::{BTreeSet, HashMap, HashSet};

use aho_corasick::AhoCorasick;
use ferrule_core::value::Value;
use ferrule_plan::Op;
use ferrule_plan::diff::key_of;
use ferrule_plan::risk_graph::{Risk, RiskGraph};
use ferrule_plan::state::{Existence, Link, Resource, STACK_REFERENCE};
use ferrule_plan::uncertainty::Route;

use super::calls::CallLog;
use super::explain::{Histories, History};
use super::hidden::HiddenProviders;
use super::uncertainties;

/// What is known of a preview besides its steps.
pub struct Evidence<'a> {
    /// The resources whose provider, by the engine's warning, wasn't configured and so wasn't asked.
    pub provider_not_asked: HashSet<&'a str>,
    /// Whether the preview may leave resources out.
    pub is_partial: bool,
    pub calls: &'a CallLog,
    pub hidden: &'a HiddenProviders<'a>,
}

/// Works out which resources are uncertain.
pub fn assess<'a>(histories: &Histories<'a>, evidence: &Evidence<'_>) -> RiskGraph {
    let mut assessment = Assessment {
        histories,
        evidence,
        risks: RiskGraph::default(),
        changed: HashMap::new(),
        first_change: None,
        all_so_far: "no resource".to_owned(),
    };
    let mut resources = Vec::from_iter(histories.all.iter().map(|(urn, history)| (*urn, history)));
    // A resource is registered after all that it depends on, though it may be deleted earlier.
    resources.sort_by_key(|(_, it)| it.registered_at().unwrap_or_else(|| it.records[0].0));
    let hides_resources = histories.has_unknown_outputs();
    for (urn, history) in &resources {
        assessment.follow_state(urn, history, hides_resources);
        if let Some(new) = history.new {
            assessment.follow_program(history, new);
            assessment.note_change(history, new);
            assessment.note_registered(new);
        }
    }
    let mut risks = assessment.risks;
    evidence.hidden.connect(evidence.calls, &mut risks);
    follow_copied_ids(&resources, &mut risks);
    risks.spread();
    risks
}

struct Assessment<'a, 'b> {
    histories: &'b Histories<'a>,
    evidence: &'b Evidence<'b>,
    risks: RiskGraph,
    /// For each resource that changes or depends on one that does, the URN of the one that changes.
    changed: HashMap<&'a str, &'a str>,
    first_change: Option<&'a str>,
    /// The name of a node in the risk graph that stands for all the resources registered so far. It runs a risk if one
    /// of them does.
    all_so_far: String,
}

impl<'a> Assessment<'a, '_> {
    fn is_unconfigured(&self, resource: &Resource) -> bool {
        let provider = resource.provider_urn().and_then(|urn| self.histories.all.get(urn)?.new);
        self.evidence.provider_not_asked.contains(&*resource.urn)
            || provider.is_some_and(|provider| provider.inputs.values().any(Value::contains_unknown))
    }

    /// Connects a resource by its links in the old state, through which another resource's deletion can delete it too.
    fn follow_state(&mut self, urn: &str, history: &History<'a>, hides_resources: bool) {
        let Some(old) = history.old.filter(|it| !it.external) else { return };
        let is_replaced = history.has(Op::Replace);
        // The preview shows a resource in an `apply` that didn't run as deleted. The deployment may replace it.
        let may_return = history.new.is_none() && old.existence == Existence::Live && hides_resources;
        // A provider's `deleteBeforeReplace` holds only for the inputs that it was given.
        let order_is_uncertain = is_replaced
            && history
                .new
                .is_some_and(|new| self.is_unconfigured(new) || !self.unknowns(history, new).is_empty());
        if history.deleted_first().is_some() || old.custom && may_return || order_is_uncertain {
            self.risks.raise(urn, Risk::DeletedFirst);
        }
        // The engine considers deleting a dependent first only if it isn't registered yet, and a deployment may
        // register resources in another order than the preview.
        let own = history.records[0].0;
        for (source, link) in old.links().filter(|(_, link)| old.custom || matches!(link, Link::Option(_))) {
            let upstream = self.histories.get(source);
            if upstream.and_then(History::deleted_first).is_none_or(|at| at >= own) {
                let gives = if is_replaced { Risk::DeletedFirst } else { Risk::Replaced };
                let source = self.histories.current_urn(source);
                self.risks.connect(source, Risk::DeletedFirst, urn, gives, Route::Cascade(link));
            }
        }
        let owner = self.histories.get(&old.deleted_with);
        if let Some(owner) = owner.filter(|it| it.old.is_some_and(|it| !it.retain_on_delete && !it.external))
        {
            let is_deleted = [Op::Delete, Op::DeleteReplaced].iter().any(|op| owner.has(*op));
            self.risks.follow_owner(self.histories.current_urn(&old.deleted_with), is_deleted, urn);
        }
    }

    /// Connects a resource by its links in the new program, and finds inputs that the deployment may compute
    /// differently.
    fn follow_program(&mut self, history: &History<'a>, new: &'a Resource) {
        let urn = &*new.urn;
        if new.external {
            // The preview doesn't say where a read's id came from, so the read may wait for any earlier resource.
            if let Some(source) = self.first_change.filter(|_| new.type_token() != STACK_REFERENCE) {
                self.risks.raise(urn, Risk::Inputs);
                self.changed.insert(urn, source);
            }
            return;
        }
        let stays = history.has(Op::Same) || history.has(Op::Update);
        // A new resource can't be replaced, but uncertain inputs make its outputs uncertain.
        let gives = if stays && new.custom { Risk::Replaced } else { Risk::Inputs };
        if stays && self.evidence.is_partial && history.may_be_left_out() {
            self.risks.add_uncertainty(urn, Risk::LeftOut, uncertainties::left_out());
        }
        if stays && new.custom && self.is_unconfigured(new) {
            self.risks.add_uncertainty(urn, Risk::Replaced, uncertainties::provider_not_asked());
        }
        let unknowns = self.unknowns(history, new);
        for key in unknowns.iter().filter(|_| stays && new.custom) {
            self.risks.add_uncertainty(urn, Risk::Replaced, uncertainties::unknown_input(key));
        }
        for (source, link) in new.links() {
            let needs = match &link {
                Link::Input(key) if !new.custom || new.inputs.get(&**key) == Some(&Value::Unknown) => {
                    continue;
                }
                Link::Input(key)
                    if new.ignore_changes.iter().any(|path| *path == **key || path == "*") && stays =>
                {
                    continue;
                }
                Link::Input(key) if !self.holds_only_ids(new, key) => {
                    self.assess_stale_value(new, key, source, gives);
                    Risk::Inputs
                }
                _ => Risk::Replaced,
            };
            let gives = if stays && !matches!(link, Link::Input(_)) { Risk::Replaced } else { gives };
            self.risks.connect(source, needs, urn, gives, Route::Link(link));
        }
        if new.trigger != Value::Null && stays {
            // The state doesn't say where a trigger comes from, so it may be any resource that is registered earlier.
            self.risks.connect(&self.all_so_far, Risk::Inputs, urn, Risk::Replaced, Route::Trigger);
            if let Some(source) = self.first_change.filter(|it| self.evidence.calls.has_call_between(it, urn))
            {
                self.risks.add_uncertainty(
                    urn,
                    Risk::Replaced,
                    uncertainties::stale_function(Some("replacementTrigger"), source),
                );
            }
        }
    }

    /// Marks an input that may come from a function or a read. Those see the old resource in a preview, and the changed
    /// resource in the deployment.
    fn assess_stale_value(&mut self, new: &Resource, key: &str, source: &str, risk: Risk) {
        let Some(cause) = self.changed.get(source) else { return };
        if self.histories.get(source).and_then(|it| it.new).is_some_and(|it| it.external) {
            self.risks.add_uncertainty(&new.urn, risk, uncertainties::stale_read(key, source, cause));
        } else if self.evidence.calls.may_call_between(source, &new.urn) {
            self.risks.add_uncertainty(&new.urn, risk, uncertainties::stale_function(Some(key), cause));
        }
    }

    fn note_registered(&mut self, new: &Resource) {
        let earlier = std::mem::replace(&mut self.all_so_far, format!("up to {}", new.urn));
        for source in [&earlier, &new.urn] {
            self.risks.connect(source, Risk::Inputs, &self.all_so_far, Risk::Inputs, Route::Trigger);
        }
    }

    fn note_change(&mut self, history: &History<'a>, new: &'a Resource) {
        let sources = new.dependencies.iter().chain(new.sources.pairs().map(|it| it.1));
        let upstream = || sources.into_iter().find_map(|urn| self.changed.get(urn.as_str()).copied());
        if let Some(cause) = history.reaches_provider().then_some(&*new.urn).or_else(upstream) {
            self.changed.insert(&new.urn, cause);
            self.first_change.get_or_insert(cause);
        }
    }

    /// The inputs that are or may be unknown. A preview masks a secret, whether or not its value is known.
    fn unknowns(&self, history: &History<'a>, new: &'a Resource) -> Vec<&'a str> {
        let masked = Vec::from_iter(history.changes().into_iter().filter(|it| it.is_masked));
        let may_be_hidden = |key: &str| {
            masked.iter().any(|it| key_of(&it.path) == key)
                && new.sources.of(key).iter().any(|urn| self.changed.contains_key(urn.as_str()))
        };
        let unknown = new.inputs.iter().filter(|(key, value)| value.contains_unknown() || may_be_hidden(key));
        unknown.map(|(key, _)| key.as_str()).collect()
    }

    /// Whether an input consists only of its sources' ids, which an update never changes. External resources don't
    /// count, since their ids come from a read.
    fn holds_only_ids(&self, new: &Resource, key: &str) -> bool {
        let sources = new.sources.of(key).iter().filter_map(|urn| self.histories.get(urn)?.old);
        let ids = Vec::from_iter(sources.filter(|it| !it.external).map(|it| it.id.as_str()));
        fn only(value: &Value, ids: &[&str]) -> bool {
            match value {
                Value::List(items) => !items.is_empty() && items.iter().all(|item| only(item, ids)),
                Value::Map(fields) => !fields.is_empty() && fields.values().all(|field| only(field, ids)),
                Value::Resource(_) => true,
                value => value.as_str().is_some_and(|text| !text.is_empty() && ids.contains(&text)),
            }
        }
        new.inputs.get(key).is_some_and(|value| only(value, &ids))
    }
}

/// A resource that is declared in an `apply` gets the value as plain text, and the state records no dependency. So any
/// input that quotes the id of a resource that may be replaced is uncertain.
fn follow_copied_ids(resources: &[(&str, &History<'_>)], risks: &mut RiskGraph) {
    if risks.has_no_risk() {
        return;
    }
    let with_id = resources.iter().enumerate().filter_map(|(at, (_, it))| Some((at, &it.old?.id)));
    let (positions, ids): (Vec<_>, Vec<_>) = with_id.filter(|(_, id)| !id.is_empty()).unzip();
    let Ok(ids) = AhoCorasick::new(ids) else {
        return risks.everywhere.push(uncertainties::too_many_ids());
    };
    for (position, (urn, history)) in resources.iter().enumerate() {
        let Some(new) = history.new.filter(|it| it.custom) else { continue };
        let mut followed = HashSet::new();
        for (key, value) in new.inputs.iter() {
            let mut quoted = BTreeSet::new();
            for_each_text(value, &mut |text| {
                quoted.extend(ids.find_overlapping_iter(text).map(|it| positions[it.pattern()]))
            });
            let recorded = HashSet::<_>::from_iter(new.sources.of(key).iter().map(String::as_str));
            for source in quoted.range(..position).map(|at| resources[*at].0) {
                if !recorded.contains(source) && followed.insert(source) {
                    risks.connect(source, Risk::Replaced, urn, Risk::Replaced, Route::CopiedId(key.clone()));
                }
            }
        }
    }
}

fn for_each_text(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        Value::List(items) => items.iter().for_each(|item| for_each_text(item, visit)),
        Value::Map(fields) => fields.values().for_each(|field| for_each_text(field, visit)),
        value => value.as_str().into_iter().for_each(visit),
    }
}
