//! Spreads uncertainty from one resource to those that depend on it, in plans and previews alike.
//!
//! Uncertainty can reach a resource that was registered earlier, through a link that only the old state has. So all the
//! edges are collected first, and followed once every step is known.

use std::collections::{HashSet, VecDeque};
use std::iter::successors;

use crate::reasons;
use crate::steps::{Op, Step};
use crate::uncertainty::{self, Route, SourceChange, Uncertainty};
use indexmap::IndexMap;

/// The node that stands for every resource. It is the source of a value whose origin isn't known.
pub const ANYTHING: &str = "";

/// What may happen to a resource beyond what its steps say. `Replaced` implies `Inputs`, which implies `Outputs`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Risk {
    /// The outputs that its provider computes may change.
    Outputs,
    /// Its inputs may differ from those in the plan.
    Inputs,
    /// It may be replaced.
    Replaced,
    /// It is or may be deleted before its replacement exists.
    DeletedFirst,
    /// A targeted preview leaves it out. That is no risk to other resources, since the deployment leaves it out too.
    LeftOut,
}

/// An index in [`RiskGraph::nodes`].
type Id = usize;

/// If its source runs the risk `needs`, then `target` runs the risk `gives`.
struct Edge {
    needs: Risk,
    target: Id,
    gives: Risk,
    route: Route,
    /// The previous edge with the same source.
    previous: Option<usize>,
}

/// Why a resource runs a risk. For a risk that came by an edge, the message is built only if a step shows it.
enum Cause {
    Own(Uncertainty),
    Passed { source: Id, edge: usize, source_change: SourceChange },
}

struct CauseEntry {
    cause: Cause,
    risk: Risk,
    /// The previous entry about the same resource.
    previous: Option<usize>,
}

/// One resource. Most have one or two edges and causes, so these are linked lists through vectors that all nodes share.
#[derive(Default)]
struct Node {
    /// A bit for each risk.
    raised: u8,
    creates_first: bool,
    last_edge: Option<usize>,
    last_cause: Option<usize>,
}

impl Node {
    fn runs(&self, risk: Risk) -> bool {
        self.raised & 1 << risk as u8 != 0
    }
}

/// The risks that each resource runs, and the edges along which they spread. Resources are named by their new URNs.
#[derive(Default)]
pub struct RiskGraph {
    nodes: IndexMap<String, Node>,
    edges: Vec<Edge>,
    causes: Vec<CauseEntry>,
    queue: VecDeque<(Id, Risk)>,
    /// The uncertainties that may affect any resource, since a program can do anything with a plain value.
    pub everywhere: Vec<Uncertainty>,
}

impl RiskGraph {
    /// Records that a resource, if it is replaced, is certain to be deleted only after its replacement exists.
    pub fn note_creates_first(&mut self, urn: &str) {
        let id = self.node(urn);
        self.nodes[id].creates_first = true;
    }

    /// Records that a resource runs a risk, without giving a reason on its step.
    pub fn raise(&mut self, urn: &str, risk: Risk) {
        let id = self.node(urn);
        self.raise_at(id, risk);
    }

    fn node(&mut self, urn: &str) -> Id {
        self.nodes
            .get_index_of(urn)
            .unwrap_or_else(|| self.nodes.insert_full(urn.to_owned(), Node::default()).0)
    }

    fn raise_at(&mut self, id: Id, risk: Risk) {
        if !self.nodes[id].runs(risk) {
            self.nodes[id].raised |= 1 << risk as u8;
            self.queue.push_back((id, risk));
        }
    }

    /// Records that a resource runs a risk, with a reason for its step.
    pub fn add_uncertainty(&mut self, urn: &str, risk: Risk, uncertainty: Uncertainty) {
        let id = self.node(urn);
        self.raise_at(id, risk);
        self.add_cause(id, Cause::Own(uncertainty), risk);
    }

    fn add_cause(&mut self, id: Id, cause: Cause, risk: Risk) {
        let previous = self.nodes[id].last_cause.replace(self.causes.len());
        self.causes.push(CauseEntry { cause, risk, previous });
    }

    /// If `source` runs the risk `needs`, then `target` runs the risk `gives`.
    pub fn connect(&mut self, source: &str, needs: Risk, target: &str, gives: Risk, route: Route) {
        let (source, target) = (self.node(source), self.node(target));
        let previous = self.nodes[source].last_edge.replace(self.edges.len());
        self.edges.push(Edge { needs, target, gives, route, previous });
    }

