//! Turns the moves file into aliases, and stops a run in which a move can't do what it says.

use std::path::PathBuf;
use std::sync::{MutexGuard, PoisonError};

use same_file::is_same_file;

use super::resource::Final;
use crate::diagnostic::Diagnostic;
use crate::input::ResourceId;
use crate::moves::{Move, Moves, OldNames, Progress, StackMoves, project_folder};
use crate::prior::Aliased;
use crate::runtime::report::About;
use crate::runtime::resources::Resources;
use crate::runtime::settings::Settings;
use crate::runtime::shared::Shared;
use crate::runtime::views::{AppliedMoves, View};
use crate::switch::MOVES_FILE;
use crate::type_pattern::TypePattern;
use crate::urn::name_of;
use crate::wire::proto::{self, alias::Alias};
use crate::{Code, Error, Result};

impl Shared {
    /// The moves, if the project has any. The first call, for the root's request, reads the file.
    pub(in crate::runtime) fn moves(&self) -> Result<Option<&Moves>> {
        let read = || self.moves_file().map_or(Ok(Moves::default()), |path| Moves::read(&path));
        match self.views.moves.get_or_init(read) {
            Ok(moves) => Ok(Some(moves).filter(|it| !it.is_empty())),
            Err(error) => Err(error.clone().of("ferrule")),
        }
    }

    /// The project's file, or the one that `ferrule refactor` is trying in its place.
    fn moves_file(&self) -> Option<PathBuf> {
        let Settings { root_directory, is_inline, .. } = &self.settings;
        let is_started_by_cli = !is_inline && !self.gateway.monitor.is_offline();
        // An older CLI doesn't name the project's folder.
        let search = || {
            project_folder(&std::env::current_dir().ok().filter(|_| is_started_by_cli)?).map(PathBuf::from)
        };
        let folder =
            root_directory.clone().filter(|it| it.is_dir()).or_else(search).filter(|_| !self.mocked)?;
        let tried = self.instructions.as_ref().and_then(|it| it.moves.as_ref());
        let tried =
            tried.filter(|it| is_started_by_cli && is_same_file(&it.project, &folder).unwrap_or(false));
        Some(tried.map_or_else(|| folder.join(MOVES_FILE), |it| it.file.clone()))
    }
}

/// Adds the resource's earlier names to its aliases.
pub(super) async fn apply(shared: &Shared, resource: &mut Final<'_>) -> Result<()> {
    let Some(moves) = shared.moves()? else { return Ok(()) };
    let view = existing(shared).await?;
    report(shared, About::default(), check_declared(shared, view, moves, resource)).await?;
    report(shared, resource.about, add_aliases(shared, view, moves, resource)).await
}

/// An older engine doesn't tell a transform a resource's parent. If a pending move may lead to it, the run must fail.
pub(super) async fn check_without_parent(
    shared: &Shared,
    request: &proto::TransformRequest,
    about: About<'_>,
) -> Result<()> {
    let Some(moves) = shared.moves()? else { return Ok(()) };
    let may_lead_here = |(it, progress): &(&Move, Progress<'_>)| {
        // Under a parent, its name may since have changed with the parent's.
        matches!(progress, Progress::Pending(_))
            && TypePattern::new(&it.to.type_token).matches(&request.r#type)
            && (it.to.name == request.name || !it.to.parents.is_empty())
    };
    let line =
        applied(existing(shared).await?, moves).stack.progress().find(may_lead_here).map(|it| it.0.line);
    let refusal = line.map(|line| {
        format!(
            "the move at line {line} of {MOVES_FILE} may lead to it, but this Pulumi CLI doesn't name its parent; \
             update the CLI"
        )
    });
    report(shared, about, refusal.map_or(Ok(()), Err)).await
}

async fn existing(shared: &Shared) -> Result<&View> {
    let message = || format!("{MOVES_FILE} needs the stack's state, which can't be read");
    shared.existing().await?.ok_or_else(|| Error::new(Code::StateUnavailable, message()).of("ferrule"))
}

/// Fails the run if it would delete an entry that a move is meant to keep.
pub(super) async fn check_ending(shared: &Shared, view: &View) -> Result<()> {
    let checked = shared.moves()?.map_or(Ok(()), |moves| applied(view, moves).old_names.check_undeclared());
    report(shared, About::default(), checked).await
}

async fn report(shared: &Shared, about: About<'_>, checked: Result<(), String>) -> Result<()> {
    shared.report(about, Vec::from_iter(checked.err().map(|it| Diagnostic::new(Code::InvalidMove, it)))).await
}

fn applied<'v>(view: &'v View, moves: &Moves) -> MutexGuard<'v, AppliedMoves> {
    let apply = || {
        let live = view.state.entries().iter().filter(|it| !it.delete);
        let stack = StackMoves::new(moves.clone(), live.map(|it| (&*it.urn, &*it.parent)));
        AppliedMoves { old_names: OldNames::new(&stack), stack, checked: 0 }.into()
    };
    view.moves.get_or_init(apply).lock().unwrap_or_else(PoisonError::into_inner)
}

