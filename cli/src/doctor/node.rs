//! Starts Node and the launcher as the CLI's language host would, and asks them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use ferrule_core::switch::Cause;
use ferrule_plan::json;
use ferrule_simulator::Recorder;
use serde::Deserialize;
use serde_json::Value as Json;

use super::risks::{self, Installations};
use super::{Examination, Finding, Verdict, ask, listing, nearest, to_its_end, write_question};
use crate::launch::{self, Launch};
use crate::project::Project;
use crate::scratch;

const PRELOAD: &str = "ferrule/register";
/// Each lock file, with its package manager.
const LOCKS: [(&str, &str); 5] = [
    ("yarn.lock", "yarn"),
    ("pnpm-lock.yaml", "pnpm"),
    ("bun.lock", "bun"),
    ("npm-shrinkwrap.json", "npm"),
    ("package-lock.json", "npm"),
];

/// What question.cjs writes.
#[derive(Deserialize)]
struct Answer {
    executable: PathBuf,
    is_bun: bool,
    launcher: Option<PathBuf>,
    has_ferrule: bool,
    on_ferrule: bool,
    /// The script that says who compiles the program. Ferrule 0.1 has none.
    toolchain: Option<PathBuf>,
    installations: Installations,
}

pub(super) fn examine(launch: &Launch<'_>) -> Result<Examination, String> {
    let (project, scratch) = (launch.project, scratch()?);
    let question = write_question(scratch.path(), "question.cjs", include_str!("question.cjs"))?;
    let mut alone = Command::new("node");
    alone.arg(&question).current_dir(project.folder());
    let found: Answer = match ask(scratch.path(), alone, to_its_end) {
        Ok((answer, _)) => answer,
        Err(cause) => {
            let problem = format!("the CLI would use the `node` on PATH, which can't be asked: {cause}");
            let fix = "put Node 20.6 or newer on PATH, and check NODE_OPTIONS";
            return Ok(Finding::new("no-interpreter", Verdict::Unknown, problem, fix).into());
        }
    };
    let packages = Packages::of(project);
    let mut findings = Vec::new();
    match &found.launcher {
        _ if found.is_bun => findings.push(Cause::BUN.into()),
        None => findings.push(packages.no_launcher()),
        Some(launcher) => {
            let mut command = Command::new(&found.executable);
            command.args(without_debugger(project)?).arg(launcher).env_remove("PULUMI_NODEJS_TYPESCRIPT");
            let monitor = Arc::new(Recorder::new(launch.target.clone(), Arc::default()));
            let run = |command| launch.start(command, &question, monitor, |mut it| it.status()).map(drop);
            let launched = ask::<Answer>(scratch.path(), command, run).map(|(answer, _)| answer.on_ferrule);
            findings.extend(judge(project, launched, found.has_ferrule, &packages));
        }
    }
    findings.extend(packages.unlisted());
    let has_ferrule = found.has_ferrule && !findings.iter().any(|it| ["bun", "launcher"].contains(&it.code));
    let mut risks = risks::two_copies(&found.installations, effect_of_copies, &packages.deduplicate());
    if let Some(script) = found.toolchain.as_ref().filter(|_| has_ferrule) {
        let (finding, risk) = risks::emit(project, &found.executable, script)?;
        findings.extend(finding);
        risks.extend(risk);
    }
    Ok(Examination { interpreter: Some(found.executable), has_ferrule, findings, risks })
}

fn effect_of_copies(package: &str) -> &str {
    match package {
        "ferrule" => {
            "Only one of them is preloaded, and code that imports another may expect a different version:"
        }
        "@pulumi/pulumi" => {
            "Their types differ for tsc, and under FERRULE=off each runs its own version of the SDK:"
        }
        _ => {
            "Each has its own default provider, and a resource that moves from one to the other changes its provider:"
        }
    }
}

/// The project's `nodeargs`, but for those that would wait for a debugger.
pub(super) fn without_debugger(project: &Project) -> Result<Vec<String>, String> {
    let mut words = launch::nodeargs(project)?;
    words.retain(|word| !word.starts_with("--inspect-brk") && !word.starts_with("--inspect-wait"));
    Ok(words)
}

