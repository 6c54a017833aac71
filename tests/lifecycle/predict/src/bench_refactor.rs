//! How the cost of finding the moves grows with the number of renamed resources.

use cpu_time::ProcessTime;
use ferrule_core::moves::Moves;
use ferrule_plan::refactor::Proposal;
use serde_json::{Value as Json, json};

use crate::Scenario;
use crate::bench::REGRESSION;
use crate::scenario::{Result, deploy};

const SIZES: [usize; 3] = [500, 5_000, 50_000];
const ROUNDS: usize = 5;
/// The most milliseconds that 5,000 resources may take.
const LIMIT: f64 = 1_000.0;

/// The resource at a position in a version of the program, without its name. `prefix` starts each name there.
type Shape = fn(at: usize, prefix: &str) -> Json;

/// Each with the number of moves that five resources need.
const SHAPES: [(&str, usize, Shape); 5] = [
    ("renamed", 5, |at, _| json!({"inputs": {"label": at, "size": 1, "tags": {"team": "shop"}}})),
    (
        "renamed and edited",
        5,
        |at, prefix| json!({"inputs": {"label": at, "size": 1, "tags": {"team": prefix}}}),
    ),
    ("a chain of twins", 5, |at, prefix| match at {
        0 => json!({"inputs": {"label": 0}}),
        _ => json!({"inputs": {"key": {"$ref": format!("{prefix}{}.id", at - 1)}}}),
    }),
    ("components with four edited children", 1, |at, prefix| {
        match (at % 5, format!("{prefix}{}", at - at % 5)) {
            (0, _) => json!({"type": "app:index:Group", "custom": false}),
            (child, parent) => json!({
                "name": format!("{parent}-{child}"),
                "parent": parent,
                "inputs": {"label": at, "size": 1, "tags": {"team": prefix}},
            }),
        }
    }),
    ("twins that nothing tells apart", 0, |_, _| json!({"inputs": {"size": 1}})),
];

/// The least CPU time in milliseconds from a plan to its moves.
async fn measure(shape: Shape, size: usize, moves: usize) -> Result<f64> {
    let program = |prefix: &str| {
        let declared = (0..size).map(|at| {
            let mut resource = shape(at, prefix);
            if resource["name"].is_null() {
                resource["name"] = format!("{prefix}{at}").into();
            }
            serde_json::from_value(resource)
        });
        declared.collect::<serde_json::Result<_>>()
    };
    let scenario =
        Scenario { provider: json!({"forceNew": ["key"]}), before: program("old")?, after: program("new")? };
    let (setup, before) = scenario.prepare().await?;
    let plan = deploy(&setup, before.state, &scenario.after).await?.plan;
    let mut least = f64::INFINITY;
    for _ in 0..ROUNDS {
        let start = ProcessTime::now();
        let found = Proposal::new(&plan, Moves::default()).added.len();
        least = least.min(start.elapsed().as_secs_f64() * 1e3);
        if found != moves {
            return Err(format!("{found} moves were found, where {moves} are needed").into());
        }
    }
    Ok(least)
}

/// Prints the table, and fails on a regression.
pub async fn run() -> Result<()> {
    println!("| Matching | 500 | 5,000 | Growth | 50,000 | Growth |\n|---|---|---|---|---|---|");
    let mut regressions = Vec::new();
    for (name, moves, shape) in SHAPES {
        let mut times = [0.0; SIZES.len()];
        for (size, time) in SIZES.into_iter().zip(&mut times) {
            *time = measure(shape, size, size / 5 * moves).await?;
        }
        let [small, large, huge] = times;
        let (first, second) = (large / small, huge / large);
        println!("| {name} | {small:.1} ms | {large:.0} ms | {first:.1}× | {huge:.0} ms | {second:.1}× |");
        regressions.extend((large > LIMIT || first.max(second) > REGRESSION).then_some(name));
    }
    if regressions.is_empty() {
        Ok(())
    } else {
        Err(format!("regressions: {}", regressions.join(", ")).into())
    }
}
