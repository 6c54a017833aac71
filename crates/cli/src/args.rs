//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser};
use ferrule_plan::{Approval, Denial};
use ferrule_pulumi::PreviewOptions;

const STATUSES: &str = "Exit status: 0 if the change may go ahead, 1 if the program or the deployment would fail, \
                        2 for wrong usage, 3 if the gate is closed or a kept resource would be destroyed.";

/// Says what a change to a Pulumi program would do, and stops one that destroys what must stay.
#[derive(Parser)]
#[command(name = "ferrule", version)]
pub enum Command {
    /// Print the requests that a program would send, offline
    Inspect(Offline),
    /// Say what a deployment would create, update, replace and delete, and why, offline
    #[command(after_help = STATUSES)]
    Plan(Plan),
    /// Run `pulumi preview`, explain its steps and apply the gate
    #[command(after_help = STATUSES)]
    Preview(Preview),
    /// Preview, apply the gate, ask, and deploy with the engine held to the plan
    #[command(after_help = STATUSES)]
    Up(Up),
    /// Show how the program, the state and the cloud differ at each ignored path
    #[command(after_help = "Exit status: 0 whatever it finds, 1 if a preview fails, 2 for wrong usage.")]
    Drift(Drift),
    /// Find the resources that were renamed or moved, and record them in ferrule.moves.json
    #[command(
        after_help = "Exit status: 0, or 1 if a preview fails or ignores the moves, 2 for wrong usage."
    )]
    Refactor(Refactor),
    /// Say whether `pulumi up` would run a project on Ferrule, and what the switch could change
    #[command(
        after_help = "Exit status: 0 if it would and nothing needs fixing, 1 if not, 2 for wrong usage."
    )]
    Doctor(Doctor),
}

// The arguments that `inspect` and `plan` share. clap would show a doc comment as their help.
#[derive(Args)]
pub struct Offline {
    /// A .py, .ts or .js file, or a project folder
    pub program: PathBuf,
    /// Set a configuration value; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub config: Vec<String>,
    /// The stack, whose Pulumi.<STACK>.yaml is read [default: the state's, the selected one, or the only one]
    #[arg(long)]
    pub stack: Option<String>,
    /// A JSON file with results of invokes and outputs of resources
    #[arg(long, value_name = "FILE")]
    pub mocks: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    pub offline: Offline,
    /// Start from what this program would deploy; git:REF is the same program at that revision
    #[arg(long, value_name = "PROGRAM", conflicts_with = "state")]
    pub before: Option<PathBuf>,
    /// Start from the output of `pulumi stack export`
    #[arg(long, value_name = "EXPORT.json")]
    pub state: Option<PathBuf>,
    /// A JSON file that says what providers would decide
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Ask the installed provider plugins, without credentials, about the types that have no rules
    #[arg(long, requires = "state", conflicts_with = "before")]
    pub providers: bool,
    #[command(flatten)]
    pub gate: Gate,
}

// What the commands that run the Pulumi CLI share.
#[derive(Args)]
pub struct Project {
    /// The project's folder [default: the current one]
    pub project: Option<PathBuf>,
    /// The stack [default: the selected one]
    #[arg(long)]
    pub stack: Option<String>,
}

#[derive(Args)]
pub struct Preview {
    #[command(flatten)]
    pub project: Project,
    /// Read what `pulumi preview --json --show-sames --show-replacement-steps` wrote, and run nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "stack", "pulumi"])]
    pub from: Option<PathBuf>,
    /// Save the results of functions as a mocks file
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub gate: Gate,
    /// Further arguments for `pulumi preview`
    #[arg(last = true, value_name = "PULUMI ARGS")]
    pub pulumi: Vec<String>,
}

#[derive(Args)]
pub struct Up {
    #[command(flatten)]
    pub project: Project,
    /// Deploy without asking, if the gate passes
    #[arg(long, short)]
    pub yes: bool,
    /// Print JSON at the end, and the CLI's progress on standard error
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub gate: Gate,
    /// Further arguments for `pulumi preview` and `pulumi up`
    #[arg(last = true, value_name = "PULUMI ARGS")]
    pub pulumi: Vec<String>,
}

#[derive(Args)]
pub struct Drift {
    #[command(flatten)]
    pub project: Project,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Print a comment for a pull request
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Show the values that differ, but no secret
    #[arg(long)]
    pub show_values: bool,
    /// Further arguments for `pulumi preview`
    #[arg(last = true, value_name = "PULUMI ARGS")]
    pub pulumi: Vec<String>,
}

#[derive(Args)]
pub struct Refactor {
    #[command(flatten)]
    pub project: Project,
    /// Add the new moves to the file
    #[arg(long)]
    pub write: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Doctor {
    /// The project's folder, or one inside it [default: the current one]
    pub project: Option<PathBuf>,
    /// The stack, whose Pulumi.<STACK>.yaml is read [default: the selected one, or the only one]
    #[arg(long)]
    pub stack: Option<String>,
    /// Set a configuration value; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub config: Vec<String>,
    /// A JSON file with results of invokes and outputs of resources
    #[arg(long, value_name = "FILE")]
    pub mocks: Option<PathBuf>,
    /// State that the variables of the stack's ESC environments are already set, as under `pulumi env run`
    #[arg(long)]
    pub in_environment: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Gate {
    /// Print a comment for a pull request
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Show the old and new values, but no secret
    #[arg(long)]
    pub show_values: bool,
    /// Exit with status 3 unless these resources are known to survive: a name, a type, TYPE::NAME, a URN or @stateful
    #[arg(long, value_name = "SELECTOR")]
    pub keep: Vec<String>,
    /// Approve the replacement of these resources
    #[arg(long, value_name = "SELECTOR")]
    pub allow_replace: Vec<String>,
    /// Approve the deletion of these resources
    #[arg(long, value_name = "SELECTOR")]
    pub allow_delete: Vec<String>,
    /// Approve both, and whatever else the gate would stop these resources for
    #[arg(long, value_name = "SELECTOR")]
    pub allow: Vec<String>,
    /// Exit with status 3 if a step is one of: replace, delete, update, create, uncertain
    #[arg(long, value_name = "OPS", value_delimiter = ',')]
    pub deny: Vec<Denial>,
}

impl Gate {
    pub fn to_gate(&self) -> ferrule_plan::Gate {
        let flags = [
            (Approval::REPLACE, &self.allow_replace),
            (Approval::DELETE, &self.allow_delete),
            (Approval::BOTH, &self.allow),
        ];
        let approvals = flags
            .into_iter()
            .flat_map(|(approval, texts)| texts.iter().map(move |it| (approval, it.clone())));
        ferrule_plan::Gate {
            keep: self.keep.clone(),
            approvals: approvals.collect(),
            deny: self.deny.clone(),
            ..Default::default()
        }
    }

    pub fn has_approvals(&self) -> bool {
        !(self.allow.is_empty() && self.allow_replace.is_empty() && self.allow_delete.is_empty())
    }

    pub fn preview_options(&self) -> PreviewOptions<'static> {
        PreviewOptions { has_approvals: self.has_approvals(), ..PreviewOptions::default() }
    }
}
