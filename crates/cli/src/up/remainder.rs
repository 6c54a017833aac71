//! Previews what remains after a stopped round, so that all the rounds together do what one `pulumi up` would.

use std::collections::{BTreeSet, HashMap, HashSet};

use ferrule_core::selector::is_protectable;
use ferrule_core::urn::{has_default_name, name_of, split_provider_reference};
use ferrule_plan::state::Resource;
use ferrule_plan::{Failure, FailureKind, Op, Plan, Step};
use ferrule_pulumi::{Arguments, Cli, CliError, Deployed, PreviewOptions, Scope, Violation};

use super::progress::Progress;

/// What the stopped rounds have shown.
pub struct Remainder {
    /// The user's arguments, and those that hold for every later round.
    pub arguments: Arguments,
    /// What the engine refused in the previous round.
    pub violations: Vec<(String, Violation)>,
    /// The resources that the program is known to declare, as by registering them in a deployment.
    pub declared: HashSet<String>,
    /// The resources that later rounds leave out.
    excluded: BTreeSet<String>,
    /// By reference to a provider that a preview has replaced: whether its resources must be replaced too.
    old_providers: HashMap<String, bool>,
}

impl Remainder {
    pub fn new(arguments: Arguments) -> Self {
        Self {
            arguments,
            violations: Vec::new(),
            declared: HashSet::new(),
            excluded: BTreeSet::new(),
            old_providers: HashMap::new(),
        }
    }

    /// Takes note of a round that has deployed part of `plan`.
    pub fn add(&mut self, deployed: Deployed, plan: &Plan, progress: &Progress) {
        let gone = progress.urns_with(&[Op::Delete, Op::Discard]);
        self.declared.extend(deployed.seen.into_iter().filter(|urn| !gone.contains(urn)));
        self.declared.extend(deployed.violations.iter().map(|it| it.0.clone()));
        self.violations = deployed.violations;
        for (step, change) in plan.steps.iter().filter_map(|it| Some((it, it.provider_change.as_ref()?))) {
            if change.replaces || is_staying(step) && !step.may_replace && !change.is_done {
                *self.old_providers.entry(change.old.clone()).or_default() |= change.replaces;
            }
        }
        // The first round has saved its refresh, and the engine fails another while an old provider awaits deletion.
        if progress.rounds == 1 && !self.arguments.runs_program() {
            self.arguments.preview.push("--refresh=false".to_owned());
        }
    }

    /// Previews, and does so again if the earlier rounds tell more about the deployment than that preview shows. It
    /// leaves `cli` with the arguments for that deployment.
    pub fn preview(
        &mut self,
        cli: &mut Cli,
        options: &PreviewOptions<'_>,
        progress: &Progress,
    ) -> Result<Plan, CliError> {
        cli.arguments = self.arguments_with(&[]);
        cli.instructions.changing = None;
        let mut plan = cli.preview(options)?;
        if plan.error.is_some() || progress.rounds == 0 {
            return Ok(plan);
        }
        let owed = match self.owed_replacements(&plan, progress) {
            Ok(owed) => owed,
            Err(failure) => {
                plan.error = Some(failure);
                return Ok(plan);
            }
        };
        // A declared resource that the preview lacks is in an `apply` that didn't run.
        let shown = HashSet::<_>::from_iter(plan.after.iter().map(|it| &it.urn));
        let is_missed = |urn: &String| is_protectable(urn) && !urn.is_empty() && !shown.contains(urn);
        let has_missed = self.declared.iter().any(is_missed);
        let has_excluded = self.exclude_repeats(cli, &plan, progress, has_missed)?;
        if !has_excluded && !has_missed && owed.is_empty() {
            return Ok(plan);
        }
        cli.arguments = self.arguments_with(&owed);
        if !owed.is_empty() {
            plan = cli.preview(options)?;
            if plan.error.is_some() || !has_missed {
                return Ok(plan);
            }
        }
        let is_settled = |step: &Step| match step.op {
            Op::Same | Op::Read => true,
            Op::Delete => {
                self.declared.contains(&step.urn) && self.violations.iter().all(|it| it.0 != step.urn)
            }
            _ => self.excluded.contains(&step.urn),
        };
        cli.instructions.changing =
            Some(plan.steps.iter().filter(|it| !is_settled(it)).map(|it| it.urn.clone()).collect());
        cli.preview(options)
    }

