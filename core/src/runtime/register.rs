//! Registers a declared resource: checks it, waits for its dependencies, and builds its request.

use std::sync::Arc;

use super::declaration::ResourceKind;
use super::events::{Resolved, Ticket};
use super::gateway::Lane;
use super::guard;
use super::handle::Runtime;
use super::references::References;
use super::registered::{Plugin, Registered};
use super::report::About;
use super::requests::{self, Pending, PendingResponse, fetch};
use super::resources::Identity;
use super::rewrites::{OptionsFrom, Rewrites};
use super::serialize::{Form, Serialized, encode};
use super::shared::Shared;
use crate::checks::{self, Schema, kubernetes};
use crate::diagnostic::Diagnostic;
use crate::feature::Feature;
use crate::input::{Fields, Input, ResourceId};
use crate::options::{ResourceOptions, spelled};
use crate::trace::RewriteCause;
use crate::wire::{Context, proto};
use crate::{Code, Error, Result, urn};

/// A declared resource's inputs and options, with every output in them resolved.
#[derive(Clone, Debug, Default)]
pub struct Registration {
    /// Its inputs, in wire spelling.
    pub inputs: Fields,
    /// Its options, in the dialect's spelling. Those of the [`Declaration`](super::Declaration) may be left out.
    pub options: Fields,
    /// The reference of its parameterized package, or empty.
    pub package_ref: String,
}

impl Runtime {
    /// Sends a declared resource: reads it if it has the `id` option, fetches it if it has `urn`, and registers it
    /// otherwise. `schema` describes its inputs, if the binding has types for them. Any failure, this call's included,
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
                return Err(Error::new(Code::InvalidUse, "it was registered twice").within(&record.identity));
            }
            // A diagnostic may have failed it since it was declared.
            if let Some(Err(error)) = &record.outcome {
                return Err(error.clone());
            }
            record.identity.clone()
        };
        let pending = Pending::new(shared, id, identity.clone(), registration, schema)
            .map_err(|error| error.of(&identity))
            .inspect_err(|error| shared.lock().settle(id, Err(error.clone())))?;
        shared.spawn(pending.run(shared.clone()), move |state, outcome| state.settle(id, outcome));
        Ok(())
    }

    /// Waits for the resources in `depends_on`, since the official SDKs read the inputs only after that. Returns no
    /// ticket if there is nothing to wait for. A wrong value is reported later, by [`register`](Self::register).
    pub fn await_dependencies(&self, id: ResourceId, depends_on: Input) -> Result<Option<Ticket>> {
        let shared = self.shared()?.clone();
        let dialect = &shared.settings.dialect;
        let fields = vec![(spelled("depends_on", dialect).to_owned(), depends_on)];
        let Ok((mut options, _)) = ResourceOptions::parse(fields, dialect) else { return Ok(None) };
        let is_open = |id: &ResourceId| {
            let mut state = shared.lock();
            let record = state.resources.get(*id);
            record.is_ok_and(|it| it.outcome.is_none() || it.identity.kind == ResourceKind::Component)
        };
        Ok(options.depends_on.iter().any(is_open).then(|| {
            shared.clone().command(async move {
                References::new(&shared, Some(id)).await?.follow(&mut options).await?;
                Ok(Resolved::known(None))
            })
        }))
    }

    /// Sends the outputs of a component or of the stack.
    pub fn register_outputs(&self, id: ResourceId, outputs: Fields) -> Result<Ticket> {
        let shared = self.shared()?.clone();
        let identity = shared.lock().resources.identity(id)?;
        Ok(shared.clone().essential(async move {
            let urn = shared.registered(None, id).await?.urn.clone();
            let send = async {
                let mut serialized =
                    References::new(&shared, None).await?.serialize(outputs, Form::Plain).await?;
                serialized.warnings.extend(shared.leaked_secret("", &serialized.properties));
                shared.report(About::new(&identity, identity.position.as_ref()), serialized.warnings).await?;
                let outputs = Some(encode(&serialized.properties)?);
                shared
                    .gateway
                    .send(Lane::Registration, proto::RegisterResourceOutputsRequest { urn, outputs })
                    .await
            };
            send.await.map_err(|error| error.of(format_args!("the outputs of {identity}")))
        }))
    }
}

impl Pending {
    /// Does the work that reads the resource's types, which only the program's thread can do.
    fn new(
        shared: &Shared,
        id: ResourceId,
        identity: Arc<Identity>,
        registration: Registration,
        schema: Option<&dyn Schema>,
    ) -> Result<Box<Self>> {
        let dialect = &shared.settings.dialect;
        let Registration { mut inputs, mut options, package_ref } = registration;
        let mut trace = shared.lock().resources.get(id)?.trace.take();
        trace.iter_mut().for_each(|it| it.read(&mut inputs, &mut options));
        let mut rewrites = Rewrites::start(shared, &options, OptionsFrom::Constructor);
        let (mut options, mut warnings) = shared.lock().resources.parse_options(options, dialect)?;
        if dialect.drops_id_and_urn {
            inputs.retain(|(name, _)| name != "id" && name != "urn");
        }
        if identity.kind != ResourceKind::Custom && !dialect.components_import {
            options.import_ = None;
        }
        if !package_ref.is_empty() {
            (options.version, options.plugin_download_url) = (None, None);
        }
        options.provider = match shared.base_provider(&package_ref, &identity) {
            Some(base_provider) => base_provider,
            None => {
                warnings.extend(shared.lock().resources.wrong_provider(&identity)?);
                identity.provider
            }
        };
        (options.parent, options.protect) =
            (identity.parent, identity.protect.filter(|_| identity.sets_protect));
        options.providers = identity.sent_providers.clone();
        warnings.extend(shared.prepare_lifecycle_options(id, &identity, &mut options, &inputs, schema)?);
        // A rule wins over the parent's `protect`.
        options.protect = options.protect.or(identity.protect);
        rewrites.iter_mut().for_each(|it| it.after(&options, RewriteCause::Added));
        Ok(Box::new(Self { id, identity, options, package_ref, inputs, warnings, trace, rewrites }))
    }

