//! Starting a program with the flags and environment of the engine's language hosts.

use std::io::IsTerminal;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use ferrule_core::Code;
use ferrule_core::grpc;
use ferrule_core::monitor::Monitor;
use ferrule_core::trace::OFFLINE_MONITOR;
use ferrule_plan::Target;
use ferrule_simulator::{Model, OfflineMonitor};

use crate::config::Config;
use crate::project::{Language, Project};
use crate::{Host, interrupts, program};

/// Prefers the project's own copy, since that is the one which the program imports.
const FIND_LAUNCHER: &str = r#"
for (const folder of process.argv.slice(1)) {
    try {
        process.stdout.write(require("module").createRequire(folder + "/").resolve("ferrule/launch"));
        break;
    } catch {}
}"#;

/// One run of a program.
pub struct Launch<'a> {
    pub project: &'a Project,
    pub target: &'a Target,
    pub organization: &'a str,
    pub config: &'a Config,
    pub host: &'a Host,
}

impl Launch<'_> {
    /// Runs the program against `monitor`, as a preview. What it prints goes to standard error, masked.
    pub fn run<M: Model>(&self, monitor: Arc<OfflineMonitor<M>>) -> Result<ExitStatus, String> {
        let Self { project, host, .. } = self;
        let command = match project.language {
            Language::Python => python(project, host),
            Language::Node => node(project, host)?,
        };
        let secrets = monitor.secrets();
        let awaits_debugger = nodeargs(project)?.iter().any(|word| word.starts_with("--inspect"));
        self.start(command, &project.entry, monitor, move |command| {
            program::run(command, &secrets, awaits_debugger)
        })
    }

    /// Gives the launcher that `command` starts the flags for running `entry` against `monitor`, and has `run` run it.
    pub fn start(
        &self,
        mut command: Command,
        entry: &Path,
        monitor: Arc<dyn Monitor>,
        run: impl FnOnce(Command) -> std::io::Result<ExitStatus> + Send + 'static,
    ) -> Result<ExitStatus, String> {
        let Self { project, target, organization, config, .. } = self;
        interrupts::check()?;
        command.envs(project.variables.iter().cloned());
        let executable = command.get_program().to_owned();
        let failed = |error: std::io::Error| {
            Code::ProcessFailed.label(format!("can't run {}: {error}", executable.display()))
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        runtime.block_on(async {
            let address = grpc::serve(monitor).map_err(failed)?;
            command
                .args([format!("--monitor={address}"), format!("--engine={address}")])
                .args([format!("--project={}", target.project), format!("--stack={}", target.stack)])
                .args([&format!("--organization={organization}"), "--parallel", "64", "--pwd"])
                .args([project.folder(), entry])
                .current_dir(project.folder())
                .env("PULUMI_CONFIG", serde_json::json!(config.values).to_string())
                .env("PULUMI_CONFIG_SECRET_KEYS", serde_json::json!(config.secret_keys).to_string())
                .env(OFFLINE_MONITOR, address.to_string())
                .env_remove("FERRULE");
            let ended = tokio::task::spawn_blocking(move || run(command)).await;
            interrupts::check()?;
            ended.map_err(std::io::Error::other).and_then(|status| status).map_err(failed)
        })
    }
}

/// Puts one line in place of the traceback with which Python's debugger ends when it has no input.
pub fn explain(error: &mut String) {
    if error.lines().any(|line| line.ends_with("bdb.BdbQuit")) && !std::io::stdin().is_terminal() {
        *error = Code::EarlyExit.label(
            "the program stopped at a breakpoint, but standard input is not a terminal; run the command in \
                  one, or set PYTHONBREAKPOINT=0",
        );
    }
}

pub fn interpreter<'a>(project: &'a Project, host: &'a Host) -> &'a Path {
    let on_path = Path::new(if cfg!(windows) { "python" } else { "python3" });
    project.interpreter.as_deref().or(host.python.as_deref()).unwrap_or(on_path)
}

fn python(project: &Project, host: &Host) -> Command {
    let mut command = Command::new(interpreter(project, host));
    if !project.import_roots.is_empty() {
        let inherited = std::env::var_os("PYTHONPATH").filter(|it| !it.is_empty());
        let roots =
            project.import_roots.iter().cloned().chain(inherited.iter().flat_map(std::env::split_paths));
        command.envs(std::env::join_paths(roots).map(|paths| ("PYTHONPATH", paths)));
    }
    command.args(["-u", "-m", "ferrule._launch", "--dry_run", "true", "--root_directory"]).arg(&project.root);
    command
}

pub fn nodeargs(project: &Project) -> Result<Vec<String>, String> {
    shell_words::split(project.option("nodeargs").unwrap_or_default())
        .map_err(|_| Code::InvalidProject.label("the project's `nodeargs` have a quote that is never closed"))
}

fn node(project: &Project, host: &Host) -> Result<Command, String> {
    let node = host.node.as_deref().unwrap_or(Path::new("node"));
    let search = Command::new(node)
        .args(["-e", FIND_LAUNCHER])
        .arg(project.folder())
        .args(&host.node_package)
        .stderr(std::io::stderr())
        .output();
    let found = search
        .map_err(|error| Code::ProcessFailed.label(format!("can't run {}: {error}", node.display())))?
        .stdout;
    if found.is_empty() {
        return Err(Code::NotOnFerrule.label(format!(
            "{}: the npm package isn't installed here; `ferrule doctor` says how to add it",
            project.root.display()
        )));
    }
    let mut command = Command::new(node);
    command.args(nodeargs(project)?);
    command.arg(&*String::from_utf8_lossy(&found)).args(["--dry-run", "--root-directory"]).arg(&project.root);
    set_typescript_options(project, &mut command);
    Ok(command)
}

/// Passes on the project's `typescript` and `tsconfig` options, as the language host does.
pub fn set_typescript_options(project: &Project, command: &mut Command) {
    if project.manifest["runtime"]["options"]["typescript"] != false {
        command.env("PULUMI_NODEJS_TYPESCRIPT", "true");
    }
    command.envs(project.option("tsconfig").map(|path| ("PULUMI_NODEJS_TSCONFIG_PATH", path)));
}
