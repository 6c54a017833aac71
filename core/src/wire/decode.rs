//! `google.protobuf.Struct` bytes to values, whole or one field at a time.

use bytes::Bytes;

use super::{BOOL, FIRST, LIST, NULL, NUMBER, SECOND, STRING, STRUCT};
use crate::input::MAX_DEPTH;
use crate::value::{Properties, Value};
use crate::{Code, Error, Result};

/// A secret is a level of its own on the wire, so what we may send can come back twice as deep.
const MAX_WIRE_DEPTH: usize = 2 * MAX_DEPTH + 8;

/// Decodes a `Struct`.
pub fn decode(bytes: &[u8]) -> Result<Properties> {
    fields(bytes, 0)
}

/// Decodes a `Value`.
pub fn decode_value(bytes: &[u8]) -> Result<Value> {
    value(bytes, 0)
}

/// Decodes one field of a `Struct`, stepping over the others.
pub fn decode_field(bytes: &[u8], name: &str) -> Result<Option<Value>> {
    let mut found = None;
    for item in repeated(bytes) {
        let (key, body) = entry(item?)?;
        if key == name.as_bytes() {
            found = Some(body);
        }
    }
    found.map(decode_value).transpose()
}

/// The fields of one `Struct` that another lacks or holds as null, still encoded.
pub(crate) fn without_fields_of(bytes: &[u8], other: &[u8]) -> Result<Bytes> {
    let mut present = Vec::new();
    for item in repeated(other) {
        let (key, body) = entry(item?)?;
        if body.first() != Some(&NULL) {
            present.push(key);
        }
    }
    present.sort_unstable();
    let mut kept = Vec::new();
    for item in repeated(bytes) {
        let item = item?;
        if present.binary_search(&entry(item)?.0).is_err() {
            kept.push(FIRST);
            prost::encoding::encode_varint(item.len() as u64, &mut kept);
            kept.extend_from_slice(item);
        }
    }
    Ok(kept.into_boxed_slice().into())
}

fn malformed() -> Error {
    Error::new(Code::InvalidValue, "a value from the engine is not valid protobuf")
}

/// Takes the next field's tag and content off the front.
fn next<'a>(bytes: &mut &'a [u8]) -> Result<(u8, &'a [u8])> {
    let (&tag, mut rest) = bytes.split_first().ok_or_else(malformed)?;
    let length = match tag {
        NULL | BOOL => 1,
        NUMBER => 8,
        FIRST | SECOND | STRING | STRUCT | LIST => {
            prost::decode_length_delimiter(&mut rest).map_err(|_| malformed())?
        }
        _ => return Err(malformed()),
    };
    let (content, rest) = rest.split_at_checked(length).ok_or_else(malformed)?;
    *bytes = rest;
    Ok((tag, content))
}

/// A struct's entries or a list's items.
fn repeated(mut bytes: &[u8]) -> impl Iterator<Item = Result<&[u8]>> {
    std::iter::from_fn(move || {
        (!bytes.is_empty()).then(|| match next(&mut bytes) {
            Ok((FIRST, item)) => Ok(item),
            _ => {
                bytes = &[];
                Err(malformed())
            }
        })
    })
}

fn entry(mut bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let (mut key, mut body) = (&[][..], &[][..]);
    while !bytes.is_empty() {
        match next(&mut bytes)? {
            (FIRST, content) => key = content,
            (SECOND, content) => body = content,
            _ => return Err(malformed()),
        }
    }
    Ok((key, body))
}

fn text(bytes: &[u8]) -> Result<String> {
    std::str::from_utf8(bytes).map(str::to_owned).map_err(|_| malformed())
}

fn fields(bytes: &[u8], depth: usize) -> Result<Properties> {
    let mut fields = Properties::new();
    for item in repeated(bytes) {
        let (key, body) = entry(item?)?;
        fields.insert(text(key)?, value(body, depth + 1)?);
    }
    Ok(fields)
}

fn items(bytes: &[u8], depth: usize) -> Result<Vec<Value>> {
    let mut items = Vec::new();
    for item in repeated(bytes) {
        items.push(value(item?, depth + 1)?);
    }
    Ok(items)
}

fn value(mut bytes: &[u8], depth: usize) -> Result<Value> {
    if depth > MAX_WIRE_DEPTH {
        let message = format!("a value from the engine is nested more than {MAX_WIRE_DEPTH} levels deep");
        return Err(Error::new(Code::InvalidValue, message));
    }
    let mut variant = (NULL, &[][..]);
    while !bytes.is_empty() {
        variant = next(&mut bytes)?;
    }
    match variant {
        (NULL, _) => Ok(Value::Null),
        (BOOL, content) => Ok(Value::Bool(content != [0])),
        (NUMBER, content) => {
            Ok(Value::Number(f64::from_le_bytes(content.try_into().map_err(|_| malformed())?)))
        }
        (STRING, content) => text(content).map(Value::from_text),
        (STRUCT, content) => fields(content, depth).map(Value::from_fields),
        (LIST, content) => items(content, depth).map(Value::List),
        _ => Err(malformed()),
    }
}
