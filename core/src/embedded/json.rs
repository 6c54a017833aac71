//! Reading the JSON files that users hand to the embedded monitors, and printing JSON.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::marker::PhantomData;
use std::path::Path;
use std::string::FromUtf8Error;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, Visitor};

use crate::input::MAX_DEPTH;
use crate::value::{Properties, Value};
use crate::{Code, text};

/// The deepest value that a program can send, inside the few levels that a file puts around it.
pub(crate) const MAX_FILE_DEPTH: usize = MAX_DEPTH + 16;

/// A file's text. The error names the file.
pub fn read_text(path: &Path) -> Result<String, String> {
    let bytes = std::fs::read(path).map_err(|error| invalid_file(path, error))?;
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => return Ok(text),
        other => other.map_or_else(FromUtf8Error::into_bytes, String::into_bytes),
    };
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(invalid_file(path, "the file is not UTF-8 text; save it as UTF-8")),
    }
}

/// Reads a JSON file. The error names the file, the line and the column.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T, String> {
    parse_file(path, &read_text(path)?)
}

pub(crate) fn parse_file<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, String> {
    parse(text).map_err(|error| invalid_file(path, error))
}

/// The error for a file that is missing or damaged.
pub fn invalid_file(path: &Path, cause: impl fmt::Display) -> String {
    Code::InvalidFile.label(format_args!("{}: {cause}", path.display()))
}

/// Parses JSON. The error names the line and the column.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    check_depth(text)?;
    let mut source = serde_json::Deserializer::from_str(text);
    source.disable_recursion_limit();
    let parsed = T::deserialize(&mut source).and_then(|value| source.end().map(|()| value));
    parsed.map_err(|error| match error.is_data() {
        true => without_value(error.to_string()),
        false => format!("not valid JSON: {error}"),
    })
}

/// The parser quotes a value of the wrong type, which may be a secret that nobody has had the chance to learn.
fn without_value(mut message: String) -> String {
    let is_about_value = message.starts_with("invalid type: ") || message.starts_with("invalid value: ");
    let start = [" \"", " `"].iter().filter_map(|quote| message.find(quote)).min();
    if let Some((start, end)) =
        start.zip(message.rfind(", expected ")).filter(|it| is_about_value && it.0 < it.1)
    {
        message.replace_range(start..end, "");
    }
    message
}

/// JSON that means the same and can't act on a terminal. Serializers escape only what JSON requires.
pub fn escape(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.replace(text::DIRECTIVE, "\\u003c{%").chars() {
        // A raw line break is layout, since the serializer has escaped those in strings.
        if character != '\n' && text::is_control(character) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// The parser's own limit is lower than what a program may send, so ours takes its place.
fn check_depth(text: &str) -> Result<(), String> {
    let (mut depth, mut line) = (0usize, 1);
    for byte in outside_strings(text) {
        match byte {
            b'\n' => line += 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_FILE_DEPTH {
            return Err(format!("nested more than {MAX_FILE_DEPTH} levels deep at line {line}"));
        }
    }
    Ok(())
}

/// The bytes of a JSON text that aren't part of a string.
pub(crate) fn outside_strings(text: &str) -> impl Iterator<Item = u8> {
    let (mut quoted, mut escaped) = (false, false);
    text.bytes().filter(move |byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if quoted => escaped = true,
            b'"' => quoted = !quoted,
            _ => return !quoted,
        }
        false
    })
}

/// An object of property values.
pub(crate) struct Fields(pub Properties);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let fields = UniqueMap::<serde_json::Value>::deserialize(source)?.0;
        Ok(Self(fields.into_iter().map(|(key, json)| (key, Value::from(json))).collect()))
    }
}

/// A struct that must be written as an object. A derived one would also read a list, by position.
pub(crate) struct Object<T>(pub T);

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

/// An object in which a repeated key is an error, since one of the two entries would be lost.
pub(crate) struct UniqueMap<T>(pub BTreeMap<String, T>);

impl<T> Default for UniqueMap<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for UniqueMap<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_map(Entries(PhantomData))
    }
}

struct Entries<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = UniqueMap<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Self::Value, A::Error> {
        let mut entries = BTreeMap::new();
        while let Some(key) = source.next_key::<String>()? {
            if entries.contains_key(&key) {
                return Err(de::Error::custom(format_args!("`{key}` appears twice")));
            }
            entries.insert(key, source.next_value()?);
        }
        Ok(UniqueMap(entries))
    }
}
