//! Finds the Python that the CLI's language host would start, and asks it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ferrule_core::switch::Cause;
use serde::Deserialize;

use super::risks::{self, Installations};
use super::{Examination, Finding, Verdict, ask, listing, nearest, quoted, to_its_end, write_question};
use crate::project::Project;
use crate::{Host, scratch};

/// The wheel's start-up hook, in its `.pth` or `.start` file, knows the launcher by its name.
const LAUNCHER: &str = "pulumi-language-python-exec";
const ON_PATH: [&str; 2] = if cfg!(windows) { ["python", "python3"] } else { ["python3", "python"] };
const SCRIPTS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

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

/// What question.py writes.
#[derive(Deserialize)]
struct Answer {
    sdk: Option<Sdk>,
    executable: PathBuf,
    has_ferrule: bool,
    has_pip: bool,
    source: Option<String>,
    /// What each installed distribution requires.
    requirements: BTreeMap<String, Vec<String>>,
    installations: Installations,
    #[serde(skip)]
    complaint: String,
    #[serde(skip)]
    variables: Vec<(&'static str, OsString)>,
}

struct Examiner<'a> {
    project: &'a Project,
    scratch: &'a Path,
    question: PathBuf,
}

/// Also points `project` at that Python, for running its program.
pub(super) fn examine(project: &mut Project, host: &Host) -> Result<Examination, String> {
    let scratch = scratch()?;
    let question = write_question(scratch.path(), LAUNCHER, include_str!("question.py"))?;
    let examiner = Examiner { project, scratch: scratch.path(), question };
    let chosen = project.option("toolchain").filter(|name| *name != "auto");
    let has = |lock| nearest(project.folder(), &[lock]).is_some();
    let toolchain = match chosen {
        Some("uv") => Toolchain::Uv,
        Some("poetry") => Toolchain::Poetry,
        None if has("uv.lock") => Toolchain::Uv,
        None if has("poetry.lock") => Toolchain::Poetry,
        None | Some("pip") => Toolchain::Pip,
        Some(other) => {
            let problem =
                format!("the toolchain `{other}` is none of pip, uv and poetry, so its Python isn't known");
            return Ok(Finding::new(
                "toolchain",
                Verdict::Unknown,
                problem,
                "correct `toolchain` in Pulumi.yaml",
            )
            .into());
        }
    };
    let answer = match examiner.ask_with(toolchain) {
        Ok(answer) => answer,
        Err(finding) => return Ok(finding.into()),
    };

    let is_on = answer.sdk == Some(Sdk::Ferrule);
    let own = host.python.as_ref().filter(|_| !is_on).and_then(|python| examiner.ask(python, None).ok());
    let source = answer.source.as_deref().or(own.as_ref().and_then(|own| own.source.as_deref()));
    let source = source.map_or("/path/to/ferrule-*.whl".into(), shell_words::quote);
    let unlisted = examiner.unlisted(toolchain, &answer, &source);
    let mut findings = Vec::new();
    if !is_on {
        let elsewhere = own.as_ref().map(|own| &*own.executable).filter(|own| *own != answer.executable);
        findings.push(not_on(toolchain, &answer, unlisted.is_none(), elsewhere, &source));
    } else if chosen.is_none() && toolchain != Toolchain::Pip {
        findings.extend(examiner.older_cli(toolchain));
    }
    findings.extend(unlisted);

    project.interpreter = Some(answer.executable.clone());
    project.variables.extend(answer.variables);
    let effect: fn(&str) -> &str =
        |_| "Python imports the one that comes first on its path, which may differ between machines:";
    let risks =
        risks::two_copies(&answer.installations, effect, "uninstall all but one, or correct PYTHONPATH");
    Ok(Examination { interpreter: Some(answer.executable), has_ferrule: is_on, findings, risks })
}

