//! Values to `google.protobuf.Struct` bytes.

use bytes::Bytes;

use super::{BOOL, FIRST, LIST, NULL, NUMBER, SECOND, STRING, STRUCT};
use crate::value::{self, Properties, SIGNATURE_KEY, Value};

/// Encodes a `Struct`.
pub fn encode(properties: &Properties) -> Bytes {
    Backwards::run(|out| out.fields(properties))
}

/// Encodes a `Value`.
pub fn encode_value(value: &Value) -> Bytes {
    Backwards::run(|out| out.value(value))
}

/// Writes a message from its end. Each length is then known when its turn comes, and one pass is enough.
struct Backwards(Vec<u8>);

impl Backwards {
    fn run(write: impl FnOnce(&mut Self)) -> Bytes {
        let mut out = Self(Vec::with_capacity(512));
        write(&mut out);
        out.0.reverse();
        out.0.into_boxed_slice().into()
    }

    fn raw(&mut self, bytes: &[u8]) {
        self.0.extend(bytes.iter().rev());
    }

    fn delimited(&mut self, tag: u8, write: impl FnOnce(&mut Self)) {
        let start = self.0.len();
        write(self);
        let end = self.0.len();
        prost::encoding::encode_varint((end - start) as u64, &mut self.0);
        self.0[end..].reverse();
        self.0.push(tag);
    }

    fn text(&mut self, text: &str) {
        self.delimited(STRING, |out| out.raw(text.as_bytes()));
    }

    fn entry(&mut self, key: &str, write: impl FnOnce(&mut Self)) {
        self.delimited(FIRST, |out| {
            out.delimited(SECOND, write);
            out.delimited(FIRST, |out| out.raw(key.as_bytes()));
        });
    }

    fn fields(&mut self, fields: &Properties) {
        for (key, value) in fields.iter().rev() {
            self.entry(key, |out| out.value(value));
        }
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.delimited(LIST, |out| {
            items.iter().rev().for_each(|item| out.delimited(FIRST, |out| write(out, item)))
        });
    }

    fn signed(&mut self, signature: &str, write: impl FnOnce(&mut Self)) {
        self.delimited(STRUCT, |out| {
            write(out);
            out.entry(SIGNATURE_KEY, |out| out.text(signature));
        });
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Null => self.raw(&[NULL, 0]),
            Value::Bool(flag) => self.raw(&[BOOL, u8::from(*flag)]),
            Value::Number(number) => {
                self.raw(&number.to_le_bytes());
                self.0.push(NUMBER);
            }
            Value::String(text) => self.text(text),
            Value::Unknown => self.text(value::UNKNOWN),
            Value::List(items) => self.list(items, Self::value),
            Value::Map(fields) => self.delimited(STRUCT, |out| out.fields(fields)),
            Value::Secret(inner) => {
                self.signed(value::SECRET, |out| out.entry("value", |out| out.value(inner)))
            }
            Value::Asset(fields) => self.signed(value::ASSET, |out| out.fields(fields)),
            Value::Archive(fields) => self.signed(value::ARCHIVE, |out| out.fields(fields)),
            Value::Resource(reference) => self.signed(value::RESOURCE, |out| {
                out.entry("urn", |out| out.text(&reference.urn));
                if let Some(id) = &reference.id {
                    out.entry("id", |out| out.value(id));
                }
                if !reference.package_version.is_empty() {
                    out.entry("packageVersion", |out| out.text(&reference.package_version));
                }
            }),
            Value::Output(output) => self.signed(value::OUTPUT, |out| {
                if let Some(inner) = &output.value {
                    out.entry("value", |out| out.value(inner));
                }
                if output.secret {
                    out.entry("secret", |out| out.value(&Value::Bool(true)));
                }
                if !output.dependencies.is_empty() {
                    out.entry("dependencies", |out| out.list(&output.dependencies, |out, urn| out.text(urn)));
                }
            }),
        }
    }
}
