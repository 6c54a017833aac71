//! Resolves the paths that the engine can't follow, and stops an ignored index that has shifted.

use std::collections::HashSet;
use std::io::Write;

use super::resource::Final;
use crate::command::PathNote;
use crate::diagnostic::{Diagnostic, Level};
use crate::feature::Feature;
use crate::options::spelled;
use crate::path::{ExtendedPath, PropertyPath, Step};
use crate::prior::Entry;
use crate::resolve::{self, Comparison, OwnPaths, ResolveError};
use crate::runtime::gateway::Lane;
use crate::runtime::lineage::{Lineages, SettledPaths};
use crate::runtime::shared::Shared;
use crate::runtime::trace::request;
use crate::runtime::views::View;
use crate::trace::Trace;
use crate::value::Properties;
use crate::wire::{self, proto};
use crate::{Code, Error, Result, checks, urn};

const OPTIONS: [&str; 3] = ["ignore_changes", "replace_on_changes", "hide_diffs"];

fn lists(options: &mut proto::TransformResourceOptions) -> [&mut Vec<String>; 3] {
    [&mut options.ignore_changes, &mut options.replace_on_changes, &mut options.hide_diff]
}

/// A path that stays in an option, since the engine can read it.
struct Plain {
    /// The option's index in `OPTIONS`.
    option: usize,
    text: String,
    path: ExtendedPath,
}

/// Call this before a transform is counted. If the program didn't declare the resource, a remote component's plugin has
/// set its paths so far, and they aren't the program's to resolve.
pub(super) fn leave_to_engine(lineages: &mut Lineages, urn: &str, request: &proto::TransformRequest) {
    if let Some(mut options) = request.options.clone().filter(|_| !lineages.by_urn.contains_key(urn)) {
        for text in lists(&mut options).into_iter().flat_map(std::mem::take) {
            lineages.paths.entry(urn.to_owned()).or_default().for_engine.insert(text);
        }
    }
}

/// For a resource whose URN is one of several, since the engine is too old to name its parent. Such an engine can't pass
/// the state either, so this only unescapes stars and refuses the paths that need the state.
pub(super) async fn apply_to_unidentified(shared: &Shared, resource: &mut Final<'_>) -> Result<()> {
    let mut settled = shared.lock().lineages.paths.remove(resource.urn).unwrap_or_default();
    let mut plain = take_own_paths(resource.options, &mut settled);
    if resource.custom {
        take_json_paths(shared, resource, &mut plain, &mut settled.own).await?;
        resolve_own_paths(shared, resource, &mut settled, &[]).await?;
    }
    shared.lock().lineages.paths.insert(resource.urn.to_owned(), settled);
    Ok(())
}

pub(super) async fn apply(shared: &Shared, resource: &mut Final<'_>) -> Result<()> {
    let mut settled = shared.lock().lineages.paths.remove(resource.urn).unwrap_or_default();
    let was_resolved = !settled.own.is_empty();
    let mut plain = take_own_paths(resource.options, &mut settled);
    if resource.custom && !(plain.is_empty() && settled.own.is_empty() && settled.for_engine.is_empty()) {
        take_json_paths(shared, resource, &mut plain, &mut settled.own).await?;
        let written = plain.into_iter().filter(|it| it.option == 0).map(|it| it.path);
        let checked = Vec::from_iter(written.chain(settled.own.ignore_changes.iter().cloned()));
        check_positions(shared, resource, &checked).await?;

        let left_ignored =
            resource.options.ignore_changes.iter().filter_map(|text| PropertyPath::parse(text).ok());
        let left_ignored = Vec::from_iter(left_ignored.map(ExtendedPath::from));
        let ignored = [&left_ignored[..], &settled.own.ignore_changes].concat();
        let is_noted =
            shared.gateway.monitor.is_offline() && !settled.own.is_empty() || shared.notes_file().is_some();
        let wanted = is_noted.then(|| resolve::inputs_at(resource.inputs, &ignored));
        let may_replace = resolve_own_paths(shared, resource, &mut settled, &left_ignored).await?;
        if let Some(wanted) = wanted.filter(|_| !(ignored.is_empty() && settled.own.is_empty())) {
            let note = PathNote {
                urn: resource.urn.to_owned(),
                needs_state: !settled.own.is_empty(),
                ignore_changes: settled.own.ignore_changes.iter().map(ToString::to_string).collect(),
                added: settled.for_provider.clone(),
                // After an earlier pass, the inputs are no longer the program's own.
                inputs: (!was_resolved).then(|| wire::encode(&wanted).into()),
                may_replace,
            };
            send_note(shared, note).await?;
        }
    }
    if !(settled.own.is_empty() && settled.for_engine.is_empty()) {
        shared.lock().lineages.paths.insert(resource.urn.to_owned(), settled);
    }
    Ok(())
}

