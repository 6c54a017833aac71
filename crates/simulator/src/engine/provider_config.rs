//! How a change in a provider's configuration affects its resources.

use ferrule_core::urn::PROVIDER_PREFIX;
use ferrule_core::value::{Properties, Value};
use ferrule_plan::diff::input_path;
use ferrule_plan::state::Resource;

use super::comparison::Comparison;
use super::stack::Stack;
use super::unknowns::risk_of_change;
use crate::messages::uncertainties;
use crate::plugins::DYNAMIC;
use crate::providers::configuration::{Effect, Reconfiguration, package_of};

static UNCONFIGURED: Properties = Properties::new();

/// A resource is replaced only if its provider's new configuration can't manage the old resource.
pub fn provider_effect(stack: &Stack, old: &Resource, new: &Resource) -> Effect {
    let upgraded = !old.version.is_empty() && !new.version.is_empty() && old.version != new.version;
    if let Some(package) = new.type_token().strip_prefix(PROVIDER_PREFIX) {
        // Only a provider's version is checked here. Its other inputs are compared like any resource's.
        return reconfigure(stack, package, [&UNCONFIGURED; 2], false, upgraded, false);
    }
    if !new.custom {
        return Effect::None;
    }
    let (was, is) = (old.provider_urn(), new.provider_urn());
    let is_renamed = was.and_then(|urn| stack.renames.claimant(urn)).is_some_and(|urn| Some(urn) == is);
    if is_renamed || is.is_some() && old.provider == new.provider {
        return Effect::None;
    }
    let are_default = was.is_none() && is.is_none();
    let sides = [old_configuration(stack, old), new_configuration(stack, new)];
    let replaced = is.is_some() && was == is;
    reconfigure(stack, package_of(new.type_token()), sides, replaced, upgraded && are_default, are_default)
}

/// The same for the default provider of a package as a whole.
pub fn default_provider_effect(stack: &Stack, package: &str) -> Effect {
    let sides = [&stack.old.state.default_providers, &stack.default_providers];
    let sides = sides.map(|all| all.get(package).unwrap_or(&UNCONFIGURED));
    reconfigure(stack, package, sides, false, false, true)
}

fn reconfigure(
    stack: &Stack,
    package: &str,
    [before, after]: [&Properties; 2],
    replaced: bool,
    upgraded: bool,
    are_default: bool,
) -> Effect {
    let is_same_secret = |key: &str| {
        let key = format!("{package}:{key}");
        let [old, new] = [&stack.old.state.encrypted_config, &stack.context.encrypted_config];
        are_default && old.contains_key(&key) && old.get(&key) == new.get(&key)
    };
    Reconfiguration { package, before, after, exported: stack.old.state.exported, replaced, upgraded }
        .effect(&stack.setup.rules, is_same_secret)
}

fn old_configuration<'a>(stack: &'a Stack, old: &Resource) -> &'a Properties {
    let defaults = &stack.old.state.default_providers;
    let found = match old.provider_urn() {
        Some(urn) => stack.old.live(urn).map(|position| &*stack.old[position].inputs),
        None => defaults.get(&old.default_provider).or_else(|| defaults.get(package_of(old.type_token()))),
    };
    found.unwrap_or(&UNCONFIGURED)
}

fn new_configuration<'a>(stack: &'a Stack, new: &Resource) -> &'a Properties {
    let found = match new.provider_urn() {
        Some(urn) => stack.new.get(urn).map(|(provider, _)| &*provider.inputs),
        None => stack.default_providers.get(package_of(new.type_token())),
    };
    found.unwrap_or(&UNCONFIGURED)
}

/// Marks a resource as uncertain if its provider's diff may depend on more than the inputs that are compared offline.
pub fn assess_unseen_inputs(stack: &Stack, old: &Resource, new: &Resource, comparison: &mut Comparison) {
    for key in &old.maybe_generated {
        let place = input_path(key);
        let is_unset = new.inputs.get(key).is_none_or(|value| *value == Value::Null);
        if is_unset && !new.ignored().any(|path| path.covers(&place)) {
            let risk = risk_of_change(stack, new, &place);
            comparison.uncertainties.push((uncertainties::maybe_generated(key), risk));
        }
    }
    // Between two simulated programs, rules can describe a dynamic provider's `diff`. A real state doesn't record what
    // else that `diff` depended on.
    let is_covered_by_rules = !stack.old.state.exported && stack.rule(new).is_some();
    let is_dynamic = new.custom && DYNAMIC.contains(&package_of(new.type_token()));
    if is_dynamic && !is_covered_by_rules && !comparison.provider_not_asked {
        comparison.may_replace(uncertainties::dynamic_diff());
    }
    if old.refreshes && !comparison.provider_not_asked {
        comparison.may_replace(uncertainties::refreshed());
    }
}

/// The AWS provider writes its region into each resource's inputs. If the state has another region than the provider,
/// an earlier program set it, and dropping it may replace the resource.
pub fn assess_region(stack: &Stack, old: &Resource, new: &Resource, comparison: &mut Comparison) {
    let key = "region";
    let region = |inputs: &Properties| inputs.get(key).map(|value| value.peel().0.clone());
    let is_ignored = || new.ignore_changes.iter().any(|path| path == key || path == "*");
    if old.region_unclaimed
        && !new.inputs.contains_key(key)
        && region(&old.inputs) != region(new_configuration(stack, new))
        && !is_ignored()
    {
        comparison.may_replace(uncertainties::region());
    }
}
