//! `ferrule preview`: explains and gates the real engine's preview.

use ferrule_plan::sharing;
use ferrule_project::Host;
use ferrule_pulumi::{Arguments, PreviewOptions};

use crate::outcome::{Error, Status};
use crate::{args, gating};

pub fn run(args: &args::Preview, host: &Host) -> Result<Status, Error> {
    let mut plan = match &args.from {
        Some(file) => ferrule_pulumi::read_preview(file)?,
        None => {
            let cli = args.project.cli(Arguments::for_preview(&args.pulumi), host)?;
            cli.preview(&PreviewOptions { record: args.record.as_deref(), ..args.gate.preview_options() })?
        }
    };
    sharing::explain_stale_values(&mut plan, Arguments::for_preview(&args.pulumi).has(&["--refresh", "-r"]));
    gating::gate_and_print(plan, &args.gate, args.json)
}
