//! Whether a provider with a new configuration can manage what the old one made.

use std::collections::BTreeMap;

use ferrule_core::urn::PROVIDER_PREFIX;
use ferrule_core::value::{Properties, UNKNOWN, Value};
use ferrule_plan::diff::{self, ChangeKind, input_path};
use ferrule_plan::state::defaults;
use ferrule_plan::uncertainty::Uncertainty;

use super::rules::Rules;
use crate::messages::uncertainties;

/// The inputs of each package's default provider.
pub fn of_default_providers(config: &BTreeMap<String, String>) -> BTreeMap<String, Properties> {
    let mut providers: BTreeMap<String, Properties> = BTreeMap::new();
    for (key, text) in config {
        if let Some((package, key)) = key.split_once(':') {
            let value =
                if text.contains(UNKNOWN) { Value::secret(Value::Unknown) } else { text.as_str().into() };
            providers.entry(package.to_owned()).or_default().insert(key.to_owned(), value);
        }
    }
    providers
}

/// What a change of configuration does to the provider's resources.
pub enum Effect {
    None,
    /// The change at this path replaces them.
    Forces(String),
    Unsure(Uncertainty),
}

/// A provider before and after.
pub struct Reconfiguration<'a> {
    pub package: &'a str,
    pub before: &'a Properties,
    pub after: &'a Properties,
    /// Whether `before` comes from a real state, and so includes what the provider added from its environment.
    pub exported: bool,
    /// Whether both sides belong to one provider resource, which the plan replaces.
    pub replaced: bool,
    pub upgraded: bool,
}

impl Reconfiguration<'_> {
    /// `is_same_secret` says whether an encrypted key has the same ciphertext on both sides.
    pub fn effect(&self, rules: &Rules, is_same_secret: impl Fn(&str) -> bool) -> Effect {
        let provider_type = format!("{PROVIDER_PREFIX}{}", self.package);
        let rule = rules.get(&provider_type);
        let rule = rule.as_deref();
        let after = self.comparable();
        let mut effect = Effect::None;
        for change in diff::compare(self.before, &after, false) {
            let matters = rule.is_none_or(|rule| rule.force_new.iter().any(|path| change.touches(path)));
            if !matters || is_same_secret(change.key()) {
                continue;
            }
            let place = change.place();
            effect = Effect::Unsure(match change.kind {
                ChangeKind::NewUnknown { .. } if self.replaced && rule.is_some() => {
                    return Effect::Forces(place);
                }
                ChangeKind::NewUnknown { .. } | ChangeKind::OldUnknown | ChangeKind::Contents => {
                    uncertainties::provider_incomparable(&place)
                }
                ChangeKind::Removed if self.exported && !self.replaced => {
                    uncertainties::provider_unset(&place)
                }
                _ if rule.is_some() => return Effect::Forces(place),
                _ => uncertainties::provider_unruled(&place, &provider_type),
            });
        }
        let version = input_path("version");
        match (effect, rule) {
            (_, Some(rule)) if self.upgraded && rule.force_new.contains(&version) => {
                Effect::Forces("`version`".into())
            }
            (Effect::None, None) if self.upgraded => {
                Effect::Unsure(uncertainties::provider_unruled("`version`", &provider_type))
            }
            (effect, _) => effect,
        }
    }

    /// The new configuration as the provider would record it: with its defaults, and with JSON text parsed.
    fn comparable(&self) -> Properties {
        let mut after = self.after.clone();
        defaults::carry(self.before, &mut after);
        for (key, value) in &mut after {
            let was_parsed = self.before.get(key).is_some_and(|old| old.peel().0.as_str().is_none());
            let text = value.peel().0.as_str().filter(|_| self.exported && was_parsed);
            if let Some(parsed) = text.and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok()) {
                // Any setting may be secret, so it is marked as one. Then no message names a key inside it.
                *value = Value::secret(parsed.into());
            }
        }
        after
    }
}

/// The package in the token of a type or function.
pub fn package_of(token: &str) -> &str {
    token.split(':').next().unwrap_or_default()
}
