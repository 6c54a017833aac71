//! The fewest moves that keep the resources that the matcher has paired, revised by each preview that tries them.

use std::collections::{BTreeMap, HashMap, HashSet};

use ferrule_core::moves::{Address, Conflict, Move, Moves};

use super::inherited_urn;
use super::matcher::{Choice, Matches, Pair, find};
use crate::steps::{Op, Plan};

/// Why a pair gets no move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Omitted {
    /// The preview replaces it.
    #[error("it would be replaced even with a move")]
    Replaced,
    /// The preview didn't use its move.
    #[error("the move had no effect in the preview")]
    Unused,
    /// Its move would give a child a wrong entry, or one that the preview replaces.
    #[error("its move would also apply to a child that must not follow it")]
    WrongChild,
    /// The file that is committed would reveal a secret.
    #[error(
        "its name contains a secret, which doesn't belong in the moves file; give it an alias in the program"
    )]
    SecretName,
    /// It takes the old name in the move at this line.
    #[error("it takes the name that the move at line {0} gives up; choose another name")]
    ReusedName(usize),
    /// The file can't hold its move.
    #[error("the moves file can't have this move: {0}")]
    Conflict(Conflict),
}

/// A preview with new moves renamed nothing.
#[derive(Debug, thiserror::Error)]
#[error("the moves had no effect in the preview")]
pub struct NoEffect;

/// What to add to the moves file.
#[derive(Default)]
pub struct Proposal {
    existing: Moves,
    /// The URNs that the program's aliases and the existing moves rename resources to.
    settled: HashSet<String>,
    /// The old URN for each new one.
    pairs: BTreeMap<String, String>,
    /// The pairs that a preview has ruled out, by their new URN.
    rejected: HashMap<String, Omitted>,
    /// The existing moves, and then the new ones.
    pub moves: Moves,
    /// The pairs that have a new move.
    pub added: Vec<Pair>,
    /// The pairs that have none, and that no parent's move covers.
    pub omitted: Vec<(Pair, Omitted)>,
    /// As in [`Matches`], for the last preview.
    pub shifts: Vec<Pair>,
    /// As in [`Matches`], for the last preview.
    pub choices: Vec<Choice>,
}

impl Proposal {
    /// Proposes moves for a plan that was made with the `existing` ones.
    pub fn new(plan: &Plan, existing: Moves) -> Self {
        let settled = plan.renames().map(|(_, new)| new.to_owned()).collect();
        let mut proposal = Self { existing, settled, ..Self::default() };
        proposal.add_pairs(plan);
        proposal.choose_moves(plan);
        proposal
    }

    /// Takes a plan that was made with [`moves`](Self::moves). Returns whether it confirms them. If not, they have
    /// changed, and need another plan.
    pub fn review(&mut self, plan: &Plan) -> Result<bool, NoEffect> {
        let tried = self.added.clone();
        let renames: HashMap<&str, &str> = plan.renames().map(|(old, new)| (new, old)).collect();
        let unused = Vec::from_iter(tried.iter().filter(|it| renames.get(&*it.new) != Some(&&*it.old)));
        if !tried.is_empty() && unused.len() == tried.len() {
            return Err(NoEffect);
        }
        self.rejected.extend(unused.into_iter().map(|it| (it.new.clone(), Omitted::Unused)));
        // With the first moves, values are known that weren't, and resources are declared that an `apply` hid.
        self.add_pairs(plan);
        self.choose_moves(plan);
        // Until no pair is missing, a replacement may only be due to a source that is still created anew.
        if self.added == tried {
            let replaced =
                plan.steps.iter().filter(|it| it.op == Op::Replace && renames.contains_key(&*it.urn));
            self.rejected.extend(replaced.map(|step| (step.urn.clone(), Omitted::Replaced)));
            self.choose_moves(plan);
        }
        Ok(self.added == tried)
    }

