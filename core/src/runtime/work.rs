//! Runs and counts the tasks on the I/O thread.
//!
//! A task is *active* while it runs or waits for the engine, and *parked* while it waits for a resource or for the
//! program to yield. When no task is active, only the program can move the run on.

use std::sync::Arc;
use std::thread::Thread;

use tokio::sync::oneshot;

use super::events::{Event, Resolved, Ticket};
use super::shared::{Shared, State};
use crate::{Code, Error, Result};

pub(super) type Waiters = Vec<oneshot::Sender<()>>;

#[derive(Default)]
pub(super) struct Work {
    pub active: usize,
    /// Grows whenever a resource is declared or settles, and whenever a command ends.
    pub progress: u64,
    pub events: Vec<Event>,
    /// Taken away when the runtime is dropped, so that it is never called afterwards.
    pub wake_binding: Option<Box<dyn Fn() + Send>>,
    /// The program's threads that are blocked in `catch_up`.
    pub blocked_threads: Vec<Thread>,
    pub idle_waiters: Waiters,
    tickets: u32,
}

impl Work {
    pub fn ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(self.tickets)
    }

    pub fn emit(&mut self, event: Event) {
        self.unblock_threads();
        if !matches!((self.events.last(), &event), (Some(Event::Idle), Event::Idle)) {
            self.events.push(event);
            if let (1, Some(wake)) = (self.events.len(), &self.wake_binding) {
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

    fn unblock_threads(&mut self) {
        self.blocked_threads.drain(..).for_each(|thread| thread.unpark());
    }

    fn rest(&mut self) {
        self.unblock_threads();
        self.active = self.active.saturating_sub(1);
        if self.active == 0 {
            let waiters = std::mem::take(&mut self.idle_waiters);
            if waiters.is_empty() { self.emit(Event::Idle) } else { self.wake(waiters) }
        }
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
                    Err(Error::new(Code::Internal, "Ferrule hit a bug of its own; please report it")).into()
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
        self.spawn(task, move |state, result| {
            state.work.progress += 1;
            state.work.emit(Event::Done(ticket, result));
        });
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

    /// Waits until the binding has yielded after `turn`.
    pub async fn turn_ended(&self, turn: u32) {
        let woken = {
            let state = &mut *self.lock();
            (state.turn == turn).then(|| state.work.park(&mut state.turn_waiters))
        };
        if let Some(woken) = woken {
            woken.await.ok();
        }
    }
}

/// Whether the run has failed even if the program catches this error.
fn ends_the_run(error: &Error) -> bool {
    matches!(error.code(), Code::EngineUnavailable | Code::AlreadyReported | Code::Internal)
}
