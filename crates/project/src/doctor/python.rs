//! Finds the Python that the CLI's language host would start, and probes it.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ferrule_core::switch::Cause;
use serde::Deserialize;

use super::finding::{Finding, Verdict};
use super::lock_files;
use super::probe::{Installations, Probe};
use super::report::DoctorReport;
use crate::error::Result;
use crate::project::VIRTUALENV_PYTHON;
use crate::{Host, Project};

/// The probe runs under the name of Pulumi's launcher, by which the wheel's `.pth` and `.start` files recognize it.
const LAUNCHER: &str = "pulumi-language-python-exec";
const ON_PATH: [&str; 2] = if cfg!(windows) { ["python", "python3"] } else { ["python3", "python"] };

#[derive(Clone, Copy, PartialEq, Eq)]
enum Toolchain {
    Pip,
    Uv,
    Poetry,
}

#[derive(Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum Sdk {
    Ferrule,
    Official,
}

/// What probe.py writes, and how it was run.
#[derive(Deserialize)]
struct Answer {
    sdk: Option<Sdk>,
    executable: PathBuf,
    has_ferrule: bool,
    has_pip: bool,
    /// The path or URL that Ferrule was installed from.
    source: Option<String>,
    /// What each installed distribution requires.
    requirements: BTreeMap<String, Vec<String>>,
    installations: Installations,
    /// The error that Python printed, if any.
    #[serde(skip)]
    error: Option<String>,
    /// The variables that activate its virtual environment.
    #[serde(skip)]
    variables: Vec<(&'static str, OsString)>,
}

struct Prober<'a> {
    project: &'a Project,
    probe: Probe,
}

/// Sets `project` to use the Python that the CLI would use, and returns whether that Python runs it on Ferrule.
pub fn examine(project: &mut Project, host: &Host, report: &mut DoctorReport) -> Result<bool> {
    let prober = Prober { project, probe: Probe::new(LAUNCHER, include_str!("probe.py"))? };
    let chosen = project.option("toolchain").filter(|name| *name != "auto");
    let toolchain = match chosen {
        Some("uv") => Ok(Toolchain::Uv),
        Some("poetry") => Ok(Toolchain::Poetry),
        None if project.nearest(&["uv.lock"]).is_some() => Ok(Toolchain::Uv),
        None if project.nearest(&["poetry.lock"]).is_some() => Ok(Toolchain::Poetry),
        None | Some("pip") => Ok(Toolchain::Pip),
        Some(other) => Err(Finding::cannot_tell(
            "toolchain",
            format!("the toolchain `{other}` is not pip, uv or poetry, so its Python isn't known"),
            "correct `toolchain` in Pulumi.yaml",
        )),
    };
    let probed = toolchain.and_then(|it| Ok((it, prober.probe_toolchain(it)?)));
    let Ok((toolchain, answer)) = probed.map_err(|finding| report.findings.push(finding)) else {
        return Ok(false);
    };

    let is_on = answer.sdk == Some(Sdk::Ferrule);
    // The Python that runs this command has Ferrule, so it can say where to install Ferrule from.
    let own = host.python.as_ref().filter(|_| !is_on).and_then(|python| prober.probe(python, None).ok());
    let source = answer.source.as_deref().or(own.as_ref().and_then(|own| own.source.as_deref()));
    let source = source.map_or("/path/to/ferrule-*.whl".into(), shell_words::quote);
    let not_locked = not_locked(project, toolchain, &answer, &source);
    if !is_on {
        let own_python = own.as_ref().map(|own| &*own.executable).filter(|own| *own != answer.executable);
        report.findings.push(not_on(toolchain, &answer, not_locked.is_none(), own_python, &source));
    } else if chosen.is_none() && toolchain != Toolchain::Pip {
        report.findings.extend(prober.check_older_cli(toolchain));
    }
    report.findings.extend(not_locked);
    let effect = "Python imports the copy that comes first on its path, which may differ between machines:";
    report.risks =
        answer.installations.duplicates(|_| effect, "uninstall all but one, or correct PYTHONPATH");
    report.interpreter = Some(answer.executable.clone());
    project.interpreter = Some(answer.executable);
    project.variables.extend(answer.variables);
    Ok(is_on)
}

