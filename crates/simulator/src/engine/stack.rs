//! A stack in the middle of a deployment.

use std::collections::BTreeMap;
use std::sync::Arc;

use ferrule_core::prior::{Aliased, Renames};
use ferrule_core::value::Properties;
use ferrule_plan::state::{MockedCalls, Resource, State};

use super::new_resources::NewResources;
use super::old_resources::OldResources;
use super::settings::Settings;
use crate::messages::{Result, failures};
use crate::monitor::Goal;
use crate::providers::configuration;
use crate::providers::rules::Rule;
use crate::setup::{RunContext, Setup};

/// What every decision of a deployment is based on.
pub struct Stack {
    pub setup: Setup,
    pub context: RunContext,
    pub settings: Settings,
    /// The new configuration of each package's default provider.
    pub default_providers: BTreeMap<String, Properties>,
    pub old: OldResources,
    pub new: NewResources,
    pub renames: Renames,
    pub calls: MockedCalls,
    /// How many functions the program has called, with or without a mock.
    pub call_count: usize,
}

impl Stack {
    pub fn new(setup: Setup, context: RunContext, settings: Settings, old: Arc<State>) -> Self {
        let default_providers = configuration::of_default_providers(&setup.config);
        let (old, new, renames, calls) =
            (OldResources::new(old), NewResources::default(), Renames::default(), MockedCalls::default());
        Self { setup, context, settings, default_providers, old, new, renames, calls, call_count: 0 }
    }

    /// The rules for a resource's type.
    pub fn rule(&self, resource: &Resource) -> Option<Arc<Rule>> {
        self.setup.rules.get(resource.type_token())
    }

    /// The old version of a registered resource.
    pub fn old_version(&self, new: &Resource) -> Option<&Resource> {
        self.old.live(self.renames.original(&new.urn)).map(|position| &*self.old[position])
    }

    /// The position of a resource's old version, found by its URN or by an alias.
    pub fn find_old(&mut self, goal: &Goal) -> Result<Option<usize>> {
        if let Some(other) = self.renames.claimant(&goal.urn) {
            return Err(failures::alias_conflict(&goal.urn, other, &goal.urn));
        }
        if let Some(position) = self.old.live(&goal.urn) {
            return Ok(Some(position));
        }
        let former = self.renames.former_urns(Aliased {
            urn: &goal.urn,
            parent: &goal.parent,
            aliases: &goal.options.aliases,
        });
        let Some((urn, position)) = former.iter().find_map(|urn| Some((urn, self.old.live(urn)?))) else {
            return Ok(None);
        };
        if let Some(other) = self.renames.claimant(urn).or(self.new.outcomes.contains_key(urn).then_some(urn))
        {
            return Err(failures::alias_conflict(&goal.urn, other, urn));
        }
        self.renames.insert(urn, &goal.urn);
        Ok(Some(position))
    }
}
