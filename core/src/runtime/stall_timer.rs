//! Measures how long a run has made no progress.

use std::time::{Duration, Instant};

/// A longer gap between two polls means that the program's own code was running, which doesn't count as waiting.
const LONGEST_GAP: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct StallTimer {
    /// The binding's and the core's progress counters at the last poll.
    pub progress: (u64, u64),
    last_poll: Option<Instant>,
    pub waited: Duration,
    /// How many polls in a row have added to `waited`.
    pub stalled_polls: u32,
}

impl StallTimer {
    /// Returns the time without progress at the last poll, and now.
    pub fn poll(&mut self, now: Instant, progress: (u64, u64), in_flight: bool) -> (Duration, Duration) {
        let gap = self.last_poll.replace(now).map_or(Duration::ZERO, |last| (now - last).min(LONGEST_GAP));
        let before = self.waited;
        if std::mem::replace(&mut self.progress, progress) != progress {
            self.waited = Duration::ZERO;
        } else if !in_flight {
            self.waited += gap;
        }
        self.stalled_polls = if self.waited > before { self.stalled_polls + 1 } else { 0 };
        (before, self.waited)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_idle_time_without_progress_counts() {
        let (mut stall_timer, start) = (StallTimer::default(), Instant::now());
        let mut poll = |millis, progress, in_flight| {
            stall_timer.poll(start + Duration::from_millis(millis), (progress, 0), in_flight).1.as_millis()
        };
        assert_eq!([poll(0, 0, false), poll(250, 0, false), poll(500, 0, true)], [0, 250, 250]);
        assert_eq!(poll(3_600_000, 0, false), 1250, "an hour of the program's own work");
        assert_eq!(poll(3_600_250, 1, false), 0);
    }
}