    /// The resources that the new moves rename in a plan that was made with them, their children included.
    pub fn renames<'a>(&self, plan: &'a Plan) -> impl Iterator<Item = (&'a str, &'a str)> {
        plan.renames().filter(|(_, new)| !self.settled.contains(*new))
    }

    fn add_pairs(&mut self, plan: &Plan) {
        let Matches { pairs, shifts, choices } = find(plan);
        let renamed = self.renames(plan).map(|(old, new)| Pair { old: old.to_owned(), new: new.to_owned() });
        let mut taken: HashSet<String> = self.pairs.values().cloned().collect();
        for Pair { old, new } in Vec::from_iter(renamed.chain(pairs)) {
            if !self.pairs.contains_key(&new) && taken.insert(old.clone()) {
                self.pairs.insert(new, old);
            }
        }
        (self.shifts, self.choices) = (shifts, choices);
    }

    fn choose_moves(&mut self, plan: &Plan) {
        let in_state: HashSet<&str> = plan.before.iter().map(|it| &*it.urn).collect();
        let omitted = self.omissions(plan, &in_state);
        let in_use = plan.before.iter().chain(&plan.after).filter_map(|it| Address::of(&it.urn));
        let in_use = std::cell::LazyCell::new(|| std::collections::BTreeSet::from_iter(in_use));
        let parents: HashMap<&str, &str> = plan.after.iter().map(|it| (&*it.urn, &*it.parent)).collect();
        (self.moves, self.added, self.omitted) = (self.existing.clone(), Vec::new(), Vec::new());
        for (new, old) in &self.pairs {
            let pair = Pair { old: old.clone(), new: new.clone() };
            let parent = parents.get(&**new).filter(|parent| !omitted.contains_key(**parent));
            let is_implied = parent.and_then(|parent| self.inherited(new, parent)).as_ref() == Some(old);
            let (Some(from), Some(to), false) = (Address::of(old), Address::of(new), is_implied) else {
                continue;
            };
            // If this stack has yet to make a move, the program has since changed the name that the move leads to.
            let latest = self.existing.latest(&from);
            let from = if *latest == from || in_use.contains(latest) { &from } else { latest }.clone();
            let result = match (omitted.get(&**new), self.existing.starting_at(&to)) {
                (Some(reason), _) => Err(*reason),
                _ if [&from, &to].iter().any(|it| plan.secrets.is_revealed_by(&it.name)) => {
                    Err(Omitted::SecretName)
                }
                (_, Some(other)) if *self.existing.latest(&to) != from => {
                    Err(Omitted::ReusedName(other.line))
                }
                _ => self.moves.add(Move { from, to, line: 0 }).map_err(Omitted::Conflict),
            };
            match result {
                Ok(()) => self.added.push(pair),
                Err(reason) => self.omitted.push((pair, reason)),
            }
        }
    }

    /// The pairs that must not get a move: the rejected ones, and parents whose move would mislead a child.
    fn omissions<'a>(&self, plan: &'a Plan, in_state: &HashSet<&str>) -> HashMap<&'a str, Omitted> {
        let rejected = plan.after.iter().filter_map(|it| Some((&*it.urn, *self.rejected.get(&it.urn)?)));
        let mut omitted: HashMap<&str, Omitted> = rejected.collect();
        let components: HashSet<&str> =
            plan.after.iter().filter(|it| !it.custom).map(|it| &*it.urn).collect();
        for child in plan.after.iter().rev() {
            let has_entry = in_state.contains(&*child.urn) || self.settled.contains(&child.urn);
            let inherited = self.inherited(&child.urn, &child.parent).filter(|it| in_state.contains(&**it));
            let Some(inherited) = inherited.filter(|_| !has_entry) else { continue };
            let is_misled = match (self.pairs.get(&child.urn), omitted.contains_key(&*child.urn)) {
                // Its own move comes first.
                (Some(_), false) => false,
                // A custom parent is worth more than the child's replacement. A component is only a name.
                (Some(old), true) if *old == inherited => components.contains(&*child.parent),
                _ => true,
            };
            if is_misled {
                omitted.entry(&child.parent).or_insert(Omitted::WrongChild);
            }
        }
        omitted
    }

    /// The URN that a move of its parent gives a child.
    fn inherited(&self, child: &str, parent: &str) -> Option<String> {
        inherited_urn(child, parent, self.pairs.get(parent)?)
    }
}
