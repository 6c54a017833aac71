//! What the gate decides about a plan.

use std::collections::HashMap;
use std::fmt::{self, Display};

use ferrule_core::Code;
use ferrule_core::urn::Urn;
use serde::Serialize;

use super::approval::Approval;
use super::denial::Denial;
use crate::steps::{Step, distinct_reasons};
use crate::uncertainty::{self, Uncertainty};

/// What a gate says about a plan.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Decision {
    /// Whether the change may go ahead.
    pub passed: bool,
    /// The URNs of the kept resources that are known to survive.
    pub kept: Vec<String>,
    /// The findings that stop the change.
    pub stopped: Vec<Finding>,
    /// The findings that an approval lets through.
    pub allowed: Vec<Finding>,
    /// The condition that keeps each kept resource, by its URN after the change.
    #[serde(skip)]
    pub conditions: HashMap<String, String>,
    /// What has been approved for each resource, by its URN after the change.
    #[serde(skip)]
    pub approvals: HashMap<String, Approval>,
    /// Whether an approved step destroys a protected resource.
    #[serde(skip)]
    pub ignores_protect: bool,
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

/// What becomes of a resource that breaks a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It loses `protect` or `retainOnDelete`.
    Unprotect,
    /// It shares its object with a resource that is deleted or replaced.
    SameObject,
    /// One of the words of `--deny`.
    #[serde(untagged)]
    Step(Denial),
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A resource that breaks a condition.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The condition, as on the command line: `--keep db`, `--deny replace`. Or `ferrule:keep db`, `protect` or
    /// `same-object`.
    pub rule: String,
    /// The resource's URN, or empty if the finding is about no resource in particular.
    pub urn: String,
    /// Its type.
    #[serde(rename = "type")]
    pub type_token: String,
    /// Its logical name.
    pub name: String,
    /// What becomes of it.
    pub outcome: Outcome,
    /// The reasons for the outcome.
    pub causes: Vec<String>,
    /// What the user can do about the uncertainties among the causes.
    #[serde(rename = "settle")]
    pub remedies: Vec<&'static str>,
    /// The flag that would let it through, if it is stopped and one would.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approve: Option<String>,
    /// Whether it is uncertain in a way that the engine doesn't check.
    #[serde(skip)]
    pub(super) bypasses_plan: bool,
}

impl Finding {
    pub(super) fn new(rule: &str, urn: &str, outcome: Outcome, causes: Vec<String>) -> Self {
        let (type_token, name) = Urn::parse(urn).map_or(("", ""), |urn| (urn.type_token(), urn.name));
        let (rule, urn, type_token, name) = (rule.into(), urn.into(), type_token.into(), name.into());
        Self {
            rule,
            urn,
            type_token,
            name,
            outcome,
            causes,
            remedies: Vec::new(),
            approve: None,
            bypasses_plan: false,
        }
    }

    pub(super) fn uncertain<'a>(
        rule: &str,
        urn: &str,
        uncertainties: impl IntoIterator<Item = &'a Uncertainty>,
    ) -> Self {
        let mut finding = Self::new(rule, urn, Outcome::Step(Denial::Uncertain), Vec::new());
        for uncertainty in uncertainties {
            finding.causes.push(uncertainty.to_string());
            finding.bypasses_plan |= uncertainty.bypasses_plan();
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
        Self::new(rule, urn, Outcome::Step(outcome), distinct_reasons(steps))
    }

    /// Whether it is only uncertain, and the engine would refuse the harm under an update plan.
    pub(super) fn is_left_to_engine(&self) -> bool {
        self.outcome == Outcome::Step(Denial::Uncertain) && !self.bypasses_plan
    }

    /// The condition, the resource and what becomes of it.
    pub fn headline(&self) -> String {
        let Self { rule, name, type_token, .. } = self;
        match self.outcome {
            _ if self.urn.is_empty() => format!("{rule}: this can't be judged"),
            Outcome::SameObject => {
                format!("{rule}: the change would delete an object that is still declared")
            }
            Outcome::Step(Denial::Uncertain) if rule.starts_with("--deny") => {
                format!("{rule}: it is uncertain what the change does to `{name}` ({type_token})")
            }
            Outcome::Step(Denial::Uncertain) => {
                format!("{rule}: `{name}` ({type_token}) isn't known to survive")
            }
            outcome => format!("{rule}: the change would {outcome} `{name}` ({type_token})"),
        }
    }

    /// The causes, then the remedies.
    pub fn details(&self) -> Vec<String> {
        let advice = self.remedies.iter().copied().map(uncertainty::advice);
        let approval = self.approve.iter().filter(|_| self.remedies.is_empty());
        let approval = approval.map(|flag| format!("if it is intended, approve it with `ferrule up {flag}`"));
        self.causes.iter().cloned().chain(advice).chain(approval).collect()
    }
}

/// A selector that the gate can't use.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum GateError {
    /// A `--keep` selects no existing resource.
    #[error("--keep {0}")]
    NothingSelected(EmptySelection),
    /// An exact selector in `ferrule:keep` selects nothing.
    #[error("{}", Code::InvalidSetting.label(.0))]
    Setting(String),
    /// An approval is a name that unrelated resources share.
    #[error("{flag} `{name}` names resources of several types; choose from {}", .choices.join(", "))]
    AmbiguousName {
        /// The approval's flag.
        flag: &'static str,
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
