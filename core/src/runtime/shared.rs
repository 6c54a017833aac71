//! The parts of a run that the host's thread and the I/O thread both reach.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::runtime::Handle;

use super::callbacks::Receiver;
use super::endpoint::Endpoint;
use super::events::Ticket;
use super::finish::Phase;
use super::gateway::Gateway;
use super::lifecycle::Lifecycles;
use super::log::Journal;
use super::resources::Resources;
use super::settings::{Environment, Settings, Switches};
use super::waiting::Patience;
use super::work::{Waiters, Work};
use crate::Error;
use crate::checks::Ledger;

pub(super) struct Shared {
    pub settings: Settings,
    pub environment: Environment,
    pub mocked: bool,
    pub default_wait_limit: Duration,
    pub io: Handle,
    pub gateway: Arc<Gateway>,
    pub endpoint: Endpoint,
    pub journal: Journal,
    pub ledger: Ledger,
    pub state: Mutex<State>,
}

/// What must change under one lock, so that the count of active tasks is always true of the resources.
#[derive(Default)]
pub(super) struct State {
    pub resources: Resources,
    pub lifecycles: Lifecycles,
    pub work: Work,
    pub patience: Patience,
    pub switches: Switches,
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
