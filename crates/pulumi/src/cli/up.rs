//! Runs `pulumi up` with the engine held to an update plan.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};

use ferrule_core::command::{self, Instructions};
use ferrule_core::selector::is_protectable;
use ferrule_core::urn::{PROVIDER_PREFIX, has_default_name, type_of};
use ferrule_plan::{Op, Plan, is_refusal_by_sdk, json};
use ferrule_process::{Event, PrivateFile};

use super::command::{Cli, CliError};
use super::events::{Events, StepEvent};
use crate::refusals::{self, Violation};
use crate::update_plan::{self, Leeway};

/// How to deploy a preview.
pub struct UpOptions<'a> {
    /// The file in which that preview saved its update plan.
    pub update_plan: &'a PrivateFile,
    /// How far the deployment may differ from it.
    pub leeway: &'a Leeway,
    /// Whether the plan destroys a protected resource, with an approval.
    pub ignores_protect: bool,
    /// Whether the CLI's progress goes to standard error, and not to standard output.
    pub keeps_stdout_free: bool,
}

/// What one `pulumi up` has done. Steps are operations with URNs, without the root and default providers.
#[derive(Default)]
pub struct Deployed {
    /// Whether it succeeded.
    pub succeeded: bool,
    /// The steps that changed something.
    pub done: Vec<(Op, String)>,
    /// The steps that failed or didn't finish. A provider may have done part of them.
    pub unfinished: Vec<(Op, String)>,
    /// The URNs that have had a step, an unchanged one too.
    pub seen: HashSet<String>,
    /// What the update plan has refused, each after the URN that was being registered, or an empty one.
    pub violations: Vec<(String, Violation)>,
    /// The URNs that the engine has refused to destroy because they are protected.
    pub protected: Vec<String>,
    /// Whether the SDK has refused to destroy a kept resource or a shared object.
    pub is_refused_by_sdk: bool,
}

impl Cli {
    /// Deploys what `preview` shows, with the CLI's progress on this process's output.
    pub fn up(&self, preview: &Plan, options: &UpOptions<'_>) -> Result<Deployed, CliError> {
        let path = options.update_plan.path();
        let loosened = update_plan::loosen(&json::read_text(path)?, preview, options.leeway)?;
        std::fs::write(path, loosened).map_err(ferrule_process::Error::TempFolder)?;

        let is_terminal =
            if options.keeps_stdout_free { io::stderr().is_terminal() } else { io::stdout().is_terminal() };
        let has_colour = is_terminal && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
        let root = preview.after.first().and_then(|it| ferrule_core::urn::Urn::parse(&it.urn));
        let deploys = Some(root.map(|it| (it.project.to_owned(), it.stack.to_owned())).unwrap_or_default());
        let mut command = self.command("up");
        command
            .args([
                "--yes",
                "--skip-preview",
                if has_colour { "--color=always" } else { "--color=never" },
                "--plan",
            ])
            .arg(path)
            .args(options.ignores_protect.then_some("--ignore-protect"))
            .args(self.arguments.preview.iter().chain(&self.arguments.only_for_up))
            .env(
                command::VARIABLE,
                Instructions { deploys, changing: None, ..self.instructions.clone() }.to_json(),
            );

        // A failed write, as to a closed pipe, must not end a deployment.
        let show = |is_stdout: bool, bytes: &[u8]| match is_stdout && !options.keeps_stdout_free {
            true => drop(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())),
            false => drop(io::stderr().write_all(bytes)),
        };
        let mut held = [Vec::new(), Vec::new()];
        let (status, events) = self.run(command, |event| {
            let (is_stdout, bytes) = match event {
                Event::Stdout(bytes) => (true, bytes),
                Event::Stderr(bytes) => (false, bytes),
                Event::Idle => return,
            };
            held[usize::from(is_stdout)].extend(bytes);
            show(is_stdout, &preview.secrets.mask_front(&mut held[usize::from(is_stdout)]));
        })?;
        [false, true]
            .into_iter()
            .zip(held)
            .for_each(|(is_stdout, rest)| show(is_stdout, &preview.secrets.mask_bytes(&rest)));
        Ok(Deployed { succeeded: status.success(), ..Deployed::from(&events) })
    }
}

impl From<&Events> for Deployed {
    fn from(events: &Events) -> Self {
        let finished = HashSet::<_>::from_iter(events.finished.iter().map(|it| (&it.op, &it.urn)));
        let failed = HashSet::<_>::from_iter(events.failed.iter().map(|it| (&it.op, &it.urn)));
        let mut deployed =
            Self { seen: events.started.iter().map(|it| it.urn.clone()).collect(), ..Self::default() };
        for event in events.started.iter().filter(|it| is_users(&it.urn)) {
            let Some(op) = change_of(event) else { continue };
            let is_custom = ["new", "old"]
                .iter()
                .any(|side| event.details.get(*side).is_some_and(|it| it["custom"] == true));
            let key = (&event.op, &event.urn);
            let is_done = !failed.contains(&key) && (finished.contains(&key) || !is_custom);
            if is_done { &mut deployed.done } else { &mut deployed.unfinished }.push((op, event.urn.clone()));
        }
        for (urn, message) in &events.errors {
            deployed.violations.extend(Violation::find(message).map(|it| (urn.clone(), it)));
            deployed.protected.extend(refusals::of_protected(message).map(|it| it.1));
            deployed.is_refused_by_sdk |= is_refusal_by_sdk(message);
        }
        // The engine starts a deletion, and only then looks at `protect`.
        deployed.unfinished.retain(|(_, urn)| !deployed.protected.contains(urn));
        deployed
    }
}

fn is_users(urn: &str) -> bool {
    is_protectable(urn) || type_of(urn).starts_with(PROVIDER_PREFIX) && !has_default_name(urn)
}

/// The step's operation, if it changes something. `replace` only marks a moment between two other steps.
fn change_of(event: &StepEvent) -> Option<Op> {
    Op::parse(&event.op).filter(|op| !matches!(op, Op::Same | Op::Read | Op::Replace))
}
