//! A stack's configuration, as the engine gives it to a program: the stack's file, then `--config`, then the project's
//! defaults for what is still unset.

mod declared;
pub mod document;
mod scalar;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use declared::Declaration;
use ferrule_core::Code;
use ferrule_core::spelling::{self, Tolerance};
use ferrule_core::value::UNKNOWN;
use ferrule_passphrase::Key;
use ferrule_plan::Uncertainty;
use ferrule_plan::mask::Secrets;
use ferrule_plan::{Target, json};
use ferrule_simulator::RunContext;
use serde_json::Value as Json;

use crate::project::Project;

#[derive(Default)]
pub struct Config {
    pub values: BTreeMap<String, String>,
    pub secret_keys: BTreeSet<String>,
    /// The values to mask: those that were decrypted, and those that were given for a secret key.
    pub secrets: Secrets,
    /// What isn't known about it, and why the engine would refuse it.
    pub context: RunContext,
}

/// Splits the arguments of `--config`.
pub fn overrides(entries: &[String], target: &Target) -> Result<BTreeMap<String, String>, String> {
    let split = |entry: &String| {
        // What lacks the sign may be a secret, so it isn't quoted.
        let (key, value) =
            entry.split_once('=').filter(|it| !it.0.is_empty()).ok_or("--config takes KEY=VALUE")?;
        Ok((target.qualify(key), value.to_owned()))
    };
    entries.iter().map(split).collect()
}

impl Config {
    /// `overrides` have full keys. An `Err` is a file that can't be read, or a wrong passphrase.
    pub fn load(
        project: &Project,
        target: &Target,
        overrides: &BTreeMap<String, String>,
    ) -> Result<Self, String> {
        // An earlier version of the project may have had another name.
        let own_prefix = format!("{}:", project.name.as_deref().unwrap_or(&target.project));
        let qualify = |key: &str| {
            let own = key.strip_prefix(&own_prefix).map(|it| it.strip_prefix("config:").unwrap_or(it));
            target.qualify(own.filter(|it| !it.contains(':')).unwrap_or(key))
        };
        let mut config = Self::default();
        config.context.folder = project.folder().to_owned();
        config.context.own_plugins = project.own_plugins();
        let mut values: BTreeMap<String, Json> = BTreeMap::new();
        match project.stack_file(&target.stack) {
            Some(path) => values = config.read_stack(&path, qualify, overrides)?,
            None => config.miss_stack(project, &target.stack),
        }
        for (key, text) in overrides {
            let parsed = serde_json::from_str(text).ok().filter(|it: &Json| it.is_array() || it.is_object());
            let declared = project.declarations().find(|(name, _)| qualify(name) == *key);
            let is_text = declared.is_some_and(|(_, entry)| entry["type"] == "string");
            values.insert(key.clone(), parsed.filter(|_| !is_text).unwrap_or(text.as_str().into()));
        }
        let given = values.clone();
        let secure = config.secret_keys.iter().chain(overrides.keys()).cloned().collect();
        for (name, entry) in project.declarations() {
            let key = qualify(name);
            let declaration = Declaration { is_own: key.starts_with(&target.qualify("")), key, entry };
            if let Err(cause) = declaration.apply(&mut values, &secure) {
                config
                    .context
                    .config_error
                    .get_or_insert(format!("the engine would refuse the configuration: {cause}"));
            }
            config
                .secret_keys
                .extend(declaration.place().ok().filter(|_| declaration.is_secret()).map(|it| it.0));
        }
        for (key, value) in values {
            let as_given = overrides.get(&key).filter(|_| given.get(&key) == Some(&value));
            config.values.insert(key, as_given.cloned().unwrap_or_else(|| scalar::text(&value)));
        }
        let declared =
            project.declarations().filter(|(_, entry)| entry["secret"] == true).map(|it| qualify(it.0));
        for key in declared.chain(overrides.keys().cloned()).filter(|key| config.secret_keys.contains(key)) {
            config.values.get(&key).into_iter().for_each(|text| config.secrets.add_text(text));
        }
        config.context.config_error = config.context.config_error.map(|it| Code::InvalidConfig.label(it));
        Ok(config)
    }