    async fn run(self: Box<Self>, shared: Arc<Shared>) -> Result<Registered> {
        let identity = self.identity.clone();
        let outcome = async {
            let (response, plugin) = Box::pin(self.prepare(shared)).await?;
            Ok(Registered { plugin, ..response.await? })
        };
        outcome.await.map_err(|error: Error| error.of(&identity))
    }

    /// Waits for every resource that the request refers to, and builds the request.
    async fn prepare(mut self: Box<Self>, shared: Arc<Shared>) -> Result<(PendingResponse, Plugin)> {
        let mut references = References::new(&shared, Some(self.id)).await?;
        let form = if self.identity.kind == ResourceKind::Remote {
            Form::OutputValues
        } else {
            Form::WithDependencies
        };
        let response: PendingResponse = if let Some(urn) = self.options.urn.take() {
            let inputs = references.serialize(std::mem::take(&mut self.inputs), Form::Plain).await?;
            Box::pin(fetch(shared, urn, inputs.properties))
        } else {
            references.require(&self.options)?;
            references.follow(&mut self.options).await?;
            let mut inputs = references.serialize(std::mem::take(&mut self.inputs), form).await?;
            self.check(&references, &mut inputs).await?;
            if let Some(trace) = self.trace.take() {
                Box::pin(trace.send(&references, &self.identity)).await?;
            }
            if let Some(mut rewrites) = self.rewrites.take() {
                rewrites.after(&self.options, RewriteCause::Annotation);
                let Identity { type_token, name, .. } = &*self.identity;
                Box::pin(rewrites.send(&shared, references.parent(), type_token, name)).await?;
            }
            Box::pin(self.send(references, inputs)).await?
        };
        let ResourceOptions { version, plugin_download_url, .. } = self.options;
        let (version, download_url) = (version.unwrap_or_default(), plugin_download_url.unwrap_or_default());
        Ok((response, Plugin { version, download_url }))
    }

    /// Passes the request through the guard, and queues it.
    async fn send(&mut self, references: References, inputs: Serialized) -> Result<PendingResponse> {
        let (id, Serialized { mut properties, sources, .. }) = (self.options.id.take(), inputs);
        let (shared, about) =
            (references.shared.clone(), About::new(&self.identity, self.identity.position.as_ref()));
        if let Some(id) = id {
            let request = self.to_read(&references, id)?;
            guard::before_read(&shared, &request, &mut properties, about).await?;
            return requests::read(&shared, request, &properties);
        }
        let mut request = self.to_register(&references, sources)?;
        let watched = guard::before_register(&shared, &mut request, &mut properties, about).await?;
        if request.r#type == urn::STACK_TYPE {
            request.state_migrations.splice(..0, shared.state_callback(references.features)?);
            if !references.features.has(Feature::StateMigrations) {
                Box::pin(guard::explain_in_advance(&shared)).await;
            }
        }
        let response = requests::register(&shared, request, &properties)?;
        let Some(urn) = watched else { return Ok(response) };
        Ok(Box::pin(async move {
            let outcome = response.await;
            Box::pin(guard::explain_outcome(&shared, &urn, &outcome)).await.and(outcome)
        }))
    }

    /// Reports every diagnostic about the resource, before anything is sent.
    async fn check(&mut self, references: &References, inputs: &mut Serialized) -> Result<()> {
        let (shared, identity) = (&references.shared, &self.identity);
        let mut warnings = std::mem::take(&mut self.warnings);
        warnings.append(&mut inputs.warnings);
        warnings.extend(shared.leaked_secret(&identity.name, &inputs.properties));
        if checks::holds_output_text(&identity.name) {
            warnings
                .push(Diagnostic::new(Code::OutputAsText, format!("its name {}", checks::OUTPUT_AS_TEXT)));
        }
        if identity.kind == ResourceKind::Custom && kubernetes::applies_to(&identity.type_token) {
            let configured = match self.options.provider.and_then(|provider| references.get(provider)) {
                Some(provider) => provider.field("enableServerSideApply").as_ref().and_then(kubernetes::flag),
                None => shared.lock().config.server_side_apply,
            };
            let client_side = configured.or(shared.environment.server_side_apply) == Some(false);
            let object = kubernetes::Object {
                type_token: &identity.type_token,
                inputs: &inputs.properties,
                client_side,
            };
            warnings.extend(object.check(&mut self.options, references.dialect()));
        }
        if identity.kind != ResourceKind::Custom
            && shared.lock().resources.get(self.id)?.unused_options.is_some()
        {
            shared.turn_ended(identity.turn).await;
            warnings.splice(
                ..0,
                shared.lock().resources.get(self.id)?.unused_options_warning(references.dialect()),
            );
        }
        shared.report(About::new(identity, identity.position.as_ref()), warnings).await
    }
}

impl References {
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
}
