//! The requests that register, read and fetch a resource, and what their answers mean.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::Arc;

use super::declaration::{Position, ResourceKind};
use super::endpoint::Role;
use super::gateway::Lane;
use super::pending_trace::PendingTrace;
use super::references::References;
use super::registered::Registered;
use super::resources::Identity;
use super::rewrites::Rewrites;
use super::serialize::encode;
use super::shared::Shared;
use crate::diagnostic::Diagnostic;
use crate::feature::Feature;
use crate::input::{Fields, Input, ResourceId};
use crate::options::ResourceOptions;
use crate::value::{Properties, UNKNOWN, Value};
use crate::wire::proto::register_resource_request::PropertyDependencies;
use crate::wire::{self, Context, proto};
use crate::{Code, Error, Result, urn};

/// A request that is built, and its response. Most of a large program waits in this form, so it holds only the
/// encoded request.
pub(super) type PendingResponse = Pin<Box<dyn Future<Output = Result<Registered>> + Send>>;

/// One resource on its way to the engine.
pub(super) struct Pending {
    pub id: ResourceId,
    pub identity: Arc<Identity>,
    pub options: ResourceOptions,
    pub package_ref: String,
    pub inputs: Fields,
    pub warnings: Vec<Diagnostic>,
    pub trace: Option<Box<PendingTrace>>,
    pub rewrites: Option<Box<Rewrites>>,
}

