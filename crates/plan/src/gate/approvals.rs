//! `--allow`, `--allow-replace` and `--allow-delete`: which findings they let through.

use std::collections::{BTreeSet, HashMap};

use ferrule_core::selector::Selector;
use ferrule_core::text::shell_word;
use ferrule_core::type_pattern;
use ferrule_core::urn::{name_of, type_of};

use super::approval::Approval;
use super::decision::{Finding, GateError, Outcome};
use super::denial::Denial;
use super::index::PlanIndex;
use crate::steps::{Op, Step};

impl Approval {
    /// The approval that lets a finding through, if any can. `is_protected` is what the state says of the resource.
    pub(super) fn needed(finding: &Finding, steps: &[&Step], is_protected: bool) -> Option<Self> {
        let has = |op| steps.iter().any(|step| step.amounts_to(op));
        Some(match finding.outcome {
            _ if finding.urn.is_empty() => return None,
            // These bypass the update plan that holds a deployment while it ignores `protect`.
            _ if is_protected && (has(Op::ReadReplacement) || has(Op::ImportReplacement)) => return None,
            Outcome::SameObject => return None,
            Outcome::Step(Denial::Op(Op::Replace | Op::Delete) | Denial::Uncertain) if has(Op::Delete) => {
                Self::DELETE
            }
            Outcome::Step(Denial::Op(Op::Delete)) => Self::DELETE,
            Outcome::Step(Denial::Op(Op::Replace)) => Self::REPLACE,
            Outcome::Step(Denial::Uncertain) if !has(Op::Read) && !finding.rule.ends_with("update") => {
                Self::REPLACE
            }
            Outcome::Step(_) | Outcome::Unprotect => Self::BOTH,
        })
    }

    pub(super) fn covers(self, needed: Self) -> bool {
        (self.replace || !needed.replace) && (self.delete || !needed.delete)
    }

    /// The flag that approves this for one resource, by its name if that is unique.
    pub(super) fn for_resource(self, index: &PlanIndex, urn: &str) -> String {
        let name = name_of(urn);
        let selector = if index.named(name).len() > 1 { urn } else { name };
        format!("{} {}", self.flag(), shell_word(selector))
    }
}

/// What these approvals give each resource, by its URN after the change.
pub fn by_resource(
    index: &PlanIndex,
    approvals: &[(Approval, String)],
) -> Result<HashMap<String, Approval>, GateError> {
    let mut approved: HashMap<String, Approval> = HashMap::new();
    for (approval, text) in approvals {
        refuse_ambiguous(index, *approval, text)?;
        for at in index.approved(Selector(text)) {
            let given = approved.entry(index.urn(at).to_owned()).or_default();
            *given = Approval {
                replace: given.replace || approval.replace,
                delete: given.delete || approval.delete,
            };
        }
    }
    Ok(approved)
}

/// Refuses a bare name that would approve unrelated resources. A component may share its name with its children.
fn refuse_ambiguous(index: &PlanIndex, approval: Approval, text: &str) -> Result<(), GateError> {
    let name = text.trim();
    let named = &index.named(text) | &index.named(name);
    let outer = &named - &index.descendants(&named);
    let types = BTreeSet::from_iter(outer.into_iter().map(|at| type_of(index.urn(at))));
    if types.len() < 2 {
        return Ok(());
    }
    let choices =
        Vec::from_iter(types.iter().map(|token| format!("`{}::{name}`", type_pattern::printed(token))));
    Err(GateError::AmbiguousName { flag: approval.flag(), name: name.to_owned(), choices })
}
