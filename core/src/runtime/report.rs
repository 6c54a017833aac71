//! Turns diagnostics into warnings or errors, according to the stack's levels.

use std::fmt::Display;

use super::declaration::Position;
use super::events::Severity;
use super::handle::Runtime;
use super::log::LogMessage;
use super::shared::Shared;
use crate::diagnostic::{Code, Diagnostic, Level};
use crate::input::ResourceId;
use crate::{Result, text};

/// What some diagnostics are about: a resource or a call, and the user's line.
#[derive(Clone, Copy, Default)]
pub(super) struct About<'a> {
    pub subject: Option<&'a (dyn Display + Sync)>,
    pub position: Option<&'a Position>,
}

impl<'a> About<'a> {
    pub fn new(subject: &'a (dyn Display + Sync), position: Option<&'a Position>) -> Self {
        Self { subject: Some(subject), position }
    }

    fn prefix(&self) -> String {
        match (self.subject, self.position) {
            (Some(subject), _) => format!("ferrule: {subject}"),
            (None, Some(position)) => format!("ferrule: at {position}"),
            (None, None) => "ferrule".to_owned(),
        }
    }
}

impl Runtime {
    /// Reports something that a binding has found, about a resource or else about a line of the program. A warning is
    /// logged once for each text and line. An error fails the resource and the run, and is returned.
    pub fn report(
        &self,
        diagnostic: Diagnostic,
        resource: Option<ResourceId>,
        position: Option<Position>,
    ) -> Result<()> {
        let shared = self.shared()?;
        let Some(id) = resource else {
            return self.report_all(About { subject: None, position: position.as_ref() }, vec![diagnostic]);
        };
        let identity = shared.lock().resources.identity(id)?;
        self.report_all(About::new(&identity, identity.position.as_ref()), vec![diagnostic])
            .inspect_err(|error| shared.lock().settle(id, Err(error.clone())))
    }

    /// The level of a code in this run.
    pub fn level(&self, code: Code) -> Result<Level> {
        Ok(self.shared()?.lock().config.levels.get(code))
    }

    /// As [`Shared::report`], from the program's thread.
    pub(super) fn report_all(&self, about: About<'_>, diagnostics: Vec<Diagnostic>) -> Result<()> {
        let warnings = self.shared()?.new_warnings(about, diagnostics)?;
        warnings.into_iter().try_for_each(|text| {
            self.log(LogMessage { severity: Severity::Warning, text, ..Default::default() })
        })
    }
}

impl Shared {
    /// Logs the warnings that are new for this line. If any diagnostic is an error, fails the run instead.
    pub async fn report(&self, about: About<'_>, diagnostics: Vec<Diagnostic>) -> Result<()> {
        for message in self.new_warnings(about, diagnostics)? {
            Box::pin(self.log_warning(message)).await;
        }
        Ok(())
    }

    fn new_warnings(&self, about: About<'_>, mut diagnostics: Vec<Diagnostic>) -> Result<Vec<String>> {
        if diagnostics.is_empty() {
            return Ok(Vec::new());
        }
        for diagnostic in diagnostics.iter().filter(|it| it.code == Code::FerruleOnly) {
            self.note_ferrule_only(|| {
                format!("{}: {}", about.prefix().trim_start_matches("ferrule: "), diagnostic.text)
            });
        }
        let state = &mut *self.lock();
        let prefix = state.plain_secrets.mask(about.prefix());
        for diagnostic in &mut diagnostics {
            diagnostic.text = state.plain_secrets.mask(std::mem::take(&mut diagnostic.text));
        }
        if let Some(error) = state.config.levels.error(&diagnostics) {
            let error = error.of(prefix);
            state.fail(&error);
            return Err(error);
        }
        let line = about.position.map(|position| Position { column: 0, ..position.clone() });
        diagnostics.retain(|it| {
            state.config.levels.get(it.code) != Level::Allow
                && state.warned.insert((it.text.clone(), line.clone()))
        });
        let message = |it: Diagnostic| it.code.label(text::escape(&format!("{prefix}: {}", it.text)));
        Ok(diagnostics.into_iter().map(message).collect())
    }
}
