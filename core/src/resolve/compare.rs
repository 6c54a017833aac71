//! Compares values, with the JSON in their strings compared as JSON.

use super::json::canonical;
use super::tree::{DEFAULTS, Kind, Node};
use crate::path::{ExtendedPath, Step};
use crate::value::{Properties, Value};

/// What counts as the same value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sameness {
    /// Sending either would do: strings are equal to the byte.
    Exact,
    /// Nobody has changed it: JSON in a string means the same, and what a provider filled in on the old side is left out.
    Meaning,
}

/// Whether two values are known to be the same. Secrecy doesn't count.
pub(super) fn same(old: Option<&Node>, new: Option<&Node>, sameness: Sameness) -> bool {
    let mut walk = Walk { sameness, steps: Vec::new(), found: None };
    walk.compare(old, new, None)
}

/// A place where two values differ. `Debug` prints no secret.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The place. It ends at a secret, since the keys in one are secret too.
    pub path: ExtendedPath,
    /// The old value, if there is one.
    pub old: Option<Shown>,
    /// The new value, if there is one.
    pub new: Option<Shown>,
}

impl Change {
    /// Whether both values are known. Otherwise they only may differ.
    pub fn is_known(&self) -> bool {
        ![&self.old, &self.new].contains(&&Some(Shown::Unknown))
    }
}

/// A value as it may be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shown {
    /// The value, as JSON.
    Json(String),
    /// It isn't known yet, wholly or in part.
    Unknown,
    /// It or the value that it is compared with holds a secret.
    Secret,
    /// It holds an asset, an archive or a resource.
    Other,
}

/// The innermost places where two sets of inputs differ.
pub fn changes(old: &Properties, new: &Properties) -> Vec<Change> {
    let [old, new] = [old, new].map(|side| Node::from(&Value::Map(side.clone())));
    changes_under(Vec::new(), None, Some(&old), Some(&new))
}

/// The same for two values at the end of `steps`, of which `secret_at` lead to a secret.
pub(super) fn changes_under(
    steps: Vec<Step>,
    secret_at: Option<usize>,
    old: Option<&Node>,
    new: Option<&Node>,
) -> Vec<Change> {
    let mut walk = Walk { sameness: Sameness::Meaning, steps, found: Some(Vec::new()) };
    walk.compare(old, new, secret_at);
    let mut found = walk.found.unwrap_or_default();
    found.dedup();
    found
}

struct Walk {
    sameness: Sameness,
    steps: Vec<Step>,
    /// Without this, the walk stops at the first difference.
    found: Option<Vec<Change>>,
}

impl Walk {
    fn compare(&mut self, old: Option<&Node>, new: Option<&Node>, secret_at: Option<usize>) -> bool {
        let is_secret = [old, new].into_iter().flatten().any(|node| node.secret);
        let secret_at = secret_at.or(is_secret.then_some(self.steps.len()));
        let (Some(before), Some(after)) = (old, new) else {
            return old.is_none() && new.is_none() || self.note(old, new, secret_at);
        };
        let (before, after) = match (&before.kind, &after.kind) {
            (Kind::Text(before), Kind::Text(after)) if before.text == after.text => return true,
            _ if self.sameness == Sameness::Meaning => (before.opened(), after.opened()),
            _ => (before, after),
        };
        let pairs: Vec<_> = match (&before.kind, &after.kind) {
            (Kind::Map(old), Kind::Map(new)) => {
                let is_filled_in = |key: &str| self.sameness == Sameness::Meaning && before.is_default(key);
                let keys = new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)));
                let keys =
                    keys.filter(|key| *key != DEFAULTS && !(after.get(key).is_none() && is_filled_in(key)));
                keys.map(|key| (Step::Key(key.clone()), before.get(key), after.get(key))).collect()
            }
            (Kind::List(old), Kind::List(new)) => {
                let positions = 0..old.items.len().max(new.items.len());
                positions.map(|at| (Step::Index(at as i64), old.items.get(at), new.items.get(at))).collect()
            }
            (Kind::Null, Kind::Null) => return true,
            (Kind::Literal(old), Kind::Literal(new)) if old == new || canonical(old) == canonical(new) => {
                return true;
            }
            (Kind::Other(old), Kind::Other(new)) if same_special(old, new) => return true,
            _ => return self.note(old, new, secret_at),
        };
        let mut all_same = true;
        for (step, old, new) in pairs {
            self.steps.push(step);
            all_same &= self.compare(old, new, secret_at);
            self.steps.pop();
            if !all_same && self.found.is_none() {
                break;
            }
        }
        all_same
    }

    /// Records a difference, and returns false.
    fn note(&mut self, old: Option<&Node>, new: Option<&Node>, secret_at: Option<usize>) -> bool {
        let Some(found) = &mut self.found else { return false };
        let path = ExtendedPath(self.steps[..secret_at.unwrap_or(self.steps.len())].to_vec());
        let is_secret = secret_at.is_some() || [old, new].into_iter().flatten().any(Node::holds_secret);
        let shown = |node: Option<&Node>| {
            // Whether a key inside a secret exists is secret too.
            let is_inside_secret = path.0.len() < self.steps.len();
            let Some(node) = node.filter(|_| !is_inside_secret) else {
                return is_inside_secret.then_some(Shown::Secret);
            };
            let mut text = String::new();
            Some(match node.opened().write_json(&mut text) {
                _ if node.any(&Node::is_unknown) => Shown::Unknown,
                _ if is_secret => Shown::Secret,
                Some(()) => Shown::Json(text),
                None => Shown::Other,
            })
        };
        found.push(Change { old: shown(old), new: shown(new), path: path.clone() });
        false
    }
}

/// Assets and archives are the same if their hashes are, or if they hold the same text. Until the engine has hashed a
/// file or a download, its contents aren't known.
fn same_special(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Resource(old), Value::Resource(new)) => old.urn == new.urn && old.id == new.id,
        (Value::Asset(old), Value::Asset(new)) | (Value::Archive(old), Value::Archive(new)) => {
            let agree = |key| {
                old.get(key).filter(|it| it.as_str() != Some("")).is_some_and(|it| new.get(key) == Some(it))
            };
            agree("hash") || agree("text")
        }
        _ => old == new,
    }
}
