//! The gate: whether a change may go ahead. Plans, previews and tests share it.

mod selector;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::str::FromStr;

use serde::Serialize;

use selector::Selector;

use super::plan::{Existing, Op, Plan, Step};
use super::state::{name_of, type_of};
use super::wording::doubts::{self, Doubt};
use crate::urn::{STACK_TYPE, Urn};
use crate::{Code, type_pattern};

/// What `--deny` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    /// Every step that amounts to this operation.
    Op(Op),
    /// Every step that may still be a replacement.
    Uncertain,
}

impl FromStr for Denial {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let ops = [Op::Replace, Op::Delete, Op::Update, Op::Create].map(Self::Op);
        let mut all = ops.into_iter().chain([Self::Uncertain]);
        all.find(|denial| denial.as_str().eq_ignore_ascii_case(word.trim()))
            .ok_or("expected replace, delete, update, create or uncertain")
    }
}

impl Denial {
    /// Its word on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Op(op) => op.as_str(),
            Self::Uncertain => "uncertain",
        }
    }

    fn matches(self, step: &Step) -> bool {
        match self {
            Self::Op(op) => step.amounts_to(op),
            Self::Uncertain => step.may_replace,
        }
    }

    /// Whether a step that doesn't match could turn out to, in the deployment.
    fn may_match(self, step: &Step) -> bool {
        match self {
            Self::Op(Op::Replace) => step.may_replace || step.may_return,
            Self::Op(Op::Delete) => step.may_replace,
            Self::Op(Op::Update) => step.may_change || step.may_return,
            Self::Op(_) | Self::Uncertain => false,
        }
    }
}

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

/// A resource that breaks a condition.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The condition, as on the command line: `--keep db`, `--deny replace`.
    pub rule: String,
    /// The resource's URN, or empty if the finding is about no resource in particular.
    pub urn: String,
    /// Its type.
    #[serde(rename = "type")]
    pub type_token: String,
    /// Its logical name.
    pub name: String,
    /// What becomes of it: `replace`, `delete`, `update`, `create` or `uncertain`.
    pub outcome: &'static str,
    /// Why.
    pub causes: Vec<String>,
    /// What would settle the doubts among the causes.
    pub settle: Vec<&'static str>,
}

/// What a gate says about a plan.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Ruling {
    /// Whether the change may go ahead.
    pub passed: bool,
    /// The URNs that `--keep` selects and that are known to survive.
    pub kept: Vec<String>,
    /// What closes the gate.
    pub stopped: Vec<Finding>,
    /// What would close it but for `--allow`.
    pub allowed: Vec<Finding>,
}

impl Finding {
    fn new(rule: &str, urn: &str, outcome: Denial, causes: Vec<String>) -> Self {
        let (type_token, name) = Urn::parse(urn).map_or(("", ""), |urn| (urn.type_token(), urn.name));
        let (rule, urn, type_token, name) = (rule.into(), urn.into(), type_token.into(), name.into());
        Self { rule, urn, type_token, name, outcome: outcome.as_str(), causes, settle: Vec::new() }
    }

    fn uncertain<'a>(rule: &str, urn: &str, doubts: impl IntoIterator<Item = &'a Doubt>) -> Self {
        let mut finding = Self::new(rule, urn, Denial::Uncertain, Vec::new());
        for doubt in doubts {
            finding.causes.push(doubt.to_string());
            if !finding.settle.contains(&doubt.cure) {
                finding.settle.push(doubt.cure);
            }
        }
        finding
    }

    fn of(rule: &str, urn: &str, outcome: Denial, steps: &[&Step]) -> Self {
        if outcome == Denial::Uncertain {
            let in_apply = steps.iter().any(|step| step.may_return).then(doubts::in_apply);
            return Self::uncertain(rule, urn, steps.iter().flat_map(|step| &step.doubts).chain(&in_apply));
        }
        let mut said = HashSet::new();
        let reasons = steps.iter().flat_map(|step| &step.reasons).filter(|reason| said.insert(*reason));
        Self::new(rule, urn, outcome, reasons.cloned().collect())
    }
}

impl Gate {
    /// Whether it has no condition.
    pub fn is_open(&self) -> bool {
        self.keep.is_empty() && self.deny.is_empty()
    }

