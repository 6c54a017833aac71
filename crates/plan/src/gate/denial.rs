//! The operations that `--deny` takes.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::Serialize;

use crate::steps::{Op, Step};

/// What `--deny` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Denial {
    /// Every step that may still be a replacement.
    Uncertain,
    /// Every step that amounts to this operation.
    #[serde(untagged)]
    Op(Op),
}

/// A word that `--deny` doesn't take.
#[derive(Debug, thiserror::Error)]
#[error("expected replace, delete, update, create or uncertain")]
pub struct UnknownDenial;

impl FromStr for Denial {
    type Err = UnknownDenial;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let is_named = |denial: &Self| denial.to_string().eq_ignore_ascii_case(word.trim());
        Self::ALL.into_iter().find(is_named).ok_or(UnknownDenial)
    }
}

/// Its word on the command line.
impl Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Denial {
    /// All that the command line takes.
    pub const ALL: [Self; 5] = [
        Self::Op(Op::Replace),
        Self::Op(Op::Delete),
        Self::Op(Op::Update),
        Self::Op(Op::Create),
        Self::Uncertain,
    ];

    pub(super) fn matches(self, step: &Step) -> bool {
        match self {
            Self::Op(op) => step.amounts_to(op),
            Self::Uncertain => step.may_replace,
        }
    }

    /// Whether a step that doesn't match now could match in the real deployment.
    pub(super) fn may_match(self, step: &Step) -> bool {
        match self {
            Self::Op(Op::Replace) => step.may_replace || step.may_return,
            Self::Op(Op::Delete) => step.may_replace,
            Self::Op(Op::Update) => step.may_change || step.may_return,
            Self::Op(_) | Self::Uncertain => false,
        }
    }
}
