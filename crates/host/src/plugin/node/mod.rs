//! A program for Node.

mod walk;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::context::{Context, output_of};
use super::messages::{Package, ProgramInfo, RunRequest};
use super::program::add_flags;
use crate::setup::NodeOptions;

pub struct Node {
    executable: PathBuf,
    /// The official SDK's launcher. Ferrule's preload takes its place.
    launcher: String,
    options: NodeOptions,
}

impl Node {
    /// Finds Node, the launcher and the program's packages.
    pub fn examine(
        context: &Context,
        info: &ProgramInfo,
        options: NodeOptions,
    ) -> Option<(Self, Vec<Package>)> {
        if std::env::var_os("PULUMI_LANGUAGE_NODEJS_RUN_PATH").is_some() {
            return None;
        }
        let executable = context.find(&["node"])?;
        let mut resolve = context.command(&executable);
        resolve.args(["-e", "fs.writeSync(1, require.resolve('@pulumi/pulumi/cmd/run'))"]);
        let (launcher, packages) = std::thread::scope(|scope| {
            let launcher = scope.spawn(|| output_of(&mut resolve));
            let packages = walk::packages(info.program_directory.as_ref());
            launcher.join().ok()?.zip(packages)
        })?;
        Some((Self { executable, launcher, options }, packages))
    }

    /// The program talks to the monitor itself. The stock host's proxy, and its pipes for `--sync`, serve old SDKs.
    pub fn command(&self, context: &Context, info: &ProgramInfo, run: &RunRequest) -> Option<Command> {
        let mut command = context.command(&self.executable);
        command.args(&self.options.nodeargs).arg(&self.launcher);
        let flags = [
            ("monitor", &*run.monitor_address),
            ("engine", context.engine()),
            ("organization", &run.organization),
            ("project", &run.project),
            ("root-directory", &info.root_directory),
            ("stack", &run.stack),
            ("pwd", &info.program_directory),
        ];
        add_flags(&mut command, flags);
        command.args(run.dry_run.then_some("--dry-run")).args(["--parallel", &run.parallel.to_string()]);

        let config = run.config.iter().map(|(key, value)| {
            let (namespace, name) = key.split_once(':').filter(|(_, name)| !name.contains(':'))?;
            Some((format!("{namespace}:config:{name}"), value))
        });
        command
            .env("PULUMI_CONFIG", serde_json::json!(config.collect::<Option<BTreeMap<_, _>>>()?).to_string())
            .envs(self.options.typescript.then_some(("PULUMI_NODEJS_TYPESCRIPT", "true")))
            .envs(self.options.tsconfig.iter().map(|file| ("PULUMI_NODEJS_TSCONFIG_PATH", file)));
        // Node makes its streams non-blocking, which would reach every process that shares them.
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        Some(command)
    }
}
