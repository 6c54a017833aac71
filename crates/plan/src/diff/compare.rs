//! Compares two sets of inputs, and names the paths that differ without revealing a secret.

use std::collections::BTreeSet;

use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::value::{Properties, Value};

/// The key under which bridged providers list, in each object, the keys that they filled in.
pub const DEFAULTS: &str = "__defaults";
/// The key of the content hash in an asset or archive.
pub const HASH: &str = "hash";

/// How the value at a path differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// Only the new inputs have a value.
    Added,
    /// Only the old inputs have a value.
    Removed,
    /// Both values are known, and they differ.
    Changed,
    /// The new value is unknown.
    NewUnknown {
        /// The old value is unknown too.
        both: bool,
    },
    /// Only the old value is unknown.
    OldUnknown,
    /// Both values are assets or archives with the same source, and one has no hash to compare.
    Contents,
}

/// A path at which two sets of inputs differ, or may. An added or removed subtree is one difference.
#[derive(Clone)]
pub struct Difference<'a> {
    /// Where the inputs differ.
    pub path: PropertyPath,
    /// How they differ.
    pub kind: ChangeKind,
    old: &'a Value,
    new: &'a Value,
    /// If the path enters a secret, the number of segments that lead to the outermost one.
    secret_at: Option<usize>,
}

impl Difference<'_> {
    /// The top-level input that the path starts with.
    pub fn key(&self) -> &str {
        key_of(&self.path)
    }

    /// The path in backquotes, cut off where it enters a secret.
    pub fn place(&self) -> String {
        place(&self.path, self.secret_at)
    }

    /// Whether the old value was secret.
    pub fn was_secret(&self) -> bool {
        self.old.peel().1
    }

    /// Whether a value that was stored unencrypted is secret now.
    pub fn becomes_secret(&self) -> bool {
        !self.was_secret()
            && !self.was_absent()
            && self.new.peel().1
            && self.secret_at == Some(self.path.0.len())
    }

    /// Whether there was no old value.
    pub fn was_absent(&self) -> bool {
        *self.old == Value::Null
    }

    /// Whether this difference affects a value that `pattern` matches, also one inside an added or removed subtree.
    pub fn touches(&self, pattern: &PropertyPath) -> bool {
        let (head, tail) = pattern.0.split_at(pattern.0.len().min(self.path.0.len()));
        let inside = || tail.is_empty() || holds(self.old, tail) || holds(self.new, tail);
        PropertyPath(head.to_vec()).covers(&self.path) && inside()
    }
}

/// The top-level input that a path starts with.
pub fn key_of(path: &PropertyPath) -> &str {
    match path.0.first() {
        Some(Segment::Key(key)) => key,
        // The engine's paths have no other way to name an input that is called `*`.
        Some(Segment::Wildcard) => "*",
        _ => "",
    }
}

/// The value at a path. If the path leads into an unknown value, that unknown.
pub fn at<'a>(fields: &'a Properties, place: &PropertyPath) -> Option<&'a Value> {
    place.0.iter().skip(1).try_fold(fields.get(key_of(place))?, |value, segment| match value.peel().0 {
        Value::Unknown => Some(value),
        _ => children(value, segment).pop(),
    })
}

/// A path in backquotes, for a message. It is cut off after `secret_at` segments, since the keys in a secret are
/// secret.
pub fn place(path: &PropertyPath, secret_at: Option<usize>) -> String {
    match secret_at.filter(|depth| *depth < path.0.len()) {
        Some(depth) => format!("`{}.[secret]`", PropertyPath(path.0[..depth].to_vec())),
        None => format!("`{path}`"),
    }
}

/// The items or fields of `value` that one path segment matches.
pub fn children<'a>(value: &'a Value, segment: &Segment) -> Vec<&'a Value> {
    match (value.peel().0, segment) {
        (Value::Map(fields), Segment::Key(key)) => fields.get(key).into_iter().collect(),
        (Value::Map(fields), Segment::Wildcard) => fields.values().collect(),
        (Value::List(items), Segment::Index(at)) => {
            usize::try_from(*at).ok().and_then(|at| items.get(at)).into_iter().collect()
        }
        (Value::List(items), Segment::Wildcard) => items.iter().collect(),
        _ => Vec::new(),
    }
}

fn holds(value: &Value, path: &[Segment]) -> bool {
    match (value.peel().0, path.split_first()) {
        (Value::Unknown, _) => true,
        (value, None) => *value != Value::Null,
        (value, Some((segment, rest))) => {
            children(value, segment).into_iter().any(|child| holds(child, rest))
        }
    }
}

/// Lists where `new` differs from `old`. Lists are compared by position, and null is the same as absent. With
/// `secrecy`, a value also differs if only one side is secret.
pub fn compare<'a>(old: &'a Properties, new: &'a Properties, secrecy: bool) -> Vec<Difference<'a>> {
    let mut walk = Walk { path: Vec::new(), secrecy, found: Vec::new() };
    walk.fields(old, new, None);
    walk.found
}

