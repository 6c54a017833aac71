//! The model of the engine: one deployment, which turns each resource that the program registers into steps.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use ferrule_core::diagnostic::Diagnostic;
use ferrule_core::value::{Properties, Value};
use ferrule_core::{urn, wire};
use ferrule_plan::risk_graph::RiskGraph;
use ferrule_plan::state::{Call, DeclaredIn, Existence, MockedCalls, Resource, Sources, State};
use ferrule_plan::text_map::TextMap;
use ferrule_plan::{Failure, FailureKind};

use super::aliases::{self, Renames};
use super::cascade::Dependents;
use super::drafts::CompactStep;
use super::refusals;
use super::settings::Settings;
use crate::assets;
use crate::messages::failures;
use crate::monitor::{Answer, Goal, Model};
use crate::plugins::Plugins;
use crate::providers::configuration;
use crate::providers::fake::FakeProvider;
use crate::setup::{RunContext, Setup};

/// What has become of an old resource so far.
#[derive(Default)]
pub struct Slot {
    pub existence: Existence,
    /// Where its URN is among the old ones.
    pub urn: usize,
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
        !self.gone && self.existence != Existence::PendingReplacement
    }

    pub fn remains(&self) -> bool {
        !self.gone && (!self.claimed || self.existence == Existence::PendingDelete)
    }
}

/// What goes with a URN of the old state, which superseded resources share with their successor.
#[derive(Default)]
pub struct OldUrn {
    /// The position of the resource that isn't superseded.
    pub live: Option<usize>,
    /// The position of the last of them.
    pub last: usize,
    /// It was deleted, and hasn't come back as a dependent does.
    pub deleted: bool,
}

/// What became of a registered resource, as far as it matters to those that follow.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// Its place in the new state.
    pub index: usize,
    pub created: bool,
    pub replaced: bool,
    /// An input changed to an unknown value.
    pub unsettled: bool,
    /// It was updated, and outputs that its provider computed were kept as they were.
    pub stale: bool,
    /// One of its inputs is an object.
    pub has_objects: bool,
    /// A provider updates it in place.
    pub updated: bool,
    /// The place in the new state of a resource that the deployment changes, and that it is or depends on.
    pub after_change: Option<usize>,
    /// How many functions had been called when it was registered.
    pub calls_before: usize,
}

impl Outcome {
    /// Whether its unknown outputs are taken to have new values.
    pub fn moves(&self) -> bool {
        self.created || self.replaced || self.unsettled
    }
}

/// The model of a [`Simulator`](super::Planner).
pub struct Deployment {
    pub(crate) setup: Setup,
    pub(crate) context: RunContext,
    pub(crate) settings: Settings,
    pub(crate) old: Arc<State>,
    /// One for each old resource.
    pub(crate) slots: Vec<Slot>,
    pub(crate) urns: TextMap<OldUrn>,
    /// Indexed at the first cascade.
    pub(crate) dependents: OnceCell<Dependents>,
    pub(crate) new: Vec<Arc<Resource>>,
    pub(crate) default_providers: BTreeMap<String, Properties>,
    pub(crate) outcomes: TextMap<Outcome>,
    pub(crate) renames: Renames,
    /// The positions of the dependents that were deleted first.
    pub(crate) casualties: Vec<usize>,
    pub(crate) provider: FakeProvider,
    /// Those that have been needed so far.
    pub(crate) plugins: RefCell<Option<Plugins>>,
    /// The old URNs of a resource that is deleted first, and of a dependent whose plugin says that it can stay.
    pub(crate) spared: RefCell<HashSet<(String, String)>>,
    pub(crate) risks: RiskGraph,
    pub(crate) calls: MockedCalls,
    pub(crate) call_count: usize,
    /// A provider has created or changed a resource.
    pub(crate) has_changes: bool,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) steps: Vec<CompactStep>,
    pub(crate) batch: usize,
    pub(crate) error: Option<Failure>,
    /// Some resource's outputs are not all known.
    pub(crate) withheld: bool,
    /// The program has a remote component.
    pub(crate) has_remote: bool,
    /// Some output that the old state's program could read is unknown now.
    pub(crate) newly_unknown: bool,
}

