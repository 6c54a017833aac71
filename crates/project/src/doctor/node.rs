//! Starts Node and Pulumi's launcher as the CLI's language host would, and probes them.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use ferrule_core::switch::{self, Cause};
use ferrule_plan::json;
use ferrule_simulator::Recorder;
use serde::Deserialize;
use serde_json::Value as Json;

use super::finding::Finding;
use super::lock_files;
use super::probe::{Installations, Probe};
use super::report::DoctorReport;
use crate::error::Result;
use crate::{Program, Project, launch};

const PRELOAD: &str = "ferrule/register";
/// Each lock file, with its package manager.
const LOCKS: [(&str, &str); 5] = [
    ("yarn.lock", "yarn"),
    ("pnpm-lock.yaml", "pnpm"),
    ("bun.lock", "bun"),
    ("npm-shrinkwrap.json", "npm"),
    ("package-lock.json", "npm"),
];

/// What probe.cjs writes.
#[derive(Deserialize)]
struct Answer {
    executable: PathBuf,
    is_bun: bool,
    launcher: Option<PathBuf>,
    has_ferrule: bool,
    on_ferrule: bool,
    /// The script `ferrule/toolchain`. The first release of Ferrule has none.
    toolchain: Option<PathBuf>,
    installations: Installations,
}

/// What `ferrule/toolchain` prints: who turns the entry point into JavaScript under each SDK.
#[derive(Deserialize)]
struct Compilers {
    ferrule: String,
    /// `None` if the official launcher can't run the program.
    official: Option<String>,
    reason: Option<String>,
    /// Why the type check reads every declaration, if it does.
    #[serde(rename = "slowCheck")]
    slow_check: Option<String>,
}

/// Sets `program` to use the Node that the CLI would use. Returns whether that Node can run it on Ferrule, and the
/// command for [`examine_compiler`].
pub fn examine(program: &mut Program, report: &mut DoctorReport) -> Result<(bool, Option<Command>)> {
    let (project, probe) = (&program.project, Probe::new("probe.cjs", include_str!("probe.cjs"))?);
    let node: Answer = match probe.run(Command::new("node").arg(&probe.script).current_dir(project.folder()))
    {
        Ok((answer, _)) => answer,
        Err(cause) => {
            let problem = format!("the CLI would use the `node` on PATH, which fails: {cause}");
            let fix = "put Node 20.6 or newer on PATH, and check NODE_OPTIONS";
            report.findings.push(Finding::cannot_tell("no-interpreter", problem, fix));
            return Ok((false, None));
        }
    };
    let packages = Packages::of(project);
    match &node.launcher {
        _ if node.is_bun => report.findings.push(Cause::BUN.into()),
        None => report.findings.push(packages.no_launcher()),
        Some(launcher) => {
            let mut command = Command::new(&node.executable);
            command.args(project.nodeargs()?).arg(launcher).env_remove("PULUMI_NODEJS_TYPESCRIPT");
            let monitor = Arc::new(Recorder::new(program.stack.target.clone(), Arc::default()));
            let _server = program.connect(&mut command, &probe.script, monitor)?;
            let on_ferrule = probe.run::<Answer>(&mut command).map(|(answer, _)| answer.on_ferrule);
            report.findings.extend(packages.check_launch(on_ferrule, node.has_ferrule));
        }
    }
    report.findings.extend(packages.not_locked());
    report.risks = node.installations.duplicates(effect_of_copies, &packages.deduplicate());
    let can_run = node.has_ferrule && !report.has_finding("bun") && !report.has_finding("launcher");
    let mut toolchain = None;
    match &node.toolchain {
        _ if !can_run => {}
        Some(script) => {
            let command = toolchain.insert(launch::node_script(project, &node.executable, script)?);
            command.arg(&project.entry).current_dir(project.folder());
        }
        None => report.findings.push(Finding::outdated("whether it compiles as the official launcher does")),
    }
    report.interpreter = Some(node.executable.clone());
    program.host.node = Some(node.executable);
    Ok((can_run, toolchain))
}

fn effect_of_copies(package: &str) -> &'static str {
    match package {
        "ferrule" => {
            "Only one copy is preloaded, and code that imports another may expect a different version:"
        }
        "@pulumi/pulumi" => "Their types differ for tsc, and under FERRULE=off each runs its own version:",
        _ => "Each has its own default provider, so a resource that moves between them changes provider:",
    }
}

