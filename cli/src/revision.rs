//! `--before git:REF`: the project as a commit has it, in a folder of its own.
//!
//! The files come through a private index, so the user's work tree, index and list of work trees stay as they are.
//! What git doesn't track, the installed packages, is borrowed from the work tree.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ferrule_core::Code;
use ferrule_plan::Target;
use ferrule_plan::Uncertainty;

use crate::project::{Language, Project};
use crate::{Host, Scratch, launch};

const NODE_MODULES: &str = "node_modules";
const NODE_MANIFESTS: [&str; 5] =
    ["package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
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
/// What is installed or cached, and so isn't the output of a build.
const NEVER_BUILT: [&str; 3] = [NODE_MODULES, "venv", "__pycache__"];
const MAX_NAMED_FOLDERS: usize = 5;

/// Prints where Python imports from beyond its own installation, packages that are installed as editable included.
const IMPORT_ROOTS: &str = r#"
import importlib.metadata, json, sys, urllib.parse, urllib.request
roots = [path for path in sys.path if path and not path.startswith(sys.prefix)]
for package in importlib.metadata.distributions():
    source = json.loads(package.read_text("direct_url.json") or "{}")
    if source.get("dir_info", {}).get("editable"):
        roots.append(urllib.request.url2pathname(urllib.parse.urlparse(source["url"]).path))
print(json.dumps(roots))"#;

pub struct Checkout {
    revision: String,
    scratch: Scratch,
    /// The top of the user's work tree, and of the copy.
    top: PathBuf,
    copy: PathBuf,
}

/// What git printed, or why it failed.
fn git(folder: &Path, index: Option<&Path>, args: &[&OsStr]) -> Result<String, String> {
    let mut command = Command::new("git");
    for setting in [
        "core.sparseCheckout=false",
        "core.splitIndex=false",
        "core.fsmonitor=false",
        "core.hooksPath=/dev/null",
    ] {
        command.args(["-c", setting]);
    }
    command
        .args(args)
        .current_dir(folder)
        .envs(index.map(|path| ("GIT_INDEX_FILE", path)))
        .stdin(Stdio::null());
    let output = command.output().map_err(|error| format!("can't run git: {error}"))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches(['\n', '\r']).to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

impl Checkout {
    pub fn new(revision: &str, project: &Project) -> Result<Self, String> {
        let failed = |cause: String| Code::ProcessFailed.label(format!("--before git:{revision}: {cause}"));
        let top =
            git(&project.root, None, &["rev-parse", "--show-toplevel"].map(OsStr::new)).map_err(failed)?;
        let top = dunce::canonicalize(&top).map_err(|error| failed(error.to_string()))?;
        let name = format!("{revision}^{{commit}}");
        let commit =
            git(&top, None, &["rev-parse", "--verify", "--quiet", "--end-of-options", &name].map(OsStr::new))
                .map_err(|_| {
                    format!("--before git:{revision}: the repository has no such revision; a shallow clone may have to fetch it")
                })?;
        let scratch = crate::scratch()?;
        let folder = dunce::canonicalize(scratch.path()).map_err(|error| failed(error.to_string()))?;
        let (index, copy) =
            (folder.join("index"), folder.join("tree").join(top.file_name().unwrap_or_default()));
        let mut prefix = std::ffi::OsString::from("--prefix=");
        prefix.extend([copy.as_os_str(), "/".as_ref()]);
        git(&top, Some(&index), &["read-tree", &commit].map(OsStr::new)).map_err(failed)?;
        git(&top, Some(&index), &["checkout-index".as_ref(), "--all".as_ref(), &prefix]).map_err(failed)?;
        Ok(Self { revision: revision.to_owned(), scratch, top, copy })
    }

    /// Where a path of the work tree is in the copy.
    fn twin(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy.join(path.strip_prefix(&self.top).ok()?))
    }

    /// The earlier version of `current`, which the user named as `program`.
    pub fn project(&self, program: &Path, current: &Project, host: &Host) -> Result<Project, String> {
        let failed = |cause: &dyn std::fmt::Display| format!("--before git:{}: {cause}", self.revision);
        let path =
            dunce::canonicalize(program).ok().and_then(|path| self.twin(&path)).filter(|path| path.exists());
        let path = path
            .ok_or_else(|| failed(&format_args!("{} doesn't exist at that revision", program.display())))?;
        let mut project = Project::find(&path).map_err(|cause| failed(&cause))?;
        match project.language {
            Language::Node => {
                let outside =
                    self.top.ancestors().skip(1).map(|it| it.join(NODE_MODULES)).find(|it| it.is_dir());
                let above = outside.map_or(Ok(()), |it| link(&it, &self.scratch.path().join(NODE_MODULES)));
                above.and_then(|()| self.lend_packages(current.folder())).map_err(|error| failed(&error))?;
            }
            Language::Python => {
                project.interpreter.clone_from(&current.interpreter);
                let mut search = Command::new(launch::interpreter(current, host));
                let found = search.args(["-c", IMPORT_ROOTS]).current_dir(current.folder()).output();
                let roots = found.ok().and_then(|it| serde_json::from_slice::<Vec<PathBuf>>(&it.stdout).ok());
                let roots = roots.ok_or_else(|| failed(&"Python didn't say where it imports from"))?;
                project.import_roots =
                    roots.iter().filter_map(|it| self.twin(&dunce::canonicalize(it).ok()?)).collect();
            }
        }
        Ok(project)
    }

    /// Links the packages that are visible from `folder` into the copy. One whose source is in the repository, as in a
    /// workspace, is taken from the copy, or the earlier program would run today's code.
    fn lend_packages(&self, folder: &Path) -> std::io::Result<()> {
        for installed in folder.ancestors().map(|it| it.join(NODE_MODULES)).filter(|it| it.is_dir()) {
            let Some(twin) =
                self.twin(&installed).filter(|it| !it.exists() && it.parent().is_some_and(Path::is_dir))
            else {
                continue;
            };
            self.lend_folder(&installed, &twin)?;
        }
        Ok(())
    }

    fn lend_folder(&self, installed: &Path, twin: &Path) -> std::io::Result<()> {
        fs::create_dir(twin)?;
        for entry in fs::read_dir(installed)? {
            let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
            let Ok(real) = dunce::canonicalize(&path) else { continue };
            let is_installed = |it: &Path| it.components().any(|part| part.as_os_str() == NODE_MODULES);
            let source =
                self.twin(&real).filter(|_| real.strip_prefix(&self.top).is_ok_and(|it| !is_installed(it)));
            match source {
                _ if !real.is_dir() || name == ".cache" => {}
                Some(source) => link(&source, &twin.join(name)).and_then(|()| self.lend_packages(&real))?,
                None if name.as_encoded_bytes().starts_with(b"@") => {
                    self.lend_folder(&path, &twin.join(name))?
                }
                None => link(&real, &twin.join(name))?,
            }
        }
        Ok(())
    }

    /// Adds the cause and a way out to the earlier program's error, if it lacks a module and the checkout lacks
    /// something that a build may have made.
    pub fn explain(&self, program: &Path, error: &mut String) {
        if !MISSING_MODULE.iter().any(|words| error.contains(words)) {
            return;
        }
        let args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let ignored = git(&self.top, None, &args.map(OsStr::new)).unwrap_or_default();
        let is_built = |path: &&str| {
            let is_code = path.ends_with('/') || [".js", ".ts", ".py"].iter().any(|end| path.ends_with(end));
            is_code && !path.split('/').any(|part| part.starts_with('.') || NEVER_BUILT.contains(&part))
        };
        let mut built = Vec::from_iter(ignored.split('\0').filter(is_built));
        // Those of the packages that the error names come first.
        let is_named =
            |path: &str| path.trim_end_matches('/').rsplit('/').nth(1).is_some_and(|it| error.contains(it));
        built.sort_by_key(|path| !is_named(path));
        if built.is_empty() {
            return;
        }
        let more = if built.len() > MAX_NAMED_FOLDERS { " and more" } else { "" };
        built.truncate(MAX_NAMED_FOLDERS);
        let inside = dunce::canonicalize(program)
            .ok()
            .and_then(|it| Some(it.strip_prefix(&self.top).ok()?.to_owned()));
        let (revision, folder) = (&self.revision, Path::new("../before").join(inside.unwrap_or_default()));
        *error = format!(
            "a module is missing, and the checkout of git:{revision} lacks what git ignores: `{}`{more}. Ferrule runs no \
             build, and today's build would hide a change. Run `git worktree add --detach ../before {revision}`, install \
             and build there, and pass `--before {}`; or use --state, or `ferrule preview`\n{error}",
            built.join("`, `"),
            folder.display()
        );
    }

    /// How the earlier program runs otherwise here than it did then.
    pub fn doubts(&self, current: &Project, before: &Project, target: &Target) -> Vec<Uncertainty> {
        let remedy = "plan from --state, or run `ferrule preview`";
        let names = if current.language == Language::Node { NODE_MANIFESTS } else { PYTHON_MANIFESTS };
        let manifests = current.folder().ancestors().flat_map(|folder| names.map(|name| folder.join(name)));
        let changed = manifests.filter(|path| {
            let then = self.twin(path).and_then(|twin| fs::read(twin).ok());
            then.is_some() && then != fs::read(path).ok()
        });
        let mut causes = Vec::from_iter(changed.map(|path| {
            let name = path.strip_prefix(&self.top).unwrap_or(&path).display();
            format!("{name} changed, but the program of git:{} ran with today's packages", self.revision)
        }));
        if current.stack_file(&target.stack).is_some() && before.stack_file(&target.stack).is_none() {
            causes.push(format!("git:{} has no file for the stack `{}`", self.revision, target.stack));
        }
        causes.into_iter().map(|cause| Uncertainty { cause, remedy }).collect()
    }
}

fn link(folder: &Path, name: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(folder, name);
    // A symbolic link would take a privilege that most users lack.
    #[cfg(windows)]
    return junction::create(folder, name);
}
