//! `ferrule:keep`: protects the resources that it selects, whatever the program says.
//!
//! The engine refuses to delete a resource that the state protects, and to replace one that the request protects too.
//! It lets a read or an import take the place of one, so those are refused here.

use std::collections::HashSet;

use super::resource::Final;
use crate::diagnostic::Diagnostic;
use crate::prior::{Entry, PriorState};
use crate::runtime::registered::Registered;
use crate::runtime::report::About;
use crate::runtime::shared::Shared;
use crate::runtime::views::View;
use crate::selector::{self, Selector, Selectors};
use crate::text::shell_word;
use crate::urn::{name_of, type_of};
use crate::value::UNKNOWN;
use crate::{Code, Error, Result};

pub(super) async fn apply(shared: &Shared, resource: &mut Final<'_>) -> Result<()> {
    let selectors = shared.lock().config.keep.clone();
    let takes_an_id = resource.read.is_some() || !resource.options.import.is_empty();
    let flags =
        shared.instructions.as_ref().filter(|it| it.deploys.is_some() && takes_an_id).map(|it| &it.keep);
    if selectors.is_empty() && (flags.is_none() || resource.type_token.starts_with("pulumi:")) {
        return Ok(());
    }
    let Some(view) = shared.existing().await? else { return Ok(()) };
    let old = shared.entry_of(view, resource.urn).filter(|it| !it.external);
    let selector = select(shared, view, resource, old, &selectors);
    if let Some(old) = old.filter(|old| takes_another_id(resource, old)) {
        let flagged = || flags.and_then(|it| selector_of(&view.state, old, &it.clone().into()).cloned());
        let why = selector.as_deref().map(selected_by);
        let why = why.or_else(|| flagged().map(|it| format!("--keep {it} selects it")));
        if let Some(why) = why.or_else(|| old.protect.then(|| "the state protects it".to_owned())) {
            let verb = if resource.read.is_some() { "reading" } else { "importing" };
            let text = format!(
                "{why}, and {verb} another id under its name would delete it. Give the other resource a name of its \
                 own, and approve the deletion with `{}`",
                approval("delete", resource.urn)
            );
            return resource.report(shared, Some(Diagnostic::new(Code::KeptResource, text))).await;
        }
    }
    if resource.read.is_some()
        || resource.options.protect == Some(true)
        || !selector::is_protectable(resource.urn)
    {
        return Ok(());
    }
    // A selector that has matched nothing may be the old name of this very resource.
    let unmatched = shared.lock().lineages.unmatched_selectors.iter().flatten().next().cloned();
    let held_by = unmatched.filter(|_| selector.is_none() && old.is_some_and(|it| it.protect));
    if selector.is_some() || held_by.is_some() {
        resource.options.protect = Some(true);
        shared.lock().lineages.edit(resource.urn).is_protected_by_setting = true;
    }
    let notice = held_by
        .map(|it| format!("it stays protected, since `{it}` in ferrule:keep has selected nothing so far"));
    resource.report(shared, notice.map(|text| Diagnostic::new(Code::KeptBySetting, text))).await
}

/// The selector that keeps a resource: by its name or an alias, through its parent, or through its entry in the state.
fn select(
    shared: &Shared,
    view: &View,
    resource: &Final<'_>,
    old: Option<&Entry>,
    selectors: &Selectors,
) -> Option<String> {
    let lineages = &mut shared.lock().lineages;
    let mut urns = view.matches(&lineages.aliased).former_urns.get(resource.urn).cloned().unwrap_or_default();
    urns.push(resource.urn.to_owned());
    let own = Vec::from_iter(urns.iter().flat_map(|urn| selectors.keeping(urn)));
    let inherited = lineages.get(resource.parent).kept_by.filter(|it| Selector(it).includes_descendants());
    let in_state = old.and_then(|old| selector_of(&view.state, old, selectors));
    let all = own.iter().copied().chain(&inherited).chain(in_state);
    let selector = all.min_by_key(|it| !Selector(it).includes_descendants()).cloned();

    let unmatched = lineages.unmatched_selectors.get_or_insert_with(|| {
        let in_state =
            HashSet::<_>::from_iter(view.state.entries().iter().flat_map(|it| selectors.keeping(&it.urn)));
        selectors
            .texts()
            .iter()
            .filter(|it| Selector(it).is_exact() && !in_state.contains(it))
            .cloned()
            .collect()
    });
    for text in own {
        unmatched.remove(text);
    }
    if selector.is_some() {
        lineages.edit(resource.urn).kept_by.clone_from(&selector);
    }
    selector
}

/// The selector that selects an entry of the state, or one of its ancestors. One that includes descendants comes first.
fn selector_of<'s>(state: &PriorState, entry: &Entry, selectors: &'s Selectors) -> Option<&'s String> {
    let mut of_ancestry = state.ancestry(entry).flat_map(|it| selectors.keeping(&it.urn));
    of_ancestry.find(|it| Selector(it).includes_descendants()).or_else(|| selectors.keeping(&entry.urn).pop())
}

/// Whether the engine would put another object in the place of `old`. An unknown id is checked in the deployment.
fn takes_another_id(resource: &Final<'_>, old: &Entry) -> bool {
    let (new, present) = match resource.read {
        Some(id) => (id, &old.id),
        None => (&*resource.options.import, if old.import_id.is_empty() { &old.id } else { &old.import_id }),
    };
    resource.custom && !new.is_empty() && new != UNKNOWN && new != present
}

fn selected_by(selector: &str) -> String {
    format!("`{selector}` in ferrule:keep selects it")
}