/// Why the CLI's Python doesn't run on Ferrule. `own_python` is the Python of this command, if it is another.
fn not_on(
    toolchain: Toolchain,
    answer: &Answer,
    is_locked: bool,
    own_python: Option<&Path>,
    source: &str,
) -> Finding {
    let python = quoted(&answer.executable);
    let again = if answer.has_ferrule { "--force-reinstall " } else { "" };
    let (verdict, fix) = match toolchain {
        // The CLI runs `uv sync` before the program, and what that installs can't be known beforehand.
        Toolchain::Uv if is_locked => (Verdict::CannotTell, "uv sync".to_owned()),
        Toolchain::Uv => (Verdict::No, format!("uv add {source}")),
        Toolchain::Poetry if is_locked && !answer.has_ferrule => (Verdict::No, "poetry install".to_owned()),
        Toolchain::Poetry if !is_locked => (Verdict::No, format!("poetry add {source}")),
        _ if answer.has_pip => (Verdict::No, format!("{python} -m pip install {again}{source}")),
        _ => (Verdict::No, format!("uv pip install --python {python} {again}{source}")),
    };
    if answer.has_ferrule {
        let Cause { code, problem, .. } = Cause::NOT_STARTED;
        let error = answer.error.as_ref().map_or(String::new(), |error| format!(" ({error})"));
        return Finding { code, verdict, problem: format!("{problem}{error}"), fix };
    }
    let mut problem =
        format!("the CLI would use {}, which doesn't have Ferrule", answer.executable.display());
    problem.extend(
        own_python.map(|it| format!("; this command runs in another environment, that of {}", it.display())),
    );
    Finding { code: "not-installed", verdict, problem, fix }
}

/// Checks that the file from which the environment is installed lists Ferrule.
fn not_locked(project: &Project, toolchain: Toolchain, answer: &Answer, source: &str) -> Option<Finding> {
    let lock = |name| project.nearest(&[name]).unwrap_or_else(|| project.folder().join(name));
    let file = match toolchain {
        Toolchain::Uv => lock("uv.lock"),
        Toolchain::Poetry => lock("poetry.lock"),
        Toolchain::Pip => {
            let mut files =
                [project.folder(), &project.root].into_iter().map(|it| it.join("requirements.txt"));
            files.find(|it| it.is_file()).or_else(|| project.nearest(&["uv.lock", "poetry.lock"]))?
        }
    };
    let (is_listed, fix) = match file.file_name()?.to_str()?.strip_suffix(".lock") {
        Some(tool) => (lock_files::in_python_lock(&file), format!("{tool} add {source}")),
        None => (
            lock_files::in_requirements(&file, answer.source.as_deref(), &answer.requirements),
            format!("printf '\\n%s\\n' {source} >> {}", quoted(&file)),
        ),
    };
    (!is_listed).then(|| lock_files::not_locked(&file, "silently runs on the official SDK", fix))
}

