//! Stricter forms of JSON objects, for the rules and the mocks.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use ferrule_core::value::{Properties, Value};
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};

/// An object of property values.
pub struct PropertyObject(pub Properties);

impl<'de> Deserialize<'de> for PropertyObject {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let fields = UniqueMap::<serde_json::Value>::deserialize(source)?.0;
        Ok(Self(fields.into_iter().map(|(key, json)| (key, Value::from(json))).collect()))
    }
}

/// A struct that must be written as an object. A derived one would also read a list, by position.
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_map(Members(PhantomData))
    }
}

struct Members<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Members<T> {
    type Value = Object<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with named fields")
    }

    fn visit_map<A: MapAccess<'de>>(self, source: A) -> Result<Self::Value, A::Error> {
        T::deserialize(de::value::MapAccessDeserializer::new(source)).map(Object)
    }
}

/// An object in which a repeated key is an error, since one of the two entries would be lost. `serde_with` has such a
/// map, but its error doesn't name the key.
pub struct UniqueMap<T>(pub BTreeMap<String, T>);

impl<T> Default for UniqueMap<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for UniqueMap<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_map(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for UniqueMap<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut source: A) -> Result<Self, A::Error> {
        while let Some(key) = source.next_key::<String>()? {
            if self.0.contains_key(&key) {
                return Err(de::Error::custom(format_args!("`{key}` appears twice")));
            }
            self.0.insert(key, source.next_value()?);
        }
        Ok(self)
    }
}
