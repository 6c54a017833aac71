//! Reports a secret configuration value that is read, or sent, as plain text.

use super::declaration::Position;
use super::handle::Runtime;
use super::shared::Shared;
use crate::diagnostic::Diagnostic;
use crate::input::Input;
use crate::path::{PropertyPath, Segment};
use crate::value::Properties;
use crate::{Code, Result};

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
        self.shared().is_ok_and(|shared| !shared.lock().plain_secrets.is_empty())
    }

    /// Says that the program has passed this value through `unsecret`, so the secrets in it may be sent as plain text.
    pub fn unsecret(&self, value: &Input) -> Result<()> {
        self.shared()?.lock().plain_secrets.forget(value);
        Ok(())
    }
}

impl Shared {
    /// The diagnostic for a resource's name, inputs or outputs, if they hold a secret as plain text.
    pub fn leaked_secret(&self, name: &str, properties: &Properties) -> Option<Diagnostic> {
        let secrets = &self.lock().plain_secrets;
        if secrets.is_empty() {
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
