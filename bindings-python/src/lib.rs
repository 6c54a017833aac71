//! `ferrule._native`: converts Python's values, and passes commands and events to and from the core.

mod decode;
mod inspect;
mod plan;
mod runtime;
mod schema;
mod testing;
mod values;
mod walk;

use ferrule_core::dialect::Dialect;
use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::{Error, ErrorKind};
use pyo3::exceptions::{PyException, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBool;

pyo3::import_exception!(ferrule.errors, RunError);

/// The exception that stands for one of the core's errors.
fn raise(error: Error) -> PyErr {
    let message = error.message().to_owned();
    match error.kind() {
        ErrorKind::Type => PyTypeError::new_err(message),
        ErrorKind::Value => PyValueError::new_err(message),
        ErrorKind::Engine => PyException::new_err(message),
        ErrorKind::Usage | ErrorKind::Internal => PyRuntimeError::new_err(message),
        ErrorKind::Unsupported | ErrorKind::Unavailable | ErrorKind::Strict | ErrorKind::Stalled => {
            RunError::new_err(message)
        }
    }
}

/// Spells the property path with these keys and indexes.
#[pyfunction]
fn spell_path(segments: Vec<Bound<'_, PyAny>>) -> PyResult<String> {
    let segment = |item: &Bound<'_, PyAny>| match (item.extract::<String>(), item.extract::<u32>()) {
        (Ok(key), _) => Ok(Segment::key(key)),
        (_, Ok(index)) if !item.is_instance_of::<PyBool>() => Ok(Segment::Index(index.into())),
        _ => Err(PyTypeError::new_err(format!("a path is made of keys and indexes from 0, not {item:?}"))),
    };
    let path = PropertyPath(segments.iter().map(segment).collect::<PyResult<_>>()?);
    path.spell().map_err(|error| PyValueError::new_err(format!("the path {error}")))
}

/// Says that no resource option has this name, and which was probably meant.
#[pyfunction]
fn unknown_option(name: &str) -> String {
    ferrule_core::options::unknown_option(name, &Dialect::PYTHON)
}

/// The place, among the versions of a package that are loaded, of the one that should serve `wanted`.
#[pyfunction]
fn best_version(wanted: &str, loaded: Vec<String>) -> Option<usize> {
    ferrule_core::runtime::best_version(wanted, &Vec::from_iter(loaded.iter().map(String::as_str)))
}

/// Runs the `ferrule` command, which starts Python programs with the interpreter `python`.
#[pyfunction]
fn run_cli(py: Python<'_>, args: Vec<String>, python: std::path::PathBuf) -> i32 {
    py.detach(|| ferrule_cli::run(args, ferrule_cli::Host { python: Some(python), ..Default::default() }))
}

// The walk relies on the interpreter lock to keep reference counts still.
#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        best_version,
        decode::Payload,
        inspect::{contains_unknowns, is_private},
        run_cli,
        runtime::Runtime,
        spell_path,
        testing::{Plan, TestRun, TestStack},
        unknown_option,
        values::Values,
    };

    #[pymodule_export]
    const VERSION: &str = ferrule_core::VERSION;
    #[pymodule_export]
    const MAX_DEPTH: usize = ferrule_core::input::MAX_DEPTH;
    #[pymodule_export]
    const SIGNATURE_KEY: &str = ferrule_core::value::SIGNATURE_KEY;
    #[pymodule_export]
    const SECRET_SIGNATURE: &str = ferrule_core::value::SECRET;
    #[pymodule_export]
    const UNKNOWN_TEXT: &str = ferrule_core::value::UNKNOWN;
}