fn approval(operation: &str, urn: &str) -> String {
    format!("ferrule up --allow-{operation} {}", shell_word(name_of(urn)))
}

/// Says that the engine's refusal to replace or delete `urn` comes from the setting, which the engine doesn't know.
fn refusal(urn: &str, selector: &str, operation: &str) -> Diagnostic {
    let text = format!(
        "`{}` ({}) is kept: {}, so the engine refuses to {operation} it, whatever `protect` says in the program. To \
         approve that once, run `{}`",
        name_of(urn),
        type_of(urn),
        selected_by(selector),
        approval(operation, urn)
    );
    Diagnostic::new(Code::KeptBySetting, text)
}

/// An older engine ends the program as soon as it refuses a replacement, so the explanation has to come first.
pub(in crate::runtime) async fn explain_in_advance(shared: &Shared) {
    let selectors = shared.lock().config.keep.clone();
    if !selectors.is_empty() && !shared.is_judged() && !shared.mocked {
        shared.log_info(format!("ferrule: {} with Pulumi 3.256 or later", any_refusal(&selectors))).await;
    }
}

fn any_refusal(selectors: &Selectors) -> String {
    format!(
        "`{}` in ferrule:keep protects what it selects, whatever `protect` says in the program. If the engine refuses \
         to replace such a resource, approve that once with `ferrule up --allow-replace NAME`",
        selectors.texts().join("`, `")
    )
}

/// Explains a registration that the engine has refused, or may have, because a kept resource is protected.
pub(in crate::runtime) async fn explain_outcome(
    shared: &Shared,
    urn: &str,
    outcome: &Result<Registered>,
) -> Result<()> {
    let (selectors, lineage) = {
        let state = shared.lock();
        (state.config.keep.clone(), state.lineages.get(urn))
    };
    if outcome.is_ok() && lineage.awaited_transforms > 0 {
        let message =
            "the engine didn't call all of its transforms, so ferrule:keep couldn't be applied to it";
        return Err(Error::new(Code::Unsupported, message));
    }
    let Some(view) = shared.existing().await?.filter(|_| !shared.is_judged()) else { return Ok(()) };
    let kept = |it: &Entry| selector_of(&view.state, it, &selectors).filter(|_| it.protect && it.custom);
    let notice = match outcome {
        // A preview reports the refusal and goes on, with the replacement's unknown id.
        Ok(new) if new.id.is_none() && !new.failed => {
            shared.entry_of(view, urn).and_then(|old| Some(refusal(&old.urn, kept(old)?, "replace")))
        }
        Ok(_) => None,
        Err(_) if std::mem::replace(&mut shared.lock().has_explained_stop, true) => None,
        // Every request in flight fails, and the engine doesn't tell the program why, or for which resource.
        Err(_) => {
            let all = Vec::from_iter(view.state.entries().iter().filter_map(|it| Some((it, kept(it)?))));
            match all[..] {
                [] => None,
                [(only, selector)] => Some(refusal(&only.urn, selector, "replace")),
                _ => Some(Diagnostic::new(Code::KeptBySetting, any_refusal(&selectors))),
            }
        }
    };
    shared.report(About::default(), Vec::from_iter(notice)).await
}

/// Checks the setting once every resource is registered. `undeclared` are the entries that the engine would delete.
pub(super) async fn check_ending(shared: &Shared, view: &View, undeclared: &[&Entry]) -> Result<()> {
    let (selectors, unmatched) = {
        let state = shared.lock();
        (state.config.keep.clone(), state.lineages.unmatched_selectors.clone().unwrap_or_default())
    };
    let mut diagnostics = Vec::from_iter(unmatched.iter().map(|text| {
        let state = shared.lock();
        let registered = state.resources.records.iter().filter_map(|it| it.outcome.as_ref()?.as_ref().ok());
        let urns = registered.map(|it| &*it.urn).chain(view.state.entries().iter().map(|it| &*it.urn));
        let urns = Vec::from_iter(urns.filter(|urn| selector::is_protectable(urn)));
        Diagnostic::new(Code::InvalidSetting, Selector(text).selects_nothing(&urns))
    }));
    for entry in undeclared.iter().filter(|it| !it.external && selector::is_protectable(&it.urn)) {
        let Some(selector) = selector_of(&view.state, entry, &selectors) else { continue };
        let (name, type_token, why) = (name_of(&entry.urn), type_of(&entry.urn), selected_by(selector));
        // A plugin's read goes through no transform, so this run can't tell it from a removal.
        let may_be_read = || {
            let lineages = &shared.lock().lineages;
            let matches = view.matches(&lineages.aliased);
            view.state.ancestry(entry).any(|it| lineages.remote.contains(matches.renames.current(&it.urn)))
        };
        if entry.delete {
            let text = format!(
                "the old copy of `{name}` ({type_token}) would be deleted, since `protect` doesn't cover a resource \
                 that has been replaced, and {why}. To approve that once, run `{}`",
                approval("replace", &entry.urn)
            );
            diagnostics.push(Diagnostic::new(Code::KeptResource, text));
        } else if entry.protect && entry.custom && may_be_read() {
            let text = format!(
                "`{name}` ({type_token}) is no longer managed by its remote component, and {why}. To approve its \
                 deletion once, run `{}`",
                approval("delete", &entry.urn)
            );
            diagnostics.push(Diagnostic::new(Code::KeptResource, text));
        } else if entry.protect {
            diagnostics.push(refusal(&entry.urn, selector, "delete"));
        }
    }
    shared.report(About::default(), diagnostics).await
}
