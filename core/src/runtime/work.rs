//! Counts the tasks on the I/O thread, and queues the events for the binding.
//!
//! A task is *active* while it runs or waits for the engine, and *parked* while it waits for a resource or for the
//! program to yield. When no task is active, only the program can move the run on.

use std::thread::Thread;

use tokio::sync::oneshot;

use super::events::{Event, Ticket};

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
        self.deactivate();
        woken
    }

    /// Stops counting the calling task, until no other is active.
    pub fn park_until_idle(&mut self) -> oneshot::Receiver<()> {
        let (waker, woken) = oneshot::channel();
        self.idle_waiters.push(waker);
        self.deactivate();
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

    pub fn deactivate(&mut self) {
        self.unblock_threads();
        self.active = self.active.saturating_sub(1);
        if self.active == 0 {
            let waiters = std::mem::take(&mut self.idle_waiters);
            if waiters.is_empty() { self.emit(Event::Idle) } else { self.wake(waiters) }
        }
    }
}
