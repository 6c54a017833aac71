//! Handles the engine's responses in batches while several requests are in flight.
//!
//! Waking two threads for each response costs more than handling it. So the I/O thread sleeps for a fraction of the
//! last response time before it polls again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// With fewer requests in flight there is little to gather.
const SEVERAL: usize = 4;
/// The pause is the last answer's time divided by this.
const SHARE: u32 = 8;
const LONGEST_PAUSE: Duration = Duration::from_millis(2);
/// A shorter pause would cost more than it saves.
const SHORTEST_PAUSE: Duration = Duration::from_micros(200);

/// The requests that the engine has not answered yet, and how long its last answer took.
#[derive(Default)]
pub(super) struct InFlight {
    count: AtomicUsize,
    last_micros: AtomicU32,
    disabled: AtomicBool,
}

/// Counts and times one request, for as long as it lives.
pub(super) struct Counted<'a> {
    in_flight: &'a InFlight,
    since: Instant,
}

impl InFlight {
    pub fn count(&self) -> Counted<'_> {
        self.count.fetch_add(1, Ordering::Relaxed);
        Counted { in_flight: self, since: Instant::now() }
    }

    pub fn len(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }

    /// Stops sleeping. The engine waits for callbacks, so a sleep would delay its own responses.
    pub fn disable_pauses(&self) {
        self.disabled.store(true, Ordering::Relaxed);
    }

    /// What the I/O thread does when it has run out of work, before it looks for answers.
    pub fn pacer(self: Arc<Self>) -> impl Fn() + Send + Sync {
        move || {
            if self.disabled.load(Ordering::Relaxed) {
                return;
            }
            let last = Duration::from_micros(self.last_micros.load(Ordering::Relaxed).into());
            if let Some(pause) = pause(self.len(), last) {
                std::thread::sleep(pause);
            }
        }
    }
}

fn pause(in_flight: usize, last_answer: Duration) -> Option<Duration> {
    let pause = (last_answer / SHARE).min(LONGEST_PAUSE);
    (in_flight >= SEVERAL && pause >= SHORTEST_PAUSE).then_some(pause)
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        let micros = self.since.elapsed().as_micros().try_into().unwrap_or(u32::MAX);
        self.in_flight.last_micros.store(micros, Ordering::Relaxed);
        self.in_flight.count.fetch_sub(1, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_a_small_part_of_an_answers_time() {
        let millis = Duration::from_millis;
        assert_eq!(pause(32, millis(8)), Some(millis(1)));
        assert_eq!(pause(32, Duration::from_secs(3600)), Some(millis(2)));
        assert_eq!(pause(32, millis(1)), None);
    }

    #[test]
    fn a_chain_of_resources_is_never_paused() {
        assert_eq!(pause(1, Duration::from_secs(1)), None);
    }
}