/// `launched` is whether the launcher ran its program on Ferrule, or why it ran none.
fn judge(
    project: &Project,
    launched: Result<bool, String>,
    has_ferrule: bool,
    packages: &Packages,
) -> Vec<Finding> {
    let nodeargs = project.option("nodeargs").unwrap_or_default();
    let preload = || Finding {
        fix: Cause::NODEARGS.fix.replace(PRELOAD, format!("{PRELOAD} {nodeargs}").trim_end()),
        ..Cause::NODEARGS.into()
    };
    let is_from_shell =
        !nodeargs.contains(PRELOAD) && std::env::var("NODE_OPTIONS").is_ok_and(|it| it.contains(PRELOAD));
    match launched {
        Ok(true) if is_from_shell => {
            let problem =
                "only NODE_OPTIONS preloads Ferrule, so any other shell gets the official SDK".to_owned();
            vec![Finding { verdict: Verdict::Yes, problem, ..preload() }]
        }
        Ok(true) => Vec::new(),
        Ok(false) if has_ferrule => vec![preload()],
        Ok(false) => vec![packages.not_installed(), preload()],
        Err(_) if !has_ferrule => vec![packages.not_installed()],
        Err(cause) => vec![Finding::new(
            "launcher",
            Verdict::Unknown,
            format!("Node fails before it reaches the program: {cause}"),
            format!("correct `nodeargs` in Pulumi.yaml, or run `{} install`", packages.manager),
        )],
    }
}

/// How the project gets its packages.
struct Packages<'a> {
    folder: &'a Path,
    manager: &'a str,
    lock: Option<PathBuf>,
    /// Whether a package.json has Ferrule among its dependencies.
    is_declared: bool,
}

impl<'a> Packages<'a> {
    fn of(project: &'a Project) -> Self {
        let folder = project.folder();
        let chosen = project.option("packagemanager").filter(|name| *name != "auto");
        let locks = Vec::from_iter(LOCKS.into_iter().filter(|it| chosen.is_none_or(|name| name == it.1)));
        let lock = nearest(folder, &Vec::from_iter(locks.iter().map(|it| it.0)));
        let of_lock = locks.iter().find(|it| lock.as_ref().is_some_and(|lock| lock.ends_with(it.0)));
        let is_declared = folder.ancestors().any(|folder| {
            let manifest: Json = json::read(&folder.join("package.json")).unwrap_or_default();
            let kinds = ["dependencies", "devDependencies", "optionalDependencies"];
            kinds.iter().any(|kind| manifest[kind]["ferrule"].is_string())
        });
        Self { folder, manager: chosen.or(of_lock.map(|it| it.1)).unwrap_or("npm"), lock, is_declared }
    }

    /// The package isn't published, so its name alone would fetch another's.
    fn add(&self) -> String {
        let Self { manager, is_declared, .. } = *self;
        if is_declared {
            return format!("{manager} install");
        }
        format!("{manager} add ferrule@file:/path/to/ferrule-{}.tgz", ferrule_core::VERSION)
    }

    fn deduplicate(&self) -> String {
        let command = if self.manager == "bun" { "update" } else { "dedupe" };
        format!("make the version ranges overlap, and run `{} {command}`", self.manager)
    }

    fn not_installed(&self) -> Finding {
        let problem = format!("Node doesn't find the package ferrule from {}", self.folder.display());
        Finding::new("not-installed", Verdict::No, problem, self.add())
    }

    fn no_launcher(&self) -> Finding {
        if nearest(self.folder, &[".pnp.cjs"]).is_some() {
            let problem = "the project uses Yarn's Plug'n'Play, and the Node that the CLI starts finds no package without Yarn";
            let fix = "yarn config set nodeLinker node-modules && yarn install";
            return Finding::new("plug-n-play", Verdict::No, problem, fix);
        }
        let problem = format!(
            "Node doesn't find @pulumi/pulumi, whose launcher the CLI starts, from {}",
            self.folder.display()
        );
        Finding::new("no-launcher", Verdict::Unknown, problem, format!("{} install", self.manager))
    }

    fn unlisted(&self) -> Option<Finding> {
        let lock = self.lock.as_ref().filter(|lock| !listing::in_lock(lock))?;
        Some(listing::finding(lock, "can't preload it", self.add()))
    }
}
