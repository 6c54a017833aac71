//! The Pulumi CLI for the project and stack that a command line names.

use std::path::Path;

use ferrule_project::{Host, language_host};
use ferrule_pulumi::{Arguments, Cli, CliError};

use crate::args::Project;

impl Project {
    pub fn folder(&self) -> &Path {
        self.project.as_deref().unwrap_or(".".as_ref())
    }

    pub fn cli(&self, arguments: Arguments, host: &Host) -> Result<Cli, CliError> {
        let mut cli = Cli::new(self.folder(), self.stack.as_deref(), arguments)?;
        cli.language_host = language_host(self.folder(), host);
        Ok(cli)
    }
}
