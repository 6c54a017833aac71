//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser};
use ferrule_core::planner::Op;

/// Looks at a Pulumi program offline. It deploys nothing and needs no Pulumi CLI or credentials.
#[derive(Parser)]
#[command(name = "ferrule", version)]
pub enum Command {
    /// Print the requests that a program would send
    Inspect(Common),
    /// Say what a deployment would create, update, replace and delete, and why
    #[command(after_help = "Exit status: 0 for a plan, 1 if the program or the deployment would fail, \
                            2 for wrong usage, 3 if --deny matched.")]
    Plan(Plan),
}

#[derive(Args)]
pub struct Common {
    /// A .py, .ts or .js file, or a project folder
    pub program: PathBuf,
    /// Set a configuration value; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub config: Vec<String>,
    /// The stack, whose Pulumi.<STACK>.yaml is read [default: the state's, or dev]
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
    pub common: Common,
    /// Start from what this program would deploy
    #[arg(long, value_name = "PROGRAM", conflicts_with = "state")]
    pub before: Option<PathBuf>,
    /// Start from the output of `pulumi stack export`
    #[arg(long, value_name = "EXPORT.json")]
    pub state: Option<PathBuf>,
    /// A JSON file that says what providers would decide
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Exit with status 3 if the plan has one of these operations
    #[arg(long, value_name = "OPS", value_delimiter = ',', value_parser = denied)]
    pub deny: Vec<Op>,
}

fn denied(word: &str) -> Result<Op, &'static str> {
    let mut deniable = [Op::Replace, Op::Delete, Op::Update, Op::Create].into_iter();
    deniable
        .find(|op| op.as_str().eq_ignore_ascii_case(word.trim()))
        .ok_or("expected replace, delete, update or create")
}
