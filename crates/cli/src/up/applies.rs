//! Tells a resource that is declared in an `apply` from one that the program has dropped.
//!
//! A preview skips an `apply` on a value that is about to change, and shows the resources inside as deleted. In a
//! preview that targets only those, every other resource keeps its old outputs, so the `apply` runs.

use std::collections::HashSet;

use ferrule_plan::Op;
use ferrule_process::stderr;
use ferrule_pulumi::{Arguments, Cli, CliError, PreviewOptions, Scope};

/// Those of `urns` that the program declares, and doesn't replace, while nothing else changes. `arguments` are the
/// user's. If that preview can't be had, there are none.
pub fn find_declared(
    cli: &Cli,
    arguments: &Arguments,
    urns: &[String],
    refreshes: bool,
) -> Result<HashSet<String>, CliError> {
    if urns.is_empty() || arguments.scope() != Scope::Whole {
        return Ok(HashSet::new());
    }
    stderr::line("info", "checking whether an `apply` declares what the preview shows as deleted");
    let mut cli = cli.clone();
    cli.arguments = arguments.clone();
    cli.arguments.preview.extend(urns.iter().map(|urn| format!("--target={urn}")));
    cli.instructions.changing = Some(urns.iter().cloned().collect());
    let plan = cli.preview(&PreviewOptions { refreshes, ..PreviewOptions::default() })?;
    if plan.error.is_some() {
        return Ok(HashSet::new());
    }
    let at_risk =
        plan.steps.iter().filter(|it| !matches!(it.op, Op::Same | Op::Update) || !it.loses.is_empty());
    let at_risk = HashSet::<_>::from_iter(at_risk.map(|it| &it.urn));
    let asked = HashSet::<_>::from_iter(urns);
    let staying =
        plan.existing.iter().filter(|it| !at_risk.contains(&it.urn) && !at_risk.contains(&it.new_urn));
    Ok(staying.filter(|it| asked.contains(&it.urn)).map(|it| it.urn.clone()).collect())
}
