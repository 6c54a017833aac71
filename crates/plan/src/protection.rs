//! Marks the steps by which a resource loses `protect` or `retainOnDelete`. The engine calls those unchanged.

use std::collections::HashMap;

use crate::reasons;
use crate::state::Existence;
use crate::steps::{Op, Plan};

/// Call this once the plan has its steps and resources.
pub(crate) fn mark_losses(plan: &mut Plan) {
    let guarded = plan.before.iter().filter(|it| (it.protect || it.retain_on_delete) && !it.external);
    let old = HashMap::<_, _>::from_iter(
        guarded.filter(|it| it.existence != Existence::PendingDelete).map(|it| (&it.urn, it)),
    );
    let old = HashMap::<_, _>::from_iter(
        plan.existing.iter().filter_map(|it| Some((&it.new_urn, *old.get(&it.urn)?))),
    );
    let losses = plan.after.iter().filter(|new| !new.external).filter_map(|new| {
        let old = old.get(&new.urn)?;
        let lost = [
            ("protect", old.protect && !new.protect),
            ("retainOnDelete", old.retain_on_delete && !new.retain_on_delete),
        ];
        Some((&new.urn, Vec::from_iter(lost.into_iter().filter(|it| it.1).map(|it| it.0))))
    });
    let mut losses = HashMap::<_, _>::from_iter(losses);
    for step in plan.steps.iter_mut().filter(|it| matches!(it.op, Op::Same | Op::Update | Op::Replace)) {
        step.loses = losses.remove(&step.urn).unwrap_or_default();
        step.reasons.extend(step.loses.iter().map(|it| reasons::loses(it)));
    }
}
