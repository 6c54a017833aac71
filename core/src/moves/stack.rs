//! What the moves mean for one stack: which it has made, and which entry of its state a resource continues.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::address::{Address, Key, types_key};
use super::file::{Move, Moves};
use crate::urn::{STACK_TYPE, Urn};

/// How far one stack is with a move. Each URN is that of an entry in its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress<'a> {
    /// The state has the resource under neither name.
    Absent,
    /// The state has it under the old name, or an earlier one.
    Pending(&'a str),
    /// The state has it under the new name, or a later one.
    Applied(&'a str),
    /// The state has an entry under each name.
    Both {
        /// The entry with the old name.
        old: &'a str,
        /// The entry with the new name.
        new: &'a str,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Earlier,
    Later,
}

/// The names that one resource had, or will have.
#[derive(Default)]
struct Names {
    /// Its present name first.
    all: Vec<Address>,
    /// The moves that lead to them, nearest first.
    moves: Vec<usize>,
    /// Those of the names that only follow from its parent's.
    inherited: Vec<Key>,
}

struct Entry {
    urn: String,
    parent: String,
}

/// A resource that the program has declared.
struct Declared {
    names: Vec<Address>,
    /// The URN of the entry that it continues, or else its own.
    entry: String,
}

/// The moves, applied to one stack's state.
pub struct StackMoves {
    moves: Moves,
    entries: HashMap<Key, Entry>,
    /// For each move, the entry that has yet to make it.
    sources: Vec<Option<String>>,
    /// For each move, the entry that has made it.
    targets: Vec<Option<String>>,
    declared: HashMap<String, Declared>,
}

impl StackMoves {
    /// Takes the URN and the parent's URN of each live entry of the state.
    pub fn new<'a>(moves: Moves, state: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let state = state.into_iter().filter_map(|(urn, parent)| Some((address(urn)?, urn, parent)));
        let mut state = Vec::from_iter(state);
        state.sort_by_key(|(address, ..)| address.parents.len());
        let entries = state.iter().map(|(address, urn, parent)| {
            (address.key(), Entry { urn: (*urn).to_owned(), parent: (*parent).to_owned() })
        });
        let mut this = Self {
            moves,
            entries: entries.collect(),
            sources: Vec::new(),
            targets: Vec::new(),
            declared: HashMap::new(),
        };
        [this.sources, this.targets] = [Direction::Later, Direction::Earlier].map(|direction| {
            let mut found: Vec<Option<(usize, &str)>> = vec![None; this.moves.list().len()];
            let mut by_urn: HashMap<&str, Vec<Address>> = HashMap::new();
            for (address, urn, parent) in &state {
                let names = this.names(address, by_urn.get(parent).map_or(&[], Vec::as_slice), direction);
                // If the state has several names of a chain, a move concerns the nearest.
                for (distance, index) in names.moves.into_iter().enumerate() {
                    found[index] = found[index].into_iter().chain([(distance, *urn)]).min();
                }
                by_urn.insert(urn, names.all);
            }
            found.into_iter().map(|it| it.map(|(_, urn)| urn.to_owned())).collect()
        });
        this
    }

    /// Each move, and how far the stack is with it.
    pub fn progress(&self) -> impl Iterator<Item = (&Move, Progress<'_>)> {
        self.moves.list().iter().enumerate().map(|(index, it)| (it, self.progress_of(index)))
    }

    fn progress_of(&self, index: usize) -> Progress<'_> {
        match (self.sources[index].as_deref(), self.targets[index].as_deref()) {
            (None, None) => Progress::Absent,
            (Some(old), None) => Progress::Pending(old),
            (Some(old), Some(new)) if old != new => Progress::Both { old, new },
            (_, Some(new)) => Progress::Applied(new),
        }
    }

    /// The URNs to add to the aliases of a resource, with that of its entry first. Parents must come before their
    /// children. `aliased` is the entry that the program's own aliases give it, if they do.
    pub fn aliases(&mut self, urn: &str, parent: &str, aliased: Option<&str>) -> Vec<String> {
        let (Some(own), Some(Urn { stack, project, .. })) = (address(urn), Urn::parse(urn)) else {
            return Vec::new();
        };
        let above = self.declared.get(parent);
        let mut names = self.names(&own, above.map_or(&[], |it| &it.names), Direction::Earlier);
        let exists = self.entries.get(&own.key()).is_some_and(|entry| entry.urn == urn);
        let moved = names.moves.iter().find_map(|index| match self.progress_of(*index) {
            Progress::Pending(old) => Some(old),
            _ => None,
        });
        let mut inherited = names.inherited.iter().filter_map(|key| self.entries.get(key));
        let inherited = inherited.find(|entry| above.is_some_and(|it| it.entry == entry.parent));
        let found = moved.or(inherited.map(|entry| &*entry.urn)).filter(|_| !exists);

        let mut aliases = Vec::from_iter(found.map(str::to_owned));
        // The other names are for selectors. The engine would look for each under a renamed parent too, where it may
        // be another resource's, so they are left out if the engine would get that far.
        if exists || found.is_some() || above.is_none_or(|it| it.entry == parent) {
            for from in names.moves.iter().map(|index| &self.moves.list()[*index].from) {
                let earlier = match self.entries.get(&from.key()) {
                    // The name was given to another resource after the move.
                    Some(_) => continue,
                    None => from.urn(stack, project),
                };
                aliases.push(earlier);
            }
        }
        let entry = found.or(aliased).filter(|_| !exists).unwrap_or(urn).to_owned();
        names.all.extend(address(&entry).filter(|it| !names.all.contains(it)));
        self.declared.insert(urn.to_owned(), Declared { names: names.all, entry });
        aliases
    }

    /// Follows a resource's own moves, and those of its parent, which has the names `parents`.
    fn names(&self, own: &Address, parents: &[Address], direction: Direction) -> Names {
        let mut names = Names::default();
        let mut seen = HashSet::new();
        let mut pending = vec![own.clone()];
        while let Some(start) = pending.pop() {
            let variants = under_other_names(&start, parents).into_iter().map(|it| (it, true));
            for (name, is_inherited) in std::iter::once((start, false)).chain(variants) {
                let key = name.key();
                if !seen.insert(key.clone()) {
                    continue;
                }
                let index = match direction {
                    Direction::Earlier => self.moves.reaching(&key),
                    Direction::Later => self.moves.leaving(&key),
                };
                if let Some(index) = index {
                    let Move { from, to, .. } = &self.moves.list()[index];
                    names.moves.push(index);
                    pending.push(if direction == Direction::Earlier { from } else { to }.clone());
                }
                names.inherited.extend(is_inherited.then_some(key));
                names.all.push(name);
            }
        }
        names
    }
}

