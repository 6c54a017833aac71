//! How doubts spread from one resource to others, in plans and previews alike.
//!
//! A doubt can reach a resource that was registered earlier, through a link that only the state has. So the routes are
//! collected first, and followed once every step is known.

use std::collections::{HashMap, HashSet, VecDeque};

use super::plan::{Op, Step};
use super::wording::doubts::{self, Doubt, Fate, Route};
use super::wording::tidy;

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

struct Edge {
    target: String,
    gives: Risk,
    route: Route,
}

/// Resources go by their new URNs.
#[derive(Default)]
pub(super) struct Hazards {
    raised: HashSet<(String, Risk)>,
    due: VecDeque<(String, Risk)>,
    edges: HashMap<(String, Risk), Vec<Edge>>,
    /// The resources that are sure to create their successor first, should they be replaced.
    pub creates_first: HashSet<String>,
    doubts: HashMap<String, Vec<(Doubt, Risk)>>,
    /// What may affect any resource, since a program can do anything with a plain value.
    pub everywhere: Vec<Doubt>,
}

impl Hazards {
    pub fn raise(&mut self, urn: &str, risk: Risk) {
        if self.raised.insert((urn.to_owned(), risk)) {
            self.due.push_back((urn.to_owned(), risk));
        }
    }

    /// Raises a risk, and says why on the resource's step.
    pub fn doubt(&mut self, urn: &str, risk: Risk, doubt: Doubt) {
        self.raise(urn, risk);
        self.doubts.entry(urn.to_owned()).or_default().push((doubt, risk));
    }

    /// If `source` runs the risk `needs`, then `target` runs the risk `gives`.
    pub fn connect(&mut self, source: &str, needs: Risk, target: &str, gives: Risk, route: Route) {
        let edge = Edge { target: target.to_owned(), gives, route };
        self.edges.entry((source.to_owned(), needs)).or_default().push(edge);
    }

    pub fn is_quiet(&self) -> bool {
        self.raised.is_empty()
    }

    pub fn runs(&self, urn: &str, risk: Risk) -> bool {
        self.raised.contains(&(urn.to_owned(), risk))
    }

    /// Follows every route.
    pub fn spread(&mut self) {
        let mut taken = Vec::new();
        while let Some((urn, risk)) = self.due.pop_front() {
            match risk {
                Risk::Replaced if !self.creates_first.contains(&urn) => {
                    self.raise(&urn, Risk::Inputs);
                    self.raise(&urn, Risk::DeletedFirst);
                }
                Risk::Replaced => self.raise(&urn, Risk::Inputs),
                Risk::Inputs => {
                    self.raise(&urn, Risk::Outputs);
                    self.raise(ANYTHING, Risk::Inputs);
                }
                Risk::Outputs | Risk::DeletedFirst | Risk::LeftOut => {}
            }
            for edge in self.edges.remove(&(urn.clone(), risk)).into_iter().flatten() {
                self.raise(&edge.target, edge.gives);
                if matches!(edge.route, Route::Cascade(_)) {
                    self.raise(&edge.target, Risk::DeletedFirst);
                }
                taken.push((urn.clone(), edge));
            }
        }
        for (source, Edge { target, gives, route }) in taken {
            if matches!(route, Route::Child) && self.runs(&target, Risk::Replaced) {
                continue;
            }
            let fates = [(Risk::Replaced, Fate::MayBeReplaced), (Risk::Inputs, Fate::MayDiffer)];
            let fate = fates.into_iter().find(|(risk, _)| self.runs(&source, *risk));
            let doubt = doubts::passed_on(&route, &source, fate.map_or(Fate::Updated, |(_, fate)| fate));
            self.doubts.entry(target).or_default().push((doubt, gives));
        }
    }

    /// Writes the doubts on the steps that keep a resource.
    pub fn mark(&self, steps: &mut [Step]) {
        for step in steps.iter_mut().filter(|step| matches!(step.op, Op::Same | Op::Update)) {
            let own = self.doubts.get(&step.urn).into_iter().flatten().map(|(doubt, risk)| (doubt, *risk));
            let mut said = HashSet::new();
            let mut reasons = Vec::new();
            for (doubt, risk) in own.chain(self.everywhere.iter().map(|doubt| (doubt, Risk::Replaced))) {
                if said.insert((&doubt.cause, true)) {
                    reasons.push(doubt.to_string());
                }
                if matches!(risk, Risk::Replaced | Risk::LeftOut) && said.insert((&doubt.cause, false)) {
                    step.may_replace = true;
                    step.doubts.push(doubt.clone());
                }
            }
            step.reasons.extend(tidy(reasons));
        }
    }
}
