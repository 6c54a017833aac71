//! Registers, reads and fetches resources.

use std::sync::Arc;

use super::Runtime;
use super::callbacks::Role;
use super::events::Ticket;
use super::invoke::no_failures;
use super::links::Links;
use super::lower::{Form, Lowered};
use super::outputs::Registered;
use super::resources::{Identity, Position, ResourceKind};
use super::shared::Shared;
use crate::checks::{self, Lifecycle, Schema, Warning, kubernetes};
use crate::feature::Feature;
use crate::input::{Fields, Input, MAX_MESSAGE_BYTES, Refusal, ResourceId};
use crate::options::ResourceOptions;
use crate::value::{Properties, UNKNOWN, Value};
use crate::wire::proto::register_resource_request::PropertyDependencies;
use crate::wire::{self, Context, proto};
use crate::{Error, ErrorKind, Result, urn};

/// The rest of a declared resource, with every output in it resolved.
#[derive(Clone, Debug, Default)]
pub struct Registration {
    /// Its inputs, in wire spelling.
    pub inputs: Fields,
    /// Its options, in the dialect's spelling. Those of the [`Declaration`](super::Declaration) may be left out.
    pub options: Fields,
    /// The reference of its parameterized package, or empty.
    pub package_ref: String,
}

/// One resource on its way to the engine.
struct Pending {
    id: ResourceId,
    identity: Arc<Identity>,
    inputs: Fields,
    options: ResourceOptions,
    package_ref: String,
    warnings: Vec<Warning>,
}

impl Runtime {
    /// Sends a declared resource: reads it if it has the `id` option, fetches it if it has `urn`, and registers it
    /// otherwise. `schema` describes its inputs, if the host has types for them. Any failure, this call's included,
    /// fails the resource and the run.
    pub fn register(
        &self,
        id: ResourceId,
        registration: Registration,
        schema: Option<&dyn Schema>,
    ) -> Result<()> {
        let shared = self.shared()?;
        let identity = {
            let mut state = shared.lock();
            let record = state.resources.get(id)?;
            if std::mem::replace(&mut record.submitted, true) {
                return Err(Error::new(ErrorKind::Usage, "it was registered twice").within(&record.identity));
            }
            record.identity.clone()
        };
        let pending = Pending::new(shared, id, identity.clone(), registration, schema)
            .map_err(|error| error.of(&identity))
            .inspect_err(|error| shared.lock().settle(id, Err(error.clone())))?;
        shared.spawn(pending.run(shared.clone()), move |state, outcome| state.settle(id, outcome));
        Ok(())
    }

    /// Sends the outputs of a component or of the stack.
    pub fn register_outputs(&self, id: ResourceId, outputs: Fields) -> Result<Ticket> {
        let shared = self.shared()?.clone();
        let identity = shared.lock().resources.identity(id)?;
        Ok(shared.clone().essential(async move {
            let urn = shared.registered(None, id).await?.urn.clone();
            let send = async {
                let lowered = Links::new(&shared, None).await?.lower(outputs, Form::Plain).await?;
                shared.warn(&identity, identity.position.as_ref(), lowered.warnings).await?;
                let outputs = Some(encode(&lowered.properties)?);
                shared
                    .send(&shared.registrations, proto::RegisterResourceOutputsRequest { urn, outputs })
                    .await
            };
            send.await.map_err(|error| error.of(format_args!("the outputs of {identity}")))
        }))
    }
}

impl Pending {
    /// Does the work that needs the host's types, and so the host's thread.
    fn new(
        shared: &Shared,
        id: ResourceId,
        identity: Arc<Identity>,
        registration: Registration,
        schema: Option<&dyn Schema>,
    ) -> Result<Self> {
        let dialect = &shared.settings.dialect;
        let Registration { mut inputs, options, package_ref } = registration;
        let (mut options, remarks) = ResourceOptions::parse(options, dialect)?;
        let mut warnings = Vec::from_iter(remarks.into_iter().map(Warning::new));
        if dialect.drops_id_and_urn {
            inputs.retain(|(name, _)| name != "id" && name != "urn");
        }
        if identity.kind != ResourceKind::Custom && !dialect.components_import {
            options.import_ = None;
        }
        if !package_ref.is_empty() {
            (options.version, options.plugin_download_url) = (None, None);
        }
        options.provider = shared.base_provider(&package_ref, &identity).unwrap_or(identity.provider);
        (options.parent, options.protect) = (identity.parent, identity.protect);
        options.providers = identity.sent_providers.clone();
        shared.note_lifecycle(id, &identity, &options)?;

        if identity.kind == ResourceKind::Component {
            checks::repair_paths(&mut options);
        } else {
            let inherits = identity.kind == ResourceKind::Custom;
            let rules =
                identity.inherited_rules().filter(|rule| inherits && rule.matches(&identity.type_token));
            warnings.extend(checks::check_paths(&mut options, rules, &inputs, schema, dialect));
        }
        warnings.extend(checks::check_rules(&identity.descendants, dialect));
        Ok(Self { id, identity, inputs, options, package_ref, warnings })
    }

