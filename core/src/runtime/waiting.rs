//! A run that stands still. It fails at once only on proof; otherwise it says what it waits for, up to its limit.

use std::time::{Duration, Instant};

use super::Runtime;
use super::shared::State;
use super::stall::Stall;
use crate::diagnostic::{Diagnostic, Level};
use crate::input::ResourceId;
use crate::{Code, Error, Result};

/// How often a host calls [`Runtime::keep_waiting`].
pub const LOOK_INTERVAL: Duration = Duration::from_millis(250);
/// A longer gap between two looks was spent in the program's own code, which is work and not waiting.
const LONGEST_GAP: Duration = Duration::from_secs(1);
const NOTICE_AFTER: Duration = Duration::from_secs(3);

/// Something that the host is still waiting for.
#[derive(Clone, Debug, Default)]
pub struct Wait {
    /// The resource whose registration it holds up, if any.
    pub resource: Option<ResourceId>,
    /// What it is: "the input `v`", "the apply at main.py:3".
    pub what: String,
    /// Resources that must, for certain, be registered before it can end.
    pub on: Vec<ResourceId>,
}

/// The clock of a run that makes no progress.
#[derive(Default)]
pub(super) struct Patience {
    /// The host's count and the core's, at the last look.
    progress: (u64, u64),
    last_look: Option<Instant>,
    waited: Duration,
}

impl Patience {
    /// Returns how long the run had stood still at the last look, and how long now.
    fn look(&mut self, now: Instant, progress: (u64, u64), in_flight: bool) -> (Duration, Duration) {
        let gap = self.last_look.replace(now).map_or(Duration::ZERO, |last| (now - last).min(LONGEST_GAP));
        let before = self.waited;
        if std::mem::replace(&mut self.progress, progress) != progress {
            self.waited = Duration::ZERO;
        } else if !in_flight {
            self.waited += gap;
        }
        (before, self.waited)
    }
}

impl Runtime {
    /// Looks at a run that may be standing still. The host calls it every [`LOOK_INTERVAL`] from its event loop, with
    /// any count that grows as its outputs settle. `waits` is asked only a few times in each standstill.
    ///
    /// An error has failed the run and every open resource: they wait for each other, or `ferrule:waitLimit` is up.
    pub fn keep_waiting(&self, progress: u64, waits: impl FnOnce() -> Vec<Wait>) -> Result<()> {
        self.check_progress(progress, waits, Code::WaitLimit)
    }

    /// As [`keep_waiting`](Self::keep_waiting), for a program whose resources and outputs are done, and that still has
    /// tasks, timers or threads. `work` describes each, as in "the task `poll` at main.py:3".
    ///
    /// Returns whether to go on waiting. The host stops if the stack has lowered the level of `unfinished-work`.
    pub fn keep_waiting_for_work(&self, progress: u64, work: impl FnOnce() -> Vec<String>) -> Result<bool> {
        let waits = || Vec::from_iter(work().into_iter().map(|what| Wait { what, ..Wait::default() }));
        if self.level(Code::UnfinishedWork)? == Level::Error {
            return self.check_progress(progress, waits, Code::UnfinishedWork).map(|()| true);
        }
        for Wait { what, .. } in waits() {
            let text = format!(
                "the run ends without waiting for {what}; any resource that it would create is left out"
            );
            self.report(Diagnostic::new(Code::UnfinishedWork, text), None, None)?;
        }
        Ok(false)
    }

    /// `code` is that of the error at the limit.
    fn check_progress(&self, progress: u64, waits: impl FnOnce() -> Vec<Wait>, code: Code) -> Result<()> {
        let shared = self.shared()?;
        let (before, waited, limit, in_transform) = {
            let state = &mut *shared.lock();
            // A mock is the host's own function, so waiting for one is no request in flight.
            let in_flight = state.work.active > if shared.mocked { state.answers.len() } else { 0 };
            let progress = (progress, state.work.progress);
            // A transform keeps its resource's request in flight, even if it waits for that very resource.
            let in_transform = state.patience.progress == progress && !state.open_transforms.is_empty();
            let in_flight =
                in_flight && !(in_transform && state.transforms_block(shared.gateway.in_flight.len()));
            let (before, waited) = state.patience.look(Instant::now(), progress, in_flight);
            (before, waited, state.config.wait_limit.unwrap_or(shared.default_wait_limit), in_transform)
        };
        let passed = |mark: Duration| before <= mark && mark < waited;
        let gives_up = !limit.is_zero() && waited > before && waited >= limit;
        if !(gives_up || in_transform || passed(Duration::ZERO) || passed(NOTICE_AFTER)) {
            return Ok(());
        }

        let mut waits = waits();
        let mut state = shared.lock();
        waits.extend(state.transform_waits());
        let stall = Stall::new(&state.resources, &waits);
        if let Some(cycle) = stall.cycle() {
            return Err(state.abandon(cycle));
        }
        let awaited = match stall.awaited() {
            Some(awaited) => awaited,
            // Between two tests there is no program.
            None if shared.mocked => return Ok(()),
            None => "the program has something open, such as a timer, a task or a socket".to_owned(),
        };
        let seconds = limit.as_secs_f64();
        let way_out = match code {
            Code::UnfinishedWork => format!(
                ". Await it or stop it. If it never creates a resource, set ferrule:checks.{code} to allow, and the run \
                 ends without it"
            ),
            _ => String::new(),
        };
        if gives_up {
            let message = format_args!(
                "gave up after {seconds} s without progress: {awaited}{way_out}. If that can still end, raise \
                 ferrule:waitLimit; 0 waits for ever"
            );
            return Err(state.abandon(Error::new(code, message)));
        }
        drop(state);
        if !passed(NOTICE_AFTER) {
            return Ok(());
        }
        let until =
            if limit.is_zero() { "without a limit".to_owned() } else { format!("for up to {seconds} s") };
        let text = format!("still waiting, {until} (ferrule:waitLimit): {awaited}{way_out}");
        self.report(Diagnostic::new(Code::StillWaiting, text), None, None)
            .map_err(|error| shared.lock().abandon(error))
    }

    /// Fails the run and every open resource, for a host with proof that these waits can't end: its event loop has
    /// drained, or nothing can resolve a deferred output any more. Returns the failure.
    pub fn stuck(&self, waits: &[Wait]) -> Error {
        let mut state = match self.shared() {
            Ok(shared) => shared.lock(),
            Err(error) => return error,
        };
        let proof = Stall::new(&state.resources, waits).proof();
        state.abandon(proof.unwrap_or_else(|| Error::new(Code::Deadlock, "the program can never finish")))
    }
}

impl State {
    /// Fails the run and all that is open, which releases whatever waits for it, log messages included.
    pub fn abandon(&mut self, error: Error) -> Error {
        self.fail(&error);
        for id in (0..self.resources.records.len() as u32).map(ResourceId) {
            self.settle(id, Err(error.clone()));
            self.initialized(id);
        }
        self.patience.waited = Duration::ZERO;
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_idle_time_without_progress_counts() {
        let (mut patience, start) = (Patience::default(), Instant::now());
        let mut look = |millis, progress, in_flight| {
            patience.look(start + Duration::from_millis(millis), (progress, 0), in_flight).1.as_millis()
        };
        assert_eq!([look(0, 0, false), look(250, 0, false), look(500, 0, true)], [0, 250, 250]);
        assert_eq!(look(3_600_000, 0, false), 1250, "an hour of the program's own work");
        assert_eq!(look(3_600_250, 1, false), 0);
    }
}
