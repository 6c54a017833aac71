//! What `ignoreChanges`, `replaceOnChanges` and `hideDiffs` do with the paths that the engine can't follow.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexSet;

use super::compare::{Change, Sameness, Shown, changes_under, same};
use super::ignore::{Edits, NotForJson};
use super::matching::{Match, Reached, Slot, matches};
use super::tree::{DEFAULTS, Kind, Node};
use crate::path::{ExtendedPath, PropertyPath, Segment, Step};
use crate::value::{OutputValue, Properties, Value};

/// Why a path can't be resolved. It names no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the path `{path}` {problem}")]
pub struct ResolveError {
    /// The path.
    pub path: ExtendedPath,
    /// The end of a sentence that starts with the path.
    pub problem: String,
}

/// The inputs that some paths start at.
fn starts<'v, 'p>(
    inputs: &'v Properties,
    paths: impl IntoIterator<Item = &'p ExtendedPath>,
) -> Vec<(&'v String, &'v Value)> {
    let steps = HashSet::<_>::from_iter(paths.into_iter().filter_map(|path| path.0.first()));
    let patterns = Vec::from_iter(
        steps.iter().filter_map(|it| if let Step::Pattern(it) = it { Some(it) } else { None }),
    );
    let is_named = |key: &String| steps.contains(&Step::Wildcard) || steps.contains(&Step::Key(key.clone()));
    let is_start =
        |key: &String| is_named(key) || key == DEFAULTS || patterns.iter().any(|it| it.matches(key));
    inputs.iter().filter(|(key, _)| is_start(key)).collect()
}

/// A copy of the inputs that some paths start at.
pub(crate) fn inputs_at(inputs: &Properties, paths: &[ExtendedPath]) -> Properties {
    starts(inputs, paths).into_iter().map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// The same, as one tree.
pub(super) fn touched<'p>(inputs: &Properties, paths: impl IntoIterator<Item = &'p ExtendedPath>) -> Node {
    Kind::Map(starts(inputs, paths).into_iter().map(|(key, value)| (key.clone(), value.into())).collect())
        .into()
}

/// Two sets of inputs, ready to have paths followed through them.
pub struct Comparison {
    old: Node,
    new: Node,
}

impl Comparison {
    /// Prepares the inputs that these paths start at. Any other path finds nothing.
    pub fn new<'p>(
        old: &Properties,
        new: &Properties,
        paths: impl IntoIterator<Item = &'p ExtendedPath> + Clone,
    ) -> Self {
        Self { old: touched(old, paths.clone()), new: touched(new, paths) }
    }

    fn matches<'t>(&'t self, path: &'t ExtendedPath) -> Result<Vec<Match<'t>>, ResolveError> {
        matches(path, &self.new, &self.old).map_err(|found| {
            let side = if found.in_program { "the program's list" } else { "the list in the state" };
            let problem = format!(
                "must choose one item, and {side} has several with `{}`; choose by a field that is unique",
                found.item
            );
            ResolveError { path: path.clone(), problem }
        })
    }

    fn reaches(&self, path: &ExtendedPath, test: impl Fn(&Match<'_>) -> bool) -> bool {
        self.matches(path).is_ok_and(|found| found.iter().any(test))
    }

    /// Whether a path goes on into a string that holds JSON, on either side.
    pub fn enters_json(&self, path: &ExtendedPath) -> bool {
        self.reaches(path, |found| found.reached == Reached::Json)
    }

    /// Whether a path goes on into a value that is unknown, on either side.
    pub fn enters_unknown(&self, path: &ExtendedPath) -> bool {
        self.reaches(path, |found| found.reached == Reached::Unknown)
    }

    /// Whether a path has a value on either side, or may have.
    pub fn has_value(&self, path: &ExtendedPath) -> Result<bool, ResolveError> {
        Ok(self.matches(path)?.iter().any(|found| matches!(found.reached, Reached::End | Reached::Unknown)))
    }

    /// Whether a path ends at a secret or goes through one, on either side.
    pub fn enters_secret(&self, path: &ExtendedPath) -> bool {
        let heads = (1..=path.0.len()).map(|length| ExtendedPath(path.0[..length].to_vec()));
        heads.into_iter().any(|head| self.reaches(&head, |found| found.secret_at().is_some()))
    }

    /// How the values at a path differ.
    pub fn changes(&self, path: &ExtendedPath) -> Result<Vec<Change>, ResolveError> {
        self.changes_where(path, |_| true)
    }

    /// The changes at a path that ignoring it takes back. An item that the new side has added or removed is none, unless
    /// the path ends at a removed one.
    pub fn masked_changes(&self, path: &ExtendedPath) -> Result<Vec<Change>, ResolveError> {
        self.changes_where(path, |found| {
            let is_kept = found.program.lacks_item_at.is_none_or(|at| at == found.steps.len());
            is_kept && found.prior.lacks_item_at.is_none() && !found.in_new_json
        })
    }

    fn changes_where(
        &self,
        path: &ExtendedPath,
        counts: impl Fn(&Match<'_>) -> bool,
    ) -> Result<Vec<Change>, ResolveError> {
        let mut changes =
            Vec::from_iter(self.matches(path)?.iter().filter(|found| counts(found)).flat_map(changes_at));
        changes.dedup();
        Ok(changes)
    }

    /// The new inputs with the old values at these paths.
    fn ignoring(&self, paths: &[ExtendedPath], drops_new_items: bool) -> Result<Node, ResolveError> {
        let error = |path: Option<&ExtendedPath>, problem: &str| ResolveError {
            path: path.cloned().unwrap_or_default(),
            problem: problem.to_owned(),
        };
        let mut edits = Edits::default();
        for path in paths {
            for found in self.matches(path)? {
                if found.in_lost_json && found.reached == Reached::End {
                    let problem = "goes into a string that held JSON and no longer does, so the ignored value has no \
                                   place; correct the JSON, or remove the path";
                    return Err(error(Some(path), problem));
                }
                edits.add(&found, drops_new_items);
            }
        }
        let root = edits.apply(Some(&self.new)).map_err(|NotForJson| {
            let fails = |path: &&ExtendedPath| {
                paths.len() == 1 || self.ignoring(std::slice::from_ref(*path), false).is_err()
            };
            error(paths.iter().find(fails), "leads to a value that JSON can't hold; remove the path")
        })?;
        Ok(root.unwrap_or(Kind::Null.into()))
    }
}

/// The paths of one resource that the engine can't follow.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "each field is named after its option")]
pub struct OwnPaths {
    pub ignore_changes: Vec<ExtendedPath>,
    pub replace_on_changes: Vec<ExtendedPath>,
    pub hide_diffs: Vec<ExtendedPath>,
}

/// What to send in place of [`OwnPaths`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resolved {
    /// The inputs to add to `replaceOnChanges`, since a watched value in them has changed or may have.
    pub replace_on_changes: Vec<String>,
    /// The watched places whose values are unknown, unless another is known to have changed.
    pub may_replace: Vec<String>,
    /// The paths to add to `hideDiffs`.
    pub hide_diffs: Vec<String>,
}

