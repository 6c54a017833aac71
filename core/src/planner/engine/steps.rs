//! The steps of one resource that the program registers.

use super::verdict::Verdict;
use super::{Deployment, Outcome, ignore};
use crate::path::PropertyPath;
use crate::planner::diff::{self, Kind};
use crate::planner::hazards::{ANYTHING, Risk};
use crate::planner::links::Link;
use crate::planner::plan::{Failure, Op};
use crate::planner::providers::defaults;
use crate::planner::providers::stand_in::StandIn;
use crate::planner::state::{Life, Resource};
use crate::planner::wording::doubts::Route;
use crate::planner::wording::{doubts, failures, reasons, remarks, tidy};

impl Deployment {
    /// `position` is that of its old self, if it has one.
    pub(super) fn take_steps(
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
            self.hazards.note_creates_first(&new.urn);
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
        let mut reasons = vec![reasons::IMPORTED.to_owned(), doubts::unread_import().to_string()];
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
        let ignored =
            ignored.filter(|it| !matches!(it.kind, Kind::NewUnknown { both: true } | Kind::Contents));
        let ignored: Vec<String> = ignored.map(|it| it.place()).collect();

        let compared = if self.lacks_inputs(old, new) { &*old.inputs } else { &inputs };
        let mut verdict = self.judge(old, self.slots[position].life, new, compared)?;
        let mut reasons = Vec::from_iter((old.urn != new.urn).then(|| reasons::renamed(&old.urn)));
        if !verdict.causes.is_empty() {
            reasons.extend(tidy(std::mem::take(&mut verdict.causes)));
            reasons
                .extend(tidy(ignored.iter().filter(|_| new.custom).map(|it| reasons::successor_takes(it))));
            // If an unknown turns out to be the old value, the resource stays, and so do its ignored values.
            if !ignored.is_empty() && (verdict.unsettled || new.trigger.contains_unknown()) {
                self.hazards.raise(&new.urn, Risk::Inputs);
            }
            self.replace(position, new, reasons, &verdict)?;
            return Ok(Outcome { replaced: true, ..Outcome::default() });
        }

        self.doubt_children(old, new, &mut verdict);
        reasons.extend(tidy(verdict.details));
        reasons.extend(tidy(ignored.iter().map(|place| reasons::ignored(place))));
        reasons.extend(missed.iter().map(|place| reasons::not_followed(place)));
        for (doubt, risk) in verdict.doubts {
            self.hazards.doubt(&new.urn, risk, doubt);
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
            self.diagnostics.extend(exposed.iter().map(|place| remarks::ignored_secret(&new.urn, place)));
            if !verdict.changed && diff::compare(&old.inputs, &inputs, false).is_empty() {
                new.recorded.clone_from(&old.recorded);
            }
            // What the provider now makes of these isn't known, so no output echoes them.
            inputs.retain(|key, _| !verdict.moved_by_provider.contains(key));
            new.inputs = inputs.into();
            new.outputs = old.outputs.clone();
            stale = verdict.changed && StandIn::update(old, new);
        } else {
            // The engine records a component's top-level inputs as the program gave them, ignored or not.
            let nested = |text: &&String| PropertyPath::parse(text).is_ok_and(|path| path.0.len() > 1);
            ignore::restore(new.ignore_changes.iter().filter(nested), &old.inputs, &mut new.inputs);
            if new.remote && !verdict.changed {
                new.outputs = old.outputs.clone();
            }
        }
        if verdict.changed {
            self.hazards.raise(&new.urn, Risk::Outputs);
        }
        if stale {
            self.hazards.raise(ANYTHING, Risk::Inputs);
        }
        let at = self.steps.len();
        self.push_all(&[if verdict.changed { Op::Update } else { Op::Same }], new, reasons);
        self.slots[position].keeping_step = (at < self.steps.len()).then_some(at);
        let unsettled = verdict.unsettled || new.remote && verdict.changed;
        Ok(Outcome { unsettled, stale, updated: verdict.changed, ..Outcome::default() })
    }

    fn replace(
        &mut self,
        position: usize,
        new: &mut Resource,
        mut reasons: Vec<String>,
        verdict: &Verdict,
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
        let is_answered = verdict.order_is_known && !verdict.provider_deletes_first;
        if is_answered && new.delete_first.is_none() && !self.repeats_name(new) {
            // The plugin's word holds for the inputs that it was shown.
            let route = Route::Link(Link::Provider);
            self.hazards.connect(&new.urn, Risk::Inputs, &new.urn, Risk::DeletedFirst, route);
        } else if self.may_delete_first(new) {
            self.hazards.raise(&new.urn, Risk::DeletedFirst);
        }
        if new.remote {
            self.hazards.raise(&new.urn, Risk::Replaced);
        }
        let wish = match new.delete_first {
            Some(true) => Some(reasons::FIRST_BY_OPTION),
            _ if self.repeats_name(new) => Some(reasons::FIRST_BY_NAMING),
            None if verdict.provider_deletes_first => Some(reasons::FIRST_BY_PROVIDER),
            _ => None,
        };
        let is_deleted = self.slots[position].life == Life::Deleted;
        if let Some(wish) = wish {
            reasons.push(wish.to_owned());
            self.delete_dependents(position, &new.urn)?;
            if !is_deleted {
                self.delete(position, Op::DeleteReplaced, reasons.clone())?;
            }
        } else if !is_deleted {
            let is_open = new.delete_first.is_none() && new.custom && !is_answered;
            if is_open && self.setup.rules.get(new.type_token()).is_none() {
                reasons.push(doubts::may_go_first(new.type_token()).to_string());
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
        slot.gone = slot.life == Life::Deleted;
        (slot.life, slot.reasons) = (Life::Superseded, reasons);
    }
}
