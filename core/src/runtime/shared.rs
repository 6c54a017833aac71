//! The state that the host's thread and the I/O thread share, and the count of work in progress.
//!
//! A task is *active* while it runs or waits for the monitor, and *parked* while it waits for a resource or for the
//! end of the host's turn. With no task active, only the host can move the run on. That is how a run that would
//! hang is told from one that is slow.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::Thread;

use tokio::runtime::Handle;
use tokio::sync::{RwLock, Semaphore, oneshot};

use super::events::{Answer, Event, Resolved, Ticket};
use super::pacing::InFlight;
use super::resources::{Position, Resources};
use super::settings::{Environment, Settings, Switches};
use crate::feature::Features;
use crate::monitor::{self, Monitor, Reply, Response, Rpc, Status};
use crate::{Error, ErrorKind, Result};

pub(super) struct Shared {
    pub settings: Settings,
    pub environment: Environment,
    pub monitor: Arc<dyn Monitor>,
    pub mocked: bool,
    pub io: Handle,
    /// Written by negotiation and by what must reach the engine before later requests. Its queue is fair.
    pub setup: RwLock<Result<Features>>,
    pub registrations: Semaphore,
    pub invokes: Semaphore,
    pub in_flight: Arc<InFlight>,
    /// Keeps log messages in order.
    pub log_queue: tokio::sync::Mutex<()>,
    pub callback_server: OnceLock<Result<String>>,
    /// Starts every callback token, so that another local process can't guess one.
    pub nonce: String,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub resources: Resources,
    pub work: Work,
    pub switches: Switches,
    pub turn: u32,
    pub turn_waiters: Waiters,
    /// The first thing that went wrong.
    pub failure: Option<Error>,
    /// Whether the engine has been told that the program is complete.
    pub finished: bool,
    pub warned: HashSet<(String, Option<Position>)>,
    pub answers: HashMap<Ticket, oneshot::Sender<Answer>>,
    /// For each extension package's reference, the package whose provider serves it.
    pub base_packages: HashMap<String, String>,
}

pub(super) type Waiters = Vec<oneshot::Sender<()>>;

#[derive(Default)]
pub(super) struct Work {
    pub active: usize,
    pub events: Vec<Event>,
    /// Taken away when the runtime is dropped, so that it is never called afterwards.
    pub wake_host: Option<Box<dyn Fn() + Send>>,
    /// The host's threads that wait for the tasks to rest or to ask it something.
    pub blocked_host: Vec<Thread>,
    pub idle_waiters: Waiters,
    tickets: u32,
}

impl Work {
    pub fn ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(self.tickets)
    }

    pub fn emit(&mut self, event: Event) {
        self.unblock_host();
        if !matches!((self.events.last(), &event), (Some(Event::Idle), Event::Idle)) {
            self.events.push(event);
            if let (1, Some(wake)) = (self.events.len(), &self.wake_host) {
                wake();
            }
        }
    }

    /// Stops counting the calling task, until `waiters` are woken.
    pub fn park(&mut self, waiters: &mut Waiters) -> oneshot::Receiver<()> {
        let (waker, woken) = oneshot::channel();
        waiters.push(waker);
        self.rest();
        woken
    }

    /// Stops counting the calling task, until no other is active.
    pub fn park_until_idle(&mut self) -> oneshot::Receiver<()> {
        let (waker, woken) = oneshot::channel();
        self.idle_waiters.push(waker);
        self.rest();
        woken
    }

    pub fn wake(&mut self, waiters: Waiters) {
        for waiter in waiters {
            self.active += usize::from(waiter.send(()).is_ok());
        }
    }

    fn unblock_host(&mut self) {
        self.blocked_host.drain(..).for_each(|thread| thread.unpark());
    }

    fn rest(&mut self) {
        self.unblock_host();
        self.active = self.active.saturating_sub(1);
        if self.active == 0 {
            let waiters = std::mem::take(&mut self.idle_waiters);
            if waiters.is_empty() { self.emit(Event::Idle) } else { self.wake(waiters) }
        }
    }
}

impl State {
    pub fn fail(&mut self, error: &Error) {
        self.failure.get_or_insert_with(|| error.clone());
    }
}

/// Counts one task for as long as it lives.
struct Active(Arc<Shared>);