/// Asks the project's own Ferrule whether the official launcher would use the same compiler, and whether the type
/// check is the fast one. This follows the offline run, so that it covers the files that only a run loads.
pub fn examine_compiler(mut command: Command, report: &mut DoctorReport) -> Result<()> {
    let output = command.env_remove(switch::VARIABLE).stdin(Stdio::null()).output();
    let output = output.map_err(|error| ferrule_process::Error::Run(command.get_program().into(), error))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let answer = printed.lines().next_back().and_then(|line| serde_json::from_str(line).ok());
    let Some(Compilers { ferrule, official, reason, slow_check }) = answer else {
        let error = String::from_utf8_lossy(&output.stderr);
        let problem = format!("Ferrule can't tell how the program would be compiled: {}", error.trim());
        report.findings.push(Finding::new("compiler", problem, "correct the file or setting that is named"));
        return Ok(());
    };
    report.risks.extend(slow_check.map(|cause| {
        Finding::new(
            "slow-check",
            format!("after an edit, the type check reads every declaration file, because {cause}"),
            "remove that cause, or set PULUMI_NODEJS_TRANSPILE_ONLY=true and check the types with `tsc --noEmit`",
        )
    }));
    let reason = reason.map_or(String::new(), |reason| format!(" ({reason})"));
    match official {
        Some(official) if official == ferrule => {}
        Some(official) => report.findings.push(Finding::new(
            "changed-emit",
            format!(
                "the official launcher would compile the program with {official}, and Ferrule with {ferrule}{reason}. \
                 Serialized functions and dynamic providers may show a diff"
            ),
            "run `pulumi preview --diff` before the first `pulumi up`, and check those resources",
        )),
        None => report.risks.push(Finding::new(
            "no-way-back",
            format!("the program would not run under FERRULE=off{reason}. Ferrule uses {ferrule}"),
            "to be able to switch back, use a TypeScript set-up that the official launcher supports",
        )),
    }
    Ok(())
}

/// How the project gets its packages, and the findings whose fix depends on that.
struct Packages<'a> {
    project: &'a Project,
    manager: &'a str,
    lock: Option<PathBuf>,
}

impl<'a> Packages<'a> {
    fn of(project: &'a Project) -> Self {
        let chosen = project.option("packagemanager").filter(|name| *name != "auto");
        let locks = Vec::from_iter(LOCKS.into_iter().filter(|it| chosen.is_none_or(|name| name == it.1)));
        let lock = project.nearest(&Vec::from_iter(locks.iter().map(|it| it.0)));
        let of_lock = locks.iter().find(|it| lock.as_ref().is_some_and(|lock| lock.ends_with(it.0)));
        Self { project, manager: chosen.or(of_lock.map(|it| it.1)).unwrap_or("npm"), lock }
    }

    /// `on_ferrule` is whether Pulumi's launcher ran the probe on Ferrule, or why it didn't run the probe.
    fn check_launch(&self, on_ferrule: std::io::Result<bool>, has_ferrule: bool) -> Vec<Finding> {
        let nodeargs = self.project.option("nodeargs").unwrap_or_default();
        let Cause { code, problem, fix } = Cause::NODEARGS;
        let fix = fix.replace(PRELOAD, format!("{PRELOAD} {nodeargs}").trim_end());
        let is_in_shell = std::env::var("NODE_OPTIONS").is_ok_and(|it| it.contains(PRELOAD));
        match on_ferrule {
            Ok(true) if is_in_shell && !nodeargs.contains(PRELOAD) => {
                let problem = "only NODE_OPTIONS preloads Ferrule, so any other shell gets the official SDK";
                vec![Finding::new(code, problem, fix)]
            }
            Ok(true) => Vec::new(),
            Ok(false) if has_ferrule => vec![Finding::not_on_ferrule(code, problem, fix)],
            Ok(false) => vec![self.not_installed(), Finding::not_on_ferrule(code, problem, fix)],
            Err(_) if !has_ferrule => vec![self.not_installed()],
            Err(cause) => vec![Finding::cannot_tell(
                "launcher",
                format!("Node fails before it reaches the program: {cause}"),
                format!("correct `nodeargs` in Pulumi.yaml, or run `{} install`", self.manager),
            )],
        }
    }

    /// The command that installs Ferrule. Ferrule isn't published, so the name alone would fetch somebody else's package.
    fn install_ferrule(&self) -> String {
        let is_declared = self.project.folder().ancestors().any(|folder| {
            let manifest: Json = json::read(&folder.join("package.json")).unwrap_or_default();
            let kinds = ["dependencies", "devDependencies", "optionalDependencies"];
            kinds.iter().any(|kind| manifest[kind]["ferrule"].is_string())
        });
        let add = format!("add ferrule@file:/path/to/ferrule-{}.tgz", ferrule_core::VERSION);
        format!("{} {}", self.manager, if is_declared { "install" } else { &add })
    }

    fn deduplicate(&self) -> String {
        let command = if self.manager == "bun" { "update" } else { "dedupe" };
        format!("make the version ranges overlap, and run `{} {command}`", self.manager)
    }

    fn not_installed(&self) -> Finding {
        let problem =
            format!("Node doesn't find the package ferrule from {}", self.project.folder().display());
        Finding::not_on_ferrule("not-installed", problem, self.install_ferrule())
    }

    fn no_launcher(&self) -> Finding {
        if self.project.nearest(&[".pnp.cjs"]).is_some() {
            let problem = "the project uses Yarn's Plug'n'Play, and the Node that the CLI starts finds no package without Yarn";
            let fix = "yarn config set nodeLinker node-modules && yarn install";
            return Finding::not_on_ferrule("plug-n-play", problem, fix);
        }
        let folder = self.project.folder().display();
        let problem =
            format!("Node doesn't find @pulumi/pulumi, whose launcher the CLI starts, from {folder}");
        Finding::cannot_tell("no-launcher", problem, format!("{} install", self.manager))
    }

    fn not_locked(&self) -> Option<Finding> {
        let lock = self.lock.as_ref().filter(|lock| !lock_files::in_node_lock(lock))?;
        Some(lock_files::not_locked(lock, "can't preload Ferrule", self.install_ferrule()))
    }
}
