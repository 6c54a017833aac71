//! From the PROGRAM argument to what has to be started.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ferrule_core::embedded::json::read_text;
use serde::Deserialize;
use serde_yaml_ng::Value as Yaml;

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
    pub manifest: Option<PathBuf>,
    pub stack_folder: PathBuf,
    pub options: BTreeMap<String, Yaml>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a project with a `name` and a `runtime`")]
struct Manifest {
    name: Option<String>,
    runtime: Option<Runtime>,
    main: Option<PathBuf>,
    stack_config_dir: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`runtime` is a name, or a `name` and `options`")]
enum Runtime {
    Name(String),
    Full { name: String, options: Option<BTreeMap<String, Yaml>> },
}

impl Project {
    /// A file takes its name and configuration from a Pulumi.yaml beside it.
    pub fn find(program: &Path) -> Result<Self, String> {
        let path = program.canonicalize().map_err(|error| format!("{}: {error}", program.display()))?;
        let root = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) }.to_owned();
        let manifest_path = yaml_file(&root, "Pulumi");
        let manifest: Manifest = match &manifest_path {
            Some(file) => serde_yaml_ng::from_str(&read_text(file)?)
                .map_err(|error| format!("{}: {error}", file.display()))?,
            None => Manifest::default(),
        };
        let (runtime, options) = match manifest.runtime {
            Some(Runtime::Full { name, options }) => (Some(name), options.unwrap_or_default()),
            Some(Runtime::Name(name)) => (Some(name), BTreeMap::new()),
            None => (None, BTreeMap::new()),
        };
        let is_project = path.is_dir() || manifest_path.as_ref() == Some(&path);
        let entry = if is_project { root.join(manifest.main.unwrap_or_default()) } else { path };
        let entry = entry.canonicalize().map_err(|error| format!("{}: {error}", entry.display()))?;
        let language = match runtime.as_deref().filter(|_| is_project) {
            Some("python") => Language::Python,
            Some("nodejs") => Language::Node,
            Some(other) => {
                return Err(format!("{}: the runtime is `{other}`, not python or nodejs", program.display()));
            }
            None => language_of(&entry).ok_or_else(|| {
                format!(
                    "{}: expected a .py, .ts or .js file, or a folder with a Pulumi.yaml",
                    program.display()
                )
            })?,
        };
        let stack_folder = root.join(manifest.stack_config_dir.unwrap_or_default());
        Ok(Self {
            name: manifest.name,
            language,
            root,
            entry,
            manifest: manifest_path,
            stack_folder,
            options,
        })
    }

    /// The program's working directory.
    pub fn folder(&self) -> &Path {
        self.entry.parent().filter(|_| !self.entry.is_dir()).unwrap_or(&self.entry)
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name)?.as_str()
    }
}

pub fn yaml_file(folder: &Path, stem: &str) -> Option<PathBuf> {
    ["yaml", "yml", "json"]
        .iter()
        .map(|extension| folder.join(format!("{stem}.{extension}")))
        .find(|path| path.is_file())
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
