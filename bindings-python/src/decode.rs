//! The core's values, as Python objects.

use ferrule_core::runtime::Resolved;
use ferrule_core::value::{Properties, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

type Object<'py> = Bound<'py, PyAny>;

/// An output, or the result of a command. Its value stays in Rust until it is read.
#[pyclass(frozen, module = "ferrule._native")]
pub struct Reply {
    value: Value,
    #[pyo3(get)]
    known: bool,
    #[pyo3(get)]
    secret: bool,
    /// The resources that the value depends on.
    #[pyo3(get)]
    sources: Vec<u32>,
    /// Whether the engine returned no such output, so that the input of the same name is used.
    #[pyo3(get)]
    from_input: bool,
}

impl From<Resolved> for Reply {
    fn from(Resolved { value, known, secret, dependencies, from_input }: Resolved) -> Self {
        let sources = dependencies.iter().map(|id| id.0).collect();
        Self { value: value.unwrap_or_default(), known, secret, sources, from_input }
    }
}

#[pymethods]
impl Reply {
    fn read<'py>(&self, decoder: &Object<'py>) -> PyResult<Object<'py>> {
        build(&self.value, decoder)
    }
}

/// Builds the Python object for a value. The methods of `decoder` build the kinds of value that JSON lacks.
pub fn build<'py>(value: &Value, decoder: &Object<'py>) -> PyResult<Object<'py>> {
    let py = decoder.py();
    let optional = |value: &Option<Value>| value.as_ref().map(|value| build(value, decoder)).transpose();
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Number(number) => number.into_bound_py_any(py),
        Value::String(text) => text.into_bound_py_any(py),
        Value::List(items) => {
            let items = items.iter().map(|item| build(item, decoder)).collect::<PyResult<Vec<_>>>()?;
            PyList::new(py, items).map(Bound::into_any)
        }
        Value::Map(fields) => dict(fields, decoder),
        Value::Unknown => decoder.call_method0("unknown"),
        Value::Secret(inner) => decoder.call_method1("secret", (build(inner, decoder)?,)),
        Value::Asset(fields) => decoder.call_method1("asset", (dict(fields, decoder)?,)),
        Value::Archive(fields) => decoder.call_method1("archive", (dict(fields, decoder)?,)),
        Value::Resource(it) => {
            decoder.call_method1("resource", (&it.urn, optional(&it.id)?, &it.package_version))
        }
        Value::Output(it) => decoder
            .call_method1("output", (optional(&it.value)?, it.value.is_some(), it.secret, &it.dependencies)),
    }
}

fn dict<'py>(fields: &Properties, decoder: &Object<'py>) -> PyResult<Object<'py>> {
    let dict = PyDict::new(decoder.py());
    for (key, value) in fields {
        dict.set_item(key, build(value, decoder)?)?;
    }
    Ok(dict.into_any())
}