/// The address of any resource but the root, which never moves and is no part of its children's addresses.
fn address(urn: &str) -> Option<Address> {
    Address::of(urn).filter(|it| it.type_token != STACK_TYPE)
}

/// A child's addresses under each name of its parent. As in the engine, a prefix that equals the parent's name changes
/// with it. Types and names are combined freely, since an update that stops halfway leaves a child with its old name
/// under the parent's new type.
fn under_other_names(child: &Address, parents: &[Address]) -> Vec<Address> {
    if parents.len() < 2 {
        return Vec::new();
    }
    let ancestors = types_key(&child.parents);
    let possible = Vec::from_iter(parents.iter().filter(|parent| parent.key().types == ancestors));
    if possible.is_empty() {
        return Vec::new();
    }
    // `web-api-db` may be under `web` or `web-api`. The first is the nearest in time.
    let suffix = possible.iter().find_map(|parent| child.name.strip_prefix(&parent.name));
    let renamed = parents.iter().filter_map(|parent| Some(format!("{}{}", parent.name, suffix?)));
    let mut names = Vec::new();
    for name in renamed.chain([child.name.clone()]) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let lineages = BTreeSet::from_iter(parents.iter().map(Address::types));
    let variants = names.iter().flat_map(|name| lineages.iter().map(move |parents| (name, parents)));
    let address = |(name, parents): (&String, &Vec<String>)| Address {
        type_token: child.type_token.clone(),
        name: name.clone(),
        parents: parents.clone(),
    };
    variants.map(address).collect()
}
