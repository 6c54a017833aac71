//! A program for Python.

mod packages;
mod toolchain;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use self::packages::Installed;
use self::toolchain::{Environment, Listing};
use super::context::{Context, output_of};
use super::messages::{Package, ProgramInfo, RunRequest};
use super::program::add_flags;
use crate::setup::PythonOptions;

pub struct Python {
    executable: PathBuf,
    virtualenv: Option<PathBuf>,
    /// The script, beside the stock host, that starts a program.
    launcher: PathBuf,
}

impl Python {
    /// Finds the interpreter, the launcher and the program's packages.
    pub fn examine(
        context: &Context,
        info: &ProgramInfo,
        options: &PythonOptions,
    ) -> Option<(Self, Vec<Package>)> {
        let stock = dunce::canonicalize(&context.stock).ok()?;
        let launcher = Some(stock.with_file_name("pulumi-language-python-exec")).filter(|it| it.is_file())?;
        let Environment { executable, virtualenv, listing } = toolchain::resolve(context, info, options)?;
        let python = Self { executable, virtualenv, launcher };
        let probed = output_of(python.interpreter(context).args(["-c", include_str!("probe.py")]))?;
        let installed = serde_json::from_str(&probed).ok().filter(|it: &Installed| it.has("ferrule"))?;
        let packages = match listing {
            Listing::Installed => installed.providers(&installed.pip_list()?)?,
            Listing::Locked(locked) => installed.providers(&locked)?,
            Listing::Either(one, other) => Some(installed.providers(&one)?)
                .filter(|it| Some(it) == installed.providers(&other).as_ref())?,
        };
        Some((python, packages))
    }

    /// The interpreter, with its virtual environment activated.
    fn interpreter(&self, context: &Context) -> Command {
        let mut command = context.command(&self.executable);
        if let Some(folder) = &self.virtualenv {
            let path = OsString::from_iter([folder.join("bin").as_os_str(), ":".as_ref(), &context.path]);
            command.env("PATH", path).env("VIRTUAL_ENV", folder).env_remove("PYTHONHOME");
        }
        command
    }

    pub fn command(&self, context: &Context, info: &ProgramInfo, run: &RunRequest) -> Command {
        let mut command = self.interpreter(context);
        let flags = [
            ("monitor", &*run.monitor_address),
            ("engine", context.engine()),
            ("project", &run.project),
            ("root_directory", &info.root_directory),
            ("stack", &run.stack),
            ("pwd", &run.pwd),
            ("dry_run", &run.dry_run.to_string()),
            ("parallel", &run.parallel.to_string()),
            ("organization", &run.organization),
        ];
        add_flags(command.arg(&self.launcher), flags);
        if !run.config.is_empty() {
            command.env("PULUMI_CONFIG", serde_json::json!(run.config).to_string());
        }
        command
    }
}
