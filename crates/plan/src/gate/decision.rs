//! What the gate decides about a plan.

use ferrule_core::urn::Urn;
use serde::Serialize;

use super::denial::Denial;
use crate::steps::{Step, distinct_reasons};
use crate::uncertainty::{self, Uncertainty};

/// What a gate says about a plan.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Decision {
    /// Whether the change may go ahead.
    pub passed: bool,
    /// The URNs that `--keep` selects and that are known to survive.
    pub kept: Vec<String>,
    /// The findings that stop the change.
    pub stopped: Vec<Finding>,
    /// The findings that `--allow` lets through.
    pub allowed: Vec<Finding>,
}

impl Decision {
    pub(crate) fn summary(&self) -> String {
        let verdict = if self.passed { "passed" } else { "closed" };
        let counts =
            [(self.stopped.len(), "stopped"), (self.allowed.len(), "allowed"), (self.kept.len(), "kept")];
        let counts =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}"));
        format!("Gate: {verdict}{}.", counts.collect::<String>())
    }
}

/// A resource that breaks a condition.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The condition, as on the command line: `--keep db`, `--deny replace`.
    pub rule: String,
    /// The resource's URN, or empty if the finding is about no resource in particular.
    pub urn: String,
    /// Its type.
    #[serde(rename = "type")]
    pub type_token: String,
    /// Its logical name.
    pub name: String,
    /// What becomes of it: `replace`, `delete`, `update`, `create` or `uncertain`.
    pub outcome: Denial,
    /// The reasons for the outcome.
    pub causes: Vec<String>,
    /// What the user can do about the uncertainties among the causes.
    #[serde(rename = "settle")]
    pub remedies: Vec<&'static str>,
}

impl Finding {
    pub(super) fn new(rule: &str, urn: &str, outcome: Denial, causes: Vec<String>) -> Self {
        let (type_token, name) = Urn::parse(urn).map_or(("", ""), |urn| (urn.type_token(), urn.name));
        let (rule, urn, type_token, name) = (rule.into(), urn.into(), type_token.into(), name.into());
        Self { rule, urn, type_token, name, outcome, causes, remedies: Vec::new() }
    }

    pub(super) fn uncertain<'a>(
        rule: &str,
        urn: &str,
        uncertainties: impl IntoIterator<Item = &'a Uncertainty>,
    ) -> Self {
        let mut finding = Self::new(rule, urn, Denial::Uncertain, Vec::new());
        for uncertainty in uncertainties {
            finding.causes.push(uncertainty.to_string());
            if !finding.remedies.contains(&uncertainty.remedy) {
                finding.remedies.push(uncertainty.remedy);
            }
        }
        finding
    }

    pub(super) fn of(rule: &str, urn: &str, outcome: Denial, steps: &[&Step]) -> Self {
        if outcome == Denial::Uncertain {
            let in_apply = steps.iter().any(|step| step.may_return).then(uncertainty::in_apply);
            let own = steps.iter().flat_map(|step| &step.uncertainties);
            return Self::uncertain(rule, urn, own.chain(&in_apply));
        }
        Self::new(rule, urn, outcome, distinct_reasons(steps))
    }

    /// The condition, the resource and what becomes of it.
    pub fn headline(&self) -> String {
        let Self { rule, name, type_token, .. } = self;
        match self.outcome {
            _ if self.urn.is_empty() => format!("{rule}: this can't be judged"),
            Denial::Uncertain if rule.starts_with("--deny") => {
                format!("{rule}: it is uncertain what the change does to `{name}` ({type_token})")
            }
            Denial::Uncertain => format!("{rule}: `{name}` ({type_token}) isn't known to survive"),
            outcome => format!("{rule}: the change would {outcome} `{name}` ({type_token})"),
        }
    }

    /// The causes, then the remedies.
    pub fn details(&self) -> Vec<String> {
        let advice = self.remedies.iter().copied().map(uncertainty::advice);
        self.causes.iter().cloned().chain(advice).collect()
    }
}

/// A selector that the gate can't use.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum GateError {
    /// A `--keep` selects no existing resource.
    #[error("--keep {0}")]
    NothingSelected(EmptySelection),
    /// An `--allow` is a name that unrelated resources share.
    #[error("--allow `{name}` names resources of several types; choose from {}", .choices.join(", "))]
    AmbiguousName {
        /// The name.
        name: String,
        /// The `type::name` of each resource, in backquotes.
        choices: Vec<String>,
    },
}

/// A selector that matches no resource before the change.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{selector}` selects nothing that exists before the change{}; {advice}", if *.matches_created { ", only what the change creates" } else { "" })]
pub struct EmptySelection {
    pub(super) selector: String,
    pub(super) matches_created: bool,
    pub(super) advice: String,
}
