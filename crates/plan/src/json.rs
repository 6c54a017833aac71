//! Reads the JSON files that users supply, and prints JSON safely.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::string::FromUtf8Error;

use ferrule_core::input::MAX_DEPTH;
use ferrule_core::{Code, text};
use serde::de::DeserializeOwned;

/// The deepest value that a program can send, plus the few levels that a file puts around it.
pub const MAX_FILE_DEPTH: usize = MAX_DEPTH + 16;

/// A file that is missing, damaged or too large. The message names the file.
#[derive(Debug, thiserror::Error)]
#[error("{}", Code::InvalidFile.label(format_args!("{}: {cause}", .path.display())))]
pub struct FileError {
    path: PathBuf,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

impl FileError {
    /// Attributes `cause` to the file at `path`.
    pub fn new(path: &Path, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self { path: path.to_owned(), cause: cause.into() }
    }
}

/// Text that is not JSON of the expected form. The message has the line, and never quotes a value.
#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    /// The text is not JSON.
    #[error("not valid JSON: {0}")]
    Syntax(serde_json::Error),
    /// The JSON has the wrong form. This holds the parser's message, without the value.
    #[error("{0}")]
    Form(String),
    /// The nesting gets too deep at this line.
    #[error("nested more than {MAX_FILE_DEPTH} levels deep at line {0}")]
    TooDeep(usize),
}

/// Reads a text file, with or without a byte order mark.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = std::fs::read(path).map_err(|error| FileError::new(path, error))?;
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => return Ok(text),
        other => other.map_or_else(FromUtf8Error::into_bytes, String::into_bytes),
    };
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(FileError::new(path, "the file is not UTF-8 text; save it as UTF-8")),
    }
}

/// Reads a JSON file. The error names the file, the line and the column.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    parse(&read_text(path)?).map_err(|error| FileError::new(path, error))
}

/// Parses JSON. The error names the line and the column.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, ParseError> {
    check_depth(text)?;
    let mut source = serde_json::Deserializer::from_str(text);
    source.disable_recursion_limit();
    let parsed = T::deserialize(&mut source).and_then(|value| source.end().map(|()| value));
    parsed.map_err(|error| match error.is_data() {
        true => ParseError::Form(without_value(error.to_string())),
        false => ParseError::Syntax(error),
    })
}

/// Removes the value that the parser quotes when its type is wrong. It may be a secret that can't be masked yet.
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

/// Escapes the characters in JSON that could control a terminal. Serializers escape only what JSON requires.
pub fn escape(json: &str) -> String {
    // A raw line break is layout, since the serializer has escaped those in strings.
    escape_where(&json.replace(text::DIRECTIVE, "\\u003c{%"), |it| it != '\n' && text::is_control(it))
}

/// Writes the chosen characters of a JSON text as `\u` escapes.
pub(crate) fn escape_where(json: &str, is_escaped: fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_escaped(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Limits the nesting, in place of the parser's own limit, which is lower than what a program may send.
fn check_depth(text: &str) -> Result<(), ParseError> {
    let (mut depth, mut line) = (0usize, 1);
    for byte in outside_strings(text) {
        match byte {
            b'\n' => line += 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_FILE_DEPTH {
            return Err(ParseError::TooDeep(line));
        }
    }
    Ok(())
}

/// The bytes of a JSON text that aren't part of a string.
pub fn outside_strings(text: &str) -> impl Iterator<Item = u8> {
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
