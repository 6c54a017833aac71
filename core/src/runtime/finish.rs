//! The end of a run. The engine deletes whatever a successful run didn't register, so success is proved here.

use super::Runtime;
use super::events::{Resolved, Ticket};
use super::resources::Record;
use super::shared::{Shared, State};
use crate::input::ResourceId;
use crate::monitor::{Request, Status};
use crate::{Error, ErrorKind, Result};

impl Runtime {
    /// Ends the run, once the host has nothing left that could make progress. The result is a success only if every
    /// declared resource was registered and nothing failed, and only that allows exit status 0. The engine may call
    /// hooks until the result arrives.
    ///
    /// Under mocks it can be called again, and each call answers for what happened since the one before.
    pub fn finish(&self) -> Result<Ticket> {
        self.end_turn();
        let shared = self.shared()?.clone();
        Ok(shared.clone().command(async move {
            verdict(&shared).await?;
            if !shared.mocked {
                shared.lock().finished = true;
                match shared.monitor.send(Request::SignalAndWaitForShutdown(())).await {
                    Ok(_) | Err(Status::Unimplemented) => verdict(&shared).await?,
                    Err(status) => return Err(Error::from(status).of("waiting for the engine to finish")),
                }
            }
            Ok(Resolved::known(None))
        }))
    }

    /// The first failure of the run so far.
    pub fn failure(&self) -> Option<Error> {
        self.shared().map_or_else(Some, |shared| shared.lock().failure.clone())
    }

    /// Names a resource that is declared and not yet registered, with the user's line, if there is one. It is for
    /// a host that is told to exit early.
    pub fn outstanding(&self) -> Option<String> {
        let state = self.shared().ok()?.lock();
        let unsettled = state.resources.records.iter().filter(|record| record.outcome.is_none());
        unsettled
            .min_by_key(|record| record.identity.parent.is_none())
            .map(|record| record.identity.to_string())
    }
}

async fn verdict(shared: &Shared) -> Result<()> {
    loop {
        let idle = shared.lock().work.park_until_idle();
        idle.await.ok();
        let mut state = shared.lock();
        let Some(stall) = state.stall() else {
            let failure = if shared.mocked { state.failure.take() } else { state.failure.clone() };
            return failure.map_or(Ok(()), Err);
        };
        // Failing them releases whatever waits for them, log messages included.
        for id in (0..state.resources.records.len() as u32).map(ResourceId) {
            state.settle(id, Err(stall.clone()));
            state.initialized(id);
        }
    }
}

impl State {
    pub fn initialized(&mut self, id: ResourceId) {
        if let Ok(record) = self.resources.get(id) {
            record.initializing = false;
            self.work.wake(std::mem::take(&mut record.waiters));
        }
    }

    /// Why the run can't complete, if a resource is still open.
    fn stall(&self) -> Option<Error> {
        let records = &self.resources.records;
        let open = |record: &Record| record.outcome.is_none() || record.initializing;
        let first = records
            .iter()
            .position(|record| record.outcome.is_none())
            .or_else(|| records.iter().position(open))?;
        let chain = self.resources.wait_chain(ResourceId(first as u32));
        let record = |id: &ResourceId| &records[id.0 as usize];
        let last = record(chain.last()?);
        let reason = match last.waits_for {
            Some(start) => {
                let cycle = chain
                    .iter()
                    .skip_while(|id| **id != start)
                    .take(8)
                    .map(|id| record(id).identity.to_string());
                format!(
                    "it is in a circular dependency: {}",
                    Vec::from_iter(cycle).join(", which waits for ")
                )
            }
            None if last.submitted => "its initialization never finished".to_owned(),
            None => "it was never registered, because an input or option never settled; \
                     look for something awaited that is never resolved, or for a circular dependency"
                .to_owned(),
        };
        Some(Error::new(ErrorKind::Stalled, reason).of(&last.identity))
    }
}