impl Model for Deployment {
    fn accept(&mut self, goal: Goal) -> Answer {
        // After an error the engine takes no more steps. The program gets unknowns, so that it ends quietly.
        if self.error.is_some() {
            return Answer::default();
        }
        self.deploy(goal).map_err(|failure| self.error = Some(failure)).unwrap_or_default()
    }

    fn called(&mut self, call: Call) {
        if self.error.is_none() && !call.is_method {
            self.error =
                refusals::check_provider(&call.token, &call.token, &call.provider, &self.settings).err();
        }
        self.call_count += 1;
        self.calls.note(call);
    }
}

impl Deployment {
    pub(crate) fn new(setup: &Setup, context: RunContext, old: Arc<State>) -> Self {
        let (mut slots, mut urns, mut provider) =
            (Vec::with_capacity(old.resources.len()), TextMap::<OldUrn>::default(), FakeProvider::default());
        for (position, resource) in old.iter().enumerate() {
            let urn = urns.place(&resource.urn);
            slots.push(Slot { existence: resource.existence, urn, ..Slot::default() });
            provider.avoid(&resource.id);
            urns[urn].last = position;
            if resource.existence != Existence::PendingDelete {
                urns[urn].live = Some(position);
            }
        }
        let settings = Settings::read(&setup.config);
        let refusal = context.config_error.clone();
        let refusal = refusal.map(|message| Failure { kind: FailureKind::Refused, message, urn: None });
        Self {
            setup: setup.clone(),
            error: refusal.or(settings.as_ref().err().cloned()),
            context,
            settings: settings.unwrap_or_default(),
            slots,
            urns,
            dependents: OnceCell::new(),
            provider,
            plugins: RefCell::default(),
            spared: RefCell::default(),
            old,
            new: Vec::new(),
            default_providers: configuration::of_default_providers(&setup.config),
            outcomes: TextMap::default(),
            renames: Renames::default(),
            casualties: Vec::new(),
            risks: RiskGraph::default(),
            calls: MockedCalls::default(),
            call_count: 0,
            has_changes: false,
            diagnostics: Vec::new(),
            steps: Vec::new(),
            batch: 0,
            withheld: false,
            has_remote: false,
            newly_unknown: false,
        }
    }

    /// Stops the plugins, and starts no more.
    pub(crate) fn stop_plugins(&mut self) {
        self.context.ask_plugins = false;
        self.plugins.take();
    }

    /// A resource that the program has registered, and what became of it.
    pub(crate) fn registered(&self, urn: &str) -> Option<(&Resource, Outcome)> {
        self.outcomes.get(urn).map(|outcome| (&*self.new[outcome.index], *outcome))
    }

    pub(crate) fn is_deleted(&self, urn: &str) -> bool {
        self.urns.get(urn).is_some_and(|it| it.deleted)
    }

    pub(crate) fn note_deleted(&mut self, position: usize) {
        self.urns[self.slots[position].urn].deleted = true;
    }

    /// Whether a URN was deleted. From now on it isn't.
    pub(crate) fn comes_back(&mut self, urn: &str) -> bool {
        self.urns.get_mut(urn).is_some_and(|it| std::mem::take(&mut it.deleted))
    }

    /// The position of the old resource that has this URN and isn't superseded.
    pub(crate) fn live(&self, urn: &str) -> Option<usize> {
        self.urns.get(urn)?.live
    }

    pub(crate) fn old_urn(&self, position: usize) -> &str {
        self.urns.key_at(self.slots[position].urn)
    }

