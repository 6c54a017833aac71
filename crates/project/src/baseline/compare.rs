use std::path::Path;

use ferrule_core::Code;
use ferrule_plan::{Plan, State};
use ferrule_simulator::Setup;

use super::checkout::{Checkout, CheckoutError};
use super::unchanged;
use crate::error::{Error, Result};
use crate::{Host, Program, Project};

/// The earlier program that `--before` names.
pub struct Baseline {
    /// The earlier program's project.
    pub project: Project,
    checkout: Option<Checkout>,
}

impl Baseline {
    /// `before` is a path, or `git:REF` for `current` at that revision. The user named `current` as `program`.
    pub fn find(before: &Path, program: &Path, current: &Project, host: &Host) -> Result<Self> {
        let revision = before.to_str().and_then(|it| it.strip_prefix("git:"));
        let Some(revision) = revision.filter(|_| !before.exists()) else {
            return Ok(Self { project: Project::find(before)?, checkout: None });
        };
        let failed = |cause: CheckoutError| Error::Revision(revision.to_owned(), cause.into());
        let checkout = Checkout::new(revision, program, current).map_err(failed)?;
        Ok(Self { project: checkout.project(current, host).map_err(failed)?, checkout: Some(checkout) })
    }

    /// Plans the change from the earlier program to `current`. `input_files` are the command's rules and mocks.
    pub fn plan(self, mut current: Program, setup: &Setup, input_files: &[&Path]) -> Result<Plan> {
        let earlier = Program::load(self.project, current.stack.clone(), &current.host)?;
        let Program { project, config, .. } = &mut current;
        config.context.uncertainties.extend(earlier.context().uncertainties.iter().cloned());
        config.context.is_same_program = earlier.config.values == config.values
            && match &self.checkout {
                Some(checkout) => unchanged::is_at_revision(&checkout.top, &checkout.revision, input_files),
                None => unchanged::are_copies(project, &earlier.project),
            };
        if let Some(checkout) = &self.checkout {
            let found = checkout.uncertainties(project, &earlier.project, &setup.target.stack);
            config.context.uncertainties.extend(found);
        }

        let (first, state) = earlier.simulate(setup, State::default())?;
        if let Plan { error: Some(mut failure), warnings, secrets, .. } = first {
            self.checkout.iter().for_each(|it| it.explain_missing_module(&mut failure.message));
            failure.message.insert_str(0, "the --before program failed: ");
            return Ok(Plan { error: Some(failure), warnings, secrets, ..Plan::default() });
        }
        let (mut plan, _) = current.simulate(setup, state)?;
        for token in first.unmocked.difference(&plan.unmocked) {
            let warning = format!("the --before program's invoke `{token}` has no mock");
            plan.warnings.push(Code::MissingMock.label(warning));
        }
        Ok(plan)
    }
}