/// Moves the paths that choose an item or keys out of the options, and unescapes the stars in the others.
fn take_own_paths(options: &mut proto::TransformResourceOptions, settled: &mut SettledPaths) -> Vec<Plain> {
    let (mut plain, mut unescaped) = (Vec::new(), Vec::new());
    for (option, list) in lists(options).into_iter().enumerate() {
        list.retain_mut(|text| {
            let parsed = ExtendedPath::parse(text).ok().filter(|_| !settled.for_engine.contains(text));
            let Some(path) = parsed else { return true };
            match path.plain() {
                Some(same) if PropertyPath::parse(text).as_ref() == Ok(&same) => {}
                Some(other) if other.for_engine().is_some() => {
                    *text = other.to_string();
                    unescaped.push(text.clone());
                }
                _ => {
                    settled.own.lists()[option].push(path);
                    return false;
                }
            }
            plain.push(Plain { option, text: text.clone(), path });
            true
        });
    }
    settled.for_engine.extend(unescaped);
    plain
}

/// Moves the paths that go on into JSON out of the options. Only the values tell them from the engine's paths.
async fn take_json_paths(
    shared: &Shared,
    resource: &mut Final<'_>,
    plain: &mut Vec<Plain>,
    own: &mut OwnPaths,
) -> Result<()> {
    let is_nested = |it: &&Plain| {
        it.path.0.len() > 1 && !(it.option == 1 && checks::may_watch(resource.type_token, &it.text))
    };
    let (nested, nothing) =
        (Vec::from_iter(plain.iter().filter(is_nested).map(|it| &it.path)), Properties::new());
    let (mut in_json, in_unknown): (HashSet<_>, Vec<_>) = {
        let program = Comparison::new(&nothing, resource.inputs, nested.iter().copied());
        let those = |test: fn(&Comparison, &ExtendedPath) -> bool| {
            Vec::from_iter(nested.iter().copied().filter(|path| test(&program, path)).cloned())
        };
        (those(Comparison::enters_json).into_iter().collect(), those(Comparison::enters_unknown))
    };
    if in_json.is_empty() && in_unknown.is_empty() {
        return Ok(());
    }
    let entry =
        engine_view(shared).await?.ok().flatten().and_then(|view| managed_entry(shared, view, resource));
    let prior = Comparison::new(&entry.map(Entry::inputs).transpose()?.unwrap_or_default(), &nothing, nested);
    in_json.extend(in_unknown.into_iter().filter(|path| prior.enters_json(path)));
    let found: Vec<_> = plain.extract_if(.., |it| is_nested(&&*it) && in_json.contains(&it.path)).collect();
    let mut taken = HashSet::new();
    for Plain { option, text, path } in found {
        // An update plan compares `ignoreChanges` with the preview's, where a new string may have been unknown. With no
        // prior value, the engine does nothing with the path.
        if !(option == 0 && shared.instructions.is_some() && prior.has_value(&path) == Ok(false)) {
            taken.insert((option, text));
        }
        own.lists()[option].push(path);
    }
    for (option, list) in lists(resource.options).into_iter().enumerate() {
        list.retain(|text| !taken.contains(&(option, text.clone())));
    }
    Ok(())
}

