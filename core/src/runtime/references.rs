//! Waits for the resources that one request refers to, and gives their URNs and ids.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;

use super::declaration::ResourceKind;
use super::endpoint::Role;
use super::events::Ticket;
use super::registered::Registered;
use super::resources::{Parked, Record};
use super::shared::Shared;
use crate::Result;
use crate::dialect::Dialect;
use crate::feature::Features;
use crate::input::{Input, ResourceId};
use crate::options::{Alias, AliasParent, CallbackId, ResourceOptions, spelled};
use crate::value::UNKNOWN;
use crate::wire::{self, proto};

pub(super) struct References {
    pub shared: Arc<Shared>,
    pub features: Features,
    /// The resource that the request is about. It never depends on itself.
    subject: Option<ResourceId>,
    /// The transform whose result is being followed.
    transform: Option<Ticket>,
    /// The option that is being resolved, or `None` for the inputs.
    option: Option<&'static str>,
    registered: BTreeMap<ResourceId, Arc<Registered>>,
    /// Each dependency's expansion: itself, or the descendants of a local component.
    expanded: BTreeMap<ResourceId, Vec<ResourceId>>,
    /// All that the request depends on.
    dependencies: BTreeSet<ResourceId>,
    parent: Option<ResourceId>,
    trigger: Option<Bytes>,
}

impl References {
    pub async fn new(shared: &Arc<Shared>, subject: Option<ResourceId>) -> Result<Self> {
        Ok(Self {
            features: shared.gateway.ready().await?,
            shared: shared.clone(),
            subject,
            transform: None,
            option: None,
            registered: BTreeMap::new(),
            expanded: BTreeMap::new(),
            dependencies: BTreeSet::new(),
            parent: None,
            trigger: None,
        })
    }

    pub async fn for_transform(shared: &Arc<Shared>, ticket: Ticket) -> Result<Self> {
        Ok(Self { transform: Some(ticket), ..Self::new(shared, None).await? })
    }

    /// Waits for a resource, so that its URN and id can be written.
    pub async fn refer_to(&mut self, id: ResourceId) -> Result<()> {
        self.reach(id, None).await
    }

    async fn reach(&mut self, id: ResourceId, component: Option<ResourceId>) -> Result<()> {
        if !self.registered.contains_key(&id) {
            if let Some(ticket) = self.transform {
                self.shared.lock().open_transforms.entry(ticket).and_modify(|open| open.awaits = Some(id));
            }
            let parked = self.parked(id).map(|parked| Parked { component, ..parked });
            self.registered.insert(id, self.shared.registered(parked, id).await?);
        }
        Ok(())
    }

    fn parked(&self, on: ResourceId) -> Option<Parked> {
        let option = self.option.map(|option| spelled(option, &self.shared.settings.dialect));
        Some(Parked { waiter: self.subject?, on, for_children: false, option, component: None })
    }

    /// Makes the request depend on a resource, or on the descendants of a local component, and waits for them.
    pub async fn depend_on(&mut self, id: ResourceId) -> Result<()> {
        if !self.expanded.contains_key(&id) {
            let members = self.expand(id, false).await?;
            self.expanded.insert(id, members);
        }
        Ok(())
    }

    /// Expands a local component into its descendants, down to custom resources and remote components.
    async fn expand(&mut self, id: ResourceId, early: bool) -> Result<Vec<ResourceId>> {
        let shared = self.shared.clone();
        let turn_of = |id| shared.lock().resources.get(id).map(|record| record.identity.turn);
        let (mut members, mut pending) = (Vec::new(), vec![id]);
        while let Some(next) = pending.pop() {
            if Some(next) == self.subject {
                continue;
            }
            if shared.lock().resources.get(next)?.identity.kind != ResourceKind::Component {
                members.push(next);
                continue;
            }
            let mut last_turn = u32::MAX;
            if let Some(subject) = self.subject {
                let turn = turn_of(subject)?;
                shared.turn_ended(turn).await;
                if early {
                    last_turn = turn.max(turn_of(id)?);
                }
            }
            let ready = |record: &Record| (!record.initializing).then(|| Ok(record.children.clone()));
            let parked = self.parked(next).map(|parked| Parked { for_children: true, ..parked });
            for child in shared.wait(parked, next, ready).await? {
                if turn_of(child)? <= last_turn {
                    pending.push(child);
                }
            }
        }
        let mut kept = Vec::with_capacity(members.len());
        for member in members.into_iter().rev() {
            if !self.closes_a_tolerated_cycle(member) {
                self.reach(member, (member != id).then_some(id)).await?;
                kept.push(member);
            }
        }
        self.dependencies.extend(&kept);
        Ok(kept)
    }

