//! Finds how the program, the state and the cloud differ at each ignored path.

use ferrule_core::path::{ExtendedPath, PropertyPath};
use ferrule_core::resolve::{Change, Comparison};
use ferrule_core::value::Properties;
use serde::Serialize;

use super::refresh::{LiveChange, LiveComparison, Refreshed};
use super::resources::Ignoring;
use crate::steps::{Op, ValueChange};
use crate::values::with_secrets_of;

/// One ignored path of one resource.
#[derive(Serialize)]
pub(super) struct PathDrift {
    pub urn: String,
    #[serde(rename = "type")]
    pub type_token: String,
    pub name: String,
    pub path: String,
    pub findings: Vec<DriftFinding>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum DriftKind {
    Masked,
    Drifted,
    Unmatched,
    Gone,
    Unchecked,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DriftFinding {
    pub kind: DriftKind,
    pub place: String,
    pub text: String,
    pub reverted_by_next_update: bool,
    /// From the state's value to the program's or the cloud's.
    #[serde(flatten)]
    pub values: Option<Values>,
}

#[derive(Serialize)]
pub(super) struct Values {
    pub old: Option<String>,
    pub new: Option<String>,
}

impl DriftFinding {
    fn new(kind: DriftKind, place: &impl ToString, text: impl Into<String>) -> Self {
        Self {
            kind,
            place: place.to_string(),
            text: text.into(),
            reverted_by_next_update: false,
            values: None,
        }
    }

    fn of(kind: DriftKind, change: &Change, text: String) -> Self {
        let ValueChange { place, old, new } = change.into();
        Self { values: Some(Values { old, new }), ..Self::new(kind, &place, text) }
    }

    fn unknown(change: &Change, whose: &str) -> Self {
        Self::new(
            DriftKind::Unchecked,
            &change.path,
            format!("{whose} `{}` isn't known in a preview", change.path),
        )
    }
}

/// Examines each ignored path of a resource. `found` is none for one that isn't deployed yet, and for a provider.
pub(super) fn examine(resource: &Ignoring, found: Option<&Refreshed>) -> Vec<PathDrift> {
    let new = &resource.new;
    let entry = |path: &dyn ToString, findings| PathDrift {
        urn: new.urn.clone(),
        type_token: new.type_token().to_owned(),
        name: new.name().to_owned(),
        path: path.to_string(),
        findings,
    };
    let previewed =
        resource.old.as_ref().map(|old| with_secrets_of(&old.inputs.clone(), [&*old.outputs.clone()]));
    let state = found.map(|it| with_secrets_of(&it.state.inputs, [&it.state.outputs])).or(previewed);
    let sent = new.inputs.clone();
    let program = Comparison::new(
        state.as_ref().unwrap_or(&Properties::new()),
        resource.wanted.as_ref().unwrap_or(&sent),
        resource.paths(),
    );
    let live = found.and_then(|found| Some(LiveComparison::new(resource, found, found.live.as_ref()?)));

    let findings = |path: &ExtendedPath| {
        let unmatched = |text| vec![DriftFinding::new(DriftKind::Unmatched, path, text)];
        if !resource.own.contains(path) && program.enters_json(path) {
            return unmatched("the engine can't follow a path into a string, so nothing is ignored");
        }
        if found.is_some() && live.is_none() {
            return vec![DriftFinding::new(DriftKind::Gone, path, "the resource no longer exists")];
        }
        if program.has_value(path) == Ok(false) && !live.as_ref().is_some_and(|it| it.has_value(path)) {
            return unmatched("the program, the state and the cloud have no value there");
        }
        let masked = if state.is_some() { masked(resource, &program, path) } else { Vec::new() };
        masked.into_iter().chain(live.iter().flat_map(|live| drifted(resource, live, path))).collect()
    };
    let malformed = new.ignore_changes.iter().filter_map(|text| {
        let problem = format!("the engine skips this path, since {}", PropertyPath::parse(text).err()?);
        Some(entry(text, vec![DriftFinding::new(DriftKind::Unmatched, text, problem)]))
    });
    resource.paths().map(|path| entry(path, findings(path))).chain(malformed).collect()
}

fn masked(resource: &Ignoring, sides: &Comparison, path: &ExtendedPath) -> Vec<DriftFinding> {
    let unchecked = |text: String| vec![DriftFinding::new(DriftKind::Unchecked, path, text)];
    let changes = match sides.masked_changes(path) {
        _ if resource.wanted.is_none() => {
            return unchecked(
                "the program's own value isn't known, since a transform may have changed it".to_owned(),
            );
        }
        Err(error) => return unchecked(error.to_string()),
        Ok(changes) => changes,
    };
    let is_replaced = resource.step.is_some_and(|it| it.1 == Op::Replace) && !resource.own.contains(path);
    let finding = |change: &Change| {
        let place = &change.path;
        let difference = match (&change.old, &change.new) {
            _ if !change.is_known() => return DriftFinding::unknown(change, "the program's"),
            (None, _) => format!("the program sets `{place}`, which the state lacks"),
            (_, None) => format!("the program doesn't set `{place}`, which the state has"),
            _ => format!("the program's `{place}` differs from the state's"),
        };
        let effect = if is_replaced { "takes effect with the coming replacement" } else { "is ignored" };
        DriftFinding::of(DriftKind::Masked, change, format!("{difference}, and that {effect}"))
    };
    changes.iter().map(finding).collect()
}

fn drifted(resource: &Ignoring, sides: &LiveComparison, path: &ExtendedPath) -> Vec<DriftFinding> {
    let is_replaced = resource.step.is_some_and(|it| it.1 == Op::Replace);
    let finding = |LiveChange { change, is_sent, is_refreshed }: &LiveChange| {
        let (reverted_by_next_update, outcome) = match (is_sent, resource.changes()) {
            _ if !change.is_known() => return DriftFinding::unknown(change, "the live"),
            _ if is_replaced && !(resource.own.contains(path) && *is_refreshed) => {
                (true, "; the coming replacement would revert it")
            }
            (true, true) => (true, "; the next `pulumi up` would revert it, unless it refreshes"),
            (true, false) => (false, "; an update of this resource would revert it, unless it refreshes"),
            (false, _) if is_replaced => {
                (true, "; the coming replacement wouldn't keep it, unless it is refreshed")
            }
            (false, _) => (false, ""),
        };
        let difference = if change.old.is_none() { "exists only" } else { "differs" };
        let text = format!("`{}` {difference} in the cloud{outcome}", change.path);
        DriftFinding { reverted_by_next_update, ..DriftFinding::of(DriftKind::Drifted, change, text) }
    };
    match sides.changes(path) {
        Ok(changes) => changes.iter().map(finding).collect(),
        Err(error) => vec![DriftFinding::new(DriftKind::Unchecked, path, error.to_string())],
    }
}