/// The state as the engine has it, which is none for a new stack. The inner error says why it can't be had.
async fn engine_view(shared: &Shared) -> Result<Result<Option<&View>, &'static str>> {
    if shared.mocked {
        return Ok(Ok(None));
    }
    let (reads_state, root) = {
        let state = shared.lock();
        (state.config.reads_state, state.resources.root)
    };
    if !reads_state {
        return Ok(Err("which the configuration must allow: run `pulumi config set ferrule:readState true`"));
    }
    if shared.gateway.monitor.is_offline() {
        return Ok(shared.existing().await?.map(Some).ok_or("which the simulator didn't give"));
    }
    if !shared.gateway.ready().await?.has(Feature::StateMigrations) {
        return Ok(Err("which this engine can't pass to a program; update the Pulumi CLI"));
    }
    let Some(root) = root else {
        return Ok(Err("which the engine passes only to a program that has a root stack"));
    };
    shared.registered(None, root).await?;
    Ok(Ok(shared.views.of_engine.get()))
}

fn managed_entry<'v>(shared: &Shared, view: &'v View, resource: &Final<'_>) -> Option<&'v Entry> {
    shared.entry_of(view, resource.urn).filter(|entry| entry.custom && !entry.external)
}

async fn check_positions(shared: &Shared, resource: &Final<'_>, ignored: &[ExtendedPath]) -> Result<()> {
    if !resolve::may_shift(ignored, resource.inputs) {
        return Ok(());
    }
    let is_skipped = {
        let state = shared.lock();
        state.config.levels.get(Code::ShiftedIndex) == Level::Allow
            || state.lineages.get(resource.urn).migrates
    };
    let view = match engine_view(shared).await? {
        _ if is_skipped => None,
        Ok(view) => view,
        Err(_) => shared.existing().await?,
    };
    let Some(entry) = view.and_then(|view| managed_entry(shared, view, resource)) else { return Ok(()) };
    let option = spelled(OPTIONS[0], &shared.settings.dialect);
    let setting = if shared.lock().config.reads_state { "" } else { ", and set ferrule:readState" };
    let found =
        resolve::shifted(ignored, resource.inputs, &entry.inputs()?).into_iter().map(|(path, problem)| {
            Diagnostic::new(Code::ShiftedIndex, format!("the path `{path}` in {option} {problem}{setting}"))
        });
    shared.report(resource.about, found.collect()).await
}

/// Edits the inputs and the options. Returns the watched places whose values are unknown.
async fn resolve_own_paths(
    shared: &Shared,
    resource: &mut Final<'_>,
    settled: &mut SettledPaths,
    left_ignored: &[ExtendedPath],
) -> Result<Vec<String>> {
    let own = &settled.own;
    let Some((_, first)) = own.iter().next() else { return Ok(Vec::new()) };
    let error = |code, path: &ExtendedPath, problem: &str| {
        let option = own.iter().find(|it| it.1 == path).map_or(OPTIONS[0], |it| it.0);
        let option = spelled(option, &shared.settings.dialect);
        Error::new(code, format_args!("the path `{path}` in {option} {problem}"))
    };
    let entry = prior_entry(shared, resource, own).await?.map_err(|why| {
        let is_pattern = first.0.iter().any(|step| matches!(step, Step::Pattern(_)));
        let star = if is_pattern { ". If its `*` is part of a key, write `\\*`" } else { "" };
        error(Code::PathNeedsState, first, &format!("needs the stack's prior state, {why}{star}"))
    })?;
    let prior = entry.map(Entry::inputs).transpose()?;
    let resolved = own
        .resolve(resource.inputs, prior.as_ref(), left_ignored)
        .map_err(|ResolveError { path, problem }| error(Code::UnresolvedPath, &path, &problem))?;
    let mut unsent = Vec::new();
    if let Some((entry, prior)) = entry.zip(prior.as_ref()).filter(|_| !own.ignore_changes.is_empty()) {
        unsent = resolve::only_in_outputs(&own.ignore_changes, resource.inputs, prior, &entry.outputs()?);
    }
    let [ignored, watched, hidden] = lists(resource.options);
    let written = HashSet::<_>::from_iter(ignored.iter());
    settled.for_provider.extend(unsent.iter().filter(|text| !written.contains(text)).cloned());
    for (list, added) in
        [(ignored, unsent), (watched, resolved.replace_on_changes), (hidden, resolved.hide_diffs)]
    {
        settled.for_engine.extend(added.iter().cloned());
        *list = Vec::from_iter(indexmap::IndexSet::<_>::from_iter(list.drain(..).chain(added)));
    }
    Ok(resolved.may_replace)
}

