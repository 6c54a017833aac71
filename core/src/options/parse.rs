//! Reads a resource's options from the values that a binding passes.

use super::definition::{ResourceOptions, SPECS};
use super::normalize;
use crate::diagnostic::Diagnostic;
use crate::dialect::Dialect;
use crate::input::{Fields, Input};
use crate::{Code, Error, Result};

impl ResourceOptions {
    /// Reads options from a binding, named in the dialect's spelling. Empty values leave an option unset.
    /// Also returns a diagnostic for each part that is left out. Where the official SDK refuses an unknown name, that is
    /// an error here too.
    pub fn parse(fields: Fields, dialect: &Dialect) -> Result<(Self, Vec<Diagnostic>)> {
        let (mut options, mut diagnostics) = (Self::default(), Vec::new());
        for (name, input) in fields {
            match SPECS.iter().find(|spec| spec.name(dialect) == name) {
                Some(spec) => {
                    let Some(input) = normalize::normalize(spec, input, dialect, &mut diagnostics) else {
                        continue;
                    };
                    options.set(spec, input).map_err(|mismatch| {
                        Error::new(Code::InvalidOption, format_args!("the option {name} {mismatch}"))
                    })?;
                }
                None if matches!(input, Input::Absent | Input::Null) => {}
                // An invoke's option, in an object that programs pass to both invokes and resources.
                None if dialect.tolerates_unknown_options && name == "async" => {}
                None if dialect.tolerates_unknown_options => {
                    diagnostics.push(Diagnostic::new(Code::UnknownOption, unknown_option(&name, dialect)));
                }
                None => return Err(Error::new(Code::UnknownOption, unknown_option(&name, dialect))),
            }
        }
        Ok((options, diagnostics))
    }
}

/// Says that no option has this name, and which was probably meant.
pub fn unknown_option(name: &str, dialect: &Dialect) -> String {
    let names = || SPECS.iter().map(|spec| spec.name(dialect));
    let meant = crate::spelling::nearest(name, names(), crate::spelling::Tolerance::Loose);
    let name = crate::text::escape(name);
    match meant {
        Some(meant) => format!("`{name}` is not a resource option; did you mean `{meant}`?"),
        None => format!(
            "`{name}` is not a resource option; expected one of {}",
            Vec::from_iter(names()).join(", ")
        ),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(json: serde_json::Value, dialect: &Dialect) -> Result<(ResourceOptions, Vec<Diagnostic>)> {
        let Input::Map(fields) = json.into() else { panic!("not a map") };
        ResourceOptions::parse(fields, dialect)
    }

    fn options(json: serde_json::Value) -> ResourceOptions {
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn a_bare_string_is_one_path() {
        let (options, _) = parse(json!({"ignore_changes": "tags"}), &Dialect::PYTHON).unwrap();
        assert_eq!(options.ignore_changes, ["tags"]);
    }

    #[test]
    fn false_among_dependencies_is_skipped() {
        let (options, _) = parse(json!({"dependsOn": [false, null]}), &Dialect::NODE).unwrap();
        assert_eq!(options.depends_on, []);
    }

    #[test]
    fn each_language_has_its_own_loose_values() {
        let node = json!({"ignoreChanges": false, "version": "", "protect": false});
        let parsed = parse(node, &Dialect::NODE).unwrap();
        assert_eq!(parsed, (options(json!({"protect": false})), vec![]));
        let parsed = parse(json!({"protect": 1, "delete_before_replace": null}), &Dialect::PYTHON).unwrap();
        assert_eq!(parsed.0, options(json!({"protect": true})));
    }

    #[test]
    fn node_sends_a_urn_once_and_remarks_on_a_stray_part_of_an_alias() {
        let (parsed, diagnostics) =
            parse(json!({"aliases": ["u", {"name": "a", "nmae": 1}, "u"]}), &Dialect::NODE).unwrap();
        assert_eq!(parsed, options(json!({"aliases": ["u", {"name": "a"}]})));
        assert_eq!(
            diagnostics,
            [Diagnostic::new(Code::UnknownOption, "`nmae` is not a part of an alias; did you mean `name`?")]
        );
    }

    #[test]
    fn a_wrong_type_says_what_was_expected() {
        let error = parse(json!({"deleteBeforeReplace": "false"}), &Dialect::NODE).unwrap_err();
        assert_eq!(
            error.message(),
            "the option deleteBeforeReplace expected a boolean, but got a string [invalid-option]"
        );
    }

    #[test]
    fn only_node_can_lower_the_level_of_an_unknown_name() {
        let (_, diagnostics) = parse(json!({"ignore_changes": ["a"]}), &Dialect::NODE).unwrap();
        let text = "`ignore_changes` is not a resource option; did you mean `ignoreChanges`?";
        assert_eq!(diagnostics, [Diagnostic::new(Code::UnknownOption, text)]);
        assert_eq!(
            parse(json!({"ignore_change": []}), &Dialect::PYTHON).unwrap_err().code(),
            Code::UnknownOption
        );
    }

    #[test]
    fn python_positions_have_no_gap_or_clash() {
        let mut positions: Vec<_> = SPECS.iter().map(|spec| spec.position).collect();
        positions.sort_unstable();
        assert_eq!(positions, Vec::from_iter(0..SPECS.len()));
    }
}