impl OwnPaths {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub(crate) fn lists(&mut self) -> [&mut Vec<ExtendedPath>; 3] {
        [&mut self.ignore_changes, &mut self.replace_on_changes, &mut self.hide_diffs]
    }

    /// Each path, with its option's name in snake case.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &ExtendedPath)> + Clone {
        let lists = [
            ("ignore_changes", &self.ignore_changes),
            ("replace_on_changes", &self.replace_on_changes),
            ("hide_diffs", &self.hide_diffs),
        ];
        lists.into_iter().flat_map(|(option, paths)| paths.iter().map(move |path| (option, path)))
    }

    /// Puts the ignored values of `prior` into `inputs`. `also_ignored` are the paths that the engine will ignore itself.
    /// A new resource has no prior inputs, and is only checked.
    pub fn resolve(
        &self,
        inputs: &mut Properties,
        prior: Option<&Properties>,
        also_ignored: &[ExtendedPath],
    ) -> Result<Resolved, ResolveError> {
        let paths = self.iter().map(|(_, path)| path);
        let mut sides = Comparison::new(prior.unwrap_or(&Properties::new()), inputs, paths.clone());
        if prior.is_none() {
            // An ambiguous item would fail every later update.
            paths.clone().try_for_each(|path| sides.matches(path).map(drop))?;
            return Ok(Resolved { hide_diffs: hidden(&sides, &self.hide_diffs)?, ..Resolved::default() });
        }
        let ignored = sides.ignoring(&self.ignore_changes, false)?;
        write_back(&sides.new, &ignored, inputs);
        sides.new = ignored;
        if self.replace_on_changes.len() + self.hide_diffs.len() > 0 {
            sides.new = sides.ignoring(also_ignored, false)?;
        }
        Ok(Resolved {
            hide_diffs: hidden(&sides, &self.hide_diffs)?,
            ..replacing(&sides, &self.replace_on_changes)?
        })
    }
}

/// The engine's paths for the inputs in which a watched value has changed, or may have. A provider may report a change at
/// any depth, so only a whole input is sure to match it.
fn replacing(sides: &Comparison, paths: &[ExtendedPath]) -> Result<Resolved, ResolveError> {
    let (mut places, mut unknown, mut is_certain) = (BTreeSet::new(), BTreeSet::new(), false);
    for path in paths {
        for found in sides.matches(path)? {
            let changes = changes_at(&found);
            let Some(Step::Key(key)) = changes.first().and_then(|change| change.path.0.first()) else {
                continue;
            };
            // Only the engine, which hashes them, can tell whether two assets differ.
            if changes.iter().all(|change| [&change.old, &change.new] == [&Some(Shown::Other); 2]) {
                places.extend(for_engine(&found.program.place));
                continue;
            }
            for change in &changes {
                if !change.is_known() {
                    unknown.insert(change.path.to_string());
                } else {
                    is_certain = true;
                }
            }
            // The engine reads the name of a changed input as a path, even if it has dots.
            places.extend(PropertyPath::parse(key).is_ok_and(|path| !path.0.is_empty()).then(|| key.clone()));
            places.extend(for_engine(&[Slot::Key(key)]));
        }
    }
    let may_replace = unknown.into_iter().filter(|_| !is_certain).collect();
    Ok(Resolved { replace_on_changes: places.into_iter().collect(), may_replace, hide_diffs: Vec::new() })
}

