//! Runs without an engine: on the recorder, and on the simulator.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use ferrule_core::dialect::Dialect;
use ferrule_core::monitor::Monitor;
use ferrule_core::runtime::{Backend, Settings};
use ferrule_plan::{Report, Target};
use ferrule_simulator::{Record, Recorder};

use crate::{Result, Run, invalid, violated};

fn preview(target: Target, config: BTreeMap<String, String>, monitor: Arc<dyn Monitor>) -> Result<Arc<Run>> {
    let settings =
        Settings { dry_run: true, config, ..Settings::new(Dialect::NEUTRAL, target.project, target.stack) };
    Run::start(settings, Backend::Embedded(monitor)).map(Arc::new)
}

/// A run on the recorder.
#[derive(uniffi::Object)]
pub struct Inspection {
    run: Arc<Run>,
    recorder: Arc<Recorder>,
}

#[uniffi::export]
impl Inspection {
    /// Starts a preview with this configuration.
    #[uniffi::constructor]
    pub fn new(config: HashMap<String, String>) -> Result<Self> {
        let recorder = Arc::new(Recorder::new(Target::default(), Arc::default()));
        let run = preview(Target::default(), config.into_iter().collect(), recorder.clone())?;
        Ok(Self { run, recorder })
    }

    /// The run to drive.
    pub fn run(&self) -> Arc<Run> {
        self.run.clone()
    }

    /// The requests so far, as `ferrule inspect` prints them.
    pub fn requests(&self) -> String {
        self.recorder.records().iter().map(Record::to_text).collect()
    }

    /// The warnings so far.
    pub fn warnings(&self) -> Vec<String> {
        self.recorder.report().warnings
    }
}

/// An imaginary stack that keeps its state from one run to the next.
#[derive(uniffi::Object)]
pub struct TestStack(Arc<ferrule_simulator::TestStack>);

#[uniffi::export]
impl TestStack {
    /// Makes a stack from a JSON object with any of `project`, `stack`, `config`, `rules`, `mocks` and `state`.
    #[uniffi::constructor(default(options = "{}"))]
    pub fn new(options: &str) -> Result<Self> {
        let stack =
            ferrule_simulator::TestStack::new(options, ferrule_pulumi::read_state).map_err(invalid)?;
        Ok(Self(Arc::new(stack)))
    }

    /// Starts a run on the simulator. `config` overrides the stack's.
    pub fn begin(&self, config: HashMap<String, String>) -> Result<PlannedRun> {
        let config = serde_json::Value::from_iter(config).to_string();
        let test = self.0.begin(Some(&config)).map_err(invalid)?;
        let target = Target { project: test.project.clone(), stack: test.stack.clone() };
        let run = preview(target, test.config.clone(), test.monitor.clone())?;
        Ok(PlannedRun { run, stack: self.0.clone(), test })
    }
}

/// A run on the simulator. Ask for its plan once it has finished.
#[derive(uniffi::Object)]
pub struct PlannedRun {
    run: Arc<Run>,
    stack: Arc<ferrule_simulator::TestStack>,
    test: ferrule_simulator::TestRun,
}

#[uniffi::export]
impl PlannedRun {
    /// The run to drive.
    pub fn run(&self) -> Arc<Run> {
        self.run.clone()
    }

    /// Returns the plan and keeps nothing.
    pub fn plan(&self) -> Plan {
        Plan(self.stack.plan(&self.test))
    }

    /// Returns the plan and keeps the new state. Fails if the deployment would.
    pub fn up(&self) -> Result<Plan> {
        self.stack.up(&self.test).map(Plan).map_err(violated)
    }
}

/// One step of a plan.
#[derive(uniffi::Record)]
pub struct Step {
    /// The engine's word for it, such as `update` or `delete-replaced`.
    pub op: String,
    /// The resource's URN.
    pub urn: String,
    /// The resource's name.
    pub name: String,
    /// The sentences that explain it.
    pub reasons: Vec<String>,
}

/// What a deployment would do.
#[derive(uniffi::Object)]
pub struct Plan(Report);

#[uniffi::export]
impl Plan {
    /// The steps, in the order of execution.
    pub fn steps(&self) -> Vec<Step> {
        let steps = self.0.steps.iter().cloned();
        steps
            .map(|it| Step { op: it.op.to_string(), urn: it.urn, name: it.name, reasons: it.reasons })
            .collect()
    }

    /// The operations on one resource, in order. A name that matches nothing is an error.
    pub fn ops(&self, name: &str) -> Result<Vec<String>> {
        self.0.ops(name).map_err(invalid)
    }

    /// The run's warnings.
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    /// Why the deployment would fail, if it would.
    pub fn error(&self) -> Option<String> {
        self.0.error.as_ref().map(|failure| failure.message.clone())
    }

    /// Checks one of the plan's assertions, such as `replaced` or `deleted_before`, on the named resources.
    pub fn check(&self, assertion: &str, arguments: Vec<String>) -> Result<()> {
        let unknown = format!("there is no assertion `{assertion}` that takes {} arguments", arguments.len());
        self.0.check(assertion, &arguments).ok_or_else(|| violated(unknown))?.map_err(violated)
    }

    /// The plan as `ferrule plan` prints it.
    pub fn text(&self) -> String {
        self.0.to_text(false)
    }
}
