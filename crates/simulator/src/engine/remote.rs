//! Remote components, whose children only their provider can name. One that gets the same inputs, options, version
//! and providers is taken to make the same children.

use std::collections::HashMap;

use ferrule_core::urn::PROVIDER_PREFIX;
use ferrule_core::value::Value;
use ferrule_plan::risk_graph::Risk;
use ferrule_plan::state::{DeclaredIn, Existence, Resource};
use ferrule_plan::uncertainty::{Route, SourceChange};
use ferrule_plan::{Op, diff};

use super::deployment::Deployment;
use super::verdict::Comparison;
use crate::messages::uncertainties;
use crate::providers::configuration::Effect;

impl Deployment {
    /// Not every remote component records its inputs.
    pub(crate) fn lacks_inputs(&self, old: &Resource, new: &Resource) -> bool {
        new.remote && self.old.exported && old.inputs.is_empty()
    }

    /// Doubts a resource that stays, if what its provider makes for it may not.
    pub(crate) fn doubt_children(&self, old: &Resource, new: &Resource, comparison: &mut Comparison) {
        if old.has_views && comparison.changed {
            comparison.may_replace(uncertainties::views());
        }
        if let Some(why) =
            (old.remote || new.remote).then(|| self.remote_change(old, new, comparison)).flatten()
        {
            comparison.may_replace(uncertainties::remote(why));
        }
    }

    fn remote_change(&self, old: &Resource, new: &Resource, comparison: &Comparison) -> Option<&'static str> {
        // The provider gets the inputs that the component ignores too.
        let ignores_change =
            !new.ignore_changes.is_empty() && !diff::compare(&old.inputs, &new.inputs, true).is_empty();
        let has_other_options = old.urn != new.urn
            || !new.remote
            || old.remote && (old.providers != new.providers || old.provider != new.provider)
            || old.ignore_changes.iter().any(|path| !new.ignore_changes.contains(path));
        let is_reconfigured = |package: &String| {
            *package != self.setup.target.project
                && !["pulumi", "ferrule"].contains(&package.as_str())
                && !matches!(self.default_provider_effect(package), Effect::None)
        };
        let own = new.type_token().split(':').next().unwrap_or_default().to_owned();
        let is_served_otherwise = if old.remote {
            self.old.default_providers.keys().chain(self.default_providers.keys()).any(is_reconfigured)
        } else {
            new.provider.is_empty() && is_reconfigured(&own)
        };
        let causes = [
            (self.lacks_inputs(old, new), uncertainties::REMOTE_UNRECORDED),
            (comparison.changed || ignores_change, uncertainties::REMOTE_INPUTS),
            (has_other_options, uncertainties::REMOTE_OPTIONS),
            (self.is_upgraded(old, new, &own), uncertainties::REMOTE_VERSION),
            (old.transformed || new.transformed, uncertainties::REMOTE_TRANSFORMS),
            (is_served_otherwise, uncertainties::REMOTE_PROVIDERS),
        ];
        causes.into_iter().find(|(holds, _)| *holds).map(|(_, why)| why)
    }

    /// A real state has the version only on the package's providers.
    fn is_upgraded(&self, old: &Resource, new: &Resource, package: &str) -> bool {
        if old.remote {
            return old.version != new.version;
        }
        let urn_part = format!("::{PROVIDER_PREFIX}{package}::");
        let providers = self.old.default_providers.iter().filter(|(key, _)| key.contains(&urn_part));
        let mut versions = providers.filter_map(|(_, inputs)| inputs.get("version").and_then(Value::as_str));
        !new.version.is_empty() && versions.any(|version| version != new.version)
    }

    /// Gives a step to each old resource that a remote component is taken to make again.
    pub(crate) fn keep_remote_children(&mut self) {
        if !self.has_remote {
            return;
        }
        let old = self.old.clone();
        let records_places = old.iter().any(|resource| resource.place != DeclaredIn::Unrecorded);
        let mut makers: HashMap<&str, String> = HashMap::new();
        for (position, child) in old.iter().enumerate() {
            let parent = self.renames.current(&child.parent);
            let above = self.registered(parent).filter(|(it, _)| it.remote).map(|_| parent.to_owned());
            let maker = makers.get(&*child.parent).cloned().or(above);
            let slot = &self.slots[position];
            let is_open = !slot.claimed
                && slot.existence != Existence::PendingDelete
                && child.place != DeclaredIn::Project;
            let Some(maker) = maker.filter(|_| is_open) else { continue };
            makers.insert(&child.urn, maker.clone());
            self.slots[position].unseen = true;
            if self.slots[position].existence == Existence::PendingReplacement {
                self.risks.raise(&maker, Risk::Replaced);
                continue;
            }
            self.risks.connect(&maker, Risk::Replaced, &child.urn, Risk::Replaced, Route::Maker);
            let uncertainty = match self.child_provider_effect(child, &maker, &makers) {
                Effect::Forces(_) => Some(uncertainties::remote(uncertainties::REMOTE_PROVIDERS)),
                Effect::Unsure(uncertainty) => Some(uncertainty),
                Effect::None if child.tainted => {
                    Some(uncertainties::passed_on(&Route::Maker, &maker, SourceChange::MayDiffer))
                }
                Effect::None => None,
            };
            if let Some(uncertainty) = uncertainty {
                self.risks.uncertainty(&maker, Risk::Replaced, uncertainty);
            }
            if child.place == DeclaredIn::Elsewhere || !records_places {
                self.risks.uncertainty(&child.urn, Risk::Replaced, uncertainties::unplaced_child(&maker));
            }
            // A doubt about a child is one about the component's outputs.
            self.risks.connect(&child.urn, Risk::DeletedFirst, &maker, Risk::Inputs, Route::Child);
            self.push_old(Op::Same, position, Vec::new());
        }
    }

    /// What it means for a child to get the provider that its component now hands down.
    fn child_provider_effect(
        &self,
        child: &Resource,
        maker: &str,
        siblings: &HashMap<&str, String>,
    ) -> Effect {
        if child.provider_urn().is_some_and(|urn| siblings.contains_key(urn)) {
            return Effect::None;
        }
        let package = child.type_token().split(':').next().unwrap_or_default();
        let provider = self.registered(maker).and_then(|(maker, _)| {
            let is_own = maker.type_token().split(':').next() == Some(package) && !maker.provider.is_empty();
            if is_own { Some(&maker.provider) } else { maker.providers.get(package) }
        });
        let (urn, provider) = (child.urn.clone(), provider.cloned().unwrap_or_default());
        self.provider_effect(child, &Resource { urn, provider, custom: child.custom, ..Resource::default() })
    }
}
