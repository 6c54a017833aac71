//! Applies `--keep`, `--allow` and `--deny` to a plan.

use std::collections::HashSet;

use ferrule_core::Code;

use super::decision::{Decision, Finding, GateError};
use super::denial::Denial;
use super::index::PlanIndex;
use super::selector::Selector;
use crate::state::is_root;
use crate::steps::{Op, Plan};
use crate::uncertainty;

/// The conditions on a change.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    /// Selectors of existing resources that must be known to survive.
    pub keep: Vec<String>,
    /// Selectors of resources that the other conditions don't apply to.
    pub allow: Vec<String>,
    /// What must not happen to any resource.
    pub deny: Vec<Denial>,
}

impl Gate {
    /// Whether it has a `keep` or a `deny`.
    pub fn has_conditions(&self) -> bool {
        !self.keep.is_empty() || !self.deny.is_empty()
    }

    /// Decides whether a plan may go ahead. A plan that would fail never passes. It is an error if a `keep` selects
    /// nothing, or if an `allow` is a name that resources of several types have.
    pub fn decide(&self, plan: &Plan) -> Result<Decision, GateError> {
        let mut decision = Decision::default();
        if plan.error.is_some() {
            return Ok(decision);
        }
        let index = PlanIndex::new(plan);
        self.allow.iter().try_for_each(|text| index.check_approval(Selector(text)))?;
        let mut findings = Vec::new();
        let mut judged = HashSet::new();
        for text in &self.keep {
            let (selector, rule) = (Selector(text), format!("--keep {text}"));
            let selected = index.existing(selector);
            match &plan.omission {
                Some(omission)
                    if omission.hides_steps
                        || selected.is_empty()
                        || selected.len() > 1
                        || selector.is_by_type() =>
                {
                    findings.push(Finding::uncertain(&rule, "", [&omission.uncertainty]));
                }
                _ if selected.is_empty() => {
                    return Err(GateError::NothingSelected(index.nothing_selected(selector)));
                }
                _ => {}
            }
            for resource in selected.into_iter().filter(|it| !is_root(&it.urn) && judged.insert(&it.urn)) {
                match index.find_threat(&rule, resource) {
                    Some(finding) => findings.push(finding),
                    None => decision.kept.push(resource.urn.clone()),
                }
            }
            for holder in plan.existing.iter().filter(|it| it.hides_children && selector.is_by_type()) {
                if index.find_threat(&rule, holder).is_some() && judged.insert(&holder.urn) {
                    findings.push(Finding::uncertain(&rule, &holder.urn, [&uncertainty::unseen_children()]));
                }
            }
        }
        for denial in &self.deny {
            let rule = format!("--deny {denial}");
            let mut named = HashSet::new();
            let certain = plan.steps.iter().filter(|step| denial.matches(step)).map(|step| (step, *denial));
            let possible = plan.steps.iter().filter(|step| denial.may_match(step));
            for (step, outcome) in certain.chain(possible.map(|step| (step, Denial::Uncertain))) {
                let urn = index.current_urn(&step.urn);
                if named.insert(urn) {
                    findings.push(Finding::of(&rule, urn, outcome, &index.steps[urn]));
                }
            }
            if *denial == Denial::Op(Op::Create) {
                if !plan.uncertainties.is_empty() {
                    findings.push(Finding::uncertain(&rule, "", &plan.uncertainties));
                }
            } else if let Some(omission) = plan.omission.as_ref().filter(|it| it.hides_steps) {
                findings.push(Finding::uncertain(&rule, "", [&omission.uncertainty]));
            }
        }
        let approved: HashSet<&str> =
            self.allow.iter().flat_map(|text| index.approved(Selector(text))).collect();
        (decision.allowed, decision.stopped) =
            findings.into_iter().partition(|it| approved.contains(&*it.urn));
        decision.passed = decision.stopped.is_empty();
        Ok(decision)
    }

    /// A warning for each `allow` that selects nothing.
    pub fn warnings(&self, plan: &Plan) -> Vec<String> {
        let index = PlanIndex::new(plan);
        let unused = self
            .allow
            .iter()
            .filter(|text| plan.error.is_none() && index.approved(Selector(text)).is_empty());
        unused.map(|text| Code::UnmatchedArgument.label(format!("--allow {text} selects nothing"))).collect()
    }
}
