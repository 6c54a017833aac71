//! The mutable state of a run.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::declaration::Position;
use super::events::{Answer, CallbackContext, Event, Ticket};
use super::lineage::Lineages;
use super::plain_secrets::PlainSecrets;
use super::registered::Registered;
use super::resources::Resources;
use super::rules::Lifecycles;
use super::settings::Config;
use super::stall::Wait;
use super::stall_timer::StallTimer;
use super::work::{Waiters, Work};
use crate::input::ResourceId;
use crate::{Code, Error, Result};

/// The mutable state. One lock covers it all, so that the count of active tasks always agrees with the resources.
#[derive(Default)]
pub(super) struct State {
    pub resources: Resources,
    pub lifecycles: Lifecycles,
    pub lineages: Lineages,
    /// Whether `ferrule:keep` has been named as a possible cause of the engine's stop.
    pub has_explained_stop: bool,
    pub work: Work,
    pub stall_timer: StallTimer,
    pub config: Config,
    pub plain_secrets: PlainSecrets,
    /// The text and the source line of each warning that was logged.
    pub warned: HashSet<(String, Option<Position>)>,
    /// The transforms that the engine is waiting for, by the ticket of their callback.
    pub open_transforms: HashMap<Ticket, OpenTransform>,
    pub turn: u32,
    pub turn_waiters: Waiters,
    pub phase: Phase,
    /// The first thing that went wrong.
    pub failure: Option<Error>,
    pub answers: HashMap<Ticket, Receiver>,
    /// For each extension package's reference, the package whose provider serves it.
    pub base_packages: HashMap<String, String>,
}

/// How far a run has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Phase {
    #[default]
    Running,
    /// The engine has been told that the program is complete, and may still call hooks.
    Signalled,
    /// The engine has answered `SignalAndWaitForShutdown`, so the process may exit.
    Concluded,
}

/// Takes the binding's answer to one callback.
pub(super) type Receiver = Box<dyn FnOnce(Answer, CallbackContext<'_>) + Send>;

/// A transform that the engine has called, and whose result it waits for before it registers a resource.
pub(super) struct OpenTransform {
    pub parent: String,
    pub type_token: String,
    pub name: String,
    /// The resource that its result names and that the core is waiting for.
    pub awaits: Option<ResourceId>,
}

impl State {
    pub fn fail(&mut self, error: &Error) {
        self.failure.get_or_insert_with(|| error.clone());
    }

    /// Records the result of a resource's registration, unless it has one already, and wakes the tasks that wait for
    /// it.
    pub fn settle(&mut self, id: ResourceId, outcome: Result<Registered>) {
        if let Err(error) = &outcome {
            self.fail(error);
        }
        let Some(record) = self.resources.get(id).ok().filter(|record| record.outcome.is_none()) else {
            return;
        };
        let skipped = outcome
            .as_ref()
            .is_ok_and(|registered| registered.failed)
            .then(|| Error::new(Code::EngineError, "the engine failed or skipped it").of(&record.identity));
        record.initializing &= outcome.is_ok();
        record.outcome = Some(outcome.map(Arc::new));
        record.parked = None;
        self.work.progress += 1;
        self.work.wake(std::mem::take(&mut record.waiters));
        if record.watched {
            self.work.emit(Event::Settled(id));
        }
        skipped.iter().for_each(|error| self.fail(error));
    }

    pub fn initialized(&mut self, id: ResourceId) {
        if let Ok(record) = self.resources.get(id) {
            record.initializing = false;
            self.work.wake(std::mem::take(&mut record.waiters));
        }
    }

    /// Fails the run and every unregistered resource, which wakes all the tasks that wait for one.
    pub fn abandon(&mut self, error: Error) -> Error {
        self.fail(&error);
        for id in (0..self.resources.records.len() as u32).map(ResourceId) {
            self.settle(id, Err(error.clone()));
            self.initialized(id);
        }
        self.stall_timer.waited = Duration::ZERO;
        error
    }

    /// The resource that a transform was called for, if the program declared it.
    pub fn transformed_resource(&self, ticket: Ticket) -> Option<ResourceId> {
        let OpenTransform { parent, type_token, name, .. } = self.open_transforms.get(&ticket)?;
        let urn_of = |id: ResourceId| {
            let registered = self.resources.records[id.0 as usize].outcome.as_ref()?.as_ref().ok()?;
            Some(&registered.urn)
        };
        let (id, _) = self.resources.iter().find(|(_, record)| {
            let it = &record.identity;
            record.outcome.is_none()
                && (&it.name, &it.type_token) == (name, type_token)
                && it.parent.and_then(urn_of) == Some(parent)
        })?;
        Some(id)
    }

    /// Whether all of the `in_flight` requests wait for a transform of the program, and so none for a provider.
    pub fn transforms_block(&self, in_flight: usize) -> bool {
        let blocked = self.open_transforms.keys().filter_map(|ticket| self.transformed_resource(*ticket));
        in_flight <= self.open_transforms.len() && in_flight <= blocked.count()
    }

    /// A wait for each open transform.
    pub fn transform_waits(&self) -> impl Iterator<Item = Wait> {
        self.open_transforms.iter().map(|(ticket, open)| Wait {
            resource: self.transformed_resource(*ticket),
            what: "a transform".to_owned(),
            on: Vec::from_iter(open.awaits),
        })
    }
}