fn changes_at(found: &Match<'_>) -> Vec<Change> {
    let unknown = Node::from(Kind::Unknown);
    let (old, new) = match (found.reached, found.program.node) {
        (Reached::End, None) if found.prior.is_default => return Vec::new(),
        (Reached::End, new) => (found.prior.node, new),
        (Reached::Unknown, _) => (Some(&unknown), Some(&unknown)),
        _ => return Vec::new(),
    };
    changes_under(found.steps.clone(), found.secret_at(), old, new)
}

pub(super) fn for_engine(place: &[Slot<'_>]) -> Option<String> {
    let segment = |slot: &Slot<'_>| match slot {
        Slot::Key(key) => Segment::Key((*key).to_owned()),
        Slot::Index(at) => Segment::Index(*at as i64),
    };
    PropertyPath(place.iter().map(segment).collect()).for_engine()
}

/// Stores the inputs that differ between two trees.
fn write_back(before: &Node, after: &Node, inputs: &mut Properties) {
    let keys = [before, after].into_iter().filter_map(Node::fields).flat_map(|fields| fields.keys());
    for key in BTreeSet::from_iter(keys) {
        let [before, after] = [before, after].map(|side| side.get(key).map(Node::to_value));
        if before == after {
            continue;
        }
        let written = inputs.remove(key).unwrap_or_default();
        // In a transform's result, the engine takes an input's dependencies from the output values in it.
        let mut dependencies = BTreeSet::new();
        collect_dependencies(&written, &mut dependencies);
        let dependencies = Vec::from_iter(dependencies.into_iter().cloned());
        let wrapped = after.map(|value| match value {
            value if dependencies.is_empty() => value,
            value => Value::Output(Box::new(OutputValue { value: Some(value), secret: false, dependencies })),
        });
        inputs.extend(wrapped.map(|value| (key.clone(), value)));
    }
}

fn collect_dependencies<'v>(value: &'v Value, found: &mut BTreeSet<&'v String>) {
    match value {
        Value::Output(output) => {
            found.extend(&output.dependencies);
            output.value.iter().for_each(|value| collect_dependencies(value, found));
        }
        Value::Secret(value) => collect_dependencies(value, found),
        Value::List(items) => items.iter().for_each(|item| collect_dependencies(item, found)),
        Value::Map(fields) => fields.values().for_each(|field| collect_dependencies(field, found)),
        _ => {}
    }
}

/// The engine's paths for the places that `paths` name, on both sides. The engine can hide a string only as a whole, and
/// a path into a secret would give away its keys. So either is hidden only if nothing else in it has changed.
fn hidden(sides: &Comparison, paths: &[ExtendedPath]) -> Result<Vec<String>, ResolveError> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let without_hidden = sides.ignoring(paths, true).ok();
    let (mut places, mut wholes) = (IndexSet::new(), IndexSet::new());
    for path in paths {
        for found in sides.matches(path)?.into_iter().filter(|found| found.reached == Reached::End) {
            let Match { program, prior, .. } = &found;
            let whole_at = [program.json_at, prior.json_at, found.secret_at()].into_iter().flatten().min();
            match whole_at.filter(|at| *at < found.steps.len()) {
                Some(at) => {
                    wholes.insert([program, prior].map(|side| side.place.get(..at).map(<[_]>::to_vec)));
                }
                None => places.extend(
                    [program, prior].into_iter().filter(|it| it.node.is_some()).map(|it| it.place.clone()),
                ),
            }
        }
    }
    for [new, old] in wholes {
        let (Some(new), Some(old)) = (new, old) else { continue };
        let rest = without_hidden.as_ref().and_then(|root| node_at(root, &new));
        if rest.is_some() && same(node_at(&sides.old, &old), rest, Sameness::Meaning) {
            places.extend([new, old]);
        }
    }
    Ok(places.iter().filter_map(|place| for_engine(place)).collect())
}

pub(super) fn node_at<'t>(root: &'t Node, place: &[Slot<'_>]) -> Option<&'t Node> {
    place.iter().try_fold(root, |node, slot| match slot {
        Slot::Key(key) => node.get(key),
        Slot::Index(at) => node.list()?.items.get(*at),
    })
}
