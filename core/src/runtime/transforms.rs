//! Answers the engine's calls of transforms: the program's own, and the one that applies rules to a remote
//! component's children.

use std::collections::HashSet;
use std::sync::Arc;

use super::declaration::{Declaration, Position};
use super::events::{Answer, Callback, CallbackContext, DescribedOptions, InvokeArgs, ResourceArgs, Ticket};
use super::handle::Runtime;
use super::references::References;
use super::report::About;
use super::rewrites::{OptionsFrom, Rewrites};
use super::serialize::{Form, encode};
use super::shared::Shared;
use super::state::OpenTransform;
use crate::checks::{self, CheckedResource, Origin, PathSource};
use crate::diagnostic::Diagnostic;
use crate::input::{Fields, Input, ResourceId};
use crate::options::{CallbackId, ResourceOptions, Spec};
use crate::trace::RewriteCause;
use crate::urn::Urn;
use crate::value::{Properties, Value};
use crate::wire::{self, Context, proto};
use crate::{Code, Result};

/// The options that the engine has no place for in a transform's result.
const NOT_CARRIED: [&str; 6] =
    ["descendants", "id", "urn", "env_var_mappings", "transforms", "state_migrations"];

/// Those of the named options that aren't empty.
pub(super) fn described<const N: usize>(options: [(&str, &str); N]) -> DescribedOptions {
    let set = options.into_iter().filter(|(_, text)| !text.is_empty());
    set.filter_map(|(name, text)| Some((Spec::find(name)?, text.into()))).collect()
}

/// Waits for the resources that a transform's options refer to.
async fn follow(mut references: References, options: &mut ResourceOptions) -> Result<References> {
    // The engine keeps the parent, and it may be the very resource that is being transformed.
    options.parent = None;
    references.require(options)?;
    references.follow(options).await?;
    Ok(references)
}

