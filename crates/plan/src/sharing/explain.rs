//! The reasons that say what a step does with ignored and watched values.

use ferrule_core::path::ExtendedPath;
use ferrule_core::resolve::Comparison;
use ferrule_core::urn::name_of;
use ferrule_core::value::Properties;

use super::resources::{failed_on_ignored, ignoring};
use crate::reasons;
use crate::steps::{Op, Plan};
use crate::uncertainty::{SOURCE_FIRST, Uncertainty};
use crate::values::with_secrets_of;

/// Explains what the SDK has done with the paths that it resolves, since the steps show only the result.
pub(crate) fn explain_own_paths(plan: &mut Plan) {
    if plan.paths.is_empty() {
        return;
    }
    for step in plan.steps.iter_mut().filter(|it| matches!(it.op, Op::Same | Op::Update | Op::Replace)) {
        for place in plan.paths.get(&step.urn).iter().flat_map(|it| &it.may_replace) {
            let cause =
                format!("`{place}` is under replaceOnChanges, and it isn't known yet whether it changes");
            let uncertainty = Uncertainty::new(cause, SOURCE_FIRST);
            step.reasons.push(uncertainty.to_string());
            step.uncertainties.push(uncertainty);
            (step.may_replace, step.may_change) = (true, true);
        }
    }
    // A preview doesn't name the edits that plain paths hide either.
    for resource in if plan.is_preview { Vec::new() } else { ignoring(plan) } {
        let (Some(old), Some(wanted), Some((at, _))) = (&resource.old, &resource.wanted, resource.step)
        else {
            continue;
        };
        let sides = Comparison::new(&old.inputs.clone(), wanted, &resource.own);
        let masked = resource.own.iter().flat_map(|path| sides.masked_changes(path).unwrap_or_default());
        let masked = masked.filter(|it| it.is_known()).map(|it| format!("ignored: `{}`", it.path));
        plan.steps[at].reasons.extend(reasons::summarize(masked));
    }
}

/// Says which ignored values a successor wouldn't keep and, unless the deployment `is_refreshed`, which ones each step
/// would send from the state.
pub fn explain_stale_values(plan: &mut Plan, is_refreshed: bool) {
    if let Some(urn) = failed_on_ignored(plan).filter(|_| !is_refreshed) {
        plan.notes.push(format!(
            "the ignored values of `{}` may be stale; `ferrule up` refreshes them, and `-- --refresh` previews with live ones",
            name_of(&urn)
        ));
    }
    for resource in ignoring(plan).iter().filter(|it| it.changes()) {
        let (Some(old), Some((at, op))) = (&resource.old, resource.step) else { continue };
        let state =
            Comparison::new(&with_secrets_of(&old.inputs.clone(), []), &Properties::new(), resource.paths());
        // A preview doesn't show what a secret holds.
        let has_value =
            |path: &&ExtendedPath| state.has_value(path) != Ok(false) || state.enters_secret(path);
        let (lost, sent) =
            if op == Op::Replace { (&resource.plain[..], &[][..]) } else { (&[][..], &resource.plain[..]) };
        let sent = sent.iter().chain(&resource.own).filter(|path| !is_refreshed && has_value(path)).map(|path| {
            format!("sent from the state: the ignored `{path}`, which overwrites a newer live value unless it is refreshed")
        });
        let lost = lost.iter().filter(has_value).map(|path| reasons::replacement_takes(&format!("`{path}`")));
        let step = &mut plan.steps[at];
        let lost = reasons::summarize(lost.filter(|reason| !step.reasons.contains(reason)));
        step.reasons.extend([reasons::summarize(sent), lost].concat());
    }
}
