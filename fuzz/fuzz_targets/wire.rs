//! Whatever decodes survives another trip, and reading one field agrees with reading them all.
#![no_main]

use ferrule_core::wire::{decode, decode_field, decode_value, encode, encode_value};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = (decode_value(bytes), decode_field(bytes, "a"));
    let Ok(properties) = decode(bytes) else { return };
    let encoded = encode(&properties);
    // Compared as bytes, since NaN differs from itself.
    assert_eq!(encode(&decode(&encoded).expect("our own encoding")), encoded);
    for (key, value) in &properties {
        let field =
            decode_field(bytes, key).expect("a field of a valid struct").expect("a field that is there");
        assert_eq!(encode_value(&field), encode_value(value));
        let _ = value.to_string();
    }
});
