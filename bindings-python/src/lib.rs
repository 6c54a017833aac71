//! `ferrule._native`: converts Python's values, and passes commands and events to and from the core.

macro_rules! enums {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident),* })*) => {$(
        $(#[$doc])*
        #[pyo3::pyclass(eq, eq_int, frozen, hash, from_py_object, module = "ferrule._native")]
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }
    )*};
}

mod callbacks;
mod classes;
mod decode;
mod enums;
mod records;
mod runtime;
mod schema;
mod stateless;
mod unknowns;
mod values;
mod walk;

use ferrule_core::{Code, Error};
use pyo3::exceptions::{PyException, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pyo3::import_exception!(ferrule.errors, AlreadyReportedError);
pyo3::import_exception!(ferrule.errors, RunError);
pyo3::import_exception!(ferrule.errors, StalledError);

/// The Python exception for one of the core's errors.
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

// The Python side relies on the interpreter lock for its queue of actions and its tables of cells.
#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        callbacks::{Answer, CallbackRequest},
        decode::Reply,
        enums::{Callback, Container, InvokeKind, MergeStep, ResourceKind, Severity, TypeKind, ValueKind},
        runtime::Runtime,
        stateless::{
            Registry, Treatment, coded, config_boolean, config_missing, config_unusable, config_variable,
            escape, hook_name, is_newer, is_secret_output, is_success, merge_step, program_urn, spell_path,
            split_urn, unknown_option, unknown_part, unsupported,
        },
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
}
