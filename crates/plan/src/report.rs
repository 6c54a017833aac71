//! A plan together with the gate's decision: what the commands print, and what tests assert on.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use ferrule_core::text::escape;
use serde::Serialize;

use crate::assertion::{self, Indexed, Violation, steps_of};
use crate::gate::{Decision, PlanIndex};
use crate::json;
use crate::render::masking::mask_secrets;
use crate::render::{markdown, text};
use crate::steps::{Plan, distinct_reasons};

/// A plan and the gate's decision about it. Every way to print it masks secrets.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// The plan.
    #[serde(flatten)]
    pub plan: Plan,
    /// The decision, if the gate had conditions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Decision>,
    #[serde(skip)]
    index: OnceLock<PlanIndex>,
}

/// An assertion that doesn't hold, or a name that the plan doesn't have. Its message ends with the whole plan.
#[derive(Debug, thiserror::Error)]
#[error("{cause}\n\n{plan}")]
pub struct AssertionError {
    cause: String,
    plan: String,
}

impl From<Plan> for Report {
    fn from(plan: Plan) -> Self {
        Self::new(plan, None)
    }
}

impl Deref for Report {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        &self.plan
    }
}

impl Report {
    /// Pairs a plan with the decision about it.
    pub fn new(plan: Plan, gate: Option<Decision>) -> Self {
        Self { plan, gate, index: OnceLock::new() }
    }

    fn indexed(&self) -> Indexed<'_> {
        Indexed { plan: self, index: self.index.get_or_init(|| PlanIndex::new(self)) }
    }

    /// The line that counts a plan's steps.
    pub fn summary(plan: &Plan) -> String {
        text::summary(plan)
    }

    /// What `ferrule plan --json` prints.
    pub fn to_json(&self) -> String {
        json::escape(&serde_json::to_string_pretty(&self.masked()).unwrap_or_default())
    }

    /// The same as a value, to which a command can add fields.
    pub fn to_json_value(&self) -> serde_json::Value {
        serde_json::to_value(self.masked()).unwrap_or_default()
    }

    /// The text for a terminal. It gives each reason once, and leaves out unchanged resources that have no reason.
    pub fn to_text(&self, colour: bool) -> String {
        let report = self.masked();
        text::to_text(&report.plan, report.gate.as_ref(), colour)
    }

    /// Markdown for a pull request, with deletions and replacements first. It is cut to fit in a comment.
    pub fn to_markdown(&self) -> String {
        let report = self.masked();
        markdown::to_markdown(&report.plan, report.gate.as_ref())
    }

    /// The operations on the resource with this name, `type::name` or URN, in order.
    pub fn ops(&self, name: &str) -> Result<Vec<String>, AssertionError> {
        let steps = steps_of(self.indexed(), name).map_err(|cause| self.failed(cause))?;
        Ok(steps.iter().map(|step| step.op.to_string()).collect())
    }

    /// The reasons for that resource's steps, each once.
    pub fn reasons(&self, name: &str) -> Result<Vec<String>, AssertionError> {
        Ok(distinct_reasons(&steps_of(self.indexed(), name).map_err(|cause| self.failed(cause))?))
    }

    /// Checks the assertion with this name in snake case, such as `not_replaced`. `None` means that no assertion has
    /// this name and takes this many arguments.
    pub fn check(&self, name: &str, arguments: &[String]) -> Option<Result<(), AssertionError>> {
        Some(assertion::check(self.indexed(), name, arguments)?.map_err(|cause| self.failed(cause)))
    }

    /// Checks that the deployment would succeed.
    pub fn check_succeeds(&self) -> Result<(), AssertionError> {
        self.error.as_ref().map_or(Ok(()), |_| Err(self.failed(Violation::DeploymentFails)))
    }

    fn failed(&self, cause: Violation) -> AssertionError {
        AssertionError {
            cause: escape(&self.secrets.mask_names(&cause.to_string())).into_owned(),
            plan: self.to_text(false),
        }
    }

    fn masked(&self) -> Cow<'_, Self> {
        let mut report = Cow::Borrowed(self);
        if !self.secrets.is_empty() {
            let Self { plan, gate, .. } = report.to_mut();
            mask_secrets(plan, gate.as_mut());
        }
        report
    }
}
