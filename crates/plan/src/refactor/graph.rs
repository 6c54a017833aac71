//! The resources before and after a change, with the links between them, and how alike two of them are.

use std::collections::{HashMap, HashSet};

use ferrule_core::urn::Urn;
use ferrule_core::value::Value;

use super::profile::{self, Input, hash};
use crate::state::{Existence, Resource, is_root};
use crate::steps::{Op, Plan};

/// The likeness of equal inputs.
pub const ALIKE: u64 = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is deleted or created.
    Loose,
    /// It keeps its URN but changes, so it may have taken another resource's place, as in a list that shifts.
    Changed,
    /// It takes no part, other than as a neighbour.
    Fixed,
}

/// A link from one resource to another.
#[derive(Clone, Copy, Hash, PartialEq, Eq)]
pub enum Edge {
    /// The input with this key comes from the other resource.
    Input(u64),
    Dependency,
    Provider,
    Parent,
}

/// One resource on one side of the change.
pub struct Node<'a> {
    pub resource: &'a Resource,
    /// 0 before the change, and 1 after it.
    pub side: usize,
    pub role: Role,
    /// The node on the other side that the engine takes it for.
    pub successor: Option<usize>,
    /// The node on the other side that the matcher takes it for.
    pub partner: Option<usize>,
    pub parent: Option<usize>,
    pub edges: Vec<(Edge, usize)>,
    /// The nodes that have an edge to this one.
    pub incoming: Vec<(Edge, usize)>,
    /// Its type. Only nodes of one kind are compared.
    pub kind: u64,
    /// A component has one input, with the leaves of all its descendants.
    pub inputs: Vec<Input>,
    /// Its kind and inputs, without their sources.
    outline: u64,
}

impl Node<'_> {
    /// Whether it may still get a partner.
    pub fn is_open(&self) -> bool {
        self.role != Role::Fixed && self.partner.is_none()
    }

    /// What follows `ancestor`'s name in its own.
    pub fn suffix(&self, ancestor: &Self) -> Option<&str> {
        self.resource.name().strip_prefix(ancestor.resource.name())
    }

    /// The region of an AWS resource. The provider may have filled it in, so it isn't among the inputs.
    pub fn region(&self) -> Option<String> {
        self.resource.inputs.peek("region").and_then(Value::into_string)
    }
}

/// The nodes before the change come first.
pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    pub by_urn: [HashMap<&'a str, usize>; 2],
}