impl Prober<'_> {
    /// Probes the Python that the language host chooses under this toolchain.
    fn probe_toolchain(&self, toolchain: Toolchain) -> Result<Answer, Finding> {
        let project = self.project;
        let named = project.option("virtualenv").filter(|it| !it.is_empty()).map(|it| project.root.join(it));
        let (environment, create) = match (toolchain, named) {
            (Toolchain::Pip, None) => return self.probe_default_python(),
            (Toolchain::Pip, Some(named)) => (named, "pulumi install"),
            (Toolchain::Uv, named) => {
                self.run_tool("uv", &["--version"])?;
                (named.unwrap_or_else(|| self.uv_environment()), "pulumi install")
            }
            (Toolchain::Poetry, _) => {
                let (problem, create) = ("Poetry has no environment for the project", "poetry install");
                let path = self.run_tool("poetry", &["env", "info", "--path"])?;
                (path.ok_or_else(|| Finding::cannot_tell("no-environment", problem, create))?.into(), create)
            }
        };
        let python = environment.join(VIRTUALENV_PYTHON);
        self.probe(&python, Some(&environment)).map_err(|cause| {
            let cause = if python.exists() { format!("fails: {cause}") } else { "doesn't exist".to_owned() };
            let problem = format!("the CLI would use {}, which {cause}", python.display());
            Finding::cannot_tell("no-environment", problem, create)
        })
    }

    /// Probes the Python that the language host uses without a virtual environment.
    fn probe_default_python(&self) -> Result<Answer, Finding> {
        let python = match env::var_os("PULUMI_PYTHON_CMD").filter(|name| !name.is_empty()).map(PathBuf::from)
        {
            Some(path) if path.components().count() > 1 => self.project.folder().join(path),
            Some(name) => name,
            None => ON_PATH.into_iter().find(|name| which::which(name).is_ok()).unwrap_or(ON_PATH[0]).into(),
        };
        self.probe(&python, None).map_err(|cause| {
            let problem = format!("the CLI would use {}, which fails: {cause}", python.display());
            let fix = "in Pulumi.yaml, under `runtime.options`, set `virtualenv`; or correct PULUMI_PYTHON_CMD or PATH";
            Finding::cannot_tell("no-interpreter", problem, fix)
        })
    }

    /// Runs the probe, with `environment` activated as the language host would activate it.
    fn probe(&self, python: &Path, environment: Option<&Path>) -> std::io::Result<Answer> {
        let (mut command, mut variables) = (Command::new(python), Vec::new());
        if let Some(environment) = environment {
            let inherited = env::var_os("PATH").unwrap_or_default();
            let folders = python.parent().map(Path::to_owned).into_iter().chain(env::split_paths(&inherited));
            variables.extend(env::join_paths(folders).map(|path| ("PATH", path)));
            variables.extend([("VIRTUAL_ENV", environment.into()), ("PYTHONHOME", OsString::new())]);
        }
        command.arg("-u").arg(&self.probe.script).current_dir(self.project.folder()).envs(variables.clone());
        let (answer, error) = self.probe.run(&mut command)?;
        Ok(Answer { error, variables, ..answer })
    }

    /// What uv or Poetry prints, or `None` if it runs and fails.
    fn run_tool(&self, name: &str, args: &[&str]) -> Result<Option<String>, Finding> {
        let output =
            Command::new(name).args(args).current_dir(self.project.folder()).stdin(Stdio::null()).output();
        let output = output.map_err(|error| {
            let problem =
                format!("the CLI needs {name} to find the project's Python, and it can't be run: {error}");
            Finding::cannot_tell("toolchain", problem, format!("pipx install {name}"))
        })?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }

    fn uv_environment(&self) -> PathBuf {
        let file = self.project.nearest(&["uv.lock"]).or_else(|| self.project.nearest(&["pyproject.toml"]));
        let name = env::var_os("UV_PROJECT_ENVIRONMENT").filter(|name| !name.is_empty());
        let folder = file.as_deref().and_then(Path::parent).unwrap_or(self.project.folder());
        folder.join(name.unwrap_or(".venv".into()))
    }

    /// Only recent CLIs choose the toolchain by the lock file; older ones use pip's Python. That matters only if
    /// pip's Python has the official SDK, since a Python without any SDK deploys nothing.
    fn check_older_cli(&self, toolchain: Toolchain) -> Option<Finding> {
        let other =
            self.probe_toolchain(Toolchain::Pip).ok().filter(|other| other.sdk == Some(Sdk::Official))?;
        let (name, python) =
            (if toolchain == Toolchain::Uv { "uv" } else { "poetry" }, other.executable.display());
        Some(Finding::cannot_tell(
            "toolchain",
            format!(
                "a recent CLI takes {name} from its lock file, but an older one would use {python}, with the official SDK"
            ),
            format!("in Pulumi.yaml, under `runtime.options`, set `toolchain: {name}`"),
        ))
    }
}

fn quoted(path: &Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}
