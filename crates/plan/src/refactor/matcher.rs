//! Pairs a plan's deletions with its creations, in about linear time.
//!
//! The strongest evidence goes first: a fixed identity, then equal inputs, then the most alike inputs. Each new pair
//! tells its neighbours, which are then looked at again. Two nodes become a pair only if each is the other's sole best
//! match.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::sync::Arc;

use ferrule_core::identity::{Identity, has_identity};
use ferrule_core::value::Properties;
use indexmap::IndexMap;

use super::graph::{Edge, Graph, Node, Role};
use super::index::{Clue, Index, source_feature};
use super::inherited_urn;
use super::profile::hash;
use crate::steps::Plan;

/// How often news from its neighbours has a node looked at again, in one sweep.
const MAX_VISITS: u8 = 16;
/// How often all nodes without a partner are looked at, since a rival may have found another partner.
const MAX_SWEEPS: usize = 4;

/// The URNs of one resource before and after a change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    /// Before.
    pub old: String,
    /// After.
    pub new: String,
}

/// Deleted and created resources of one type, among which no pair stands out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Choice {
    /// The URNs of the deleted ones.
    pub old: Vec<String>,
    /// The URNs of the created ones.
    pub new: Vec<String>,
    /// Whether they all have the same inputs.
    pub are_twins: bool,
}

/// What the matcher found in a plan.
#[derive(Clone, Debug, Default)]
pub struct Matches {
    /// Each deletion and creation that look like one resource, parents first.
    pub pairs: Vec<Pair>,
    /// The resources that seem to take over a name that is in use, or to hand theirs on. No alias can do that.
    pub shifts: Vec<Pair>,
    /// What is left for a person to decide.
    pub choices: Vec<Choice>,
}

/// Finds the renames and moves that a plan shows as deletions and creations.
pub fn find(plan: &Plan) -> Matches {
    let mut matcher = Matcher::new(Graph::new(plan));
    matcher.pair_by_identity();
    for sweep in 0..MAX_SWEEPS {
        let before = matcher.paired;
        matcher.sweep();
        matcher.pair_retyped_components();
        matcher.pair_by_inheritance();
        if sweep > 0 && matcher.paired == before {
            break;
        }
    }
    matcher.matches()
}

/// How sure a match is. A node waits in the queue for its grade until all surer matches are made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    /// All the sources of both nodes have partners.
    Complete,
    /// A source has none yet.
    Partial,
    /// Only their neighbours set the nodes apart from others.
    Neighbours,
}

struct Matcher<'a> {
    graph: Graph<'a>,
    index: Index,
    /// For each node, how many sources of its inputs have no partner yet.
    waiting: Vec<usize>,
    /// The nodes that wait for none, by fingerprint and side.
    equal: HashMap<u64, [Vec<usize>; 2]>,
    /// The fingerprints that have new nodes.
    fingerprints: VecDeque<u64>,
    /// A queue for each [`Grade`].
    queues: [VecDeque<usize>; 3],
    is_queued: Vec<bool>,
    visits: Vec<u8>,
    paired: usize,
}

impl<'a> Matcher<'a> {
    fn new(graph: Graph<'a>) -> Self {
        let count = graph.nodes.len();
        let is_loose_source = |(edge, other): &&(Edge, usize)| {
            matches!(edge, Edge::Input(_)) && graph.nodes[*other].role == Role::Loose
        };
        let mut matcher = Self {
            index: Index::new(&graph),
            waiting: graph.nodes.iter().map(|it| it.edges.iter().filter(is_loose_source).count()).collect(),
            equal: HashMap::new(),
            fingerprints: VecDeque::new(),
            queues: Default::default(),
            is_queued: vec![false; count],
            visits: vec![0; count],
            paired: 0,
            graph,
        };
        for at in 0..count {
            matcher.tell_neighbours(at);
            matcher.file_if_complete(at);
        }
        matcher
    }

    /// Pairs by the properties that name an object. Where a name is in several regions, the other inputs decide.
    fn pair_by_identity(&mut self) {
        let (provider, outputs) = (Arc::default(), Properties::new());
        let groups = self.group(|_, node| {
            let Node { resource, kind, .. } = node;
            has_identity(resource.type_token()).then_some(())?;
            let identity =
                Identity::of(resource.type_token(), &resource.inputs.clone(), &outputs, &provider)?;
            Some((*kind, identity.keys().next()?.clone()))
        });
        for [old, new] in groups {
            if let ([old], [new]) = (&old[..], &new[..]) {
                self.pair(*old, *new);
            }
        }
    }

