//! A plan without the secrets that its run has seen.

use std::borrow::Cow;

use super::plan::Plan;

impl Plan {
    /// The plan as it may be shown. The gate and the assertions need the real names, so they use the original.
    pub(super) fn masked(&self) -> Cow<'_, Self> {
        let secrets = &self.secrets;
        if secrets.is_empty() {
            return Cow::Borrowed(self);
        }
        let message = |text: &mut String| *text = secrets.mask(text);
        let names = |text: &mut String| *text = secrets.mask_names(text);
        let urn = |text: &mut String| *text = secrets.mask_urn(text);

        let mut plan = Self { secrets: Default::default(), ..self.clone() };
        for step in &mut plan.steps {
            urn(&mut step.urn);
            step.reasons.iter_mut().chain([&mut step.name]).for_each(names);
        }
        plan.warnings.iter_mut().for_each(message);
        plan.notes.iter_mut().for_each(names);
        if let Some(failure) = &mut plan.error {
            message(&mut failure.message);
            failure.urn.iter_mut().for_each(urn);
        }
        if let Some(ruling) = &mut plan.gate {
            ruling.kept.iter_mut().for_each(urn);
            for finding in ruling.stopped.iter_mut().chain(&mut ruling.allowed) {
                urn(&mut finding.urn);
                finding.causes.iter_mut().chain([&mut finding.name, &mut finding.rule]).for_each(names);
            }
        }
        Cow::Owned(plan)
    }
}
