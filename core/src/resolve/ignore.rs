//! Puts prior values back into the program's inputs.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::compare::{Sameness, same};
use super::matching::{Match, Reached, Slot};
use super::tree::{Kind, Node};

/// A prior value is an asset or the like, and its place is inside JSON.
pub(super) struct NotForJson;

/// What to do at one place of the program's inputs, and below it. An edit of the place itself overrides those below.
#[derive(Default)]
pub(super) struct Edits<'t> {
    here: Option<Edit<'t>>,
    below: IndexMap<Slot<'t>, Edits<'t>>,
    /// The items that only the prior list has, by their positions there.
    kept: BTreeMap<usize, Prior<'t>>,
    /// The prior string at this place, if it holds JSON.
    prior_json: Option<Prior<'t>>,
    /// Whether this place gets a key out of a secret, which makes it a secret too.
    gets_secret_key: bool,
}

#[derive(Clone, Copy)]
enum Edit<'t> {
    Restore(Prior<'t>),
    Remove,
    Unknown,
}

#[derive(Clone, Copy)]
struct Prior<'t> {
    node: &'t Node,
    /// Whether it comes out of a secret, and goes to a place that is in none.
    leaves_secret: bool,
}

impl Prior<'_> {
    fn copy(self) -> Node {
        Node { secret: self.node.secret || self.leaves_secret, kind: self.node.kind.clone() }
    }
}

