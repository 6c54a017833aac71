//! An offline model of how engine 3.281 turns an old state and a program into steps.
//!
//! A [`Planner`] is a monitor. It follows an update, not a preview: a new resource gets a made-up id and its inputs
//! as outputs, so that changes flow on to its dependents. Other outputs stay unknown. What a provider would decide
//! comes from [`Rules`]; where they are silent, the step says so.
//!
//! A real preview becomes the same [`Plan`], so that one [`Gate`] judges both.
//!
//! | Module | What is in it |
//! |---|---|
//! | `engine` | the model of the engine |
//! | `state`, `export` | the resources before and after; `fields` keeps their values packed |
//! | `providers` | what is known about providers |
//! | `plugins` | the installed plugins, isolated; `engine/consult` asks them |
//! | `offline` | what can't be seen without them, as doubts; `hazards` spreads those |
//! | `preview` | the real engine's steps, explained |
//! | `gate` | `--keep`, `--allow` and `--deny` |
//! | `wording` | the sentences, and a plan as text, JSON and Markdown |

mod assertions;
mod assets;
mod diff;
mod engine;
mod export;
mod fields;
mod gate;
mod hazards;
mod hints;
mod links;
mod listing;
mod masking;
mod offline;
mod plan;
mod plugins;
mod preview;
mod providers;
mod state;
mod state_file;
mod testing;
mod wording;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

#[doc(hidden)]
pub use engine::Deployment;
pub use gate::{Denial, Finding, Gate, Ruling};
pub use listing::Resource;
#[doc(hidden)]
pub use plan::{Existing, Gap};
pub use plan::{Failure, FailureKind, Op, Plan, Step};
pub use preview::{CallLog, Digest, Scope};
pub use providers::rules::Rules;
pub use state::State;
pub use testing::{TestRun, TestStack};
pub use wording::doubts::Doubt;

use crate::embedded::{Embedded, Mocks, Target};

/// The release of the engine that the planner models.
pub const ENGINE_VERSION: &str = "3.281";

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

/// What the caller knows of a run beyond its [`Setup`].
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Surroundings {
    /// The program's working directory, where the paths of assets start. Empty for this process's.
    pub folder: PathBuf,
    /// The ciphertext of each configuration value for which the program gets a stand-in.
    pub sealed: BTreeMap<String, String>,
    /// What the caller couldn't find out, and may affect any resource.
    pub doubts: Vec<Doubt>,
    /// What the caller has to warn of.
    pub warnings: Vec<String>,
    /// Why the engine would refuse the configuration.
    pub refusal: Option<String>,
    /// Whether the installed plugins are asked about the types that have no rules.
    pub providers: bool,
    /// The packages for which the project names a plugin of its own.
    pub own_plugins: Vec<String>,
    /// The old state was left by this very program, on the same files and configuration.
    pub is_same_program: bool,
}

impl Planner {
    /// Makes a monitor that compares one run with `old`.
    pub fn new(setup: &Setup, old: Arc<State>) -> Self {
        Self::within(setup, Surroundings::default(), old)
    }

    /// The same for a program that runs elsewhere, or on configuration that isn't fully known.
    #[doc(hidden)]
    pub fn within(setup: &Setup, surroundings: Surroundings, old: Arc<State>) -> Self {
        let secrets = old.secrets.clone();
        let deployment = Deployment::new(setup, surroundings, old);
        let planner = Self::with_model(setup.target.clone(), setup.mocks.clone(), deployment);
        planner.secrets().add_all(&secrets);
        planner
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

#[cfg(test)]
mod tests;
