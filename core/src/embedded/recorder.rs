//! The recording monitor: it creates everything, and keeps what it was asked.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use super::{Answer, Embedded, Goal, Mocks, Model, Target};
use crate::mask::{MASK, Secrets};
use crate::text::escape;
use crate::urn::split_provider_reference;
use crate::value::{Properties, Value};
use crate::wire;
use crate::wire::proto::alias::Alias;
use crate::wire::proto::alias::spec::Parent;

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

    /// The requests as `ferrule inspect` shows them: with secrets masked, and in an order that doesn't depend on timing.
    /// Resources come first, each after those that it refers to and otherwise by URN. Calls and outputs follow.
    pub fn listing(&self) -> Vec<Record> {
        let (mut depths, secrets) = (HashMap::new(), self.secrets());
        let mut records = self.records();
        for record in &records {
            if let Record::Resource(goal) = record {
                let depth = referred_to(goal).filter_map(|urn| depths.get(urn)).max().map_or(0, |it| it + 1);
                depths.insert(goal.urn.clone(), depth);
            }
        }
        records.sort_by_cached_key(|record| match record {
            Record::Resource(goal) => (0, depths[&goal.urn], goal.urn.clone()),
            Record::Invoke { .. } | Record::Call { .. } => (1, 0, record.to_text()),
            Record::Outputs { urn, .. } => (2, 0, urn.clone()),
        });
        if !secrets.is_empty() {
            records.iter_mut().for_each(|record| record.mask(&secrets));
        }
        records
    }
}

/// The URNs that had to be registered before this resource.
fn referred_to(goal: &Goal) -> impl Iterator<Item = &str> {
    let options = &goal.options;
    let providers = options.providers.values().chain([&options.provider]);
    let others = [&goal.parent, &options.deleted_with].into_iter().chain(&options.depends_on);
    let others = others.chain(&options.replace_with).chain(goal.sources.values().flatten());
    others.map(String::as_str).chain(providers.filter_map(|it| Some(split_provider_reference(it)?.0)))
}

/// Masks the secrets that have lost their mark, as one that is read with `config.require` has.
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
    fn mask(&mut self, secrets: &Secrets) {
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
            let _ = writeln!(text, "    {} = {}", escape(key), super::json::escape(&value.to_string()));
        }
        for (key, value) in rest {
            let _ = writeln!(text, "    [{key}] {}", super::json::escape(&value.to_string()));
        }
        text
    }
}

fn options(goal: &Goal) -> Map<String, Json> {
    let described = wire::describe_options(&goal.options).into_iter();
    described.map(|(spec, value)| (spec.camel.to_owned(), json!(value))).collect()
}
