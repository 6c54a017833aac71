//! `ferrule preview`: explains and gates the real engine's preview.

use crate::outcome::{Error, Status};
use crate::{args, output};

pub fn run(args: &args::Preview) -> Result<Status, Error> {
    let project = args.project.as_deref().unwrap_or(".".as_ref());
    let plan = match &args.from {
        Some(file) => ferrule_pulumi::read_preview(file)?,
        None => {
            ferrule_pulumi::run_preview(project, args.stack.as_deref(), &args.pulumi, args.record.as_deref())?
        }
    };
    output::gate_and_print(plan, &args.gate, args.json)
}
