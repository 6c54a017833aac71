//! The model of the engine: one deployment, which turns each resource that the program registers into steps.

pub(super) mod aliases;
mod cascade;
mod consult;
mod deletes;
mod finish;
pub(super) mod ignore;
mod refusals;
mod settings;
mod steps;
pub(super) mod verdict;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use aliases::Renames;
use settings::Settings;

use super::hazards::Hazards;
use super::links::{self, Dependents};
use super::offline::functions::Calls;
use super::plan::{Failure, FailureKind, Op, Step};
use super::plugins::Plugins;
use super::providers::configuration;
use super::providers::stand_in::StandIn;
use super::state::{Life, Resource, State};
use super::wording::failures;
use super::{Setup, Surroundings, assets};
use crate::embedded::{Answer, Call, Goal, Model};
use crate::urn::STACK_TYPE;
use crate::value::{Properties, Value};

/// What has become of an old resource so far.
#[derive(Default)]
pub(super) struct Slot {
    pub life: Life,
    /// The program registered it, under this URN or another.
    pub claimed: bool,
    /// A remote component is taken to make it again.
    pub unseen: bool,
    /// It has left the state.
    pub gone: bool,
    /// Why it is replaced, for the step that deletes it at the end.
    pub reasons: Vec<String>,
    /// The step that left it alone or updated it.
    pub keeping_step: Option<usize>,
    /// The step that deleted it ahead of a resource that it depends on.
    pub cascade_step: Option<usize>,
}

impl Slot {
    pub fn is_present(&self) -> bool {
        !self.gone && self.life != Life::Deleted
    }

    pub fn remains(&self) -> bool {
        !self.gone && (!self.claimed || self.life == Life::Superseded)
    }
}

/// What became of a registered resource, as far as it matters to those that follow.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    /// Its place in the new state.
    pub index: usize,
    pub created: bool,
    pub replaced: bool,
    /// An input changed to an unknown value.
    pub unsettled: bool,
    /// It was updated, and outputs that its provider computed were kept as they were.
    pub stale: bool,
}

impl Outcome {
    /// Whether its unknown outputs are taken to have new values.
    pub fn moves(&self) -> bool {
        self.created || self.replaced || self.unsettled
    }
}

/// The model of a [`Planner`](super::Planner).
pub struct Deployment {
    pub(super) setup: Setup,
    pub(super) surroundings: Surroundings,
    settings: Settings,
    pub(super) old: Arc<State>,
    /// One for each old resource.
    pub(super) slots: Vec<Slot>,
    /// The position of each old URN, not counting superseded resources.
    pub(super) live: HashMap<String, usize>,
    pub(super) dependents: Dependents,
    pub(super) new: Vec<Arc<Resource>>,
    pub(super) default_providers: BTreeMap<String, Properties>,
    pub(super) outcomes: HashMap<String, Outcome>,
    pub(super) renames: Renames,
    /// The URNs that were deleted, except dependents that have come back.
    deleted: HashSet<String>,
    /// The positions of the dependents that were deleted first.
    casualties: Vec<usize>,
    provider: StandIn,
    /// Those that have been needed so far.
    plugins: RefCell<Option<Plugins>>,
    /// The old URNs of a resource that is deleted first, and of a dependent whose plugin says that it can stay.
    pub(super) spared: RefCell<HashSet<(String, String)>>,
    pub(super) hazards: Hazards,
    pub(super) calls: Calls,
    pub(super) steps: Vec<Step>,
    batch: usize,
    error: Option<Failure>,
    /// Some resource's outputs are not all known.
    withheld: bool,
    /// Some output that the old state's program could read is unknown now.
    newly_unknown: bool,
}

impl Model for Deployment {
    fn accept(&mut self, goal: Goal) -> Answer {
        let index = self.new.len();
        // After an error the engine takes no more steps. The program gets unknowns, so that it ends quietly.
        if self.error.is_none() {
            self.error = self.deploy(goal).err();
        }
        let answer =
            |resource: &Arc<Resource>| Answer { id: resource.id.clone(), outputs: resource.outputs.clone() };
        self.new.get(index).map(answer).unwrap_or_default()
    }

    fn called(&mut self, call: Call) {
        if self.error.is_none() && !call.is_method {
            self.error =
                refusals::check_provider(&call.token, &call.token, &call.provider, &self.settings).err();
        }
        self.calls.note(call);
    }
}

