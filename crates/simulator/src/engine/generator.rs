//! Decides the steps of each resource that the program registers.

use ferrule_core::diagnostic::Diagnostic;
use ferrule_core::path::PropertyPath;
use ferrule_plan::Op;
use ferrule_plan::diff::{self, ignore};
use ferrule_plan::risk_graph::{ANYTHING, Risk, RiskGraph};
use ferrule_plan::state::{Existence, Link, Resource, defaults};
use ferrule_plan::uncertainty::Route;

use super::cascade::delete_dependents;
use super::compare::compare_versions;
use super::comparison::Comparison;
use super::deletes::delete;
use super::functions::read_again;
use super::new_resources::Outcome;
use super::plugin_diff::PluginDiffs;
use super::remote::{assess_children, lacks_inputs};
use super::stack::Stack;
use super::step_list::StepList;
use crate::messages::{Result, failures, reasons, uncertainties};
use crate::providers::fake::FakeProvider;

/// Decides the steps of each resource, and collects them with the risks that they carry.
#[derive(Default)]
pub struct StepGenerator {
    pub steps: StepList,
    pub risks: RiskGraph,
    pub plugins: PluginDiffs,
    pub diagnostics: Vec<Diagnostic>,
    provider: FakeProvider,
}

impl StepGenerator {
    pub fn new(stack: &Stack) -> Self {
        let (plugins, provider) = (PluginDiffs::new(&stack.context), FakeProvider::new(&stack.old.state));
        Self { plugins, provider, ..Self::default() }
    }

    /// Adds a resource's steps, and gives it its id and outputs. `position` is that of its old version, if it has one.
    pub fn take_steps(
        &mut self,
        stack: &mut Stack,
        position: Option<usize>,
        new: &mut Resource,
    ) -> Result<Outcome> {
        // A clone, so that the original's values stay packed.
        let old = position.map(|position| Resource::clone(&stack.old[position]));
        let adopted = |old: &Resource| {
            !old.external && new.import_id == *if old.import_id.is_empty() { &old.id } else { &old.import_id }
        };
        if !may_delete_first(stack, new) {
            self.risks.note_creates_first(&new.urn);
        }
        Ok(match position.zip(old.as_ref()) {
            _ if new.external => self.read(stack, position, new),
            _ if new.custom && !new.import_id.is_empty() && !old.as_ref().is_some_and(adopted) => {
                self.import(stack, position, new)
            }
            None => {
                self.provider.create(new);
                self.steps.push_all(stack, &[Op::Create], new, vec![reasons::CREATED.to_owned()]);
                Outcome { created: true, ..Outcome::default() }
            }
            Some((position, _)) if stack.old.take_deleted(&new.urn) => {
                let cause = stack.old.slots[position]
                    .cascade_step
                    .and_then(|at| self.steps.list.get(at)?.reasons.first());
                let reasons = cause.cloned().into_iter().collect();
                self.provider.create(new);
                self.steps.push_all(stack, &[Op::Replace, Op::CreateReplacement], new, reasons);
                Outcome { replaced: true, ..Outcome::default() }
            }
            Some((position, old)) if old.external => {
                self.provider.create(new);
                let reasons = vec![reasons::NOW_MANAGED.to_owned()];
                self.supersede(stack, position, Op::CreateReplacement, new, reasons);
                Outcome { created: true, ..Outcome::default() }
            }
            Some((position, old)) => self.update_or_replace(stack, position, old, new)?,
        })
    }

    fn read(&mut self, stack: &mut Stack, position: Option<usize>, new: &mut Resource) -> Outcome {
        let old = position.map(|position| stack.old[position].clone());
        let is_same = old.as_ref().is_some_and(|old| old.id == new.id);
        let mut outcome = Outcome { created: !is_same, ..Outcome::default() };
        new.outputs = new.inputs.clone();
        match position.zip(old.as_deref()) {
            Some((position, old)) if !is_same && !old.external => {
                let reasons = vec![reasons::READ_INSTEAD.to_owned()];
                self.supersede(stack, position, Op::ReadReplacement, new, reasons);
                outcome.replaced = true;
            }
            _ => self.steps.push_all(stack, &[Op::Read], new, Vec::new()),
        }
        if let Some(old) = old {
            read_again(stack, &mut self.risks, &old, new);
        }
        outcome
    }

