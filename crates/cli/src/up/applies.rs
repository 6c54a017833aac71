//! Tells a resource that is declared in an `apply` from one that the program has dropped.
//!
//! A preview skips an `apply` on a value that is about to change, and shows the resources inside as deleted. In a
//! preview that targets only those, the others keep their old outputs, so the `apply` runs.

use std::collections::{BTreeSet, HashSet};

use ferrule_plan::{Op, Plan, Step};
use ferrule_process::stderr;
use ferrule_pulumi::{Arguments, Cli, CliError, PreviewOptions, Scope};

/// Those of `missing` that the program declares, and doesn't replace, while the resources that `plan` updates or
/// replaces stay as they are. `arguments` are the user's.
pub fn find_declared(
    cli: &Cli,
    arguments: &Arguments,
    plan: &Plan,
    missing: &[String],
    refreshes: bool,
) -> Result<HashSet<String>, CliError> {
    if missing.is_empty() || arguments.scope() != Scope::Whole {
        return Ok(HashSet::new());
    }
    // The engine can't leave out a new resource that a target needs, or one whose default provider is replaced.
    let needed = plan.steps.iter().filter(|it| it.op == Op::Create || it.provider_change.is_some());
    let targets = BTreeSet::from_iter(missing.iter().chain(needed.map(|it| &it.urn)));
    let Some(arguments) =
        arguments.with_targets(targets.iter().copied()).or_else(|| arguments.with_targets(missing))
    else {
        return Ok(HashSet::new());
    };
    stderr::line("info", "checking whether an `apply` declares what the preview shows as deleted");
    let mut cli = cli.clone();
    cli.arguments = arguments;
    cli.instructions.changing = Some(targets.into_iter().cloned().collect());
    // Also a preview that fails at another resource shows what it has registered until then.
    let targeted = cli.preview(&PreviewOptions { refreshes, ..PreviewOptions::default() })?;
    let is_harmless = |it: &&Step| matches!(it.op, Op::Same | Op::Update) && it.loses.is_empty();
    let (harmless, others): (Vec<_>, Vec<_>) = targeted.steps.iter().partition(is_harmless);
    let [harmless, others] =
        [harmless, others].map(|steps| HashSet::<_>::from_iter(steps.into_iter().map(|it| &it.urn)));
    let missing = HashSet::<_>::from_iter(missing);
    let staying =
        targeted.existing.iter().filter(|it| harmless.contains(&it.new_urn) && !others.contains(&it.new_urn));
    Ok(staying.map(|it| &it.urn).filter(|urn| missing.contains(urn)).cloned().collect())
}
