//! Finds the places that a path names, in the program's inputs and in the prior ones together.

use super::tree::{DEFAULTS, Found, Kind, Node};
use crate::input::MAX_DEPTH;
use crate::path::{ExtendedPath, ItemMatch, Step};

/// A key or a position, in one of the two trees.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot<'t> {
    Key(&'t str),
    Index(usize),
}

/// Where a path has arrived in one tree.
#[derive(Clone, Default)]
pub(super) struct Side<'t> {
    pub node: Option<&'t Node>,
    /// The way there. It stops at a list that lacks the item.
    pub place: Vec<Slot<'t>>,
    /// How many steps lead to the outermost secret on the way, the node included.
    pub secret_at: Option<usize>,
    /// How many steps lead to the outermost string that the way enters.
    pub json_at: Option<usize>,
    /// How many steps lead to the first item on the way that this tree lacks.
    pub lacks_item_at: Option<usize>,
    /// Whether a provider filled in a key on the way.
    pub is_default: bool,
}

/// What a path has met.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reached {
    /// Its end.
    End,
    /// A string with JSON in it, on at least one side. The path goes on.
    Json,
    /// A value that is unknown on at least one side, or a list in which the item can't be found for that reason.
    Unknown,
    /// A list that it takes a position of. The path goes on.
    Positions,
}

#[derive(Clone)]
pub(super) struct Match<'t> {
    pub reached: Reached,
    pub program: Side<'t>,
    pub prior: Side<'t>,
    /// The path so far, with its wildcards and patterns filled in.
    pub steps: Vec<Step>,
    /// The steps that are still to come.
    pub rest: &'t [Step],
    /// Whether the way enters JSON of the program's where the prior inputs have neither JSON nor a map or list.
    pub in_new_json: bool,
    /// Whether the way enters prior JSON where the program now has other text.
    pub in_lost_json: bool,
}

/// A list has several items with the value that a path chooses one by.
pub(super) struct Ambiguous {
    pub item: ItemMatch,
    pub in_program: bool,
}

impl<'t> Side<'t> {
    fn opened(&self) -> Option<&'t Node> {
        self.node.map(Node::opened)
    }

    /// Moves to a child, which is the path's step number `depth`, counted from 1.
    fn enter(&self, slot: Option<Slot<'t>>, depth: usize) -> Self {
        let node = self.opened().zip(slot).and_then(|(parent, slot)| match slot {
            Slot::Key(key) => parent.get(key),
            Slot::Index(at) => parent.list()?.items.get(at),
        });
        let is_key = matches!(slot, Some(Slot::Key(_)));
        let lacks_item_at = self.lacks_item_at.or((!is_key && node.is_none()).then_some(depth));
        let is_default =
            |slot| matches!(slot, Slot::Key(key) if self.node.is_some_and(|it| it.is_default(key)));
        Self {
            node,
            place: self.place.iter().copied().chain(slot.filter(|_| lacks_item_at.is_none())).collect(),
            secret_at: self.secret_at.or(node.filter(|node| node.secret).map(|_| depth)),
            json_at: self.json_at.or(self.node.and_then(Node::json).map(|_| depth - 1)),
            lacks_item_at,
            is_default: self.is_default || slot.is_some_and(is_default),
        }
    }

    fn keys(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        let keys = self.opened().and_then(Node::fields).into_iter().flat_map(|fields| fields.keys());
        keys.map(String::as_str).filter(|key| *key != DEFAULTS)
    }

    fn length(&self) -> usize {
        self.opened().and_then(Node::list).map_or(0, |list| list.items.len())
    }
}

impl Match<'_> {
    /// How many steps lead to the outermost secret on either side.
    pub fn secret_at(&self) -> Option<usize> {
        [self.program.secret_at, self.prior.secret_at].into_iter().flatten().min()
    }
}

