//! From the PROGRAM argument to what has to be started.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ferrule_core::Code;
use serde_json::Value as Json;

use crate::config::document;

/// In the order in which the engine looks for them.
const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    Node,
}

pub struct Project {
    pub name: Option<String>,
    pub language: Language,
    /// The folder of Pulumi.yaml, or of the program.
    pub root: PathBuf,
    /// The file or folder to run.
    pub entry: PathBuf,
    /// Pulumi.yaml, if there is one.
    pub file: Option<PathBuf>,
    /// What Pulumi.yaml has, or null.
    pub manifest: Json,
    /// The Python of its `virtualenv`.
    pub interpreter: Option<PathBuf>,
    /// Folders that Python is to import from before any others.
    pub import_roots: Vec<PathBuf>,
    /// Added to the program's environment.
    pub variables: Vec<(&'static str, OsString)>,
    stack_folder: PathBuf,
    /// Those that a stack's file may have: the one of the project's file.
    extensions: Vec<&'static str>,
}

impl Project {
    /// A file takes its name and configuration from a Pulumi.yaml beside it.
    pub fn find(program: &Path) -> Result<Self, String> {
        let path = dunce::canonicalize(program).map_err(|error| format!("{}: {error}", program.display()))?;
        let root = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) }.to_owned();
        let mut files =
            EXTENSIONS.iter().map(|extension| (*extension, root.join(format!("Pulumi.{extension}"))));
        let (extension, file) = files.find(|(_, file)| file.is_file()).unzip();
        let manifest = file.as_deref().map(read_manifest).transpose()?.unwrap_or_default();
        let runtime = runtime_of(&manifest);
        let is_project = path.is_dir() || file.as_ref() == Some(&path);
        let entry = if is_project { root.join(manifest["main"].as_str().unwrap_or_default()) } else { path };
        let entry = dunce::canonicalize(&entry)
            .map_err(|error| Code::InvalidProject.label(format!("{}: {error}", entry.display())))?;
        let language = match runtime.filter(|_| is_project) {
            Some("python") => Language::Python,
            Some("nodejs") => Language::Node,
            Some(other) => {
                return Err(format!(
                    "{}: the runtime is `{other}`, not python or nodejs; `ferrule preview` takes any",
                    program.display()
                ));
            }
            None => language_of(&entry).ok_or_else(|| {
                format!(
                    "{}: expected a .py, .ts or .js file, or a folder with a Pulumi.yaml",
                    program.display()
                )
            })?,
        };
        // `config` once named this folder.
        let stack_folder = manifest["stackConfigDir"].as_str().or(manifest["config"].as_str());
        let inside = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
        let virtualenv = manifest["runtime"]["options"]["virtualenv"].as_str();
        Ok(Self {
            name: manifest["name"].as_str().map(str::to_owned),
            language,
            interpreter: virtualenv.map(|folder| root.join(folder).join(inside)).filter(|path| path.exists()),
            import_roots: Vec::new(),
            variables: Vec::new(),
            stack_folder: root.join(stack_folder.unwrap_or_default()),
            extensions: extension.map_or(EXTENSIONS.to_vec(), |extension| vec![extension]),
            root,
            entry,
            file,
            manifest,
        })
    }

    pub fn stack_file(&self, stack: &str) -> Option<PathBuf> {
        let files = self.extensions.iter().map(|extension| format!("Pulumi.{stack}.{extension}"));
        files.map(|name| self.stack_folder.join(name)).find(|path| path.is_file())
    }

    /// The stacks that have a file, with any extension.
    pub fn stacks(&self) -> Vec<String> {
        let names =
            std::fs::read_dir(&self.stack_folder).into_iter().flatten().flatten().filter_map(|entry| {
                let file = entry.file_name().into_string().ok()?;
                let (stack, extension) = file.strip_prefix("Pulumi.")?.rsplit_once('.')?;
                EXTENSIONS.contains(&extension).then(|| stack.to_owned())
            });
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    }

    /// The entries under `config`, in the order in which the engine applies them.
    pub fn declarations(&self) -> impl Iterator<Item = (&String, &Json)> {
        std::collections::BTreeMap::from_iter(self.manifest["config"].as_object().into_iter().flatten())
            .into_iter()
    }

    /// The packages whose plugins the project file names, in place of the installed ones.
    pub fn own_plugins(&self) -> Vec<String> {
        let plugins = self.manifest["plugins"]["providers"].as_array().into_iter().flatten();
        let packages = self.manifest["packages"].as_object().into_iter().flat_map(|it| it.keys().cloned());
        plugins.filter_map(|it| Some(it["name"].as_str()?.to_owned())).chain(packages).collect()
    }

    /// The program's working directory.
    pub fn folder(&self) -> &Path {
        self.entry.parent().filter(|_| !self.entry.is_dir()).unwrap_or(&self.entry)
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.manifest["runtime"]["options"][name].as_str()
    }
}

/// The project's file that the engine would find from `start`: there, or in a folder above.
pub fn nearest_file(start: &Path) -> Result<PathBuf, String> {
    let path = dunce::canonicalize(start).map_err(|error| format!("{}: {error}", start.display()))?;
    let mut files =
        path.ancestors().flat_map(|folder| EXTENSIONS.map(|it| folder.join(format!("Pulumi.{it}"))));
    files
        .find(|file| file.is_file())
        .ok_or_else(|| format!("{}: there is no Pulumi.yaml here or above", path.display()))
}

/// The name of the runtime in a project's file.
pub fn runtime_in(file: &Path) -> Result<String, String> {
    runtime_of(&read_manifest(file)?)
        .map(str::to_owned)
        .ok_or_else(|| Code::InvalidProject.label(format!("{}: it names no `runtime`", file.display())))
}

fn runtime_of(manifest: &Json) -> Option<&str> {
    manifest["runtime"].as_str().or(manifest["runtime"]["name"].as_str())
}

fn read_manifest(file: &Path) -> Result<Json, String> {
    let manifest = document::read(file)?;
    let is_text = |value: &Json| value.is_null() || value.is_string();
    let (runtime, config) = (&manifest["runtime"], &manifest["config"]);
    let faults = [
        (!manifest.is_object(), "expected a project with a `name` and a `runtime`"),
        (
            !["name", "main", "stackConfigDir"].iter().all(|key| is_text(&manifest[key])),
            "`name`, `main` and `stackConfigDir` take text",
        ),
        (!is_text(runtime) && !runtime["name"].is_string(), "`runtime` is a name, or a `name` and `options`"),
        (!is_text(config) && !config.is_object(), "`config` takes a mapping"),
        (
            config.is_string() && !manifest["stackConfigDir"].is_null(),
            "`config` and `stackConfigDir` both name a folder",
        ),
    ];
    match faults.into_iter().find(|(holds, _)| *holds) {
        Some((_, fault)) => Err(Code::InvalidProject.label(format!("{}: {fault}", file.display()))),
        None => Ok(manifest),
    }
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
