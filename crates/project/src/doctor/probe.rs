//! Runs probe.py or probe.cjs, which write what they find as JSON to the file that `FERRULE_ANSWER` names.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{fs, io};

use ferrule_plan::json;
use ferrule_process::TempFolder;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::finding::Finding;

/// A probe script in a temporary folder.
pub struct Probe {
    pub script: PathBuf,
    temp: TempFolder,
}

impl Probe {
    pub fn new(name: &str, source: &str) -> Result<Self, ferrule_process::Error> {
        let temp = TempFolder::new()?;
        let script = temp.path().join(name);
        fs::write(&script, source).map_err(ferrule_process::Error::TempFolder)?;
        Ok(Self { script, temp })
    }

    /// Runs a command that runs the script. Returns the answer, and the interpreter's error message if it printed one.
    pub fn run<T: DeserializeOwned>(&self, command: &mut Command) -> io::Result<(T, Option<String>)> {
        let (answer, errors) = (self.temp.path().join("answer.json"), self.temp.path().join("errors.txt"));
        fs::write(&answer, "")?;
        command.env("FERRULE_ANSWER", &answer).env_remove(ferrule_core::switch::VARIABLE);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(fs::File::create(&errors)?).status()?;
        let errors = String::from_utf8_lossy(&fs::read(errors)?).into_owned();
        let lines = || errors.lines().map(str::trim).filter(|line| !line.is_empty());
        let error = lines().rfind(|line| line.contains("Error")).or(lines().next_back()).map(str::to_owned);
        match json::read(&answer) {
            Ok(answer) => Ok((answer, error)),
            Err(_) => Err(io::Error::other(error.as_deref().unwrap_or("it ended without an answer"))),
        }
    }
}

/// The installed copies of Ferrule, the official SDK and the provider packages, by name.
#[derive(Deserialize)]
pub struct Installations(BTreeMap<String, Vec<Installation>>);

#[derive(Deserialize)]
struct Installation {
    version: String,
    folder: PathBuf,
}

impl Installations {
    /// A risk for each package that is installed more than once. `effect` says what that does to the named package.
    pub fn duplicates(&self, effect: impl Fn(&str) -> &'static str, fix: &str) -> Vec<Finding> {
        let risk = |(name, copies): (&String, &Vec<Installation>)| {
            let place = |it: &Installation| format!("\n{} in {}", it.version, it.folder.display());
            let places = String::from_iter(copies.iter().map(place));
            let problem = format!("`{name}` is installed {} times. {}{places}", copies.len(), effect(name));
            Finding::new("two-copies", problem, fix)
        };
        self.0.iter().filter(|(_, copies)| copies.len() > 1).map(risk).collect()
    }
}
