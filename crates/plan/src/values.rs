//! `--show-values`: the old and new values of the inputs that a step changes.

use std::collections::HashMap;
use std::fmt::{self, Display};

use ferrule_core::resolve::{self, Change, Shown};
use ferrule_core::value::{Properties, Value};

use crate::mask::MASK;
use crate::steps::{Op, Plan, ValueChange};

/// Adds the values to each step that creates, updates or replaces a resource.
pub fn add_values(plan: &mut Plan) {
    let changes = |op: Op| matches!(op, Op::Create | Op::Update | Op::Replace | Op::Import);
    let steps = plan.steps.iter().enumerate().filter(|(_, it)| changes(it.op));
    let mut steps = HashMap::<_, _>::from_iter(steps.map(|(at, it)| (&*it.urn, at)));
    let found = plan.versions().into_iter().filter_map(|(old, new)| {
        let at = steps.remove(&*new.urn)?;
        // Clones, so that the plan's values stay packed.
        let [(old_inputs, old_outputs), (new_inputs, new_outputs)] = [old, Some(new)]
            .map(|side| side.map(|it| (it.inputs.clone(), it.outputs.clone())).unwrap_or_default());
        let named = [old, Some(new)].into_iter().flatten().flat_map(|it| &it.secret_outputs);
        let named = Properties::from_iter(named.map(|key| (key.clone(), Value::secret(Value::Null))));
        let marked = |inputs| with_secrets_of(inputs, [&*old_outputs, &*new_outputs, &named]);
        Some((at, resolve::changes(&marked(&old_inputs), &marked(&new_inputs))))
    });
    for (at, changes) in Vec::from_iter(found) {
        plan.steps[at].values.splice(..0, changes.iter().map(ValueChange::from));
    }
}

/// A copy of `values` that is secret wherever one of `others` is, and wherever a preview has masked it.
pub(crate) fn with_secrets_of<'a>(
    values: &Properties,
    others: impl IntoIterator<Item = &'a Properties>,
) -> Properties {
    let mut marked = values.clone();
    for other in others.into_iter().map(|it| it as &Properties).chain([values]) {
        mark_fields(&mut marked, other);
    }
    marked
}

fn is_secret(value: &Value) -> bool {
    let (value, is_marked) = value.peel();
    is_marked || value.as_str() == Some(MASK)
}

fn holds_secret(value: &Value) -> bool {
    is_secret(value)
        || match value.peel().0 {
            Value::List(items) => items.iter().any(holds_secret),
            Value::Map(fields) => fields.values().any(holds_secret),
            _ => false,
        }
}

fn mark_fields(fields: &mut Properties, other: &Properties) {
    for (key, value) in fields {
        other.get(key).into_iter().for_each(|other| mark(value, other));
    }
}

fn mark(value: &mut Value, other: &Value) {
    match (&mut *value, other.peel().0) {
        (Value::Secret(_) | Value::Null, _) => {}
        (Value::Map(fields), Value::Map(others)) if !is_secret(other) => mark_fields(fields, others),
        (Value::List(items), Value::List(others)) if !is_secret(other) && items.len() == others.len() => {
            items.iter_mut().zip(others).for_each(|(item, other)| mark(item, other));
        }
        _ if holds_secret(other) => *value = Value::secret(std::mem::take(value)),
        _ => {}
    }
}

/// A value of a [`ValueChange`], for people.
pub(crate) fn describe(value: Option<&str>) -> &str {
    value.unwrap_or("(none)")
}

impl From<&Change> for ValueChange {
    fn from(change: &Change) -> Self {
        let text = |shown: &Shown| match shown {
            Shown::Json(text) => text.clone(),
            Shown::Unknown => "[unknown]".to_owned(),
            Shown::Secret => MASK.to_owned(),
            Shown::Other => "[asset or resource]".to_owned(),
        };
        Self {
            place: change.path.to_string(),
            old: change.old.as_ref().map(text),
            new: change.new.as_ref().map(text),
        }
    }
}

impl Display for ValueChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} -> {}", self.place, describe(self.old.as_deref()), describe(self.new.as_deref()))
    }
}