/// The entry that the engine will compare the resource with. The inner error says why that can't be known.
async fn prior_entry<'s>(
    shared: &'s Shared,
    resource: &Final<'_>,
    own: &OwnPaths,
) -> Result<Result<Option<&'s Entry>, &'static str>> {
    let view = match engine_view(shared).await? {
        Ok(_) if shared.mocked => return Ok(Ok(None)),
        Ok(view) => view,
        Err(why) => return Ok(Err(why)),
    };
    let entry = view.and_then(|view| managed_entry(shared, view, resource));
    let (lineage, parent) = {
        let lineages = &shared.lock().lineages;
        (lineages.get(resource.urn), lineages.get(resource.parent))
    };
    if lineage.migrates {
        return Ok(Err(
            "which a state migration on it or a parent may still change; deploy the migration first",
        ));
    }
    let import = &resource.options.import;
    let is_imported = |entry: &Entry| [&entry.id, &entry.import_id].contains(&import);
    if !import.is_empty() && !entry.is_some_and(is_imported) && !own.ignore_changes.is_empty() {
        return Ok(Err(
            "and a resource that is being imported has none; ignore the whole input until it is imported",
        ));
    }
    if entry.is_some() {
        return Ok(Ok(entry));
    }
    let is_namesake = |entry: &Entry| {
        urn::type_of(&entry.urn) == resource.type_token
            && urn::name_of(&entry.urn) == urn::name_of(resource.urn)
    };
    if parent.hides_children && view.is_some_and(|view| view.state.entries().iter().any(is_namesake)) {
        return Ok(Err(
            "and a remote component's plugin may give it aliases; give it an alias for its old URN",
        ));
    }
    // The engine passes only the root stack and what is under it.
    let may_be_outside = resource.parent.is_empty() || lineage.has_aliases;
    if may_be_outside
        && shared.existing().await?.is_some_and(|all| managed_entry(shared, all, resource).is_some())
    {
        return Ok(Err(
            "and the engine doesn't pass its entry, which isn't under the root stack; deploy once without the path",
        ));
    }
    Ok(Ok(None))
}

impl Shared {
    fn notes_file(&self) -> Option<&std::path::Path> {
        self.instructions.as_ref()?.notes.as_deref().filter(|_| self.settings.dry_run && !self.mocked)
    }
}

async fn send_note(shared: &Shared, note: PathNote) -> Result<()> {
    let Some(file) = shared.notes_file().filter(|_| !shared.gateway.monitor.is_offline()) else {
        return shared.gateway.send(Lane::Root, request(&Trace::Paths(note))).await;
    };
    let line = serde_json::to_string(&note).unwrap_or_default() + "\n";
    let written =
        std::fs::File::options().append(true).open(file).and_then(|mut it| it.write_all(line.as_bytes()));
    written.map_err(|error| {
        Error::new(
            Code::InvalidFile,
            format_args!("its paths can't be passed to the `ferrule` command: {error}"),
        )
    })
}