impl Deployment {
    pub(super) fn new(setup: &Setup, surroundings: Surroundings, old: Arc<State>) -> Self {
        let live = old.resources().enumerate().filter(|(_, resource)| resource.life != Life::Superseded);
        let settings = Settings::read(&setup.config);
        let refusal = surroundings.refusal.clone();
        let refusal = refusal.map(|message| Failure { kind: FailureKind::Refused, message, urn: None });
        Self {
            setup: setup.clone(),
            error: refusal.or(settings.as_ref().err().cloned()),
            surroundings,
            settings: settings.unwrap_or_default(),
            slots: old.resources().map(|resource| Slot { life: resource.life, ..Slot::default() }).collect(),
            live: live.map(|(position, resource)| (resource.urn.clone(), position)).collect(),
            dependents: links::index(old.resources()),
            provider: StandIn::new(&old),
            plugins: RefCell::default(),
            spared: RefCell::default(),
            old,
            new: Vec::new(),
            default_providers: configuration::of_default_providers(&setup.config),
            outcomes: HashMap::new(),
            renames: Renames::default(),
            deleted: HashSet::new(),
            casualties: Vec::new(),
            hazards: Hazards::default(),
            calls: Calls::default(),
            steps: Vec::new(),
            batch: 0,
            withheld: false,
            newly_unknown: false,
        }
    }

    /// Stops the plugins, and starts no more.
    pub(super) fn stop_plugins(&mut self) {
        self.surroundings.providers = false;
        self.plugins.take();
    }

    /// A resource that the program has registered, and what became of it.
    pub(super) fn registered(&self, urn: &str) -> Option<(&Resource, Outcome)> {
        self.outcomes.get(urn).map(|outcome| (&*self.new[outcome.index], *outcome))
    }

    fn deploy(&mut self, mut goal: Goal) -> Result<(), Failure> {
        refusals::check(&goal, &self.settings)?;
        let position = self.find_old(&goal)?;
        goal.inputs.values_mut().for_each(|input| assets::add_hashes(input, &self.surroundings.folder));
        self.doubt_migrations(&goal);
        let mut new = Resource::wanted(goal);
        let outcome = self.take_steps(position, &mut new)?;
        if let Some(position) = position {
            self.slots[position].claimed = true;
        }
        self.follow_flows(&new, outcome);
        let is_blind =
            new.custom && (outcome.created || outcome.replaced || !self.old.exported) || new.remote;
        let holds_unknown = new.outputs.values().any(Value::contains_unknown);
        self.withheld |= is_blind || holds_unknown;
        self.newly_unknown |= outcome.unsettled || self.old.exported && (is_blind || holds_unknown);
        self.outcomes.insert(new.urn.clone(), Outcome { index: self.new.len(), ..outcome });
        self.new.push(Arc::new(new));
        Ok(())
    }

    fn find_old(&mut self, goal: &Goal) -> Result<Option<usize>, Failure> {
        if let Some(other) = self.renames.claimant(&goal.urn) {
            return Err(failures::alias_conflict(&goal.urn, other, &goal.urn));
        }
        if let Some(position) = self.live.get(&goal.urn) {
            return Ok(Some(*position));
        }
        let former = self.renames.former_urns(goal, &self.setup.target);
        let Some((urn, position)) = former.iter().find_map(|urn| Some((urn, *self.live.get(urn)?))) else {
            return Ok(None);
        };
        if let Some(other) = self.renames.claimant(urn).or(self.outcomes.contains_key(urn).then_some(urn)) {
            return Err(failures::alias_conflict(&goal.urn, other, urn));
        }
        self.renames.insert(urn, &goal.urn);
        Ok(Some(position))
    }

    fn push_all(&mut self, ops: &[Op], resource: &Resource, reasons: Vec<String>) {
        for op in ops {
            self.push(*op, resource, reasons.clone());
        }
    }

    /// Adds a step in a batch of its own, unless the resource is the root.
    pub(super) fn push(&mut self, op: Op, resource: &Resource, reasons: Vec<String>) -> Option<&mut Step> {
        self.batch += 1;
        if resource.type_token() == STACK_TYPE {
            return None;
        }
        self.steps.push(Step { batch: self.batch, ..Step::new(op, resource, reasons) });
        self.steps.last_mut()
    }
}
