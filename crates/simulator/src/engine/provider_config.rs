//! What the configuration of a resource's provider means for the resource.

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::urn::PROVIDER_PREFIX;
use ferrule_core::value::{Properties, Value};
use ferrule_plan::state::Resource;

use super::deployment::Deployment;
use super::verdict::Comparison;
use crate::messages::uncertainties;
use crate::plugins::DYNAMIC;
use crate::providers::configuration::{Effect, Reconfiguration};

static UNCONFIGURED: Properties = Properties::new();

fn package(token: &str) -> &str {
    token.split(':').next().unwrap_or_default()
}

impl Deployment {
    /// A resource follows its provider only if the provider's new configuration can't manage the old resources.
    pub(crate) fn provider_effect(&self, old: &Resource, new: &Resource) -> Effect {
        let upgraded = !old.version.is_empty() && !new.version.is_empty() && old.version != new.version;
        if let Some(package) = new.type_token().strip_prefix(PROVIDER_PREFIX) {
            // Its other inputs are compared as those of any resource.
            return self.reconfigure(package, [&UNCONFIGURED; 2], false, upgraded, false);
        }
        if !new.custom {
            return Effect::None;
        }
        let (was, is) = (old.provider_urn(), new.provider_urn());
        let is_renamed = was.and_then(|urn| self.renames.claimant(urn)).is_some_and(|urn| Some(urn) == is);
        if is_renamed || is.is_some() && old.provider == new.provider {
            return Effect::None;
        }
        let are_default = was.is_none() && is.is_none();
        let sides = [self.old_configuration(old), self.new_configuration(new)];
        let replaced = is.is_some() && was == is;
        self.reconfigure(package(new.type_token()), sides, replaced, upgraded && are_default, are_default)
    }

    /// The same for the default provider of a package as a whole.
    pub(crate) fn default_provider_effect(&self, package: &str) -> Effect {
        let sides = [&self.old.default_providers, &self.default_providers];
        self.reconfigure(
            package,
            sides.map(|all| all.get(package).unwrap_or(&UNCONFIGURED)),
            false,
            false,
            true,
        )
    }

    fn reconfigure(
        &self,
        package: &str,
        [before, after]: [&Properties; 2],
        replaced: bool,
        upgraded: bool,
        are_default: bool,
    ) -> Effect {
        let is_same_secret = |key: &str| {
            let key = format!("{package}:{key}");
            are_default
                && self
                    .old
                    .encrypted_config
                    .get(&key)
                    .is_some_and(|it| self.context.encrypted_config.get(&key) == Some(it))
        };
        Reconfiguration { package, before, after, exported: self.old.exported, replaced, upgraded }
            .effect(&self.setup.rules, is_same_secret)
    }

    fn old_configuration(&self, old: &Resource) -> &Properties {
        let defaults = &self.old.default_providers;
        let found = match old.provider_urn() {
            Some(urn) => self.live(urn).map(|position| &*self.old.resources[position].inputs),
            None => defaults.get(&old.default_provider).or_else(|| defaults.get(package(old.type_token()))),
        };
        found.unwrap_or(&UNCONFIGURED)
    }

    fn new_configuration(&self, new: &Resource) -> &Properties {
        let found = match new.provider_urn() {
            Some(urn) => self.registered(urn).map(|(provider, _)| &*provider.inputs),
            None => self.default_providers.get(package(new.type_token())),
        };
        found.unwrap_or(&UNCONFIGURED)
    }

    /// Doubts a resource whose provider may go by more than the inputs that the plan compares.
    pub(crate) fn doubt_unseen_inputs(&self, old: &Resource, new: &Resource, comparison: &mut Comparison) {
        for key in &old.maybe_generated {
            let place = PropertyPath(vec![Segment::key(key)]);
            let is_unset = new.inputs.get(key).is_none_or(|value| *value == Value::Null);
            if is_unset && !new.ignored().any(|path| path.covers(&place)) {
                comparison
                    .uncertainties
                    .push((uncertainties::maybe_generated(key), self.stakes(new, &place)));
            }
        }
        // Between two programs, rules can vouch for a `diff`. What it saw for a real stack is not recorded.
        let is_vouched_for = !self.old.exported && self.setup.rules.get(new.type_token()).is_some();
        if new.custom
            && DYNAMIC.contains(&package(new.type_token()))
            && !is_vouched_for
            && !comparison.unasked
        {
            comparison.may_replace(uncertainties::dynamic_diff());
        }
        if old.refreshes && !comparison.unasked {
            comparison.may_replace(uncertainties::refreshed());
        }
    }

    /// The AWS provider writes its region into a resource's inputs. If the state has another, the program chose it.
    pub(crate) fn doubt_region(&self, old: &Resource, new: &Resource, comparison: &mut Comparison) {
        let key = "region";
        let region = |inputs: &Properties| inputs.get(key).map(|value| value.peel().0.clone());
        let is_ignored = || new.ignore_changes.iter().any(|path| path == key || path == "*");
        if old.region_unclaimed
            && !new.inputs.contains_key(key)
            && region(&old.inputs) != region(self.new_configuration(new))
            && !is_ignored()
        {
            comparison.may_replace(uncertainties::region());
        }
    }
}
