//! The simulator: an offline monitor whose model is the engine's deployment.

use std::sync::Arc;

use ferrule_plan::Plan;
use ferrule_plan::state::State;

use crate::engine::deployment::Deployment;
use crate::monitor::OfflineMonitor;
use crate::setup::{RunContext, Setup};

/// A monitor that works out what a deployment would do. Each serves one run.
pub type Simulator = OfflineMonitor<Deployment>;

impl Simulator {
    /// Makes a monitor that compares one run with `old`.
    pub fn new(setup: &Setup, old: Arc<State>) -> Self {
        Self::with_context(setup, RunContext::default(), old)
    }

    /// Like `new`, for a program in another folder, or with configuration that isn't fully known.
    pub fn with_context(setup: &Setup, context: RunContext, old: Arc<State>) -> Self {
        let secrets = old.secrets.clone();
        let deployment = Deployment::new(setup, context, old);
        let simulator = Self::with_model(setup.target.clone(), setup.mocks.clone(), deployment);
        simulator.secrets().add_all(&secrets);
        simulator
    }

    /// Ends the run, and returns its plan and the state that it would leave. `failure` says why the program failed,
    /// if it did; nothing is deleted then.
    pub fn finish(&self, failure: Option<String>) -> (Plan, State) {
        let report = self.report();
        let (mut plan, mut state) = self.inspect(|it| it.finish(report.failure(failure), &report));
        (plan.secrets, state.secrets) = (self.secrets(), self.secrets());
        (plan, state)
    }
}
