//! The ways in which programs, libraries and providers quote or escape a string.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use ferrule_core::text::{escape, is_control};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IN_PATH: &AsciiSet = &IN_QUERY.remove(b'/');
const IN_COMPONENT: &AsciiSet = &IN_QUERY.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');

/// The text in base64 and in a URL: from Python's `quote` and `quote_plus`, and JavaScript's `encodeURIComponent`.
pub fn encoded(text: &str) -> Vec<String> {
    let mut all = vec![STANDARD_NO_PAD.encode(text), URL_SAFE_NO_PAD.encode(text)];
    all.extend([IN_QUERY, IN_PATH, IN_COMPONENT].map(|set| utf8_percent_encode(text, set).to_string()));
    all.push(utf8_percent_encode(text, IN_QUERY).to_string().replace("%20", "+"));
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
    crate::json::escape_where(&quoted[1..quoted.len() - 1], is_escaped)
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
