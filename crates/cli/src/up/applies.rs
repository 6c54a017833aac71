//! Tells a resource that is declared in an `apply` from one that the program has dropped.
//!
//! A preview skips an `apply` on a value that is about to change, and shows the resources inside as deleted. In a
//! preview that targets only those, the others keep their old outputs, so the `apply` runs.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use ferrule_plan::state::Resource;
use ferrule_plan::{Op, Plan, Step};
use ferrule_process::stderr;
use ferrule_pulumi::{Arguments, Cli, CliError, PreviewOptions, Scope};

/// The steps of each of `missing` that the program declares while the resources that `plan` updates or replaces stay
/// as they are. `arguments` are the user's.
pub fn find_declared(
    cli: &Cli,
    arguments: &Arguments,
    plan: &Plan,
    missing: &[String],
) -> Result<HashMap<String, Vec<Step>>, CliError> {
    if missing.is_empty() || arguments.scope() != Scope::Whole {
        return Ok(HashMap::new());
    }
    let targets = BTreeSet::from_iter(missing.iter().chain(needed_targets(plan)));
    let Some(arguments) =
        arguments.with_targets(targets.iter().copied()).or_else(|| arguments.with_targets(missing))
    else {
        return Ok(HashMap::new());
    };
    stderr::line("info", "checking whether an `apply` declares what the preview shows as deleted");
    let mut cli = cli.clone();
    cli.arguments = arguments;
    // A refresh refuses the targets that are not in the state.
    cli.arguments.preview.push("--refresh=false".to_owned());
    cli.instructions.changing = Some(targets.into_iter().cloned().collect());
    // Also a preview that fails at another resource shows what it has registered until then.
    let targeted = cli.preview(&PreviewOptions::default())?;
    let missing = HashSet::<_>::from_iter(missing);
    let existing = targeted.existing.iter().filter(|it| missing.contains(&it.urn));
    let old_urns =
        HashMap::<_, _>::from_iter(existing.flat_map(|it| [(&it.urn, &it.urn), (&it.new_urn, &it.urn)]));
    let mut declared = HashMap::<_, Vec<_>>::new();
    for step in &targeted.steps {
        let Some(&urn) = old_urns.get(&step.urn) else { continue };
        declared.entry(urn.clone()).or_default().push(Step { urn: urn.clone(), ..step.clone() });
    }
    declared.retain(|_, steps| !steps.iter().any(|it| it.amounts_to(Op::Delete)));
    plan.secrets.add_all(&targeted.secrets);
    Ok(declared)
}

/// The resources that the engine fails to leave out: a new one that a target needs, one whose default provider is
/// replaced, and one that is renamed or no longer refers to another.
fn needed_targets(plan: &Plan) -> impl Iterator<Item = &String> {
    fn referred(resource: &Resource) -> HashSet<&str> {
        let others = resource.dependencies.iter().map(String::as_str).chain([&*resource.parent]);
        others.chain(resource.links().map(|it| it.0)).collect()
    }
    let is_relinked = |(old, new): &(Option<&Arc<Resource>>, &Arc<Resource>)| {
        old.is_none_or(|old| old.urn != new.urn || !referred(old).is_subset(&referred(new)))
    };
    let relinked = plan.versions().into_iter().filter(is_relinked).map(|(_, new)| &new.urn);
    relinked.chain(plan.steps.iter().filter(|it| it.provider_change.is_some()).map(|it| &it.urn))
}
