//! Decodes the engine's values for the program.

use bytes::Bytes;

use super::events::Resolved;
use super::registered::Registered;
use super::shared::Shared;
use crate::value::{Properties, Value};
use crate::{Result, wire};

impl Shared {
    pub fn output(&self, resource: &Registered, name: &str) -> Result<Resolved> {
        let changing = self.instructions.as_ref().and_then(|it| it.changing.as_ref());
        let is_settled = resource.id.is_some() && changing.is_some_and(|urns| !urns.contains(&resource.urn));
        let (dialect, dry_run) = (&self.settings.dialect, self.settings.dry_run && !is_settled);
        let is_there = |value: &Value| !(dialect.null_is_absent && *value == Value::Null);
        let mut value = wire::decode_field(&resource.outputs, name)?.filter(is_there);
        let from_input = value.is_none() && (!dry_run || self.environment.legacy_apply);
        if from_input {
            value = wire::decode_field(&resource.inputs_without_output, name)?;
        }
        let mut resolved = match value {
            Some(value) => Resolved { from_input, ..self.resolve(value) },
            None => Resolved { known: !dry_run && !resource.unknown, ..Resolved::default() },
        };
        resolved.known &= !dry_run || resolved.value.as_ref().is_some_and(is_there);
        for urn in resource.sources.get(name).into_iter().flatten() {
            resolved.dependencies.push(self.lock().resources.adopt(urn, None));
        }
        Ok(resolved)
    }

    /// Converts a value for an `Output`, which is secret as a whole if any part is.
    pub fn resolve(&self, mut value: Value) -> Resolved {
        let secret = value.reveal();
        if self.settings.dialect.null_is_absent {
            remove_nulls(&mut value);
        }
        Resolved { known: !value.contains_unknown(), value: Some(value), secret, ..Resolved::default() }
    }

    /// Properties as the program's callbacks get them: each either plain or secret as a whole.
    pub fn receive(&self, bytes: &Option<Bytes>) -> Result<Properties> {
        let received =
            wire::decode(bytes.as_deref().unwrap_or_default())?.into_iter().filter_map(|(name, value)| {
                let Resolved { value, secret, .. } = self.resolve(value);
                let value = if secret { Value::secret(value.unwrap_or_default()) } else { value? };
                (!self.settings.dialect.null_is_absent || value != Value::Null).then_some((name, value))
            });
        Ok(received.collect())
    }
}

/// Removes the null entries of every map in a value.
fn remove_nulls(value: &mut Value) {
    match value {
        Value::List(items) => items.iter_mut().for_each(remove_nulls),
        Value::Map(fields) => fields.retain(|_, field| {
            remove_nulls(field);
            *field != Value::Null
        }),
        _ => {}
    }
}
