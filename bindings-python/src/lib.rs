//! `ferrule._native`: converts Python's values, and passes commands and events to and from the core.

mod callbacks;
mod decode;
mod kinds;
mod plan;
mod records;
mod rules;
mod runtime;
mod schema;
mod testing;
mod unknowns;
mod values;
mod walk;

use ferrule_core::{Code, Error};
use pyo3::exceptions::{PyException, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pyo3::import_exception!(ferrule.errors, AlreadyReportedError);
pyo3::import_exception!(ferrule.errors, RunError);
pyo3::import_exception!(ferrule.errors, StalledError);

/// The exception that stands for one of the core's errors.
fn raise(error: Error) -> PyErr {
    let message = error.message().to_owned();
    match error.code() {
        Code::InvalidOption | Code::UnknownOption => PyTypeError::new_err(message),
        Code::InvalidValue | Code::InvalidConfig | Code::ProgramError => PyValueError::new_err(message),
        Code::AlreadyReported => AlreadyReportedError::new_err(message),
        Code::EngineError => PyException::new_err(message),
        Code::InvalidUse | Code::EarlyExit | Code::Internal => PyRuntimeError::new_err(message),
        Code::Deadlock | Code::WaitLimit | Code::UnfinishedWork => StalledError::new_err(message),
        _ => RunError::new_err(message),
    }
}

/// Runs the `ferrule` command, which starts Python programs with the interpreter `python`.
#[pyfunction]
fn run_cli(py: Python<'_>, args: Vec<String>, python: std::path::PathBuf) -> i32 {
    py.detach(|| ferrule_cli::run(args, ferrule_cli::Host { python: Some(python), ..Default::default() }))
}

// The Python side relies on the interpreter lock for its queue of steps and its tables of cells.
#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        callbacks::{Answer, Question},
        decode::Reply,
        kinds::{Asking, Callback, Container, Form, Holds, MergeStep, ResourceKind, Sent, Severity},
        records::{Edit, Inherited, Wait},
        rules::{
            Registry, Treatment, coded, config_boolean, config_missing, config_unusable, config_variable,
            escape, lacking, merge_step, option_table, program_urn, spell_path, split_urn, unknown_option,
        },
        run_cli,
        runtime::Runtime,
        testing::{Plan, TestRun, TestStack},
        unknowns::contains_unknowns,
        values::Values,
    };

    #[pymodule_export]
    const VERSION: &str = ferrule_core::VERSION;
    #[pymodule_export]
    const REFERENCE_VERSION: &str = ferrule_core::reference::PYTHON;
    #[pymodule_export]
    const POLL_SECONDS: f64 = ferrule_core::runtime::POLL_INTERVAL.as_secs_f64();
    #[pymodule_export]
    const MAX_DEPTH: usize = ferrule_core::input::MAX_DEPTH;
    #[pymodule_export]
    const SIGNATURE_KEY: &str = ferrule_core::value::SIGNATURE_KEY;
    #[pymodule_export]
    const SECRET_SIGNATURE: &str = ferrule_core::value::SECRET;
    #[pymodule_export]
    const UNKNOWN_TEXT: &str = ferrule_core::value::UNKNOWN;
}
