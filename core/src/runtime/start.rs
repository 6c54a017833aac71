//! Starts a run and its I/O thread.

use std::sync::{Arc, Mutex};

use tokio::sync::{Semaphore, oneshot};

use super::endpoint::Endpoint;
use super::gateway::Gateway;
use super::handle::Runtime;
use super::mocks::Mocks;
use super::pacing::InFlight;
use super::settings::{Backend, Config, Environment, Settings};
use super::setup::negotiate;
use super::shared::Shared;
use super::state::State;
use super::views::Views;
use crate::checks::RuleUsage;
use crate::command::Instructions;
use crate::monitor::Monitor;
use crate::{Code, Error, Result, config, switch};

/// Enough stack for the deepest value that is allowed, in a debug build too.
const IO_STACK_BYTES: usize = 16 << 20;

impl Runtime {
    /// Starts the I/O thread. It calls `wake` when events are waiting and the binding hasn't been told yet. `wake` must
    /// return at once, without calling the runtime; it is never called after the runtime is dropped.
    pub fn start(mut settings: Settings, backend: Backend, wake: impl Fn() + Send + 'static) -> Result<Self> {
        let failed = |error| Error::new(Code::Internal, format_args!("can't start the I/O thread: {error}"));
        settings.config =
            settings.config.into_iter().map(|(key, text)| (config::plain_key(&key), text)).collect();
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
            Backend::Simulator(address) => Some(Arc::new(crate::grpc::Client::offline(&address)?)),
            Backend::Embedded(monitor) => Some(monitor),
            Backend::Mocks => None,
        };
        let mut state =
            State { config: Config::read(&settings.config, &settings.project)?, ..State::default() };
        state.work.wake_binding = Some(Box::new(wake));
        // A mock may wait for another resource, so mocks have no limit.
        let limit = if monitor.is_some() { settings.in_flight() } else { Semaphore::MAX_PERMITS };
        let shared = Arc::new_cyclic(|shared| Shared {
            environment: Environment::read(),
            instructions: Instructions::read(&settings.project, &settings.stack, settings.dry_run),
            views: Views::default(),
            mocked: monitor.is_none(),
            default_wait_limit,
            io: io.handle().clone(),
            gateway: Gateway::new(
                monitor.unwrap_or_else(|| Arc::new(Mocks::new(shared.clone()))),
                limit,
                in_flight,
            ),
            endpoint: Endpoint::new(),
            log_queue: tokio::sync::Mutex::default(),
            rule_usage: RuleUsage::default(),
            state: Mutex::new(state),
            settings,
        });
        shared.spawn(negotiate(shared.clone()), |state, result| {
            result.err().iter().for_each(|e| state.fail(e))
        });
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::Builder::new().name("ferrule-io".to_owned()).stack_size(IO_STACK_BYTES);
        thread.spawn(move || io.block_on(stopped)).map_err(failed)?;
        let runtime = Self { shared, process: std::process::id(), stop: Some(stop) };
        if let Some(diagnostic) =
            std::env::var(switch::VARIABLE).ok().and_then(|value| switch::diagnostic(&value))
        {
            runtime.report(diagnostic, None, None)?;
        }
        Ok(runtime)
    }
}
