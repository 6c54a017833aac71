//! One request of a program, as `ferrule inspect` shows it.

use std::fmt::Write;

use ferrule_core::text::escape;
use ferrule_core::value::{Properties, Value};
use ferrule_core::wire;
use ferrule_core::wire::proto::alias::Alias;
use ferrule_core::wire::proto::alias::spec::Parent;
use ferrule_plan::json;
use ferrule_plan::mask::{MASK, Secrets};
use serde_json::{Map, Value as Json, json};

use super::goal::Goal;

/// One request.
#[derive(Clone)]
#[allow(missing_docs, reason = "the fields are the request's")]
pub enum Record {
    /// A resource was registered or read.
    Resource(Box<Goal>),
    /// A provider's function was called. The protocol doesn't mark secret arguments, so only their names are kept.
    Invoke { token: String, args: Vec<String> },
    /// A remote component's method was called.
    Call { token: String, args: Properties },
    /// A component or the stack registered its outputs.
    Outputs { urn: String, outputs: Properties },
}

impl Record {
    pub(crate) fn mask(&mut self, secrets: &Secrets) {
        let (names, urn) =
            (|it: &mut String| *it = secrets.mask_names(it), |it: &mut String| *it = secrets.mask_urn(it));
        match self {
            Self::Resource(goal) => {
                let Goal { options, sources, read, .. } = &mut **goal;
                *sources = std::mem::take(sources)
                    .into_iter()
                    .map(|(key, urns)| {
                        (secrets.mask_names(&key), urns.iter().map(|it| secrets.mask_urn(it)).collect())
                    })
                    .collect();
                options.depends_on.iter_mut().chain(&mut options.replace_with).for_each(urn);
                options
                    .providers
                    .values_mut()
                    .chain([&mut options.provider, &mut options.deleted_with])
                    .for_each(urn);
                options.ignore_changes.iter_mut().chain(&mut options.replace_on_changes).for_each(names);
                options.hide_diff.iter_mut().chain([&mut options.plugin_download_url]).for_each(names);
                for alias in options.aliases.iter_mut().filter_map(|it| it.alias.as_mut()) {
                    match alias {
                        Alias::Urn(text) => urn(text),
                        Alias::Spec(spec) => {
                            names(&mut spec.name);
                            if let Some(Parent::ParentUrn(text)) = &mut spec.parent {
                                urn(text);
                            }
                        }
                    }
                }
                read.iter_mut().chain([&mut options.import]).for_each(|id| *id = secrets.mask(id));
                [&mut goal.urn, &mut goal.parent].into_iter().for_each(urn);
                names(&mut goal.name);
                mask_properties(&mut goal.inputs, secrets);
            }
            Self::Invoke { args, .. } => args.iter_mut().for_each(names),
            Self::Call { args, .. } => mask_properties(args, secrets),
            Self::Outputs { urn: owner, outputs } => {
                urn(owner);
                mask_properties(outputs, secrets);
            }
        }
    }

    /// The request as JSON, with secrets hidden and unset options left out.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Resource(goal) => {
                let mut json = json!({
                    "request": if goal.read.is_some() { "read" } else { "register" },
                    "urn": goal.urn,
                    "type": goal.type_token,
                    "name": goal.name,
                    "parent": goal.parent,
                    "custom": goal.custom,
                    "remote": goal.remote,
                    "inputs": goal.inputs,
                    "options": options(goal),
                    "propertyDependencies": goal.sources,
                });
                if let Some(id) = &goal.read {
                    json["id"] = json!(id);
                }
                if let Some(position) = &goal.position {
                    json["source"] = json!({"uri": position.uri, "line": position.line});
                }
                json
            }
            Self::Invoke { token, args } => json!({"request": "invoke", "token": token, "args": args}),
            Self::Call { token, args } => json!({"request": "call", "token": token, "args": args}),
            Self::Outputs { urn, outputs } => json!({"request": "outputs", "urn": urn, "outputs": outputs}),
        }
    }

    /// The request as a heading and indented fields, or nothing for empty outputs.
    pub fn to_text(&self) -> String {
        let none = Properties::new();
        let (heading, values, rest) = match self {
            Self::Resource(goal) => {
                let verb = if goal.read.is_some() { "read" } else { "register" };
                let mut rest = options(goal);
                rest.extend(goal.read.iter().map(|id| ("id".to_owned(), json!(id))));
                rest.insert("urn".to_owned(), json!(goal.urn));
                (format!("{verb} {} ({})", goal.name, goal.type_token), &goal.inputs, rest)
            }
            Self::Invoke { token, args } => {
                (format!("invoke {token}({})", args.join(", ")), &none, Map::new())
            }
            Self::Call { token, args } => (format!("call {token}"), args, Map::new()),
            Self::Outputs { outputs, .. } if outputs.is_empty() => return String::new(),
            Self::Outputs { urn, outputs } => (format!("outputs of {urn}"), outputs, Map::new()),
        };
        let mut text = format!("{}\n", escape(&heading));
        for (key, value) in values {
            let _ = writeln!(text, "    {} = {}", escape(key), json::escape(&value.to_string()));
        }
        for (key, value) in rest {
            let _ = writeln!(text, "    [{key}] {}", json::escape(&value.to_string()));
        }
        text
    }
}

fn options(goal: &Goal) -> Map<String, Json> {
    let described = wire::describe_options(&goal.options).into_iter();
    described.map(|(spec, value)| (spec.camel.to_owned(), json!(value))).collect()
}

/// Masks secrets that are no longer marked as secret, such as one that was read with `config.require`.
fn mask_properties(properties: &mut Properties, secrets: &Secrets) {
    let mut masked = Properties::new();
    for (key, mut value) in std::mem::take(properties) {
        mask_value(&mut value, secrets);
        let mut key = secrets.mask_names(&key);
        while masked.contains_key(&key) {
            key.push('\'');
        }
        masked.insert(key, value);
    }
    *properties = masked;
}

fn mask_value(value: &mut Value, secrets: &Secrets) {
    match value {
        Value::String(text) => *text = secrets.mask(text),
        Value::Number(number) if secrets.is_revealed_by(&number.to_string()) => *value = MASK.into(),
        Value::List(items) => items.iter_mut().for_each(|item| mask_value(item, secrets)),
        Value::Map(fields) | Value::Asset(fields) | Value::Archive(fields) => {
            mask_properties(fields, secrets)
        }
        Value::Resource(reference) => reference.urn = secrets.mask_urn(&reference.urn),
        Value::Output(output) => output.value.iter_mut().for_each(|inner| mask_value(inner, secrets)),
        _ => {}
    }
}
