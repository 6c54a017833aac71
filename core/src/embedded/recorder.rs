//! The recording monitor: it creates everything, and keeps what it was asked.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use super::{Answer, Embedded, Goal, Mocks, Model, Target};
use crate::text::inert;
use crate::value::Properties;
use crate::wire;

/// A monitor that keeps every request, and answers with the inputs and a made-up id.
pub type Recorder = Embedded<Recording>;

/// The model of a [`Recorder`].
#[derive(Default)]
pub struct Recording(Vec<Record>);

/// One request.
#[derive(Clone)]
#[allow(missing_docs, reason = "the fields are the request's")]
pub enum Record {
    /// A resource was registered or read.
    Resource(Box<Goal>),
    /// A provider's function was called. Its secret arguments travel unmarked, so only the names are kept.
    Invoke { token: String, args: Vec<String> },
    /// A remote component's method was called.
    Call { token: String, args: Properties },
    /// A component or the stack registered its outputs.
    Outputs { urn: String, outputs: Properties },
}

impl Recorder {
    /// Makes a monitor for one run.
    pub fn new(target: Target, mocks: Arc<Mocks>) -> Self {
        Self::with_model(target, mocks, Recording::default())
    }

    /// The requests so far, in the order in which they took effect.
    pub fn records(&self) -> Vec<Record> {
        self.inspect(|recording| recording.0.clone())
    }
}

impl Model for Recording {
    fn accept(&mut self, goal: Goal) -> Answer {
        let id = goal.read.clone().unwrap_or_else(|| format!("{}-1", goal.name));
        let answer =
            if goal.custom { Answer { id, outputs: goal.inputs.clone() } } else { Answer::default() };
        self.0.push(Record::Resource(Box::new(goal)));
        answer
    }

    fn observe(&mut self, record: Record) {
        self.0.push(record);
    }
}

impl Record {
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
        let mut text = format!("{}\n", inert(&heading));
        for (key, value) in values {
            let _ = writeln!(text, "    {} = {}", inert(key), super::json::inert(&value.to_string()));
        }
        for (key, value) in rest {
            let _ = writeln!(text, "    [{key}] {}", super::json::inert(&value.to_string()));
        }
        text
    }
}

fn options(goal: &Goal) -> Map<String, Json> {
    let described = wire::describe_options(&goal.options).into_iter();
    described.map(|(spec, value)| (spec.camel.to_owned(), json!(value))).collect()
}
