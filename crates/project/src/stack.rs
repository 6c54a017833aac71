//! The stack that a program runs in, and how it is chosen when the user names none.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use ferrule_plan::{Target, json};
use serde::Deserialize;
use sha1::{Digest, Sha1};

use crate::error::{Error, Result};
use crate::project::Project;

/// A stack, as the user named and configured it for one command.
#[derive(Clone)]
pub struct Stack {
    /// The names of the project and the stack.
    pub target: Target,
    pub(crate) organization: String,
    /// The configuration that overrides the stack file, by full key.
    pub(crate) overrides: BTreeMap<String, String>,
}

/// The file in which `pulumi stack select` keeps a project's selection.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Workspace {
    /// The selection that older CLIs write, for any backend.
    stack: String,
    /// The selection for each backend's URL.
    stacks: BTreeMap<String, String>,
}

impl Stack {
    /// `name` is `stack`, `organization/stack` or `organization/project/stack`. `config` has entries `KEY=VALUE`.
    pub fn new(project: Option<&str>, name: &str, config: &[String]) -> Result<Self> {
        let stack = name.rsplit('/').next().unwrap_or(name).to_owned();
        let target = Target { project: project.unwrap_or(Target::DEFAULT_PROJECT).to_owned(), stack };
        let overrides = config.iter().map(|entry| {
            let (key, value) = entry.split_once('=').filter(|(key, _)| !key.is_empty())?;
            Some((target.qualify(key), value.to_owned()))
        });
        let overrides = overrides.collect::<Option<_>>().ok_or(Error::InvalidConfigArgument)?;
        Ok(Self { target, organization: organization_in(name), overrides })
    }

    /// Returns `named`, or else the selected stack, or else the only stack that has a file, or else `dev`.
    pub fn choose(project: &Project, named: Option<&str>) -> Result<String> {
        if let Some(name) = named.map(str::to_owned).or_else(|| variable("PULUMI_STACK")) {
            return Ok(name);
        }
        let selected = selected_stacks(project)?;
        let (mut stacks, reason) = match selected.is_empty() {
            true => (project.stacks(), "no stack is selected, and the project has several"),
            false => (Vec::from_iter(selected), "a different stack is selected for each backend"),
        };
        if stacks.len() > 1 {
            return Err(Error::AmbiguousStack { reason, stacks });
        }
        Ok(stacks.pop().unwrap_or(Target::DEFAULT_STACK.to_owned()))
    }
}

/// The organization in a stack's full name. Without one, it is what the CLI gives a self-managed backend.
pub fn organization_in(name: &str) -> String {
    name.split_once('/').map(|it| it.0).filter(|it| !it.is_empty()).unwrap_or("organization").to_owned()
}

/// What `pulumi stack select` chose. There can be several stacks only if it isn't known which backend the CLI would use.
fn selected_stacks(project: &Project) -> Result<BTreeSet<String>> {
    let Some(file) = workspace_file(project).filter(|file| file.is_file()) else {
        return Ok(BTreeSet::new());
    };
    let Workspace { stack, mut stacks } = json::read(&file)?;
    let backend =
        variable("PULUMI_BACKEND_URL").or_else(|| Some(project.manifest["backend"]["url"].as_str()?.into()));
    let mut names = match backend {
        Some(url) => BTreeSet::from([stacks.remove(&url).unwrap_or(stack)]),
        None => stacks.into_values().chain([stack]).collect(),
    };
    names.remove("");
    Ok(names)
}

/// The CLI builds this file's name from the project's name and the SHA-1 of the project file's path.
fn workspace_file(project: &Project) -> Option<PathBuf> {
    let home =
        variable("PULUMI_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".pulumi")))?;
    let file = dunce::canonicalize(project.file.as_ref()?).ok()?;
    let digest = Sha1::digest(file.as_os_str().as_encoded_bytes());
    let hex = String::from_iter(digest.iter().map(|byte| format!("{byte:02x}")));
    Some(home.join("workspaces").join(format!("{}-{hex}-workspace.json", project.name.as_ref()?)))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