    async fn run(mut self, shared: Arc<Shared>) -> Result<Registered> {
        let identity = self.identity.clone();
        let outcome = self.send(&shared).await;
        outcome.map_err(|error| error.of(&identity))
    }

    async fn send(&mut self, shared: &Arc<Shared>) -> Result<Registered> {
        let mut links = Links::new(shared, Some(self.id)).await?;
        let form = if self.identity.kind == ResourceKind::Remote { Form::Whole } else { Form::Depending };
        let mut registered = if let Some(urn) = self.options.urn.take() {
            let inputs = links.lower(std::mem::take(&mut self.inputs), Form::Plain).await?;
            Box::pin(fetch(shared, urn, &inputs.properties)).await?
        } else {
            links.require(&self.options)?;
            links.follow(&mut self.options).await?;
            let mut inputs = links.lower(std::mem::take(&mut self.inputs), form).await?;
            self.check(&links, &mut inputs).await?;
            match self.options.id.take() {
                Some(id) => Box::pin(self.read(links, inputs, id)).await?,
                None => Box::pin(self.register(links, inputs)).await?,
            }
        };
        registered.version = self.options.version.take().unwrap_or_default();
        registered.plugin_download_url = self.options.plugin_download_url.take().unwrap_or_default();
        Ok(registered)
    }

    /// Gives every warning about the resource, before anything is sent.
    async fn check(&mut self, links: &Links, inputs: &mut Lowered) -> Result<()> {
        let (shared, identity) = (&links.shared, &self.identity);
        let mut warnings = std::mem::take(&mut self.warnings);
        warnings.append(&mut inputs.warnings);
        if identity.kind == ResourceKind::Custom && kubernetes::applies_to(&identity.type_token) {
            let configured = match self.options.provider.and_then(|provider| links.get(provider)) {
                Some(provider) => provider.field("enableServerSideApply").as_ref().and_then(kubernetes::flag),
                None => shared.lock().switches.server_side_apply,
            };
            let client_side = configured.or(shared.environment.server_side_apply) == Some(false);
            let object = kubernetes::Object {
                type_token: &identity.type_token,
                inputs: &inputs.properties,
                client_side,
            };
            warnings.extend(object.check(&mut self.options, links.dialect()));
        }
        if identity.kind == ResourceKind::Component && Lifecycle::of(&self.options).is_some() {
            shared.turn_ended(identity.turn).await;
            let idle = shared.lock().resources.get(self.id)?.idle_options.take();
            warnings.extend(idle.map(|options| options.reaches_no_child(links.dialect())));
        }
        shared.warn(identity, identity.position.as_ref(), warnings).await
    }

    async fn register(&self, links: Links, inputs: Lowered) -> Result<Registered> {
        let (shared, identity) = (links.shared.clone(), &self.identity);
        let object = encode(&inputs.properties)?;
        let dependencies =
            |(name, sources): (_, Vec<_>)| (name, PropertyDependencies { urns: links.urns_of(&sources) });
        let mut request = proto::RegisterResourceRequest {
            r#type: identity.type_token.clone(),
            name: identity.name.clone(),
            parent: links.parent(),
            custom: identity.kind == ResourceKind::Custom,
            remote: identity.kind == ResourceKind::Remote,
            object: Some(object.clone()),
            property_dependencies: inputs.sources.into_iter().map(dependencies).collect(),
            package_ref: self.package_ref.clone(),
            source_position: identity.position.as_ref().and_then(Position::to_wire),
            accept_secrets: true,
            accept_resources: shared.environment.accept_resources,
            supports_partial_values: true,
            supports_result_reporting: true,
            alias_specs: links.dialect().aliases_name_parent || !self.options.aliases.is_empty(),
            ..Default::default()
        };
        // Only the engine sees the children of a remote component, so it takes a transform to reach them.
        let ruled = request.remote && (identity.ruled_by.is_some() || !identity.descendants.is_empty());
        if ruled {
            links.require_feature(Feature::Transforms, "the option descendants over a remote component")?;
        }
        if ruled || !self.options.transforms.is_empty() || !self.options.state_migrations.is_empty() {
            shared.start_callback_server()?;
        }
        wire::fill_request(&mut request, &self.options, &links);
        request.transforms.extend(ruled.then(|| shared.callback(Role::Descendants, self.id.0)));
        drop((links, inputs.properties));

        let response = shared.send(&shared.registrations, request).await?;
        succeeded(response.result)?;
        let sources = response.property_dependencies.into_iter().filter(|(_, list)| !list.urns.is_empty());
        Ok(Registered {
            unknown: response.unknown && identity.kind == ResourceKind::Custom,
            sources: sources.map(|(name, list)| (name, list.urns)).collect(),
            ..Registered::new(&response.urn, &response.id, &object, response.object)?
        })
    }

