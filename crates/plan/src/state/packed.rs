//! A resource's inputs or outputs, packed while nothing reads them.
//!
//! A tree of values takes about fifteen times the room of its JSON, and a plan needs those of one resource at a time.
//! The packing is not the wire's, which is larger and reads some maps and texts back as other values.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use ferrule_core::value::{OutputValue, Properties, ResourceReference, Value};
use prost::encoding::{decode_varint, encode_varint};

/// Reading it as [`Properties`] unpacks it for as long as it lives. So read a clone, which is cheap, or [`peek`].
///
/// [`peek`]: Self::peek
#[derive(Default)]
pub struct PackedProperties {
    /// None while `open` is all there is.
    packed: Option<Arc<[u8]>>,
    open: OnceLock<Properties>,
}

impl PackedProperties {
    /// Packs the values.
    pub fn close(&mut self) {
        if let Some(open) = self.open.take().filter(|open| self.packed.is_none() && !open.is_empty()) {
            let mut bytes = Vec::with_capacity(256);
            pack_fields(&open, &mut bytes);
            self.packed = Some(bytes.into());
        }
    }

    /// One value, without unpacking the others.
    pub fn peek(&self, key: &str) -> Option<Value> {
        match self.open.get() {
            Some(open) => open.get(key).cloned(),
            None => Some(Reader(self.find(key)?).value()),
        }
    }

    /// Whether there is a value for this key, without unpacking any.
    pub fn contains_key(&self, key: &str) -> bool {
        self.open.get().map_or_else(|| self.find(key).is_some(), |open| open.contains_key(key))
    }

    fn find(&self, key: &str) -> Option<&[u8]> {
        Reader(self.packed.as_deref()?).entries().find(|(name, _)| *name == key.as_bytes()).map(|it| it.1)
    }
}

impl From<Properties> for PackedProperties {
    fn from(values: Properties) -> Self {
        Self { packed: None, open: values.into() }
    }
}

impl Clone for PackedProperties {
    fn clone(&self) -> Self {
        let open = if self.packed.is_some() { OnceLock::new() } else { self.open.clone() };
        Self { packed: self.packed.clone(), open }
    }
}

impl Deref for PackedProperties {
    type Target = Properties;

    fn deref(&self) -> &Properties {
        self.open.get_or_init(|| Reader(self.packed.as_deref().unwrap_or_default()).fields())
    }
}

impl DerefMut for PackedProperties {
    fn deref_mut(&mut self) -> &mut Properties {
        let _: &Properties = self;
        self.packed = None;
        self.open.get_mut().expect("it was just unpacked")
    }
}

const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const NUMBER: u8 = 3;
const STRING: u8 = 4;
const LIST: u8 = 5;
const MAP: u8 = 6;
const SECRET: u8 = 7;
const UNKNOWN: u8 = 8;
const ASSET: u8 = 9;
const ARCHIVE: u8 = 10;
const RESOURCE: u8 = 11;
const OUTPUT: u8 = 12;

/// Writes a part, after its length.
fn part(out: &mut Vec<u8>, write: &dyn Fn(&mut Vec<u8>)) {
    let start = out.len();
    write(out);
    let length = out.len() - start;
    encode_varint(length as u64, out);
    let prefix = out.len() - start - length;
    out[start..].rotate_right(prefix);
}

fn pack_text(text: &str, out: &mut Vec<u8>) {
    encode_varint(text.len() as u64, out);
    out.extend_from_slice(text.as_bytes());
}

fn pack_fields(fields: &Properties, out: &mut Vec<u8>) {
    for (key, value) in fields {
        pack_text(key, out);
        part(out, &|out| pack(value, out));
    }
}

/// A value is a tag, and all that is left of its part.
fn pack(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.push(NULL),
        Value::Unknown => out.push(UNKNOWN),
        Value::Bool(flag) => out.push(if *flag { TRUE } else { FALSE }),
        Value::Number(number) => {
            out.push(NUMBER);
            // The low bytes of a small whole number are zero.
            encode_varint(number.to_bits().swap_bytes(), out);
        }
        Value::String(text) => {
            out.push(STRING);
            pack_text(text, out);
        }
        Value::List(items) => {
            out.push(LIST);
            items.iter().for_each(|item| part(out, &|out| pack(item, out)));
        }
        Value::Map(fields) | Value::Asset(fields) | Value::Archive(fields) => {
            out.push(match value {
                Value::Asset(_) => ASSET,
                Value::Archive(_) => ARCHIVE,
                _ => MAP,
            });
            pack_fields(fields, out);
        }
        Value::Secret(inner) => {
            out.push(SECRET);
            pack(inner, out);
        }
        Value::Resource(reference) => {
            out.push(RESOURCE);
            pack_text(&reference.urn, out);
            pack_text(&reference.package_version, out);
            reference.id.iter().for_each(|id| pack(id, out));
        }
        Value::Output(output) => {
            out.extend([OUTPUT, u8::from(output.secret)]);
            encode_varint(output.dependencies.len() as u64, out);
            output.dependencies.iter().for_each(|urn| pack_text(urn, out));
            output.value.iter().for_each(|inner| pack(inner, out));
        }
    }
}

