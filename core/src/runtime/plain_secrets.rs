//! Secret configuration values that the program has read as plain text, and must not send as plain text.

use crate::input::Input;
use crate::path::Segment;
use crate::value::Value;

/// A shorter value, such as `postgres`, could appear in an input by chance.
const MIN_CHARACTERS: usize = 12;

#[derive(Default)]
pub(super) struct PlainSecrets(Vec<PlainSecret>);

pub(super) struct PlainSecret {
    pub key: String,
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
    pub fn add(&mut self, key: &str, value: &str) {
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

    pub fn find(&self, text: &str) -> Option<&PlainSecret> {
        self.0.iter().find(|secret| secret.is_in(text))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Stops looking for the secrets that `value` holds.
    pub fn forget(&mut self, value: &Input) {
        let mut texts = Vec::new();
        strings(value, &mut texts);
        self.0.retain(|secret| !texts.iter().any(|text| secret.is_in(text)));
    }

    /// Hides the values in a message.
    pub fn mask(&self, text: String) -> String {
        self.0
            .iter()
            .fold(text, |text, it| text.replace(&it.text, "[secret]").replace(&it.escaped, "[secret]"))
    }

    /// Finds one of the values outside a secret, and leaves the path to it in `path`.
    pub fn search(&self, value: &Value, path: &mut Vec<Segment>) -> Option<&PlainSecret> {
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
