//! The steps of one resource that the program registers.

use ferrule_core::path::PropertyPath;
use ferrule_plan::diff::{self, ChangeKind, ignore};
use ferrule_plan::risk_graph::{ANYTHING, Risk};
use ferrule_plan::state::{Existence, Link, Resource, defaults};
use ferrule_plan::uncertainty::Route;
use ferrule_plan::{Failure, Op};

use super::deployment::{Deployment, Outcome};
use super::verdict::Comparison;
use crate::messages::{failures, reasons, uncertainties};
use crate::providers::fake::FakeProvider;

impl Deployment {
    /// `position` is that of its old self, if it has one.
    pub(crate) fn take_steps(
        &mut self,
        position: Option<usize>,
        new: &mut Resource,
    ) -> Result<Outcome, Failure> {
        // A copy, so that its values are unpacked only for now.
        let old = position.map(|position| Resource::clone(&self.old.resources[position]));
        let adopted = |old: &Resource| {
            !old.external && new.import_id == *if old.import_id.is_empty() { &old.id } else { &old.import_id }
        };
        if !self.may_delete_first(new) {
            self.risks.note_creates_first(&new.urn);
        }
        Ok(match position.zip(old.as_ref()) {
            _ if new.external => self.read(position, new),
            _ if new.custom && !new.import_id.is_empty() && !old.as_ref().is_some_and(adopted) => {
                self.import(position, new)
            }
            None => {
                self.provider.create(new);
                self.push_all(&[Op::Create], new, vec![reasons::CREATED.to_owned()]);
                Outcome { created: true, ..Outcome::default() }
            }
            Some((position, _)) if self.comes_back(&new.urn) => {
                let cause =
                    self.slots[position].cascade_step.and_then(|at| self.steps.get(at)?.reasons.first());
                let reasons = cause.cloned().into_iter().collect();
                self.provider.create(new);
                self.push_all(&[Op::Replace, Op::CreateReplacement], new, reasons);
                Outcome { replaced: true, ..Outcome::default() }
            }
            Some((position, old)) if old.external => {
                self.provider.create(new);
                self.supersede(position, Op::CreateReplacement, new, vec![reasons::NOW_MANAGED.to_owned()]);
                Outcome { created: true, ..Outcome::default() }
            }
            Some((position, old)) => self.revisit(position, old, new)?,
        })
    }

    fn may_delete_first(&self, resource: &Resource) -> bool {
        let asked =
            || self.setup.rules.get(resource.type_token()).is_none_or(|rule| rule.delete_before_replace);
        self.repeats_name(resource) || resource.delete_first.unwrap_or_else(|| resource.custom && asked())
    }

    fn repeats_name(&self, resource: &Resource) -> bool {
        resource.custom && self.settings.repeats_name(resource.type_token())
    }

    fn read(&mut self, position: Option<usize>, new: &mut Resource) -> Outcome {
        let old = position.map(|position| self.old.resources[position].clone());
        let is_same = old.as_ref().is_some_and(|old| old.id == new.id);
        let mut outcome = Outcome { created: !is_same, ..Outcome::default() };
        new.outputs = new.inputs.clone();
        match position.zip(old.as_deref()) {
            Some((position, old)) if !is_same && !old.external => {
                self.supersede(position, Op::ReadReplacement, new, vec![reasons::READ_INSTEAD.to_owned()]);
                outcome.replaced = true;
            }
            _ => self.push_all(&[Op::Read], new, Vec::new()),
        }
        if let Some(old) = old {
            self.reread(&old, new);
        }
        outcome
    }

    fn import(&mut self, position: Option<usize>, new: &mut Resource) -> Outcome {
        new.id.clone_from(&new.import_id);
        new.outputs = new.inputs.clone();
        let mut reasons = vec![reasons::IMPORTED.to_owned(), uncertainties::unread_import().to_string()];
        match position.filter(|_| !self.is_deleted(&new.urn)) {
            Some(position) => {
                reasons.insert(0, reasons::IMPORTED_INSTEAD.to_owned());
                self.supersede(position, Op::ImportReplacement, new, reasons);
            }
            None => self.push_all(&[Op::Import], new, reasons),
        }
        Outcome { created: true, ..Outcome::default() }
    }

