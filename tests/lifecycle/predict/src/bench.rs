//! How the cost of a plan grows from 1,000 to 10,000 resources.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ProcessTime;
use ferrule_core::planner::Op;
use serde_json::{Value as Json, json};

use crate::Scenario;
use crate::scenario::{Result, deploy};

const LIMIT: f64 = 12.0;
const SMALL: usize = 1_000;
const LARGE: usize = 10_000;
const ROUNDS: usize = 5;

/// The inputs of the resource at a position in a version of the program, or null if it isn't declared.
type Shape = fn(usize, usize) -> Json;

/// Each with the step that every resource, or all but the first, must get.
const SHAPES: [(&str, Op, Shape); 5] = [
    ("independent updates", Op::Update, |_, version| json!({"size": version})),
    ("one delete-first chain", Op::DeleteReplaced, |at, version| match at {
        0 => json!({"key": version}),
        _ => json!({"key": id(at - 1)}),
    }),
    ("a chain, each link deleted first", Op::DeleteReplaced, |at, version| match at {
        0 => json!({"key": version}),
        _ => json!({"key": version, "tag": id(at - 1)}),
    }),
    ("one resource under all others", Op::DeleteReplaced, |at, version| match at {
        0 => json!({"key": version}),
        _ => json!({"key": id(0)}),
    }),
    ("a chain that is removed", Op::Delete, |at, version| match (at, version) {
        (0, _) => json!({}),
        (_, 1) => json!({"key": id(at - 1)}),
        _ => Json::Null,
    }),
];

fn id(at: usize) -> Json {
    json!({"$ref": format!("r{at}.id")})
}

fn scenario(shape: Shape, size: usize) -> Result<Scenario> {
    let program = |version| -> Json {
        let declared = (0..size).map(|at| (at, shape(at, version))).filter(|(_, inputs)| !inputs.is_null());
        declared.map(|(at, inputs)| json!({"name": format!("r{at}"), "inputs": inputs})).collect()
    };
    let provider = json!({"forceNew": ["key"], "deleteBeforeReplace": true});
    Ok(serde_json::from_value(json!({"provider": provider, "before": program(1), "after": program(2)}))?)
}

/// The CPU time of one plan in milliseconds, from the first registration to the text: the least of several rounds.
/// Every round plans `LARGE` resources, in one stack or in several, so that both sizes meet the same caches.
async fn measure(shape: Shape, expected: Op, size: usize) -> Result<f64> {
    let mut stacks = Vec::new();
    for _ in 0..LARGE / size {
        let scenario = scenario(shape, size)?;
        stacks.push((scenario.prepare().await?, scenario.after));
    }
    let mut best = Duration::MAX;
    for _ in 0..ROUNDS {
        let start = ProcessTime::now();
        for ((setup, old), after) in &stacks {
            let (plan, _) = deploy(setup, old.clone(), after).await?;
            black_box(plan.to_text(false));
            if plan.steps.iter().filter(|step| step.op == expected).count() + 1 < size {
                return Err("the plan lacks the steps that were to be measured".into());
            }
        }
        best = best.min(start.elapsed());
    }
    Ok(best.as_secs_f64() * 1e3 / stacks.len() as f64)
}

pub async fn run() -> Result<()> {
    println!(
        "| Planning | 1,000 resources | 10,000 resources | Ratio (at most {LIMIT}) |\n|---|---|---|---|"
    );
    let mut worst: f64 = 0.0;
    for (name, expected, shape) in SHAPES {
        let small = measure(shape, expected, SMALL).await?;
        let large = measure(shape, expected, LARGE).await?;
        println!("| {name} | {small:.1} ms | {large:.1} ms | {:.1} |", large / small);
        worst = worst.max(large / small);
    }
    if worst > LIMIT { Err(format!("planning grew by a factor of {worst:.1}").into()) } else { Ok(()) }
}
