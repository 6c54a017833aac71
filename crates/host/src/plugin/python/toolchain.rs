//! Asks pip, Poetry or uv for a program's interpreter, and for its list of distributions.

use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::packages::Listed;
use crate::plugin::context::{Context, output_of};
use crate::plugin::messages::ProgramInfo;
use crate::search::folder_with;
use crate::setup::{PythonOptions, Toolchain};

/// The stock host refuses an older Poetry.
const OLDEST_POETRY: (u32, u32) = (1, 8);

pub struct Environment {
    pub executable: PathBuf,
    pub virtualenv: Option<PathBuf>,
    pub listing: Listing,
}

/// The distributions among which the stock host looks for provider packages.
pub enum Listing {
    Installed,
    Locked(Vec<Listed>),
    /// One of the two, by its version. So they must give the same providers.
    Either(Vec<Listed>, Vec<Listed>),
}

/// A `poetry.lock` or `uv.lock`.
#[derive(Deserialize)]
struct LockFile {
    #[serde(default)]
    package: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    version: Option<String>,
    #[serde(default)]
    source: toml::Table,
}

/// What `uv export` prints.
#[derive(Deserialize)]
struct Export {
    #[serde(default)]
    packages: Vec<Listed>,
}

/// `None` also if the virtual environment is missing, since the stock host makes it.
pub fn resolve(context: &Context, info: &ProgramInfo, options: &PythonOptions) -> Option<Environment> {
    let folder = Path::new(&info.program_directory);
    let named = options.virtualenv.as_ref().map(|it| join(info.root_directory.as_ref(), it));
    let locked_by = |file, toolchain| folder_with(file, folder).map(|_| toolchain);
    let toolchain = (options.toolchain)
        .or_else(|| locked_by("uv.lock", Toolchain::Uv))
        .or_else(|| locked_by("poetry.lock", Toolchain::Poetry));
    let (virtualenv, listing) = match (toolchain.unwrap_or(Toolchain::Pip), named) {
        (Toolchain::Uv, named) => uv(context, folder, named)?,
        (Toolchain::Poetry, _) => poetry(context, folder)?,
        (Toolchain::Pip, Some(named)) => (named, Listing::Installed),
        (Toolchain::Pip, None) => {
            let executable = match variable("PULUMI_PYTHON_CMD")? {
                Some(name) => context.find(&[&name]),
                None => context.find(&["python3", "python"]),
            };
            return Some(Environment {
                executable: executable?,
                virtualenv: None,
                listing: Listing::Installed,
            });
        }
    };
    Some(Environment { executable: python_in(&virtualenv)?, virtualenv: Some(virtualenv), listing })
}

fn poetry(context: &Context, folder: &Path) -> Option<(PathBuf, Listing)> {
    let poetry = context.find(&["poetry"])?;
    let version = output_of(context.command(&poetry).args(["--version", "--no-ansi", "--no-plugins"]))?;
    let mut numbers = version.strip_prefix("Poetry (version ")?.split('.').map(|it| it.parse::<u32>().ok());
    numbers.next()?.zip(numbers.next()?).filter(|version| *version >= OLDEST_POETRY)?;
    let virtualenv = PathBuf::from(output_of(context.command(&poetry).args(["env", "info", "--path"]))?);
    let locked = read_lock_file(&folder_with("poetry.lock", folder)?.join("poetry.lock"))?;
    virtualenv.is_absolute().then_some((virtualenv, Listing::Locked(locked)))
}

fn uv(context: &Context, folder: &Path, named: Option<PathBuf>) -> Option<(PathBuf, Listing)> {
    let (workspace, project) = (folder_with("uv.lock", folder)?, folder_with("pyproject.toml", folder)?);
    let own = variable("UV_PROJECT_ENVIRONMENT")?;
    let virtualenv = named.unwrap_or_else(|| join(workspace, own.as_deref().unwrap_or(".venv")));
    python_in(&virtualenv)?;
    let uv = context.find(&["uv"])?;
    let run = |folder: &Path, args: &[&str]| {
        output_of(
            context.command(&uv).args(args).current_dir(folder).env("UV_PROJECT_ENVIRONMENT", &virtualenv),
        )
    };
    let pyproject: toml::Table = read_toml(&project.join("pyproject.toml"))?;
    let name = pyproject.get("project")?.get("name")?.as_str()?;
    let export = run(project, &["export", "--package", name, "--locked", "--format", "pylock.toml"])?;
    // The stock host brings the environment up to date before it starts anything in it.
    run(folder, &["sync", "--inexact"])?;
    let exported = toml::from_str::<Export>(&export).ok()?.packages;
    let listing = Listing::Either(exported, read_lock_file(&workspace.join("uv.lock"))?);
    Some((virtualenv, listing))
}

/// The packages of a lock file, without uv's virtual ones, which are never installed.
fn read_lock_file(file: &Path) -> Option<Vec<Listed>> {
    let real =
        read_toml::<LockFile>(file)?.package.into_iter().filter(|it| !it.source.contains_key("virtual"));
    Some(real.map(|Locked { name, version, .. }| Listed { name, version, marker: None }).collect())
}

fn read_toml<T: DeserializeOwned>(file: &Path) -> Option<T> {
    toml::from_str(&std::fs::read_to_string(file).ok()?).ok()
}

/// A variable's value unless it is empty, or `None` if it isn't text.
fn variable(name: &str) -> Option<Option<String>> {
    std::env::var_os(name).filter(|it| !it.is_empty()).map(|it| it.into_string()).transpose().ok()
}

fn python_in(virtualenv: &Path) -> Option<PathBuf> {
    Some(join(virtualenv, "bin/python")).filter(|file| file.is_file())
}

/// `path` from `base`, as Go joins them: `..` removes a name without looking at links. An absolute path stays as it is.
fn join(base: &Path, path: &str) -> PathBuf {
    if Path::new(path).is_absolute() {
        return path.into();
    }
    let mut joined = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::ParentDir => drop(joined.pop()),
            other => joined.push(other),
        }
    }
    joined
}
