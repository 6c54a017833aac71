//! Remote components, whose children only their provider knows. A component with the same inputs, options, version and
//! providers as before is assumed to register the same children.

use std::collections::HashMap;

use ferrule_core::urn::PROVIDER_PREFIX;
use ferrule_core::value::Value;
use ferrule_plan::risk_graph::{Risk, RiskGraph};
use ferrule_plan::state::{DeclaredIn, Existence, Resource};
use ferrule_plan::uncertainty::{Route, SourceChange};
use ferrule_plan::{Op, diff};

use super::comparison::Comparison;
use super::provider_config::{default_provider_effect, provider_effect};
use super::stack::Stack;
use super::step_list::StepList;
use crate::messages::uncertainties;
use crate::providers::configuration::{Effect, package_of};

/// Whether the state lacks a remote component's inputs, which not every provider records.
pub fn lacks_inputs(stack: &Stack, old: &Resource, new: &Resource) -> bool {
    new.remote && stack.old.state.exported && old.inputs.is_empty()
}

/// Marks a resource that isn't replaced as uncertain if its children or views may be.
pub fn assess_children(stack: &Stack, old: &Resource, new: &Resource, comparison: &mut Comparison) {
    if old.has_views && comparison.changed {
        comparison.may_replace(uncertainties::views());
    }
    if let Some(why) =
        (old.remote || new.remote).then(|| remote_change(stack, old, new, comparison)).flatten()
    {
        comparison.may_replace(uncertainties::remote(why));
    }
}

fn remote_change(
    stack: &Stack,
    old: &Resource,
    new: &Resource,
    comparison: &Comparison,
) -> Option<&'static str> {
    // The provider also gets the inputs that are in the component's `ignoreChanges`.
    let ignores_change =
        !new.ignore_changes.is_empty() && !diff::compare(&old.inputs, &new.inputs, true).is_empty();
    let has_other_options = old.urn != new.urn
        || !new.remote
        || old.remote && (old.providers != new.providers || old.provider != new.provider)
        || old.ignore_changes.iter().any(|path| !new.ignore_changes.contains(path));
    let is_reconfigured = |package: &String| {
        *package != stack.setup.target.project
            && !["pulumi", "ferrule"].contains(&package.as_str())
            && !matches!(default_provider_effect(stack, package), Effect::None)
    };
    let own = package_of(new.type_token()).to_owned();
    let is_served_otherwise = if old.remote {
        stack.old.state.default_providers.keys().chain(stack.default_providers.keys()).any(is_reconfigured)
    } else {
        new.provider.is_empty() && is_reconfigured(&own)
    };
    let causes = [
        (lacks_inputs(stack, old, new), uncertainties::REMOTE_UNRECORDED),
        (comparison.changed || ignores_change, uncertainties::REMOTE_INPUTS),
        (has_other_options, uncertainties::REMOTE_OPTIONS),
        (is_upgraded(stack, old, new, &own), uncertainties::REMOTE_VERSION),
        (old.transformed || new.transformed, uncertainties::REMOTE_TRANSFORMS),
        (is_served_otherwise, uncertainties::REMOTE_PROVIDERS),
    ];
    causes.into_iter().find(|(holds, _)| *holds).map(|(_, why)| why)
}

/// Whether a remote component's version may have changed. A real state has it only on the package's providers.
fn is_upgraded(stack: &Stack, old: &Resource, new: &Resource, package: &str) -> bool {
    if old.remote {
        return old.version != new.version;
    }
    let urn_part = format!("::{PROVIDER_PREFIX}{package}::");
    let providers = stack.old.state.default_providers.iter().filter(|(key, _)| key.contains(&urn_part));
    let mut versions = providers.filter_map(|(_, inputs)| inputs.get("version").and_then(Value::as_str));
    !new.version.is_empty() && versions.any(|version| version != new.version)
}

/// Adds a `same` step for each old resource that a remote component is assumed to register again.
pub fn keep_remote_children(stack: &mut Stack, steps: &mut StepList, risks: &mut RiskGraph) {
    if !stack.new.has_remote {
        return;
    }
    let old = stack.old.state.clone();
    let records_places = old.iter().any(|resource| resource.place != DeclaredIn::Unrecorded);
    let mut components: HashMap<&str, String> = HashMap::new();
    for (position, child) in old.iter().enumerate() {
        let parent = stack.renames.current(&child.parent);
        let above = stack.new.get(parent).filter(|(it, _)| it.remote).map(|_| parent.to_owned());
        let component = components.get(&*child.parent).cloned().or(above);
        let slot = &stack.old.slots[position];
        let may_be_its_child =
            !slot.claimed && slot.existence != Existence::PendingDelete && child.place != DeclaredIn::Project;
        let Some(component) = component.filter(|_| may_be_its_child) else { continue };
        components.insert(&child.urn, component.clone());
        stack.old.slots[position].remote_child = true;
        if stack.old.slots[position].existence == Existence::PendingReplacement {
            risks.raise(&component, Risk::Replaced);
            continue;
        }
        risks.connect(&component, Risk::Replaced, &child.urn, Risk::Replaced, Route::RemoteComponent);
        let uncertainty = match child_provider_effect(stack, child, &component, &components) {
            Effect::Forces(_) => Some(uncertainties::remote(uncertainties::REMOTE_PROVIDERS)),
            Effect::Unsure(uncertainty) => Some(uncertainty),
            Effect::None if child.tainted => {
                Some(uncertainties::passed_on(&Route::RemoteComponent, &component, SourceChange::MayDiffer))
            }
            Effect::None => None,
        };
        if let Some(uncertainty) = uncertainty {
            risks.add_uncertainty(&component, Risk::Replaced, uncertainty);
        }
        if child.place == DeclaredIn::Elsewhere || !records_places {
            risks.add_uncertainty(&child.urn, Risk::Replaced, uncertainties::unplaced_child(&component));
        }
        // If a child is uncertain, so are the component's outputs.
        risks.connect(&child.urn, Risk::DeletedFirst, &component, Risk::Inputs, Route::Child);
        steps.push_old(stack, Op::Same, position, &[]);
    }
}

/// How a child is affected by the provider that it now inherits from its component.
fn child_provider_effect(
    stack: &Stack,
    child: &Resource,
    component: &str,
    siblings: &HashMap<&str, String>,
) -> Effect {
    if child.provider_urn().is_some_and(|urn| siblings.contains_key(urn)) {
        return Effect::None;
    }
    let package = package_of(child.type_token());
    let provider = stack.new.get(component).and_then(|(component, _)| {
        let is_own =
            component.type_token().split(':').next() == Some(package) && !component.provider.is_empty();
        if is_own { Some(&component.provider) } else { component.providers.get(package) }
    });
    let (urn, provider) = (child.urn.clone(), provider.cloned().unwrap_or_default());
    provider_effect(stack, child, &Resource { urn, provider, custom: child.custom, ..Resource::default() })
}