    fn sweep(&mut self) {
        self.visits.fill(0);
        (0..self.graph.nodes.len()).for_each(|at| self.revisit(at));
        loop {
            if let Some(fingerprint) = self.fingerprints.pop_front() {
                if let Some([old, new]) = self.equal.get(&fingerprint)
                    && let (&[old], &[new]) = (&old[..], &new[..])
                {
                    self.pair(old, new);
                }
                continue;
            }
            let mut grades = [Grade::Complete, Grade::Partial, Grade::Neighbours].into_iter();
            let Some((grade, at)) = grades.find_map(|it| Some((it, self.queues[it as usize].pop_front()?)))
            else {
                return;
            };
            self.is_queued[at] &= grade != Grade::Complete;
            match self.mutual_best(at) {
                Some((other, found)) if found <= grade => self.pair(at, other),
                Some((_, found)) => self.queues[found as usize].push_back(at),
                None => {}
            }
        }
    }

    fn mutual_best(&mut self, at: usize) -> Option<(usize, Grade)> {
        self.graph.nodes[at].is_open().then_some(())?;
        let ours = self.index.best(&self.graph, at)?;
        let theirs = self.index.best(&self.graph, ours.node).filter(|it| it.node == at)?;
        let grade = match self.waiting[at] + self.waiting[ours.node] {
            _ if ours.by_neighbours || theirs.by_neighbours => Grade::Neighbours,
            0 => Grade::Complete,
            _ => Grade::Partial,
        };
        Some((ours.node, grade))
    }

    /// A component that keeps its name and some child is the same component, whatever its type.
    fn pair_retyped_components(&mut self) {
        for at in (0..self.graph.nodes.len()).rev() {
            let nodes = &self.graph.nodes;
            let parents = nodes[at].parent.zip(nodes[at].partner.and_then(|it| nodes[it].parent));
            let is_component = |it: usize| nodes[it].role == Role::Loose && !nodes[it].resource.custom;
            if let Some((one, other)) = parents
                && is_component(one)
                && is_component(other)
                && nodes[one].resource.name() == nodes[other].resource.name()
            {
                self.pair(one, other);
            }
        }
    }

    /// The engine gives a child its parent's alias, however much the child has changed.
    fn pair_by_inheritance(&mut self) {
        for at in 0..self.graph.nodes.len() {
            let Graph { nodes, by_urn } = &self.graph;
            let is_loose = |it: &usize| nodes[*it].role == Role::Loose;
            let parent =
                nodes[at].parent.filter(|it| nodes[at].side == 1 && nodes[at].is_open() && is_loose(it));
            let old = parent.and_then(|parent| {
                let old_parent = nodes[parent].partner.filter(is_loose)?;
                let [child, parent, old_parent] = [at, parent, old_parent].map(|it| &*nodes[it].resource.urn);
                by_urn[0].get(&*inherited_urn(child, parent, old_parent)?).copied()
            });
            if let Some(old) = old.filter(|it| is_loose(it) && is_loose(&at)) {
                self.pair(old, at);
            }
        }
    }

    /// Does nothing if either node has a partner already.
    fn pair(&mut self, one: usize, other: usize) {
        if !self.graph.nodes[one].is_open() || !self.graph.nodes[other].is_open() {
            return;
        }
        (self.graph.nodes[one].partner, self.graph.nodes[other].partner) = (Some(other), Some(one));
        self.paired += 1;
        for at in [one, other] {
            if self.graph.nodes[at].role != Role::Loose {
                continue;
            }
            self.tell_neighbours(at);
            for position in 0..self.graph.nodes[at].incoming.len() {
                if let (Edge::Input(_), dependent) = self.graph.nodes[at].incoming[position] {
                    self.waiting[dependent] -= 1;
                    self.file_if_complete(dependent);
                }
            }
        }
    }

