//! The stack behind `ferrule.testing` and `ferrule/testing`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ferrule_core::Code;
use ferrule_plan::json::{self, FileError, ParseError};
use ferrule_plan::state::{State, TargetMismatch};
use ferrule_plan::{AssertionError, EMPTY_RUN, Failure, FailureKind, Gate, Op, Report};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::engine::deployment::Deployment;
use crate::monitor::Mocks;
use crate::providers::rules::Rules;
use crate::setup::{RunContext, Setup};
use crate::simulator::Simulator;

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

/// Options or configuration that a [`TestStack`] can't use.
#[derive(Debug, thiserror::Error)]
pub enum TestStackError {
    /// The named argument has the wrong form. A binding wrote the JSON, so the message leaves out the line.
    #[error("{0}: {cause}", cause = without_line(.1))]
    Argument(&'static str, ParseError),
    /// `providers` is set, and `state` is not.
    #[error("`providers` needs `state`, since a provider compares with a real resource's outputs")]
    ProvidersWithoutState,
    /// The state can't be read.
    #[error(transparent)]
    State(#[from] FileError),
    /// The state is another stack's.
    #[error(transparent)]
    Target(#[from] TargetMismatch),
}

/// A simulated stack that keeps its state from one run to the next. The default one is empty.
#[derive(Default)]
pub struct TestStack {
    setup: Setup,
    providers: bool,
    state: Mutex<Arc<State>>,
}

/// What a binding needs to run a program once, as a preview.
pub struct TestRun {
    /// The monitor to start a runtime on.
    pub monitor: Arc<Simulator>,
    /// The project's name.
    pub project: String,
    /// The stack's name.
    pub stack: String,
    /// The configuration, by full key.
    pub config: BTreeMap<String, String>,
}

impl TestRun {
    /// The mocks to add, if the program called functions that have none. That is the likely cause if it failed.
    pub fn missing_mocks(&self) -> Option<String> {
        Some(self.monitor.report().missing_mocks.join("\n")).filter(|text| !text.is_empty())
    }

    /// Stops the plugins of a run whose program failed.
    pub fn abandon(&self) {
        self.monitor.inspect(Deployment::stop_plugins);
    }

    fn finish(&self) -> (Report, State) {
        let (mut plan, state) = self.monitor.finish(None);
        if plan.error.is_none() && plan.steps.iter().all(|step| matches!(step.op, Op::Delete | Op::Discard)) {
            plan.warnings.push(Code::IncompletePlan.label(EMPTY_RUN));
        }
        // Under `pulumi up` the SDK would stop these. Offline it leaves them to whatever judges the plan.
        let conflict = plan.conflicts.first().map(|(urn, text)| Failure {
            urn: Some(urn.clone()),
            ..Failure::new(FailureKind::SameObject, Code::SameObject.label(text))
        });
        let unmatched = (!plan.keep.is_empty()).then(|| Gate::default().decide(&plan).err()).flatten();
        plan.error = plan.error.or(conflict).or(unmatched.map(|it| Failure::new(FailureKind::Refused, it)));
        (plan.into(), state)
    }
}

impl TestStack {
    /// Makes a stack from a JSON object with any of `project`, `stack`, `config`, `rules`, `mocks`, `providers` and
    /// `state`, which is the path of an exported state. Pass `ferrule_pulumi::read_state` to read that.
    pub fn new(
        options: &str,
        read_state: fn(&Path) -> Result<State, FileError>,
    ) -> Result<Self, TestStackError> {
        let options: Options = parse(options, "the stack's options")?;
        let providers = options.providers == Some(true);
        if providers && options.state.is_none() {
            return Err(TestStackError::ProvidersWithoutState);
        }
        let state: State = options.state.map(|path| read_state(&path)).transpose()?.unwrap_or_default();
        let mut setup = Setup {
            target: state.resolve_target(options.project, options.stack)?,
            rules: Arc::new(options.rules.unwrap_or_default()),
            mocks: Arc::new(options.mocks.unwrap_or_default()),
            ..Setup::default()
        };
        configure(&mut setup, options.config);
        Ok(Self { setup, providers, state: Mutex::new(Arc::new(state)) })
    }

    /// Prepares a run. `config` is a JSON object whose entries override the stack's.
    pub fn begin(&self, config: Option<&str>) -> Result<TestRun, TestStackError> {
        Ok(self.begin_with(self.setup(config)?, RunContext::default()))
    }

    /// The stack's setup, with the entries of the JSON object `config` overriding its configuration.
    pub fn setup(&self, config: Option<&str>) -> Result<Setup, TestStackError> {
        let mut setup = self.setup.clone();
        configure(&mut setup, parse(config.unwrap_or("null"), "config")?);
        Ok(setup)
    }

    /// Prepares a run with a setup that the caller has completed, for example from a project's files.
    pub fn begin_with(&self, setup: Setup, context: RunContext) -> TestRun {
        let context = RunContext { ask_plugins: self.providers, ..context };
        let monitor = Arc::new(Simulator::with_context(&setup, context, self.state().clone()));
        TestRun { monitor, project: setup.target.project, stack: setup.target.stack, config: setup.config }
    }

    /// Ends a run whose program succeeded, and keeps nothing.
    pub fn plan(&self, run: &TestRun) -> Report {
        run.finish().0
    }

    /// Ends a run whose program succeeded, and keeps its state. If the deployment would fail, the state stays as it
    /// was and the error holds the plan.
    pub fn up(&self, run: &TestRun) -> Result<Report, AssertionError> {
        let (plan, state) = run.finish();
        plan.check_succeeds()?;
        *self.state() = Arc::new(state);
        Ok(plan)
    }

    /// Whether it started from a real stack's state.
    pub fn is_exported(&self) -> bool {
        self.state().exported
    }

    fn state(&self) -> MutexGuard<'_, Arc<State>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn configure(setup: &mut Setup, config: Option<Config>) {
    for (key, value) in config.into_iter().flatten() {
        let text = if let Json::String(text) = value { text } else { value.to_string() };
        setup.config.insert(setup.target.qualify(&key), text);
    }
}

fn parse<T: serde::de::DeserializeOwned>(text: &str, argument: &'static str) -> Result<T, TestStackError> {
    json::parse(text).map_err(|error| TestStackError::Argument(argument, error))
}

fn without_line(error: &ParseError) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |it| it.0).to_owned()
}