/// What is left of bytes that this module wrote.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn number(&mut self) -> u64 {
        decode_varint(&mut self.0).unwrap_or_default()
    }

    fn part(&mut self) -> Option<&'a [u8]> {
        let length = decode_varint(&mut self.0).ok()?;
        self.0.split_off(..length as usize)
    }

    fn text(&mut self) -> String {
        text(self.part().unwrap_or_default())
    }

    fn entries(mut self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        std::iter::from_fn(move || Some((self.0.first().and_then(|_| self.part())?, self.part()?)))
    }

    fn fields(self) -> Properties {
        let mut fields = Properties::new();
        fields.extend(self.entries().map(|(key, body)| (text(key), Self(body).value())));
        fields
    }

    fn optional(self) -> Option<Value> {
        (!self.0.is_empty()).then(|| self.value())
    }

    fn value(mut self) -> Value {
        match self.0.split_off_first().copied() {
            Some(NULL) => Value::Null,
            Some(FALSE) => Value::Bool(false),
            Some(TRUE) => Value::Bool(true),
            Some(NUMBER) => Value::Number(f64::from_bits(self.number().swap_bytes())),
            Some(STRING) => Value::String(self.text()),
            Some(LIST) => {
                let items = std::iter::from_fn(|| self.0.first().and_then(|_| self.part()));
                Value::List(items.map(|item| Self(item).value()).collect())
            }
            Some(MAP) => Value::Map(self.fields()),
            Some(ASSET) => Value::Asset(self.fields()),
            Some(ARCHIVE) => Value::Archive(self.fields()),
            Some(SECRET) => Value::secret(self.value()),
            Some(RESOURCE) => {
                let (urn, package_version) = (self.text(), self.text());
                Value::Resource(Box::new(ResourceReference { urn, package_version, id: self.optional() }))
            }
            Some(OUTPUT) => {
                let secret = self.number() == 1;
                let dependencies = (0..self.number()).map(|_| self.text()).collect();
                Value::Output(Box::new(OutputValue { secret, dependencies, value: self.optional() }))
            }
            _ => Value::Unknown,
        }
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::option;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use ferrule_core::value;

    fn texts() -> impl Strategy<Value = String> {
        let special = vec![value::SIGNATURE_KEY, value::SECRET, value::UNKNOWN, ""];
        prop_oneof!["[a-c]", "[xé\u{0}😀]{0,200}", prop::sample::select(special).prop_map(str::to_owned)]
    }

    fn values() -> impl Strategy<Value = Value> {
        let leaves = prop_oneof![
            Just(Value::Null),
            Just(Value::Unknown),
            any::<bool>().prop_map(Value::Bool),
            any::<f64>().prop_map(Value::Number),
            texts().prop_map(Value::String),
        ];
        leaves.prop_recursive(4, 32, 4, |inner| {
            let fields = || btree_map(texts(), inner.clone(), 0..4);
            prop_oneof![
                vec(inner.clone(), 0..4).prop_map(Value::List),
                fields().prop_map(Value::Map),
                fields().prop_map(Value::Asset),
                fields().prop_map(Value::Archive),
                inner.clone().prop_map(Value::secret),
                (texts(), option::of(inner.clone()), texts()).prop_map(|(urn, id, package_version)| {
                    Value::Resource(Box::new(ResourceReference { urn, id, package_version }))
                }),
                (option::of(inner.clone()), any::<bool>(), vec(texts(), 0..3)).prop_map(
                    |(value, secret, dependencies)| {
                        Value::Output(Box::new(OutputValue { value, secret, dependencies }))
                    }
                ),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn packing_loses_nothing(mut values in btree_map(texts(), values(), 0..5), key in texts()) {
            let mut fields = PackedProperties::from(values.clone());
            fields.close();
            prop_assert_eq!(fields.peek(&key), values.get(&key).cloned());
            prop_assert_eq!(fields.contains_key(&key), values.contains_key(&key));
            prop_assert_eq!(&*fields.clone(), &values);

            prop_assert_eq!(fields.remove(&key), values.remove(&key));
            fields.close();
            prop_assert_eq!(&*fields, &values);
        }
    }
}
