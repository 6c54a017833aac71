//! What a YAML scalar means to the engine.

use base64::Engine;
use serde_json::Value as Json;

const TAG_PREFIX: &str = "tag:yaml.org,2002:";

#[derive(Debug, thiserror::Error)]
pub enum ScalarError {
    #[error("a !!binary value is not base64")]
    NotBase64,
    #[error("a number is not finite; quote it")]
    NotFinite,
}

/// `is_bare` says that the scalar has neither quotes nor a tag.
pub fn resolve(word: String, tag: Option<&str>, is_bare: bool) -> Result<Json, ScalarError> {
    match tag.and_then(|tag| tag.strip_prefix(TAG_PREFIX)) {
        Some("binary") => {
            let bytes = base64::engine::general_purpose::STANDARD.decode(word.replace(['\n', '\r'], ""));
            return Ok(String::from_utf8_lossy(&bytes.map_err(|_| ScalarError::NotBase64)?).into());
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
            return Err(ScalarError::NotFinite);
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

/// A date, or a date and a time, written as Go prints a `time.Time`. The fields are split here, because jiff's parsers
/// accept other forms than Go's YAML library does.
fn timestamp(word: &str) -> Option<String> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let fields = |text: &str, separator| -> Option<Vec<i8>> {
        text.split(separator).map(|it| it.parse().ok().filter(|_| it.len() <= 2 && is_digits(it))).collect()
    };
    let (date, rest) = word.split_at(word.find(['T', 't', ' ']).unwrap_or(word.len()));
    let (year, date) = date.split_once('-').filter(|(year, _)| year.len() == 4 && is_digits(year))?;
    let (clock, zone) = match rest.chars().next() {
        None => ("0:0:0", "Z"),
        Some(' ') => (rest.trim_start(), "Z"),
        _ => rest[1..].split_at(rest[1..].find(['Z', '+', '-'])?),
    };
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    let nanos = format!("{fraction:0<9.9}").parse().ok().filter(|_| is_digits(fraction))?;
    let ([month, day], [hour, minute, second]) =
        (fields(date, '-')?.try_into().ok()?, fields(clock, ':')?.try_into().ok()?);
    let time =
        jiff::civil::DateTime::new(year.parse().ok()?, month, day, hour, minute, second, nanos).ok()?;
    let time = time.strftime("%Y-%m-%d %H:%M:%S%.f");
    if ["Z", "+00:00", "-00:00"].contains(&zone) {
        return Some(format!("{time} +0000 UTC"));
    }
    let (hours, minutes) = zone.strip_prefix(['+', '-'])?.split_once(':')?;
    let offset = format!("{}{hours}{minutes}", &zone[..1]);
    let is_valid = [hours, minutes].iter().all(|it| it.len() == 2 && is_digits(it));
    is_valid.then(|| format!("{time} {offset} {offset}"))
}

#[cfg(test)]
mod tests {
    use super::timestamp;

    #[test]
    fn a_timestamp_has_one_of_gos_forms_and_a_real_date() {
        for (word, text) in [
            ("2024-2-29", "2024-02-29 00:00:00 +0000 UTC"),
            ("0000-01-02  3:4:5,50", "0000-01-02 03:04:05.5 +0000 UTC"),
            ("2024-01-02t03:04:05.1234567891-02:30", "2024-01-02 03:04:05.123456789 -0230 -0230"),
        ] {
            assert_eq!(timestamp(word).as_deref(), Some(text));
        }
        let others = [
            "2023-02-29",
            "24-01-02",
            "2024-+1-02",
            "2024-01-02 3:4:60",
            "2024-01-02 3:4:5.",
            "2024-01-02T3:4:5+2",
        ];
        assert_eq!(others.map(timestamp), [const { None }; 6]);
    }
}