    async fn read(&self, links: Links, inputs: Lowered, id: Input) -> Result<Registered> {
        let (shared, identity, options) = (&links.shared, &self.identity, &self.options);
        if identity.kind != ResourceKind::Custom {
            return Err(Error::new(ErrorKind::Usage, "only a custom resource can be read by its id"));
        }
        let id = if let Input::String(id) = id { id } else { UNKNOWN.to_owned() };
        let properties = encode(&inputs.properties)?;
        let request = proto::ReadResourceRequest {
            id: id.clone(),
            r#type: identity.type_token.clone(),
            name: identity.name.clone(),
            parent: links.parent(),
            properties: Some(properties.clone()),
            dependencies: links.dependencies(),
            provider: options.provider.map(|provider| links.provider_reference(provider)).unwrap_or_default(),
            version: options.version.clone().unwrap_or_default(),
            plugin_download_url: options.plugin_download_url.clone().unwrap_or_default(),
            additional_secret_outputs: options.additional_secret_outputs.clone(),
            accept_secrets: true,
            accept_resources: shared.environment.accept_resources,
            source_position: identity.position.as_ref().and_then(Position::to_wire),
            package_ref: self.package_ref.clone(),
        };
        let response = shared.send(&shared.registrations, request).await?;
        succeeded(response.result)?;
        let from_engine =
            links.dialect().read_id_needs_engine && (shared.settings.dry_run || !response.id.is_empty());
        let id = if from_engine { &response.id } else { &id };
        Ok(Registered {
            unknown: response.unknown,
            ..Registered::new(&response.urn, id, &properties, response.properties)?
        })
    }
}

/// The token of the engine's own function that returns a registered resource.
pub const GET_RESOURCE: &str = "pulumi:pulumi:getResource";

async fn fetch(shared: &Shared, urn: String, inputs: &Properties) -> Result<Registered> {
    if urn::Urn::parse(&urn).is_none() {
        return Err(Error::new(ErrorKind::Value, format_args!("`{urn}` is not a URN")));
    }
    let request = proto::ResourceInvokeRequest {
        tok: GET_RESOURCE.to_owned(),
        args: Some(wire::encode(&Properties::from([("urn".to_owned(), urn.as_str().into())]))),
        accept_resources: shared.environment.accept_resources,
        ..Default::default()
    };
    let response = shared.send(&shared.invokes, request).await?;
    no_failures(&response.failures)?;
    let mut found = wire::decode(&response.r#return.unwrap_or_default())?;
    let outputs = match found.remove("state") {
        Some(Value::Map(state)) => Some(wire::encode(&state)),
        _ => None,
    };
    let text = |name| found.get(name).and_then(Value::as_str);
    Registered::new(text("urn").unwrap_or(&urn), text("id").unwrap_or(""), &wire::encode(inputs), outputs)
}

/// Under `--continue-on-error` the engine reports a failed or skipped step in a response that is otherwise normal.
fn succeeded(result: i32) -> Result<()> {
    if result == proto::Result::Success as i32 {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Engine,
        "the engine failed or skipped it, so nothing that depends on it was sent",
    ))
}

/// Encodes a request's values, within the limit on messages.
pub(super) fn encode(properties: &Properties) -> Result<bytes::Bytes> {
    let bytes = wire::encode(properties);
    if bytes.len() > MAX_MESSAGE_BYTES {
        Err(Error::new(ErrorKind::Value, Refusal::TooBig))
    } else {
        Ok(bytes)
    }
}

impl Links {
    /// Refuses the options that the engine would silently drop.
    pub fn require(&self, options: &ResourceOptions) -> Result<()> {
        for (spec, feature) in options.in_use().filter_map(|spec| Some((spec, spec.needs?))) {
            let names_no_hook = options.hooks.iter().flat_map(|hooks| &hooks.0).all(Vec::is_empty);
            if !(spec.snake == "hooks" && names_no_hook) {
                self.require_feature(feature, format_args!("the option {}", spec.name(self.dialect())))?;
            }
        }
        Ok(())
    }

    pub fn require_feature(&self, feature: Feature, user: impl std::fmt::Display) -> Result<()> {
        super::setup::require(self.features, feature, user)
    }
}

impl Shared {
    /// For a resource of an extension package, the provider of the package that it extends.
    pub fn base_provider(&self, package_ref: &str, identity: &Identity) -> Option<Option<ResourceId>> {
        let base = Some(package_ref)
            .filter(|r| !r.is_empty())
            .and_then(|r| self.lock().base_packages.get(r).cloned())?;
        Some(identity.provider_for(&base).filter(|_| identity.kind != ResourceKind::Component))
    }

    /// Keeps track of whether a local component passes its lifecycle options on to a child.
    fn note_lifecycle(&self, id: ResourceId, identity: &Identity, options: &ResourceOptions) -> Result<()> {
        let resources = &mut self.lock().resources;
        if let Some(parent) = identity.parent {
            resources.get(parent)?.idle_options.take_if(|idle| idle.is_part_of(options));
        }
        if identity.kind == ResourceKind::Component {
            resources.get(id)?.idle_options = Lifecycle::of(options).map(Box::new);
        }
        Ok(())
    }
}