    /// Puts `urn` at risk through `owner`, its `deletedWith` in the old state. The cloud deletes both, whatever the
    /// program says now.
    pub fn follow_owner(&mut self, owner: &str, is_deleted: bool, urn: &str) {
        if is_deleted {
            self.add_uncertainty(urn, Risk::Replaced, uncertainty::owner_deleted(owner));
        } else {
            self.connect(owner, Risk::Replaced, urn, Risk::Replaced, Route::Owner);
        }
    }

    /// Whether no resource runs any risk.
    pub fn has_no_risk(&self) -> bool {
        self.nodes.values().all(|node| node.raised == 0)
    }

    /// Whether a resource runs this risk.
    pub fn runs(&self, urn: &str, risk: Risk) -> bool {
        self.nodes.get(urn).is_some_and(|node| node.runs(risk))
    }

    /// Spreads the risks along the edges, until nothing changes.
    pub fn spread(&mut self) {
        let anything = self.node(ANYTHING);
        let mut taken = Vec::new();
        while let Some((id, risk)) = self.queue.pop_front() {
            match risk {
                Risk::Replaced if !self.nodes[id].creates_first => {
                    self.raise_at(id, Risk::Inputs);
                    self.raise_at(id, Risk::DeletedFirst);
                }
                Risk::Replaced => self.raise_at(id, Risk::Inputs),
                Risk::Inputs => {
                    self.raise_at(id, Risk::Outputs);
                    self.raise_at(anything, Risk::Inputs);
                }
                Risk::Outputs | Risk::DeletedFirst | Risk::LeftOut => {}
            }
            let first = taken.len();
            let edges = successors(self.nodes[id].last_edge, |edge| self.edges[*edge].previous);
            taken.extend(edges.filter(|edge| self.edges[*edge].needs == risk).map(|edge| (id, edge)));
            taken[first..].reverse();
            for (_, edge) in &taken[first..] {
                let Edge { target, gives, .. } = self.edges[*edge];
                self.raise_at(target, gives);
                if matches!(self.edges[*edge].route, Route::Cascade(_)) {
                    self.raise_at(target, Risk::DeletedFirst);
                }
            }
        }
        for (source, edge) in taken {
            let Edge { target, gives, ref route, .. } = self.edges[edge];
            if matches!(route, Route::Child) && self.nodes[target].runs(Risk::Replaced) {
                continue;
            }
            let source_change = match &self.nodes[source] {
                node if node.runs(Risk::Replaced) => SourceChange::MayBeReplaced,
                node if node.runs(Risk::Inputs) => SourceChange::MayDiffer,
                _ => SourceChange::Updated,
            };
            self.add_cause(target, Cause::Passed { source, edge, source_change }, gives);
        }
    }

    fn uncertainties_about(&self, urn: &str) -> Vec<(Uncertainty, Risk)> {
        let worded = |cause: &Cause| match *cause {
            Cause::Own(ref uncertainty) => uncertainty.clone(),
            Cause::Passed { source, edge, source_change } => {
                uncertainty::passed_on(&self.edges[edge].route, &self.nodes.keys()[source], source_change)
            }
        };
        let last = self.nodes.get(urn).and_then(|node| node.last_cause);
        let causes = successors(last, |at| self.causes[*at].previous).map(|at| &self.causes[at]);
        let mut found = Vec::from_iter(causes.map(|it| (worded(&it.cause), it.risk)));
        found.reverse();
        found
    }

    /// Adds the uncertainties to the `same` and `update` steps.
    pub fn mark(&self, steps: &mut [Step]) {
        for step in steps.iter_mut().filter(|step| matches!(step.op, Op::Same | Op::Update)) {
            let own = self.uncertainties_about(&step.urn);
            let own = own.iter().map(|(uncertainty, risk)| (uncertainty, *risk));
            let mut seen = HashSet::new();
            let (mut reasons, mut all) = (Vec::new(), Vec::new());
            for (uncertainty, risk) in
                own.chain(self.everywhere.iter().map(|uncertainty| (uncertainty, Risk::Replaced)))
            {
                if seen.insert((&uncertainty.cause, true)) {
                    reasons.push(uncertainty.to_string());
                    all.push(uncertainty.clone());
                }
                if matches!(risk, Risk::Replaced | Risk::LeftOut) && seen.insert((&uncertainty.cause, false))
                {
                    step.may_replace = true;
                    step.uncertainties.push(uncertainty.clone());
                }
            }
            step.may_change = step.may_replace || !all.is_empty();
            if !step.may_replace {
                step.uncertainties = all;
            }
            step.reasons.extend(reasons::summarize(reasons));
        }
    }
}
