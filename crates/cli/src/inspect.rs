//! `ferrule inspect`: prints the requests that a program would send.

use ferrule_process::stderr;
use ferrule_project::{Host, Program, Project, Stack, read_optional};
use ferrule_simulator::Record;
use serde_json::json;

use crate::outcome::{Error, Status};
use crate::{args, output};

pub fn run(args: &args::Offline, host: &Host) -> Result<Status, Error> {
    let project = Project::find(&args.program)?;
    let name = Stack::choose(&project, args.stack.as_deref())?;
    let stack = Stack::new(project.name.as_deref(), &name, &args.config)?;
    let program = Program::load(project, stack, host)?;
    let (recorder, error) = program.record(read_optional(args.mocks.as_deref())?)?;

    let (records, context) = (recorder.listing(), program.context());
    let mut warnings = [context.warnings.clone(), recorder.report().warnings].concat();
    warnings.sort();
    if args.json {
        let requests = Vec::from_iter(records.iter().map(Record::to_json));
        let kind = if context.config_error.is_some() { "refused" } else { "program" };
        let error = error.as_ref().map(|message| json!({"kind": kind, "message": message}));
        output::print_json(&json!({"requests": requests, "warnings": warnings, "error": error}))?;
    } else {
        output::print(&String::from_iter(records.iter().map(Record::to_text)))?;
        warnings.iter().for_each(|message| stderr::line("warning", message));
        error.iter().for_each(|message| stderr::lines("error", message));
    }
    Ok(if error.is_some() { Status::Failure } else { Status::Success })
}