/// Names the resource of a request in messages. The engine doesn't say where it was made.
pub(super) fn resource_of(request: &proto::TransformRequest) -> Declaration {
    Declaration { type_token: request.r#type.clone(), name: request.name.clone(), ..Declaration::default() }
}

/// What a transform returned, once it has been checked.
struct Checked {
    inputs: Fields,
    options: Option<ResourceOptions>,
    warnings: Vec<Diagnostic>,
    position: Option<Position>,
    rewrites: Option<Box<Rewrites>>,
}

impl Runtime {
    /// The resource that a [`Callback::Transform`] holds up until it is answered, for a [`Wait`](super::Wait). There
    /// is none for the child of a remote component.
    pub fn transformed_resource(&self, ticket: Ticket) -> Option<ResourceId> {
        self.shared().ok()?.lock().transformed_resource(ticket)
    }
}

pub(super) async fn transform(
    shared: &Arc<Shared>,
    function: CallbackId,
    request: proto::TransformRequest,
) -> Result<proto::TransformResponse> {
    let proto::TransformRequest { parent, r#type: type_token, name, .. } = &request;
    let open = OpenTransform {
        parent: parent.clone(),
        type_token: type_token.clone(),
        name: name.clone(),
        awaits: None,
    };
    let ticket = shared.lock().work.ticket();
    shared.lock().open_transforms.insert(ticket, open);
    let response = run_transform(shared, ticket, function, request).await;
    shared.lock().open_transforms.remove(&ticket);
    response
}

async fn run_transform(
    shared: &Arc<Shared>,
    ticket: Ticket,
    function: CallbackId,
    request: proto::TransformRequest,
) -> Result<proto::TransformResponse> {
    let (old, resource) = (request.options.clone().unwrap_or_default(), resource_of(&request));
    let args = ResourceArgs {
        type_token: request.r#type.clone(),
        name: request.name.clone(),
        custom: request.custom,
        inputs: shared.receive(&request.properties)?,
        options: [described([("parent", &request.parent)]), wire::describe_options(&old)].concat(),
        transforms: Vec::new(),
    };
    let (owner, properties, parent) = (shared.clone(), request.properties.clone(), request.parent.clone());
    let checked =
        shared.ask_binding_then(ticket, Callback::Transform(function, args), move |answer, context| {
            let Answer::Transformed { inputs, options } = answer else { return Ok(None) };
            let checked = check(&owner, function, &request, inputs, options, context);
            checked.map(Some).map_err(|error| error.of(resource_of(&request)))
        });
    let Some(Checked { inputs, options, warnings, position, rewrites }) = checked.await? else {
        return Ok(proto::TransformResponse { properties, options: Some(old) });
    };
    shared.report(About::new(&resource, position.as_ref()), warnings).await?;
    if let Some(rewrites) = rewrites {
        rewrites.send(shared, parent, &resource.type_token, &resource.name).await?;
    }
    let options = match options {
        Some(mut options) => {
            let references = follow(References::for_transform(shared, ticket).await?, &mut options).await?;
            let plugin_checksums = old.plugin_checksums;
            proto::TransformResourceOptions {
                plugin_checksums,
                ..wire::transform_options(&options, &references)
            }
        }
        None => old,
    };
    let serialized =
        References::for_transform(shared, ticket).await?.serialize(inputs, Form::OutputValues).await?;
    let leak = Vec::from_iter(shared.leaked_secret("", &serialized.properties));
    shared.report(About::new(&resource, position.as_ref()), leak).await?;
    Ok(proto::TransformResponse { properties: Some(encode(&serialized.properties)?), options: Some(options) })
}

/// Translates and checks the paths that a transform added. Earlier paths are left as they are.
fn check(
    shared: &Shared,
    function: CallbackId,
    request: &proto::TransformRequest,
    inputs: Fields,
    options: Option<Fields>,
    CallbackContext { schema, position }: CallbackContext<'_>,
) -> Result<Checked> {
    let Some(fields) = options else {
        return Ok(Checked { inputs, options: None, warnings: Vec::new(), position, rewrites: None });
    };
    let dialect = &shared.settings.dialect;
    let mut rewrites = Rewrites::start(shared, &fields, OptionsFrom::Transform);
    let (mut options, mut diagnostics, own) = {
        let state = &mut *shared.lock();
        let (options, mut diagnostics) = state.resources.parse_options(fields, dialect)?;
        let mut is = |id, type_token: &str, name: &str| {
            state.resources.identity(id).is_ok_and(|it| it.type_token == type_token && it.name == name)
        };
        let old_parent = Urn::parse(&request.parent);
        if options
            .parent
            .is_some_and(|new| old_parent.is_some_and(|old| !is(new, old.type_token(), old.name)))
        {
            diagnostics.push(Diagnostic::new(
                Code::IneffectiveOption,
                "the option parent is changed, which a transform can't do; set it where the resource is made",
            ));
        }
        let owner = state.lifecycles.transform_owners.get(&function);
        let own = owner.is_some_and(|owner| is(*owner, &request.r#type, &request.name));
        (options, diagnostics, own)
    };
    diagnostics.extend(options.in_use().filter(|spec| NOT_CARRIED.contains(&spec.snake)).map(|spec| {
        let name = spec.name(dialect);
        let text = format!(
            "the option {name} is set, which a transform can't do; set it where the resource is made"
        );
        Diagnostic::new(Code::IneffectiveOption, text)
    }));
    let origin = Origin::function("transform", position.as_ref(), own);
    let mut warnings = Vec::from_iter(diagnostics.into_iter().map(|diagnostic| origin.blame(diagnostic)));
    if request.custom {
        let earlier = earlier_paths(request);
        let source = |option: &str, text: &str| {
            if earlier.contains(&(option, text)) { PathSource::Earlier } else { PathSource::Added(&origin) }
        };
        let subject = CheckedResource::new(&request.r#type, &inputs, schema, dialect);
        warnings.extend(checks::prepare_paths(&mut options, source, &[], &subject, &shared.rule_usage)?);
    } else {
        // A component's transforms also run on the component itself, so paths set on it are meant for its children.
        checks::repair_paths(&mut options);
    }
    rewrites.iter_mut().for_each(|it| it.after(&options, RewriteCause::Added));
    Ok(Checked { inputs, options: Some(options), warnings, position, rewrites })
}

fn earlier_paths(request: &proto::TransformRequest) -> HashSet<(&str, &str)> {
    let lists = request.options.iter().flat_map(|old| {
        [
            ("ignore_changes", &old.ignore_changes),
            ("replace_on_changes", &old.replace_on_changes),
            ("hide_diffs", &old.hide_diff),
            ("additional_secret_outputs", &old.additional_secret_outputs),
        ]
    });
    lists.flat_map(|(option, texts)| texts.iter().map(move |text| (option, text.as_str()))).collect()
}

pub(super) async fn transform_invoke(
    shared: &Arc<Shared>,
    function: CallbackId,
    request: proto::TransformInvokeRequest,
) -> Result<proto::TransformInvokeResponse> {
    let mut sent = request.options.unwrap_or_default();
    let options = described([
        ("provider", &sent.provider),
        ("version", &sent.version),
        ("pluginDownloadURL", &sent.plugin_download_url),
    ]);
    let args = InvokeArgs { token: request.token, args: shared.receive(&request.args)?, options };
    let Answer::Transformed { inputs, options } =
        shared.ask_binding(Callback::InvokeTransform(function, args)).await?
    else {
        return Ok(proto::TransformInvokeResponse { args: request.args, options: Some(sent) });
    };
    if let Some(fields) = options {
        let (mut options, _) = shared.lock().resources.parse_options(fields, &shared.settings.dialect)?;
        let references = follow(References::new(shared, None).await?, &mut options).await?;
        sent.provider = references.provider_reference(options.provider);
        sent.version = options.version.unwrap_or_default();
        sent.plugin_download_url = options.plugin_download_url.unwrap_or_default();
    }
    Ok(proto::TransformInvokeResponse {
        args: Some(shared.encode_answer(inputs).await?),
        options: Some(sent),
    })
}

/// Applies the program's rules to a child of a remote component.
pub(super) async fn give_to_descendant(
    shared: &Arc<Shared>,
    remote: ResourceId,
    request: proto::TransformRequest,
) -> Result<proto::TransformResponse> {
    let (mut sent, resource) = (request.options.clone().unwrap_or_default(), resource_of(&request));
    let (rules, offers_types) = {
        let state = &mut *shared.lock();
        let remote = state.resources.identity(remote)?;
        let key = (request.parent.clone(), request.r#type.clone(), request.name.clone());
        let reached = request.custom && !state.lifecycles.has_rules_already.contains(&key);
        let rules = remote.descendants.iter().rev().chain(state.lifecycles.rules_above(&remote));
        (
            shared.rule_usage.matching(rules.filter(|_| reached), &request.r#type),
            state.lifecycles.offers_types,
        )
    };
    if rules.is_empty() {
        return Ok(proto::TransformResponse { properties: request.properties, options: Some(sent) });
    }

    let mut options = ResourceOptions {
        ignore_changes: sent.ignore_changes,
        replace_on_changes: sent.replace_on_changes,
        delete_before_replace: sent.delete_before_replace,
        protect: sent.protect,
        retain_on_delete: sent.retain_on_delete,
        ..Default::default()
    };
    let inputs = as_inputs(wire::decode(request.properties.as_deref().unwrap_or_default())?);
    let (owner, type_token) = (shared.clone(), request.r#type.clone());
    let settle = move |_, context: CallbackContext<'_>| {
        let subject = CheckedResource::new(&type_token, &inputs, context.schema, &owner.settings.dialect);
        let warnings = checks::prepare_paths(
            &mut options,
            |_, _| PathSource::Earlier,
            &rules,
            &subject,
            &owner.rule_usage,
        )?;
        Ok((options, warnings))
    };
    let settled = if offers_types {
        let ticket = shared.lock().work.ticket();
        shared
            .ask_binding_then(
                ticket,
                Callback::Types { type_token: request.r#type, version: sent.version.clone() },
                settle,
            )
            .await
    } else {
        settle(Answer::Done, CallbackContext::default())
    };
    let (options, warnings) = settled.map_err(|error| error.of(&resource))?;
    shared.report(About::new(&resource, None), warnings).await?;
    (sent.ignore_changes, sent.replace_on_changes) = (options.ignore_changes, options.replace_on_changes);
    sent.delete_before_replace = options.delete_before_replace;
    (sent.protect, sent.retain_on_delete) = (options.protect, options.retain_on_delete);
    Ok(proto::TransformResponse { properties: request.properties, options: Some(sent) })
}

/// The keys, kinds and strings of some values, without anything inside a secret.
fn as_inputs(properties: Properties) -> Fields {
    fn outline(value: Value) -> Input {
        match value {
            Value::Null => Input::Null,
            Value::Bool(_) | Value::Number(_) => Input::Bool(true),
            Value::String(text) => Input::String(text),
            Value::List(items) => Input::List(items.into_iter().map(outline).collect()),
            Value::Map(fields) => Input::Map(as_inputs(fields)),
            _ => Input::Unknown,
        }
    }
    properties.into_iter().map(|(key, value)| (key, outline(value))).collect()
}
