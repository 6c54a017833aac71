//! Writes values and events as JSON. The TypeScript side parses it, so the objects belong to the program's
//! realm even under a test runner that has its own.

use ferrule_core::Error;
use ferrule_core::runtime::{
    Callback, DescribedOptions, Event, HookArgs, InvokeArgs, Resolved, ResourceArgs,
};
use ferrule_core::value::{self, Properties, SIGNATURE_KEY, Value};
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
            let fields = json!({"secret": output.secret, "dependencies": output.dependencies});
            special(value::OUTPUT, with_value(fields, output.value))
        }
    }
}

fn with_value(mut fields: Json, content: Option<Value>) -> Json {
    if let Some(content) = content {
        fields["value"] = value(content);
    }
    fields
}

fn properties(fields: Properties) -> Json {
    fields.into_iter().map(|(name, field)| (name, value(field))).collect()
}

fn options(options: DescribedOptions) -> Json {
    options.into_iter().map(|(spec, option)| (spec.camel, value(option))).collect()
}

pub fn error(error: &Error) -> Json {
    json!({"kind": format!("{:?}", error.kind()), "message": error.message()})
}

/// The content of an output, or its failure.
pub fn outcome(outcome: Result<Resolved, Error>) -> Json {
    match outcome {
        Ok(Resolved { value, known, secret, dependencies, .. }) => {
            with_value(json!({"known": known, "secret": secret, "deps": dependencies}), value)
        }
        Err(failure) => json!({"error": error(&failure)}),
    }
}

/// The same as text. Most outputs are a plain string, and are written as just that.
pub fn account(outcome: Result<Resolved, Error>) -> String {
    match outcome {
        Ok(Resolved {
            value: Some(Value::String(text)), known: true, secret: false, dependencies, ..
        }) if dependencies.is_empty() => Json::String(text).to_string(),
        other => self::outcome(other).to_string(),
    }
}

pub fn event(event: Event) -> Option<Json> {
    Some(match event {
        Event::Settled(id) => json!(["settled", id]),
        Event::Done(ticket, result) => vec!["done".into(), ticket.0.into(), outcome(result)].into(),
        Event::Callback(ticket, call) => vec!["callback".into(), ticket.0.into(), callback(*call)].into(),
        Event::Log(severity, text) => json!(["log", severity as i32, text]),
        Event::Idle => return None,
    })
}

fn callback(callback: Callback) -> Json {
    let (role, function, args) = match callback {
        Callback::Transform(function, args) => ("transform", function.0, resource_args(args)),
        Callback::InvokeTransform(function, args) => ("invokeTransform", function.0, invoke_args(args)),
        Callback::Hook(function, args) => ("hook", function.0, hook_args(args)),
        Callback::ErrorHook(function, args) => {
            let (operation, errors) = (args.failed_operation.clone(), args.errors.clone());
            let mut args = hook_args(args);
            (args["failedOperation"], args["errors"]) = (operation.into(), errors.into());
            ("errorHook", function.0, args)
        }
        Callback::Migration { function, .. } => ("migration", function.0, Json::Null),
        Callback::MockResource(args) => ("mockResource", 0, resource_args(args)),
        Callback::Types { type_token, version } => ("types", 0, [type_token, version].into()),
        Callback::MockCall(args) => ("mockCall", 0, invoke_args(args)),
    };
    Json::from_iter([("role", role.into()), ("function", function.into()), ("args", args)])
}

fn resource_args(args: ResourceArgs) -> Json {
    Json::from_iter([
        ("type", args.type_token.into()),
        ("name", args.name.into()),
        ("custom", args.custom.into()),
        ("inputs", properties(args.inputs)),
        ("options", options(args.options)),
        ("transforms", json!(args.transforms)),
    ])
}

fn invoke_args(args: InvokeArgs) -> Json {
    Json::from_iter([
        ("token", args.token.into()),
        ("inputs", properties(args.args)),
        ("options", options(args.options)),
    ])
}

fn hook_args(args: HookArgs) -> Json {
    let states = [
        ("newInputs", args.new_inputs),
        ("oldInputs", args.old_inputs),
        ("newOutputs", args.new_outputs),
        ("oldOutputs", args.old_outputs),
    ];
    let states: Json =
        states.into_iter().filter_map(|(name, state)| Some((name, properties(state?)))).collect();
    json!({"urn": args.urn, "id": args.id, "name": args.name, "type": args.type_token, "states": states})
}
