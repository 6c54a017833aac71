//! Provider functions and resource methods.

use std::sync::Arc;

use super::declaration::{Position, ResourceKind};
use super::events::{Resolved, Ticket};
use super::gateway::Lane;
use super::handle::Runtime;
use super::references::{References, sorted_urns};
use super::report::About;
use super::requests::no_failures;
use super::serialize::{Form, encode};
use super::shared::Shared;
use crate::feature::Feature;
use crate::input::{Fields, Input, ResourceId};
use crate::options::ResourceOptions;
use crate::value::{UNKNOWN, Value};
use crate::wire::proto::resource_call_request::ArgumentDependencies;
use crate::wire::{self, Context, proto};
use crate::{Result, urn};

/// A call of a provider's function or of a resource's method.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The function's token.
    pub token: String,
    /// Its arguments, in wire spelling.
    pub args: Fields,
    /// Any of `parent`, `provider`, `version`, `pluginDownloadURL` and `dependsOn`, as for a registration.
    pub options: Fields,
    /// The reference of its parameterized package, or empty.
    pub package_ref: String,
    /// Whether the result is an output. Then it is held back, as unknown, while a dependency is not yet created.
    pub as_output: bool,
    /// Where the user calls it.
    pub position: Option<Position>,
}

impl Runtime {
    /// Invokes a provider's function. With unknown arguments nothing is sent, and the result is unknown.
    pub fn invoke(&self, call: Invocation) -> Result<Ticket> {
        let shared = self.shared()?;
        let subject = format!("invoke of {} failed", call.token);
        let task = invoke(shared.clone(), call);
        Ok(shared.command(async move { task.await.map_err(|error| error.of(subject)) }))
    }

    /// Calls a method of `receiver`, through the plugin that serves that resource.
    pub fn call(&self, call: Invocation, receiver: Option<ResourceId>) -> Result<Ticket> {
        let shared = self.shared()?;
        let subject = format!("call of {} failed", call.token);
        let task = call_method(shared.clone(), call, receiver);
        Ok(shared.command(async move { task.await.map_err(|error| error.of(subject)) }))
    }

    /// Asks whether something with the `id` option exists. The token is its type, and the arguments are its state.
    pub fn exists(&self, mut call: Invocation) -> Result<Ticket> {
        let shared = self.shared()?.clone();
        Ok(shared.clone().command(async move {
            let (mut references, options) = call.prepare(&shared).await?;
            let state = references.serialize(call.args, Form::Plain).await?.properties;
            let is_absent = state.is_empty() && references.dialect().null_is_absent;
            let request = proto::ExistsResourceRequest {
                r#type: call.token,
                id: if let Some(Input::String(id)) = options.id { id } else { UNKNOWN.to_owned() },
                parent: references.parent(),
                properties: (!is_absent).then(|| encode(&state)).transpose()?,
                provider: references.provider_reference(options.provider),
                version: options.version.unwrap_or_default(),
                plugin_download_url: options.plugin_download_url.unwrap_or_default(),
                package_ref: call.package_ref,
            };
            let response = shared.gateway.send(Lane::Call, request).await?;
            Ok(Resolved { known: !response.unknown, ..Resolved::known(Some(response.exists.into())) })
        }))
    }
}

impl Invocation {
    /// Chooses the provider and waits for what the options name.
    async fn prepare(&mut self, shared: &Arc<Shared>) -> Result<(References, ResourceOptions)> {
        // Programs pass a resource's options to an invoke, so other names are normal here.
        let (mut options, _) = shared
            .lock()
            .resources
            .parse_options(std::mem::take(&mut self.options), &shared.settings.dialect)?;
        // Except in Node, an `exists` request goes to the provider that a new resource would get.
        let like_a_resource = options.id.is_some() && !shared.settings.dialect.provider_always_wins;
        if options.id.is_none() || like_a_resource {
            let state = &mut *shared.lock();
            let base = state.base_packages.get(&self.package_ref).map(String::as_str);
            let package = base.or(urn::package_of(&self.token));
            if like_a_resource {
                let given =
                    options.provider.map(|provider| state.resources.package_of(provider)).transpose()?;
                let listed = package.and_then(|package| options.providers.get(package).copied());
                options.provider = options.provider.filter(|_| given.as_deref() == package).or(listed);
            }
            if let (None, Some(parent)) = (options.provider, options.parent) {
                let parent = state.resources.identity(parent)?;
                options.provider = package.and_then(|package| parent.provider_for(package));
            }
        }
        if !self.package_ref.is_empty() {
            (options.version, options.plugin_download_url) = (None, None);
        }
        let mut awaited = ResourceOptions {
            // A component's constructor may invoke before the component itself can be registered.
            parent: options.parent.filter(|_| options.id.is_some()),
            provider: options.provider,
            depends_on: options.depends_on.clone(),
            ..Default::default()
        };
        let mut references = References::new(shared, None).await?;
        references.follow(&mut awaited).await?;
        Ok((references, options))
    }
}

