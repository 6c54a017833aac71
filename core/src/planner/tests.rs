//! What the comparisons with the real engine in tests/lifecycle can't show: reasons, doubts and exported states.

mod assertions;
mod comfort;
mod doubts;
mod exports;
mod gate;
mod previews;
mod reasons;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::{Plan, Planner, Setup, State};
use crate::embedded::json;
use crate::monitor::{Monitor, Rpc, call};
use crate::urn::STACK_TYPE;
use crate::value::{SECRET, SIGNATURE_KEY, Value};
use crate::wire::proto::register_resource_request::PropertyDependencies;
use crate::wire::proto::{RegisterResourceRequest as Request, RegisterResourceResponse};
use crate::wire::{decode_field, encode};

const THING: &str = "lab:index:Thing";

fn urn(name: &str) -> String {
    format!("urn:pulumi:dev::project::{THING}::{name}")
}

fn secret(value: Json) -> Json {
    json!({SIGNATURE_KEY: SECRET, "value": value})
}

fn paths(paths: &[&str]) -> Vec<String> {
    paths.iter().map(|path| (*path).to_owned()).collect()
}

/// A resource to register. The text `@a.arn`, as a top-level input, is that output of `a`.
#[derive(Clone)]
struct Declared(Request, Json);

fn thing(name: &str, inputs: Json) -> Declared {
    Declared(Request { r#type: THING.into(), name: name.into(), custom: true, ..Request::default() }, inputs)
}

impl Declared {
    fn with(mut self, change: impl FnOnce(&mut Request)) -> Self {
        change(&mut self.0);
        self
    }
}

fn send<R: Rpc>(monitor: &impl Monitor, request: R) -> R::Response {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(call(monitor, request)).unwrap()
}

fn register(planner: &Planner, resources: impl IntoIterator<Item = Declared>) {
    let root = send(
        planner,
        Request { r#type: STACK_TYPE.into(), name: "project-dev".into(), ..Request::default() },
    );
    let mut answers: HashMap<String, RegisterResourceResponse> = HashMap::new();
    for Declared(mut request, inputs) in resources {
        let Value::Map(mut inputs) = Value::from(inputs) else { panic!("inputs are a map") };
        for (key, value) in &mut inputs {
            let mut urns = Vec::new();
            if let Some((name, output)) =
                value.as_str().and_then(|text| text.strip_prefix('@')?.split_once('.'))
            {
                let source = &answers[name];
                urns.push(source.urn.clone());
                let known = decode_field(source.object.as_ref().unwrap(), output).unwrap();
                *value =
                    if output == "id" { source.id.as_str().into() } else { known.unwrap_or(Value::Unknown) };
            }
            request.property_dependencies.insert(key.clone(), PropertyDependencies { urns });
        }
        request.object = Some(encode(&inputs));
        request.parent = answers.get(&request.parent).unwrap_or(&root).urn.clone();
        answers.insert(request.name.clone(), send(planner, request));
    }
}

struct Stack(Setup, Arc<State>);

impl Stack {
    /// With `null`, the type has no rules.
    fn new(rule: Json) -> Self {
        let rules = if rule.is_null() { json!({}) } else { json!({THING: rule}) };
        Self(Setup { rules: serde_json::from_value(rules).unwrap(), ..Setup::default() }, Arc::default())
    }

    fn exported(mut self, resources: Json) -> Self {
        let export = json!({"version": 3, "deployment": {"resources": resources}});
        self.1 = Arc::new(json::parse(&export.to_string()).unwrap());
        self
    }

    fn run(&self, resources: impl IntoIterator<Item = Declared>) -> (Plan, State) {
        let planner = Planner::new(&self.0, self.1.clone());
        register(&planner, resources);
        planner.finish(None)
    }

    fn deployed(mut self, resources: impl IntoIterator<Item = Declared>) -> Self {
        self.1 = Arc::new(self.run(resources).1);
        self
    }

    fn plan(&self, resources: impl IntoIterator<Item = Declared>) -> Plan {
        self.run(resources).0
    }
}

/// Each step as `op name`, with `?` if it may still be a replacement.
fn outline(plan: &Plan) -> Vec<String> {
    let line = |step: &super::Step| {
        format!("{} {}{}", step.op.as_str(), step.name, if step.may_replace { "?" } else { "" })
    };
    plan.steps.iter().map(line).collect()
}

fn says(plan: &Plan, name: &str, words: &str) -> bool {
    plan.reasons(name).unwrap().iter().any(|reason| reason.contains(words))
}

/// What `--keep selector` stops, each as `outcome name`.
fn stopped(plan: &Plan, selector: &str) -> Vec<String> {
    let ruling = super::Gate { keep: paths(&[selector]), ..Default::default() }.judge(plan).unwrap();
    assert_eq!(ruling.passed, ruling.stopped.is_empty(), "{}", plan.to_text(false));
    ruling.stopped.iter().map(|finding| format!("{} {}", finding.outcome, finding.name)).collect()
}

/// What `--deny operation` stops, each as `outcome name`.
fn denied(plan: &Plan, operation: &str) -> Vec<String> {
    let ruling =
        super::Gate { deny: vec![operation.parse().unwrap()], ..Default::default() }.judge(plan).unwrap();
    ruling.stopped.iter().map(|finding| format!("{} {}", finding.outcome, finding.name)).collect()
}

/// A resource of an export.
fn existing(name: &str, inputs: Json) -> Json {
    json!({"urn": urn(name), "custom": true, "id": format!("{name}-id"), "inputs": inputs, "outputs": inputs})
}

fn and(mut resource: Json, key: &str, value: Json) -> Json {
    resource[key] = value;
    resource
}

fn alias(name: &str) -> Vec<crate::wire::proto::Alias> {
    vec![crate::wire::proto::Alias { alias: Some(crate::wire::proto::alias::Alias::Urn(urn(name))) }]
}