    fn closes_a_tolerated_cycle(&self, member: ResourceId) -> bool {
        let subject = self.subject.filter(|_| self.shared.environment.skip_cycles);
        subject.is_some_and(|subject| self.shared.lock().resources.wait_chain(member).contains(&subject))
    }

    /// Waits for every resource that the options refer to.
    pub async fn follow(&mut self, options: &mut ResourceOptions) -> Result<()> {
        let dialect = self.shared.settings.dialect;
        self.parent = options.parent;
        if dialect.replace_with_depends {
            let mut seen = BTreeSet::new();
            options.replace_with.retain(|id| seen.insert(*id));
            options.depends_on.extend(&options.replace_with);
        }
        let mut named = Vec::new();
        let mut name = |option, id: &ResourceId| named.push((option, *id));
        options.parent.iter().for_each(|id| name("parent", id));
        options.provider.iter().for_each(|id| name("provider", id));
        options.deleted_with.iter().for_each(|id| name("deleted_with", id));
        options.providers.values().for_each(|id| name("providers", id));
        options.replace_with.iter().for_each(|id| name("replace_with", id));
        for alias in &options.aliases {
            if let Alias::Spec { parent: AliasParent::Resource(parent), .. } = alias {
                name("aliases", parent);
            }
        }
        for (option, id) in named {
            self.option = Some(option);
            self.refer_to(id).await?;
        }
        self.option = Some("depends_on");
        for id in &options.depends_on {
            self.expand(*id, dialect.expands_depends_on_early).await?;
        }
        self.option = Some("replacement_trigger");
        if let Some(trigger) = &options.replacement_trigger {
            // What the trigger comes from is no dependency of the resource.
            let dependencies = std::mem::take(&mut self.dependencies);
            let unsettled =
                matches!(trigger, Input::Output(o) if o.value.is_none() || self.shared.settings.dry_run);
            let value =
                Box::pin(self.serialize_one(trigger.clone(), unsettled && dialect.trigger_as_output)).await?;
            self.trigger = Some(wire::encode_value(&value));
            (self.dependencies, self.expanded) = (dependencies, BTreeMap::new());
        }
        self.option = None;
        Ok(())
    }

    pub fn get(&self, id: ResourceId) -> Option<&Registered> {
        self.registered.get(&id).map(Arc::as_ref)
    }

    /// All that the request depends on.
    pub fn dependency_ids(&self) -> impl Iterator<Item = ResourceId> {
        self.dependencies.iter().copied()
    }

    /// The sorted URNs of these dependencies, with local components expanded.
    pub fn urns_of(&self, dependencies: &[ResourceId]) -> Vec<String> {
        let members = dependencies.iter().filter_map(|id| self.expanded.get(id)).flatten();
        sorted_urns(members.filter_map(|id| self.get(*id)))
    }
}

pub(super) fn sorted_urns<'a>(resources: impl Iterator<Item = &'a Registered>) -> Vec<String> {
    let mut urns: Vec<_> =
        resources.map(|resource| resource.urn.clone()).filter(|urn| !urn.is_empty()).collect();
    urns.sort_unstable();
    urns.dedup();
    urns
}

impl wire::Context for References {
    fn dialect(&self) -> &Dialect {
        &self.shared.settings.dialect
    }

    fn urn(&self, resource: ResourceId) -> String {
        self.get(resource).map(|resource| resource.urn.clone()).unwrap_or_default()
    }

    fn provider_reference(&self, provider: Option<ResourceId>) -> String {
        let reference = |p: &Registered| format!("{}::{}", p.urn, p.id.as_deref().unwrap_or(UNKNOWN));
        provider.and_then(|id| self.get(id)).map(reference).unwrap_or_default()
    }

    fn parent(&self) -> String {
        self.parent.map(|parent| self.urn(parent)).unwrap_or_default()
    }

    fn dependencies(&self) -> Vec<String> {
        sorted_urns(self.dependency_ids().filter_map(|id| self.get(id)))
    }

    fn trigger(&self) -> Option<Bytes> {
        self.trigger.clone()
    }

    fn transform(&self, callback: CallbackId) -> proto::Callback {
        self.shared.endpoint.callback(Role::Transform, callback.0)
    }

    fn migration(&self, callback: CallbackId) -> proto::Callback {
        self.shared.endpoint.callback(Role::Migration, callback.0)
    }
}