    fn deploy(&mut self, mut goal: Goal) -> Result<Answer, Failure> {
        refusals::check(&goal, &self.settings)?;
        let position = self.find_old(&goal)?;
        goal.inputs.values_mut().for_each(|input| assets::add_hashes(input, &self.context.folder));
        self.doubt_migrations(&goal);
        let unmatched_aliases = if position.is_none() { aliases::old_names(&goal) } else { Vec::new() };
        let mut new = Resource { unmatched_aliases, ..wanted(goal) };
        let outcome = self.take_steps(position, &mut new)?;
        if let Some(position) = position {
            self.slots[position].claimed = true;
        }
        self.follow_flows(&new, outcome);
        let is_blind =
            new.custom && (outcome.created || outcome.replaced || !self.old.exported) || new.remote;
        let holds_unknown = new.outputs.values().any(Value::contains_unknown);
        self.has_remote |= new.remote;
        self.withheld |= is_blind || holds_unknown;
        self.newly_unknown |= outcome.unsettled || self.old.exported && (is_blind || holds_unknown);
        let has_objects = new.inputs.values().any(|it| matches!(it.peel().0, Value::Map(_)));
        let (index, is_changed) = (self.new.len(), outcome.updated || outcome.created || outcome.replaced);
        let is_changed = is_changed && (new.custom || new.remote) && !new.external;
        let mut sources = new.dependencies.iter().chain(new.sources.pairs().map(|it| it.1));
        let after_change = is_changed
            .then_some(index)
            .or_else(|| sources.find_map(|urn| self.outcomes.get(urn)?.after_change));
        drop(sources);
        self.has_changes |= is_changed;
        let calls_before = self.call_count;
        self.outcomes.insert(&new.urn, Outcome { index, has_objects, after_change, calls_before, ..outcome });
        let answer = Answer { id: new.id.clone(), outputs: (*new.outputs).clone() };
        new.close(self.new.last().map(Arc::as_ref));
        self.new.push(Arc::new(new));
        Ok(answer)
    }

    fn find_old(&mut self, goal: &Goal) -> Result<Option<usize>, Failure> {
        if let Some(other) = self.renames.claimant(&goal.urn) {
            return Err(failures::alias_conflict(&goal.urn, other, &goal.urn));
        }
        if let Some(position) = self.live(&goal.urn) {
            return Ok(Some(position));
        }
        let former = self.renames.former_urns(goal, &self.setup.target);
        let Some((urn, position)) = former.iter().find_map(|urn| Some((urn, self.live(urn)?))) else {
            return Ok(None);
        };
        if let Some(other) = self.renames.claimant(urn).or(self.outcomes.contains_key(urn).then_some(urn)) {
            return Err(failures::alias_conflict(&goal.urn, other, urn));
        }
        self.renames.insert(urn, &goal.urn);
        Ok(Some(position))
    }
}

/// The resource that a goal asks for, still without id and outputs.
fn wanted(goal: Goal) -> Resource {
    let options = goal.options;
    let has_provider = (goal.custom || goal.remote) && !goal.type_token.starts_with(urn::PROVIDER_PREFIX);
    let trigger =
        options.replacement_trigger.map(|bytes| wire::decode_value(&bytes).unwrap_or(Value::Unknown));
    Resource {
        urn: goal.urn,
        declared: goal.type_token.starts_with(urn::PROVIDER_PREFIX).then(|| Arc::new(goal.inputs.clone())),
        inputs: goal.inputs.into(),
        custom: goal.custom,
        external: goal.read.is_some(),
        id: goal.read.unwrap_or_default(),
        parent: goal.parent.into(),
        provider: if has_provider { options.provider } else { String::new() },
        dependencies: options.depends_on,
        sources: Sources::new(goal.sources),
        protect: options.protect == Some(true),
        retain_on_delete: options.retain_on_delete == Some(true),
        deleted_with: options.deleted_with,
        replace_with: options.replace_with,
        ignore_changes: options.ignore_changes,
        replace_on_changes: options.replace_on_changes,
        trigger: trigger.unwrap_or_default(),
        import_id: options.import,
        version: goal.version,
        place: DeclaredIn::Project,
        remote: goal.remote,
        providers: if goal.remote { options.providers } else { BTreeMap::new() },
        delete_first: options.delete_before_replace,
        transformed: goal.transformed,
        trace: goal.trace,
        ..Resource::default()
    }
}