    /// Judges a plan. One that would fail never passes. It is an error if a `keep` selects nothing, or an
    /// `allow` is a name that resources of several types have.
    pub fn judge(&self, plan: &Plan) -> Result<Ruling, String> {
        let mut ruling = Ruling::default();
        if plan.error.is_some() {
            return Ok(ruling);
        }
        let stack = Stack::new(plan);
        self.allow.iter().try_for_each(|text| stack.check_approval(Selector(text)))?;
        let mut findings = Vec::new();
        let mut judged = HashSet::new();
        for text in &self.keep {
            let (selector, rule) = (Selector(text), format!("--keep {text}"));
            let selected = stack.existing(selector);
            match &plan.gap {
                Some(gap)
                    if gap.hides_steps
                        || selected.is_empty()
                        || selected.len() > 1
                        || selector.is_by_type() =>
                {
                    findings.push(Finding::uncertain(&rule, "", [&gap.doubt]));
                }
                _ if selected.is_empty() => {
                    return Err(format!("--keep {}", stack.nothing_selected(selector)));
                }
                _ => {}
            }
            for resource in selected.into_iter().filter(|it| !is_root(&it.urn) && judged.insert(&it.urn)) {
                match stack.threat(&rule, resource) {
                    Some(finding) => findings.push(finding),
                    None => ruling.kept.push(resource.urn.clone()),
                }
            }
            for holder in plan.existing.iter().filter(|it| it.hides_children && selector.is_by_type()) {
                if stack.threat(&rule, holder).is_some() && judged.insert(&holder.urn) {
                    findings.push(Finding::uncertain(&rule, &holder.urn, [&doubts::unseen_children()]));
                }
            }
        }
        for denial in &self.deny {
            let rule = format!("--deny {}", denial.as_str());
            let mut named = HashSet::new();
            let certain = plan.steps.iter().filter(|step| denial.matches(step)).map(|step| (step, *denial));
            let possible = plan.steps.iter().filter(|step| denial.may_match(step));
            for (step, outcome) in certain.chain(possible.map(|step| (step, Denial::Uncertain))) {
                let urn = stack.present_urn(&step.urn);
                if named.insert(urn) {
                    findings.push(Finding::of(&rule, urn, outcome, &stack.steps[urn]));
                }
            }
            if *denial == Denial::Op(Op::Create) && !plan.doubts.is_empty() {
                findings.push(Finding::uncertain(&rule, "", &plan.doubts));
            }
            let gap = plan.gap.iter().filter(|gap| gap.hides_steps && *denial != Denial::Op(Op::Create));
            findings.extend(gap.map(|gap| Finding::uncertain(&rule, "", [&gap.doubt])));
        }
        let approved: HashSet<&str> =
            self.allow.iter().flat_map(|text| stack.approved(Selector(text))).collect();
        (ruling.allowed, ruling.stopped) = findings.into_iter().partition(|it| approved.contains(&*it.urn));
        ruling.passed = ruling.stopped.is_empty();
        Ok(ruling)
    }

    /// What to warn of beside the ruling.
    pub fn warnings(&self, plan: &Plan) -> Vec<String> {
        let stack = Stack::new(plan);
        let idle = self
            .allow
            .iter()
            .filter(|text| plan.error.is_none() && stack.approved(Selector(text)).is_empty());
        idle.map(|text| Code::UnmatchedArgument.label(format!("--allow {text} selects nothing"))).collect()
    }
}

fn is_root(urn: &str) -> bool {
    Urn::parse(urn).is_some_and(|urn| urn.qualified_type == STACK_TYPE)
}

/// A plan, by resource.
struct Stack<'a> {
    plan: &'a Plan,
    /// The new URN of each resource that an alias renames.
    successors: HashMap<&'a str, &'a str>,
    /// By the new URN.
    steps: HashMap<&'a str, Vec<&'a Step>>,
}

impl<'a> Stack<'a> {
    fn new(plan: &'a Plan) -> Self {
        let renamed = plan.existing.iter().filter(|it| it.urn != it.successor);
        let successors = renamed.map(|it| (&*it.urn, &*it.successor)).collect();
        let mut stack = Self { plan, successors, steps: HashMap::new() };
        for step in &plan.steps {
            stack.steps.entry(stack.present_urn(&step.urn)).or_default().push(step);
        }
        stack
    }

