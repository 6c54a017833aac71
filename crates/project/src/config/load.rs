use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ferrule_core::Code;
use ferrule_core::selector::KEEP_SETTING;
use ferrule_core::spelling::{self, Tolerance};
use ferrule_core::value::UNKNOWN;
use ferrule_passphrase::Key;
use ferrule_plan::Uncertainty;
use ferrule_plan::json::FileError;
use ferrule_plan::mask::Secrets;
use ferrule_simulator::RunContext;
use serde_json::Value as Json;

use super::declaration::{ConfigError, Declaration};
use crate::document;
use crate::project::Project;
use crate::stack::Stack;

#[derive(Default)]
pub struct Config {
    pub values: BTreeMap<String, String>,
    pub secret_keys: BTreeSet<String>,
    /// The values to mask: those that were decrypted, and those that were given for a secret key.
    pub secrets: Secrets,
    /// What isn't known about the configuration, and why the engine would refuse it.
    pub context: RunContext,
}

/// A file that can't be read may have it.
fn has_keep_setting(project: &Project, stack: &str) -> bool {
    let is_keep = |key: &String| key.replacen(":config:", ":", 1) == KEEP_SETTING;
    let has_it = |file: Json| file["config"].as_object().is_some_and(|config| config.keys().any(is_keep));
    project.stack_file(stack).is_some_and(|path| document::read(&path).map_or(true, has_it))
}

impl Config {
    /// Fails if a file can't be read, or the passphrase is wrong.
    pub fn load(project: &Project, Stack { target, overrides, .. }: &Stack) -> Result<Self, FileError> {
        // An earlier revision of the project may have had another name.
        let own_prefix = format!("{}:", project.name.as_deref().unwrap_or(&target.project));
        let qualify = |key: &str| {
            let own = key.strip_prefix(&own_prefix).map(|it| it.strip_prefix("config:").unwrap_or(it));
            target.qualify(own.filter(|it| !it.contains(':')).unwrap_or(key))
        };
        let mut config = Self::default();
        config.context.folder = project.folder().to_owned();
        config.context.own_plugins = project.own_plugins();
        let mut values = BTreeMap::new();
        match project.stack_file(&target.stack) {
            Some(path) => values = config.read_stack_file(&path, qualify, overrides)?,
            None => config.note_missing_file(project, &target.stack),
        }
        let declarations = Vec::from_iter(project.declarations().map(|(name, entry)| {
            let key = qualify(name);
            Declaration { is_own: key.starts_with(&target.qualify("")), key, entry }
        }));
        for (key, text) in overrides {
            let parsed = serde_json::from_str(text).ok().filter(|it: &Json| it.is_array() || it.is_object());
            let is_text =
                declarations.iter().find(|it| it.key == *key).is_some_and(|it| it.entry["type"] == "string");
            values.insert(key.clone(), parsed.filter(|_| !is_text).unwrap_or(text.as_str().into()));
        }

        let before_defaults = values.clone();
        let secure = config.secret_keys.iter().chain(overrides.keys()).cloned().collect();
        for declaration in &declarations {
            declaration.apply(&mut values, &secure).unwrap_or_else(|cause| config.refuse(cause));
            let root = declaration.split_key().ok().map(|(root, _)| root);
            config.secret_keys.extend(root.filter(|_| declaration.is_secret()));
        }
        for (key, value) in values {
            // An override keeps its exact text, unless a default has been added to it.
            let as_given = overrides.get(&key).filter(|_| before_defaults.get(&key) == Some(&value));
            config.values.insert(key, as_given.cloned().unwrap_or_else(|| document::to_text(&value)));
        }
        let declared_secret = declarations.iter().filter(|it| it.is_secret()).map(|it| &it.key);
        for key in declared_secret.chain(overrides.keys()).filter(|key| config.secret_keys.contains(*key)) {
            config.values.get(key).into_iter().for_each(|text| config.secrets.add_text(text));
        }
        Ok(config)
    }

