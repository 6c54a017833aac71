//! The thread that serves one plugin.

use std::future::Future;
use std::sync::Arc;
use std::thread;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;

/// The thread keeps serving between calls, since a Go plugin pings its engine every five minutes and exits if that
/// fails.
pub struct Io {
    runtime: Arc<Detached>,
    /// Dropping it ends the thread.
    _alive: oneshot::Sender<()>,
}

/// A Tokio runtime that can be dropped on another runtime's thread, which is where the simulator runs.
struct Detached(Option<Runtime>);

impl Drop for Detached {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl Io {
    pub fn start() -> Option<Self> {
        let runtime = Arc::new(Detached(Builder::new_current_thread().enable_all().build().ok()));
        let (served, (alive, ended)) = (runtime.clone(), oneshot::channel());
        thread::Builder::new().spawn(move || served.0.as_ref()?.block_on(ended).ok()).ok()?;
        Some(Self { runtime, _alive: alive })
    }

    /// Runs `work` to its end. It blocks a new thread, since Tokio forbids blocking on a runtime's own thread.
    pub fn run<T: Send>(&self, work: impl Future<Output = T> + Send) -> Option<T> {
        let runtime = self.runtime.0.as_ref()?.handle();
        thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, || runtime.block_on(work)).ok()?.join().ok()
        })
    }
}
