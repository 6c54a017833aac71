//! Reads a JSON list of scenarios and prints what the simulator expects of each. With `bench`, times the simulator,
//! and with `bench-refactor` the matcher.

mod bench;
mod bench_refactor;
mod scenario;

use std::sync::Arc;

use ferrule_core::value::{Properties, Value};
use ferrule_plan::Op;
use ferrule_plan::state::{Existence, Resource};
use ferrule_simulator::Setup;
use scenario::{Declared, Result, Run, THING, deploy};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

#[derive(Deserialize)]
struct Scenario {
    provider: Json,
    before: Vec<Declared>,
    after: Vec<Declared>,
}

impl Scenario {
    /// The simulator's setup, and the run of `before`.
    async fn prepare(&self) -> Result<(Setup, Run)> {
        let setup =
            Setup { rules: serde_json::from_value(json!({THING: self.provider}))?, ..Setup::default() };
        let before = deploy(&setup, Arc::default(), &self.before).await?;
        Ok((setup, before))
    }

    async fn predict(&self) -> Result<Json> {
        let (setup, Run { state: old, .. }) = self.prepare().await?;
        let Run { plan, state: new, .. } = deploy(&setup, old.clone(), &self.after).await?;
        let steps = plan.steps.iter().map(|step| {
            let (call, state) = match step.op {
                Op::Delete | Op::DeleteReplaced => ("Delete", &old),
                Op::Update => ("Update", &new),
                _ => ("Create", &new),
            };
            let resource = state.iter().find(|it| it.urn == step.urn).filter(|_| step.reaches_provider);
            let call = resource.map(|resource| {
                let mut call = json!({"call": call, "name": step.name, "id": resource.id});
                if call["call"] != "Delete" {
                    call["inputs"] = spelled(&resource.inputs);
                }
                call
            });
            json!({"op": step.op, "name": step.name, "batch": step.batch, "call": call, "reasons": step.reasons})
        });
        let live = || new.iter().skip(1).filter(|resource| resource.existence == Existence::Live);
        let by_name = |resource: &Resource, json| (resource.name().to_owned(), json);
        Ok(json!({
            "steps": steps.collect::<Vec<_>>(),
            "inputs": Map::from_iter(live().map(|it| by_name(it, spelled(&it.inputs)))),
            "ids": Map::from_iter(live().filter(|it| !it.id.is_empty()).map(|it| by_name(it, json!(it.id)))),
            "error": plan.error,
        }))
    }
}

/// Inputs as scenarios write them, with their secrets.
fn spelled(fields: &Properties) -> Json {
    fn value(it: &Value) -> Json {
        match it {
            Value::Secret(inner) => json!({"$secret": value(inner)}),
            Value::Map(fields) => spelled(fields),
            Value::List(items) => items.iter().map(value).collect(),
            scalar => json!(scalar),
        }
    }
    Json::Object(fields.iter().map(|(key, it)| (key.clone(), value(it))).collect())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args = Vec::from_iter(std::env::args().skip(1));
    match args.first().map(String::as_str) {
        Some("bench") => return bench::run(&args[1..]).await,
        Some("bench-refactor") => return bench_refactor::run().await,
        _ => {}
    }
    let mut predictions = Vec::new();
    for scenario in serde_json::from_reader::<_, Vec<Scenario>>(std::io::stdin().lock())? {
        predictions.push(scenario.predict().await?);
    }
    println!("{}", Json::Array(predictions));
    Ok(())
}
