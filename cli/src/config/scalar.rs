//! What a bare word in YAML means to the engine, and how the engine spells a value for a program.

use std::fmt::Write;

use base64::Engine;
use serde_json::Value as Json;

const TAG_PREFIX: &str = "tag:yaml.org,2002:";

pub fn resolve(word: String, tag: Option<&str>, is_bare: bool) -> Result<Json, &'static str> {
    match tag.and_then(|tag| tag.strip_prefix(TAG_PREFIX)) {
        Some("binary") => {
            let bytes = base64::engine::general_purpose::STANDARD.decode(word.replace(['\n', '\r'], ""));
            return Ok(String::from_utf8_lossy(&bytes.map_err(|_| "a !!binary value is not base64")?).into());
        }
        Some("int" | "float" | "bool" | "null" | "timestamp") => {}
        _ if !is_bare => return Ok(word.into()),
        _ => {}
    }
    Ok(match &*word {
        "" | "~" | "null" | "Null" | "NULL" => Json::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if [".inf", ".Inf", ".INF"].contains(&word.strip_prefix(['+', '-']).unwrap_or(&word))
            || [".nan", ".NaN", ".NAN"].contains(&&*word) =>
        {
            return Err("a number is not finite; quote it");
        }
        _ => timestamp(&word).map(Json::from).or_else(|| number(&word)).unwrap_or(word.into()),
    })
}

fn number(word: &str) -> Option<Json> {
    let digits = match word.chars().next()? {
        '0'..='9' | '+' | '-' => word.replace('_', ""),
        '.' => word.to_owned(),
        _ => return None,
    };
    let unsigned = digits.strip_prefix(['+', '-']).unwrap_or(&digits).to_ascii_lowercase();
    let radixes = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];
    let (body, radix) =
        radixes.into_iter().find_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, radix)))?;
    let whole = u64::from_str_radix(body, radix).ok().filter(|_| !body.starts_with('+'));
    let whole = whole.and_then(|it| match digits.starts_with('-') {
        true => i64::try_from(-i128::from(it)).ok().map(Json::from),
        false => Some(it.into()),
    });
    let is_decimal = unsigned.chars().all(|c| c.is_ascii_digit() || ".e+-".contains(c));
    whole.or_else(|| digits.parse::<f64>().ok().filter(|it| is_decimal && it.is_finite()).map(Json::from))
}

/// A date, or a date and a time, in the form in which the engine passes it on.
fn timestamp(word: &str) -> Option<String> {
    fn numbers(
        text: &str,
        separator: char,
        widths: [std::ops::RangeInclusive<usize>; 3],
    ) -> Option<[u32; 3]> {
        let parts: [&str; 3] = Vec::from_iter(text.split(separator)).try_into().ok()?;
        let fits =
            parts.iter().zip(&widths).all(|(part, width)| width.contains(&part.len()) && is_digits(part));
        fits.then(|| parts.map(|part| part.parse().unwrap_or_default()))
    }
    fn is_digits(text: &str) -> bool {
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
    }
    let (date, rest) = word.split_at(word.find(['T', 't', ' ']).unwrap_or(word.len()));
    let [year, month, day] = numbers(date, '-', [4..=4, 1..=2, 1..=2])?;
    let (clock, zone) = match rest.chars().next() {
        None => ("0:0:0", "Z"),
        Some(' ') => (rest.trim_start(), "Z"),
        _ => rest[1..].split_at(rest[1..].find(['Z', '+', '-'])?),
    };
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    let [hour, minute, second] = numbers(clock, ':', [1..=2, 1..=2, 1..=2])?;
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = [31, 28 + u32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let last_day = *days.get((month as usize).checked_sub(1)?)?;
    if !(1..=last_day).contains(&day) || hour > 23 || minute > 59 || second > 59 || !is_digits(fraction) {
        return None;
    }
    let zone = match zone {
        "Z" | "+00:00" | "-00:00" => "+0000 UTC".to_owned(),
        _ => {
            let (hours, minutes) = zone[1..].split_once(':').filter(|_| !zone.starts_with('Z'))?;
            [hours, minutes].iter().all(|part| part.len() == 2 && is_digits(part)).then_some(())?;
            format!("{0}{hours}{minutes} {0}{hours}{minutes}", &zone[..1])
        }
    };
    let fraction = fraction[..fraction.len().min(9)].trim_end_matches('0');
    let point = if fraction.is_empty() { "" } else { "." };
    Some(format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{point}{fraction} {zone}"))
}

/// A configuration value as a program gets it: text as it is, and anything else as JSON.
pub fn text(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        Json::Number(number) if number.is_u64() => number.to_string(),
        _ => {
            let mut text = String::new();
            write_json(value, &mut text);
            text
        }
    }
}

fn write_json(value: &Json, out: &mut String) {
    match value {
        Json::Number(number) if !number.is_i64() => {
            let number = number.as_f64().unwrap_or_default();
            let _ = match number.abs() {
                0.0 => write!(out, "0"),
                size if size >= 1e21 => write!(out, "{}", format!("{number:e}").replace('e', "e+")),
                size if size < 1e-6 && size > 0.0 => write!(out, "{number:e}"),
                _ => write!(out, "{number}"),
            };
        }
        Json::String(_) => {
            for character in value.to_string().chars() {
                match character {
                    '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                        let _ = write!(out, "\\u{:04x}", u32::from(character));
                    }
                    _ => out.push(character),
                }
            }
        }
        Json::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.extend((index > 0).then_some(','));
                write_json(item, out);
            }
            out.push(']');
        }
        Json::Object(fields) => {
            out.push('{');
            for (index, (key, field)) in std::collections::BTreeMap::from_iter(fields).into_iter().enumerate()
            {
                out.extend((index > 0).then_some(','));
                write_json(&key.as_str().into(), out);
                out.push(':');
                write_json(field, out);
            }
            out.push('}');
        }
        _ => out.push_str(&value.to_string()),
    }
}
