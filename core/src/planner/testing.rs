//! The stack behind `ferrule.testing` and `ferrule/testing`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::Value as Json;

use super::wording::remarks::EMPTY_RUN;
use super::{Deployment, Op, Plan, Planner, Rules, Setup, State, Surroundings};
use crate::Code;
use crate::embedded::{Mocks, json};

type Config = BTreeMap<String, Json>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    project: Option<String>,
    stack: Option<String>,
    config: Option<Config>,
    rules: Option<Rules>,
    mocks: Option<Mocks>,
    state: Option<PathBuf>,
    providers: Option<bool>,
}

/// An imaginary stack that keeps its state from one run to the next.
pub struct TestStack {
    setup: Setup,
    providers: bool,
    state: Mutex<Arc<State>>,
}

/// What a binding needs to run a program once, as a preview.
pub struct TestRun {
    /// The monitor to start a runtime on.
    pub monitor: Arc<Planner>,
    /// The project's name.
    pub project: String,
    /// The stack's name.
    pub stack: String,
    /// The configuration, by full key.
    pub config: BTreeMap<String, String>,
}

impl TestRun {
    /// What to say if the program has failed after it called a function that has no mock.
    pub fn missing_mocks(&self) -> Option<String> {
        Some(self.monitor.report().missing_mocks.join("\n")).filter(|text| !text.is_empty())
    }

    /// Stops the plugins of a run whose program failed.
    pub fn abandon(&self) {
        self.monitor.inspect(Deployment::stop_plugins);
    }

    fn finish(&self) -> (Plan, State) {
        let (mut plan, state) = self.monitor.finish(None);
        if plan.error.is_none() && plan.steps.iter().all(|step| matches!(step.op, Op::Delete | Op::Discard)) {
            plan.warnings.push(Code::IncompletePlan.label(EMPTY_RUN));
        }
        (plan, state)
    }
}

impl TestStack {
    /// Makes a stack from a JSON object with any of `project`, `stack`, `config`, `rules`, `mocks`, `providers` and
    /// `state`, which is the path of an exported state.
    pub fn new(options: &str) -> Result<Self, String> {
        let options: Options = parse(options, "the stack's options")?;
        let providers = options.providers == Some(true);
        if providers && options.state.is_none() {
            return Err(
                "`providers` needs `state`, since a provider compares with a real resource's outputs".into(),
            );
        }
        let state: State = options.state.map(|path| State::read(&path)).transpose()?.unwrap_or_default();
        let mut setup = Setup {
            target: state.resolve_target(options.project, options.stack)?,
            config: BTreeMap::new(),
            rules: Arc::new(options.rules.unwrap_or_default()),
            mocks: Arc::new(options.mocks.unwrap_or_default()),
        };
        configure(&mut setup, options.config);
        Ok(Self { setup, providers, state: Mutex::new(Arc::new(state)) })
    }

    /// Prepares a run. `config` is a JSON object whose entries override the stack's.
    pub fn begin(&self, config: Option<&str>) -> Result<TestRun, String> {
        Ok(self.begin_within(self.setup(config)?, Surroundings::default()))
    }

    /// What a run starts from: the stack's setup, with the entries of the JSON object `config` over its own.
    #[doc(hidden)]
    pub fn setup(&self, config: Option<&str>) -> Result<Setup, String> {
        let mut setup = self.setup.clone();
        configure(&mut setup, parse(config.unwrap_or("null"), "config")?);
        Ok(setup)
    }

    /// Prepares a run whose setup the caller has completed, as from a project's files.
    #[doc(hidden)]
    pub fn begin_within(&self, setup: Setup, surroundings: Surroundings) -> TestRun {
        let surroundings = Surroundings { providers: self.providers, ..surroundings };
        let monitor = Arc::new(Planner::within(&setup, surroundings, self.state().clone()));
        TestRun { monitor, project: setup.target.project, stack: setup.target.stack, config: setup.config }
    }

    /// Ends a run whose program succeeded, and keeps nothing.
    pub fn plan(&self, run: &TestRun) -> Plan {
        run.finish().0
    }

    /// Ends a run whose program succeeded, and keeps its state. If the deployment would fail, the state stays as it
    /// was and the error holds the plan.
    pub fn up(&self, run: &TestRun) -> Result<Plan, String> {
        let (plan, state) = run.finish();
        if plan.error.is_some() {
            return Err(plan.explain("the deployment would fail"));
        }
        *self.state() = Arc::new(state);
        Ok(plan)
    }

    /// Whether it started from a real stack's state.
    #[doc(hidden)]
    pub fn is_exported(&self) -> bool {
        self.state().exported
    }

    fn state(&self) -> MutexGuard<'_, Arc<State>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A binding wrote the JSON, so a line and column would mean nothing to the user.
fn parse<T: serde::de::DeserializeOwned>(text: &str, what: &str) -> Result<T, String> {
    json::parse(text)
        .map_err(|error| format!("{what}: {}", error.rsplit_once(" at line ").map_or(&*error, |it| it.0)))
}

fn configure(setup: &mut Setup, config: Option<Config>) {
    for (key, value) in config.into_iter().flatten() {
        let text = if let Json::String(text) = value { text } else { value.to_string() };
        setup.config.insert(setup.target.qualify(&key), text);
    }
}
