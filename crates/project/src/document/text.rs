//! How the engine writes a configuration value for a program.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value as Json;

/// A string stays as it is, null is empty, and anything else becomes JSON with sorted keys.
pub fn to_text(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        Json::Number(number) if number.is_u64() => number.to_string(),
        _ => {
            let (mut sorted, mut bytes) = (value.clone(), Vec::new());
            sorted.sort_all_objects();
            // Writing to a vector can't fail.
            let _ = sorted.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, GoJson));
            String::from_utf8_lossy(&bytes).into_owned()
        }
    }
}

/// Writes numbers and strings as Go's `encoding/json` does.
struct GoJson;

impl serde_json::ser::Formatter for GoJson {
    /// Inside a structure, the engine holds an integer that doesn't fit an `int64` as a float.
    fn write_u64<W: Write + ?Sized>(&mut self, out: &mut W, number: u64) -> io::Result<()> {
        let fits = i64::try_from(number).is_ok();
        if fits { write!(out, "{number}") } else { self.write_f64(out, number as f64) }
    }

    fn write_f64<W: Write + ?Sized>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        match number.abs() {
            0.0 => write!(out, "0"),
            1e21.. => write!(out, "{}", format!("{number:e}").replace('e', "e+")),
            ..1e-6 => write!(out, "{number:e}"),
            _ => write!(out, "{number}"),
        }
    }

    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        text.chars().try_for_each(|character| match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => write!(out, "\\u{:04x}", u32::from(character)),
            _ => write!(out, "{character}"),
        })
    }
}
