//! The core's values and events, as Python objects.

use ferrule_core::options::CallbackId;
use ferrule_core::runtime::{
    Callback, DescribedOptions, Event, HookArgs, InvokeArgs, Resolved, ResourceArgs,
};
use ferrule_core::value::{Properties, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::raise;

type Object<'py> = Bound<'py, PyAny>;

/// A value that stays in Rust until it is read.
#[pyclass(frozen, module = "ferrule._native")]
pub struct Payload(Value);

#[pymethods]
impl Payload {
    /// Builds the value. The methods of `decoder` build the kinds that JSON lacks.
    fn read<'py>(&self, decoder: &Object<'py>) -> PyResult<Object<'py>> {
        build(&self.0, decoder)
    }
}

fn build<'py>(value: &Value, decoder: &Object<'py>) -> PyResult<Object<'py>> {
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

/// The value, whether it is known, whether it is secret, its sources, and whether an input stands in for it.
pub type Reply = (Payload, bool, bool, Vec<u32>, bool);

pub fn reply(resolved: Resolved) -> Reply {
    let Resolved { value, known, secret, dependencies, from_input } = resolved;
    (
        Payload(value.unwrap_or_default()),
        known,
        secret,
        Vec::from_iter(dependencies.iter().map(|id| id.0)),
        from_input,
    )
}

/// An event as the name of the session's method that takes it, and that method's arguments.
pub fn event(py: Python<'_>, event: Event) -> Option<PyResult<Object<'_>>> {
    Some(match event {
        Event::Settled(id) => ("settled", id.0).into_bound_py_any(py),
        Event::Done(ticket, Ok(resolved)) => ("done", ticket.0, reply(resolved)).into_bound_py_any(py),
        Event::Done(ticket, Err(error)) => {
            ("done", ticket.0, raise(error).into_value(py)).into_bound_py_any(py)
        }
        Event::Callback(ticket, callback) => {
            let (kind, function, args) = describe(*callback);
            ("callback", ticket.0, kind, function.map(|id| id.0), Payload(args)).into_bound_py_any(py)
        }
        Event::Log(severity, text) => ("log", severity as i32, text).into_bound_py_any(py),
        Event::Idle => return None,
    })
}

fn describe(callback: Callback) -> (&'static str, Option<CallbackId>, Value) {
    match callback {
        Callback::Transform(function, args) => ("transform", Some(function), resource(args)),
        Callback::InvokeTransform(function, args) => ("invoke_transform", Some(function), invoke(args)),
        Callback::Hook(function, args) => ("hook", Some(function), hook(args)),
        Callback::ErrorHook(function, args) => ("error_hook", Some(function), hook(args)),
        Callback::Migration { function, urn, old_state } => {
            ("migration", Some(function), record([("urn", urn.into()), ("old_state", old_state.0.into())]))
        }
        Callback::MockResource(args) => ("mock_resource", None, resource(args)),
        Callback::Types(token) => ("types", None, token.into()),
        Callback::MockCall(args) => ("mock_call", None, invoke(args)),
    }
}

fn record(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    Value::Map(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

fn options(described: DescribedOptions) -> Value {
    record(described.into_iter().map(|(spec, value)| (spec.snake, value)))
}

fn resource(args: ResourceArgs) -> Value {
    record([
        ("type", args.type_token.into()),
        ("name", args.name.into()),
        ("custom", args.custom.into()),
        ("inputs", Value::Map(args.inputs)),
        ("options", options(args.options)),
        ("transforms", Value::List(Vec::from_iter(args.transforms.iter().map(|id| f64::from(id.0).into())))),
    ])
}

fn invoke(args: InvokeArgs) -> Value {
    record([
        ("token", args.token.into()),
        ("args", Value::Map(args.args)),
        ("options", options(args.options)),
    ])
}

fn hook(args: HookArgs) -> Value {
    let properties = |properties: Option<Properties>| properties.map_or(Value::Null, Value::Map);
    record([
        ("urn", args.urn.into()),
        ("id", args.id.into()),
        ("name", args.name.into()),
        ("type", args.type_token.into()),
        ("new_inputs", properties(args.new_inputs)),
        ("old_inputs", properties(args.old_inputs)),
        ("new_outputs", properties(args.new_outputs)),
        ("old_outputs", properties(args.old_outputs)),
        ("failed_operation", args.failed_operation.into()),
        ("errors", Value::List(args.errors.into_iter().map(Value::from).collect())),
    ])
}
