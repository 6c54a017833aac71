//! Tells an offline monitor where a resource's inputs come from.

use super::gateway::Lane;
use super::handle::Runtime;
use super::pending_trace::PendingTrace;
use super::references::References;
use super::resources::Identity;
use crate::Result;
use crate::input::ResourceId;
use crate::trace::{Trace, TraceRequest};
use crate::value::{Properties, Value};
use crate::wire::{self, Context};

impl Runtime {
    /// Whether the simulator or the recorder answers this run. A binding then calls [`trace`](Self::trace) for each
    /// resource, and wraps each output that is passed on without `apply` in
    /// [`Input::Direct`](crate::input::Input::Direct).
    pub fn is_offline(&self) -> bool {
        self.shared.gateway.monitor.is_offline()
    }

    /// Sends a trace with a declared resource's request. If the resource was declared inside `apply` callbacks,
    /// `within` lists the resources whose outputs those callbacks received.
    pub fn trace(&self, resource: ResourceId, within: Vec<ResourceId>) -> Result<()> {
        self.shared()?.lock().resources.get(resource)?.trace =
            Some(Box::new(PendingTrace { within, ..PendingTrace::default() }));
        Ok(())
    }

    /// Says that the program has read this configuration value with a secret getter, which makes it a secret even if
    /// the stack doesn't store it as one.
    pub fn read_as_secret(&self, text: String) -> Result<()> {
        let shared = self.shared()?;
        if self.is_offline() {
            let values = Properties::from([(String::new(), Value::secret(text.into()))]);
            shared.essential(shared.gateway.send(Lane::Call, secrets_in(&values)));
        }
        Ok(())
    }

    /// Says that the program has read, as a plain value, the placeholder for an encrypted configuration value.
    pub fn read_placeholder(&self, key: &str) -> Result<()> {
        let shared = self.shared()?;
        if self.is_offline() {
            shared.essential(shared.gateway.send(Lane::Call, request(&Trace::Placeholder(key.to_owned()))));
        }
        Ok(())
    }
}

pub(super) fn secrets_in(values: &Properties) -> TraceRequest {
    request(&Trace::Secrets(wire::encode(values).into()))
}

pub(super) fn request(trace: &Trace) -> TraceRequest {
    TraceRequest { json: serde_json::to_string(trace).unwrap_or_default() }
}

impl PendingTrace {
    /// Call this after every resource that this one refers to is registered, and before its own request.
    pub async fn send(self: Box<Self>, references: &References, identity: &Identity) -> Result<()> {
        let shared = &references.shared;
        let urn =
            |id| Some(shared.lock().resources.get(id).ok()?.outcome.as_ref()?.as_ref().ok()?.urn.clone());
        let origin = |(id, name)| Some((urn(id)?, name));
        let trace = Trace::Resource {
            parent: references.parent(),
            type_token: identity.type_token.clone(),
            name: identity.name.clone(),
            places: self.places.into_iter().map(|(place, it)| (place, it.and_then(origin))).collect(),
            templates: self.templates.into_iter().map(|(place, it)| (place, it.resolve(urn))).collect(),
            within: self.within.into_iter().filter_map(urn).collect(),
        };
        shared.gateway.send(Lane::Registration, request(&trace)).await
    }
}
