//! The steps so far, stored compactly until the plan is built.

use std::sync::Arc;

use ferrule_core::urn::STACK_TYPE;
use ferrule_plan::state::Resource;
use ferrule_plan::{Op, Step};

use super::stack::Stack;

/// A position in the old state, or an index in the new one.
#[derive(Clone, Copy)]
enum Subject {
    Old(usize),
    New(usize),
}

/// A [`Step`] without the fields that can be copied from its resource.
pub struct CompactStep {
    op: Op,
    subject: Subject,
    batch: usize,
    /// Consecutive steps with equal reasons share them.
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

    pub fn expand(&self, stack: &Stack) -> Step {
        let Self { op, subject, batch, may_replace, may_return, is_final, deletes, .. } = *self;
        let resource = match subject {
            Subject::Old(position) => &stack.old[position],
            Subject::New(index) => &stack.new.resources[index],
        };
        let step = Step::new(op, resource, self.reasons.to_vec());
        let reaches_provider = step.reaches_provider || deletes;
        Step { batch, may_replace, may_return, is_final, reaches_provider, ..step }
    }
}

/// The steps so far, in the order of execution.
#[derive(Default)]
pub struct StepList {
    pub list: Vec<CompactStep>,
    /// The batch of the last step.
    pub batch: usize,
}

impl StepList {
    /// Adds steps for the resource that is being registered.
    pub fn push_all(&mut self, stack: &Stack, ops: &[Op], new: &Resource, reasons: Vec<String>) {
        for op in ops {
            self.push(*op, Subject::New(stack.new.resources.len()), new, &reasons);
        }
    }

    pub fn push_old(
        &mut self,
        stack: &Stack,
        op: Op,
        at: usize,
        reasons: &[String],
    ) -> Option<&mut CompactStep> {
        self.push(op, Subject::Old(at), &stack.old[at], reasons)
    }

    /// Adds a step in a new batch. The root stack resource gets no step.
    fn push(
        &mut self,
        op: Op,
        subject: Subject,
        of: &Resource,
        reasons: &[String],
    ) -> Option<&mut CompactStep> {
        self.batch += 1;
        if of.type_token() == STACK_TYPE {
            return None;
        }
        let repeated = self.list.last().map(|last| &last.reasons).filter(|last| ***last == *reasons);
        let (batch, reasons) = (self.batch, repeated.cloned().unwrap_or_else(|| reasons.into()));
        let [may_replace, may_return, is_final, deletes] = [false; 4];
        self.list.push(CompactStep {
            op,
            subject,
            batch,
            reasons,
            may_replace,
            may_return,
            is_final,
            deletes,
        });
        self.list.last_mut()
    }
}
