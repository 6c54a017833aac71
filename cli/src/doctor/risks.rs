//! What a switch to Ferrule could change or rule out, in a project where nothing keeps Ferrule off.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ferrule_core::Code;
use serde::Deserialize;

use super::{Finding, Verdict, node};
use crate::launch;
use crate::project::Project;

/// Something to know before a switch. It needs no mending, and so doesn't change the exit status.
pub(super) struct Risk {
    pub code: &'static str,
    pub problem: String,
    pub fix: String,
}

/// One installation of a package.
#[derive(Deserialize)]
pub(super) struct Installation {
    version: String,
    folder: PathBuf,
}

/// The installations of Ferrule, the official SDK and provider packages, by name.
pub(super) type Installations = BTreeMap<String, Vec<Installation>>;

/// `effect` says what two copies of the named package do in this language.
pub(super) fn two_copies(packages: &Installations, effect: fn(&str) -> &str, fix: &str) -> Vec<Risk> {
    let risk = |(name, copies): (&String, &Vec<Installation>)| {
        let places = copies.iter().map(|it| format!("\n{} in {}", it.version, it.folder.display()));
        let problem = format!(
            "`{name}` is installed {} times. {}{}",
            copies.len(),
            effect(name),
            String::from_iter(places)
        );
        Risk { code: "two-copies", problem, fix: fix.to_owned() }
    };
    packages.iter().filter(|(_, copies)| copies.len() > 1).map(risk).collect()
}

/// `uses` are what the program does that only Ferrule accepts.
pub(super) fn no_way_back<'a>(uses: impl IntoIterator<Item = &'a String>) -> Option<Risk> {
    let uses = String::from_iter(uses.into_iter().map(|it| format!("\n{it}")));
    (!uses.is_empty()).then(|| Risk {
        code: "no-way-back",
        problem: format!("the program uses what only Ferrule accepts, so it would fail under FERRULE=off:{uses}"),
        fix: "to keep the way back open, write these in the official SDK's forms, with the paths on each resource".into(),
    })
}

/// What `ferrule/toolchain` prints: who turns the entry point into JavaScript under each SDK.
#[derive(Deserialize)]
struct Toolchain {
    ferrule: String,
    /// `None` if the official launcher can't run the program.
    official: Option<String>,
    reason: Option<String>,
}

/// Asks the project's own Ferrule, through its `script`, whether the official launcher would emit the same code.
pub(super) fn emit(
    project: &Project,
    node: &Path,
    script: &Path,
) -> Result<(Option<Finding>, Option<Risk>), String> {
    let mut command = Command::new(node);
    command.args(node::without_debugger(project)?).arg(script).arg(&project.entry);
    launch::set_typescript_options(project, &mut command);
    command.current_dir(project.folder()).env_remove(ferrule_core::switch::VARIABLE).stdin(Stdio::null());
    let output = command
        .output()
        .map_err(|error| Code::ProcessFailed.label(format!("can't run {}: {error}", node.display())))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let answer = printed.lines().next_back().and_then(|line| serde_json::from_str(line).ok());
    let Some(Toolchain { ferrule, official, reason }) = answer else {
        let said = String::from_utf8_lossy(&output.stderr);
        let problem = format!("Ferrule can't tell how the program would be compiled: {}", said.trim());
        return Ok((Some(Finding::new("compiler", Verdict::Yes, problem, "correct what it names")), None));
    };
    let reason = reason.map_or(String::new(), |reason| format!(" ({reason})"));
    Ok(match official {
        Some(official) if official == ferrule => (None, None),
        Some(official) => {
            let problem = format!(
                "the official launcher would compile the program with {official}, and Ferrule with {ferrule}{reason}. \
                 Serialized functions and dynamic providers may show a diff"
            );
            let fix = "run `pulumi preview --diff` before the first `pulumi up`, and check those resources";
            (Some(Finding::new("changed-emit", Verdict::Yes, problem, fix)), None)
        }
        None => {
            let problem =
                format!("the program would not run under FERRULE=off{reason}. Ferrule uses {ferrule}");
            let fix =
                "to keep the way back open, use a TypeScript set-up that the official launcher supports"
                    .into();
            (None, Some(Risk { code: "no-way-back", problem, fix }))
        }
    })
}
