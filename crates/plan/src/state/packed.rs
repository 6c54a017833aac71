//! A resource's inputs or outputs, stored as compact bytes while nothing reads them.
//!
//! A tree of values takes about fifteen times the memory of its JSON, and a plan needs only one resource's at a time.
//! The wire format is not used, because it is larger and reads some maps and strings back as other values.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use ferrule_core::value::{OutputValue, Properties, ResourceReference, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_with::ser::SerializeAsWrap;
use serde_with::{As, Bytes, DeserializeAs, Same, SerializeAs};

/// Dereferencing this to [`Properties`] unpacks the values, and they stay unpacked. To avoid that, dereference a clone,
/// which is cheap, or use [`peek`](Self::peek).
#[derive(Default)]
pub struct PackedProperties {
    /// Each key, followed by the encoding of its value. None if the values have changed since they were packed.
    packed: Option<Arc<[u8]>>,
    unpacked: OnceLock<Properties>,
}

impl PackedProperties {
    /// Packs the values, and frees their unpacked form.
    pub fn pack(&mut self) {
        let Some(values) = self.unpacked.take().filter(|it| self.packed.is_none() && !it.is_empty()) else {
            return;
        };
        let (mut bytes, mut encoded) = (Vec::with_capacity(256), Vec::new());
        for (key, value) in &values {
            encoded.clear();
            encoded = postcard::to_extend(&SerializeAsWrap::<_, Exact>::new(value), encoded).expect(LOSSLESS);
            bytes = postcard::to_extend(&(key, SerializeAsWrap::<_, Bytes>::new(&encoded)), bytes)
                .expect(LOSSLESS);
        }
        self.packed = Some(bytes.into());
    }

    /// One value, without unpacking the others.
    pub fn peek(&self, key: &str) -> Option<Value> {
        match self.unpacked.get() {
            Some(values) => values.get(key).cloned(),
            None => self.entries().find(|it| it.0 == key).map(|it| decode(it.1)),
        }
    }

    /// Whether there is a value for this key, without unpacking any.
    pub fn contains_key(&self, key: &str) -> bool {
        self.unpacked.get().map_or_else(|| self.entries().any(|it| it.0 == key), |it| it.contains_key(key))
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let mut rest = self.packed.as_deref().unwrap_or_default();
        std::iter::from_fn(move || {
            let entry;
            (entry, rest) = postcard::take_from_bytes(rest).ok()?;
            Some(entry)
        })
    }
}

fn decode(bytes: &[u8]) -> Value {
    Exact::deserialize(&mut postcard::Deserializer::from_bytes(bytes)).expect(LOSSLESS)
}

impl From<Properties> for PackedProperties {
    fn from(values: Properties) -> Self {
        Self { packed: None, unpacked: values.into() }
    }
}

impl Clone for PackedProperties {
    fn clone(&self) -> Self {
        let unpacked = if self.packed.is_some() { OnceLock::new() } else { self.unpacked.clone() };
        Self { packed: self.packed.clone(), unpacked }
    }
}

impl Deref for PackedProperties {
    type Target = Properties;

    fn deref(&self) -> &Properties {
        self.unpacked
            .get_or_init(|| self.entries().map(|(key, bytes)| (key.to_owned(), decode(bytes))).collect())
    }
}

impl DerefMut for PackedProperties {
    fn deref_mut(&mut self) -> &mut Properties {
        let _: &Properties = self;
        self.packed = None;
        self.unpacked.get_mut().expect("it was just unpacked")
    }
}

const LOSSLESS: &str = "every value can be packed and unpacked";

/// Serializes a [`Value`] with nothing left out. Its own `Serialize` hides secrets.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Value")]
enum Exact {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    List(#[serde(with = "As::<Vec<Exact>>")] Vec<Value>),
    Map(#[serde(with = "As::<BTreeMap<Same, Exact>>")] Properties),
    Secret(#[serde(with = "As::<Box<Exact>>")] Box<Value>),
    Unknown,
    Asset(#[serde(with = "As::<BTreeMap<Same, Exact>>")] Properties),
    Archive(#[serde(with = "As::<BTreeMap<Same, Exact>>")] Properties),
    Resource(#[serde(with = "As::<Box<ExactReference>>")] Box<ResourceReference>),
    Output(#[serde(with = "As::<Box<ExactOutput>>")] Box<OutputValue>),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ResourceReference")]
struct ExactReference {
    urn: String,
    #[serde(with = "As::<Option<Exact>>")]
    id: Option<Value>,
    package_version: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "OutputValue")]
struct ExactOutput {
    #[serde(with = "As::<Option<Exact>>")]
    value: Option<Value>,
    secret: bool,
    dependencies: Vec<String>,
}

/// Lets the definitions above be used inside lists, maps, boxes and options.
macro_rules! nestable {
    ($($exact:ty: $original:ty),+) => {$(
        impl SerializeAs<$original> for $exact {
            fn serialize_as<S: Serializer>(value: &$original, out: S) -> Result<S::Ok, S::Error> {
                Self::serialize(value, out)
            }
        }

        impl<'de> DeserializeAs<'de, $original> for $exact {
            fn deserialize_as<D: Deserializer<'de>>(source: D) -> Result<$original, D::Error> {
                Self::deserialize(source)
            }
        }
    )+};
}

nestable!(Exact: Value, ExactReference: ResourceReference, ExactOutput: OutputValue);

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
            fields.pack();
            prop_assert_eq!(fields.peek(&key), values.get(&key).cloned());
            prop_assert_eq!(fields.contains_key(&key), values.contains_key(&key));
            prop_assert_eq!(&*fields.clone(), &values);

            prop_assert_eq!(fields.remove(&key), values.remove(&key));
            fields.pack();
            prop_assert_eq!(&*fields, &values);
        }
    }
}
