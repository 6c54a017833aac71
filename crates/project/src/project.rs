//! A project file, and the program that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::document;
use crate::error::{Error, Result};

/// The extensions of project and stack files, in the order in which the engine tries them.
const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];
/// Where a virtual environment has its interpreter.
pub const VIRTUALENV_PYTHON: &str = if cfg!(windows) { r"Scripts\python.exe" } else { "bin/python" };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    Node,
}

/// A Python or Node program, with its project file if it has one.
pub struct Project {
    /// The name in the project file.
    pub name: Option<String>,
    pub(crate) language: Language,
    /// The folder of the project file, or else of the program.
    pub(crate) root: PathBuf,
    /// The file or folder to run.
    pub(crate) entry: PathBuf,
    /// The project file.
    pub(crate) file: Option<PathBuf>,
    /// The contents of the project file, or null.
    pub(crate) manifest: Json,
    /// The Python of the project's virtual environment.
    pub(crate) interpreter: Option<PathBuf>,
    /// Variables to add to the program's environment.
    pub(crate) variables: Vec<(&'static str, OsString)>,
    /// Whether to leave out the `nodeargs` that make Node wait for a debugger.
    pub(crate) skips_debugger: bool,
    stack_folder: PathBuf,
    /// The extensions that a stack file may have: that of the project file, or any if there is none.
    extensions: Vec<&'static str>,
}

impl Project {
    /// Finds the project of a folder or a file. A source file takes its name and configuration from a project file
    /// beside it.
    pub fn find(program: &Path) -> Result<Self> {
        let path = canonicalize(program)?;
        let root = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) }.to_owned();
        let files = EXTENSIONS.map(|extension| (extension, root.join(format!("Pulumi.{extension}"))));
        let (extension, file) = files.into_iter().find(|(_, file)| file.is_file()).unzip();
        let manifest = file.as_deref().map(read_manifest).transpose()?.unwrap_or_default();
        let is_project = path.is_dir() || file.as_ref() == Some(&path);
        let entry = if is_project { root.join(manifest["main"].as_str().unwrap_or_default()) } else { path };
        let entry = dunce::canonicalize(&entry).map_err(|error| Error::NoEntryPoint(entry, error))?;
        let language = match runtime_of(&manifest).filter(|_| is_project) {
            Some("python") => Language::Python,
            Some("nodejs") => Language::Node,
            Some(other) => return Err(Error::OtherRuntime(program.into(), other.into())),
            None => language_of(&entry).ok_or_else(|| Error::NotAProgram(program.into()))?,
        };
        // In older project files, `config` names this folder.
        let stack_folder = manifest["stackConfigDir"].as_str().or(manifest["config"].as_str());
        let virtualenv = manifest["runtime"]["options"]["virtualenv"].as_str().map(|it| root.join(it));
        Ok(Self {
            name: manifest["name"].as_str().map(str::to_owned),
            language,
            interpreter: virtualenv.map(|folder| folder.join(VIRTUALENV_PYTHON)).filter(|path| path.exists()),
            variables: Vec::new(),
            skips_debugger: false,
            stack_folder: root.join(stack_folder.unwrap_or_default()),
            extensions: extension.map_or(EXTENSIONS.to_vec(), |extension| vec![extension]),
            root,
            entry,
            file,
            manifest,
        })
    }

    pub(crate) fn stack_file(&self, stack: &str) -> Option<PathBuf> {
        let files = self.extensions.iter().map(|extension| format!("Pulumi.{stack}.{extension}"));
        files.map(|name| self.stack_folder.join(name)).find(|path| path.is_file())
    }

    /// The stacks that have a file, with any extension.
    pub(crate) fn stacks(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.stack_folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| {
            let file = entry.file_name().into_string().ok()?;
            let (stack, extension) = file.strip_prefix("Pulumi.")?.rsplit_once('.')?;
            EXTENSIONS.contains(&extension).then(|| stack.to_owned())
        });
        Vec::from_iter(BTreeSet::from_iter(names))
    }

    /// The entries under `config`, in the order in which the engine applies them.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = (&String, &Json)> {
        BTreeMap::from_iter(self.manifest["config"].as_object().into_iter().flatten()).into_iter()
    }

    /// The packages for which the project file names a plugin, in place of the installed one.
    pub(crate) fn own_plugins(&self) -> Vec<String> {
        let plugins = self.manifest["plugins"]["providers"].as_array().into_iter().flatten();
        let packages = self.manifest["packages"].as_object().into_iter().flat_map(|it| it.keys().cloned());
        plugins.filter_map(|it| Some(it["name"].as_str()?.to_owned())).chain(packages).collect()
    }

    /// The program's working directory.
    pub(crate) fn folder(&self) -> &Path {
        self.entry.parent().filter(|_| !self.entry.is_dir()).unwrap_or(&self.entry)
    }

    /// The first file with one of these names, in the program's working directory or above it.
    pub(crate) fn nearest(&self, names: &[&str]) -> Option<PathBuf> {
        nearest(self.folder(), names)
    }

    /// An entry of `runtime.options`.
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.manifest["runtime"]["options"][name].as_str()
    }

    /// The option `nodeargs`, split as a shell would split it.
    pub(crate) fn nodeargs(&self) -> Result<Vec<String>> {
        let words = shell_words::split(self.option("nodeargs").unwrap_or_default());
        let mut words = words.map_err(|_| Error::InvalidNodeargs)?;
        if self.skips_debugger {
            words.retain(|word| !word.starts_with("--inspect-brk") && !word.starts_with("--inspect-wait"));
        }
        Ok(words)
    }
}