struct Walk<'a> {
    path: Vec<Segment>,
    secrecy: bool,
    found: Vec<Difference<'a>>,
}

impl<'a> Walk<'a> {
    fn fields(&mut self, old: &'a Properties, new: &'a Properties, secret_at: Option<usize>) {
        for key in old.keys().chain(new.keys()).filter(|key| *key != DEFAULTS).collect::<BTreeSet<_>>() {
            self.path.push(Segment::Key(key.clone()));
            let [old, new] = [old, new].map(|side| side.get(key).unwrap_or(&Value::Null));
            self.values(old, new, secret_at);
            self.path.pop();
        }
    }

    fn items(&mut self, old: &'a [Value], new: &'a [Value], secret_at: Option<usize>) {
        for index in 0..old.len().max(new.len()) {
            self.path.push(Segment::Index(index as i64));
            match (old.get(index), new.get(index)) {
                (Some(old), Some(new)) => self.values(old, new, secret_at),
                (Some(old), None) => self.note(ChangeKind::Removed, old, &Value::Null, secret_at),
                (None, new) => {
                    self.note(ChangeKind::Added, &Value::Null, new.unwrap_or(&Value::Null), secret_at)
                }
            }
            self.path.pop();
        }
    }

    fn values(&mut self, old: &'a Value, new: &'a Value, secret_at: Option<usize>) {
        let ((before, was_secret), (after, is_secret)) = (old.peel(), new.peel());
        let secret_at = secret_at.or((was_secret || is_secret).then_some(self.path.len()));
        let kind = match (before, after) {
            (_, Value::Unknown) => Some(ChangeKind::NewUnknown { both: *before == Value::Unknown }),
            (Value::Null, Value::Null) => None,
            (Value::Null, _) => Some(ChangeKind::Added),
            (_, Value::Null) => Some(ChangeKind::Removed),
            (Value::Unknown, _) => Some(ChangeKind::OldUnknown),
            _ if self.secrecy && was_secret != is_secret => Some(ChangeKind::Changed),
            (Value::Map(old), Value::Map(new)) => return self.fields(old, new, secret_at),
            (Value::List(old), Value::List(new)) => return self.items(old, new, secret_at),
            _ => compare_scalars(before, after),
        };
        if let Some(kind) = kind {
            self.note(kind, old, new, secret_at);
        }
    }

    fn note(&mut self, kind: ChangeKind, old: &'a Value, new: &'a Value, secret_at: Option<usize>) {
        self.found.push(Difference { path: PropertyPath(self.path.clone()), kind, old, new, secret_at });
    }
}

fn compare_scalars(old: &Value, new: &Value) -> Option<ChangeKind> {
    let same = match (old, new) {
        (Value::Asset(old), Value::Asset(new)) | (Value::Archive(old), Value::Archive(new)) => {
            return compare_assets(old, new);
        }
        (Value::Resource(old), Value::Resource(new)) => old.urn == new.urn && old.id == new.id,
        (Value::Number(old), Value::Number(new)) => old == new || old.is_nan() && new.is_nan(),
        _ => old == new,
    };
    (!same).then_some(ChangeKind::Changed)
}

/// Compares two assets or archives: by their content hashes as the engine does, or by their sources if one has no hash.
fn compare_assets(old: &Properties, new: &Properties) -> Option<ChangeKind> {
    fn source(fields: &Properties) -> Option<(&str, &Value)> {
        let mut sources =
            ["text", "assets", "path", "uri"].into_iter().filter_map(|key| Some((key, fields.get(key)?)));
        sources.find(|(_, value)| value.as_str() != Some(""))
    }
    let hash = |fields: &'_ Properties| {
        fields.get(HASH).filter(|it| it.as_str().is_some_and(|it| !it.is_empty())).cloned()
    };
    if let (Some(old), Some(new)) = (hash(old), hash(new)) {
        return (old != new).then_some(ChangeKind::Changed);
    }
    match (source(old), source(new)) {
        (Some(("assets", Value::Map(old))), Some(("assets", Value::Map(new)))) => {
            let found = compare(old, new, false);
            let changed = found.iter().any(|difference| difference.kind != ChangeKind::Contents);
            if changed { Some(ChangeKind::Changed) } else { found.first().map(|_| ChangeKind::Contents) }
        }
        (None, Some(_)) if old.contains_key("hash") => Some(ChangeKind::Contents),
        (old, new) if old != new => Some(ChangeKind::Changed),
        (Some(("path" | "uri", _)), _) => Some(ChangeKind::Contents),
        _ => None,
    }
}

/// The path of a whole top-level input.
pub fn input_path(key: &str) -> PropertyPath {
    PropertyPath(vec![Segment::key(key)])
}
