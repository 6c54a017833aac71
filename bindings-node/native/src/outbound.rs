//! The events and results that the core passes to TypeScript. A program's values are passed as JSON and parsed there,
//! so that the objects belong to the program's realm even under a test runner that has its own.

use ferrule_core::runtime::{
    self as core, Callback, DescribedOptions, HookArgs, InvokeArgs, Resolved, ResourceArgs,
};
use ferrule_core::value::{self, Properties, SIGNATURE_KEY, Value};
use ferrule_core::{Code, Error};
use napi::Either;
use napi_derive::napi;
use serde_json::{Value as Json, json};

/// A value in its wire form, secrets included.
fn value(value: Value) -> Json {
    let special = |signature: &str, mut fields: Json| {
        fields[SIGNATURE_KEY] = signature.into();
        fields
    };
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) if number.is_finite() => number.into(),
        Value::Number(number) => {
            special("number", json!({"value": number.to_string().replace("inf", "Infinity")}))
        }
        Value::String(text) => text.into(),
        Value::List(items) => items.into_iter().map(self::value).collect(),
        Value::Map(fields) => properties(fields),
        Value::Unknown => value::UNKNOWN.into(),
        Value::Secret(inner) => special(value::SECRET, Json::from_iter([("value", self::value(*inner))])),
        Value::Asset(fields) => special(value::ASSET, properties(fields)),
        Value::Archive(fields) => special(value::ARCHIVE, properties(fields)),
        Value::Resource(to) => special(
            value::RESOURCE,
            json!({"urn": to.urn, "id": to.id.map(self::value), "packageVersion": to.package_version}),
        ),
        Value::Output(output) => {
            let fields = [("secret", output.secret.into()), ("dependencies", json!(output.dependencies))];
            let content = output.value.map(|content| ("value", self::value(content)));
            special(value::OUTPUT, fields.into_iter().chain(content).collect())
        }
    }
}

fn properties(fields: Properties) -> Json {
    fields.into_iter().map(|(name, field)| (name, value(field))).collect()
}

fn options(options: DescribedOptions) -> String {
    Json::from_iter(options.into_iter().map(|(spec, option)| (spec.camel, value(option)))).to_string()
}

#[napi(object, object_from_js = false)]
pub struct Failure {
    pub message: String,
    pub engine_gone: bool,
    /// Whether the engine has already shown the error to the user.
    pub already_reported: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            message: error.message().to_owned(),
            engine_gone: error.code() == Code::EngineUnavailable,
            already_reported: error.code() == Code::AlreadyReported,
        }
    }
}

/// The content of an output, or its failure.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct Outcome {
    pub json: Option<String>,
    pub known: bool,
    pub secret: bool,
    pub deps: Vec<u32>,
    pub failure: Option<Failure>,
}

impl From<Result<Resolved, Error>> for Outcome {
    fn from(outcome: Result<Resolved, Error>) -> Self {
        match outcome {
            Ok(resolved) => Self {
                json: resolved.value.map(|content| value(content).to_string()),
                known: resolved.known,
                secret: resolved.secret,
                deps: resolved.dependencies.into_iter().map(|id| id.0).collect(),
                failure: None,
            },
            Err(error) => Self { failure: Some(error.into()), ..Self::default() },
        }
    }
}

/// The arguments for one of the program's callbacks.
#[napi(discriminant = "kind", object_from_js = false)]
pub enum Call {
    Resource {
        token: String,
        name: String,
        custom: bool,
        inputs: String,
        options: String,
        transforms: Vec<u32>,
    },
    Invoke {
        token: String,
        inputs: String,
        options: String,
    },
    Hook {
        urn: String,
        id: String,
        name: String,
        token: String,
        states: String,
        failed_operation: Option<String>,
        errors: Vec<String>,
    },
    Types {
        version: String,
        token: String,
    },
    Migration {
        urn: String,
        old_state: String,
    },
}

impl From<ResourceArgs> for Call {
    fn from(args: ResourceArgs) -> Self {
        Self::Resource {
            token: args.type_token,
            name: args.name,
            custom: args.custom,
            inputs: properties(args.inputs).to_string(),
            options: options(args.options),
            transforms: args.transforms.into_iter().map(|transform| transform.0).collect(),
        }
    }
}

impl From<InvokeArgs> for Call {
    fn from(args: InvokeArgs) -> Self {
        let inputs = properties(args.args).to_string();
        Self::Invoke { token: args.token, inputs, options: options(args.options) }
    }
}

fn hook(args: HookArgs, on_error: bool) -> Call {
    let states = [
        ("newInputs", args.new_inputs),
        ("oldInputs", args.old_inputs),
        ("newOutputs", args.new_outputs),
        ("oldOutputs", args.old_outputs),
    ];
    let states = states.into_iter().filter_map(|(name, state)| Some((name, properties(state?))));
    Call::Hook {
        urn: args.urn,
        id: args.id,
        name: args.name,
        token: args.type_token,
        states: Json::from_iter(states).to_string(),
        failed_operation: on_error.then_some(args.failed_operation),
        errors: args.errors,
    }
}

/// A `Called` event without a `callback` goes to the mocks, or asks for a resource's types.
#[napi(discriminant = "kind", object_from_js = false)]
pub enum Event {
    Done { ticket: u32, outcome: Outcome },
    Called { ticket: u32, callback: Option<u32>, call: Call },
    Log { severity: i32, text: String },
}

pub fn event(event: core::Event) -> Option<Either<u32, Event>> {
    Some(Either::B(match event {
        core::Event::Settled(id) => return Some(Either::A(id.0)),
        core::Event::Done(ticket, result) => Event::Done { ticket: ticket.0, outcome: result.into() },
        core::Event::Callback(ticket, callback) => {
            let (function, call) = match *callback {
                Callback::Transform(function, args) => (Some(function), args.into()),
                Callback::InvokeTransform(function, args) => (Some(function), args.into()),
                Callback::Hook(function, args) => (Some(function), hook(args, false)),
                Callback::ErrorHook(function, args) => (Some(function), hook(args, true)),
                Callback::Migration { function, urn, old_state } => {
                    (Some(function), Call::Migration { urn, old_state: old_state.0 })
                }
                Callback::Types { type_token: token, version } => (None, Call::Types { token, version }),
                Callback::MockResource(args) => (None, args.into()),
                Callback::MockCall(args) => (None, args.into()),
            };
            Event::Called { ticket: ticket.0, callback: function.map(|function| function.0), call }
        }
        core::Event::Log(severity, text) => Event::Log { severity: severity.into(), text },
        core::Event::Idle => return None,
    }))
}
