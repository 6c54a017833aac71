//! Looks up a plan's resources and their steps by selector, without scanning them all.

use std::collections::{BTreeSet, HashMap};

use ferrule_core::selector::Selector;
use ferrule_core::urn::{name_of, type_of};
use indexmap::IndexMap;

use crate::steps::{Plan, Step};

/// One resource of a plan.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Its position in [`Plan::existing`], unless it is new.
    pub prior: Option<usize>,
    /// Its URNs after and before the change.
    urns: Vec<String>,
    /// Its URN under each name that its aliases give.
    aliases: Vec<String>,
    steps: Vec<usize>,
    /// An existing resource is a child of the parent that it had before the change.
    children: Vec<usize>,
}

/// A plan's resources, by their URNs after the change.
#[derive(Clone, Debug, Default)]
pub struct PlanIndex {
    pub nodes: IndexMap<String, Node>,
    /// The positions in [`Plan::existing`] of the resources whose children the plan doesn't show.
    pub hiding_children: Vec<usize>,
    /// The new URN of each resource that an alias renames.
    new_urns: HashMap<String, String>,
    by_name: HashMap<String, Vec<usize>>,
    by_type: HashMap<String, Vec<usize>>,
}

impl PlanIndex {
    pub fn new(plan: &Plan) -> Self {
        let renamed = plan.existing.iter().filter(|it| it.urn != it.new_urn);
        let mut index = Self {
            new_urns: renamed.map(|it| (it.urn.clone(), it.new_urn.clone())).collect(),
            ..Self::default()
        };
        let mut parents = Vec::new();
        for (position, it) in plan.existing.iter().enumerate() {
            let (at, is_new) = index.add(&it.new_urn, &it.urn);
            index.nodes[at].prior.get_or_insert(position);
            index.hiding_children.extend(it.hides_children.then_some(position));
            parents.extend(is_new.then_some(&it.parent));
        }
        for (position, step) in plan.steps.iter().enumerate() {
            let urn = index.current_urn(&step.urn).to_owned();
            let (at, is_new) = index.add(&urn, &step.urn);
            index.nodes[at].steps.push(position);
            parents.extend(is_new.then_some(&step.parent));
        }
        for (child, parent) in parents.into_iter().enumerate() {
            index.find(parent).into_iter().for_each(|parent| index.nodes[parent].children.push(child));
        }
        for resource in &plan.after {
            let (Some(node), Some(stem)) =
                (index.nodes.get_mut(&resource.urn), resource.urn.strip_suffix(resource.name()))
            else {
                continue;
            };
            node.aliases.extend(
                resource.aliases.iter().filter(|it| !it.is_empty()).map(|name| format!("{stem}{name}")),
            );
        }
        for (at, node) in index.nodes.values().enumerate() {
            for urn in node.urns.iter().chain(&node.aliases) {
                index.by_name.entry(name_of(urn).to_owned()).or_default().push(at);
                index.by_type.entry(type_of(urn).to_owned()).or_default().push(at);
            }
        }
        index
    }

    /// The node's position, and whether it is new.
    fn add(&mut self, urn: &str, old_urn: &str) -> (usize, bool) {
        if let Some(at) = self.nodes.get_index_of(urn) {
            return (at, false);
        }
        let urns = BTreeSet::from([urn, old_urn]).into_iter().map(str::to_owned).collect();
        (self.nodes.insert_full(urn.to_owned(), Node { urns, ..Node::default() }).0, true)
    }

    /// The URN, after the change, of the resource at this position.
    pub fn urn(&self, at: usize) -> &str {
        self.nodes.get_index(at).map_or("", |(urn, _)| urn)
    }

    pub fn current_urn<'a>(&'a self, urn: &'a str) -> &'a str {
        self.new_urns.get(urn).map_or(urn, String::as_str)
    }

    /// The position of the resource with this old or new URN.
    pub fn find(&self, urn: &str) -> Option<usize> {
        self.nodes.get_index_of(self.current_urn(urn))
    }

    /// The steps of the resource with this old or new URN.
    pub fn steps<'p>(&self, plan: &'p Plan, urn: &str) -> Vec<&'p Step> {
        self.find(urn).iter().flat_map(|at| &self.nodes[*at].steps).map(|at| &plan.steps[*at]).collect()
    }

    /// The resources that have or had this logical name.
    pub fn named(&self, name: &str) -> BTreeSet<usize> {
        let has_name = |at: &usize| self.nodes[*at].urns.iter().any(|urn| name_of(urn) == name);
        self.by_name.get(name).into_iter().flatten().copied().filter(has_name).collect()
    }

    fn candidates(&self, selector: Selector<'_>) -> BTreeSet<usize> {
        let by_type = self.by_type.iter().filter(|(token, _)| selector.matches_type(token));
        let patterns = selector.name_pattern().into_iter();
        let by_pattern =
            patterns.flat_map(|pattern| self.by_name.iter().filter(move |(name, _)| pattern.matches(name)));
        let by_name = selector.names().filter_map(|name| self.by_name.get(name));
        by_type.chain(by_pattern).map(|it| it.1).chain(by_name).flatten().copied().collect()
    }

    /// The resources that a selector to keep matches, new ones too, without their descendants.
    pub fn kept(&self, selector: Selector<'_>) -> BTreeSet<usize> {
        let matches = |node: &Node| node.urns.iter().chain(&node.aliases).any(|urn| selector.keeps(urn));
        self.candidates(selector).into_iter().filter(|at| matches(&self.nodes[*at])).collect()
    }

    /// The resources that an approval covers.
    pub fn approved(&self, selector: Selector<'_>) -> BTreeSet<usize> {
        let matches = |at: &usize| self.nodes[*at].urns.iter().any(|urn| selector.matches(urn));
        self.selection(selector, self.candidates(selector).into_iter().filter(matches))
    }

    /// These resources and, if the selector includes them, their descendants.
    pub fn selection(&self, selector: Selector<'_>, named: impl Iterator<Item = usize>) -> BTreeSet<usize> {
        if selector.includes_descendants() { self.with_descendants(named) } else { named.collect() }
    }

    /// The resources under these.
    pub fn descendants(&self, roots: &BTreeSet<usize>) -> BTreeSet<usize> {
        self.with_descendants(roots.iter().flat_map(|at| &self.nodes[*at].children).copied())
    }

    fn with_descendants(&self, roots: impl Iterator<Item = usize>) -> BTreeSet<usize> {
        let (mut found, mut queue) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(at) = queue.pop() {
            if found.insert(at) {
                queue.extend(&self.nodes[at].children);
            }
        }
        found
    }
}
