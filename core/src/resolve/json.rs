//! Reads JSON without losing the order of its keys or the digits of its numbers.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The outermost level of a JSON value.
pub(super) enum Level<'a> {
    Object(Vec<(String, &'a RawValue)>),
    Array(Vec<&'a RawValue>),
    String(String),
    /// A number, `true`, `false` or `null`.
    Literal(&'a str),
}

impl<'a> Level<'a> {
    pub fn read(raw: &'a RawValue) -> Option<Self> {
        let text = raw.get();
        Some(match text.as_bytes().first()? {
            b'{' => Self::Object(serde_json::Deserializer::from_str(text).deserialize_map(Entries).ok()?),
            b'[' => Self::Array(serde_json::from_str(text).ok()?),
            b'"' => Self::String(serde_json::from_str(text).ok()?),
            _ => Self::Literal(text),
        })
    }
}

struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// The JSON object or array that a text holds.
pub(super) fn document(text: &str) -> Option<&RawValue> {
    text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text).ok()).flatten()
}

/// One spelling for all the ways to write a number, such as `100`, `1e2` and `100.0`. Other literals stay as they are.
pub(super) fn canonical(literal: &str) -> String {
    let (sign, unsigned) = literal.strip_prefix('-').map_or(("", literal), |rest| ("-", rest));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let is_number = !whole.is_empty() && digits.bytes().all(|it| it.is_ascii_digit());
    let Some(exponent) = exponent.parse::<i32>().ok().filter(|_| is_number) else {
        return literal.to_owned();
    };
    let significant = digits.trim_end_matches('0');
    let exponent = i64::from(exponent) + whole.len() as i64 - significant.len() as i64;
    match significant.trim_start_matches('0') {
        "" => "0".to_owned(),
        significant => format!("{sign}{significant}e{exponent}"),
    }
}
