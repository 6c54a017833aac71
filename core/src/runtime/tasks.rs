//! Starts tasks on the I/O thread, and lets them wait for a resource or for the program.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::events::{Answer, Callback, CallbackContext, Event, Resolved, Ticket};
use super::registered::Registered;
use super::resources::{Parked, Record};
use super::shared::Shared;
use super::state::{Receiver, State};
use crate::input::ResourceId;
use crate::{Code, Error, Result};

/// Counts one task for as long as it lives.
struct Active(Arc<Shared>);

impl Drop for Active {
    fn drop(&mut self) {
        self.0.lock().work.deactivate();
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

    /// Waits until `check` returns a result for the resource `id`. `parked` says which registration is waiting, for
    /// deadlock reports.
    pub async fn wait<T>(
        &self,
        parked: Option<Parked>,
        id: ResourceId,
        check: impl Fn(&Record) -> Option<Result<T>>,
    ) -> Result<T> {
        loop {
            let woken = {
                let state = &mut *self.lock();
                let answer = check(state.resources.get(id)?);
                if let Some(parked) = parked {
                    state.resources.get(parked.waiter)?.parked = answer.is_none().then(|| Box::new(parked));
                }
                match answer {
                    Some(answer) => return answer,
                    None => state.work.park(&mut state.resources.get(id)?.waiters),
                }
            };
            woken.await.ok();
        }
    }

    /// Waits until a resource is registered.
    pub async fn registered(&self, parked: Option<Parked>, id: ResourceId) -> Result<Arc<Registered>> {
        self.wait(parked, id, |record| record.outcome.clone()).await
    }

    /// Asks the binding to run one of the program's functions. If the function raises, that is the error.
    pub async fn ask_binding(&self, callback: Callback) -> Result<Answer> {
        let ticket = self.lock().work.ticket();
        self.ask_binding_then(ticket, callback, |answer, _| Ok(answer)).await
    }

    /// As [`ask_binding`](Self::ask_binding), and runs `then` on the program's thread, which alone can read the binding's types.
    pub async fn ask_binding_then<T: Send + 'static>(
        &self,
        ticket: Ticket,
        callback: Callback,
        then: impl FnOnce(Answer, CallbackContext<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, result) = oneshot::channel();
        let receive: Receiver = Box::new(move |answer, context| {
            drop(sender.send(match answer {
                Answer::Failed(message) => Err(Error::quoting(Code::EngineError, message)),
                answer => then(answer, context),
            }));
        });
        {
            let mut state = self.lock();
            state.answers.insert(ticket, receive);
            state.work.emit(Event::Callback(ticket, Box::new(callback)));
        }
        result.await.unwrap_or_else(|_| Err(Error::new(Code::EngineUnavailable, "the program has ended")))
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
