//! An inverted index, which finds a node's best match without comparing it with every other.

use std::collections::{HashMap, HashSet};

use super::graph::{ALIKE, Edge, Graph, Role};
use super::profile::hash;

/// A feature that more nodes than this have yields no candidates.
const MAX_CANDIDATES: usize = 32;

/// Evidence that decides between candidates whose inputs are equally alike, strongest first.
#[derive(Clone, Copy)]
pub enum Clue {
    /// The same name, or the name that a renamed parent hands down.
    Name,
    /// The same value outside the inputs that are compared.
    Value,
    /// The same link with the two sides of one resource.
    Neighbour,
}

/// Greater is better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    likeness: u64,
    /// How many of each [`Clue`] the nodes share.
    clues: [usize; 3],
    /// Other things being equal, a rename is likelier than a shift.
    is_loose: bool,
}

/// A node's sole best match.
pub struct Best {
    pub node: usize,
    /// Whether nothing but its neighbours sets it apart from the next best.
    pub by_neighbours: bool,
}

pub struct Index {
    /// The nodes of each side that have a feature, by the hash of their kind and the feature.
    nodes: HashMap<u64, [Vec<usize>; 2]>,
    clues: Vec<[HashSet<u64>; 3]>,
}

/// The feature of an input that comes from the pair with this id.
pub fn source_feature(key: u64, pair: u64) -> u64 {
    hash((Edge::Input(key), pair))
}

/// The feature of a node without inputs.
const NO_INPUTS: u64 = 0;

impl Index {
    pub fn new(graph: &Graph<'_>) -> Self {
        let mut index = Self { nodes: HashMap::new(), clues: vec![Default::default(); graph.nodes.len()] };
        for (at, node) in graph.nodes.iter().enumerate().filter(|(_, node)| node.is_open()) {
            index.add_clue(graph, at, Clue::Name, hash(node.resource.name()));
            node.region().iter().for_each(|it| index.add_clue(graph, at, Clue::Value, hash(("region", it))));
            for input in &node.inputs {
                input.leaves.iter().for_each(|leaf| index.add(graph, at, *leaf));
                // The order of a list's items tells two nodes apart, and so does the value of a reference.
                if !input.is_scalar || graph.is_reference(input) {
                    index.add_clue(graph, at, Clue::Value, hash((input.key, input.whole)));
                }
            }
            if node.inputs.is_empty() {
                index.add(graph, at, NO_INPUTS);
            }
        }
        index
    }

    pub fn add(&mut self, graph: &Graph<'_>, at: usize, feature: u64) {
        let node = &graph.nodes[at];
        let nodes = &mut self.nodes.entry(node.kind ^ feature).or_default()[node.side];
        if nodes.last() != Some(&at) {
            nodes.push(at);
        }
    }

    pub fn add_clue(&mut self, graph: &Graph<'_>, at: usize, clue: Clue, feature: u64) {
        if self.clues[at][clue as usize].insert(feature) {
            self.add(graph, at, feature);
        }
    }

    /// The one node that matches better than all others, if at least half of their inputs are alike.
    pub fn best(&mut self, graph: &Graph<'_>, at: usize) -> Option<Best> {
        let (candidates, unseen) = self.candidates(graph, at);
        let mut ranked =
            Vec::from_iter(candidates.into_iter().filter_map(|it| Some((self.rank(graph, at, it)?, it))));
        ranked.sort_unstable();
        let (rank, node) = ranked.pop()?;
        let next = ranked.pop().map(|it| it.0).max(unseen);
        let without_neighbours = |rank: Rank| (rank.likeness, rank.clues[0], rank.clues[1]);
        let by_neighbours = next.is_some_and(|next| without_neighbours(next) == without_neighbours(rank));
        (Some(rank) > next).then_some(Best { node, by_neighbours })
    }

    /// The nodes that share a rare feature with this one, and a rank that no other node can exceed.
    fn candidates(&mut self, graph: &Graph<'_>, at: usize) -> (Vec<usize>, Option<Rank>) {
        let node = &graph.nodes[at];
        let (mut candidates, mut has_common) = (Vec::new(), false);
        let mut is_common = |feature: u64| {
            let Some(sides) = self.nodes.get_mut(&(node.kind ^ feature)) else { return false };
            let others = &mut sides[1 - node.side];
            let mut open = 0;
            while open < others.len() && open <= MAX_CANDIDATES {
                if graph.nodes[others[open]].is_open() {
                    open += 1;
                } else {
                    others.swap_remove(open);
                }
            }
            if open <= MAX_CANDIDATES {
                candidates.extend_from_slice(others);
            }
            has_common |= open > MAX_CANDIDATES;
            open > MAX_CANDIDATES
        };
        let mut sum = 0;
        for input in &node.inputs {
            let common = input.leaves.iter().filter(|leaf| is_common(**leaf)).count();
            // A node with the same sources has each of these features, so one rare source finds it.
            let pairs = input.sources.iter().filter_map(|source| graph.pair_id(*source));
            let rare = pairs.filter(|pair| !is_common(source_feature(input.key, *pair))).count();
            let may_share_sources = !input.sources.is_empty() && rare == 0;
            sum += if may_share_sources { ALIKE } else { ALIKE * common as u64 / input.size() as u64 };
        }
        let likeness = sum.checked_div(node.inputs.len() as u64);
        let likeness = likeness.unwrap_or_else(|| if is_common(NO_INPUTS) { ALIKE } else { 0 });
        let clues = self.clues[at].each_ref().map(|clues| clues.iter().filter(|it| is_common(**it)).count());
        candidates.sort_unstable();
        candidates.dedup();
        let may_pass = likeness * 2 >= ALIKE || clues[Clue::Name as usize] > 0;
        (candidates, (has_common && may_pass).then_some(Rank { likeness, clues, is_loose: true }))
    }

    /// `None` if less than half of the inputs are alike. An equal name counts as one of them.
    fn rank(&self, graph: &Graph<'_>, one: usize, other: usize) -> Option<Rank> {
        let (sum, count) = graph.compare(one, other);
        let clues =
            [0, 1, 2].map(|clue| self.clues[one][clue].intersection(&self.clues[other][clue]).count());
        let name = u64::from(clues[Clue::Name as usize] > 0);
        let is_loose = graph.nodes[other].role == Role::Loose;
        let rank = Rank { likeness: sum.checked_div(count).unwrap_or(ALIKE), clues, is_loose };
        // Each share is rounded down, by less than 1.
        ((sum + count + name * ALIKE) * 2 >= (count + name) * ALIKE).then_some(rank)
    }
}
