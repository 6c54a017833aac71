//! Watches a run that makes no progress. A deadlock fails it at once. Any other wait gives a notice, and fails the
//! run at `ferrule:waitLimit`.

use std::time::{Duration, Instant};

use super::handle::Runtime;
use super::stall::{Stall, Wait};
use crate::diagnostic::{Diagnostic, Level};
use crate::{Code, Error, Result};

/// How often a binding calls [`Runtime::keep_waiting`].
pub const POLL_INTERVAL: Duration = Duration::from_millis(250);
const NOTICE_AFTER: Duration = Duration::from_secs(3);

impl Runtime {
    /// Checks for a deadlock or a timeout. A binding calls it every [`POLL_INTERVAL`] from its event loop. `progress`
    /// is any counter that grows as outputs resolve. `waits` is called only when the run has stalled.
    ///
    /// An error means that the run and every unregistered resource have failed: there is a cycle, or
    /// `ferrule:waitLimit` has passed.
    pub fn keep_waiting(&self, progress: u64, waits: impl FnOnce() -> Vec<Wait>) -> Result<()> {
        self.check_progress(progress, waits, Code::WaitLimit)
    }

    /// As [`keep_waiting`](Self::keep_waiting), for a program whose resources and outputs are done, and that still has
    /// tasks, timers or threads. `work` describes each, as in "the task `poll` at main.py:3".
    ///
    /// Returns whether to go on waiting. The binding stops if the stack has lowered the level of `unfinished-work`.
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

    /// How many polls in a row have found no progress and no request in flight. While this is not zero, a binding
    /// searches for the deadlocks that only the binding can see, and reports one with [`stuck`](Self::stuck).
    pub fn stalled_polls(&self) -> u32 {
        self.shared().map_or(0, |shared| shared.lock().stall_timer.stalled_polls)
    }

    /// `code` is that of the error at the limit.
    fn check_progress(&self, progress: u64, waits: impl FnOnce() -> Vec<Wait>, code: Code) -> Result<()> {
        let shared = self.shared()?;
        let (before, waited, limit, in_transform) = {
            let state = &mut *shared.lock();
            // A mock is the program's own function, so waiting for one is no request in flight.
            let in_flight = state.work.active > if shared.mocked { state.answers.len() } else { 0 };
            let progress = (progress, state.work.progress);
            // A transform keeps its resource's request in flight, even if it waits for that very resource.
            let in_transform = state.stall_timer.progress == progress && !state.open_transforms.is_empty();
            let in_flight =
                in_flight && !(in_transform && state.transforms_block(shared.gateway.in_flight.len()));
            let (before, waited) = state.stall_timer.poll(Instant::now(), progress, in_flight);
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
            // A run with mocks lasts for the whole test process, so with nothing pending it is idle and not stalled.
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

    /// Fails the run and every unregistered resource. A binding calls it when it knows that these waits can't end:
    /// its event loop is empty, or nothing can resolve a deferred output any more. Returns the failure.
    pub fn stuck(&self, waits: &[Wait]) -> Error {
        let mut state = match self.shared() {
            Ok(shared) => shared.lock(),
            Err(error) => return error,
        };
        let proof = Stall::new(&state.resources, waits).proof();
        state.abandon(proof.unwrap_or_else(|| Error::new(Code::Deadlock, "the program can never finish")))
    }
}
