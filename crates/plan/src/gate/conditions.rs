//! Applies `--keep`, `ferrule:keep`, `--deny` and the approvals to a plan.

use std::collections::{HashMap, HashSet};

use ferrule_core::Code;
use ferrule_core::selector::Selector;

use super::approval::Approval;
use super::approvals;
use super::decision::{Decision, Finding, GateError, Outcome};
use super::denial::Denial;
use super::index::PlanIndex;
use super::keeping::{Keeping, PROTECT};
use crate::steps::{FailureKind, Op, Plan};

/// The conditions on a change, besides those that the stack has itself: its `ferrule:keep`, and what its state protects.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    /// Selectors of existing resources that must be known to survive.
    pub keep: Vec<String>,
    /// What has been approved, each with its selector.
    pub approvals: Vec<(Approval, String)>,
    /// What must not happen to any resource.
    pub deny: Vec<Denial>,
    /// Whether the engine will hold the deployment to the plan. An uncertain step that it will check then passes.
    pub is_enforced: bool,
    /// What the earlier rounds of one deployment have decided and done.
    pub earlier: Option<EarlierRounds>,
}

/// What a later round of a deployment must remember, since an earlier one may have renamed or replaced resources.
#[derive(Clone, Debug, Default)]
pub struct EarlierRounds {
    /// [`Decision::conditions`] of those rounds.
    pub conditions: HashMap<String, String>,
    /// [`Decision::approvals`] of those rounds.
    pub approvals: HashMap<String, Approval>,
    /// The URNs that have been replaced. Their approval is used up.
    pub replaced: HashSet<String>,
}

impl Gate {
    /// Whether there is anything to decide about this plan.
    pub fn applies_to(&self, plan: &Plan) -> bool {
        let has_conditions = !(self.keep.is_empty() && self.deny.is_empty() && plan.keep.is_empty());
        has_conditions || !plan.conflicts.is_empty() || plan.existing.iter().any(|it| it.protect)
    }

    /// Decides whether a plan may go ahead. A plan that would fail never passes. It is an error if a selector that must
    /// select something doesn't, or if an approval is a name that resources of several types have.
    pub fn decide(&self, plan: &Plan) -> Result<Decision, GateError> {
        if self.earlier.is_none() && self.approvals.is_empty() && !self.applies_to(plan) {
            return Ok(Decision { passed: plan.error.is_none(), ..Decision::default() });
        }
        let index = PlanIndex::new(plan);
        let is_first_and_whole = self.earlier.is_none() && plan.error.is_none();
        let mut keeping = Keeping::new(plan, &index);
        self.keep.iter().try_for_each(|text| keeping.add_flag(text, is_first_and_whole))?;
        keeping.add_setting(is_first_and_whole)?;
        for (urn, condition) in self.earlier.iter().flat_map(|it| &it.conditions) {
            index.find(urn).into_iter().for_each(|at| keeping.add(at, condition));
        }
        keeping.add_protected();

        let conditions = keeping.conditions.iter().map(|(at, it)| (index.urn(*at).to_owned(), it.clone()));
        let mut decision = Decision { conditions: conditions.collect(), ..Decision::default() };
        if plan.error.is_some() {
            decision.stopped.extend(refusal_by_engine(plan, &index, &decision));
            return Ok(decision);
        }
        decision.approvals = approvals::by_resource(&index, &self.approvals)?;
        decision.approvals.extend(self.earlier.iter().flat_map(|it| it.approvals.clone()));

        let mut findings = keeping.into_findings(self.is_enforced, &mut decision.kept);
        self.deny.iter().for_each(|denial| findings.extend(denied(plan, &index, *denial)));
        findings.retain(|it| !(self.is_enforced && it.is_left_to_engine()));
        for (urn, text) in &plan.conflicts {
            findings.push(Finding::new(
                Code::SameObject.name(),
                urn,
                Outcome::SameObject,
                vec![text.clone()],
            ));
        }
        findings.into_iter().for_each(|finding| self.sort(plan, &index, finding, &mut decision));
        decision.passed = decision.stopped.is_empty();
        Ok(decision)
    }

