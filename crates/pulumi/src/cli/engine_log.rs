//! The engine's log of its gRPC calls, which is the only place where a preview shows its secrets.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::Command;

use ferrule_core::config::plain_key;
use ferrule_core::value::{SECRET, SIGNATURE_KEY, Value};
use ferrule_plan::json;
use ferrule_plan::mask::Secrets;
use ferrule_process::PrivateFile;
use serde_json::Value as Json;

use crate::CallLog;

const VARIABLE: &str = "PULUMI_DEBUG_GRPC";
/// The field that lists the secret configuration keys, in the call that starts the program.
const SECRET_KEYS: &str = "configSecretKeys";

pub struct EngineLog {
    path: PathBuf,
    /// Where this preview's entries start. A log that the user asked for may have older ones.
    start: u64,
    /// How far the log has been searched for secrets.
    searched: u64,
    secrets: Secrets,
    /// The log's file, unless the user named one.
    _storage: Option<PrivateFile>,
}

impl EngineLog {
    /// Tells the CLI that `command` starts to write the log.
    pub fn start(command: &mut Command) -> Result<Self, ferrule_process::Error> {
        let (path, _storage) = if let Some(own) = std::env::var_os(VARIABLE).filter(|it| !it.is_empty()) {
            (command.get_current_dir().unwrap_or(Path::new(".")).join(own), None)
        } else {
            let file = PrivateFile::new()?;
            (file.path().to_owned(), Some(file))
        };
        command.env(VARIABLE, &path);
        let start = path.metadata().map_or(0, |it| it.len());
        Ok(Self { path, start, searched: start, secrets: Secrets::default(), _storage })
    }

    /// This preview's entries, one on each line.
    pub fn lines(&self) -> io::Result<impl Iterator<Item = io::Result<String>>> {
        Ok(self.read_from(self.start)?.lines())
    }

    /// The program's calls. A log that can't be read counts as empty, and the gate then assumes the worst about functions.
    pub fn calls(&self) -> CallLog {
        let mut calls = CallLog::default();
        let read =
            self.lines().and_then(|mut lines| lines.try_for_each(|it| it.map(|line| calls.read(&line))));
        read.map(|()| calls).unwrap_or_default()
    }

    /// The secrets in the entries so far.
    pub fn secrets(&mut self) -> Secrets {
        if let Ok(mut log) = self.read_from(self.searched) {
            let mut line = Vec::new();
            while log.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
                self.search(&String::from_utf8_lossy(&line));
                self.searched += line.len() as u64;
                line.clear();
            }
        }
        self.secrets.clone()
    }

    fn read_from(&self, offset: u64) -> io::Result<BufReader<File>> {
        // Opening a pipe or a terminal could block.
        if !self.path.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        let mut file = File::open(&self.path)?;
        file.seek(io::SeekFrom::Start(offset))?;
        Ok(BufReader::new(file))
    }

    fn search(&self, line: &str) {
        if !line.contains(SIGNATURE_KEY) && !line.contains(SECRET_KEYS) {
            return;
        }
        let Ok(entry) = json::parse::<Json>(line) else { return };
        let request = &entry["request"];
        let keys = request[SECRET_KEYS].as_array().into_iter().flatten();
        let keys = Vec::from_iter(keys.filter_map(Json::as_str).map(plain_key));
        for (key, value) in request["config"].as_object().into_iter().flatten() {
            if let Some(text) = value.as_str().filter(|_| keys.contains(&plain_key(key))) {
                self.secrets.add_text(text);
            }
        }
        self.secrets.add_marked([&Value::from(entry)]);
    }
}

/// The secrets in a saved preview, which has them only if it was made with `--show-secrets`.
pub fn secrets_in_preview(text: &str) -> Secrets {
    fn search(json: &Json, secrets: &Secrets) {
        match json {
            Json::Object(fields) if json[SIGNATURE_KEY] == SECRET => {
                let plain = fields.get("plaintext").and_then(|it| json::parse::<Json>(it.as_str()?).ok());
                secrets.add_marked([&Value::secret(plain.unwrap_or_else(|| json["value"].clone()).into())]);
            }
            Json::Object(fields) => fields.values().for_each(|field| search(field, secrets)),
            Json::Array(items) => items.iter().for_each(|item| search(item, secrets)),
            _ => {}
        }
    }
    let secrets = Secrets::default();
    let start = if text.starts_with('{') { 0 } else { text.find("\n{").unwrap_or(0) };
    if text.contains(SIGNATURE_KEY) {
        search(&json::parse(&text[start..]).unwrap_or_default(), &secrets);
    }
    secrets
}