    fn read_stack_file(
        &mut self,
        path: &Path,
        qualify: impl Fn(&str) -> String,
        overrides: &BTreeMap<String, String>,
    ) -> Result<BTreeMap<String, Json>, FileError> {
        let file = document::read(path)?;
        if !(file.is_null() || file.is_object() && (file["config"].is_null() || file["config"].is_object())) {
            return Err(FileError::new(path, "expected a mapping, with a mapping under `config`"));
        }
        let provider = file["secretsprovider"].as_str().unwrap_or_default();
        let salt =
            file["encryptionsalt"].as_str().filter(|_| ["", "default", "passphrase"].contains(&provider));
        let mut values = BTreeMap::new();
        for (name, value) in file["config"].as_object().into_iter().flatten() {
            let (key, mut value, ciphertext) = (qualify(name), value.clone(), value.to_string());
            if key.matches(':').count() > 1 {
                self.refuse(ConfigError::ManyColons(name.clone()));
            }
            let secrets = find_secrets(&mut value);
            self.secret_keys.extend((!secrets.is_empty()).then(|| key.clone()));
            if !secrets.is_empty() && !overrides.contains_key(&key) {
                let cipher = salt.map(Key::from_environment).transpose();
                let cipher = cipher.map_err(|cause| FileError::new(path, cause))?.flatten();
                let damaged =
                    || FileError::new(path, format!("`{key}` is damaged, or has another stack's key"));
                for secret in secrets {
                    let plain = match &cipher {
                        Some(cipher) => {
                            cipher.open(secret["secure"].as_str().unwrap_or_default()).ok_or_else(damaged)?
                        }
                        None => UNKNOWN.to_owned(),
                    };
                    self.secrets.add_text(&plain);
                    *secret = plain.into();
                }
                if cipher.is_none() {
                    let remedy =
                        if salt.is_some() { "PULUMI_CONFIG_PASSPHRASE or --config" } else { "--config" };
                    self.warn(format!(
                        "the configuration `{key}` is encrypted, so the program got a placeholder; {remedy} gives it a value"
                    ));
                    self.context.encrypted_config.insert(key.clone(), ciphertext);
                }
            }
            // The engine reads a null as empty text in YAML, but not in JSON.
            let is_json = path.extension().is_some_and(|extension| extension == "json");
            values.insert(key, if is_json && value.is_null() { "null".into() } else { value });
        }
        if imported_environments(&file).is_some() {
            let file = path.file_name().unwrap_or_default().display();
            self.warn(format!("the environments that {file} imports aren't read; use --config"));
            let cause = format!("the environments that {file} imports may set any configuration");
            let remedy = "run `ferrule preview`, which opens them";
            self.context.uncertainties.push(Uncertainty { cause, remedy });
        }
        Ok(values)
    }

    /// A stack needs no file. But if other stacks have files, the stack's name is more likely to be mistyped.
    fn note_missing_file(&mut self, project: &Project, stack: &str) {
        let others = project.stacks();
        let hint = match spelling::nearest(stack, others.iter().map(String::as_str), Tolerance::Loose) {
            _ if others.is_empty() => return,
            Some(near) if near == stack => "its file needs the same extension as the project file".to_owned(),
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("there are files for `{}`", others.join("`, `")),
        };
        let cause = format!("the stack `{stack}` has no stack file");
        if let Some(other) = others.iter().find(|it| has_keep_setting(project, it)) {
            self.context.config_error = Some(Code::InvalidConfig.label(format!(
                "{cause}, so its plan would lack the {KEEP_SETTING} that `{other}` has. Name the stack that you mean, \
                 or give this one a file, which may be empty"
            )));
        }
        self.warn(format!("{cause}, so it is planned without one; {hint}"));
        let remedy = "name the stack with --stack, or give it a file, which may be empty";
        self.context.uncertainties.push(Uncertainty { cause, remedy });
    }

    fn warn(&mut self, message: String) {
        self.context.warnings.push(Code::IncompletePlan.label(message));
    }

    /// Keeps the first reason for which the engine would refuse the configuration.
    fn refuse(&mut self, cause: ConfigError) {
        let message = format!("the engine would refuse the configuration: {cause}");
        self.context.config_error.get_or_insert(Code::InvalidConfig.label(message));
    }
}

/// The `environment` of a stack file, if it has any. It names Pulumi ESC environments, or defines one in place.
pub fn imported_environments(stack_file: &Json) -> Option<&Json> {
    Some(&stack_file["environment"]).filter(|it| !it.is_null() && !it.as_array().is_some_and(Vec::is_empty))
}

/// Each `{secure: CIPHERTEXT}` in `value`.
fn find_secrets(value: &mut Json) -> Vec<&mut Json> {
    if value.as_object().is_some_and(|fields| fields.len() == 1) && value["secure"].is_string() {
        return vec![value];
    }
    match value {
        Json::Object(fields) => fields.values_mut().flat_map(find_secrets).collect(),
        Json::Array(items) => items.iter_mut().flat_map(find_secrets).collect(),
        _ => Vec::new(),
    }
}
