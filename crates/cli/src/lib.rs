//! The `ferrule` command: its arguments, one file for each verb, and its output and exit statuses.
//!
//! It is a library, which the Python and npm packages call. It may use all of Ferrule's other crates, and they do the
//! work: `ferrule-project` for `inspect`, `plan` and `doctor`, and `ferrule-pulumi` for `preview` and `up`.

mod args;
mod dispatch;
mod doctor;
mod drift;
mod gating;
mod inspect;
mod outcome;
mod output;
mod plan;
mod preview;
mod project;
mod refactor;
mod up;

pub use dispatch::run;

/// The verbs and their arguments, from which the manual's page is written.
pub fn command() -> clap::Command {
    <args::Command as clap::CommandFactory>::command()
}
