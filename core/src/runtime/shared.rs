//! The state of a run that the program's thread and the I/O thread share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::runtime::Handle;

use super::endpoint::Endpoint;
use super::gateway::Gateway;
use super::settings::{Environment, Settings};
use super::state::State;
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

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