impl<'t> Edits<'t> {
    fn at(&mut self, place: &[Slot<'t>]) -> &mut Self {
        place.iter().fold(self, |edits, slot| edits.below.entry(*slot).or_default())
    }

    /// Adds what ignoring one match takes. An item that only the program has stays, unless `drops_new_items`.
    pub fn add(&mut self, found: &Match<'t>, drops_new_items: bool) {
        let Match { program, prior, .. } = found;
        let depth = found.steps.len();
        let leaves_secret = prior.secret_at.is_some() && program.secret_at.is_none();
        let value = prior.node.map(|node| Prior { node, leaves_secret });
        let is_end = found.reached == Reached::End;
        match (program.lacks_item_at, prior.lacks_item_at) {
            (None, None) if !found.in_new_json => {}
            (Some(at), None) if is_end && at == depth => {
                if let (Some(Slot::Index(position)), Some(value)) = (prior.place.last(), value) {
                    self.at(&program.place).kept.insert(*position, value);
                }
                return;
            }
            (None, Some(at)) if is_end && at == depth && drops_new_items => {}
            _ => return,
        }
        if let Some(at) =
            prior.secret_at.filter(|at| is_end && leaves_secret && *at < depth && program.node.is_none())
        {
            self.at(&program.place[..at]).gets_secret_key = true;
        }
        let edits = self.at(&program.place);
        match found.reached {
            Reached::End => edits.here = Some(value.map_or(Edit::Remove, Edit::Restore)),
            Reached::Unknown if program.node.is_some() => drop(edits.here.get_or_insert(Edit::Unknown)),
            Reached::Json => edits.prior_json = value.filter(|value| value.node.json().is_some()),
            Reached::Unknown | Reached::Positions => {}
        }
    }

    /// Whether there is a prior value to put back, here or below.
    fn restores(&self) -> bool {
        matches!(self.here, Some(Edit::Restore(_)))
            || !self.kept.is_empty()
            || self.below.values().any(Self::restores)
    }

    /// The program's value at this place after the edits.
    pub fn apply(&self, node: Option<&Node>) -> Result<Option<Node>, NotForJson> {
        match self.here {
            Some(Edit::Remove) => return Ok(None),
            Some(Edit::Unknown) => {
                return Ok(Some(Node { secret: node.is_some_and(Node::holds_secret), kind: Kind::Unknown }));
            }
            Some(Edit::Restore(prior)) => {
                let mut restored = prior.copy();
                node.into_iter().for_each(|node| keep_secrets(node, &mut restored));
                return Ok(Some(restored));
            }
            None => {}
        }
        let secret = self.gets_secret_key || node.is_some_and(|it| it.secret);
        match node {
            Some(node) if node.json().is_some() => self.apply_in_json(Some(node)).map(Some),
            None if !self.restores() => Ok(None),
            None if self.prior_json.is_some() => self.apply_in_json(None).map(Some),
            _ => Ok(Some(Node { secret, kind: self.apply_inside(node)? })),
        }
    }

    fn apply_inside(&self, node: Option<&Node>) -> Result<Kind, NotForJson> {
        let edited = |slot, child: Option<&Node>| match self.below.get(&slot) {
            Some(edits) => edits.apply(child),
            None => Ok(child.cloned()),
        };
        let items = match node.map(|node| &node.kind) {
            Some(Kind::List(list)) => &list.items[..],
            None if !self.kept.is_empty() => &[],
            None | Some(Kind::Map(_)) => {
                let mut fields = IndexMap::new();
                let written = node.and_then(Node::fields).into_iter().flatten().map(|(key, _)| key.as_str());
                let is_written =
                    |key: &&str| node.and_then(Node::fields).is_some_and(|it| it.contains_key(*key));
                let named = self
                    .below
                    .keys()
                    .filter_map(|slot| if let Slot::Key(key) = slot { Some(*key) } else { None });
                for key in written.chain(named.filter(|key| !is_written(key))) {
                    let value = edited(Slot::Key(key), node.and_then(|node| node.get(key)))?;
                    let null = node
                        .and_then(Node::fields)
                        .and_then(|it| it.get(key))
                        .filter(|it| matches!(it.kind, Kind::Null));
                    fields.extend(value.or_else(|| null.cloned()).map(|value| (key.to_owned(), value)));
                }
                return Ok(Kind::Map(fields));
            }
            // The program has put another kind of value there, which is an edit of its own.
            Some(other) => return Ok(other.clone()),
        };
        // A kept item returns to its old position, so that an unchanged list stays unchanged.
        let (mut merged, mut kept) = (Vec::new(), self.kept.iter().peekable());
        for (at, item) in items.iter().enumerate() {
            while let Some((_, prior)) = kept.next_if(|(position, _)| **position <= merged.len()) {
                merged.push(prior.copy());
            }
            merged.extend(edited(Slot::Index(at), Some(item))?);
        }
        merged.extend(kept.map(|(_, prior)| prior.copy()));
        Ok(Kind::list(merged))
    }

    /// Edits the JSON in a string. It is written anew only if it means neither what it did before nor what the program's
    /// text does.
    fn apply_in_json(&self, string: Option<&Node>) -> Result<Node, NotForJson> {
        let document = Node::from(self.apply_inside(string.and_then(Node::json))?);
        let secret = string.is_some_and(|it| it.secret) || document.holds_secret();
        let means_the_same = |text: &Node| same(text.json(), Some(&document), Sameness::Exact);
        let kind = if document.any(&Node::is_unknown) {
            Kind::Unknown
        } else if let Some(prior) = self.prior_json.filter(|prior| means_the_same(prior.node)) {
            let prior = prior.copy();
            return Ok(Node { secret: secret || prior.secret, ..prior });
        } else if let Some(string) = string.filter(|string| means_the_same(string)) {
            string.kind.clone()
        } else {
            let mut text = String::new();
            document.write_json(&mut text).ok_or(NotForJson)?;
            Kind::text(text)
        };
        Ok(Node { secret, kind })
    }
}

/// Marks as secret, in a restored value, whatever is secret in the program's value that it replaces.
fn keep_secrets(program: &Node, restored: &mut Node) {
    match (&program.kind, &mut restored.kind) {
        _ if program.secret || restored.secret => restored.secret = true,
        (Kind::Map(_), Kind::Map(fields)) => {
            for (key, field) in fields {
                program.get(key).into_iter().for_each(|it| keep_secrets(it, field));
            }
        }
        (Kind::List(old), Kind::List(new)) if old.items.len() == new.items.len() => {
            old.items
                .iter()
                .zip(&mut new.items)
                .for_each(|(program, restored)| keep_secrets(program, restored));
        }
        _ => restored.secret = program.holds_secret(),
    }
}