    /// Gives each neighbour of a node whose counterpart is known the features that the counterpart's neighbours get.
    fn tell_neighbours(&mut self, at: usize) {
        let Some(pair) = self.graph.pair_id(at) else { return };
        let (graph, index) = (&self.graph, &mut self.index);
        let node = &graph.nodes[at];
        let edges = node.edges.iter().map(|it| (it, false)).chain(node.incoming.iter().map(|it| (it, true)));
        let mut told = Vec::new();
        for (&(edge, other), is_incoming) in edges.filter(|((_, other), _)| graph.nodes[*other].is_open()) {
            match (edge, is_incoming) {
                (Edge::Input(key), true) => index.add(graph, other, source_feature(key, pair)),
                (Edge::Parent, true) => {
                    if let Some(suffix) = graph.nodes[other].suffix(node) {
                        index.add_clue(graph, other, Clue::Name, hash((pair, suffix)));
                    }
                }
                _ => {}
            }
            index.add_clue(graph, other, Clue::Neighbour, hash((pair, edge, is_incoming)));
            told.push(other);
        }
        told.into_iter().for_each(|other| self.revisit(other));
    }

    fn file_if_complete(&mut self, at: usize) {
        let node = &self.graph.nodes[at];
        if node.is_open() && self.waiting[at] == 0 {
            let fingerprint = self.graph.fingerprint(at);
            self.equal.entry(fingerprint).or_default()[node.side].push(at);
            self.fingerprints.push_back(fingerprint);
        }
    }

    fn revisit(&mut self, at: usize) {
        if self.graph.nodes[at].is_open() && !self.is_queued[at] && self.visits[at] < MAX_VISITS {
            self.is_queued[at] = true;
            self.visits[at] += 1;
            self.queues[Grade::Complete as usize].push_back(at);
        }
    }

    /// The nodes that have the same key, by side, in the order of the nodes.
    fn group<K: Hash + Eq>(&self, key: impl Fn(usize, &Node<'a>) -> Option<K>) -> Vec<[Vec<usize>; 2]> {
        let mut groups: IndexMap<K, [Vec<usize>; 2]> = IndexMap::new();
        for (at, node) in self.graph.nodes.iter().enumerate().filter(|(_, node)| node.is_open()) {
            key(at, node).into_iter().for_each(|key| groups.entry(key).or_default()[node.side].push(at));
        }
        groups.into_values().filter(|sides| !sides.iter().any(Vec::is_empty)).collect()
    }

    fn matches(&self) -> Matches {
        let nodes = &self.graph.nodes;
        let urn = |at: &usize| nodes[*at].resource.urn.clone();
        let sorted = |side: Vec<usize>| Vec::from_iter(BTreeSet::from_iter(side.iter().map(urn)));
        let mut matches = Matches::default();
        for (new, node) in nodes.iter().enumerate().filter(|(_, node)| node.side == 1) {
            let Some(old) = node.partner.filter(|it| Some(*it) != node.successor) else { continue };
            // What comes from a resource that shifts has shifted with it, even where it only looks renamed.
            let follows_shift = |at: usize| {
                let mut sources = nodes[at].inputs.iter().flat_map(|it| &it.sources).map(|it| &nodes[*it]);
                sources.any(|it| {
                    it.role == Role::Loose && it.partner.is_some_and(|it| nodes[it].role != Role::Loose)
                })
            };
            let pair = Pair { old: urn(&old), new: urn(&new) };
            if [old, new].iter().all(|it| nodes[*it].role == Role::Loose && !follows_shift(*it)) {
                matches.pairs.push(pair);
            } else if node.resource.custom {
                matches.shifts.push(pair);
            }
        }
        let twins = self.group(|at, node| (node.role == Role::Loose).then(|| self.graph.fingerprint(at)));
        let listed: HashSet<usize> = twins.iter().flatten().flatten().copied().collect();
        let others =
            self.group(|at, node| (node.role == Role::Loose && !listed.contains(&at)).then_some(node.kind));
        for (groups, are_twins) in [(twins, true), (others, false)] {
            let sides = groups.into_iter().map(|sides| sides.map(sorted));
            matches.choices.extend(sides.map(|[old, new]| Choice { old, new, are_twins }));
        }
        matches.shifts.sort();
        matches.choices.sort();
        matches
    }
}