    /// Puts a finding among those that are allowed or those that are stopped.
    fn sort(&self, plan: &Plan, index: &PlanIndex, mut finding: Finding, decision: &mut Decision) {
        let (urn, steps) = (index.current_urn(&finding.urn), index.steps(plan, &finding.urn));
        let prior = index.find(urn).and_then(|at| index.nodes[at].prior);
        let is_protected = prior.is_some_and(|at| plan.existing[at].protect);
        let is_replaced_again = self.earlier.as_ref().is_some_and(|it| it.replaced.contains(urn))
            && steps.iter().any(|step| step.op == Op::Replace);
        let needed = Approval::needed(&finding, &steps, is_protected);
        let is_approved =
            needed.zip(decision.approvals.get(urn)).is_some_and(|(needed, given)| given.covers(needed));
        if is_approved && !is_replaced_again {
            decision.ignores_protect |= is_protected && finding.outcome != Outcome::Unprotect;
            return decision.allowed.push(finding);
        }
        finding.approve = needed.map(|it| it.for_resource(index, urn));
        finding.causes.extend(
            is_approved.then(|| "this command has replaced it once, which used up the approval".to_owned()),
        );
        decision.stopped.push(finding);
    }

    /// A warning for each approval that selects nothing.
    pub fn warnings(&self, plan: &Plan) -> Vec<String> {
        if self.approvals.is_empty() || plan.error.is_some() || self.earlier.is_some() {
            return Vec::new();
        }
        let index = PlanIndex::new(plan);
        let unused = self.approvals.iter().filter(|(_, text)| index.approved(Selector(text)).is_empty());
        unused
            .map(|(it, text)| Code::UnmatchedArgument.label(format!("{} {text} selects nothing", it.flag())))
            .collect()
    }
}

/// The finding for a plan that ends because the engine refuses to destroy a protected resource.
fn refusal_by_engine(plan: &Plan, index: &PlanIndex, decision: &Decision) -> Option<Finding> {
    let failure = plan.error.as_ref()?;
    let (op, approval) = match failure.kind {
        FailureKind::ProtectedDelete => (Op::Delete, Approval::DELETE),
        FailureKind::ProtectedReplace | FailureKind::ProtectedDependent => (Op::Replace, Approval::REPLACE),
        _ => return None,
    };
    let urn = index.current_urn(failure.urn.as_deref()?);
    let condition = decision.conditions.get(urn).map_or(PROTECT, String::as_str);
    let finding = Finding::of(condition, urn, Denial::Op(op), &index.steps(plan, urn));
    Some(Finding { approve: Some(approval.for_resource(index, urn)), ..finding })
}

/// The findings of one `--deny`.
fn denied(plan: &Plan, index: &PlanIndex, denial: Denial) -> Vec<Finding> {
    let (rule, mut named, mut findings) = (format!("--deny {denial}"), HashSet::new(), Vec::new());
    let certain = plan.steps.iter().filter(|step| denial.matches(step)).map(|step| (step, denial));
    let possible = plan.steps.iter().filter(|step| denial.may_match(step));
    for (step, outcome) in certain.chain(possible.map(|step| (step, Denial::Uncertain))) {
        let urn = index.current_urn(&step.urn);
        if named.insert(urn) {
            let finding = Finding::of(&rule, urn, outcome, &index.steps(plan, urn));
            findings.push(Finding {
                bypasses_plan: finding.bypasses_plan || denial == Denial::Uncertain,
                ..finding
            });
        }
    }
    if denial == Denial::Op(Op::Create) {
        findings.extend(
            (!plan.uncertainties.is_empty()).then(|| Finding::uncertain(&rule, "", &plan.uncertainties)),
        );
    } else if let Some(omission) = plan.omission.as_ref().filter(|it| it.hides_steps) {
        findings.push(Finding::uncertain(&rule, "", [&omission.uncertainty]));
    }
    findings
}
