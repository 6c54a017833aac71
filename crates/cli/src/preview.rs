//! `ferrule preview`: explains and gates the real engine's preview.

use ferrule_plan::sharing;
use ferrule_project::{Host, language_host};
use ferrule_pulumi::{Arguments, Cli, PreviewOptions};

use crate::outcome::{Error, Status};
use crate::{args, gating};

pub fn run(args: &args::Preview, host: &Host) -> Result<Status, Error> {
    let project = args.project.as_deref().unwrap_or(".".as_ref());
    let mut plan = match &args.from {
        Some(file) => ferrule_pulumi::read_preview(file)?,
        None => {
            let mut cli = Cli::new(project, args.stack.as_deref(), Arguments::for_preview(&args.pulumi))?;
            cli.language_host = language_host(project, host);
            cli.preview(&PreviewOptions { record: args.record.as_deref(), ..args.gate.preview_options() })?
        }
    };
    sharing::explain_stale_values(&mut plan, Arguments::for_preview(&args.pulumi).has(&["--refresh", "-r"]));
    gating::gate_and_print(plan, &args.gate, args.json)
}