impl<'a> Graph<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut graph = Self { nodes: Vec::new(), by_urn: Default::default() };
        for (side, resources) in [&plan.before, &plan.after].into_iter().enumerate() {
            // A preview lists what it deletes in the order of deletion. Parents must come first.
            let mut live =
                Vec::from_iter(resources.iter().filter(|it| it.existence != Existence::PendingDelete));
            live.sort_by_cached_key(|it| {
                Urn::parse(&it.urn).map(|urn| urn.qualified_type.matches('$').count())
            });
            for resource in live {
                if !is_root(&resource.urn) && !graph.by_urn[side].contains_key(&*resource.urn) {
                    graph.by_urn[side].insert(&resource.urn, graph.nodes.len());
                    graph.nodes.push(Node {
                        resource,
                        side,
                        role: Role::Fixed,
                        successor: None,
                        partner: None,
                        parent: None,
                        edges: Vec::new(),
                        incoming: Vec::new(),
                        kind: hash((resource.type_token(), resource.custom)),
                        inputs: Vec::new(),
                        outline: 0,
                    });
                }
            }
        }
        graph.link();
        graph.assign_roles(plan);
        graph.read_inputs();
        graph
    }

    fn link(&mut self) {
        for at in 0..self.nodes.len() {
            let Node { resource, side, .. } = self.nodes[at];
            let inputs = resource.sources.pairs().map(|(key, urn)| (Edge::Input(hash(key)), &**urn));
            let dependencies = resource.dependencies.iter().map(|urn| (Edge::Dependency, &**urn));
            let provider = resource.provider_urn().map(|urn| (Edge::Provider, urn));
            for (edge, urn) in
                inputs.chain(dependencies).chain(provider).chain([(Edge::Parent, &*resource.parent)])
            {
                if let Some(&other) = self.by_urn[side].get(urn) {
                    self.nodes[at].edges.push((edge, other));
                    self.nodes[other].incoming.push((edge, at));
                }
            }
            // The filter rules out a loop in a damaged state.
            self.nodes[at].parent = self.by_urn[side].get(&*resource.parent).copied().filter(|it| *it < at);
        }
    }

    fn assign_roles(&mut self, plan: &Plan) {
        let (mut loose, mut changed) = ([HashSet::new(), HashSet::new()], HashSet::new());
        for step in &plan.steps {
            match step.op {
                Op::Create => loose[1].insert(&*step.urn),
                Op::Update | Op::Replace => changed.insert(&*step.urn),
                _ => step.amounts_to(Op::Delete) && loose[0].insert(&*step.urn),
            };
        }
        let renames: HashMap<_, _> = plan.renames().collect();
        for at in 0..self.nodes.len() {
            let Node { resource, side, successor, .. } = self.nodes[at];
            let new_urn = renames.get(&*resource.urn).copied().unwrap_or(&resource.urn);
            match self.by_urn[1].get(new_urn).filter(|_| side == 0 && !loose[1].contains(new_urn)) {
                Some(&new) => {
                    let role = if changed.contains(new_urn) { Role::Changed } else { Role::Fixed };
                    (self.nodes[at].successor, self.nodes[at].role) = (Some(new), role);
                    (self.nodes[new].successor, self.nodes[new].role) = (Some(at), role);
                }
                None if successor.is_none()
                    && loose[side].contains(&*resource.urn)
                    && resource.view_of.is_empty() =>
                {
                    self.nodes[at].role = Role::Loose;
                }
                None => {}
            }
        }
        // A component changes with its descendants.
        for at in (0..self.nodes.len()).rev() {
            let parent = self.nodes[at].parent.filter(|_| self.nodes[at].role != Role::Fixed);
            let parent = parent.filter(|it| !self.nodes[*it].resource.custom);
            if let Some((parent, successor)) = parent.and_then(|it| Some((it, self.nodes[it].successor?))) {
                (self.nodes[parent].role, self.nodes[successor].role) = (Role::Changed, Role::Changed);
            }
        }
    }

    fn read_inputs(&mut self) {
        for at in 0..self.nodes.len() {
            let node = &self.nodes[at];
            let ancestors = std::iter::successors(Some(at), |it| self.nodes[*it].parent);
            let components =
                ancestors.filter(|it| self.nodes[*it].is_open() && !self.nodes[*it].resource.custom);
            let components = Vec::from_iter(components);
            if components.is_empty() && !node.is_open() {
                continue;
            }
            let inputs = profile::inputs(node.resource, |key| {
                let sources = node.resource.sources.of(key).iter();
                sources.filter_map(|urn| self.by_urn[node.side].get(&**urn).copied()).collect()
            });
            let lasting = inputs.iter().filter(|input| !self.has_loose_source(input));
            let leaves =
                Vec::from_iter(lasting.flat_map(|it| &it.leaves).map(|leaf| hash((node.kind, leaf))));
            for component in components {
                let node = &self.nodes[at];
                let place = hash((node.kind, node.suffix(&self.nodes[component])));
                let pool = &mut self.nodes[component].inputs;
                pool.resize_with(1, Input::default);
                pool[0].leaves.extend(leaves.iter().copied().chain((component != at).then_some(place)));
            }
            if self.nodes[at].resource.custom {
                self.nodes[at].inputs = inputs;
            }
        }
        for at in 0..self.nodes.len() {
            let node = &mut self.nodes[at];
            if !node.resource.custom {
                node.inputs.retain(|pool| !pool.leaves.is_empty());
                for pool in &mut node.inputs {
                    pool.leaves.sort_unstable();
                    pool.whole = hash(&pool.leaves);
                }
            }
            let node = &self.nodes[at];
            let values =
                node.inputs.iter().map(|it| (it.key, (!self.has_loose_source(it)).then_some(it.whole)));
            self.nodes[at].outline = hash((node.kind, Vec::from_iter(values)));
        }
    }

    fn has_loose_source(&self, input: &Input) -> bool {
        input.sources.iter().any(|it| self.nodes[*it].role == Role::Loose)
    }

    /// Whether an input is a single value from a deleted or created resource, such as its id or generated name. The
    /// value then says little, and its source stands for it.
    pub fn is_reference(&self, input: &Input) -> bool {
        input.is_scalar && self.has_loose_source(input)
    }

    /// A number that a node shares with its counterpart, once that is known.
    pub fn pair_id(&self, at: usize) -> Option<u64> {
        self.nodes[at].successor.or(self.nodes[at].partner).map(|other| at.min(other) as u64)
    }

    /// The sources of an input, in a form that both sides share. One that has no partner yet stands as its outline.
    fn sources(&self, input: &Input) -> u64 {
        let each = input.sources.iter().map(|it| hash(self.pair_id(*it).unwrap_or(self.nodes[*it].outline)));
        each.fold(0, u64::wrapping_add)
    }

    /// Equal for two nodes whose inputs and sources are.
    pub fn fingerprint(&self, at: usize) -> u64 {
        let node = &self.nodes[at];
        let inputs = node
            .inputs
            .iter()
            .map(|it| (it.key, self.sources(it), (!self.is_reference(it)).then_some(it.whole)));
        hash((node.kind, Vec::from_iter(inputs)))
    }

    /// The sum of each input's likeness, up to [`ALIKE`] for each, and the number of inputs that either node has.
    pub fn compare(&self, one: usize, other: usize) -> (u64, u64) {
        let (ours, theirs) = (&self.nodes[one].inputs, &self.nodes[other].inputs);
        let (mut sum, mut count) = (0, ours.len() + theirs.len());
        for input in ours {
            let Ok(position) = theirs.binary_search_by_key(&input.key, |it| it.key) else { continue };
            let their = &theirs[position];
            let size = input.size().max(their.size());
            let alike = match self.sources(input) == self.sources(their) {
                true if self.is_reference(input) || self.is_reference(their) => size,
                // A wholly unknown value may be any number of values.
                true if input.leaves.is_empty() || their.leaves.is_empty() => size,
                true => size.min(input.common(their) + input.unknowns.max(their.unknowns)),
                false => input.common(their),
            };
            sum += ALIKE * alike as u64 / size as u64;
            count -= 1;
        }
        (sum, count as u64)
    }
}
