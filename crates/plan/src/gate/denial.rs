//! The operations that `--deny` takes.

use std::str::FromStr;

use crate::steps::{Op, Step};

/// What `--deny` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    /// Every step that amounts to this operation.
    Op(Op),
    /// Every step that may still be a replacement.
    Uncertain,
}

/// A word that `--deny` doesn't take.
#[derive(Debug, thiserror::Error)]
#[error("expected replace, delete, update, create or uncertain")]
pub struct UnknownDenial;

impl FromStr for Denial {
    type Err = UnknownDenial;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let ops = [Op::Replace, Op::Delete, Op::Update, Op::Create].map(Self::Op);
        let mut all = ops.into_iter().chain([Self::Uncertain]);
        all.find(|denial| denial.as_str().eq_ignore_ascii_case(word.trim())).ok_or(UnknownDenial)
    }
}

impl Denial {
    /// Its word on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Op(op) => op.as_str(),
            Self::Uncertain => "uncertain",
        }
    }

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
