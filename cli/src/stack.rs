//! Which stack a command is about, when none is named.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use ferrule_plan::{Target, json};
use serde::Deserialize;
use sha1::{Digest, Sha1};

use crate::project::Project;

/// What `pulumi stack select` writes for a project.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Workspace {
    /// The selection of older CLIs, for any backend.
    stack: String,
    /// The selection for each backend's URL.
    stacks: BTreeMap<String, String>,
}

/// The selected stack, or else the only one with a file, or `dev` if there is none. An `Err` says why it is ambiguous.
pub fn choose(project: &Project) -> Result<String, String> {
    let selected = selected(project)?;
    let (candidates, cause) = match selected.is_empty() {
        true => (project.stacks(), "no stack is selected, and the project has several"),
        false => (Vec::from_iter(selected), "a different stack is selected for each backend"),
    };
    match &candidates[..] {
        [] => Ok(Target::DEFAULT_STACK.to_owned()),
        [only] => Ok(only.clone()),
        _ => {
            Err(format!("{cause}: `{}`; name one with --stack, or set PULUMI_STACK", candidates.join("`, `")))
        }
    }
}

/// There are several only if it isn't known which backend the CLI would use.
fn selected(project: &Project) -> Result<BTreeSet<String>, String> {
    if let Some(name) = variable("PULUMI_STACK") {
        return Ok([name].into());
    }
    let Some(file) = workspace_file(project).filter(|file| file.is_file()) else {
        return Ok(BTreeSet::new());
    };
    let Workspace { stack, mut stacks } = json::read(&file).map_err(|error| error.to_string())?;
    let backend =
        variable("PULUMI_BACKEND_URL").or_else(|| Some(project.manifest["backend"]["url"].as_str()?.into()));
    let mut names = match backend {
        Some(url) => BTreeSet::from([stacks.remove(&url).unwrap_or(stack)]),
        None => stacks.into_values().chain([stack]).collect(),
    };
    names.remove("");
    Ok(names)
}

/// The CLI names it after the project, and the SHA-1 of the path of the project's file.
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
