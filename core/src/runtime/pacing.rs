//! Lets answers gather while many requests are in flight.
//!
//! Woken for each answer, the I/O thread and the host spend more on system calls than on the answers. While the
//! engine has plenty to do, a short pause delays nothing, and each wake-up then handles a batch.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// With fewer requests in flight, the engine may be waiting for the next one.
const PLENTY: usize = 16;
const PAUSE: Duration = Duration::from_millis(1);

/// The number of requests that the engine has not answered yet.
#[derive(Default)]
pub(super) struct InFlight(Arc<AtomicUsize>);

/// Counts one request for as long as it lives.
pub(super) struct Counted<'a>(&'a AtomicUsize);

impl InFlight {
    pub fn count(&self) -> Counted<'_> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Counted(&self.0)
    }

    /// What the I/O thread does when it has run out of work, before it looks for answers.
    pub fn pacer(&self) -> impl Fn() + Send + Sync + use<> {
        let in_flight = self.0.clone();
        move || {
            if in_flight.load(Ordering::Relaxed) >= PLENTY {
                std::thread::sleep(PAUSE);
            }
        }
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
