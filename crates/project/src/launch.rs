//! Starts a program with the flags and environment that Pulumi's language hosts give it, and relays its output.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use ferrule_plan::mask::Secrets;
use ferrule_process::{Child, ChildKind, Event, stderr};

use crate::error::{Error, Result};
use crate::project::{Language, Project};

/// Prints the path of Ferrule's launcher. The project's own copy comes first, since the program imports that copy.
const FIND_LAUNCHER: &str = r#"
for (const folder of process.argv.slice(1)) {
    try {
        process.stdout.write(require("module").createRequire(folder + "/").resolve("ferrule/launch"));
        break;
    } catch {}
}"#;

/// More output than this is not held back.
const MAX_HELD_BYTES: usize = 64 << 20;
/// A line that stays unfinished for this long is treated as a prompt.
const PROMPT_PAUSE: Duration = Duration::from_millis(300);
/// How long a program runs before the user is told why no output appears, at a terminal and in a log.
const NOTICE_AT_TERMINAL: Duration = Duration::from_secs(5);
const NOTICE_IN_LOG: Duration = Duration::from_secs(30);
const NOTICE: &str = "the program is still running. Its output is held until it ends, so that secrets can be masked; \
                      Ctrl-C stops the program and shows the output";

/// What the Python or npm package that calls knows of its own installation. Whatever is unset is looked up on `PATH`
/// or from the program's folder.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// A Python in which `ferrule` is installed.
    pub python: Option<PathBuf>,
    /// The Node executable.
    pub node: Option<PathBuf>,
    /// The folder of the npm package.
    pub node_package: Option<PathBuf>,
}

pub fn python<'a>(project: &'a Project, host: &'a Host) -> &'a Path {
    let on_path = Path::new(if cfg!(windows) { "python" } else { "python3" });
    project.interpreter.as_deref().or(host.python.as_deref()).unwrap_or(on_path)
}

/// The command that starts Ferrule's launcher for a preview, without the flags that name the monitor and the stack.
pub fn launcher(project: &Project, host: &Host) -> Result<Command> {
    if project.language == Language::Python {
        let mut command = Command::new(python(project, host));
        command
            .args(["-u", "-m", "ferrule._launch", "--dry_run", "true", "--root_directory"])
            .arg(&project.root);
        return Ok(command);
    }
    let node = host.node.as_deref().unwrap_or(Path::new("node"));
    let mut search = Command::new(node);
    search.args(["-e", FIND_LAUNCHER]).arg(project.folder()).args(&host.node_package).stderr(io::stderr());
    let found = search.output().map_err(|error| ferrule_process::Error::Run(node.into(), error))?.stdout;
    if found.is_empty() {
        return Err(Error::NoNpmPackage(project.root.clone()));
    }
    let mut command = node_script(project, node, Path::new(&*String::from_utf8_lossy(&found)))?;
    command.args(["--dry-run", "--root-directory"]).arg(&project.root);
    Ok(command)
}

/// The command that runs `script` with the project's `nodeargs`, `typescript` and `tsconfig` options.
pub fn node_script(project: &Project, node: &Path, script: &Path) -> Result<Command> {
    let mut command = Command::new(node);
    command.args(project.nodeargs()?).arg(script);
    if project.manifest["runtime"]["options"]["typescript"] != false {
        command.env("PULUMI_NODEJS_TYPESCRIPT", "true");
    }
    command.envs(project.option("tsconfig").map(|path| ("PULUMI_NODEJS_TSCONFIG_PATH", path)));
    Ok(command)
}

/// Runs a program to its end, and writes its output to standard error with `secrets` masked.
///
/// A program may print a value before it sends the request that marks the value as secret. So the output is held until
/// the program ends, unless a person is waiting for it at a prompt or in a debugger.
pub fn run_masked(command: Command, secrets: &Secrets, has_debugger: bool) -> io::Result<ExitStatus> {
    let (mut held, mut last_output, reads_terminal) = (Vec::new(), Instant::now(), io::stdin().is_terminal());
    let delay = if io::stderr().is_terminal() { NOTICE_AT_TERMINAL } else { NOTICE_IN_LOG };
    let mut notice_at = (!has_debugger).then(|| Instant::now() + delay);
    let status = Child::spawn(command, ChildKind::Program)?.wait(|event| {
        if let Event::Stdout(bytes) = event {
            held.extend(bytes);
            last_output = Instant::now();
        }
        let is_prompt = reads_terminal && !held.ends_with(b"\n") && last_output.elapsed() > PROMPT_PAUSE;
        if !held.is_empty() && (has_debugger || is_prompt || held.len() > MAX_HELD_BYTES) {
            let _ = io::stderr().write_all(&secrets.mask_front(&mut held));
            notice_at = None;
        }
        if notice_at.take_if(|at| *at < Instant::now()).is_some() {
            stderr::line("info", NOTICE);
        }
    });
    if !held.is_empty() {
        let _ = io::stderr().write_all(&secrets.mask_bytes(&held));
    }
    status
}
