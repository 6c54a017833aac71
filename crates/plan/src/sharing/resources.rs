//! The resources of a plan that have ignored paths.

use std::collections::HashMap;
use std::sync::Arc;

use ferrule_core::path::ExtendedPath;
use ferrule_core::urn::PROVIDER_PREFIX;
use ferrule_core::value::Properties;

use crate::state::Resource;
use crate::steps::{FailureKind, Op, Plan};

/// A managed resource that the program declares with ignored paths.
pub(super) struct Ignoring {
    pub new: Arc<Resource>,
    pub old: Option<Arc<Resource>>,
    /// The paths that the engine follows. A successor doesn't keep their values.
    pub plain: Vec<ExtendedPath>,
    /// The paths that the SDK resolves.
    pub own: Vec<ExtendedPath>,
    /// The program's own inputs, if they are known.
    pub wanted: Option<Properties>,
    /// The position and the operation of its `same`, `update` or `replace` step.
    pub step: Option<(usize, Op)>,
}

impl Ignoring {
    pub fn paths(&self) -> impl Iterator<Item = &ExtendedPath> + Clone {
        self.plain.iter().chain(&self.own)
    }

    pub fn changes(&self) -> bool {
        self.step.is_some_and(|(_, op)| op != Op::Same)
    }

    /// Its URN in the state, if a refresh would read it.
    pub fn refreshable_urn(&self) -> Option<&str> {
        self.old.as_ref().filter(|old| !old.type_token().starts_with(PROVIDER_PREFIX)).map(|old| &*old.urn)
    }
}

pub(super) fn ignoring(plan: &Plan) -> Vec<Ignoring> {
    let steps =
        plan.steps.iter().enumerate().filter(|(_, it)| matches!(it.op, Op::Same | Op::Update | Op::Replace));
    let steps = HashMap::<_, _>::from_iter(steps.map(|(at, it)| (&*it.urn, (at, it.op))));
    let managed = plan.versions().into_iter().filter(|(_, new)| new.custom && !new.external);
    let described = managed.filter_map(|(old, new)| {
        let paths = plan.paths.get(&new.urn);
        let own = paths.map(|it| it.ignored.clone()).unwrap_or_default();
        (!(own.is_empty() && new.ignore_changes.is_empty())).then(|| Ignoring {
            new: new.clone(),
            old: old.filter(|old| old.custom && !old.external).cloned(),
            plain: new
                .ignored()
                .filter(|path| !paths.is_some_and(|it| it.added.contains(&path.to_string())))
                .map(ExtendedPath::from)
                .filter(|it| !it.0.is_empty() && !own.contains(it))
                .collect(),
            own,
            wanted: paths.and_then(|it| it.inputs.clone()),
            step: steps.get(&*new.urn).copied(),
        })
    });
    described.collect()
}

/// The URNs, in the state, of the resources that the program declares with ignored paths.
pub fn ignoring_urns(plan: &Plan) -> Vec<String> {
    ignoring(plan).iter().filter_map(Ignoring::refreshable_urn).map(str::to_owned).collect()
}

/// The URN, in the state, of the resource at which a preview has failed, if it exists and has ignored paths. A provider may have refused
/// their stale values, as Kubernetes does when another manager has changed a field.
pub fn failed_on_ignored(plan: &Plan) -> Option<String> {
    let urn = plan.error.as_ref().filter(|it| it.kind == FailureKind::Preview)?.urn.as_ref()?;
    ignoring(plan).iter().find(|it| it.new.urn == *urn)?.refreshable_urn().map(str::to_owned)
}