/// Everything that a path meets, outer places first. Both roots are maps.
pub(super) fn matches<'t>(
    path: &'t ExtendedPath,
    program: &'t Node,
    prior: &'t Node,
) -> Result<Vec<Match<'t>>, Ambiguous> {
    let [program, prior] = [program, prior].map(|root| Side { node: Some(root), ..Side::default() });
    let start = Match {
        reached: Reached::End,
        program,
        prior,
        steps: Vec::new(),
        rest: &path.0,
        in_new_json: false,
        in_lost_json: false,
    };
    let mut found = Vec::new();
    if (1..=MAX_DEPTH).contains(&path.0.len()) {
        follow(start, &mut found)?;
    }
    Ok(found)
}

fn follow<'t>(mut here: Match<'t>, found: &mut Vec<Match<'t>>) -> Result<(), Ambiguous> {
    let nodes = [here.program.node, here.prior.node];
    let either = |test: fn(&Node) -> bool| nodes.into_iter().flatten().any(test);
    if !either(|_| true) {
        return Ok(());
    }
    let Some((step, rest)) = here.rest.split_first() else {
        found.push(here);
        return Ok(());
    };
    if either(|node| node.json().is_some()) {
        found.push(Match { reached: Reached::Json, ..here.clone() });
        let is_container = |node: &Node| node.fields().is_some() || node.list().is_some();
        here.in_new_json |= !here.prior.opened().is_some_and(is_container);
        here.in_lost_json |= here.program.opened().is_some_and(|node| matches!(node.kind, Kind::Text(_)));
    }
    if either(Node::is_unknown) {
        found.push(Match { reached: Reached::Unknown, ..here });
        return Ok(());
    }

    let (program, prior) = (&here.program, &here.prior);
    let keys = |wanted: &dyn Fn(&str) -> bool| {
        let in_program =
            |key: &&str| program.opened().and_then(Node::fields).is_some_and(|it| it.contains_key(*key));
        let keys =
            program.keys().chain(prior.keys().filter(|key| !in_program(key))).filter(|key| wanted(key));
        Vec::from_iter(keys.map(|key| (Step::Key(key.to_owned()), [Some(Slot::Key(key)); 2])))
    };
    let position = |at: usize| (Step::Index(at as i64), [Some(Slot::Index(at)); 2]);
    let children = match step {
        Step::Key(key) => vec![(step.clone(), [Some(Slot::Key(key)); 2])],
        Step::Pattern(pattern) => keys(&|key| pattern.matches(key)),
        Step::Index(at) => Vec::from_iter(usize::try_from(*at).ok().map(position)),
        Step::Wildcard => keys(&|_| true)
            .into_iter()
            .chain((0..program.length().max(prior.length())).map(position))
            .collect(),
        Step::Item(item) => {
            let mut slots = [None; 2];
            for (at, side) in [program, prior].into_iter().enumerate() {
                match side.opened().and_then(Node::list).map_or(Found::None, |list| list.find(item)) {
                    Found::None => {}
                    Found::One(index) => slots[at] = Some(Slot::Index(index)),
                    Found::Several => return Err(Ambiguous { item: item.clone(), in_program: at == 0 }),
                    Found::Unknown => {
                        found.push(Match { reached: Reached::Unknown, ..here.clone() });
                        return Ok(());
                    }
                }
            }
            vec![(step.clone(), slots)]
        }
    };
    if matches!(step, Step::Index(_) | Step::Wildcard) && program.length() > 0 {
        found.push(Match { reached: Reached::Positions, ..here.clone() });
    }
    let depth = here.steps.len() + 1;
    for (step, [in_program, in_prior]) in children {
        let below = Match {
            reached: Reached::End,
            program: program.enter(in_program, depth),
            prior: prior.enter(in_prior, depth),
            steps: here.steps.iter().cloned().chain([step]).collect(),
            rest,
            ..here
        };
        follow(below, found)?;
    }
    Ok(())
}
