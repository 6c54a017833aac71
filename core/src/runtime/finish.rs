//! Decides whether a run has succeeded. The engine deletes every resource that a successful run didn't register.

use super::events::{Resolved, Ticket};
use super::guard;
use super::handle::Runtime;
use super::report::About;
use super::shared::Shared;
use super::stall::Stall;
use super::state::Phase;
use crate::monitor::{Request, Status};
use crate::{Code, Error, Result};

impl Runtime {
    /// Ends the run. A binding calls it when the program has no work left. It succeeds only if every declared
    /// resource was registered and nothing failed, and only then may the process exit with 0. The engine may call
    /// hooks until the result arrives.
    ///
    /// Under mocks it can be called again, and each call covers what happened since the one before.
    pub fn finish(&self) -> Result<Ticket> {
        self.end_turn();
        let shared = self.shared()?.clone();
        Ok(shared.clone().command(async move {
            outcome(&shared).await?;
            guard::check_deletions(&shared).await.inspect_err(|error| shared.lock().fail(error))?;
            shared.report(About::default(), shared.rule_usage.notices()).await?;
            if !shared.mocked {
                shared.lock().phase = Phase::Signalled;
                match shared.gateway.monitor.send(Request::SignalAndWaitForShutdown(())).await {
                    Ok(_) | Err(Status::Unimplemented) => outcome(&shared).await?,
                    Err(status) => return Err(Error::from(status).of("waiting for the engine to finish")),
                }
                shared.lock().phase = Phase::Concluded;
            }
            Ok(Resolved::known(None))
        }))
    }

    /// The first failure of the run so far.
    pub fn failure(&self) -> Option<Error> {
        self.shared().map_or_else(Some, |shared| shared.lock().failure.clone())
    }

    /// Takes note of a signal, such as `SIGTERM`. Whatever the program does about it, it may have skipped resources,
    /// so the run can't succeed any more.
    pub fn interrupt(&self, signal: &str) {
        let message = format_args!("the program was interrupted by {signal}, so resources may be missing");
        self.shared().iter().for_each(|shared| shared.lock().fail(&Error::new(Code::EarlyExit, message)));
    }

    /// The error that forbids exit status 0 at this moment. There is none only after [`finish`](Self::finish) has
    /// succeeded, with no failure since.
    ///
    /// `how` continues "the program ended", as in "with os._exit at main.py:3". `open` names work that the binding
    /// still has.
    pub fn early_exit_error(&self, how: &str, open: Option<&str>) -> Option<Error> {
        self.failure().or_else(|| {
            let unfinished = match (self.outstanding(), open) {
                (Some(resource), _) => format!("{resource} was registered"),
                (None, Some(open)) => format!("{open} was done"),
                (None, None) if self.shared.lock().phase == Phase::Concluded => return None,
                (None, None) => "its work was done".to_owned(),
            };
            let message = format_args!("the program ended {how} before {unfinished}; let it end by itself");
            Some(Error::new(Code::EarlyExit, message))
        })
    }

    /// Names a resource that is declared and not yet registered, with the user's line, if there is one.
    pub fn outstanding(&self) -> Option<String> {
        let state = self.shared().ok()?.lock();
        let unsettled = state.resources.records.iter().filter(|record| record.outcome.is_none());
        unsettled
            .min_by_key(|record| record.identity.parent.is_none())
            .map(|record| record.identity.to_string())
    }
}

async fn outcome(shared: &Shared) -> Result<()> {
    loop {
        let idle = shared.lock().work.park_until_idle();
        idle.await.ok();
        let mut state = shared.lock();
        match Stall::new(&state.resources, &[]).proof() {
            Some(stall) => drop(state.abandon(stall)),
            None => {
                let failure = if shared.mocked { state.failure.take() } else { state.failure.clone() };
                return failure.map_or(Ok(()), Err);
            }
        }
    }
}