/// The project file that the engine would find from the folder `start`, and the name of its runtime.
pub fn find_project_file(start: &Path) -> Result<(PathBuf, String)> {
    let start = canonicalize(start)?;
    let file =
        nearest(&start, &EXTENSIONS.map(|it| format!("Pulumi.{it}"))).ok_or(Error::NoProjectFile(start))?;
    match runtime_of(&read_manifest(&file)?) {
        Some(runtime) => Ok((file, runtime.to_owned())),
        None => Err(Error::InvalidProjectFile(file, "it names no `runtime`")),
    }
}

fn nearest(start: &Path, names: &[impl AsRef<Path>]) -> Option<PathBuf> {
    let mut files = start.ancestors().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    files.find(|path| path.is_file())
}

fn canonicalize(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).map_err(|error| Error::NotFound(path.into(), error))
}

fn runtime_of(manifest: &Json) -> Option<&str> {
    manifest["runtime"].as_str().or(manifest["runtime"]["name"].as_str())
}

fn read_manifest(file: &Path) -> Result<Json> {
    let manifest = document::read(file)?;
    let is_text = |value: &Json| value.is_null() || value.is_string();
    let (runtime, config) = (&manifest["runtime"], &manifest["config"]);
    let problem = if !manifest.is_object() {
        "expected a project with a `name` and a `runtime`"
    } else if !["name", "main", "stackConfigDir"].iter().all(|key| is_text(&manifest[key])) {
        "`name`, `main` and `stackConfigDir` must be strings"
    } else if !is_text(runtime) && !runtime["name"].is_string() {
        "`runtime` must be a name, or a mapping with `name` and `options`"
    } else if !is_text(config) && !config.is_object() {
        "`config` must be a mapping"
    } else if config.is_string() && !manifest["stackConfigDir"].is_null() {
        "`config` and `stackConfigDir` both name a folder"
    } else {
        return Ok(manifest);
    };
    Err(Error::InvalidProjectFile(file.into(), problem))
}

fn language_of(entry: &Path) -> Option<Language> {
    if entry.is_dir() {
        let mut files = ["__main__.py", "index.ts", "index.js"].iter().map(|name| entry.join(name));
        return language_of(&files.find(|path| path.is_file())?);
    }
    match entry.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "py" => Some(Language::Python),
        "ts" | "mts" | "cts" | "js" | "mjs" | "cjs" => Some(Language::Node),
        _ => None,
    }
}
