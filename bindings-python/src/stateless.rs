//! The core's functions that need no run, in Python's dialect.

use std::sync::{Mutex, PoisonError};

use ferrule_core::dialect::Dialect;
use ferrule_core::options::merging::{self, Held, Step};
use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::{Code, config, exit, exports, options, reference, runtime, stack_reference, text, urn};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyList};

use crate::enums::{Container, MergeStep};

const PYTHON: &Dialect = &Dialect::PYTHON;

/// Builds a property path from keys and list indexes.
#[pyfunction]
pub fn spell_path(segments: Vec<Bound<'_, PyAny>>) -> PyResult<String> {
    let segment = |item: &Bound<'_, PyAny>| match (item.extract::<String>(), item.extract::<u32>()) {
        (Ok(key), _) => Ok(Segment::key(key)),
        (_, Ok(index)) if !item.is_instance_of::<PyBool>() => Ok(Segment::Index(index.into())),
        _ => Err(PyTypeError::new_err(format!("a path is made of keys and indexes from 0, not {item:?}"))),
    };
    let path = PropertyPath(segments.iter().map(segment).collect::<PyResult<_>>()?);
    path.spell().map_err(|error| PyValueError::new_err(format!("the path {error}")))
}

/// Escapes the characters in a user's text that a terminal or the engine would interpret.
#[pyfunction]
pub fn escape(text: &str) -> String {
    text::escape(text).into_owned()
}

/// The name of a diagnostic code. The stub allows only the names that exist.
pub type CodeName = str;

/// The diagnostic code with this name.
pub fn find_code(name: &str) -> PyResult<Code> {
    Code::find(name).ok_or_else(|| PyValueError::new_err(format!("`{name}` is not a diagnostic code")))
}

/// A message with its diagnostic code after it.
#[pyfunction]
pub fn coded(code: &CodeName, message: &str) -> PyResult<String> {
    Ok(find_code(code)?.label(message))
}

/// The message for a feature that Ferrule lacks. `installed` is the official SDK's version.
#[pyfunction]
pub fn unsupported(what: &str, installed: Option<&str>) -> String {
    reference::unknown(what, PYTHON, installed).to_string()
}

/// The message for an unknown resource option. It suggests a name, and says that a newer SDK may have the option.
#[pyfunction]
pub fn unknown_option(name: &str, installed: Option<&str>) -> String {
    let newer = unsupported(&format!("the option `{name}`"), installed);
    format!("{}\n{newer}", options::unknown_option(name, PYTHON))
}

/// Says that `whole` has no part called `name`.
#[pyfunction]
pub fn unknown_part(name: &str, known: Vec<String>, whole: &str) -> String {
    options::unknown_part(name, &Vec::from_iter(known.iter().map(String::as_str)), whole)
}

/// Whether this version of the official SDK is newer than the one that Ferrule follows.
#[pyfunction]
pub fn is_newer(installed: &str) -> bool {
    reference::is_newer(installed, PYTHON)
}

/// The name under which a plain function is registered as a hook.
#[pyfunction]
pub fn hook_name(prefix: &str, event: &str, index: u32) -> PyResult<String> {
    options::hook_name(prefix, event, index, PYTHON).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// Whether `sys.exit(status)` would count as a success.
#[pyfunction]
pub fn is_success(status: &Bound<'_, PyAny>) -> bool {
    status.is_none() || status.is_instance_of::<PyInt>() && status.extract().is_ok_and(exit::is_success)
}

/// Whether one output of another stack is secret. `None` stands for an unknown value.
#[pyfunction]
pub fn is_secret_output(name: Option<&str>, secret_names: Option<Vec<String>>, any_secret: bool) -> bool {
    stack_reference::is_secret_output(name, secret_names.as_deref(), any_secret)
}

/// Decides how two values of an option combine.
#[pyfunction]
pub fn merge_step(name: &str, earlier: &Bound<'_, PyAny>, later: &Bound<'_, PyAny>) -> MergeStep {
    let held = |value: &Bound<'_, PyAny>| match value {
        _ if value.is_none() => Held::Nothing,
        _ if value.is_instance_of::<PyList>() => Held::List,
        _ => Held::Single,
    };
    match merging::step(name, held(earlier), held(later), PYTHON) {
        Step::Keep => MergeStep::Keep,
        Step::Take => MergeStep::Take,
        Step::Join => MergeStep::Join,
        Step::ByPackage => MergeStep::ByPackage,
        Step::PerEvent => MergeStep::PerEvent,
    }
}

