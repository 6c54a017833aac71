//! How the cost of a plan grows with the number of resources.

use std::hint::black_box;
use std::process::{Command, Stdio};

use cpu_time::ProcessTime;
use ferrule_plan::{Op, Report};
use serde_json::{Value as Json, json};

use crate::Scenario;
use crate::scenario::{Result, deploy};

/// The most that ten times the resources should cost.
const GOAL: f64 = 12.0;
/// A growth above this is a regression. The processor's caches alone can cause 20, and a quadratic step tends to 100.
pub const REGRESSION: f64 = 30.0;
const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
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

/// Built one resource at a time. The remains of one large JSON tree would scatter all that the simulator allocates.
fn scenario(shape: Shape, size: usize) -> Result<Scenario> {
    let program = |version| -> serde_json::Result<_> {
        let declared = (0..size).map(|at| (at, shape(at, version))).filter(|(_, inputs)| !inputs.is_null());
        declared
            .map(|(at, inputs)| serde_json::from_value(json!({"name": format!("r{at}"), "inputs": inputs})))
            .collect()
    };
    let provider = json!({"forceNew": ["key"], "deleteBeforeReplace": true});
    Ok(Scenario { provider, before: program(1)?, after: program(2)? })
}

/// The CPU time of one plan in milliseconds, from the simulator's start to the text. As with `--before`, an earlier
/// simulator has made the state and is gone.
async fn measure(shape: usize, size: usize) -> Result<f64> {
    let (_, expected, shape) = *SHAPES.get(shape).ok_or("no such shape")?;
    let scenario = scenario(shape, size)?;
    let (setup, before) = scenario.prepare().await?;
    let start = ProcessTime::now();
    let after = deploy(&setup, before.state.clone(), &scenario.after).await?;
    let report = Report::from(after.plan);
    black_box(report.to_text(false));
    if report.steps.iter().filter(|step| step.op == expected).count() + 1 < size {
        return Err("the plan lacks the steps that were to be measured".into());
    }
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// Each measurement gets a process of its own. In a shared one, its time would depend on the heap that the others
/// have left.
fn measure_apart(shape: usize, size: usize) -> Result<f64> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["bench", &shape.to_string(), &size.to_string()]).stderr(Stdio::inherit());
    Ok(String::from_utf8(command.output()?.stdout)?.trim().parse()?)
}

/// Prints the table and fails on a miss or, given a shape's number and a size, prints one time.
pub async fn run(args: &[String]) -> Result<()> {
    if let [shape, size] = args {
        println!("{}", measure(shape.parse()?, size.parse()?).await?);
        return Ok(());
    }
    println!("| Planning | 1,000 | 10,000 | Growth | 100,000 | Growth |\n|---|---|---|---|---|---|");
    let growth = |ratio: f64| format!("{ratio:.1}×{}", if ratio > GOAL { ", over the goal" } else { "" });
    let mut worst = 0.0_f64;
    for (shape, (name, ..)) in SHAPES.iter().enumerate() {
        let mut best = SIZES.map(|_| f64::INFINITY);
        // The sizes take turns, so that the machine's slow spells reach all alike.
        for _ in 0..ROUNDS {
            for (size, best) in SIZES.into_iter().zip(&mut best) {
                *best = best.min(measure_apart(shape, size)?);
            }
        }
        let [small, large, huge] = best;
        worst = worst.max(large / small).max(huge / large);
        let (first, second) = (growth(large / small), growth(huge / large));
        println!("| {name} | {small:.1} ms | {large:.0} ms | {first} | {huge:.0} ms | {second} |");
    }
    if worst > REGRESSION {
        Err(format!("a regression: a plan grows {worst:.1} times").into())
    } else {
        Ok(())
    }
}
