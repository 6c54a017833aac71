//! Removes from a plan the secrets that its run has seen.

use crate::gate::Decision;
use crate::steps::Plan;

/// Masks every secret. The gate and the assertions need the real names, so pass copies.
pub fn mask_secrets(plan: &mut Plan, gate: Option<&mut Decision>) {
    let secrets = std::mem::take(&mut plan.secrets);
    let message = |text: &mut String| *text = secrets.mask(text);
    let names = |text: &mut String| *text = secrets.mask_names(text);
    let urn = |text: &mut String| *text = secrets.mask_urn(text);

    for step in &mut plan.steps {
        urn(&mut step.urn);
        step.reasons.iter_mut().chain([&mut step.name]).for_each(names);
        for change in &mut step.values {
            names(&mut change.place);
            change.old.iter_mut().chain(&mut change.new).for_each(message);
        }
    }
    plan.warnings.iter_mut().for_each(message);
    plan.notes.iter_mut().for_each(names);
    if let Some(failure) = &mut plan.error {
        message(&mut failure.message);
        failure.urn.iter_mut().for_each(urn);
    }
    if let Some(decision) = gate {
        decision.kept.iter_mut().for_each(urn);
        for finding in decision.stopped.iter_mut().chain(&mut decision.allowed) {
            urn(&mut finding.urn);
            finding
                .causes
                .iter_mut()
                .chain(&mut finding.approve)
                .chain([&mut finding.name, &mut finding.rule])
                .for_each(names);
        }
    }
}
