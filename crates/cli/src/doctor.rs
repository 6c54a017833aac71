//! `ferrule doctor`: says whether a project runs on Ferrule, and what a switch could change.

use ferrule_project::{Doctor, Host};

use crate::outcome::{Error, Status};
use crate::{args, output};

pub fn run(args: &args::Doctor, host: &Host) -> Result<Status, Error> {
    let doctor = Doctor {
        stack: args.stack.as_deref(),
        config: &args.config,
        mocks: args.mocks.as_deref(),
        in_environment: args.in_environment,
        host,
    };
    let report = doctor.examine(args.project.as_deref().unwrap_or(".".as_ref()))?;
    if args.json { output::print_json(&report.to_json()) } else { output::print(&report.to_text()) }?;
    Ok(if report.has_findings() { Status::Failure } else { Status::Success })
}