fn not_on(
    toolchain: Toolchain,
    answer: &Answer,
    is_listed: bool,
    elsewhere: Option<&Path>,
    source: &str,
) -> Finding {
    let python = quoted(&answer.executable);
    let again = if answer.has_ferrule { "--force-reinstall " } else { "" };
    let (verdict, fix) = match toolchain {
        // The CLI runs `uv sync` before the program, and nothing says what that will install.
        Toolchain::Uv if is_listed => (Verdict::Unknown, "uv sync".to_owned()),
        Toolchain::Uv => (Verdict::No, format!("uv add {source}")),
        Toolchain::Poetry if is_listed && !answer.has_ferrule => (Verdict::No, "poetry install".to_owned()),
        Toolchain::Poetry if !is_listed => (Verdict::No, format!("poetry add {source}")),
        _ if answer.has_pip => (Verdict::No, format!("{python} -m pip install {again}{source}")),
        _ => (Verdict::No, format!("uv pip install --python {python} {again}{source}")),
    };
    if answer.has_ferrule {
        let said =
            if answer.complaint.is_empty() { String::new() } else { format!(" ({})", answer.complaint) };
        return Finding::new(
            Cause::NOT_STARTED.code,
            verdict,
            format!("{}{said}", Cause::NOT_STARTED.problem),
            fix,
        );
    }
    let other =
        elsewhere.map(|own| format!("; this command runs in another environment, that of {}", own.display()));
    let problem = format!(
        "the CLI would use {}, which doesn't have Ferrule{}",
        answer.executable.display(),
        other.unwrap_or_default()
    );
    Finding::new("not-installed", verdict, problem, fix)
}