async fn invoke(shared: Arc<Shared>, mut call: Invocation) -> Result<Resolved> {
    let (mut references, options) = call.prepare(&shared).await?;
    let serialized = references
        .serialize(call.args, if call.as_output { Form::WithDependencies } else { Form::Plain })
        .await?;
    shared
        .report(About::new(&format!("invoke of {}", call.token), call.position.as_ref()), serialized.warnings)
        .await?;
    let mut args = serialized.properties;
    let engine_waits = references.features.has(Feature::InvokeDependsOn);
    if args.values().any(Value::contains_unknown)
        || (references.dialect().invokes_need_ids && args.values().any(lacks_an_id))
        || (call.as_output && !engine_waits && references.awaits_creation())
    {
        return Ok(Resolved::default());
    }
    let is_offline = shared.gateway.monitor.is_offline();
    let marked = is_offline.then(|| args.clone());
    let secret_args = args.values_mut().fold(false, |found, arg| arg.reveal() | found);
    if let Some(marked) = marked.filter(|_| secret_args) {
        shared.gateway.send(Lane::Call, super::trace::secrets_in(&marked)).await?;
    }
    let version = options.version.unwrap_or_default();
    let nothing_if_empty =
        references.dialect().null_is_absent && returns_nothing_if_empty(&call.token, &version);
    let request = proto::ResourceInvokeRequest {
        tok: call.token,
        args: Some(encode(&args)?),
        provider: references.provider_reference(options.provider),
        version,
        accept_resources: shared.environment.accept_resources,
        plugin_download_url: options.plugin_download_url.unwrap_or_default(),
        package_ref: call.package_ref,
        depends_on: if call.as_output && engine_waits { references.dependencies() } else { Vec::new() },
        source_position: call.position.filter(|_| is_offline).and_then(|it| it.to_wire()),
    };
    let response = shared.gateway.send(Lane::Call, request).await?;
    no_failures(&response.failures)?;
    let mut dependencies =
        Vec::from_iter(options.depends_on.into_iter().chain(serialized.sources.into_values().flatten()));
    dependencies.sort_unstable();
    dependencies.dedup();
    if response.unknown {
        return Ok(Resolved { dependencies, ..Resolved::default() });
    }
    let returned = response.r#return.or_else(|| references.dialect().null_is_absent.then(Default::default));
    let mut result = returned_by(&shared, returned.filter(|bytes| !(nothing_if_empty && bytes.is_empty())))?;
    result.secret |= secret_args;
    Ok(Resolved { dependencies, ..result })
}

async fn call_method(
    shared: Arc<Shared>,
    call: Invocation,
    receiver: Option<ResourceId>,
) -> Result<Resolved> {
    let mut references = References::new(&shared, None).await?;
    let mut request =
        proto::ResourceCallRequest { tok: call.token, package_ref: call.package_ref, ..Default::default() };
    if let Some(receiver) = receiver {
        let registered = shared.registered(None, receiver).await?;
        if request.package_ref.is_empty() {
            request.version.clone_from(&registered.plugin.version);
            request.plugin_download_url.clone_from(&registered.plugin.download_url);
        }
        let identity = shared.lock().resources.identity(receiver)?;
        let package =
            identity.provider.map(|provider| shared.lock().resources.package_of(provider)).transpose()?;
        if let Some(provider) =
            identity.provider.filter(|_| package.as_deref() == urn::package_of(&identity.type_token))
        {
            references.refer_to(provider).await?;
            request.provider = references.provider_reference(Some(provider));
        }
    }
    let serialized = references.serialize(call.args, Form::OutputValues).await?;
    shared
        .report(About::new(&format!("call of {}", request.tok), call.position.as_ref()), serialized.warnings)
        .await?;
    for (name, sources) in serialized.sources {
        for source in &sources {
            references.refer_to(*source).await?;
        }
        let urns = sorted_urns(sources.iter().filter_map(|source| references.get(*source)));
        request.arg_dependencies.insert(name, ArgumentDependencies { urns });
    }
    request.args = Some(encode(&serialized.properties)?);
    let response = shared.gateway.send(Lane::Call, request).await?;
    no_failures(&response.failures)?;
    let returned =
        response.r#return.filter(|bytes| !(references.dialect().null_is_absent && bytes.is_empty()));
    let mut result = returned_by(&shared, returned)?;
    let urns = response.return_dependencies.values().flat_map(|list| &list.urns);
    result.dependencies = urns.map(|urn| shared.lock().resources.adopt(urn, None)).collect();
    Ok(result)
}

fn lacks_an_id(value: &Value) -> bool {
    match value.peel().0 {
        Value::Resource(to) => to.id == Some(Value::Unknown),
        Value::List(items) => items.iter().any(lacks_an_id),
        Value::Map(fields) => fields.values().any(lacks_an_id),
        _ => false,
    }
}

fn returned_by(shared: &Shared, returned: Option<bytes::Bytes>) -> Result<Resolved> {
    let Some(bytes) = returned else { return Ok(Resolved::known(None)) };
    Ok(shared.resolve(Value::from_fields(wire::decode(&bytes)?)))
}

/// Old Python packages for Kubernetes expect `None` from these functions when the provider is not configured.
fn returns_nothing_if_empty(token: &str, version: &str) -> bool {
    matches!(token, "kubernetes:yaml:decode" | "kubernetes:helm:template" | "kubernetes:kustomize:directory")
        && !semver::Version::parse(version).is_ok_and(|version| version > semver::Version::new(4, 5, 4))
}

impl References {
    /// Whether a custom resource among the dependencies has no id yet. Those known only by URN never have one.
    fn awaits_creation(&self) -> bool {
        self.dependency_ids().any(|id| {
            let declared = |record: &mut super::resources::Record| {
                record.identity.kind == ResourceKind::Custom && !record.adopted
            };
            self.get(id).is_some_and(|r| r.id.is_none())
                && self.shared.lock().resources.get(id).is_ok_and(declared)
        })
    }
}
