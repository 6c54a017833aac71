//! The handle through which a binding declares resources, reads their outputs and collects events.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::oneshot;

use super::declaration::Declaration;
use super::events::{Answer, CallbackContext, Event, Resolved, Ticket};
use super::registered::Registered;
use super::settings::{Config, Settings};
use super::shared::Shared;
use super::state::Phase;
use crate::input::ResourceId;
use crate::{Code, Error, Result, identity, urn, wire};

/// One run of a program. Dropping it ends the I/O thread and abandons whatever is in flight.
pub struct Runtime {
    pub(super) shared: Arc<Shared>,
    pub(super) process: u32,
    pub(super) stop: Option<oneshot::Sender<()>>,
}

impl Runtime {
    /// The shared state, unless this is a forked child: it has no I/O thread, and the lock may be held for ever.
    pub(super) fn shared(&self) -> Result<&Arc<Shared>> {
        if self.process == std::process::id() {
            return Ok(&self.shared);
        }
        Err(Error::new(
            Code::InvalidUse,
            "Ferrule can't be used after a fork; make resources in the program's own process",
        ))
    }

    /// The settings that this run was started with.
    pub fn settings(&self) -> &Settings {
        &self.shared.settings
    }

    /// Replaces the configuration after the start, as unit tests do.
    pub fn configure(&self, config: &BTreeMap<String, String>) -> Result<()> {
        self.shared()?.lock().config = Config::read(config, &self.settings().project)?;
        Ok(())
    }

    /// Adds a resource to the run, and works out what it inherits. The run can't succeed until it is registered. The
    /// root stack resource becomes the default parent.
    pub fn declare(&self, declaration: Declaration) -> Result<ResourceId> {
        let shared = self.shared().map_err(|error| error.of(&declaration))?;
        if identity::has_identity(&declaration.type_token) && shared.checks_objects() {
            shared.want_existing();
            *shared.lock().lineages.unchecked.entry(declaration.type_token.clone()).or_default() += 1;
        }
        let state = &mut *shared.lock();
        if state.phase != Phase::Running {
            let error =
                Error::new(Code::InvalidUse, "it was made after the program had finished").of(&declaration);
            state.fail(&error);
            return Err(error);
        }
        state.work.progress += 1;
        state.resources.declare(declaration, state.turn, &shared.settings.dialect)
    }

    /// Adds a resource that the engine has referred to by URN, and that this program did not declare.
    pub fn adopt(&self, urn: &str) -> Result<ResourceId> {
        Ok(self.shared()?.lock().resources.adopt(urn, None))
    }

    /// Adds a provider that the engine has referred to as `<urn>::<id>`.
    pub fn adopt_provider(&self, reference: &str) -> Result<ResourceId> {
        let malformed =
            || Error::new(Code::InvalidValue, format_args!("`{reference}` is not a provider reference"));
        let (urn, id) = urn::split_provider_reference(reference).ok_or_else(malformed)?;
        Ok(self.shared()?.lock().resources.adopt(urn, Some(id)))
    }

    /// The provider that a child of this resource would get for a type or function token.
    pub fn provider_for(&self, resource: ResourceId, token: &str) -> Result<Option<ResourceId>> {
        let identity = self.shared()?.lock().resources.identity(resource)?;
        Ok(urn::package_of(token).and_then(|package| identity.provider_for(package)))
    }

    /// All the providers that a child of this resource would inherit, by package.
    pub fn providers(&self, resource: ResourceId) -> Result<BTreeMap<String, ResourceId>> {
        let identity = self.shared()?.lock().resources.identity(resource)?;
        Ok(identity.providers.as_deref().cloned().unwrap_or_default())
    }

    /// The `protect` option of a resource, its own or inherited.
    pub fn protect(&self, resource: ResourceId) -> Result<Option<bool>> {
        Ok(self.shared()?.lock().resources.identity(resource)?.protect)
    }

    /// Says that a component that was declared as initializing has made its children.
    pub fn initialized(&self, component: ResourceId) -> Result<()> {
        self.shared()?.lock().initialized(component);
        Ok(())
    }

