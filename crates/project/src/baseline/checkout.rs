//! `--before git:REF`: a copy of the repository at that revision, in a temporary folder.
//!
//! The files are checked out through a private index, so the user's work tree, index and list of work trees don't change.
//! Git doesn't track the installed packages, so the copy links to those of the work tree.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use ferrule_plan::Uncertainty;
use ferrule_process::TempFolder;

use super::git::{self, GitError};
use crate::launch::{self, Host};
use crate::project::{Language, Project};

const NODE_MODULES: &str = "node_modules";
const NODE_MANIFESTS: [&str; 6] =
    ["package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
const PYTHON_MANIFESTS: [&str; 5] =
    ["requirements.txt", "pyproject.toml", "poetry.lock", "uv.lock", "Pipfile.lock"];

/// How TypeScript, Node and Python say that a file to import is missing.
const MISSING_MODULE: [&str; 7] = [
    "TS2307",
    "TS7016",
    "Cannot find module",
    "Cannot find package",
    "entry point",
    "ModuleNotFoundError",
    "ImportError",
];
/// Folders that git ignores because they are installed or cached, and not because they are built.
const NEVER_BUILT: [&str; 3] = [NODE_MODULES, "venv", "__pycache__"];
const MAX_NAMED_FOLDERS: usize = 5;

/// Prints the folders outside its own installation that Python imports from, including editable packages.
const IMPORT_ROOTS: &str = r#"
import importlib.metadata, json, sys, urllib.parse, urllib.request
roots = [path for path in sys.path if path and not path.startswith(sys.prefix)]
for package in importlib.metadata.distributions():
    source = json.loads(package.read_text("direct_url.json") or "{}")
    if source.get("dir_info", {}).get("editable"):
        roots.append(urllib.request.url2pathname(urllib.parse.urlparse(source["url"]).path))
print(json.dumps(roots))"#;

#[derive(Debug, thiserror::Error)]
pub enum CheckoutError {
    #[error("the repository has no such revision; a shallow clone may have to fetch it")]
    NoRevision,
    #[error("{0} doesn't exist at that revision")]
    NoProgram(PathBuf),
    #[error("Python didn't say where it imports from")]
    NoImportRoots,
    #[error(transparent)]
    PythonPath(#[from] env::JoinPathsError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Project(#[from] crate::Error),
}

pub struct Checkout {
    pub revision: String,
    /// The top folder of the user's work tree.
    pub top: PathBuf,
    /// The top folder of the copy.
    copy: PathBuf,
    /// The program, as the user named it.
    program: PathBuf,
    temp: TempFolder,
}

impl Checkout {
    pub fn new(revision: &str, program: &Path, current: &Project) -> Result<Self, CheckoutError> {
        let top = git::output(git::command(&current.root).args(["rev-parse", "--show-toplevel"]))?;
        let top = dunce::canonicalize(top)?;
        let commit = git::resolve(&top, revision, "commit").ok_or(CheckoutError::NoRevision)?;
        let temp = TempFolder::new().map_err(crate::Error::from)?;
        let folder = dunce::canonicalize(temp.path())?;
        let copy = folder.join("tree").join(top.file_name().unwrap_or_default());
        let mut prefix = std::ffi::OsString::from("--prefix=");
        prefix.extend([copy.as_os_str(), "/".as_ref()]);
        let private_git = || {
            let mut git = git::command(&top);
            git.args(["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"]);
            git.env("GIT_INDEX_FILE", folder.join("index"));
            git
        };
        git::output(private_git().args(["read-tree", &commit]))?;
        git::output(private_git().args(["checkout-index", "--all"]).arg(prefix))?;
        Ok(Self { revision: revision.to_owned(), top, copy, program: program.to_owned(), temp })
    }

    /// Where a path of the work tree is in the copy.
    fn in_copy(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy.join(path.strip_prefix(&self.top).ok()?))
    }

    /// The earlier version of `current`, set up to use the packages that are installed now.
    pub fn project(&self, current: &Project, host: &Host) -> Result<Project, CheckoutError> {
        let path = self.in_copy(&dunce::canonicalize(&self.program)?).filter(|path| path.exists());
        let mut project =
            Project::find(&path.ok_or_else(|| CheckoutError::NoProgram(self.program.clone()))?)?;
        if project.language == Language::Node {
            let mut above = self.top.ancestors().skip(1).map(|it| it.join(NODE_MODULES));
            if let Some(installed) = above.find(|it| it.is_dir()) {
                link(&installed, &self.temp.path().join(NODE_MODULES))?;
            }
            self.link_packages(current.folder())?;
            return Ok(project);
        }
        project.interpreter.clone_from(&current.interpreter);
        let mut search = Command::new(launch::python(current, host));
        let found = search.args(["-c", IMPORT_ROOTS]).current_dir(current.folder()).output();
        let roots: Vec<PathBuf> = found
            .ok()
            .and_then(|it| serde_json::from_slice(&it.stdout).ok())
            .ok_or(CheckoutError::NoImportRoots)?;
        // What Python would import from the work tree must come from the copy.
        let mut roots =
            Vec::from_iter(roots.iter().filter_map(|it| self.in_copy(&dunce::canonicalize(it).ok()?)));
        if !roots.is_empty() {
            roots.extend(
                env::var_os("PYTHONPATH").iter().filter(|it| !it.is_empty()).flat_map(env::split_paths),
            );
            project.variables.push(("PYTHONPATH", env::join_paths(roots)?));
        }
        Ok(project)
    }

    /// Links the npm packages that are visible from `folder` into the copy.
    fn link_packages(&self, folder: &Path) -> io::Result<()> {
        for installed in folder.ancestors().map(|it| it.join(NODE_MODULES)).filter(|it| it.is_dir()) {
            let links =
                self.in_copy(&installed).filter(|it| !it.exists() && it.parent().is_some_and(Path::is_dir));
            links.map_or(Ok(()), |links| self.link_each(&installed, &links))?;
        }
        Ok(())
    }

    /// Makes the folder `links`, with a link for each package in `installed`. A workspace's package links to its source
    /// in the copy, since the earlier program would otherwise run today's code.
    fn link_each(&self, installed: &Path, links: &Path) -> io::Result<()> {
        fs::create_dir(links)?;
        for entry in fs::read_dir(installed)? {
            let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
            let Ok(real) = dunce::canonicalize(&path) else { continue };
            let is_source =
                real.strip_prefix(&self.top).is_ok_and(|it| it.iter().all(|part| part != NODE_MODULES));
            match self.in_copy(&real).filter(|_| is_source) {
                _ if !real.is_dir() || name == ".cache" => {}
                Some(source) => link(&source, &links.join(name)).and_then(|()| self.link_packages(&real))?,
                None if name.as_encoded_bytes().starts_with(b"@") => {
                    self.link_each(&path, &links.join(name))?
                }
                None => link(&real, &links.join(name))?,
            }
        }
        Ok(())
    }

    /// If the earlier program lacks a module, and git ignores files that a build may have made, puts that cause and a
    /// way around it before the program's error.
    pub fn explain_missing_module(&self, error: &mut String) {
        if !MISSING_MODULE.iter().any(|words| error.contains(words)) {
            return;
        }
        let args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let ignored = git::output(git::command(&self.top).args(args)).unwrap_or_default();
        let is_built = |path: &&str| {
            let is_code = ["/", ".js", ".ts", ".py"].iter().any(|end| path.ends_with(end));
            is_code && !path.split('/').any(|part| part.starts_with('.') || NEVER_BUILT.contains(&part))
        };
        let mut built = Vec::from_iter(ignored.split('\0').filter(is_built));
        if built.is_empty() {
            return;
        }
        // The output of a package that the error names comes first.
        built.sort_by_key(|path| {
            !path.trim_end_matches('/').rsplit('/').nth(1).is_some_and(|it| error.contains(it))
        });
        let more = if built.len() > MAX_NAMED_FOLDERS { " and more" } else { "" };
        built.truncate(MAX_NAMED_FOLDERS);
        let program = dunce::canonicalize(&self.program).unwrap_or_default();
        let folder = Path::new("../before").join(program.strip_prefix(&self.top).unwrap_or("".as_ref()));
        let (revision, built, folder) = (&self.revision, built.join("`, `"), folder.display());
        *error = format!(
            "a module is missing, and the checkout of git:{revision} lacks what git ignores: `{built}`{more}. Ferrule runs \
             no build, and today's build would hide a change. Run `git worktree add --detach ../before {revision}`, install \
             and build there, and pass `--before {folder}`; or use --state, or `ferrule preview`\n{error}"
        );
    }

    /// The ways in which the earlier program may run differently in the copy than it did when it was deployed.
    pub fn uncertainties(&self, current: &Project, earlier: &Project, stack: &str) -> Vec<Uncertainty> {
        let (revision, remedy) = (&self.revision, "plan from --state, or run `ferrule preview`");
        let names: &[_] =
            if current.language == Language::Node { &NODE_MANIFESTS } else { &PYTHON_MANIFESTS };
        let manifests =
            current.folder().ancestors().flat_map(|folder| names.iter().map(|it| folder.join(it)));
        let changed = manifests.filter(|path| {
            let old = self.in_copy(path).and_then(|copy| fs::read(copy).ok());
            old.is_some() && old != fs::read(path).ok()
        });
        let mut causes = Vec::from_iter(changed.map(|path| {
            let name = path.strip_prefix(&self.top).unwrap_or(&path).display();
            format!("{name} changed, but the program of git:{revision} ran with today's packages")
        }));
        if current.stack_file(stack).is_some() && earlier.stack_file(stack).is_none() {
            causes.push(format!("git:{revision} has no file for the stack `{stack}`"));
        }
        causes.into_iter().map(|cause| Uncertainty { cause, remedy }).collect()
    }
}

fn link(folder: &Path, name: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(folder, name);
    // On Windows, a symbolic link needs a privilege that most users lack.
    #[cfg(windows)]
    return junction::create(folder, name);
}