    fn import(&mut self, stack: &mut Stack, position: Option<usize>, new: &mut Resource) -> Outcome {
        new.id.clone_from(&new.import_id);
        new.outputs = new.inputs.clone();
        let mut reasons = vec![reasons::IMPORTED.to_owned(), uncertainties::unread_import().to_string()];
        match position.filter(|_| !stack.old.is_deleted(&new.urn)) {
            Some(position) => {
                reasons.insert(0, reasons::IMPORTED_INSTEAD.to_owned());
                self.supersede(stack, position, Op::ImportReplacement, new, reasons);
            }
            None => self.steps.push_all(stack, &[Op::Import], new, reasons),
        }
        Outcome { created: true, ..Outcome::default() }
    }

    /// Plans a resource that is in the old state.
    fn update_or_replace(
        &mut self,
        stack: &mut Stack,
        position: usize,
        old: &Resource,
        new: &mut Resource,
    ) -> Result<Outcome> {
        let mut wanted = (*new.inputs).clone();
        defaults::carry(&old.inputs, &mut wanted);
        let mut inputs = wanted.clone();
        let missed = ignore::restore(&new.ignore_changes, &old.inputs, &mut inputs);
        let ignored = ignore::overridden(&inputs, &wanted);

        let compared = if lacks_inputs(stack, old, new) { &*old.inputs } else { &inputs };
        let existence = stack.old.slots[position].existence;
        let mut comparison = compare_versions(stack, &mut self.plugins, old, existence, new, compared)?;
        let mut reasons = Vec::from_iter((old.urn != new.urn).then(|| reasons::renamed(&old.urn)));
        if !comparison.causes.is_empty() {
            reasons.extend(reasons::summarize(std::mem::take(&mut comparison.causes)));
            reasons.extend(reasons::summarize(
                ignored.iter().filter(|_| new.custom).map(|it| reasons::replacement_takes(it)),
            ));
            // If an unknown turns out to be the old value, the resource stays, and so do its ignored values.
            if !ignored.is_empty() && (comparison.has_unknown_change || new.trigger.contains_unknown()) {
                self.risks.raise(&new.urn, Risk::Inputs);
            }
            self.replace(stack, position, new, reasons, &comparison)?;
            return Ok(Outcome { replaced: true, ..Outcome::default() });
        }

        assess_children(stack, old, new, &mut comparison);
        reasons.extend(reasons::summarize(comparison.details));
        reasons.extend(reasons::summarize(ignored.iter().map(|place| reasons::ignored(place))));
        reasons.extend(missed.iter().map(|place| reasons::not_followed(place)));
        for (uncertainty, risk) in comparison.uncertainties {
            self.risks.add_uncertainty(&new.urn, risk, uncertainty);
        }

        new.id.clone_from(&old.id);
        new.has_views = old.has_views;
        new.refreshes = old.refreshes;
        new.maybe_generated =
            old.maybe_generated.iter().filter(|key| !new.inputs.contains_key(key)).cloned().collect();
        new.keeps_ignored = missed.is_empty();
        let mut stale = false;
        if new.custom {
            let exposed = ignore::exposed_secrets(&new.ignore_changes, &inputs, &wanted);
            self.diagnostics.extend(exposed.iter().map(|place| reasons::ignored_secret(&new.urn, place)));
            if !comparison.changed && diff::compare(&old.inputs, &inputs, false).is_empty() {
                new.recorded.clone_from(&old.recorded);
            }
            // The provider's new values for these inputs aren't known, so they don't become outputs.
            inputs.retain(|key, _| !comparison.changed_by_provider.contains(key));
            new.inputs = inputs.into();
            new.outputs = old.outputs.clone();
            stale = comparison.changed && FakeProvider::update(old, new);
        } else {
            // The engine records a component's top-level inputs as the program gave them, ignored or not.
            let nested = |text: &&String| PropertyPath::parse(text).is_ok_and(|path| path.0.len() > 1);
            ignore::restore(new.ignore_changes.iter().filter(nested), &old.inputs, &mut new.inputs);
            if new.remote && !comparison.changed {
                new.outputs = old.outputs.clone();
            }
        }
        if comparison.changed {
            self.risks.raise(&new.urn, Risk::Outputs);
        }
        if stale {
            self.risks.raise(ANYTHING, Risk::Inputs);
        }
        let at = self.steps.list.len();
        self.steps.push_all(stack, &[if comparison.changed { Op::Update } else { Op::Same }], new, reasons);
        stack.old.slots[position].kept_step = (at < self.steps.list.len()).then_some(at);
        let has_unknown_change = comparison.has_unknown_change || new.remote && comparison.changed;
        Ok(Outcome { has_unknown_change, stale, updated: comparison.changed, ..Outcome::default() })
    }

