//! The ways in which programs, libraries and providers quote or escape a string.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use ferrule_core::text::{escape, is_control};

/// The text in base64 and in a URL: from Python's `quote` and `quote_plus`, and JavaScript's `encodeURIComponent`.
pub fn encoded(text: &str) -> Vec<String> {
    let mut all = vec![STANDARD_NO_PAD.encode(text), URL_SAFE_NO_PAD.encode(text)];
    all.extend(["~", "~/", "~!*'()"].map(|also_safe| percent_encoded(text, also_safe)));
    all.push(percent_encoded(text, "~").replace("%20", "+"));
    all
}

/// The text itself, and as it stands between each kind of quotes. Many of these are the same.
pub fn quoted(text: &str) -> Vec<String> {
    let mut all = vec![text.to_owned()];
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !b"\"'`\\<>&".contains(&byte)) {
        return all;
    }
    let quoted = [
        // JSON as JavaScript, Python and Go write it.
        json(text, |_| false),
        json(text, |character| character > '~'),
        json(text, |character| "<>&\u{2028}\u{2029}".contains(character)),
        // Python's `repr` of a string and of bytes, Go's `%q`, and Node's `inspect`.
        literal(text.chars(), '\'', is_unprintable),
        literal(text.chars(), '"', is_unprintable),
        literal(text.chars(), '`', is_unprintable),
        literal(text.bytes().map(char::from), '\'', |byte| !(' '..='~').contains(&byte)),
        literal(text.bytes().map(char::from), '"', |byte| !(' '..='~').contains(&byte)),
    ];
    // A message often quotes JSON, or is itself put into JSON.
    all.extend(quoted.iter().map(|once| json(once, |_| false)));
    all.extend(quoted[..2].iter().map(|once| literal(once.chars(), '\'', is_unprintable)));
    all.extend(quoted);
    all.extend([
        escape(text).into_owned(),
        // Between single quotes in a shell or in YAML.
        text.replace('\'', r#"'"'"'"#),
        text.replace('\'', r"'\''"),
        text.replace('\'', "''"),
    ]);
    all
}

fn is_unprintable(character: char) -> bool {
    is_control(character) || character == '\u{a0}'
}

fn json(text: &str, is_escaped: fn(char) -> bool) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    let mut escaped = String::with_capacity(quoted.len());
    for character in quoted[1..quoted.len() - 1].chars() {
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

fn literal(characters: impl Iterator<Item = char>, quote: char, is_escaped: fn(char) -> bool) -> String {
    let mut escaped = String::new();
    for character in characters {
        let _ = match character {
            '\n' | '\r' | '\t' | '\\' => write!(escaped, "{}", character.escape_default()),
            _ if character == quote => write!(escaped, "\\{quote}"),
            _ if !is_escaped(character) => write!(escaped, "{character}"),
            ..='\u{ff}' => write!(escaped, "\\x{:02x}", u32::from(character)),
            _ => write!(escaped, "\\u{:04x}", u32::from(character)),
        };
    }
    escaped
}

fn percent_encoded(text: &str, also_safe: &str) -> String {
    let mut encoded = String::with_capacity(text.len());
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) || also_safe.as_bytes().contains(&byte) {
            encoded.push(byte.into());
        } else {
            encoded.push_str(percent_encoding::percent_encode_byte(byte));
        }
    }
    encoded
}
