//! The state of a run that the program's thread and the I/O thread share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::runtime::Handle;

use super::endpoint::Endpoint;
use super::gateway::Gateway;
use super::settings::{Environment, Settings};
use super::state::State;
use super::views::Views;
use crate::checks::RuleUsage;
use crate::command::Instructions;

pub(super) struct Shared {
    pub settings: Settings,
    pub environment: Environment,
    pub instructions: Option<Instructions>,
    pub views: Views,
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
    /// Whether a gate judges this run, or a test stack's assertions do.
    pub fn is_judged(&self) -> bool {
        self.instructions.is_some() || self.gateway.monitor.is_offline()
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
