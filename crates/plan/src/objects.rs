//! `same-object` in a plan: finds the steps that would delete an object that a resource still stands for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use ferrule_core::Code;
use ferrule_core::diagnostic::Diagnostic;
use ferrule_core::identity::{self, Holder, Holders, Identity, Likeness, Provider};
use ferrule_core::urn::{self, PROVIDER_PREFIX};
use ferrule_core::value::Properties;

use crate::gate::PlanIndex;
use crate::state::{Existence, Resource, State};
use crate::steps::{Op, Plan, Step};
use crate::uncertainty::UNCERTAIN;

/// Each diagnostic, with the URN of the resource that it is about, or an empty one. An offline plan has its old `state`.
pub(crate) fn find_conflicts(
    plan: &Plan,
    config: &BTreeMap<String, String>,
    state: Option<&State>,
) -> Vec<(String, Diagnostic)> {
    let has_identity = |it: &&Arc<Resource>| it.custom && identity::has_identity(it.type_token());
    if !plan.after.iter().any(|it| has_identity(&it)) {
        return Vec::new();
    }
    let (index, old) = (PlanIndex::new(plan), old_holders(plan, state));
    let original = HashMap::<_, _>::from_iter(plan.existing.iter().map(|it| (&*it.new_urn, &*it.urn)));
    let declared =
        HashSet::<_>::from_iter(plan.after.iter().filter_map(|it| original.get(&*it.urn).copied()));
    let providers = providers_in(&plan.after);
    let (mut found, mut taken, mut survivors) = (Vec::new(), HashSet::new(), Vec::new());
    for new in plan.after.iter().filter(has_identity) {
        let (own, steps) = (original.get(&*new.urn).copied(), index.steps(plan, &new.urn));
        let provider = providers.get(new.provider_urn().unwrap_or_default()).map_or_else(
            || Provider::configured(&new.provider, new.type_token(), config),
            |it| Provider::new(&new.provider, Some(&it.inputs)),
        );
        let Some(read) =
            Identity::of(new.type_token(), &new.inputs.clone(), &Properties::new(), &provider.into())
        else {
            continue;
        };
        let stays = |it: &&Holder| {
            steps.iter().all(|step| matches!(step.op, Op::Same | Op::Read))
                || it.identity.compare(&read) == Likeness::Same
        };
        let identity =
            own.and_then(|urn| old.get(urn)).filter(stays).map_or(read.clone(), |it| it.identity.clone());
        let holder = Holder { leaves_object: new.external, ..Holder::new(new.urn.clone(), identity) };
        if !new.external && new.import_id.is_empty() && !steps.is_empty() {
            let conflict = old.taken_by(&holder, own, |urn| declared.contains(urn), new.language);
            taken.extend(conflict.iter().map(|(other, _)| &*other.urn));
            found.extend(conflict.map(|(_, diagnostic)| (new.urn.clone(), diagnostic)));
        }
        survivors.push(holder);
    }

    let survivors = Holders::from_iter(survivors);
    for holder in old.iter().filter(|it| !taken.contains(&*it.urn)) {
        let steps = index.steps(plan, &holder.urn);
        let renamed = Holder { urn: index.current_urn(&holder.urn).to_owned(), ..holder.clone() };
        let Some(mut diagnostic) = survivors.lost_with(&renamed).filter(|_| is_deleted_last(holder, &steps))
        else {
            continue;
        };
        // Offline, the provider may still choose to delete first.
        if steps
            .iter()
            .filter(|it| it.op == Op::Replace)
            .flat_map(|it| &it.reasons)
            .any(|it| it.starts_with(UNCERTAIN))
        {
            diagnostic = Diagnostic::new(
                Code::SharedObject,
                format!("unless the provider deletes first, {}", diagnostic.text),
            );
        }
        found.push((holder.urn.clone(), diagnostic));
    }
    let deleted =
        plan.before.iter().filter(|it| !it.retain_on_delete && !it.external && !declared.contains(&*it.urn));
    let stay = plan.before.iter().filter(|it| it.existence == Existence::Live && declared.contains(&*it.urn));
    let equal_ids =
        identity::equal_ids(deleted.map(|it| (&*it.urn, &*it.id)), stay.map(|it| (&*it.urn, &*it.id)));
    found.extend(survivors.shared().into_iter().chain(equal_ids).map(|it| (String::new(), it)));
    found
}

/// Whether the entry is among the final deletions, which come after every creation.
fn is_deleted_last(holder: &Holder, steps: &[&Step]) -> bool {
    let is_superseded =
        |step: &&Step| matches!(step.op, Op::CreateReplacement | Op::ReadReplacement | Op::ImportReplacement);
    match holder.is_pending {
        true => steps.iter().any(|step| step.op == Op::DeleteReplaced),
        false => {
            steps.first().is_some_and(is_superseded) || steps.iter().any(|step| step.amounts_to(Op::Delete))
        }
    }
}

fn providers_in(resources: &[Arc<Resource>]) -> HashMap<&str, &Resource> {
    resources
        .iter()
        .filter(|it| it.type_token().starts_with(PROVIDER_PREFIX))
        .map(|it| (&*it.urn, &**it))
        .collect()
}

fn old_holders(plan: &Plan, state: Option<&State>) -> Holders {
    let providers = providers_in(&plan.before);
    let referred_to =
        plan.before.iter().flat_map(|it| it.dependencies.iter().map(String::as_str).chain([&*it.parent]));
    let (referred_to, nothing) = (HashSet::<_>::from_iter(referred_to), Properties::new());
    let holder = |old: &Arc<Resource>| {
        let default = state.map(|state| {
            let keys = [&*old.default_provider, urn::package_of(old.type_token()).unwrap_or_default()];
            keys.into_iter().find_map(|key| state.default_providers.get(key)).unwrap_or(&nothing)
        });
        let provider = match providers.get(old.provider_urn().unwrap_or_default()) {
            Some(explicit) => Provider::new(&old.provider, Some(&explicit.inputs)),
            None => Provider::new(&old.provider, default).with_ambient_region(),
        };
        // The simulator makes up its outputs.
        let outputs =
            if state.is_none_or(|it| it.exported) { old.outputs.clone() } else { Default::default() };
        Some(Holder {
            leaves_object: old.external || old.retain_on_delete,
            is_pending: old.existence == Existence::PendingDelete,
            is_protected: old.protect,
            has_dependents: referred_to.contains(&*old.urn),
            ..Holder::new(
                old.urn.clone(),
                Identity::of(old.type_token(), &old.inputs.clone(), &outputs, &provider.into())?,
            )
        })
    };
    let exists = |it: &&Arc<Resource>| it.custom && it.existence != Existence::PendingReplacement;
    plan.before
        .iter()
        .filter(exists)
        .filter(|it| identity::has_identity(it.type_token()))
        .filter_map(holder)
        .collect()
}
