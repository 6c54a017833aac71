//! Runs the guard on a resource at the right moment.

use std::sync::atomic::Ordering::Relaxed;

use super::parents::{self, Parent};
use super::resource::Final;
use super::{keep, moves, objects, paths};
use crate::runtime::lineage::{Lineage, OwnAliases};
use crate::runtime::report::About;
use crate::runtime::serialize::encode;
use crate::runtime::shared::Shared;
use crate::value::Properties;
use crate::wire::{self, proto};
use crate::{Result, identity, urn};

/// Call this with a complete request, but for its `object`. Returns the resource's URN if `ferrule:keep` is set.
pub(in crate::runtime) async fn before_register(
    shared: &Shared,
    request: &mut proto::RegisterResourceRequest,
    inputs: &mut Properties,
    about: About<'_>,
) -> Result<Option<Box<str>>> {
    let urn = shared.settings.urn(&request.parent, &request.r#type, &request.name);
    let has_moves = shared.moves()?.is_some();
    let (is_final, keeps) = {
        let state = &mut *shared.lock();
        let (keeps, lineages) = (!state.config.keep.is_empty(), &mut state.lineages);
        let parent = lineages.get(&request.parent);
        // The engine would hand down the parent's `protect`.
        if parent.is_protected_by_setting {
            request.protect.get_or_insert(false);
        }
        let runs_transforms = !shared.mocked && request.r#type != urn::STACK_TYPE;
        let child_transforms = parent.child_transforms + request.transforms.len();
        let lineage = Lineage {
            child_transforms,
            stack_transforms: lineages.stack_transforms,
            awaited_transforms: if runs_transforms {
                child_transforms + lineages.stack_transforms
            } else {
                0
            },
            hides_children: request.remote && child_transforms + lineages.stack_transforms == 0,
            migrates: parent.migrates || !request.state_migrations.is_empty(),
            ..Lineage::default()
        };
        let is_final = lineage.awaited_transforms == 0;
        if !is_final {
            let key = (request.r#type.clone(), request.name.clone());
            lineages.transformed.entry(key).or_default().insert(request.parent.clone());
        }
        if request.remote {
            lineages.remote.insert(urn.clone());
        }
        if lineage != Lineage::default() {
            lineages.by_urn.insert(urn.clone(), lineage);
        }
        let has_paths = [&request.ignore_changes, &request.replace_on_changes, &request.hide_diffs];
        let needs_guard = keeps
            || has_moves
            || parent.has_aliases
            || !request.aliases.is_empty()
            || !request.import_id.is_empty()
            || has_paths.iter().any(|paths| !paths.is_empty())
            || request.r#type.starts_with(urn::PROVIDER_PREFIX)
            || identity::has_identity(&request.r#type);
        (is_final && needs_guard, keeps)
    };
    if is_final {
        let mut options = wire::options_of(request);
        let (parent, type_token, custom) = (&*request.parent, &*request.r#type, request.custom);
        let resource =
            Final { urn: &urn, parent, type_token, custom, read: None, options: &mut options, inputs, about };
        Box::pin(guard(shared, resource)).await?;
        wire::set_options(request, options);
    }
    Ok(keeps.then(|| urn.into()))
}

/// Call this with a complete request, but for its `properties`. The engine runs no transform on a read.
pub(in crate::runtime) async fn before_read(
    shared: &Shared,
    request: &proto::ReadResourceRequest,
    inputs: &mut Properties,
    about: About<'_>,
) -> Result<()> {
    let urn = &shared.settings.urn(&request.parent, &request.r#type, &request.name);
    let options =
        &mut proto::TransformResourceOptions { provider: request.provider.clone(), ..Default::default() };
    let (parent, type_token, read) = (&*request.parent, &*request.r#type, Some(&*request.id));
    guard(shared, Final { urn, parent, type_token, custom: true, read, options, inputs, about }).await
}

/// Call this with the answer to each transform.
pub(in crate::runtime) async fn after_transform(
    shared: &Shared,
    request: &proto::TransformRequest,
    response: &mut proto::TransformResponse,
    about: About<'_>,
) -> Result<()> {
    let parents = match parents::find(shared, request).await? {
        Parent::Known(parent) => return guard_transformed(shared, request, &parent, response, about).await,
        Parent::OneOf(parents) => parents,
    };
    moves::check_without_parent(shared, request, about).await?;
    // `objects` would take the resource for several. It checks it when the run ends.
    let inputs = &mut wire::decode(response.properties.as_deref().unwrap_or_default())?;
    if let Some(parent) = parents.first() {
        let urn = shared.settings.urn(parent, &request.r#type, &request.name);
        paths::leave_to_engine(&mut shared.lock().lineages, &urn, request);
    }
    for (at, parent) in parents.iter().enumerate() {
        let (type_token, custom, options) =
            (&*request.r#type, request.custom, response.options.get_or_insert_default());
        let urn = &shared.settings.urn(parent, type_token, &request.name);
        let mut resource = Final { urn, parent, type_token, custom, read: None, options, inputs, about };
        note_aliases(shared, &resource).await?;
        if at == 0 {
            paths::apply_to_unidentified(shared, &mut resource).await?;
        }
        keep::apply(shared, &mut resource).await?;
    }
    Ok(())
}

async fn guard_transformed(
    shared: &Shared,
    request: &proto::TransformRequest,
    parent: &str,
    response: &mut proto::TransformResponse,
    about: About<'_>,
) -> Result<()> {
    let urn = &shared.settings.urn(parent, &request.r#type, &request.name);
    {
        let lineages = &mut shared.lock().lineages;
        let parent = lineages.get(parent);
        paths::leave_to_engine(lineages, urn, request);
        let lineage = lineages.by_urn.entry(urn.clone()).or_insert(Lineage {
            child_transforms: parent.child_transforms,
            stack_transforms: parent.stack_transforms,
            awaited_transforms: parent.child_transforms + parent.stack_transforms,
            migrates: parent.migrates,
            is_remote_child: true,
            ..Lineage::default()
        });
        // The engine may call more than were counted: a late stack transform, or all of them again when a remote
        // component's plugin registers it. The guard then runs again.
        lineage.awaited_transforms = lineage.awaited_transforms.saturating_sub(1);
        if lineage.awaited_transforms > 0 {
            return Ok(());
        }
    }
    let given = wire::decode(response.properties.as_deref().unwrap_or_default())?;
    let (inputs, options) = (&mut given.clone(), response.options.get_or_insert_default());
    let (type_token, custom) = (&*request.r#type, request.custom);
    guard(shared, Final { urn, parent, type_token, custom, read: None, options, inputs, about }).await?;
    if *inputs != given {
        response.properties = Some(encode(inputs)?);
    }
    Ok(())
}

async fn guard(shared: &Shared, mut resource: Final<'_>) -> Result<()> {
    moves::apply(shared, &mut resource).await?;
    note_aliases(shared, &resource).await?;
    paths::apply(shared, &mut resource).await?;
    keep::apply(shared, &mut resource).await?;
    objects::check(shared, &resource).await
}

async fn note_aliases(shared: &Shared, resource: &Final<'_>) -> Result<()> {
    {
        let lineages = &mut shared.lock().lineages;
        if resource.options.aliases.is_empty() && !lineages.get(resource.parent).has_aliases {
            return Ok(());
        }
        lineages.edit(resource.urn).has_aliases = true;
        let (urn, parent) = (resource.urn.to_owned(), resource.parent.to_owned());
        lineages.aliased.push(OwnAliases { urn, parent, aliases: resource.options.aliases.clone() });
    }
    // Once the engine has saved a rename, an export no longer shows which alias the children inherit.
    if shared.views.is_wanted.load(Relaxed) {
        shared.existing().await?;
    }
    Ok(())
}