    fn present_urn(&self, urn: &'a str) -> &'a str {
        self.successors.get(urn).unwrap_or(&urn)
    }

    /// The resources before the change that a selector names, by their old or new name, with all that is under them.
    fn existing(&self, selector: Selector<'_>) -> Vec<&'a Existing> {
        let all = &self.plan.existing;
        let named = all.iter().filter(|it| selector.matches(&it.urn) || selector.matches(&it.successor));
        let family = all.iter().map(|it| (self.present_urn(&it.parent), &*it.successor));
        let selected = with_descendants(named.map(|it| &*it.successor), family);
        all.iter().filter(|it| selected.contains(&*it.successor)).collect()
    }

    /// The URNs that an approval covers. A resource that exists goes by the place that it had before the change.
    fn approved(&self, selector: Selector<'_>) -> HashSet<&'a str> {
        let existing = self.existing(selector).into_iter().flat_map(|it| [&*it.urn, &*it.successor]);
        let created = || self.plan.steps.iter().filter(|step| matches!(step.op, Op::Create | Op::Import));
        let named = created().map(|step| &*step.urn).filter(|urn| selector.matches(urn));
        with_descendants(existing.chain(named), created().map(|step| (&*step.parent, &*step.urn)))
    }

    /// Refuses a bare name that would approve unrelated resources. A component may share its name with its children.
    fn check_approval(&self, selector: Selector<'_>) -> Result<(), String> {
        let is_named = |urn: &str| [selector.0, selector.0.trim()].contains(&name_of(urn));
        let existing = self.plan.existing.iter();
        let named = existing.clone().filter(|it| is_named(&it.urn) || is_named(&it.successor));
        let created = self.plan.steps.iter().filter(|step| matches!(step.op, Op::Create | Op::Import));
        let named = Vec::from_iter(
            named
                .map(|it| &*it.successor)
                .chain(created.clone().map(|it| &*it.urn).filter(|urn| is_named(urn))),
        );
        let family = existing
            .map(|it| (self.present_urn(&it.parent), &*it.successor))
            .chain(created.map(|step| (&*step.parent, &*step.urn)));
        let children = family.clone().filter(|(parent, _)| named.contains(parent)).map(|it| it.1);
        let inner = with_descendants(children, family);
        let types =
            BTreeSet::from_iter(named.iter().filter(|urn| !inner.contains(*urn)).map(|urn| type_of(urn)));
        if types.len() < 2 {
            return Ok(());
        }
        let name = selector.0.trim();
        let choices =
            Vec::from_iter(types.iter().map(|token| format!("`{}::{name}`", type_pattern::printed(token))));
        Err(format!("--allow `{name}` names resources of several types; choose from {}", choices.join(", ")))
    }

    /// Why a resource isn't known to survive.
    fn threat(&self, rule: &str, resource: &Existing) -> Option<Finding> {
        let steps = self.steps.get(&*resource.successor).map_or(&[][..], Vec::as_slice);
        // What a stack only reads it can't destroy.
        let is_harmless = |step: &&Step| match step.op {
            Op::Same | Op::Update | Op::Read => true,
            op => resource.external && matches!(op, Op::Discard),
        };
        let outcome = if steps.iter().any(|step| step.amounts_to(Op::Delete)) {
            Denial::Op(Op::Delete)
        } else if !steps.iter().all(is_harmless) {
            Denial::Op(Op::Replace)
        } else if !resource.external && steps.iter().any(|step| step.op == Op::Read) {
            return Some(Finding::uncertain(rule, &resource.urn, [&doubts::released()]));
        } else if steps.iter().any(|step| step.may_replace) {
            Denial::Uncertain
        } else {
            return steps.is_empty().then(|| Finding::uncertain(rule, &resource.urn, [&doubts::no_step()]));
        };
        Some(Finding::of(rule, &resource.urn, outcome, steps))
    }

    fn nothing_selected(&self, selector: Selector<'_>) -> String {
        let urns = Vec::from_iter(self.plan.existing.iter().map(|it| &*it.urn).filter(|urn| !is_root(urn)));
        let is_new = self.plan.steps.iter().any(|step| selector.matches(&step.urn));
        let aside = if is_new { ", only what the change creates" } else { "" };
        format!(
            "`{}` selects nothing that exists before the change{aside}; {}",
            selector.0,
            selector.advice(&urns)
        )
    }
}

/// `family` gives each parent and child.
fn with_descendants<'a>(
    roots: impl Iterator<Item = &'a str>,
    family: impl Iterator<Item = (&'a str, &'a str)>,
) -> HashSet<&'a str> {
    let mut children: HashMap<&str, Vec<&str>> = HashMap::new();
    family.for_each(|(parent, child)| children.entry(parent).or_default().push(child));
    let (mut found, mut due) = (HashSet::new(), Vec::from_iter(roots));
    while let Some(urn) = due.pop() {
        if found.insert(urn) {
            due.extend(children.get(urn).into_iter().flatten());
        }
    }
    found
}
