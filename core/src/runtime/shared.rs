//! The state of a run that the program's thread and the I/O thread share.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::runtime::Handle;

use super::callbacks::Receiver;
use super::endpoint::Endpoint;
use super::events::Ticket;
use super::finish::Phase;
use super::gateway::Gateway;
use super::lifecycle::Lifecycles;
use super::plain_secrets::PlainSecrets;
use super::resources::{Position, Resources};
use super::settings::{Config, Environment, Settings};
use super::transforms::OpenTransform;
use super::waiting::StallTimer;
use super::work::{Waiters, Work};
use crate::Error;
use crate::checks::RuleUsage;

pub(super) struct Shared {
    pub settings: Settings,
    pub environment: Environment,
    pub mocked: bool,
    pub default_wait_limit: Duration,
    pub io: Handle,
    pub gateway: Arc<Gateway>,
    pub endpoint: Endpoint,
    /// Keeps log messages in order.
    pub log_queue: tokio::sync::Mutex<()>,
    pub rule_usage: RuleUsage,
    pub state: Mutex<State>,
}

/// The mutable state. One lock covers it all, so that the count of active tasks always agrees with the resources.
#[derive(Default)]
pub(super) struct State {
    pub resources: Resources,
    pub lifecycles: Lifecycles,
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

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    pub fn fail(&mut self, error: &Error) {
        self.failure.get_or_insert_with(|| error.clone());
    }
}
