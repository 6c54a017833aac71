//! `ferrule refactor`: finds what was renamed or moved, tries the moves in real previews, and records them.

mod file;
mod report;
mod text;

use std::path::Path;

use ferrule_core::Code;
use ferrule_core::command::TriedMoves;
use ferrule_core::moves::Moves;
use ferrule_core::switch::MOVES_FILE;
use ferrule_plan::json::FileError;
use ferrule_plan::refactor::Proposal;
use ferrule_plan::{Failure, FailureKind, Plan};
use ferrule_process::{PrivateFile, stderr};
use ferrule_project::Host;
use ferrule_pulumi::{Arguments, Cli, CliError, PreviewOptions};

use self::report::Report;
use crate::outcome::{Error, Status};
use crate::{args, output};

/// How many previews may try moves, after the one that finds them.
const MAX_TRIALS: usize = 6;

pub fn run(args: &args::Refactor, host: &Host) -> Result<Status, Error> {
    let folder = file::project_folder(args.project.folder())?;
    let path = folder.join(MOVES_FILE);
    let existing = Moves::read(&path)?;
    let mut cli = args.project.cli(Arguments::default(), host)?;
    let report = match propose(&mut cli, &folder, &existing)? {
        Ok((proposal, plan)) => {
            let is_written = args.write && !proposal.added.is_empty();
            if is_written {
                file::write(&path, &existing, &proposal.moves)?;
            }
            Report::new(&proposal, &plan, existing, is_written)
        }
        Err(failure) => Report::failed(failure),
    };
    match (&report.error, args.json) {
        (_, true) => output::print_json(&serde_json::json!(report))?,
        (Some(failure), _) => stderr::lines("error", &failure.message),
        (None, _) => output::print(&text::to_text(&report))?,
    }
    Ok(if report.error.is_some() { Status::Failure } else { Status::Success })
}

/// The moves, with the preview that confirms them.
fn propose(
    cli: &mut Cli,
    folder: &Path,
    existing: &Moves,
) -> Result<Result<(Proposal, Plan), Failure>, Error> {
    let failed = |message: String| Ok(Err(Failure::new(FailureKind::Refused, message)));
    let first = cli.preview(&PreviewOptions::default())?;
    if let Some(failure) = masked_failure(&first, "") {
        return Ok(Err(failure));
    }
    let mut proposal = Proposal::new(&first, existing.clone());
    for _ in 0..MAX_TRIALS {
        if proposal.added.is_empty() {
            return Ok(Ok((proposal, first)));
        }
        let plan = preview_with(cli, folder, &proposal.moves)?;
        plan.secrets.add_all(&first.secrets);
        if let Some(failure) = masked_failure(&plan, "with the new moves, ") {
            return Ok(Err(failure));
        }
        match proposal.review(&plan) {
            Ok(true) => return Ok(Ok((proposal, plan))),
            Ok(false) => {}
            Err(cause) => {
                return failed(Code::NotOnFerrule.label(format_args!(
                    "{cause}, so nothing was written. Only a program that runs on this version of Ferrule reads \
                     {MOVES_FILE}, and under an older CLI only one whose `main` is inside the project. Check with \
                     `ferrule doctor`, or use the aliases that `ferrule preview` offers"
                )));
            }
        }
    }
    failed(Code::InvalidMove.label(format_args!(
        "the moves still changed after {MAX_TRIALS} previews, so nothing was written; make the change in smaller steps"
    )))
}

/// The moves are passed in a file of their own, since the size of a variable is limited.
fn preview_with(cli: &mut Cli, folder: &Path, moves: &Moves) -> Result<Plan, Error> {
    let file = PrivateFile::new().map_err(CliError::from)?;
    std::fs::write(file.path(), moves.to_text()).map_err(|error| FileError::new(file.path(), error))?;
    cli.instructions.moves = Some(TriedMoves { project: folder.to_owned(), file: file.path().to_owned() });
    Ok(cli.preview(&PreviewOptions::default())?)
}

fn masked_failure(plan: &Plan, context: &str) -> Option<Failure> {
    let Failure { kind, message, .. } = plan.error.as_ref()?;
    let message = Code::ProcessFailed.label_once(&plan.secrets.mask(message));
    Some(Failure::new(*kind, format!("{context}{message}")))
}
