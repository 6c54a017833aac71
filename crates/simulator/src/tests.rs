//! Tests for what the comparisons with the real engine in tests/lifecycle can't show: reasons, uncertainties and
//! exported states.

mod assertions;
mod destructive;
mod exports;
mod gate;
mod previews;
mod reasons;
mod recorder;
mod uncertainty;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::{Setup, Simulator};
use ferrule_core::monitor::{Monitor, Rpc, call};
use ferrule_core::urn::STACK_TYPE;
use ferrule_core::value::{SECRET, SIGNATURE_KEY, Value};
use ferrule_core::wire::proto::register_resource_request::PropertyDependencies;
use ferrule_core::wire::proto::{RegisterResourceRequest as Request, RegisterResourceResponse};
use ferrule_core::wire::{decode_field, encode};
use ferrule_plan::{AssertionError, Report, State, json};
use ferrule_pulumi::parse_state;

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

fn register(simulator: &Simulator, resources: impl IntoIterator<Item = Declared>) {
    let root = send(
        simulator,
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
        answers.insert(request.name.clone(), send(simulator, request));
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
        self.1 = Arc::new(parse_state(&export.to_string()).unwrap());
        self
    }

    fn run(&self, resources: impl IntoIterator<Item = Declared>) -> (Report, State) {
        let simulator = Simulator::new(&self.0, self.1.clone());
        register(&simulator, resources);
        let (plan, state) = simulator.finish(None);
        (plan.into(), state)
    }

    fn deployed(mut self, resources: impl IntoIterator<Item = Declared>) -> Self {
        self.1 = Arc::new(self.run(resources).1);
        self
    }

    fn plan(&self, resources: impl IntoIterator<Item = Declared>) -> Report {
        self.run(resources).0
    }
}

/// Each step as `op name`, with `?` if it may still be a replacement.
fn outline(plan: &Report) -> Vec<String> {
    let line = |step: &ferrule_plan::Step| {
        format!("{} {}{}", step.op, step.name, if step.may_replace { "?" } else { "" })
    };
    plan.steps.iter().map(line).collect()
}

fn says(plan: &Report, name: &str, words: &str) -> bool {
    plan.reasons(name).unwrap().iter().any(|reason| reason.contains(words))
}

/// Checks the assertion that the testing APIs call `assert_<name>`.
fn check(plan: &Report, name: &str, argument: &str) -> Result<(), AssertionError> {
    let words = Vec::from_iter(name.split(' ').chain([argument]).filter(|it| !it.is_empty()));
    plan.check(words[0], &paths(&words[1..])).unwrap()
}

/// What `--keep selector` stops, each as `outcome name`.
fn stopped(plan: &Report, selector: &str) -> Vec<String> {
    let decision =
        ferrule_plan::Gate { keep: paths(&[selector]), ..Default::default() }.decide(plan).unwrap();
    assert_eq!(decision.passed, decision.stopped.is_empty(), "{}", plan.to_text(false));
    decision.stopped.iter().map(|finding| format!("{} {}", finding.outcome, finding.name)).collect()
}

/// What `--deny operation` stops, each as `outcome name`.
fn denied(plan: &Report, operation: &str) -> Vec<String> {
    let decision = ferrule_plan::Gate { deny: vec![operation.parse().unwrap()], ..Default::default() }
        .decide(plan)
        .unwrap();
    decision.stopped.iter().map(|finding| format!("{} {}", finding.outcome, finding.name)).collect()
}

/// A resource of an export.
fn existing(name: &str, inputs: Json) -> Json {
    json!({"urn": urn(name), "custom": true, "id": format!("{name}-id"), "inputs": inputs, "outputs": inputs})
}

fn and(mut resource: Json, key: &str, value: Json) -> Json {
    resource[key] = value;
    resource
}

fn alias(name: &str) -> Vec<ferrule_core::wire::proto::Alias> {
    vec![ferrule_core::wire::proto::Alias {
        alias: Some(ferrule_core::wire::proto::alias::Alias::Urn(urn(name))),
    }]
}
