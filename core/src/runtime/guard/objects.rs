//! `same-object`: stops a run that would delete an object that a resource of the program still stands for.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::resource::Final;
use crate::diagnostic::{Diagnostic, Level};
use crate::identity::{self, Holder, Holders, Identity, Likeness, Provider};
use crate::prior::{Entry, PriorState};
use crate::runtime::report::About;
use crate::runtime::shared::Shared;
use crate::runtime::views::View;
use crate::urn::{self, name_of, type_of};
use crate::value::Properties;
use crate::{Code, Result, wire};

impl Shared {
    /// Whether the SDK checks identities in this run. In a plan or preview of Ferrule's, the gate does.
    pub(in crate::runtime) fn checks_objects(&self) -> bool {
        let is_gated = self.is_judged() && self.settings.dry_run;
        !self.mocked && !is_gated && self.lock().config.levels.get(Code::SameObject) != Level::Allow
    }
}

/// Refuses a resource that would take the object of another entry. It is the only time to stop an overwrite.
pub(super) async fn check(shared: &Shared, resource: &Final<'_>) -> Result<()> {
    let Final { urn, type_token, .. } = *resource;
    if type_token.starts_with(urn::PROVIDER_PREFIX) {
        shared.lock().lineages.providers.insert(urn.to_owned(), Arc::new(resource.inputs.clone()));
    }
    if !resource.custom || !identity::has_identity(type_token) || !shared.checks_objects() {
        return Ok(());
    }
    let Some(view) = shared.existing().await? else { return Ok(()) };
    let old = view.holders.get_or_init(|| holders(&view.state));
    let own = shared.entry_of(view, urn).map(|it| &*it.urn);
    let provider = Arc::new(provider_of(shared, resource));
    let identity = match own.and_then(|own| old.get(own)) {
        Some(own) if Identity::may_be_ignored(type_token, &resource.options.ignore_changes) => {
            Some(own.identity.clone())
        }
        _ => Identity::of(type_token, resource.inputs, &Properties::new(), &provider),
    };
    let Some(identity) = identity else { return Ok(()) };
    let holder = Holder { leaves_object: resource.read.is_some(), ..Holder::new(urn.to_owned(), identity) };

    let is_created = resource.read.is_none() && resource.options.import.is_empty();
    let is_checked = is_created && !shared.lock().lineages.get(urn).migrates;
    let is_declared = |old: &str| {
        let state = shared.lock();
        let mut declared = state.resources.records.iter().map(|it| &it.identity);
        view.matches(&state.lineages.aliased).renames.claimant(old).is_some()
            || name_of(old) != name_of(urn)
                && declared.any(|it| it.name == name_of(old) && it.type_token == type_of(old))
    };
    let taken = is_checked.then(|| old.taken_by(&holder, own, is_declared, shared.settings.dialect.language));
    let own = own.and_then(|own| old.get(own)).filter(|it| !it.leaves_object);
    let moves_on = holder.identity.keys().next().is_some()
        && own.is_some_and(|it| it.identity.compare(&holder.identity) == Likeness::Different);
    resource.report(shared, taken.flatten().map(|(_, diagnostic)| diagnostic)).await?;
    let is_first_check = {
        let lineages = &mut shared.lock().lineages;
        let is_first_check = lineages.holders.insert(urn.to_owned(), holder).is_none();
        if is_first_check && !lineages.get(urn).is_remote_child {
            lineages.unchecked.entry(type_token.to_owned()).and_modify(|it| *it = it.saturating_sub(1));
        }
        is_first_check
    };
    if moves_on && is_first_check && !shared.settings.dry_run {
        hold_back(shared, resource).await
    } else {
        Ok(())
    }
}

/// Holds back a resource that gives up its object until the others of its type are checked, since one of them may take
/// that object, as when an item is inserted into a list. Those that remain once the run stands still are waiting for
/// this very resource.
async fn hold_back(shared: &Shared, resource: &Final<'_>) -> Result<()> {
    const TICK: Duration = Duration::from_millis(20);
    const STANDSTILL_TICKS: u32 = 50;
    let lineage = shared.lock().lineages.get(resource.urn);
    let in_transform = usize::from(lineage.child_transforms + lineage.stack_transforms > 0);
    shared.lock().lineages.held_in_transforms += in_transform;
    let (mut progress, mut still_ticks) = (0, 0);
    loop {
        {
            let state = &mut *shared.lock();
            let blocked = state.lineages.held_in_transforms + state.open_transforms.len();
            let is_still = state.work.events.is_empty() && shared.gateway.in_flight.len() <= blocked;
            let has_progressed = std::mem::replace(&mut progress, state.work.progress) != state.work.progress;
            still_ticks = if is_still && !has_progressed { still_ticks + 1 } else { 0 };
            let are_all_checked = state.lineages.unchecked.get(resource.type_token).is_none_or(|it| *it == 0);
            if are_all_checked || still_ticks > STANDSTILL_TICKS || state.failure.is_some() {
                state.lineages.held_in_transforms -= in_transform;
                return state.failure.clone().map_or(Ok(()), Err);
            }
        }
        tokio::time::sleep(TICK).await;
    }
}