    fn read_stack(
        &mut self,
        path: &Path,
        qualify: impl Fn(&str) -> String,
        overrides: &BTreeMap<String, String>,
    ) -> Result<BTreeMap<String, Json>, String> {
        let placed = |cause: &str| json::FileError::new(path, cause).to_string();
        let file = document::read(path)?;
        if !(file.is_null() || file.is_object() && (file["config"].is_null() || file["config"].is_object())) {
            return Err(placed("expected a mapping, with a mapping under `config`"));
        }
        let provider = file["secretsprovider"].as_str().unwrap_or_default();
        let salt =
            file["encryptionsalt"].as_str().filter(|_| ["", "default", "passphrase"].contains(&provider));
        let mut values = BTreeMap::new();
        for (name, value) in file["config"].as_object().into_iter().flatten() {
            let (key, mut value, ciphertext) = (qualify(name), value.clone(), value.to_string());
            if key.matches(':').count() > 1 {
                let cause = format!(
                    "the engine would refuse the configuration key `{name}`: it has more than one `:`"
                );
                self.context.config_error.get_or_insert(cause);
            }
            let mut secrets = Vec::new();
            find_secrets(&mut value, &mut secrets);
            self.secret_keys.extend((!secrets.is_empty()).then(|| key.clone()));
            if !secrets.is_empty() && !overrides.contains_key(&key) {
                let opener = salt
                    .map(Key::from_environment)
                    .transpose()
                    .map_err(|error| error.to_string())
                    .map_err(|cause| placed(&cause))?
                    .flatten();
                for secret in secrets {
                    let sealed = secret["secure"].as_str().unwrap_or_default();
                    let plain =
                        opener.as_ref().map_or(Some(UNKNOWN.to_owned()), |opener| opener.open(sealed));
                    plain.iter().for_each(|text| self.secrets.add_text(text));
                    *secret = plain
                        .ok_or_else(|| placed(&format!("`{key}` is damaged, or has another stack's key")))?
                        .into();
                }
                if opener.is_none() {
                    let remedy =
                        if salt.is_some() { "PULUMI_CONFIG_PASSPHRASE or --config" } else { "--config" };
                    self.context.warnings.push(Code::IncompletePlan.label(format!(
                        "the configuration `{key}` is encrypted, so the program got a stand-in; {remedy} gives it a value"
                    )));
                    self.context.encrypted_config.insert(key.clone(), ciphertext);
                }
            }
            // Only in YAML does the engine read a null as empty text.
            let is_json = path.extension().is_some_and(|extension| extension == "json");
            values.insert(key, if is_json && value.is_null() { "null".into() } else { value });
        }
        let imports = &file["environment"];
        if !(imports.is_null() || imports.as_array().is_some_and(Vec::is_empty)) {
            let file = path.file_name().unwrap_or_default().display();
            self.context.warnings.push(
                Code::IncompletePlan
                    .label(format!("the environments that {file} imports aren't read; use --config")),
            );
            let cause = format!("the environments that {file} imports may set any configuration");
            self.context
                .uncertainties
                .push(Uncertainty { cause, remedy: "run `ferrule preview`, which opens them" });
        }
        Ok(values)
    }

    /// A stack needs no file, but beside the files of others a missing one is more likely a slip.
    fn miss_stack(&mut self, project: &Project, stack: &str) {
        let others = project.stacks();
        let offer = match spelling::nearest(stack, others.iter().map(String::as_str), Tolerance::Loose) {
            _ if others.is_empty() => return,
            Some(near) if near == stack => {
                "its file needs the extension that the project's file has".to_owned()
            }
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("there are files for `{}`", others.join("`, `")),
        };
        let cause = format!("the stack `{stack}` has no stack file");
        self.context
            .warnings
            .push(Code::IncompletePlan.label(format!("{cause}, so it is planned without one; {offer}")));
        let remedy = "name the stack with --stack, or give it a file, which may be empty";
        self.context.uncertainties.push(Uncertainty { cause, remedy });
    }
}

/// Collects each `{secure: CIPHERTEXT}`.
fn find_secrets<'a>(value: &'a mut Json, found: &mut Vec<&'a mut Json>) {
    if value.as_object().is_some_and(|fields| fields.len() == 1) && value["secure"].is_string() {
        return found.push(value);
    }
    match value {
        Json::Object(fields) => fields.values_mut().for_each(|field| find_secrets(field, found)),
        Json::Array(items) => items.iter_mut().for_each(|item| find_secrets(item, found)),
        _ => {}
    }
}
