//! `--record`: takes the results of provider functions from the engine's log, and saves them as a mocks file.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use ferrule_core::runtime::GET_RESOURCE;
use ferrule_core::urn::{self, Urn};
use ferrule_core::value::{OUTPUT, SECRET, SIGNATURE_KEY};
use ferrule_plan::json::{self, FileError};
use ferrule_plan::mask::Secrets;
use ferrule_process::interrupts::Deferral;
use serde_json::{Map, Value as Json, json};
use tempfile::NamedTempFile;

use super::engine_log::EngineLog;

const INVOKE: &str = "/pulumirpc.ResourceMonitor/Invoke";

pub struct Recording {
    file: PathBuf,
    /// Replaces `file` once it is complete. Only its owner can read it.
    draft: NamedTempFile,
    /// The file's present contents, of which only `invokes` is replaced.
    mocks: Map<String, Json>,
    _deferral: Deferral,
}

impl Recording {
    pub fn start(file: &Path) -> Result<Self, FileError> {
        let is_empty = file.metadata().map_or(true, |it| it.is_file() && it.len() == 0);
        let mocks: Map<String, Json> = if is_empty { Map::new() } else { json::read(file)? };
        if mocks.keys().any(|key| key != "invokes" && key != "outputs") {
            return Err(FileError::new(
                file,
                "--record would overwrite this file, which is not a mocks file",
            ));
        }
        let folder = file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let _deferral = Deferral::begin();
        let draft = NamedTempFile::new_in(folder).map_err(|error| FileError::new(file, error))?;
        Ok(Self { file: file.to_owned(), draft, mocks, _deferral })
    }

    pub fn save(mut self, log: &mut EngineLog) -> Result<(), FileError> {
        let name = self.file.display();
        let failed =
            |cause: &dyn std::fmt::Display| FileError::new(&self.file, format!("--record failed: {cause}"));
        let secrets = log.secrets();
        let lines = log.lines().map_err(|_| failed(&"this Pulumi CLI wrote no log of its calls"))?;
        // Sorted by token, arguments and provider, so that a second recording differs only where the results do.
        let mut invokes: BTreeMap<String, BTreeMap<String, Json>> = BTreeMap::new();
        for line in lines {
            let line = line.map_err(|error| failed(&error))?;
            if !line.contains(INVOKE) {
                continue;
            }
            let entry: Json =
                json::parse(&line).map_err(|_| failed(&"the engine's log of its calls is damaged"))?;
            if let Some((token, case)) = mock_of(entry, &secrets) {
                let key = json!([case["args"], case["provider"]]).to_string();
                let known = invokes.entry(token).or_default().entry(key).or_insert(case.clone());
                if *known != case {
                    known["incomplete"] = true.into();
                }
            }
        }
        let count: usize = invokes.values().map(BTreeMap::len).sum();
        let invokes = invokes.into_iter().map(|(token, cases)| (token, Json::from_iter(cases.into_values())));
        self.mocks.insert("invokes".to_owned(), invokes.collect());
        let text = json::escape(&format!("{:#}\n", Json::Object(self.mocks)));
        self.draft.write_all(text.as_bytes()).map_err(|error| failed(&error))?;
        self.draft.persist(&self.file).map_err(|error| failed(&error))?;
        let notice = format!(
            "{count} results of functions are in {name}, which only you can read. The stack's secrets are left \
             out, but a provider may return others without marking them: read the file before you commit it"
        );
        ferrule_process::stderr::line("recorded", &notice);
        Ok(())
    }
}

/// The function's token and its mock, if the log entry is a call that returned a result.
fn mock_of(mut entry: Json, secrets: &Secrets) -> Option<(String, Json)> {
    let is_answered = entry["method"] == INVOKE && entry["response"].is_object() && entry["errors"].is_null();
    if !is_answered || entry["response"]["unknown"] == true || !entry["response"]["failures"].is_null() {
        return None;
    }
    let token = entry["request"]["tok"].as_str().filter(|token| *token != GET_RESOURCE)?.to_owned();
    let object = |value: &mut Json| if value.is_object() { value.take() } else { json!({}) };
    let (mut args, mut result) =
        (object(&mut entry["request"]["args"]), object(&mut entry["response"]["return"]));
    let (has_secret_args, has_secret_results) =
        (drop_secrets(&mut args, secrets), drop_secrets(&mut result, secrets));
    let mut case = json!({"result": if result.is_object() { result } else { json!({}) }});
    if !has_secret_args {
        case["args"] = args;
    }
    if has_secret_args || has_secret_results {
        case["incomplete"] = true.into();
    }
    let provider = entry["request"]["provider"].as_str().and_then(urn::split_provider_reference);
    if let Some(provider) = provider.and_then(|(urn, _)| Urn::parse(urn)) {
        case["provider"] = provider.name.into();
    }
    Some((token, case))
}

/// Removes whatever is marked secret or holds a known secret, and says whether there was any. A list item becomes null.
fn drop_secrets(value: &mut Json, secrets: &Secrets) -> bool {
    let is_secret = match &*value {
        Json::String(text) => secrets.is_revealed_by(text),
        Json::Number(number) => secrets.is_revealed_by(&number.to_string()),
        _ => value[SIGNATURE_KEY] == SECRET || value[SIGNATURE_KEY] == OUTPUT && value["secret"] == true,
    };
    if is_secret {
        *value = Json::Null;
        return true;
    }
    let mut found = false;
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| found |= drop_secrets(item, secrets)),
        Json::Object(fields) => fields.retain(|key, field| {
            if secrets.mask_names(key) != *key {
                found = true;
                return false;
            }
            let has_secret = drop_secrets(field, secrets);
            found |= has_secret;
            !(has_secret && field.is_null())
        }),
        _ => {}
    }
    found
}
