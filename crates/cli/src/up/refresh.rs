//! Refreshes the resources that have ignored paths and are about to change, so that they keep their live values.

use std::collections::HashSet;

use ferrule_plan::sharing::{self, Refreshed};
use ferrule_plan::{Failure, Plan};
use ferrule_process::stderr;
use ferrule_pulumi::{Cli, PreviewOptions, RefreshMode};

use crate::args;
use crate::outcome::Error;

/// The refreshes of one `ferrule up`.
#[derive(Default)]
pub struct Refreshes {
    /// What the latest preview of a refresh has found, until that is written.
    pending: Vec<Refreshed>,
    /// The URNs whose entries in the state are known to be current.
    current: HashSet<String>,
    /// The URNs that a deployment has tried to change, although its preview didn't.
    pub unforeseen: HashSet<String>,
    /// The resource with ignored paths at which the latest preview has failed.
    refused: Option<String>,
}

fn is_left_to_engine(cli: &Cli) -> bool {
    cli.arguments.has(&["--refresh", "-r"])
}

impl Refreshes {
    /// If a preview has failed at a resource with ignored paths, previews again with a refresh.
    pub fn retry_with_live_values(
        &mut self,
        cli: &Cli,
        plan: &mut Plan,
        options: &args::Gate,
    ) -> Result<(), Error> {
        self.refused = sharing::failed_on_ignored(plan)
            .filter(|urn| !self.current.contains(urn) && !is_left_to_engine(cli));
        if self.refused.is_some() {
            stderr::line(
                "info",
                "the preview has failed at a resource with ignored paths; previewing with live values",
            );
            *plan = cli.preview(&PreviewOptions { refreshes: true, ..options.preview_options() })?;
        }
        Ok(())
    }

    /// Previews the refresh that a plan needs, and adds to the plan what that finds, or its failure. If the deployment
    /// follows `at_once`, a refresh that finds no change needn't be written.
    pub fn preview(
        &mut self,
        cli: &Cli,
        plan: &mut Plan,
        at_once: bool,
        options: &args::Gate,
    ) -> Result<(), Error> {
        self.pending.clear();
        let refused = self.refused.take();
        // A preview with live values can't be deployed, so a refresh and another preview must follow it.
        let at_once = at_once && refused.is_none();
        let mut urns = sharing::refresh_targets(plan);
        urns.extend(refused.filter(|urn| !urns.contains(urn)));
        let unforeseen = plan.existing.iter().filter(|it| self.unforeseen.contains(&it.new_urn));
        let unforeseen =
            HashSet::<_>::from_iter(unforeseen.map(|it| &it.urn).filter(|urn| !urns.contains(urn)));
        urns.extend(sharing::ignoring_urns(plan).into_iter().filter(|urn| unforeseen.contains(urn)));
        urns.retain(|urn| !self.current.contains(urn));
        if plan.error.is_none() && !is_left_to_engine(cli) {
            match cli.refresh(&urns, RefreshMode::Preview, &plan.secrets)? {
                Ok(found) => self.pending = found,
                Err(failure) => plan.error = Some(failure),
            }
        }
        sharing::add_refresh(plan, &self.pending, options.show_values);
        sharing::explain_stale_values(plan, true);
        let unchanged = self.pending.extract_if(.., |it| at_once && it.is_unchanged());
        self.current.extend(unchanged.map(|it| it.urn));
        Ok(())
    }

    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Writes the refresh that was previewed. Returns the URNs that have gone since then.
    pub fn write(&mut self, cli: &Cli, plan: &Plan) -> Result<Result<Vec<String>, Failure>, Error> {
        let previewed = std::mem::take(&mut self.pending);
        let urns = Vec::from_iter(previewed.iter().map(|it| it.urn.clone()));
        let written = cli.refresh(&urns, RefreshMode::Write, &plan.secrets)?;
        self.current.extend(urns);
        Ok(written.map(|written| {
            let gone = written
                .into_iter()
                .zip(previewed)
                .filter(|(now, before)| now.live.is_none() && before.live.is_some());
            gone.map(|(it, _)| it.urn).collect()
        }))
    }

    /// The URNs, in the program, that must not be updated, since that would send ignored values that may be stale.
    pub fn stale(&self, cli: &Cli, plan: &Plan) -> HashSet<String> {
        let ignoring = HashSet::<_>::from_iter(sharing::ignoring_urns(plan));
        let is_stale =
            |urn: &String| ignoring.contains(urn) && !self.current.contains(urn) && !is_left_to_engine(cli);
        plan.existing.iter().filter(|it| is_stale(&it.urn)).map(|it| it.new_urn.clone()).collect()
    }
}
