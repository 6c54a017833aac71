//! Sends requests to the monitor: after the setup requests, and no more at once than the engine allows.

use std::sync::Arc;

use tokio::sync::{RwLock, Semaphore};

use super::pacing::InFlight;
use crate::feature::Features;
use crate::monitor::{self, Monitor, Rpc, Status};
use crate::{Code, Error, Result};

pub(super) struct Gateway {
    pub monitor: Arc<dyn Monitor>,
    /// The engine's features. A setup request holds the write lock, so that later requests wait for it. The lock is
    /// fair.
    pub setup: RwLock<Result<Features>>,
    pub in_flight: Arc<InFlight>,
    registrations: Semaphore,
    calls: Semaphore,
}

/// The queue that a request waits in.
#[derive(Clone, Copy)]
pub(super) enum Lane {
    /// The stack's own registration. It doesn't wait for later setup requests, since those may wait for it.
    Root,
    /// Requests about a resource.
    Registration,
    /// All others. They have a limit of their own, so that slow resources don't hold them up.
    Call,
}

impl Gateway {
    /// `limit` is how many requests of each lane may be in flight.
    pub fn new(monitor: Arc<dyn Monitor>, limit: usize, in_flight: Arc<InFlight>) -> Arc<Self> {
        let (registrations, calls) = (Semaphore::new(limit), Semaphore::new(limit));
        Arc::new(Self {
            monitor,
            setup: RwLock::new(Ok(Features::default())),
            in_flight,
            registrations,
            calls,
        })
    }

    /// The engine's features, once every earlier setup request has reached it.
    pub async fn ready(&self) -> Result<Features> {
        self.setup.read().await.clone()
    }

    /// Sends a request when its lane allows. Thousands may be waiting for their turn, so the future is small.
    pub fn send<R: Rpc>(
        self: &Arc<Self>,
        lane: Lane,
        request: R,
    ) -> impl Future<Output = Result<R::Response>> + use<R> {
        let (gateway, reply) = (self.clone(), self.monitor.clone().queue(request.into_request()));
        async move {
            let _permit = match lane {
                Lane::Root => None,
                Lane::Registration => Some(gateway.registrations.acquire().await),
                Lane::Call => Some(gateway.calls.acquire().await),
            };
            if !matches!(lane, Lane::Root) {
                gateway.ready().await?;
            }
            let _counted = gateway.in_flight.count();
            Ok(monitor::answer_to::<R>(reply.await?)?)
        }
    }

    /// Runs a callback's `work` with one more slot in each lane. The request that led to it holds a slot, and the
    /// work may wait for a request that needs one.
    pub async fn widened<T>(self: &Arc<Self>, work: impl Future<Output = T>) -> T {
        self.limits().iter().for_each(|limit| limit.add_permits(1));
        let result = work.await;
        let gateway = self.clone();
        tokio::spawn(async move {
            for limit in gateway.limits() {
                limit.acquire().await.into_iter().for_each(|permit| permit.forget());
            }
        });
        result
    }

    fn limits(&self) -> [&Semaphore; 2] {
        [&self.registrations, &self.calls]
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        let kind = match status {
            Status::Unimplemented => Code::Unsupported,
            Status::Unavailable(_) | Status::Stopping(_) => Code::EngineUnavailable,
            Status::AlreadyReported(_) => Code::AlreadyReported,
            Status::Refused(_) => Code::EngineError,
        };
        Self::quoting(kind, status)
    }
}
