//! The core's requests to call one of the program's functions, and their results.

use std::collections::BTreeMap;

use ferrule_core::runtime::{self, DescribedOptions, HookArgs, InvokeArgs, Json, ResourceArgs, Ticket};
use ferrule_core::value::{Properties, Value};
use pyo3::prelude::*;

use crate::decode::build;
use crate::enums::Callback;
use crate::values::Encoded;

/// One call of a transform, a hook, a migration or a mock.
#[pyclass(frozen, module = "ferrule._native")]
pub struct CallbackRequest {
    pub ticket: Ticket,
    #[pyo3(get)]
    kind: Callback,
    /// The function's index in `Run.functions`. A mock has none.
    #[pyo3(get)]
    function: Option<u32>,
    arguments: Value,
}

#[pymethods]
impl CallbackRequest {
    /// Builds the keyword arguments for the Python method that handles this kind of callback.
    fn arguments<'py>(&self, decoder: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        build(&self.arguments, decoder)
    }
}

impl CallbackRequest {
    pub fn new(ticket: Ticket, callback: runtime::Callback) -> Self {
        use runtime::Callback as Core;
        let (kind, function, arguments) = match callback {
            Core::Transform(function, args) => (Callback::Transform, Some(function), resource(args)),
            Core::InvokeTransform(function, args) => {
                (Callback::InvokeTransform, Some(function), invoke(args))
            }
            Core::Hook(function, args) => (Callback::Hook, Some(function), hook(args)),
            Core::ErrorHook(function, args) => (Callback::ErrorHook, Some(function), hook(args)),
            Core::Migration { function, urn, old_state } => {
                let arguments = record([("urn", urn.into()), ("old_state", old_state.0.into())]);
                (Callback::Migration, Some(function), arguments)
            }
            Core::MockResource(args) => (Callback::MockResource, None, resource(args)),
            Core::Types { type_token, version } => {
                (Callback::Types, None, record([("type_", type_token.into()), ("version", version.into())]))
            }
            Core::MockCall(args) => (Callback::MockCall, None, invoke(args)),
        };
        Self { ticket, kind, function: function.map(|id| id.0), arguments }
    }
}

/// The result of a callback. Passing it to the runtime consumes it.
#[pyclass(module = "ferrule._native")]
pub struct Answer(pub runtime::Answer);

#[pymethods]
impl Answer {
    #[staticmethod]
    fn done() -> Self {
        Self(runtime::Answer::Done)
    }

    #[staticmethod]
    fn failed(message: String) -> Self {
        Self(runtime::Answer::Failed(message))
    }

    #[staticmethod]
    fn retry(wanted: bool) -> Self {
        Self(runtime::Answer::Retry(wanted))
    }

    #[staticmethod]
    #[pyo3(signature = (inputs, options = None))]
    fn transformed(mut inputs: Encoded<'_>, options: Option<Encoded<'_>>) -> Self {
        Self(runtime::Answer::Transformed { inputs: inputs.take(), options: options.map(|mut it| it.take()) })
    }

    #[staticmethod]
    fn migrated(new_state: String, successors: BTreeMap<String, String>) -> Self {
        Self(runtime::Answer::Migrated { new_state: Json(new_state), successors })
    }

    #[staticmethod]
    fn mocked(id: String, mut state: Encoded<'_>) -> Self {
        Self(runtime::Answer::Mocked { id, state: state.take() })
    }

    #[staticmethod]
    fn returned(mut values: Encoded<'_>, failures: Vec<(String, String)>) -> Self {
        Self(runtime::Answer::Returned { values: values.take(), failures })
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
        ("type_", args.type_token.into()),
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
