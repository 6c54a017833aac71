//! `ferrule._tools`: the `ferrule` command, and the test stack behind `ferrule.testing`.
//!
//! A deployment never loads this module. No Rust object may pass between two shared libraries, so a program that runs
//! in the test's own process reaches the simulator over loopback, as a program that the command starts does.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ferrule_core::grpc::Server;
use ferrule_plan::Report;
use ferrule_project::Host;
use pyo3::PyTypeInfo;
use pyo3::exceptions::{PyAssertionError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

fn raise<Exception: PyTypeInfo>(error: impl ToString) -> PyErr {
    PyErr::new::<Exception, _>(error.to_string())
}

fn host(python: PathBuf) -> Host {
    Host { python: Some(python), ..Host::default() }
}

/// Runs the `ferrule` command, which starts Python programs with the interpreter `python`.
#[pyfunction]
fn run_cli(py: Python<'_>, args: Vec<String>, python: PathBuf) -> i32 {
    py.detach(|| ferrule_cli::run(args, host(python)))
}

/// A stack's state, and the provider rules that its plans use.
#[pyclass(frozen, module = "ferrule._tools")]
struct TestStack(ferrule_simulator::TestStack);

#[pymethods]
impl TestStack {
    #[new]
    fn new(mut options: String, folder: Option<PathBuf>) -> PyResult<Self> {
        if let Some(folder) = folder {
            options = ferrule_project::project_options(&folder, &options).map_err(raise::<PyValueError>)?;
        }
        ferrule_simulator::TestStack::new(&options, ferrule_pulumi::read_state)
            .map(Self)
            .map_err(raise::<PyValueError>)
    }

    /// Runs the project in `folder` to its end, with the interpreter `python` unless the project has its own.
    fn run_project(
        &self,
        py: Python<'_>,
        folder: PathBuf,
        config: &str,
        python: PathBuf,
    ) -> PyResult<TestRun> {
        let run = py.detach(|| ferrule_project::run_project(&self.0, &folder, Some(config), &host(python)));
        Ok(TestRun(run.map_err(raise::<PyRuntimeError>)?, None))
    }

    fn begin(&self, config: &str) -> PyResult<TestRun> {
        let run = self.0.begin(Some(config)).map_err(raise::<PyValueError>)?;
        let server = Server::start(run.monitor.clone())?;
        Ok(TestRun(run, Some(server)))
    }

    fn plan(&self, run: &TestRun) -> Plan {
        Plan(self.0.plan(&run.0))
    }

    fn up(&self, run: &TestRun) -> PyResult<Plan> {
        self.0.up(&run.0).map(Plan).map_err(raise::<PyAssertionError>)
    }
}

/// One run of a program on a [`TestStack`]. It has a server if the program runs in this process.
#[pyclass(frozen, module = "ferrule._tools")]
struct TestRun(ferrule_simulator::TestRun, Option<Server>);

#[pymethods]
impl TestRun {
    /// The simulator's address, the project's name, the stack's name and the configuration.
    fn settings(&self) -> (String, &str, &str, &BTreeMap<String, String>) {
        let address = self.1.as_ref().map(Server::address).unwrap_or_default();
        (address, &self.0.project, &self.0.stack, &self.0.config)
    }

    fn abandon(&self, py: Python<'_>) {
        py.detach(|| self.0.abandon());
    }

    fn missing_mocks(&self) -> Option<String> {
        self.0.missing_mocks()
    }
}

/// The steps that a run would cause.
#[pyclass(frozen, module = "ferrule._tools")]
struct Plan(Report);

#[pymethods]
impl Plan {
    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn to_text(&self) -> String {
        self.0.to_text(false)
    }

    fn ops(&self, name: &str) -> PyResult<Vec<String>> {
        self.0.ops(name).map_err(raise::<PyAssertionError>)
    }

    fn reasons(&self, name: &str) -> PyResult<Vec<String>> {
        self.0.reasons(name).map_err(raise::<PyAssertionError>)
    }

    /// Raises `AssertionError` unless the assertion with this name holds.
    fn check(&self, name: &str, arguments: Vec<String>) -> PyResult<()> {
        let unknown = || PyValueError::new_err(format!("there is no assertion `{name}`"));
        self.0.check(name, &arguments).ok_or_else(unknown)?.map_err(raise::<PyAssertionError>)
    }
}

#[pymodule(gil_used = true)]
mod _tools {
    #[pymodule_export]
    use super::{Plan, TestRun, TestStack, run_cli};
}