impl Examiner<'_> {
    fn ask_with(&self, toolchain: Toolchain) -> Result<Answer, Finding> {
        let project = self.project;
        let named = project.option("virtualenv").filter(|it| !it.is_empty()).map(|it| project.root.join(it));
        let (environment, create) = match toolchain {
            Toolchain::Pip => (named, "pulumi install"),
            Toolchain::Uv => {
                self.tool("uv", &["--version"])?;
                (named.or_else(|| Some(self.uv_environment())), "pulumi install")
            }
            Toolchain::Poetry => {
                let path = self.tool("poetry", &["env", "info", "--path"])?;
                let problem = "Poetry has no environment for the project";
                let missing = || Finding::new("no-environment", Verdict::Unknown, problem, "poetry install");
                (Some(path.ok_or_else(missing)?.into()), "poetry install")
            }
        };
        let Some(environment) = environment else { return self.ask_on_path() };
        let python = environment.join(SCRIPTS).join(format!("python{}", std::env::consts::EXE_SUFFIX));
        self.ask(&python, Some(&environment)).map_err(|cause| {
            let cause = if python.exists() { cause } else { "it doesn't exist".to_owned() };
            let problem = format!("the CLI would use {}, which can't be asked: {cause}", python.display());
            Finding::new("no-environment", Verdict::Unknown, problem, create)
        })
    }

    fn ask_on_path(&self) -> Result<Answer, Finding> {
        let chosen = std::env::var_os("PULUMI_PYTHON_CMD").filter(|name| !name.is_empty()).map(PathBuf::from);
        let folders = Vec::from_iter(std::env::var_os("PATH").iter().flat_map(std::env::split_paths));
        let is_there = |name: &&str| {
            folders
                .iter()
                .any(|folder| folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)).is_file())
        };
        let python = match chosen {
            Some(path) if path.components().count() > 1 => self.project.folder().join(path),
            Some(name) => name,
            None => ON_PATH.into_iter().find(is_there).unwrap_or(ON_PATH[0]).into(),
        };
        self.ask(&python, None).map_err(|cause| {
            Finding::new(
                "no-interpreter",
                Verdict::Unknown,
                format!("the CLI would use {}, which can't be asked: {cause}", python.display()),
                "in Pulumi.yaml, under `runtime.options`, set `virtualenv`; or correct PULUMI_PYTHON_CMD or PATH",
            )
        })
    }

    /// The host activates a virtual environment, if the Python is in one that it knows of.
    fn ask(&self, python: &Path, environment: Option<&Path>) -> Result<Answer, String> {
        let (mut command, mut variables) = (Command::new(python), Vec::new());
        if let Some(environment) = environment {
            let inherited = std::env::var_os("PATH").unwrap_or_default();
            let folders = [environment.join(SCRIPTS)].into_iter().chain(std::env::split_paths(&inherited));
            variables.extend(std::env::join_paths(folders).map(|path| ("PATH", path)));
            variables.extend([("VIRTUAL_ENV", environment.into()), ("PYTHONHOME", OsString::new())]);
        }
        command.arg("-u").arg(&self.question).current_dir(self.project.folder()).envs(variables.clone());
        let (answer, complaint) = ask(self.scratch, command, to_its_end)?;
        Ok(Answer { complaint, variables, ..answer })
    }

    /// What a toolchain's own command prints, unless it fails.
    fn tool(&self, name: &str, args: &[&str]) -> Result<Option<String>, Finding> {
        let mut command = Command::new(name);
        let output = command.args(args).current_dir(self.project.folder()).stdin(Stdio::null()).output();
        let output = output.map_err(|error| {
            let problem = format!(
                "the CLI would find the project's Python through {name}, which can't be run: {error}"
            );
            Finding::new("toolchain", Verdict::Unknown, problem, format!("pipx install {name}"))
        })?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }

    fn uv_environment(&self) -> PathBuf {
        let folder = self.project.folder();
        let file = nearest(folder, &["uv.lock"]).or_else(|| nearest(folder, &["pyproject.toml"]));
        let name = std::env::var_os("UV_PROJECT_ENVIRONMENT").filter(|name| !name.is_empty());
        file.as_deref().and_then(Path::parent).unwrap_or(folder).join(name.unwrap_or(".venv".into()))
    }

    /// Only recent CLIs choose the toolchain by the lock file. A Python without any SDK deploys nothing.
    fn older_cli(&self, toolchain: Toolchain) -> Option<Finding> {
        let other = self.ask_with(Toolchain::Pip).ok().filter(|other| other.sdk == Some(Sdk::Official))?;
        let name = if toolchain == Toolchain::Uv { "uv" } else { "poetry" };
        Some(Finding::new(
            "toolchain",
            Verdict::Unknown,
            format!(
                "a recent CLI takes {name} from its lock file, but an older one would use {}, with the official SDK",
                other.executable.display()
            ),
            format!("in Pulumi.yaml, under `runtime.options`, set `toolchain: {name}`"),
        ))
    }

    /// Whether the file from which an environment is made again lacks Ferrule.
    fn unlisted(&self, toolchain: Toolchain, answer: &Answer, source: &str) -> Option<Finding> {
        let folder = self.project.folder();
        let lock = |name| nearest(folder, &[name]).unwrap_or_else(|| folder.join(name));
        let file = match toolchain {
            Toolchain::Uv => lock("uv.lock"),
            Toolchain::Poetry => lock("poetry.lock"),
            Toolchain::Pip => {
                let requirements = [folder, &self.project.root].map(|it| it.join("requirements.txt"));
                requirements
                    .into_iter()
                    .find(|it| it.is_file())
                    .or_else(|| nearest(folder, &["uv.lock", "poetry.lock"]))?
            }
        };
        let (is_listed, fix) = match file.file_name()?.to_str()? {
            "uv.lock" => (listing::in_lock(&file), format!("uv add {source}")),
            "poetry.lock" => (listing::in_lock(&file), format!("poetry add {source}")),
            _ => (
                listing::in_requirements(&file, answer.source.as_deref(), &answer.requirements),
                format!("printf '\\n%s\\n' {source} >> {}", quoted(&file)),
            ),
        };
        (!is_listed)
            .then(|| listing::finding(&file, "runs the program on the official SDK, without a word", fix))
    }
}
