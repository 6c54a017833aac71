//! Providers that a preview doesn't list. The engine hides every provider whose name starts with `default`, also one
//! that the program declares, such as `default-eu`. The resources that use it still show what becomes of it.

use std::collections::{BTreeMap, HashSet};

use ferrule_core::urn::{has_default_name, split_provider_reference};
use ferrule_plan::risk_graph::{ANYTHING, Risk, RiskGraph};
use ferrule_plan::state::Resource;
use ferrule_plan::uncertainty::Route;
use ferrule_plan::{Op, Plan, PriorResource, Step};

use super::calls::CallLog;
use super::digest::PreviewStep;
use super::reasons;

/// By URN, the id of each hidden provider before the change, and after it if a resource still uses it.
pub struct HiddenProviders<'a>(BTreeMap<&'a str, (&'a str, Option<&'a str>)>);

impl<'a> HiddenProviders<'a> {
    pub fn find(records: impl Iterator<Item = &'a PreviewStep> + Clone) -> Self {
        let listed: HashSet<&str> =
            records.clone().flat_map(|it| [it.before(), it.after()]).flatten().map(|it| &*it.urn).collect();
        let provider = |resource: Option<&'a Resource>| {
            split_provider_reference(&resource?.provider)
                .filter(|(urn, _)| !listed.contains(urn) && !has_default_name(urn))
        };
        let old = records.clone().filter_map(|it| provider(it.before()));
        let mut found = BTreeMap::from_iter(old.map(|(urn, id)| (urn, (id, None))));
        for (urn, id) in records.filter_map(|it| provider(it.after())) {
            found.entry(urn).and_modify(|ids: &mut (_, Option<&str>)| ids.1 = Some(id));
        }
        Self(found)
    }

    /// Connects each hidden provider to its dependencies. Without the call log, that is every resource.
    pub fn connect(&self, calls: &CallLog, risks: &mut RiskGraph) {
        for urn in self.0.keys() {
            let anything = [ANYTHING.to_owned()];
            for source in calls.registration(urn).map_or(&anything[..], |it| &it.dependencies) {
                risks.connect(source, Risk::Inputs, urn, Risk::Replaced, Route::HiddenProvider);
            }
        }
    }

    /// Adds the hidden providers to the plan. One that no resource uses any more gets no step, so `--keep` stops it.
    pub fn add_to(&self, plan: &mut Plan) {
        for (urn, (old_id, new_id)) in &self.0 {
            let provider = Resource { urn: (*urn).to_owned(), ..Resource::default() };
            plan.existing.push(PriorResource::new(&provider, urn));
            plan.steps.extend(new_id.map(|id| match id == *old_id {
                true => Step::new(Op::Same, &provider, Vec::new()),
                false => Step::new(Op::Replace, &provider, vec![reasons::UNEXPLAINED_REPLACEMENT.to_owned()]),
            }));
        }
    }
}
