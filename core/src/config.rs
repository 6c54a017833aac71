//! A stack's configuration, as programs read it.
//!
//! Numbers and JSON are parsed by each binding's own library, since a program must get exactly what that gives.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::dialect::Dialect;
use crate::{Code, Error, Result};

/// The variable that holds the values, as a JSON object.
pub const VALUES_VARIABLE: &str = "PULUMI_CONFIG";
/// The variable that lists the keys of the secret ones, as a JSON list.
pub const SECRET_KEYS_VARIABLE: &str = "PULUMI_CONFIG_SECRET_KEYS";

/// A key as `namespace:name`. The Node language host writes `namespace:config:name`.
pub fn plain_key(key: &str) -> String {
    match key.split_once(':').and_then(|(namespace, rest)| Some((namespace, rest.strip_prefix("config:")?))) {
        Some((namespace, name)) if !namespace.is_empty() => format!("{namespace}:{name}"),
        _ => key.to_owned(),
    }
}

/// The environment variable that can supply one key.
pub fn variable_for(key: &str) -> String {
    let spelled = key.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' });
    format!("{VALUES_VARIABLE}_{}", String::from_iter(spelled))
}

/// The values in the text of [`VALUES_VARIABLE`], by plain key.
pub fn values(json: &str) -> Result<BTreeMap<String, String>> {
    let values: BTreeMap<String, String> = read(json, VALUES_VARIABLE, "a JSON object of strings")?;
    Ok(values.into_iter().map(|(key, value)| (plain_key(&key), value)).collect())
}

/// The plain keys in the text of [`SECRET_KEYS_VARIABLE`].
pub fn secret_keys(json: &str) -> Result<Vec<String>> {
    let keys: Vec<String> = read(json, SECRET_KEYS_VARIABLE, "a JSON list of strings")?;
    Ok(keys.iter().map(|key| plain_key(key)).collect())
}

/// The parser's own message could quote a secret.
fn read<T: serde::de::DeserializeOwned + Default>(json: &str, variable: &str, form: &str) -> Result<T> {
    let parsed = if json.is_empty() { Ok(None) } else { serde_json::from_str::<Option<T>>(json) };
    parsed
        .map(Option::unwrap_or_default)
        .map_err(|_| Error::new(Code::InvalidUse, format_args!("{variable} is not {form}")))
}

/// A boolean, in the spellings that the dialect takes.
pub fn boolean(text: &str, dialect: &Dialect) -> Option<bool> {
    match text {
        "true" => Some(true),
        "false" => Some(false),
        "True" | "False" if dialect.capitalizes_booleans => Some(text == "True"),
        _ => None,
    }
}

/// The error for a required key that has no value. `stack` is the organization, project and stack, if an engine runs
/// the program: the CLI's selected stack may be a different one.
pub fn missing(key: &str, secret: bool, stack: Option<&[String]>) -> Error {
    let mut command = format!("pulumi config set {}{key} <value>", if secret { "--secret " } else { "" });
    if let Some(names) = stack.filter(|names| names.iter().all(|name| !name.is_empty())) {
        command += &format!(" --stack {}", names.join("/"));
    }
    Error::new(
        Code::MissingConfig,
        format_args!("the stack has no value for the required key '{key}'; set it with `{command}`"),
    )
}

/// The error for a value that the program can't use. `problem` ends a sentence, as in "is not a number".
pub fn unusable(key: &str, text: &str, secret: bool, problem: impl Display) -> Error {
    let (shown, flag) = if secret { ("[secret]".to_owned(), "--secret ") } else { (format!("'{text}'"), "") };
    Error::new(
        Code::InvalidConfig,
        format_args!(
            "the value of '{key}', {shown}, {problem}; change it with `pulumi config set {flag}{key} <value>`"
        ),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_spellings_of_a_key_are_one_key() {
        let values =
            values(r#"{"aws:config:region": "a", "app:configured": "b", "app:x:config:y": "c"}"#).unwrap();
        assert_eq!(Vec::from_iter(values.keys()), ["app:configured", "app:x:config:y", "aws:region"]);
        assert_eq!(secret_keys(r#"["app:config:key"]"#).unwrap(), ["app:key"]);
        assert_eq!(variable_for("my-app:dbSize"), "PULUMI_CONFIG_MY_APP_DBSIZE");
    }

    #[test]
    fn an_empty_or_null_variable_holds_nothing() {
        assert!(["", "null", "{}"].into_iter().all(|json| values(json).unwrap().is_empty()));
    }

    #[test]
    fn no_error_shows_a_secret() {
        for error in
            [values(r#""hunter2""#).unwrap_err(), unusable("app:key", "hunter2", true, "is not a number")]
        {
            assert!(!error.message().contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn the_hint_for_a_missing_key_names_the_stack_if_all_of_its_name_is_known() {
        let hint = |names: [&str; 3]| missing("app:key", true, Some(&names.map(String::from))).to_string();
        assert!(hint(["acme", "app", "dev"]).contains("--secret app:key <value> --stack acme/app/dev`"));
        assert!(hint(["", "app", "dev"]).contains("<value>`"));
    }

    #[test]
    fn only_python_takes_capitals() {
        assert_eq!(
            [Dialect::PYTHON, Dialect::NODE].map(|dialect| boolean("True", &dialect)),
            [Some(true), None]
        );
    }
}