fn provider_of(shared: &Shared, resource: &Final<'_>) -> Provider {
    let reference = &resource.options.provider;
    let urn = urn::split_provider_reference(reference).map(|(urn, _)| urn);
    match urn.and_then(|urn| shared.lock().lineages.providers.get(urn).cloned()) {
        None if urn.is_none_or(urn::has_default_name) => {
            Provider::configured(reference, resource.type_token, &shared.settings.config)
        }
        inputs => Provider::new(reference, inputs.as_deref()),
    }
}

fn holders(state: &PriorState) -> Holders {
    let entries = || state.entries().iter();
    let providers = entries().filter(|it| type_of(&it.urn).starts_with(urn::PROVIDER_PREFIX)).map(|it| {
        let reference = format!("{}::{}", it.urn, it.id);
        let provider = Arc::new(Provider::new(&reference, it.inputs().ok().as_ref()));
        (reference, provider)
    });
    let providers = HashMap::<_, _>::from_iter(providers);
    let referred_to =
        HashSet::<_>::from_iter(entries().flat_map(|it| it.dependencies.iter().chain([&it.parent])));
    let holder = |entry: &Entry| {
        let (inputs, outputs) = (entry.inputs().ok()?, entry.outputs().ok()?);
        let provider = providers.get(&entry.provider).cloned().unwrap_or_default();
        Some(Holder {
            leaves_object: entry.external || entry.retain_on_delete,
            is_pending: entry.delete,
            is_protected: entry.protect,
            has_dependents: referred_to.contains(&entry.urn),
            ..Holder::new(entry.urn.clone(), Identity::of(type_of(&entry.urn), &inputs, &outputs, &provider)?)
        })
    };
    let exists =
        |it: &&Entry| it.custom && !it.pending_replacement && identity::has_identity(type_of(&it.urn));
    entries().filter(exists).filter_map(holder).collect()
}

/// Fails the run if one of the final deletions would remove the object of a resource that stays.
pub(super) async fn check_ending(shared: &Shared, view: &View, undeclared: &[&Entry]) -> Result<()> {
    if shared.lock().lineages.holders.is_empty() {
        return Ok(());
    }
    let old = view.holders.get_or_init(|| holders(&view.state));
    let survivors = survivors(shared, view, old);
    // A replacement can come back with the same id and outputs. Then only the saved state shows the old copy.
    let had_entries = survivors.iter().any(|it| shared.entry_of(view, &it.urn).is_some());
    let saved = match had_entries && !shared.settings.dry_run {
        true => shared.read_existing().await.map(|state| Some(holders(&state))),
        false => Ok(None),
    };
    let mut diagnostics = Vec::new();
    let saved = saved.unwrap_or_else(|cause| {
        let text = format!("a replacement that came back as the same object can't be ruled out: {cause}");
        diagnostics.push(Diagnostic::new(Code::StateUnavailable, text));
        None
    });
    let current = saved.as_ref().unwrap_or(old);
    let live =
        undeclared.iter().filter(|it| !it.delete).filter_map(|it| current.get(&it.urn).or(old.get(&it.urn)));
    let doomed = live.chain(current.iter().filter(|it| it.is_pending));
    diagnostics.extend(doomed.filter_map(|it| survivors.lost_with(it)));
    diagnostics.extend(survivors.shared());
    {
        let state = shared.lock();
        let registered = state.resources.records.iter().filter_map(|it| it.outcome.as_ref()?.as_ref().ok());
        let deleted = undeclared.iter().filter(|it| !it.delete && !it.external && !it.retain_on_delete);
        let ids = registered.filter_map(|it| Some((&*it.urn, it.id.as_deref()?)));
        diagnostics.extend(identity::equal_ids(deleted.map(|it| (&*it.urn, &*it.id)), ids));
    }
    shared.report(About::default(), diagnostics).await
}

/// The resources of the program, with all that their outputs and their entries say about their objects.
fn survivors(shared: &Shared, view: &View, old: &Holders) -> Holders {
    let state = &mut *shared.lock();
    let mut holders = std::mem::take(&mut state.lineages.holders);
    let matches = view.matches(&state.lineages.aliased);
    for holder in holders.values_mut() {
        let own = old.get(matches.renames.original(&holder.urn));
        if let Some(own) = own.filter(|it| it.identity.compare(&holder.identity) == Likeness::Same) {
            holder.identity = own.identity.clone();
        }
    }
    for registered in state.resources.records.iter().filter_map(|it| it.outcome.as_ref()?.as_ref().ok()) {
        if registered.id.is_none() && !shared.settings.dry_run {
            // `--target` has left its creation out.
            holders.remove(&registered.urn);
        } else if let Some(holder) = holders.get_mut(&registered.urn) {
            let outputs = wire::decode(&registered.outputs).unwrap_or_default();
            holder.identity = holder.identity.with_outputs(type_of(&holder.urn), &outputs);
        }
    }
    let mut holders = Vec::from_iter(holders.into_values());
    holders.sort_by(|a, b| a.urn.cmp(&b.urn));
    holders.into_iter().collect()
}