    fn arguments_with(&self, replaced: &[String]) -> Arguments {
        let mut arguments = self.arguments.clone();
        arguments.preview.extend(self.excluded.iter().map(|urn| format!("--exclude={urn}")));
        arguments.preview.extend(replaced.iter().map(|urn| format!("--replace={urn}")));
        arguments
    }

    /// Leaves out from now on the resources that an earlier round has deployed and that would change again, as with a
    /// timestamp. Each resource then changes once, as under `pulumi up`. Returns whether there are any.
    ///
    /// The engine doesn't delete the old copy of a resource that is left out. So one that has such a copy is rather
    /// updated again, unless that may be why the preview `has_missed` an `apply`.
    fn exclude_repeats(
        &mut self,
        cli: &Cli,
        plan: &Plan,
        progress: &Progress,
        has_missed: bool,
    ) -> Result<bool, CliError> {
        let deployed = progress.urns_with(&[Op::Create, Op::Update, Op::CreateReplacement, Op::Import]);
        let is_needless = |step: &&Step| match step.op {
            Op::Update => has_missed || !progress.old_copies.contains(&step.urn),
            op => op == Op::Replace,
        };
        let again = plan.steps.iter().filter(is_needless).map(|it| &it.urn);
        let again = Vec::from_iter(
            again.filter(|urn| deployed.contains(*urn) && is_protectable(urn) && is_literal(urn)),
        );
        if again.is_empty() || self.arguments.scope() != Scope::Whole || !cli.has_flag("--exclude")? {
            return Ok(false);
        }
        self.excluded.extend(again.into_iter().cloned());
        Ok(true)
    }

    /// The resources that `plan` leaves in place, although an earlier round has replaced their provider, or a resource
    /// in their `replaceWith` or `deletedWith`. The engine follows those links only within one deployment.
    fn owed_replacements(&self, plan: &Plan, progress: &Progress) -> Result<Vec<String>, Failure> {
        let replaced = progress.urns_with(&[Op::CreateReplacement]);
        let new = progress.urns_with(&[Op::Create, Op::CreateReplacement, Op::Import]);
        let follows = |it: &&Resource| it.replacement_sources().any(|(urn, _)| replaced.contains(urn));
        let followers =
            HashSet::<_>::from_iter(plan.after.iter().map(|it| &**it).filter(follows).map(|it| &it.urn));
        let mut owed = Vec::new();
        for step in plan.steps.iter().filter(|it| is_staying(it) && !new.contains(&it.urn)) {
            let old_provider = step.provider_change.as_ref().filter(|it| it.is_done).map(|it| &it.old);
            match followers.contains(&step.urn).then_some(true).or(self.needs_replacement(old_provider)) {
                Some(false) => {}
                Some(true) if is_literal(&step.urn) => owed.push(step.urn.clone()),
                _ => return Err(unclear(step)),
            }
        }
        Ok(owed)
    }

    /// Whether a resource that still has this old provider must be replaced, if that is known.
    fn needs_replacement(&self, old_provider: Option<&String>) -> Option<bool> {
        let Some(reference) = old_provider else { return Some(false) };
        // A default provider has no options, so only a configuration that can't manage the old resources replaces it.
        let is_default = split_provider_reference(reference).is_some_and(|(urn, _)| has_default_name(urn));
        self.old_providers.get(reference).copied().or(is_default.then_some(true))
    }
}

fn is_staying(step: &Step) -> bool {
    matches!(step.op, Op::Same | Op::Update)
}

/// The CLI's flags take a `*` for any text.
fn is_literal(urn: &str) -> bool {
    !urn.contains('*')
}

fn unclear(step: &Step) -> Failure {
    let message = format!(
        "`{}` may have to be replaced, since its provider or a resource that it follows has been, and the engine no \
         longer sees that. If it must, deploy again with `-- --replace` and its URN",
        name_of(&step.urn)
    );
    Failure { urn: Some(step.urn.clone()), ..Failure::new(FailureKind::Refused, message) }
}
