//! The engine's log.

use std::io::Write;
use std::time::Duration;

use super::events::Severity;
use super::handle::Runtime;
use super::shared::Shared;
use crate::input::ResourceId;
use crate::wire::proto::LogRequest;
use crate::{Result, monitor};

/// A message for the engine's log.
#[derive(Clone, Debug, Default)]
pub struct LogMessage {
    /// How much it matters.
    pub severity: Severity,
    /// The text.
    pub text: String,
    /// The resource that it is about. It is then sent once that resource has settled.
    pub resource: Option<ResourceId>,
    /// Ties the parts of one stream together, or 0.
    pub stream_id: i32,
    /// Whether it is a status line that the final summary leaves out.
    pub ephemeral: bool,
}

impl Runtime {
    /// Logs a message, after all earlier ones. If the engine doesn't take it, it goes to standard error.
    pub fn log(&self, message: LogMessage) -> Result<()> {
        let shared = self.shared()?.clone();
        let LogMessage { severity, text, resource, stream_id, ephemeral } = message;
        let mut request =
            LogRequest { severity: severity.into(), message: text, urn: String::new(), stream_id, ephemeral };
        let owner = shared.clone();
        let task = async move {
            if let Some(resource) = resource {
                request.urn =
                    shared.registered(None, resource).await.map(|r| r.urn.clone()).unwrap_or_default();
            }
            shared.log(request).await;
            Ok(())
        };
        owner.spawn(task, |_, _| {});
        Ok(())
    }

    /// Blocks until the messages logged so far have been delivered, for a few seconds at most.
    pub fn flush_logs(&self) {
        let Ok(shared) = self.shared().cloned() else { return };
        let (sender, delivered) = std::sync::mpsc::channel();
        shared.clone().io.spawn(async move {
            drop(shared.log_queue.lock().await);
            sender.send(())
        });
        delivered.recv_timeout(Duration::from_secs(5)).ok();
    }
}

impl Shared {
    async fn log(&self, request: LogRequest) {
        let _turn = self.log_queue.lock().await;
        let (severity, text) = (request.severity(), request.message.clone());
        if monitor::call(&*self.gateway.monitor, request).await.is_err() && severity != Severity::Debug {
            writeln!(std::io::stderr(), "{}: {text}", severity.as_str_name().to_lowercase()).ok();
        }
    }

    pub async fn log_warning(&self, message: String) {
        self.log(LogRequest { severity: Severity::Warning.into(), message, ..Default::default() }).await;
    }

    pub async fn log_info(&self, message: String) {
        self.log(LogRequest { severity: Severity::Info.into(), message, ..Default::default() }).await;
    }
}