    /// Fails a resource that the binding can't register, along with its dependents and the run. Returns the failure,
    /// which names the resource and the user's line.
    pub fn fail(&self, resource: ResourceId, reason: &str) -> Result<Error> {
        let mut state = self.shared()?.lock();
        let error = Error::quoting(Code::ProgramError, reason).of(state.resources.identity(resource)?);
        state.settle(resource, Err(error.clone()));
        Ok(error)
    }

    /// Says that the program has yielded to its event loop, and that every registration that was ready has been
    /// passed on. Until then a component may get more children, so no request that depends on a component is sent.
    pub fn end_turn(&self) {
        if let Ok(shared) = self.shared() {
            let state = &mut *shared.lock();
            state.turn += 1;
            state.work.wake(std::mem::take(&mut state.turn_waiters));
        }
    }

    /// Whether the registration of a resource has succeeded or failed. If not, an [`Event::Settled`] follows when it
    /// has.
    pub fn watch(&self, resource: ResourceId) -> Result<bool> {
        let mut state = self.shared()?.lock();
        let record = state.resources.get(resource)?;
        record.watched = true;
        Ok(record.outcome.is_some())
    }

    fn registered(&self, resource: ResourceId) -> Result<Arc<Registered>> {
        let outcome = self.shared()?.lock().resources.get(resource)?.outcome.clone();
        outcome.unwrap_or_else(|| Err(Error::new(Code::InvalidUse, "the resource has not settled yet")))
    }

    /// A settled resource's URN, or its failure.
    pub fn urn(&self, resource: ResourceId) -> Result<String> {
        Ok(self.registered(resource)?.urn.clone())
    }

    /// A settled resource's id, or its failure. None means unknown.
    pub fn id(&self, resource: ResourceId) -> Result<Option<String>> {
        Ok(self.registered(resource)?.id.clone())
    }

    /// One output of a settled resource, by its wire name, or the resource's failure.
    pub fn output(&self, resource: ResourceId, name: &str) -> Result<Resolved> {
        self.shared.output(&*self.registered(resource)?, name)
    }

    /// The wire names of a resource's outputs, and of the inputs for which the engine returned no output.
    pub fn output_names(&self, resource: ResourceId) -> Result<Vec<String>> {
        let resource = self.registered(resource)?;
        let mut fields = wire::decode(&resource.inputs_without_output)?;
        fields.append(&mut wire::decode(&resource.outputs)?);
        Ok(fields.into_keys().collect())
    }

    /// Takes the events that are waiting.
    pub fn drain(&self) -> Vec<Event> {
        self.shared().map(|shared| std::mem::take(&mut shared.lock().work.events)).unwrap_or_default()
    }

    /// Whether the I/O thread has work or events left. If so, it will wake the binding.
    pub fn busy(&self) -> bool {
        self.shared().is_ok_and(|shared| {
            let state = shared.lock();
            state.work.active > 0 || !state.work.events.is_empty()
        })
    }

    /// Under mocks, blocks until the I/O thread is idle or waits for a mock. That is brief, since mocks do no I/O,
    /// and it lets a binding finish a program without returning to its event loop.
    pub fn catch_up(&self) {
        let Some(shared) = self.shared().ok().filter(|shared| shared.mocked) else { return };
        loop {
            let mut state = shared.lock();
            if state.work.active <= state.answers.len() {
                return;
            }
            state.work.blocked_threads.push(std::thread::current());
            drop(state);
            std::thread::park();
        }
    }

    /// Answers an [`Event::Callback`], with the types and the source position that are needed to check the answer.
    pub fn answer(&self, ticket: Ticket, answer: Answer, context: CallbackContext<'_>) -> Result<()> {
        let receiver = self.shared()?.lock().answers.remove(&ticket);
        if let Some(receive) = receiver {
            receive(answer, context);
        }
        Ok(())
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        match self.shared() {
            Ok(shared) => shared.lock().work.wake_binding = None,
            Err(_) => std::mem::forget((self.stop.take(), self.shared.clone())),
        }
    }
}
