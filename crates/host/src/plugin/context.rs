//! What the plugin was started with.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::search;

pub struct Context {
    /// `python` or `nodejs`.
    pub runtime: String,
    /// The script that started this process.
    pub script: PathBuf,
    /// The host that the CLI would otherwise have started.
    pub stock: PathBuf,
    /// The CLI's arguments for its host. The last is the engine's address.
    pub args: Vec<String>,
    /// The CLI's `PATH`, without the script's folder.
    pub path: OsString,
}

impl Context {
    pub fn from_args(args: &[String]) -> Option<Self> {
        let [runtime, script, stock, args @ ..] = args else { return None };
        let (script, path) = (PathBuf::from(script), std::env::var_os("PATH")?);
        let folders = std::env::split_paths(&path).filter(|folder| Some(&**folder) != script.parent());
        let path = std::env::join_paths(folders).ok()?;
        Some(Self { runtime: runtime.clone(), script, stock: stock.into(), args: args.to_vec(), path })
    }

    pub fn engine(&self) -> &str {
        self.args.last().map_or("", String::as_str)
    }

    /// Removes the script. Providers inherit the CLI's `PATH`, and a Pulumi command that they run must not find it.
    pub fn withdraw(&self) {
        let _ = std::fs::remove_file(&self.script);
    }

    /// A command with the environment that the stock host would have had, and no input.
    pub fn command(&self, executable: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(executable);
        command.env("PATH", &self.path).stdin(Stdio::null());
        command
    }

    /// The executable that the stock host would find for the first of `names` that has one.
    pub fn find(&self, names: &[&str]) -> Option<PathBuf> {
        let find = |name: &&str| match name.contains('/') {
            true => Some(PathBuf::from(name)),
            false => search::on_path(name, &self.path),
        };
        names.iter().find_map(find).filter(|file| file.is_absolute())
    }
}

/// What a command prints, if it succeeds.
pub fn output_of(command: &mut Command) -> Option<String> {
    let output = command.stderr(Stdio::null()).output().ok().filter(|it| it.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}
