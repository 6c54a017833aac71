//! `ignoreChanges`: putting old values back into new inputs.

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::value::{Properties, Value};

use super::compare::{ChangeKind, Difference, children, compare, place};

/// Copies the old values at `paths` into `new`. Returns the paths, in backquotes, that the engine can't restore because
/// a map or list on the way was added or removed. Malformed paths are skipped, as the engine skips them.
pub fn restore<'a>(
    paths: impl IntoIterator<Item = &'a String>,
    old: &Properties,
    new: &mut Properties,
) -> Vec<String> {
    let mut missed = Vec::new();
    for path in paths.into_iter().filter_map(|text| PropertyPath::parse(text).ok()) {
        if !in_maps(&path.0, old, new, Secrecy::default()) {
            missed.push(place(&path, secret_at(&path, [old, new])));
        }
    }
    missed
}

fn secret_at(path: &PropertyPath, sides: [&Properties; 2]) -> Option<usize> {
    let (first, rest) = path.0.split_first()?;
    let named = |key: &str| *first == Segment::Wildcard || *first == Segment::key(key);
    let mut level: Vec<&Value> =
        sides.into_iter().flatten().filter(|(key, _)| named(key)).map(|it| it.1).collect();
    for (depth, segment) in rest.iter().enumerate() {
        if level.iter().any(|value| value.peel().1) {
            return Some(depth + 1);
        }
        level = level.into_iter().flat_map(|value| children(value, segment)).collect();
    }
    None
}

/// Whether the walk is inside a secret, for the old and for the new value.
#[derive(Clone, Copy, Default)]
struct Secrecy {
    old: bool,
    new: bool,
}

impl Secrecy {
    /// A value that is copied out of a secret into a plain container stays secret.
    fn moved(self, value: &Value) -> Value {
        if self.old && !self.new { Value::secret(value.clone()) } else { value.clone() }
    }
}

fn in_values(path: &[Segment], old: &Value, new: &mut Value, secrecy: Secrecy) -> bool {
    let (old, was_secret) = old.peel();
    let secrecy = Secrecy { old: secrecy.old || was_secret, ..secrecy };
    match (old, new) {
        (old, Value::Secret(new)) => in_values(path, old, new, Secrecy { new: true, ..secrecy }),
        (Value::Unknown, _) | (_, Value::Unknown) => true,
        (Value::Map(old), Value::Map(new)) => in_maps(path, old, new, secrecy),
        (Value::List(old), Value::List(new)) => in_lists(path, old, new, secrecy),
        (old, new) => in_unlike(path, old, new),
    }
}

fn in_maps(path: &[Segment], old: &Properties, new: &mut Properties, secrecy: Secrecy) -> bool {
    match path {
        [] => return false,
        [Segment::Index(index), ..] => return *index >= 0,
        [Segment::Wildcard] => {
            *new = old.iter().map(|(key, value)| (key.clone(), secrecy.moved(value))).collect()
        }
        [Segment::Key(key)] => drop(match old.get(key) {
            Some(value) => new.insert(key.clone(), secrecy.moved(value)),
            None => new.remove(key),
        }),
        [Segment::Key(key), rest @ ..] => {
            return match new.get_mut(key) {
                Some(value) => in_values(rest, old.get(key).unwrap_or(&Value::Null), value, secrecy),
                None => !old.contains_key(key),
            };
        }
        [Segment::Wildcard, rest @ ..] => {
            // The engine visits entries in random order, and stops at the first that it can't restore. Assume the worst
            // case, in which it visits that entry first.
            let mut restored = Vec::new();
            for (key, before) in old {
                let Some(mut value) = new.get(key).cloned() else { return false };
                if !in_values(rest, before, &mut value, secrecy) {
                    new.insert(key.clone(), value);
                    return false;
                }
                restored.push((key.clone(), value));
            }
            new.extend(restored);
        }
    }
    true
}

fn in_lists(path: &[Segment], old: &[Value], new: &mut [Value], secrecy: Secrecy) -> bool {
    let Some((segment, rest)) = path.split_first() else { return false };
    let item = |old: &Value, new: &mut Value| {
        if rest.is_empty() {
            *new = secrecy.moved(old);
        }
        rest.is_empty() || in_values(rest, old, new, secrecy)
    };
    match segment {
        Segment::Key(_) => true,
        Segment::Wildcard => {
            old.iter().zip(new.iter_mut()).all(|(old, new)| item(old, new)) && old.len() == new.len()
        }
        Segment::Index(index) => {
            usize::try_from(*index).is_ok_and(|index| match (old.get(index), new.get_mut(index)) {
                (Some(old), Some(new)) => item(old, new),
                (None, None) => rest.is_empty(),
                _ => false,
            })
        }
    }
}

/// Restores a path when the two sides are not both maps or both lists. At most, a newly added key is removed again.
fn in_unlike(path: &[Segment], old: &Value, new: &mut Value) -> bool {
    let is_map = |value: &Value| matches!(value, Value::Map(_));
    let is_list = |value: &Value| matches!(value, Value::List(_));
    match (path, old, new) {
        ([Segment::Key(key)], _, Value::Map(new)) => {
            new.remove(key);
            true
        }
        ([Segment::Key(key)], Value::Map(old), _) => !old.contains_key(key),
        ([Segment::Key(_), ..], old, new) => !is_map(old) && !is_map(new),
        ([Segment::Index(0..), ..], old, new) => !is_list(old) && !is_list(new),
        ([Segment::Wildcard], _, new) => is_map(new) || is_list(new),
        _ => false,
    }
}

/// The ignored paths, in backquotes, where the program has a secret but the state's plain value is kept. `kept` are the
/// inputs after `ignoreChanges`, and `wanted` are the program's.
pub fn exposed_secrets(paths: &[String], kept: &Properties, wanted: &Properties) -> Vec<String> {
    let paths = Vec::from_iter(paths.iter().filter_map(|text| PropertyPath::parse(text).ok()));
    let found = if paths.is_empty() { Vec::new() } else { compare(kept, wanted, true) };
    let exposed =
        found.iter().filter(|it| it.becomes_secret() && paths.iter().any(|path| path.covers(&it.path)));
    exposed.map(Difference::place).collect()
}

/// The paths, in backquotes, at which `ignoreChanges` overrides the program. `kept` are the inputs after it.
pub fn overridden(kept: &Properties, wanted: &Properties) -> Vec<String> {
    let is_known =
        |it: &&Difference| !matches!(it.kind, ChangeKind::NewUnknown { both: true } | ChangeKind::Contents);
    compare(kept, wanted, false).iter().filter(is_known).map(Difference::place).collect()
}
