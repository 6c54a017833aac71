//! One run of a program: commands in, batches of events out.
//!
//! A binding calls [`Runtime::declare`] in each resource's constructor, and [`Runtime::register`] once the outputs
//! among its inputs have settled. One I/O thread does the rest, and never touches an object of the host. When it has
//! news it calls the host's wake function, and the host calls [`Runtime::drain`].

mod callbacks;
mod endpoint;
mod events;
mod exchange;
mod finish;
mod gateway;
mod invoke;
mod lifecycle;
mod links;
mod log;
mod lower;
mod mocks;
mod outputs;
mod pacing;
mod plain_secrets;
mod register;
mod registry;
mod report;
mod resources;
mod rewrites;
mod settings;
mod setup;
mod shared;
mod stall;
mod trace;
mod transforms;
mod waiting;
mod work;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub use events::*;
#[doc(hidden)]
pub use exchange::GET_RESOURCE;
pub use invoke::Invocation;
pub use lifecycle::Edit;
pub use log::LogMessage;
pub use register::Registration;
#[doc(hidden)]
pub use registry::{Registry, best_version};
pub use resources::{Declaration, Position, ResourceKind};
pub use settings::{Backend, MAX_IN_FLIGHT, Settings};
pub use setup::{Package, StackCallback};
use tokio::sync::{Semaphore, oneshot};
pub use waiting::{LOOK_INTERVAL, Wait};

use self::endpoint::Endpoint;
use self::finish::Phase;
use self::gateway::Gateway;
use self::outputs::Registered;
use self::pacing::InFlight;
use self::settings::{Config, Environment};
use self::shared::{Shared, State};
use crate::checks::Ledger;
use crate::input::ResourceId;
use crate::monitor::Monitor;
use crate::{Code, Error, Result, switch, urn, wire};

/// Room for the recursion over the deepest value that is allowed, in a debug build too.
const IO_STACK_BYTES: usize = 16 << 20;

/// One run of a program. Dropping it ends the I/O thread and abandons whatever is in flight.
pub struct Runtime {
    shared: Arc<Shared>,
    process: u32,
    stop: Option<oneshot::Sender<()>>,
}

impl Runtime {
    /// Starts the I/O thread. It calls `wake` when events are waiting and the host hasn't been told yet. `wake` must
    /// return at once, without calling the runtime; it is never called after the runtime is dropped.
    pub fn start(settings: Settings, backend: Backend, wake: impl Fn() + Send + 'static) -> Result<Self> {
        let failed = |error| Error::new(Code::Internal, format_args!("can't start the I/O thread: {error}"));
        let in_flight = Arc::new(InFlight::default());
        let mut io = tokio::runtime::Builder::new_current_thread();
        if matches!(backend, Backend::Engine { .. }) {
            io.on_thread_park(in_flight.clone().pacer());
        }
        let io = io.enable_all().build().map_err(failed)?;
        let default_wait_limit = backend.wait_limit();
        let monitor: Option<Arc<dyn Monitor>> = match backend {
            Backend::Engine { monitor, engine } => {
                let engine = if engine.is_empty() { &monitor } else { &engine };
                Some(Arc::new(crate::grpc::Client::new(&monitor, engine)?))
            }
            Backend::Embedded(monitor) => Some(monitor),
            Backend::Mocks => None,
        };
        let mut state =
            State { config: Config::read(&settings.config, &settings.project)?, ..State::default() };
        state.work.wake_host = Some(Box::new(wake));
        // A mock may wait for another resource, so mocks have no limit.
        let limit = if monitor.is_some() { settings.in_flight() } else { Semaphore::MAX_PERMITS };
        let shared = Arc::new_cyclic(|shared| Shared {
            environment: Environment::read(),
            mocked: monitor.is_none(),
            default_wait_limit,
            io: io.handle().clone(),
            gateway: Gateway::new(
                monitor.unwrap_or_else(|| Arc::new(mocks::Mocks::new(shared.clone()))),
                limit,
                in_flight,
            ),
            endpoint: Endpoint::new(),
            log_queue: tokio::sync::Mutex::default(),
            ledger: Ledger::default(),
            state: Mutex::new(state),
            settings,
        });
        shared.spawn(setup::negotiate(shared.clone()), |state, result| {
            result.err().iter().for_each(|e| state.fail(e))
        });
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::Builder::new().name("ferrule-io".to_owned()).stack_size(IO_STACK_BYTES);
        thread.spawn(move || io.block_on(stopped)).map_err(failed)?;
        let runtime = Self { shared, process: std::process::id(), stop: Some(stop) };
        if let Some(diagnostic) =
            std::env::var(switch::VARIABLE).ok().and_then(|value| switch::remark(&value))
        {
            runtime.report(diagnostic, None, None)?;
        }
        Ok(runtime)
    }

