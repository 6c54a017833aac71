//! Looks up a plan's resources and their steps by selector.

use std::collections::{BTreeSet, HashMap, HashSet};

use ferrule_core::type_pattern;

use super::decision::{EmptySelection, Finding, GateError};
use super::denial::Denial;
use super::selector::Selector;
use crate::state::{is_root, name_of, type_of};
use crate::steps::{Op, Plan, PriorResource, Step};
use crate::uncertainty;

/// A plan with its steps grouped by resource.
pub struct PlanIndex<'a> {
    plan: &'a Plan,
    /// The new URN of each resource that an alias renames.
    new_urns: HashMap<&'a str, &'a str>,
    /// Each resource's steps, by its new URN.
    pub steps: HashMap<&'a str, Vec<&'a Step>>,
}

impl<'a> PlanIndex<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let renamed = plan.existing.iter().filter(|it| it.urn != it.new_urn);
        let new_urns = renamed.map(|it| (&*it.urn, &*it.new_urn)).collect();
        let mut index = Self { plan, new_urns, steps: HashMap::new() };
        for step in &plan.steps {
            index.steps.entry(index.current_urn(&step.urn)).or_default().push(step);
        }
        index
    }

    pub fn current_urn(&self, urn: &'a str) -> &'a str {
        self.new_urns.get(urn).unwrap_or(&urn)
    }

    fn created(&self) -> impl Iterator<Item = &'a Step> + Clone {
        self.plan.steps.iter().filter(|step| matches!(step.op, Op::Create | Op::Import))
    }

    /// The existing resources that a selector matches, by their old or new URN, and their descendants.
    pub fn existing(&self, selector: Selector<'_>) -> Vec<&'a PriorResource> {
        let all = &self.plan.existing;
        let named = all.iter().filter(|it| selector.matches(&it.urn) || selector.matches(&it.new_urn));
        let family = all.iter().map(|it| (self.current_urn(&it.parent), &*it.new_urn));
        let selected = with_descendants(named.map(|it| &*it.new_urn), family);
        all.iter().filter(|it| selected.contains(&*it.new_urn)).collect()
    }

    /// The URNs that an `--allow` covers. An existing resource is a descendant of the parent that it had before the
    /// change.
    pub fn approved(&self, selector: Selector<'_>) -> HashSet<&'a str> {
        let existing = self.existing(selector).into_iter().flat_map(|it| [&*it.urn, &*it.new_urn]);
        let named = self.created().map(|step| &*step.urn).filter(|urn| selector.matches(urn));
        with_descendants(existing.chain(named), self.created().map(|step| (&*step.parent, &*step.urn)))
    }

    /// Refuses a bare name that would approve unrelated resources. A component may share its name with its children.
    pub fn check_approval(&self, selector: Selector<'_>) -> Result<(), GateError> {
        let is_named = |urn: &str| [selector.0, selector.0.trim()].contains(&name_of(urn));
        let existing = self.plan.existing.iter();
        let named = existing.clone().filter(|it| is_named(&it.urn) || is_named(&it.new_urn));
        let created = self.created().map(|it| &*it.urn).filter(|urn| is_named(urn));
        let named = Vec::from_iter(named.map(|it| &*it.new_urn).chain(created));
        let family = existing
            .map(|it| (self.current_urn(&it.parent), &*it.new_urn))
            .chain(self.created().map(|step| (&*step.parent, &*step.urn)));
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
        Err(GateError::AmbiguousName { name: name.to_owned(), choices })
    }

    /// A finding, unless the resource is known to survive.
    pub fn find_threat(&self, rule: &str, resource: &PriorResource) -> Option<Finding> {
        let steps = self.steps.get(&*resource.new_urn).map_or(&[][..], Vec::as_slice);
        // Discarding an external resource only removes it from the state.
        let is_harmless = |step: &&Step| match step.op {
            Op::Same | Op::Update | Op::Read => true,
            op => resource.external && matches!(op, Op::Discard),
        };
        let outcome = if steps.iter().any(|step| step.amounts_to(Op::Delete)) {
            Denial::Op(Op::Delete)
        } else if !steps.iter().all(is_harmless) {
            Denial::Op(Op::Replace)
        } else if !resource.external && steps.iter().any(|step| step.op == Op::Read) {
            return Some(Finding::uncertain(rule, &resource.urn, [&uncertainty::released()]));
        } else if steps.iter().any(|step| step.may_replace) {
            Denial::Uncertain
        } else {
            return steps
                .is_empty()
                .then(|| Finding::uncertain(rule, &resource.urn, [&uncertainty::no_step()]));
        };
        Some(Finding::of(rule, &resource.urn, outcome, steps))
    }

    pub fn nothing_selected(&self, selector: Selector<'_>) -> EmptySelection {
        let urns = Vec::from_iter(self.plan.existing.iter().map(|it| &*it.urn).filter(|urn| !is_root(urn)));
        let matches_created = self.plan.steps.iter().any(|step| selector.matches(&step.urn));
        EmptySelection { selector: selector.0.to_owned(), matches_created, advice: selector.advice(&urns) }
    }
}

/// The URNs in `roots` and all their descendants. `family` has each pair of a parent and its child.
fn with_descendants<'a>(
    roots: impl Iterator<Item = &'a str>,
    family: impl Iterator<Item = (&'a str, &'a str)>,
) -> HashSet<&'a str> {
    let mut children: HashMap<&str, Vec<&str>> = HashMap::new();
    family.for_each(|(parent, child)| children.entry(parent).or_default().push(child));
    let (mut found, mut queue) = (HashSet::new(), Vec::from_iter(roots));
    while let Some(urn) = queue.pop() {
        if found.insert(urn) {
            queue.extend(children.get(urn).into_iter().flatten());
        }
    }
    found
}
