//! How doubts spread from one resource to others, in plans and previews alike.
//!
//! A doubt can reach a resource that was registered earlier, through a link that only the state has. So the routes are
//! collected first, and followed once every step is known.

use std::collections::{HashSet, VecDeque};
use std::iter::successors;

use super::plan::{Op, Step};
use super::wording::doubts::{self, Doubt, Fate, Route};
use super::wording::tidy;
use crate::text_map::TextMap;

/// Stands for every resource, as the source of a value whose origin isn't known.
pub(super) const ANYTHING: &str = "";

/// What may happen to a resource beyond what its steps say. Each of the first three implies those before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Risk {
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

/// A resource's place in [`Hazards::nodes`].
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
    Own(Doubt),
    Passed { source: Id, edge: usize, fate: Fate },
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
pub(super) struct Hazards {
    nodes: TextMap<Node>,
    edges: Vec<Edge>,
    doubts: Vec<Remark>,
    due: VecDeque<(Id, Risk)>,
    /// What may affect any resource, since a program can do anything with a plain value.
    pub everywhere: Vec<Doubt>,
}

impl Hazards {
    /// Notes a resource that is sure to create its successor first, should it be replaced.
    pub fn note_creates_first(&mut self, urn: &str) {
        let id = self.nodes.place(urn);
        self.nodes[id].creates_first = true;
    }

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
    pub fn doubt(&mut self, urn: &str, risk: Risk, doubt: Doubt) {
        let id = self.nodes.place(urn);
        self.raise_at(id, risk);
        self.remark(id, Cause::Own(doubt), risk);
    }

    fn remark(&mut self, id: Id, cause: Cause, risk: Risk) {
        let previous = self.nodes[id].last_doubt.replace(self.doubts.len());
        self.doubts.push(Remark { cause, risk, previous });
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
            self.doubt(urn, Risk::Replaced, doubts::owner_deleted(owner));
        } else {
            self.connect(owner, Risk::Replaced, urn, Risk::Replaced, Route::Owner);
        }
    }

    pub fn is_quiet(&self) -> bool {
        self.nodes.values().iter().all(|node| node.raised == 0)
    }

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
            let fates = [(Risk::Replaced, Fate::MayBeReplaced), (Risk::Inputs, Fate::MayDiffer)];
            let fate = fates.into_iter().find(|(risk, _)| self.nodes[source].runs(*risk));
            self.remark(
                target,
                Cause::Passed { source, edge, fate: fate.map_or(Fate::Updated, |it| it.1) },
                gives,
            );
        }
    }

    fn doubts_about(&self, urn: &str) -> Vec<(Doubt, Risk)> {
        let worded = |cause: &Cause| match *cause {
            Cause::Own(ref doubt) => doubt.clone(),
            Cause::Passed { source, edge, fate } => {
                doubts::passed_on(&self.edges[edge].route, self.nodes.key_at(source), fate)
            }
        };
        let last = self.nodes.get(urn).and_then(|node| node.last_doubt);
        let remarks = successors(last, |at| self.doubts[*at].previous).map(|at| &self.doubts[at]);
        let mut found = Vec::from_iter(remarks.map(|it| (worded(&it.cause), it.risk)));
        found.reverse();
        found
    }

    /// Writes the doubts on the steps that keep a resource.
    pub fn mark(&self, steps: &mut [Step]) {
        for step in steps.iter_mut().filter(|step| matches!(step.op, Op::Same | Op::Update)) {
            let own = self.doubts_about(&step.urn);
            let own = own.iter().map(|(doubt, risk)| (doubt, *risk));
            let mut said = HashSet::new();
            let (mut reasons, mut all) = (Vec::new(), Vec::new());
            for (doubt, risk) in own.chain(self.everywhere.iter().map(|doubt| (doubt, Risk::Replaced))) {
                if said.insert((&doubt.cause, true)) {
                    reasons.push(doubt.to_string());
                    all.push(doubt.clone());
                }
                if matches!(risk, Risk::Replaced | Risk::LeftOut) && said.insert((&doubt.cause, false)) {
                    step.may_replace = true;
                    step.doubts.push(doubt.clone());
                }
            }
            step.may_change = step.may_replace || !all.is_empty();
            if !step.may_replace {
                step.doubts = all;
            }
            step.reasons.extend(tidy(reasons));
        }
    }
}