/// The environment variable that can supply a configuration key.
#[pyfunction]
pub fn config_variable(key: &str) -> String {
    config::variable_for(key)
}

/// Reads a configured boolean.
#[pyfunction]
pub fn config_boolean(text: &str) -> PyResult<bool> {
    config::boolean(text, PYTHON).ok_or_else(|| PyValueError::new_err("not a boolean"))
}

/// The message for a required configuration key that has no value.
#[pyfunction]
pub fn config_missing(key: &str, secret: bool, stack: Option<Vec<String>>) -> String {
    config::missing(key, secret, stack.as_deref()).to_string()
}

/// The message for a configuration value that can't be parsed.
#[pyfunction]
pub fn config_unusable(key: &str, text: &str, secret: bool, problem: &str) -> String {
    config::unusable(key, text, secret, problem).to_string()
}

/// The type token and the name in a URN.
#[pyfunction]
pub fn split_urn(text: &str) -> PyResult<(&str, &str)> {
    let malformed =
        || PyValueError::new_err(format!("{text:?} is not urn:pulumi:stack::project::type::name"));
    urn::Urn::parse(text).map(|urn| (urn.type_token(), urn.name)).ok_or_else(malformed)
}

/// The URN that `create_urn` gives.
#[pyfunction]
pub fn program_urn(stack: &str, project: &str, parent: Option<&str>, type_token: &str, name: &str) -> String {
    urn::for_program(stack, project, parent, type_token, name, PYTHON)
}

/// How a stack output's value is exported: as a copy, as its URN, or not at all.
#[pyclass(frozen, get_all, module = "ferrule._native")]
#[derive(Default)]
pub struct Treatment {
    copy: bool,
    urn: bool,
    /// Names that start with this are left out of the copy.
    private: Option<&'static str>,
    /// A key that the copy gets, with the value true.
    mark: Option<&'static str>,
}

#[pymethods]
impl Treatment {
    #[new]
    fn new(container: Container, encloses_itself: bool, dry_run: bool) -> Self {
        let container = match container {
            Container::Data => exports::Container::Data,
            Container::Object => exports::Container::Object,
            Container::Resource => exports::Container::Resource,
        };
        match exports::treatment(container, encloses_itself, dry_run, PYTHON) {
            exports::Treatment::Nothing => Self::default(),
            exports::Treatment::Urn => Self { urn: true, ..Self::default() },
            exports::Treatment::Copy { private, marked } => {
                Self { copy: true, urn: false, private, mark: marked.then_some(exports::RESOURCE_MARK) }
            }
        }
    }
}

/// The modules and packages that provider packages register as they are imported.
#[pyclass(frozen, module = "ferrule._native")]
#[derive(Default)]
pub struct Registry(Mutex<runtime::Registry<Py<PyAny>>>);

#[pymethods]
impl Registry {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Adds an entry and returns true, unless one with the same package, module and version exists.
    fn add(&self, package: &str, module: Option<&str>, version: &str, entry: Py<PyAny>) -> bool {
        let mut registry = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new = !registry.has(package, module, version);
        if is_new {
            registry.add(package, module, version, entry);
        }
        is_new
    }

    /// The best entry for a type at the package version `wanted`, and whether the type is a provider.
    fn find(&self, py: Python<'_>, type_token: &str, wanted: &str) -> Option<(Py<PyAny>, bool)> {
        let registry = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        registry.for_type(type_token, wanted).map(|(entry, is_provider)| (entry.clone_ref(py), is_provider))
    }
}