impl Drop for Active {
    fn drop(&mut self) {
        self.0.lock().work.rest();
    }
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn activate(self: &Arc<Self>) -> Active {
        self.lock().work.active += 1;
        Active(self.clone())
    }

    /// Runs `task` on the I/O thread and hands its result to `end`. A panic becomes a failure of the run.
    pub fn spawn<T: Send + 'static>(
        self: &Arc<Self>,
        task: impl Future<Output = Result<T>> + Send + 'static,
        end: impl FnOnce(&mut State, Result<T>) + Send + 'static,
    ) {
        let (active, mut task) = (self.activate(), Box::pin(task));
        self.io.spawn(async move {
            let guarded = std::future::poll_fn(|context| {
                let poll = std::panic::AssertUnwindSafe(|| task.as_mut().poll(context));
                std::panic::catch_unwind(poll).unwrap_or_else(|_| {
                    Err(Error::new(ErrorKind::Internal, "Ferrule hit a bug of its own; please report it"))
                        .into()
                })
            });
            let result = guarded.await;
            drop(task);
            let mut state = active.0.lock();
            if let Some(error) = result.as_ref().err().filter(|error| ends_the_run(error)) {
                state.fail(error);
            }
            end(&mut state, result);
        });
    }

    /// Runs a command whose failure the program may catch.
    pub fn command(
        self: &Arc<Self>,
        task: impl Future<Output = Result<Resolved>> + Send + 'static,
    ) -> Ticket {
        let ticket = self.lock().work.ticket();
        self.spawn(task, move |state, result| state.work.emit(Event::Done(ticket, result)));
        ticket
    }

    /// Runs a command without which the run can't succeed.
    pub fn essential(self: &Arc<Self>, task: impl Future<Output = Result<()>> + Send + 'static) -> Ticket {
        let shared = self.clone();
        self.command(async move {
            task.await.inspect_err(|error| shared.lock().fail(error))?;
            Ok(Resolved::known(None))
        })
    }

    /// The engine's features, once every earlier setup request has reached it.
    pub async fn ready(&self) -> Result<Features> {
        self.setup.read().await.clone()
    }

    /// Waits until the host has yielded after `turn`.
    pub async fn turn_ended(&self, turn: u32) {
        let woken = {
            let state = &mut *self.lock();
            (state.turn == turn).then(|| state.work.park(&mut state.turn_waiters))
        };
        if let Some(woken) = woken {
            woken.await.ok();
        }
    }

    /// Sends a request about a resource. Thousands may be waiting for their turn, so the future is small.
    pub fn send_registration<R: Rpc>(
        self: &Arc<Self>,
        request: R,
    ) -> impl Future<Output = Result<R::Response>> + use<R> {
        let (shared, reply) = (self.clone(), self.monitor.clone().queue(request.into_request()));
        async move { Ok(monitor::answer_to::<R>(shared.release(&shared.registrations, reply).await?)?) }
    }

    /// Sends the stack's own registration. It doesn't wait for later setup requests, since those may wait for it.
    pub fn send_root<R: Rpc>(&self, request: R) -> impl Future<Output = Result<R::Response>> + use<R> {
        let reply = self.monitor.clone().queue(request.into_request());
        async move { Ok(monitor::answer_to::<R>(reply.await?)?) }
    }

    /// Sends any other request. These have a limit of their own, so that slow resources don't hold them up.
    pub async fn send<R: Rpc>(&self, request: R) -> Result<R::Response> {
        let reply = self.monitor.clone().queue(request.into_request());
        Ok(monitor::answer_to::<R>(self.release(&self.invokes, reply).await?)?)
    }

    /// Lets a queued request go, no more at a time than `limit` allows.
    async fn release(&self, limit: &Semaphore, reply: Reply) -> Result<Response> {
        let _permit = limit.acquire().await;
        self.ready().await?;
        let _counted = self.in_flight.count();
        Ok(reply.await?)
    }
}

/// Whether the run has failed even if the program catches this error.
fn ends_the_run(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::Internal | ErrorKind::Strict)
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        let kind = match status {
            Status::Unimplemented => ErrorKind::Unsupported,
            Status::Unavailable(_) => ErrorKind::Unavailable,
            Status::Refused(_) => ErrorKind::Engine,
        };
        Self::new(kind, status)
    }
}
