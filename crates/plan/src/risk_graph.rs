//! How doubts spread from one resource to others, in plans and previews alike.
//!
//! A doubt can reach a resource that was registered earlier, through a link that only the state has. So the routes are
//! collected first, and followed once every step is known.

use std::collections::{HashSet, VecDeque};
use std::iter::successors;

use crate::reasons;
use crate::steps::{Op, Step};
use crate::text_map::TextMap;
use crate::uncertainty::{self, Route, SourceChange, Uncertainty};

/// Stands for every resource, as the source of a value whose origin isn't known.
pub const ANYTHING: &str = "";

/// What may happen to a resource beyond what its steps say. Each of the first three implies those before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Risk {
    /// The outputs that its provider computes may change.
    Outputs,
    /// Its inputs may be others than the plan assumes.
    Inputs,
    /// It may be replaced.
    Replaced,
    /// It is or may be deleted before it has a successor.
    DeletedFirst,
    /// A preview says nothing of it. That is no risk to others, since the deployment leaves it out too.
    LeftOut,
}

/// A resource's place in [`RiskGraph::nodes`].
type Id = usize;

/// If its source runs the risk `needs`, then `target` runs the risk `gives`.
struct Edge {
    needs: Risk,
    target: Id,
    gives: Risk,
    route: Route,
    /// The source's edge before this one.
    previous: Option<usize>,
}

/// A doubt that came by an edge is worded only if a step shows it.
enum Cause {
    Own(Uncertainty),
    Passed { source: Id, edge: usize, source_change: SourceChange },
}

struct Remark {
    cause: Cause,
    risk: Risk,
    /// The resource's doubt before this one.
    previous: Option<usize>,
}

/// Its edges and doubts are chains through the common lists, since most resources have one or two.
#[derive(Default)]
struct Node {
    /// A bit for each risk.
    raised: u8,
    creates_first: bool,
    last_edge: Option<usize>,
    last_doubt: Option<usize>,
}

impl Node {
    fn runs(&self, risk: Risk) -> bool {
        self.raised & 1 << risk as u8 != 0
    }
}

/// Resources go by their new URNs.
#[derive(Default)]
pub struct RiskGraph {
    nodes: TextMap<Node>,
    edges: Vec<Edge>,
    uncertainties: Vec<Remark>,
    due: VecDeque<(Id, Risk)>,
    /// What may affect any resource, since a program can do anything with a plain value.
    pub everywhere: Vec<Uncertainty>,
}

impl RiskGraph {
    /// Notes a resource that is sure to create its successor first, should it be replaced.
    pub fn note_creates_first(&mut self, urn: &str) {
        let id = self.nodes.place(urn);
        self.nodes[id].creates_first = true;
    }

    /// Records that a resource runs a risk, without giving a reason on its step.
    pub fn raise(&mut self, urn: &str, risk: Risk) {
        let id = self.nodes.place(urn);
        self.raise_at(id, risk);
    }

    fn raise_at(&mut self, id: Id, risk: Risk) {
        if !self.nodes[id].runs(risk) {
            self.nodes[id].raised |= 1 << risk as u8;
            self.due.push_back((id, risk));
        }
    }

    /// Raises a risk, and says why on the resource's step.
    pub fn uncertainty(&mut self, urn: &str, risk: Risk, uncertainty: Uncertainty) {
        let id = self.nodes.place(urn);
        self.raise_at(id, risk);
        self.remark(id, Cause::Own(uncertainty), risk);
    }

    fn remark(&mut self, id: Id, cause: Cause, risk: Risk) {
        let previous = self.nodes[id].last_doubt.replace(self.uncertainties.len());
        self.uncertainties.push(Remark { cause, risk, previous });
    }

    /// If `source` runs the risk `needs`, then `target` runs the risk `gives`.
    pub fn connect(&mut self, source: &str, needs: Risk, target: &str, gives: Risk, route: Route) {
        let (source, target) = (self.nodes.place(source), self.nodes.place(target));
        let previous = self.nodes[source].last_edge.replace(self.edges.len());
        self.edges.push(Edge { needs, target, gives, route, previous });
    }

    /// The cloud deletes `urn` along with `owner`, its old `deletedWith`, whatever the program says of it now.
    pub fn follow_owner(&mut self, owner: &str, is_deleted: bool, urn: &str) {
        if is_deleted {
            self.uncertainty(urn, Risk::Replaced, uncertainty::owner_deleted(owner));
        } else {
            self.connect(owner, Risk::Replaced, urn, Risk::Replaced, Route::Owner);
        }
    }

    /// Whether no resource runs any risk.
    pub fn is_quiet(&self) -> bool {
        self.nodes.values().iter().all(|node| node.raised == 0)
    }

    /// Whether a resource runs this risk.
    pub fn runs(&self, urn: &str, risk: Risk) -> bool {
        self.nodes.get(urn).is_some_and(|node| node.runs(risk))
    }

    /// Follows every route.
    pub fn spread(&mut self) {
        let anything = self.nodes.place(ANYTHING);
        let mut taken = Vec::new();
        while let Some((id, risk)) = self.due.pop_front() {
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
            let fates =
                [(Risk::Replaced, SourceChange::MayBeReplaced), (Risk::Inputs, SourceChange::MayDiffer)];
            let source_change = fates.into_iter().find(|(risk, _)| self.nodes[source].runs(*risk));
            self.remark(
                target,
                Cause::Passed {
                    source,
                    edge,
                    source_change: source_change.map_or(SourceChange::Updated, |it| it.1),
                },
                gives,
            );
        }
    }

    fn doubts_about(&self, urn: &str) -> Vec<(Uncertainty, Risk)> {
        let worded = |cause: &Cause| match *cause {
            Cause::Own(ref uncertainty) => uncertainty.clone(),
            Cause::Passed { source, edge, source_change } => {
                uncertainty::passed_on(&self.edges[edge].route, self.nodes.key_at(source), source_change)
            }
        };
        let last = self.nodes.get(urn).and_then(|node| node.last_doubt);
        let warnings =
            successors(last, |at| self.uncertainties[*at].previous).map(|at| &self.uncertainties[at]);
        let mut found = Vec::from_iter(warnings.map(|it| (worded(&it.cause), it.risk)));
        found.reverse();
        found
    }

    /// Writes the doubts on the steps that keep a resource.
    pub fn mark(&self, steps: &mut [Step]) {
        for step in steps.iter_mut().filter(|step| matches!(step.op, Op::Same | Op::Update)) {
            let own = self.doubts_about(&step.urn);
            let own = own.iter().map(|(uncertainty, risk)| (uncertainty, *risk));
            let mut said = HashSet::new();
            let (mut reasons, mut all) = (Vec::new(), Vec::new());
            for (uncertainty, risk) in
                own.chain(self.everywhere.iter().map(|uncertainty| (uncertainty, Risk::Replaced)))
            {
                if said.insert((&uncertainty.cause, true)) {
                    reasons.push(uncertainty.to_string());
                    all.push(uncertainty.clone());
                }
                if matches!(risk, Risk::Replaced | Risk::LeftOut) && said.insert((&uncertainty.cause, false))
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