    /// The shared state, unless this is a forked child: it has no I/O thread, and the lock may be held for ever.
    fn shared(&self) -> Result<&Arc<Shared>> {
        if self.process == std::process::id() {
            return Ok(&self.shared);
        }
        Err(Error::new(
            Code::InvalidUse,
            "Ferrule can't be used after a fork; make resources in the program's own process",
        ))
    }

    /// The facts of this run.
    pub fn settings(&self) -> &Settings {
        &self.shared.settings
    }

    /// Takes note of configuration that was set after the start, as unit tests do.
    pub fn configure(&self, config: &BTreeMap<String, String>) -> Result<()> {
        self.shared()?.lock().config = Config::read(config, &self.settings().project)?;
        Ok(())
    }

    /// Adds a resource to the run, and works out what it inherits. The run can't succeed until it is registered.
    /// One of the stack's own type becomes the default parent.
    pub fn declare(&self, declaration: Declaration) -> Result<ResourceId> {
        let shared = self.shared().map_err(|error| error.of(&declaration))?;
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

    /// Stands for a resource that the engine has named by URN.
    pub fn adopt(&self, urn: &str) -> Result<ResourceId> {
        Ok(self.shared()?.lock().resources.adopt(urn, None))
    }

    /// Stands for a provider that the engine has named by `<urn>::<id>`.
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

    /// Fails a resource that the host can't register, along with its dependents and the run. Returns the failure,
    /// which names the resource and the user's line.
    pub fn fail(&self, resource: ResourceId, reason: &str) -> Result<Error> {
        let mut state = self.shared()?.lock();
        let error = Error::quoting(Code::ProgramError, reason).of(state.resources.identity(resource)?);
        state.settle(resource, Err(error.clone()));
        Ok(error)
    }

    /// Says that the program has yielded, and that all its registrations that were ready have been handed over.
    /// Until then a component may gain children, so nothing that depends on one is sent.
    pub fn end_turn(&self) {
        if let Ok(shared) = self.shared() {
            let state = &mut *shared.lock();
            state.turn += 1;
            state.work.wake(std::mem::take(&mut state.turn_waiters));
        }
    }

    /// Whether a resource has settled. If not, an [`Event::Settled`] will say when it does.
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

    /// The wire names of a settled resource's outputs and of the inputs that may stand in for one.
    pub fn output_names(&self, resource: ResourceId) -> Result<Vec<String>> {
        let resource = self.registered(resource)?;
        let mut fields = wire::decode(&resource.unanswered)?;
        fields.append(&mut wire::decode(&resource.outputs)?);
        Ok(fields.into_keys().collect())
    }

    /// Takes the events that are waiting.
    pub fn drain(&self) -> Vec<Event> {
        self.shared().map(|shared| std::mem::take(&mut shared.lock().work.events)).unwrap_or_default()
    }

    /// Whether anything can still happen without the host. If so, the host will be woken.
    pub fn busy(&self) -> bool {
        self.shared().is_ok_and(|shared| {
            let state = shared.lock();
            state.work.active > 0 || !state.work.events.is_empty()
        })
    }

    /// Under mocks, blocks until everything that doesn't wait for the host has been done. Mocks involve no I/O, so
    /// that is brief, and a host can finish a whole program without returning to its event loop.
    pub fn catch_up(&self) {
        let Some(shared) = self.shared().ok().filter(|shared| shared.mocked) else { return };
        loop {
            let mut state = shared.lock();
            if state.work.active <= state.answers.len() {
                return;
            }
            state.work.blocked_host.push(std::thread::current());
            drop(state);
            std::thread::park();
        }
    }

    /// Answers an [`Event::Callback`].
    pub fn answer(&self, ticket: Ticket, answer: Answer) -> Result<()> {
        self.answer_with(ticket, answer, Knowledge::default())
    }

    /// Answers an [`Event::Callback`], with what the host knows that helps to check the answer.
    pub fn answer_with(&self, ticket: Ticket, answer: Answer, knowledge: Knowledge<'_>) -> Result<()> {
        let receiver = self.shared()?.lock().answers.remove(&ticket);
        if let Some(receive) = receiver {
            receive(answer, knowledge);
        }
        Ok(())
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        match self.shared() {
            Ok(shared) => shared.lock().work.wake_host = None,
            Err(_) => std::mem::forget((self.stop.take(), self.shared.clone())),
        }
    }
}
