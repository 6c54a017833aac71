//! The program's log messages and Ferrule's own warnings.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::Runtime;
use super::events::Severity;
use super::resources::Position;
use super::shared::Shared;
use crate::checks::Warning;
use crate::input::ResourceId;
use crate::wire::proto::LogRequest;
use crate::{Error, ErrorKind, Result, monitor, text};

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

/// What the log keeps for a run.
#[derive(Default)]
pub(super) struct Journal {
    /// Keeps messages in order.
    queue: tokio::sync::Mutex<()>,
    /// The cause and the source line of each warning that was given.
    warned: Mutex<HashSet<(String, Option<Position>)>>,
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

    /// Gives one of a binding's own warnings about a resource, once per text and source line. In strict mode it is
    /// the error of this call and of the run.
    pub fn warn(&self, resource: ResourceId, text: String) -> Result<()> {
        let shared = self.shared()?;
        let identity = shared.lock().resources.identity(resource)?;
        let given = self.give_warnings(&identity, identity.position.as_ref(), vec![Warning::new(text)]);
        given.inspect_err(|error| shared.lock().fail(error))
    }

    /// As [`Shared::warn`], from the host's thread.
    pub(super) fn give_warnings(
        &self,
        subject: &dyn Display,
        position: Option<&Position>,
        warnings: Vec<Warning>,
    ) -> Result<()> {
        let fresh = self.shared()?.admit(subject, position, warnings)?;
        fresh.into_iter().try_for_each(|text| {
            self.log(LogMessage { severity: Severity::Warning, text, ..Default::default() })
        })
    }

    /// Blocks until the messages logged so far have been delivered, for a few seconds at most.
    pub fn flush_logs(&self) {
        let Ok(shared) = self.shared().cloned() else { return };
        let (sender, delivered) = std::sync::mpsc::channel();
        shared.clone().io.spawn(async move {
            drop(shared.journal.queue.lock().await);
            sender.send(())
        });
        delivered.recv_timeout(Duration::from_secs(5)).ok();
    }
}

impl Shared {
    async fn log(&self, request: LogRequest) {
        let _turn = self.journal.queue.lock().await;
        let (severity, text) = (request.severity(), request.message.clone());
        if monitor::call(&*self.gateway.monitor, request).await.is_err() && severity != Severity::Debug {
            writeln!(std::io::stderr(), "{}: {text}", severity.as_str_name().to_lowercase()).ok();
        }
    }

    /// Logs the warnings that are new for this source line, or fails in strict mode.
    pub async fn warn(
        &self,
        subject: &(dyn Display + Sync),
        position: Option<&Position>,
        warnings: Vec<Warning>,
    ) -> Result<()> {
        for message in self.admit(subject, position, warnings)? {
            Box::pin(self.log_warning(message)).await;
        }
        Ok(())
    }

    /// Logs what there is to say about the rules that reached nothing. Strict mode makes no error of it.
    pub async fn give_notices(&self) {
        for notice in self.ledger.notices() {
            self.log_warning(text::inert(&format!("ferrule: {notice}")).into_owned()).await;
        }
    }

    async fn log_warning(&self, message: String) {
        self.log(LogRequest { severity: Severity::Warning.into(), message, ..Default::default() }).await;
    }

    fn admit(
        &self,
        subject: &dyn Display,
        position: Option<&Position>,
        warnings: Vec<Warning>,
    ) -> Result<Vec<String>> {
        if warnings.is_empty() {
            return Ok(Vec::new());
        }
        if self.lock().switches.strict {
            let texts = Vec::from_iter(warnings.iter().map(|warning| text::inert(&warning.text)));
            let error = Error::quoting(
                ErrorKind::Strict,
                format_args!("{} (ferrule:strict is on)", texts.join("\n")),
            );
            return Err(error.of(format_args!("ferrule: {subject}")));
        }
        let line = position.map(|position| Position { column: 0, ..position.clone() });
        let mut warned = self.journal.warned.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh =
            warnings.into_iter().filter(|warning| warned.insert((warning.cause.clone(), line.clone())));
        Ok(fresh
            .map(|warning| text::inert(&format!("ferrule: {subject}: {}", warning.text)).into_owned())
            .collect())
    }
}
