//! The thread that serves one plugin.

use std::sync::mpsc;
use std::thread;

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

/// The thread keeps serving between calls, since a Go plugin pings its engine every five minutes and exits if that
/// fails.
pub struct Io {
    runtime: Handle,
    /// Dropping it ends the thread.
    _alive: oneshot::Sender<()>,
}

impl Io {
    pub fn start() -> Option<Self> {
        let (alive, ended) = oneshot::channel();
        let (started, runtime) = mpsc::channel();
        // The thread owns the Tokio runtime, which can't be dropped on the simulator's thread: that runs another.
        let serve = move || {
            let runtime = Builder::new_current_thread().enable_all().build().ok()?;
            started.send(runtime.handle().clone()).ok()?;
            runtime.block_on(ended).ok()
        };
        thread::Builder::new().spawn(serve).ok()?;
        Some(Self { runtime: runtime.recv().ok()?, _alive: alive })
    }

    /// Runs `work` to its end. It blocks a new thread, since Tokio forbids blocking on a runtime's own thread.
    pub fn run<T: Send>(&self, work: impl Future<Output = T> + Send) -> Option<T> {
        let runtime = &self.runtime;
        thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, || runtime.block_on(work)).ok()?.join().ok()
        })
    }
}
