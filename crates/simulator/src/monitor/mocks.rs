//! Answers that the user supplies in place of a provider.

use std::collections::HashMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use ferrule_core::urn::{self, Urn};
use ferrule_core::value::{Properties, Value};
use ferrule_plan::state::MockMatch;
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};

use crate::strict_json::{Object, PropertyObject, UniqueMap};

/// Results of functions and outputs of resources.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `invokes` and `outputs`")]
pub struct Mocks {
    /// By the token of a function or method.
    invokes: UniqueMap<Cases>,
    /// By the name or type of a resource.
    outputs: UniqueMap<PropertyObject>,
}

/// One result for all calls, or a list of them by arguments.
#[derive(Default)]
struct Cases {
    all: Vec<Case>,
    /// The positions in `all`, by the [`digest`] of `args`.
    by_args: HashMap<Option<u64>, Vec<usize>>,
}

impl Cases {
    fn new(all: Vec<Case>) -> Self {
        let mut by_args = HashMap::<_, Vec<_>>::new();
        for (index, case) in all.iter().enumerate() {
            by_args.entry(case.args.as_ref().map(|args| digest(&args.0))).or_default().push(index);
        }
        Self { all, by_args }
    }

    /// The cases that have these arguments, and then those that have none, each with its position.
    fn matching(&self, args: &Properties) -> impl Iterator<Item = (usize, &Case)> {
        let candidates = [Some(digest(args)), None].into_iter().filter_map(|key| self.by_args.get(&key));
        let candidates = candidates.flatten().map(|&index| (index, &self.all[index]));
        candidates.filter(move |(_, case)| case.args.as_ref().is_none_or(|it| it.0 == *args))
    }
}

/// A number that equal arguments share.
fn digest(args: &Properties) -> u64 {
    let (mut hasher, mut pending) = (DefaultHasher::new(), Vec::from_iter(args.values()));
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => text.hash(&mut hasher),
            // 0 and -0 are equal.
            Value::Number(number) => number.abs().to_bits().hash(&mut hasher),
            Value::List(items) => pending.extend(items),
            Value::Map(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
    hasher.finish()
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    args: Option<PropertyObject>,
    /// The name of an explicit provider.
    provider: Option<String>,
    result: PropertyObject,
    /// Secrets were left out when the call was recorded, so the mock may also match other calls.
    #[serde(default)]
    incomplete: bool,
}

impl<'de> Deserialize<'de> for Cases {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Cases {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a result, or a list of objects with `args` and `result`")
    }

    fn visit_map<A: MapAccess<'de>>(self, source: A) -> Result<Self, A::Error> {
        let result = PropertyObject::deserialize(MapAccessDeserializer::new(source))?;
        Ok(Self::new(vec![Case { args: None, provider: None, result, incomplete: false }]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, source: A) -> Result<Self, A::Error> {
        let cases = Vec::<Object<Case>>::deserialize(SeqAccessDeserializer::new(source))?;
        let plain = |Object(case): Object<Case>| Case {
            args: case.args.map(|it| PropertyObject(comparable(it.0))),
            ..case
        };
        Ok(Self::new(cases.into_iter().map(plain).collect()))
    }
}

/// Arguments as mocks match them: with secrets revealed, and without the fields that are null.
pub fn comparable(args: Properties) -> Properties {
    fn plain(value: Value) -> Value {
        match value {
            Value::Secret(inner) => plain(*inner),
            Value::Output(output) => output.value.map_or(Value::Unknown, plain),
            Value::List(items) => Value::List(items.into_iter().map(plain).collect()),
            Value::Map(fields) => Value::Map(comparable(fields)),
            other => other,
        }
    }
    args.into_iter()
        .map(|(key, value)| (key, plain(value)))
        .filter(|(_, value)| *value != Value::Null)
        .collect()
}

impl Mocks {
    /// The most specific case that matches, and the first of equally specific ones. `args` are [`comparable`], and
    /// `provider` is a reference or empty.
    pub(crate) fn result(
        &self,
        token: &str,
        args: &Properties,
        provider: &str,
    ) -> Option<(&Properties, MockMatch)> {
        let provider =
            urn::split_provider_reference(provider).and_then(|(urn, _)| Some(Urn::parse(urn)?.name));
        let fitting = self.invokes.0.get(token)?.matching(args);
        let fitting =
            fitting.filter(|(_, case)| case.provider.as_deref().is_none_or(|it| Some(it) == provider));
        let (index, case) = fitting.min_by_key(|(_, case)| (case.args.is_none(), case.provider.is_none()))?;
        let index = if case.incomplete { usize::MAX } else { index };
        Some((&case.result.0, MockMatch { index, is_exact: case.args.is_some() && !case.incomplete }))
    }

    pub(crate) fn covers(&self, type_token: &str, name: &str) -> bool {
        self.outputs.0.contains_key(name) || self.outputs.0.contains_key(type_token)
    }

    /// Fills in the outputs that aren't known. A mock for the name comes before one for the type.
    pub(crate) fn add_outputs(&self, type_token: &str, name: &str, id: &str, outputs: &mut Properties) {
        let mocked = [name, type_token].into_iter().filter_map(|key| self.outputs.0.get(key));
        mocked.for_each(|fields| fill_in(&fields.0, name, id, outputs));
    }
}

fn fill_in(mocked: &Properties, name: &str, id: &str, outputs: &mut Properties) {
    for (key, template) in mocked {
        match (template, outputs.get_mut(key)) {
            (Value::Map(mocked), Some(Value::Map(known))) => fill_in(mocked, name, id, known),
            (_, Some(known)) if *known.peel().0 != Value::Unknown => {}
            (_, known) => {
                let value = filled(template, name, id);
                let is_secret = known.is_some_and(|known| known.peel().1);
                outputs.insert(key.clone(), if is_secret { Value::secret(value) } else { value });
            }
        }
    }
}

fn filled(template: &Value, name: &str, id: &str) -> Value {
    match template {
        Value::String(text) => {
            let parts: Vec<_> = text.split("{id}").map(|part| part.replace("{name}", name)).collect();
            parts.join(id).into()
        }
        Value::List(items) => Value::List(items.iter().map(|item| filled(item, name, id)).collect()),
        Value::Map(fields) => {
            Value::Map(fields.iter().map(|(k, v)| (k.clone(), filled(v, name, id))).collect())
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_first_of_the_most_specific_cases_with_equal_arguments_is_chosen() {
        let args = [json!(null), json!({"a": true}), json!({"a": false}), json!({"a": 0}), json!({"a": 0})];
        let cases = args.map(|args| json!({"args": args, "result": {}}));
        let mocks: Mocks = serde_json::from_value(json!({"invokes": {"lab:index:get": cases}})).unwrap();
        let chosen = |value| {
            let args = Properties::from([("a".to_owned(), value)]);
            mocks.result("lab:index:get", &args, "").map(|(_, found)| found.index)
        };
        assert_eq!(chosen(Value::Bool(false)), Some(2));
        assert_eq!(chosen(Value::Number(-0.0)), Some(3));
        assert_eq!(chosen(Value::Null), Some(0));
    }
}
