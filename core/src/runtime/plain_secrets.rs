//! Secret configuration values that the program has read as plain text, and must not send as plain text.

use super::Runtime;
use super::resources::Position;
use super::shared::Shared;
use crate::Result;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::Input;
use crate::path::{PropertyPath, Segment};
use crate::value::{Properties, Value};

/// A shorter value, such as `postgres`, could appear in an input by chance.
const MIN_CHARACTERS: usize = 12;

#[derive(Default)]
pub(super) struct PlainSecrets(Vec<PlainSecret>);

struct PlainSecret {
    key: String,
    text: String,
    /// The text as it appears inside a JSON string.
    escaped: String,
}

impl PlainSecret {
    fn is_in(&self, text: &str) -> bool {
        text.contains(&self.text) || text.contains(&self.escaped)
    }
}

impl PlainSecrets {
    /// Remembers a value, and each string in it if it is JSON. The engine doesn't say which of those are secret.
    fn add(&mut self, key: &str, value: &str) {
        let mut texts = vec![value.trim().to_owned()];
        if let Ok(json) = serde_json::from_str::<serde_json::Value>(value) {
            strings(&json.into(), &mut texts);
        }
        for text in texts.into_iter().filter(|text| text.chars().count() >= MIN_CHARACTERS) {
            if self.0.iter().all(|known| known.text != text) {
                let quoted = serde_json::Value::from(&*text).to_string();
                let escaped = quoted[1..quoted.len() - 1].to_owned();
                self.0.push(PlainSecret { key: key.to_owned(), text, escaped });
            }
        }
    }

    fn find(&self, text: &str) -> Option<&PlainSecret> {
        self.0.iter().find(|secret| secret.is_in(text))
    }

    /// Hides the values in a message.
    pub fn mask(&self, text: String) -> String {
        self.0
            .iter()
            .fold(text, |text, it| text.replace(&it.text, "[secret]").replace(&it.escaped, "[secret]"))
    }

    /// Finds one of the values outside a secret, and leaves the path to it in `path`.
    fn search(&self, value: &Value, path: &mut Vec<Segment>) -> Option<&PlainSecret> {
        let mut enter = |segment, value| {
            path.push(segment);
            self.search(value, path).or_else(|| path.pop().and(None))
        };
        match value {
            Value::String(text) => self.find(text),
            Value::Number(number) => self.find(&number.to_string()),
            Value::List(items) => {
                (0..).zip(items).find_map(|(index, item)| enter(Segment::Index(index), item))
            }
            Value::Map(fields) | Value::Asset(fields) | Value::Archive(fields) => fields
                .iter()
                .find_map(|(key, item)| self.find(key).or_else(|| enter(Segment::key(key), item))),
            Value::Output(output) if !output.secret => self.search(output.value.as_ref()?, path),
            _ => None,
        }
    }
}

/// Collects the strings and numbers in a value.
fn strings(input: &Input, found: &mut Vec<String>) {
    match input {
        Input::String(text) => found.push(text.clone()),
        Input::Number(number) => found.push(number.to_string()),
        Input::List(items) => items.iter().for_each(|item| strings(item, found)),
        Input::Map(fields) => fields.iter().for_each(|(_, item)| strings(item, found)),
        Input::Output(output) => output.value.iter().for_each(|item| strings(item, found)),
        _ => {}
    }
}

impl Runtime {
    /// Says that the program has read the secret configuration `key` with a plain getter. `secret_getter` is the one
    /// that it should use. From now on it is an error to send `value` outside a secret.
    pub fn read_secret_as_plain(
        &self,
        key: &str,
        value: &str,
        secret_getter: &str,
        position: Option<Position>,
    ) -> Result<()> {
        self.shared()?.lock().plain_secrets.add(key, value);
        let text =
            format!("the secret configuration value `{key}` is read as plain text; use `{secret_getter}`");
        self.report(Diagnostic::new(Code::SecretReadAsPlain, text), None, position)
    }

    /// Whether any value from [`read_secret_as_plain`](Self::read_secret_as_plain) is being looked for. If not, a
    /// binding needn't call [`unsecret`](Self::unsecret).
    pub fn has_plain_secrets(&self) -> bool {
        self.shared().is_ok_and(|shared| !shared.lock().plain_secrets.0.is_empty())
    }

    /// Says that the program has passed this value through `unsecret`, so the secrets in it may be sent as plain text.
    pub fn unsecret(&self, value: &Input) -> Result<()> {
        let mut texts = Vec::new();
        strings(value, &mut texts);
        self.shared()?.lock().plain_secrets.0.retain(|secret| !texts.iter().any(|text| secret.is_in(text)));
        Ok(())
    }
}

impl Shared {
    /// The diagnostic for a resource's name, inputs or outputs, if they hold a secret as plain text.
    pub fn leaked_secret(&self, name: &str, properties: &Properties) -> Option<Diagnostic> {
        let secrets = &self.lock().plain_secrets;
        if secrets.0.is_empty() {
            return None;
        }
        let in_name = secrets.find(name).map(|secret| ("its name".to_owned(), secret));
        let (place, secret) = in_name.or_else(|| {
            properties.iter().find_map(|(key, value)| {
                let mut path = vec![Segment::key(key)];
                let secret = secrets.find(key).or_else(|| secrets.search(value, &mut path))?;
                Some((format!("property `{}`", PropertyPath(path)), secret))
            })
        })?;
        let getter = if self.settings.dialect.snake_case { "require_secret" } else { "requireSecret" };
        let text = format!(
            "{place} holds the secret configuration value `{}`, which the state would store unencrypted; read it with \
             `{getter}`, or pass it through `unsecret` if it may be shown",
            secret.key
        );
        Some(Diagnostic::new(Code::SecretInPlainText, text))
    }
}