/// Any custom resource may be replaced by deleting it and its dependents first, so this check can't wait for the end
/// of the run. It looks at all that the program has declared so far, whether or not it is ready to be sent.
fn check_declared(shared: &Shared, view: &View, moves: &Moves, resource: &Final<'_>) -> Result<(), String> {
    let resources = &shared.lock().resources;
    let AppliedMoves { old_names, checked, .. } = &mut *applied(view, moves);
    for (id, record) in (*checked as u32..).map(ResourceId).zip(&resources.records[*checked..]) {
        if !record.adopted && old_names.has_name(&record.identity.name) {
            old_names.declare(&urn_of(resources, &shared.settings, id))?;
        }
        *checked += 1;
    }
    old_names.declare(resource.urn)?;
    if resource.custom && resource.read.is_none() { old_names.check_undeclared() } else { Ok(()) }
}

fn urn_of(resources: &Resources, settings: &Settings, id: ResourceId) -> String {
    let record = &resources.records[id.0 as usize];
    if let Some(Ok(registered)) = &record.outcome {
        return registered.urn.clone();
    }
    let parent = record.identity.parent.map(|parent| urn_of(resources, settings, parent));
    settings.urn(&parent.unwrap_or_default(), &record.identity.type_token, &record.identity.name)
}

fn add_aliases(shared: &Shared, view: &View, moves: &Moves, resource: &mut Final<'_>) -> Result<(), String> {
    let Final { urn, parent, .. } = *resource;
    let given = &mut resource.options.aliases;
    let former = view.matches(&shared.lock().lineages.aliased).renames.former_urns(Aliased {
        urn,
        parent,
        aliases: given,
    });
    let aliased = former.iter().take(given.len()).find(|it| view.state.get(it).is_some());
    let AppliedMoves { stack, old_names, .. } = &mut *applied(view, moves);
    let aliases = stack.aliases(urn, parent, aliased.map(String::as_str));
    let moved = aliases.first().filter(|it| old_names.is_pending(it));
    match (moved, aliased) {
        (Some(old), _) if resource.read.is_some() && view.state.get(old).is_some_and(|it| !it.external) => {
            Err(format!(
                "a move in {MOVES_FILE} leads to it from `{}`, but it is only read, and the engine would delete `{0}`",
                name_of(old)
            ))
        }
        (Some(old), Some(other)) if old != other => Err(format!(
            "a move in {MOVES_FILE} says that it was `{}`, but its alias says that it was `{}`, and the state has both; \
             remove the one that is wrong",
            name_of(old),
            name_of(other)
        )),
        _ => {
            let aliases = aliases.into_iter().filter(|urn| !former[..given.len()].contains(urn));
            given.extend(Vec::from_iter(aliases.map(|urn| proto::Alias { alias: Some(Alias::Urn(urn)) })));
            Ok(())
        }
    }
}
