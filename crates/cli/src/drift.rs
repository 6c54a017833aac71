//! `ferrule drift`: shows what `ignoreChanges` hides.

use ferrule_core::Code;
use ferrule_plan::sharing::{DriftReport, failed_on_ignored, ignoring_urns};
use ferrule_process::stderr;
use ferrule_project::Host;
use ferrule_pulumi::{Arguments, PreviewOptions, RefreshMode};

use crate::outcome::{Error, Status};
use crate::{args, output};

pub fn run(args: &args::Drift, host: &Host) -> Result<Status, Error> {
    let cli = args.project.cli(Arguments::for_preview(&args.pulumi), host)?;
    let mut plan = cli.preview(&PreviewOptions::default())?;
    if failed_on_ignored(&plan).is_some() {
        plan = cli.preview(&PreviewOptions { refreshes: true, ..PreviewOptions::default() })?;
    }
    let refreshed = match &plan.error {
        Some(failure) => Err(failure.clone()),
        None => cli.refresh(&ignoring_urns(&plan), RefreshMode::Preview, &plan.secrets)?,
    };
    let report = match refreshed {
        Ok(refreshed) => DriftReport::new(&plan, &refreshed, args.show_values),
        Err(failure) => {
            stderr::lines("error", &plan.secrets.mask(&Code::ProcessFailed.label_once(&failure.message)));
            return Ok(Status::Failure);
        }
    };
    output::print(&match (args.json, args.markdown) {
        (true, _) => report.to_json() + "\n",
        (_, true) => report.to_markdown(),
        _ => report.to_text(),
    })?;
    Ok(Status::Success)
}
