//! Which resources are kept, and what threatens them.

use ferrule_core::selector::{self, KEEP_SETTING, Selector};
use indexmap::IndexMap;

use super::decision::{EmptySelection, Finding, GateError, Outcome};
use super::denial::Denial;
use super::index::PlanIndex;
use crate::state::is_root;
use crate::steps::{Omission, Op, Plan, PriorResource, Step};
use crate::{reasons, uncertainty};

/// The condition for a resource that is kept only because the state protects it.
pub const PROTECT: &str = "protect";

/// Collects the kept resources of one plan.
pub struct Keeping<'a> {
    plan: &'a Plan,
    index: &'a PlanIndex,
    /// The first condition that keeps each resource, by its position in the index.
    pub conditions: IndexMap<usize, String>,
    /// The findings about selectors that may match what the plan doesn't show.
    findings: Vec<Finding>,
}

impl<'a> Keeping<'a> {
    pub fn new(plan: &'a Plan, index: &'a PlanIndex) -> Self {
        Self { plan, index, conditions: IndexMap::new(), findings: Vec::new() }
    }

    fn prior(&self, at: usize) -> Option<&'a PriorResource> {
        self.index.nodes[at].prior.map(|position| &self.plan.existing[position])
    }

    pub fn add(&mut self, at: usize, condition: &str) {
        if self.prior(at).is_some_and(|it| !is_root(&it.urn)) {
            self.conditions.entry(at).or_insert_with(|| condition.to_owned());
        }
    }

    /// Adds a `--keep`. With `must_select`, it is an error if it selects nothing that exists.
    pub fn add_flag(&mut self, text: &str, must_select: bool) -> Result<(), GateError> {
        let (selector, condition) = (Selector(text), format!("--keep {text}"));
        let named = self.index.kept(selector);
        let selected = self.existing(selector, named.iter().copied());
        if selected.is_empty() && must_select && self.plan.omission.is_none() {
            let (matches_created, advice) = (!named.is_empty(), selector.advice(&self.urns()));
            return Err(GateError::NothingSelected(EmptySelection {
                selector: text.to_owned(),
                matches_created,
                advice,
            }));
        }
        self.add_selection(selector, &condition, selected);
        Ok(())
    }

    /// Adds the selectors of `ferrule:keep`, which leave out providers and the resources that are only read.
    pub fn add_setting(&mut self, must_select: bool) -> Result<(), GateError> {
        for text in &self.plan.keep {
            let (selector, condition) = (Selector(text), format!("{KEEP_SETTING} {text}"));
            let named = self.index.kept(selector);
            if named.is_empty() && must_select && selector.is_exact() && self.plan.omission.is_none() {
                return Err(GateError::Setting(selector.selects_nothing(&self.urns())));
            }
            let mut selected = self.existing(selector, named.into_iter());
            selected.retain(|at| {
                self.prior(*at).is_some_and(|it| !it.external && selector::is_protectable(&it.urn))
            });
            self.add_selection(selector, &condition, selected);
        }
        Ok(())
    }

    /// Adds whatever the state protects.
    pub fn add_protected(&mut self) {
        let protected = self.plan.existing.iter().filter(|it| it.protect && !it.external);
        protected.filter_map(|it| self.index.find(&it.urn)).for_each(|at| self.add(at, PROTECT));
    }

    fn existing(&self, selector: Selector<'_>, named: impl Iterator<Item = usize>) -> Vec<usize> {
        let exists = |at: &usize| self.prior(*at).is_some();
        self.index.selection(selector, named.filter(exists)).into_iter().filter(exists).collect()
    }

    fn urns(&self) -> Vec<&'a str> {
        self.plan.existing.iter().map(|it| &*it.urn).filter(|urn| !is_root(urn)).collect()
    }

    fn add_selection(&mut self, selector: Selector<'_>, condition: &str, selected: Vec<usize>) {
        let may_hide = |it: &&Omission| it.hides_steps || selected.len() != 1 || selector.is_by_type();
        let omission = self.plan.omission.as_ref().filter(may_hide);
        self.findings.extend(omission.map(|it| Finding::uncertain(condition, "", [&it.uncertainty])));
        selected.into_iter().for_each(|at| self.add(at, condition));
        if !selector.is_by_type() {
            return;
        }
        for holder in self.index.hiding_children.iter().map(|at| &self.plan.existing[*at]) {
            let is_judged = self.index.find(&holder.urn).is_some_and(|at| self.conditions.contains_key(&at))
                || self.findings.iter().any(|it| it.urn == holder.urn);
            if !is_judged && self.find_threat(condition, holder).is_some() {
                self.findings.push(Finding::uncertain(
                    condition,
                    &holder.urn,
                    [&uncertainty::unseen_children()],
                ));
            }
        }
    }

    /// The findings about kept resources. The URNs of those that survive go into `survivors`.
    pub fn into_findings(mut self, is_enforced: bool, survivors: &mut Vec<String>) -> Vec<Finding> {
        let mut findings = std::mem::take(&mut self.findings);
        for (at, condition) in &self.conditions {
            let Some(resource) = self.prior(*at) else { continue };
            let loss = self.find_loss(condition, resource);
            // In any deployment, the engine refuses to replace a resource that stays protected.
            let is_held = is_enforced || condition == PROTECT && loss.is_none();
            let threat =
                self.find_threat(condition, resource).filter(|it| !(is_held && it.is_left_to_engine()));
            survivors.extend(threat.is_none().then(|| resource.urn.clone()));
            findings.extend(threat.into_iter().chain(loss));
        }
        findings
    }

    /// A finding, unless the resource is known to survive.
    fn find_threat(&self, condition: &str, resource: &PriorResource) -> Option<Finding> {
        let (urn, steps) = (&resource.urn, self.index.steps(self.plan, &resource.urn));
        // Discarding an external resource only removes it from the state.
        let is_harmless = |step: &&Step| match step.op {
            Op::Same | Op::Update | Op::Read => true,
            op => resource.external && matches!(op, Op::Discard),
        };
        let owner = self.index.steps(self.plan, &resource.view_of);
        let outcome = if steps.iter().any(|step| step.amounts_to(Op::Delete)) {
            Denial::Op(Op::Delete)
        } else if !steps.iter().all(is_harmless) {
            Denial::Op(Op::Replace)
        } else if !resource.external && steps.iter().any(|step| step.op == Op::Read) {
            return Some(Finding::uncertain(condition, urn, [&uncertainty::released()]));
        } else if !resource.view_of.is_empty() && steps.iter().chain(&owner).any(|step| step.may_replace) {
            return Some(Finding::uncertain(condition, urn, [&uncertainty::view_of(&resource.view_of)]));
        } else if steps.iter().any(|step| step.may_replace) {
            Denial::Uncertain
        } else {
            return steps.is_empty().then(|| Finding::uncertain(condition, urn, [&uncertainty::no_step()]));
        };
        Some(Finding::of(condition, urn, outcome, &steps))
    }

    /// A finding if the resource loses `protect` or `retainOnDelete`.
    fn find_loss(&self, condition: &str, resource: &PriorResource) -> Option<Finding> {
        let steps = self.index.steps(self.plan, &resource.urn);
        let causes = Vec::from_iter(steps.iter().flat_map(|step| &step.loses).map(|it| reasons::loses(it)));
        (!causes.is_empty()).then(|| Finding::new(condition, &resource.urn, Outcome::Unprotect, causes))
    }
}
