//! The steps so far, in a short form. A plan spells them out.

use std::sync::Arc;

use ferrule_core::urn::STACK_TYPE;
use ferrule_plan::state::{Resource, type_of};
use ferrule_plan::{Op, Step};

use super::deployment::Deployment;

/// A place in the old state or in the new one.
#[derive(Clone, Copy)]
enum Subject {
    Old(usize),
    New(usize),
}

/// What a [`Step`] doesn't take from its resource.
pub struct CompactStep {
    op: Op,
    subject: Subject,
    batch: usize,
    /// Steps in a row that have the same share them.
    pub reasons: Arc<[String]>,
    pub may_replace: bool,
    pub may_return: bool,
    pub is_final: bool,
    /// It asks a provider to delete something.
    pub deletes: bool,
}

impl CompactStep {
    pub fn add(&mut self, reason: &str) {
        self.reasons = self.reasons.iter().cloned().chain([reason.to_owned()]).collect();
    }
}

impl Deployment {
    /// Adds steps for the resource that is being registered.
    pub(crate) fn push_all(&mut self, ops: &[Op], new: &Resource, reasons: Vec<String>) {
        let (subject, is_root) = (Subject::New(self.new.len()), new.type_token() == STACK_TYPE);
        let reasons = Arc::from(reasons);
        for op in ops {
            self.push(*op, subject, is_root, Arc::clone(&reasons));
        }
    }

    pub(crate) fn push_old(
        &mut self,
        op: Op,
        position: usize,
        reasons: Vec<String>,
    ) -> Option<&mut CompactStep> {
        let is_root = type_of(self.old_urn(position)) == STACK_TYPE;
        self.push(op, Subject::Old(position), is_root, reasons.into())
    }

    /// Adds a step in a batch of its own, unless it is the root's.
    fn push(
        &mut self,
        op: Op,
        subject: Subject,
        is_root: bool,
        reasons: Arc<[String]>,
    ) -> Option<&mut CompactStep> {
        self.batch += 1;
        if is_root {
            return None;
        }
        let repeated = self.steps.last().map(|last| &last.reasons).filter(|last| **last == reasons);
        let (batch, reasons) = (self.batch, repeated.cloned().unwrap_or(reasons));
        self.steps.push(CompactStep {
            op,
            subject,
            batch,
            reasons,
            may_replace: false,
            may_return: false,
            is_final: false,
            deletes: false,
        });
        self.steps.last_mut()
    }

    pub(crate) fn step(&self, draft: &CompactStep) -> Step {
        let resource = match draft.subject {
            Subject::Old(position) => &self.old.resources[position],
            Subject::New(index) => &self.new[index],
        };
        let CompactStep { op, batch, may_replace, may_return, is_final, .. } = *draft;
        let step = Step::new(op, resource, draft.reasons.to_vec());
        Step {
            batch,
            may_replace,
            may_return,
            is_final,
            reaches_provider: step.reaches_provider || draft.deletes,
            ..step
        }
    }
}