    fn replace(
        &mut self,
        stack: &mut Stack,
        position: usize,
        new: &mut Resource,
        mut reasons: Vec<String>,
        comparison: &Comparison,
    ) -> Result<()> {
        let old = stack.old[position].clone();
        if new.protect && old.protect && !stack.setup.ignores_protect {
            return Err(failures::protected_replace(&new.urn, &reasons.join("; ")));
        }
        if !new.import_id.is_empty() {
            return Err(failures::imported_replace(&new.urn, &reasons.join("; ")));
        }
        reasons.extend((new.protect && !old.protect).then(|| reasons::NOT_PROTECTED.to_owned()));
        reasons.extend(
            (new.retain_on_delete && !old.retain_on_delete).then(|| reasons::NOT_RETAINED.to_owned()),
        );
        let is_answered = comparison.order_is_known && !comparison.provider_deletes_first;
        if is_answered && new.delete_first.is_none() && !repeats_name(stack, new) {
            // The plugin's answer holds only for the inputs that it was given.
            let route = Route::Link(Link::Provider);
            self.risks.connect(&new.urn, Risk::Inputs, &new.urn, Risk::DeletedFirst, route);
        } else if may_delete_first(stack, new) {
            self.risks.raise(&new.urn, Risk::DeletedFirst);
        }
        if new.remote {
            self.risks.raise(&new.urn, Risk::Replaced);
        }
        let why_first = match new.delete_first {
            Some(true) => Some(reasons::FIRST_BY_OPTION),
            _ if repeats_name(stack, new) => Some(reasons::FIRST_BY_NAMING),
            None if comparison.provider_deletes_first => Some(reasons::FIRST_BY_PROVIDER),
            _ => None,
        };
        let is_deleted = stack.old.slots[position].existence == Existence::PendingReplacement;
        if let Some(why_first) = why_first {
            reasons.push(why_first.to_owned());
            delete_dependents(stack, &mut self.steps, &mut self.plugins, position, &new.urn)?;
            if !is_deleted {
                delete(stack, &mut self.steps, position, Op::DeleteReplaced, reasons.clone())?;
            }
        } else if !is_deleted {
            let is_undecided = new.delete_first.is_none() && new.custom && !is_answered;
            if is_undecided && stack.rule(new).is_none() {
                reasons.push(uncertainties::may_go_first(new.type_token()).to_string());
            }
            self.provider.create(new);
            self.supersede(stack, position, Op::CreateReplacement, new, reasons);
            return Ok(());
        }
        self.provider.create(new);
        self.steps.push_all(stack, &[Op::Replace, Op::CreateReplacement], new, reasons);
        Ok(())
    }

    /// Adds the steps of a create-first replacement. The old resource is deleted at the end of the deployment.
    fn supersede(
        &mut self,
        stack: &mut Stack,
        position: usize,
        op: Op,
        new: &Resource,
        reasons: Vec<String>,
    ) {
        self.steps.push_all(stack, &[op, Op::Replace], new, reasons.clone());
        let slot = &mut stack.old.slots[position];
        slot.gone = slot.existence == Existence::PendingReplacement;
        (slot.existence, slot.reasons) = (Existence::PendingDelete, reasons);
    }
}

fn may_delete_first(stack: &Stack, resource: &Resource) -> bool {
    let asked = || stack.rule(resource).is_none_or(|rule| rule.delete_before_replace);
    repeats_name(stack, resource) || resource.delete_first.unwrap_or_else(|| resource.custom && asked())
}

fn repeats_name(stack: &Stack, resource: &Resource) -> bool {
    resource.custom && stack.settings.repeats_name(resource.type_token())
}