    /// Plans a resource that is in the old state.
    fn revisit(&mut self, position: usize, old: &Resource, new: &mut Resource) -> Result<Outcome, Failure> {
        let mut wanted = (*new.inputs).clone();
        defaults::carry(&old.inputs, &mut wanted);
        let mut inputs = wanted.clone();
        let missed = ignore::restore(&new.ignore_changes, &old.inputs, &mut inputs);
        let ignored = diff::compare(&inputs, &wanted, false).into_iter();
        let ignored = ignored
            .filter(|it| !matches!(it.kind, ChangeKind::NewUnknown { both: true } | ChangeKind::Contents));
        let ignored: Vec<String> = ignored.map(|it| it.place()).collect();

        let compared = if self.lacks_inputs(old, new) { &*old.inputs } else { &inputs };
        let mut comparison = self.judge(old, self.slots[position].existence, new, compared)?;
        let mut reasons = Vec::from_iter((old.urn != new.urn).then(|| reasons::renamed(&old.urn)));
        if !comparison.causes.is_empty() {
            reasons.extend(reasons::summarize(std::mem::take(&mut comparison.causes)));
            reasons.extend(reasons::summarize(
                ignored.iter().filter(|_| new.custom).map(|it| reasons::successor_takes(it)),
            ));
            // If an unknown turns out to be the old value, the resource stays, and so do its ignored values.
            if !ignored.is_empty() && (comparison.unsettled || new.trigger.contains_unknown()) {
                self.risks.raise(&new.urn, Risk::Inputs);
            }
            self.replace(position, new, reasons, &comparison)?;
            return Ok(Outcome { replaced: true, ..Outcome::default() });
        }

        self.doubt_children(old, new, &mut comparison);
        reasons.extend(reasons::summarize(comparison.details));
        reasons.extend(reasons::summarize(ignored.iter().map(|place| reasons::ignored(place))));
        reasons.extend(missed.iter().map(|place| reasons::not_followed(place)));
        for (uncertainty, risk) in comparison.uncertainties {
            self.risks.uncertainty(&new.urn, risk, uncertainty);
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
            // What the provider now makes of these isn't known, so no output echoes them.
            inputs.retain(|key, _| !comparison.moved_by_provider.contains(key));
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
        let at = self.steps.len();
        self.push_all(&[if comparison.changed { Op::Update } else { Op::Same }], new, reasons);
        self.slots[position].keeping_step = (at < self.steps.len()).then_some(at);
        let unsettled = comparison.unsettled || new.remote && comparison.changed;
        Ok(Outcome { unsettled, stale, updated: comparison.changed, ..Outcome::default() })
    }

    fn replace(
        &mut self,
        position: usize,
        new: &mut Resource,
        mut reasons: Vec<String>,
        comparison: &Comparison,
    ) -> Result<(), Failure> {
        let old = self.old.resources[position].clone();
        if new.protect && old.protect {
            return Err(failures::protected_replace(&new.urn, &reasons));
        }
        if !new.import_id.is_empty() {
            return Err(failures::imported_replace(&new.urn, &reasons));
        }
        reasons.extend(new.protect.then(|| reasons::NOT_PROTECTED.to_owned()));
        reasons.extend(
            (new.retain_on_delete && !old.retain_on_delete).then(|| reasons::NOT_RETAINED.to_owned()),
        );
        let is_answered = comparison.order_is_known && !comparison.provider_deletes_first;
        if is_answered && new.delete_first.is_none() && !self.repeats_name(new) {
            // The plugin's word holds for the inputs that it was shown.
            let route = Route::Link(Link::Provider);
            self.risks.connect(&new.urn, Risk::Inputs, &new.urn, Risk::DeletedFirst, route);
        } else if self.may_delete_first(new) {
            self.risks.raise(&new.urn, Risk::DeletedFirst);
        }
        if new.remote {
            self.risks.raise(&new.urn, Risk::Replaced);
        }
        let wish = match new.delete_first {
            Some(true) => Some(reasons::FIRST_BY_OPTION),
            _ if self.repeats_name(new) => Some(reasons::FIRST_BY_NAMING),
            None if comparison.provider_deletes_first => Some(reasons::FIRST_BY_PROVIDER),
            _ => None,
        };
        let is_deleted = self.slots[position].existence == Existence::PendingReplacement;
        if let Some(wish) = wish {
            reasons.push(wish.to_owned());
            self.delete_dependents(position, &new.urn)?;
            if !is_deleted {
                self.delete(position, Op::DeleteReplaced, reasons.clone())?;
            }
        } else if !is_deleted {
            let is_open = new.delete_first.is_none() && new.custom && !is_answered;
            if is_open && self.setup.rules.get(new.type_token()).is_none() {
                reasons.push(uncertainties::may_go_first(new.type_token()).to_string());
            }
            self.provider.create(new);
            self.supersede(position, Op::CreateReplacement, new, reasons);
            return Ok(());
        }
        self.provider.create(new);
        self.push_all(&[Op::Replace, Op::CreateReplacement], new, reasons);
        Ok(())
    }

    /// Puts a successor in place, and leaves the old resource for the end.
    fn supersede(&mut self, position: usize, op: Op, new: &Resource, reasons: Vec<String>) {
        self.push_all(&[op, Op::Replace], new, reasons.clone());
        let slot = &mut self.slots[position];
        slot.gone = slot.existence == Existence::PendingReplacement;
        (slot.existence, slot.reasons) = (Existence::PendingDelete, reasons);
    }
}
