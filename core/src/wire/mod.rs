//! The engine's messages, and values and options in the form that they travel in.

mod decode;
mod encode;
mod options;

pub(crate) use decode::without_fields_of;
pub use decode::{decode, decode_field, decode_value};
pub use encode::{encode, encode_value};
pub(crate) use options::{Context, fill_request, transform_options};
pub use options::{describe_options, options_of, set_options};

/// The protocol's messages. `Struct` and `Value` fields stay encoded: see `encode` and `decode`.
#[allow(missing_docs, clippy::all, reason = "generated")]
pub mod proto {
    include!(concat!(env!("OUT_DIR"), "/pulumirpc.rs"));
}

// The tags of `google.protobuf.Value`'s variants. A struct's entries and a list's items are field 1; an entry's key
// and value are fields 1 and 2.
const NULL: u8 = 1 << 3;
const NUMBER: u8 = 2 << 3 | 1;
const STRING: u8 = 3 << 3 | 2;
const BOOL: u8 = 4 << 3;
const STRUCT: u8 = 5 << 3 | 2;
const LIST: u8 = 6 << 3 | 2;
const FIRST: u8 = 1 << 3 | 2;
const SECOND: u8 = 2 << 3 | 2;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::value::{OutputValue, Properties, ResourceReference, Value};

    fn values() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            Just(Value::Unknown),
            any::<bool>().prop_map(Value::Bool),
            (-1e300..1e300).prop_map(Value::Number),
            ".{0,200}".prop_map(Value::String),
            ("u.*", prop::option::of(Just(Value::Unknown))).prop_map(|(urn, id)| {
                Value::Resource(Box::new(ResourceReference { urn, id, package_version: "1.0.0".into() }))
            }),
        ];
        leaf.prop_recursive(5, 48, 4, |inner| {
            let fields = prop::collection::btree_map(".{0,6}", inner.clone(), 0..4);
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::List),
                fields.clone().prop_map(Value::Map),
                fields.clone().prop_map(Value::Asset),
                fields.prop_map(Value::Archive),
                inner.clone().prop_map(Value::secret),
                (prop::option::of(inner), any::<bool>(), prop::collection::vec("u.", 0..3)).prop_map(
                    |(value, secret, dependencies)| Value::Output(Box::new(OutputValue {
                        value,
                        secret,
                        dependencies
                    }))
                ),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn values_survive_the_wire(value in values()) {
            let properties = Properties::from([("a".into(), Value::Null), ("b".into(), value.clone())]);
            let bytes = encode(&properties);
            prop_assert_eq!(decode(&bytes).unwrap(), properties);
            prop_assert_eq!(decode_field(&bytes, "b").unwrap(), Some(value));
        }

        #[test]
        fn a_cut_message_is_an_error(value in values(), cut in 1usize..9) {
            let bytes = encode(&Properties::from([("key".into(), value)]));
            prop_assert!(decode(&bytes[..bytes.len() - cut]).is_err());
        }
    }

    #[test]
    fn endless_nesting_is_refused() {
        let deep =
            (0..2 * crate::input::MAX_DEPTH + 16).fold(Value::Null, |inner, _| Value::List(vec![inner]));
        assert!(decode_value(&encode_value(&deep)).unwrap_err().message().contains("nested"));
    }
}
