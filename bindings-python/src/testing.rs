//! The planner, for `ferrule.testing`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ferrule_core::planner;
use pyo3::exceptions::{PyAssertionError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// A stack's state, and the rules that it is planned by.
#[pyclass(frozen, module = "ferrule._native")]
pub struct TestStack(planner::TestStack);

/// One run of a program on a [`TestStack`].
#[pyclass(frozen, module = "ferrule._native")]
pub struct TestRun(pub planner::TestRun);

/// The steps that a run would cause.
#[pyclass(frozen, module = "ferrule._native")]
pub struct Plan(planner::Plan);

#[pymethods]
impl TestStack {
    #[new]
    fn new(options: String, folder: Option<PathBuf>) -> PyResult<Self> {
        let options =
            folder.map_or(Ok(options.clone()), |folder| ferrule_cli::project_options(&folder, &options));
        options.and_then(|options| planner::TestStack::new(&options)).map(Self).map_err(PyValueError::new_err)
    }

    /// Runs the project in `folder` to its end, with the interpreter `python` unless it has its own.
    fn run_project(
        &self,
        py: Python<'_>,
        folder: PathBuf,
        config: &str,
        python: PathBuf,
    ) -> PyResult<TestRun> {
        let host = ferrule_cli::Host { python: Some(python), ..Default::default() };
        let run = py.detach(|| ferrule_cli::run_project(&self.0, &folder, Some(config), &host));
        run.map(TestRun).map_err(PyRuntimeError::new_err)
    }

    fn begin(&self, config: &str) -> PyResult<TestRun> {
        self.0.begin(Some(config)).map(TestRun).map_err(PyValueError::new_err)
    }

    fn plan(&self, run: &TestRun) -> Plan {
        Plan(self.0.plan(&run.0))
    }

    fn up(&self, run: &TestRun) -> PyResult<Plan> {
        self.0.up(&run.0).map(Plan).map_err(PyAssertionError::new_err)
    }
}

#[pymethods]
impl TestRun {
    #[getter]
    fn project(&self) -> &str {
        &self.0.project
    }

    #[getter]
    fn stack(&self) -> &str {
        &self.0.stack
    }

    #[getter]
    fn config(&self) -> &BTreeMap<String, String> {
        &self.0.config
    }

    fn abandon(&self, py: Python<'_>) {
        py.detach(|| self.0.abandon());
    }

    fn missing_mocks(&self) -> Option<String> {
        self.0.missing_mocks()
    }
}

#[pymethods]
impl Plan {
    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn to_text(&self) -> String {
        self.0.to_text(false)
    }

    fn ops(&self, name: &str) -> PyResult<Vec<String>> {
        self.0.ops(name).map_err(PyAssertionError::new_err)
    }

    fn reasons(&self, name: &str) -> PyResult<Vec<String>> {
        self.0.reasons(name).map_err(PyAssertionError::new_err)
    }

    /// Returns what is wrong, if the assertion doesn't hold.
    fn check(&self, assertion: &str, args: Vec<String>) -> Option<String> {
        self.0.check(assertion, &args).err()
    }
}
