//! The update plan that `pulumi preview --save-plan` writes, loosened so that it holds steps and not values.
//!
//! As saved, a plan fails a deployment for any value that differs, such as a timestamp. An unknown in a plan equals
//! anything, so each value becomes one. What stays is which resources are created, replaced and deleted, and their
//! options.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use ferrule_core::Code;
use ferrule_core::value::{Properties, SECRET, SIGNATURE_KEY, UNKNOWN};
use ferrule_plan::mask::MASK;
use ferrule_plan::state::Existence;
use ferrule_plan::{Plan, json};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

/// How far a deployment may differ from its preview. Resources are named by their URNs.
#[derive(Default)]
pub struct Leeway {
    /// Whether a resource that the preview leaves unchanged may be updated in place.
    pub allows_updates: bool,
    /// The resources that must not be updated all the same.
    pub unchanged: HashSet<String>,
    /// The resources that must not be replaced, although the saved plan would let them.
    pub unreplaced: HashSet<String>,
    /// The resources that must not be deleted, although the saved plan would delete them.
    pub undeleted: HashSet<String>,
    /// The resources that are held to the very values of the preview.
    pub exact: HashSet<String>,
    /// Inputs and outputs that only a deployment sets.
    pub further_keys: HashMap<String, BTreeSet<String>>,
}

/// An update plan that Ferrule can't be sure to understand.
#[derive(Debug, thiserror::Error)]
#[error(
    "this Pulumi CLI saved an update plan of a form that Ferrule doesn't know ({0}), so nothing is deployed; update Ferrule [{code}]",
    code = Code::Unsupported
)]
pub struct UnknownForm(String);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct UpdatePlan {
    manifest: Json,
    /// The engine doesn't check it, and it holds secrets.
    #[serde(default, rename = "config", skip_serializing)]
    _config: serde::de::IgnoredAny,
    resource_plans: BTreeMap<String, ResourcePlan>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ResourcePlan {
    goal: Option<Goal>,
    #[serde(default)]
    steps: Vec<String>,
    /// The previewed outputs, which the engine doesn't check either.
    #[serde(default, rename = "state", skip_serializing)]
    _state: serde::de::IgnoredAny,
    seed: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Goal {
    input_diff: Diff,
    output_diff: Diff,
    protect: bool,
    #[serde(flatten)]
    options: Map<String, Json>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Diff {
    adds: Map<String, Json>,
    deletes: Vec<String>,
    updates: Map<String, Json>,
}

impl Diff {
    /// Lets each of the `old` keys change or go, and each planned or `further` key appear.
    fn loosen(&mut self, old: &Properties, further: Option<&BTreeSet<String>>) {
        for value in self.adds.values_mut().chain(self.updates.values_mut()) {
            *value = anything(value[SIGNATURE_KEY] == SECRET);
        }
        self.deletes.retain(|key| !old.contains_key(key));
        for (key, value) in old.iter().filter(|(key, _)| !self.adds.contains_key(*key)) {
            self.updates
                .entry(key)
                .or_insert_with(|| anything(value.as_str() == Some(MASK) || value.peel().1));
        }
        for key in further.into_iter().flatten().filter(|key| !self.updates.contains_key(*key)) {
            self.adds.entry(key).or_insert_with(|| anything(false));
        }
    }
}

/// A value that equals any other of the same secrecy.
fn anything(is_secret: bool) -> Json {
    if is_secret {
        json!({SIGNATURE_KEY: SECRET, "plaintext": json!(UNKNOWN).to_string()})
    } else {
        UNKNOWN.into()
    }
}

/// Loosens the plan that was `saved` with this `preview`.
pub(crate) fn loosen(saved: &str, preview: &Plan, leeway: &Leeway) -> Result<String, UnknownForm> {
    let mut plan: UpdatePlan = json::parse(saved).map_err(|error| UnknownForm(error.to_string()))?;
    for (_, resource) in plan.resource_plans.iter_mut().filter(|(urn, _)| leeway.unreplaced.contains(*urn)) {
        resource.steps = vec!["update".to_owned()];
    }
    // The engine lets a resource that has no plan only stay as it is.
    plan.resource_plans.retain(|urn, _| !leeway.undeleted.contains(urn));
    check_steps(&plan, preview)?;
    let live = preview.before.iter().filter(|it| it.existence != Existence::PendingDelete);
    let old = HashMap::<_, _>::from_iter(live.map(|it| (&it.urn, it)));
    let old = HashMap::<_, _>::from_iter(
        preview.existing.iter().filter_map(|it| Some((&it.new_urn, *old.get(&it.urn)?))),
    );
    for (urn, resource) in plan.resource_plans.iter_mut().filter(|(urn, _)| !leeway.exact.contains(*urn)) {
        let Some(goal) = &mut resource.goal else { continue };
        let (inputs, outputs) =
            old.get(urn).map(|it| (it.inputs.clone(), it.outputs.clone())).unwrap_or_default();
        goal.input_diff.loosen(&inputs, leeway.further_keys.get(urn));
        if goal.options.get("custom") == Some(&false.into()) {
            goal.output_diff.loosen(&outputs, leeway.further_keys.get(urn));
        }
        // A planned update permits an update or no change.
        if let Some(step) = resource.steps.first_mut().filter(|it| *it == "same")
            && leeway.allows_updates
            && !leeway.unchanged.contains(urn)
        {
            *step = "update".to_owned();
        }
    }
    serde_json::to_string(&plan).map_err(|error| UnknownForm(error.to_string()))
}

/// The gate has judged the preview, so the plan must destroy nothing that the preview doesn't show.
fn check_steps(plan: &UpdatePlan, preview: &Plan) -> Result<(), UnknownForm> {
    let new_urns = HashMap::<_, _>::from_iter(preview.existing.iter().map(|it| (&it.urn, &it.new_urn)));
    let current = |urn| new_urns.get(urn).copied().unwrap_or(urn);
    let shown = HashSet::<_>::from_iter(preview.steps.iter().map(|it| (current(&it.urn), it.op.to_string())));
    for (urn, resource) in &plan.resource_plans {
        // A preview doesn't list default providers.
        let is_listed = ferrule_core::selector::is_protectable(urn);
        let is_harmless =
            |step: &str| ["same", "update", "create", "refresh", "remove-pending-replace"].contains(&step);
        let is_unshown =
            |step: &&String| !is_harmless(step) && !shown.contains(&(current(urn), (*step).clone()));
        if let Some(step) = resource.steps.iter().find(is_unshown).filter(|_| is_listed) {
            return Err(UnknownForm(format!("it has a step `{step}` that the preview doesn't show")));
        }
    }
    Ok(())
}