impl Pending {
    /// The request, without its inputs. `sources` has the resources that each input comes from.
    pub fn to_register(
        &self,
        references: &References,
        sources: BTreeMap<String, Vec<ResourceId>>,
    ) -> Result<proto::RegisterResourceRequest> {
        let (shared, identity) = (&references.shared, &self.identity);
        let dependencies = |(name, sources): (_, Vec<_>)| {
            (name, PropertyDependencies { urns: references.urns_of(&sources) })
        };
        let source_position = identity.position.as_ref().and_then(Position::to_wire);
        // The engine shows the first frame as the place where a failed resource was declared.
        let stack_trace = source_position
            .clone()
            .map(|pc| proto::StackTrace { frames: vec![proto::StackFrame { pc: Some(pc) }] });
        let mut request = proto::RegisterResourceRequest {
            r#type: identity.type_token.clone(),
            name: identity.name.clone(),
            parent: references.parent(),
            custom: identity.kind == ResourceKind::Custom,
            remote: identity.kind == ResourceKind::Remote,
            property_dependencies: sources.into_iter().map(dependencies).collect(),
            package_ref: self.package_ref.clone(),
            source_position,
            stack_trace,
            accept_secrets: true,
            accept_resources: shared.environment.accept_resources,
            supports_partial_values: true,
            supports_result_reporting: true,
            alias_specs: references.dialect().aliases_name_parent || !self.options.aliases.is_empty(),
            ..Default::default()
        };
        // Only the engine sees the children of a remote component, so it takes a transform to reach them.
        let ruled = request.remote && {
            let has_moves = shared.moves()?.is_some();
            let state = shared.lock();
            !identity.descendants.is_empty()
                || state.lifecycles.rules_above(identity).next().is_some()
                || !state.config.keep.is_empty()
                || shared.instructions.as_ref().is_some_and(|it| !it.keep.is_empty())
                || has_moves
        };
        if ruled {
            references.require_feature(
                Feature::Transforms,
                "descendants, lifecycle rules, moves or ferrule:keep over a remote component",
            )?;
        }
        if identity.under_remote && request.custom {
            let key = (request.parent.clone(), request.r#type.clone(), request.name.clone());
            shared.lock().lifecycles.has_rules_already.insert(key);
        }
        if ruled || !self.options.transforms.is_empty() || !self.options.state_migrations.is_empty() {
            shared.start_callback_server()?;
        }
        wire::fill_request(&mut request, &self.options, references);
        request.transforms.extend(ruled.then(|| shared.endpoint.callback(Role::Descendants, self.id.0)));
        Ok(request)
    }

    /// The request for a read, without its inputs.
    pub fn to_read(&self, references: &References, id: Input) -> Result<proto::ReadResourceRequest> {
        let (shared, identity, options) = (&references.shared, &self.identity, &self.options);
        if identity.kind != ResourceKind::Custom {
            return Err(Error::new(Code::InvalidUse, "only a custom resource can be read by its id"));
        }
        Ok(proto::ReadResourceRequest {
            id: if let Input::String(id) = id { id } else { UNKNOWN.to_owned() },
            r#type: identity.type_token.clone(),
            name: identity.name.clone(),
            parent: references.parent(),
            properties: None,
            dependencies: references.dependencies(),
            provider: references.provider_reference(options.provider),
            version: options.version.clone().unwrap_or_default(),
            plugin_download_url: options.plugin_download_url.clone().unwrap_or_default(),
            additional_secret_outputs: options.additional_secret_outputs.clone(),
            accept_secrets: true,
            accept_resources: shared.environment.accept_resources,
            source_position: identity.position.as_ref().and_then(Position::to_wire),
            package_ref: self.package_ref.clone(),
        })
    }
}

pub(super) fn register(
    shared: &Shared,
    mut request: proto::RegisterResourceRequest,
    inputs: &Properties,
) -> Result<PendingResponse> {
    let (object, custom) = (encode(inputs)?, request.custom);
    request.object = Some(object.clone());
    let is_root = request.r#type == urn::STACK_TYPE;
    let answer = shared.gateway.send(if is_root { Lane::Root } else { Lane::Registration }, request);
    Ok(Box::pin(async move { conclude(answer.await?, &object, custom) }))
}

pub(super) fn read(
    shared: &Shared,
    mut request: proto::ReadResourceRequest,
    inputs: &Properties,
) -> Result<PendingResponse> {
    let (properties, id) = (encode(inputs)?, request.id.clone());
    request.properties = Some(properties.clone());
    let (needs_engine, dry_run) = (shared.settings.dialect.read_id_needs_engine, shared.settings.dry_run);
    let answer = shared.gateway.send(Lane::Registration, request);
    Ok(Box::pin(async move {
        let response = answer.await?;
        let id = if needs_engine && (dry_run || !response.id.is_empty()) { &response.id } else { &id };
        if response.result != proto::Result::Success as i32 {
            return Ok(Registered::failed(&response.urn, id));
        }
        Ok(Registered {
            unknown: response.unknown,
            ..Registered::new(&response.urn, id, &properties, response.properties)?
        })
    }))
}

/// Reads the answer to a registration whose inputs were `object`.
fn conclude(response: proto::RegisterResourceResponse, object: &[u8], custom: bool) -> Result<Registered> {
    let sources = response.property_dependencies.into_iter().filter(|(_, list)| !list.urns.is_empty());
    let sources = sources.map(|(name, list)| (name, list.urns)).collect();
    if response.result != proto::Result::Success as i32 {
        return Ok(Registered { sources, ..Registered::failed(&response.urn, &response.id) });
    }
    Ok(Registered {
        unknown: response.unknown && custom,
        sources,
        ..Registered::new(&response.urn, &response.id, object, response.object)?
    })
}

/// The token of the engine's own function that returns a registered resource.
pub const GET_RESOURCE: &str = "pulumi:pulumi:getResource";

pub(super) async fn fetch(shared: Arc<Shared>, urn: String, inputs: Properties) -> Result<Registered> {
    if urn::Urn::parse(&urn).is_none() {
        return Err(Error::new(Code::InvalidValue, format_args!("`{urn}` is not a URN")));
    }
    let request = proto::ResourceInvokeRequest {
        tok: GET_RESOURCE.to_owned(),
        args: Some(wire::encode(&Properties::from([("urn".to_owned(), urn.as_str().into())]))),
        accept_resources: shared.environment.accept_resources,
        ..Default::default()
    };
    let response = shared.gateway.send(Lane::Call, request).await?;
    no_failures(&response.failures)?;
    let mut found = wire::decode(&response.r#return.unwrap_or_default())?;
    let outputs = match found.remove("state") {
        Some(Value::Map(state)) => Some(wire::encode(&state)),
        _ => None,
    };
    let text = |name| found.get(name).and_then(Value::as_str);
    Registered::new(text("urn").unwrap_or(&urn), text("id").unwrap_or(""), &wire::encode(&inputs), outputs)
}

pub(super) fn no_failures(failures: &[proto::CheckFailure]) -> Result<()> {
    let reasons: Vec<_> =
        failures.iter().map(|failure| format!("{} ({})", failure.reason, failure.property)).collect();
    if reasons.is_empty() { Ok(()) } else { Err(Error::quoting(Code::EngineError, reasons.join("; "))) }
}
