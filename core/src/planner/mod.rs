//! An offline model of how engine 3.277 turns an old state and a program into steps.
//!
//! A [`Planner`] is a monitor. It follows an update, not a preview: a new resource gets a made-up id and its inputs
//! as outputs, so that changes flow on to its dependents. Other outputs stay unknown. What a provider would decide
//! comes from [`Rules`]; where they are silent, the step says so.

mod aliases;
mod assertions;
mod cascade;
mod defaults;
mod deletes;
mod deployment;
mod diff;
mod export;
mod ignore;
mod plan;
mod render;
mod rules;
mod state;
mod testing;
mod verdict;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use deployment::Deployment;
pub use plan::{Failure, FailureKind, Op, Plan, Step};
pub use rules::Rules;
pub use state::{Resource, State};
pub use testing::{TestRun, TestStack};

use crate::embedded::{Embedded, Mocks, Target};

/// The release of the engine that the planner models.
pub const ENGINE_VERSION: &str = "3.277";

/// A monitor that works out what a deployment would do. Each serves one run.
pub type Planner = Embedded<Deployment>;

/// What a planner knows besides the program and the state.
#[derive(Clone, Default)]
pub struct Setup {
    /// The project and the stack.
    pub target: Target,
    /// The configuration, by full key. It configures the default providers.
    pub config: BTreeMap<String, String>,
    /// What providers would decide.
    pub rules: Arc<Rules>,
    /// What providers would return.
    pub mocks: Arc<Mocks>,
}

impl Planner {
    /// Makes a monitor that compares one run with `old`.
    pub fn new(setup: &Setup, old: Arc<State>) -> Self {
        Self::with_model(setup.target.clone(), setup.mocks.clone(), Deployment::new(setup, old))
    }

    /// Ends the run, and returns its plan and the state that it would leave. `failure` says why the program failed,
    /// if it did; nothing is deleted then.
    pub fn finish(&self, failure: Option<String>) -> (Plan, State) {
        let report = self.report();
        let failure = if report.errors.is_empty() { failure } else { Some(report.errors.join("\n")) };
        let (mut plan, state) = self.inspect(|deployment| deployment.finish(failure));
        plan.warnings.splice(0..0, report.warnings);
        plan.unmocked = report.unmocked;
        (plan, state)
    }
}

#[cfg(test)]
mod tests;
