//! Normalizes the forms that each language accepts for an option, such as `false` for "unset" in JavaScript.

use std::collections::HashSet;

use super::{ALIAS_PARTS, Kind, Spec, TIMEOUT_PARTS, spelled, unknown_part};
use crate::diagnostic::{Code, Diagnostic};
use crate::dialect::Dialect;
use crate::input::{Fields, Input};

/// Returns the value to parse, or `None` if the option is unset. Adds a diagnostic for each part that is dropped.
pub(super) fn normalize(
    spec: &Spec,
    input: Input,
    dialect: &Dialect,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Input> {
    let loose = dialect.falsy_is_unset;
    Some(match (spec.kind, input) {
        (_, Input::Absent | Input::Null) => return None,
        (Kind::Flag, Input::Number(number)) if !loose && number.fract() == 0.0 => Input::Bool(number != 0.0),
        (Kind::Flag | Kind::Value | Kind::Id, input) => input,
        (_, input) if loose && is_falsy(&input) => return None,
        (Kind::Paths, Input::List(paths)) if paths.is_empty() && spec.snake == "ignore_all_except" => {
            let (name, other) = (spec.name(dialect), spelled("ignore_changes", dialect));
            let text = format!("an empty {name} ignores nothing; to ignore every input, put `*` in {other}");
            diagnostics.push(Diagnostic::new(Code::IneffectiveOption, text));
            return None;
        }
        (Kind::Aliases, Input::List(aliases)) if dialect.tolerates_unknown_options => {
            Input::List(tidy_aliases(aliases, diagnostics))
        }
        (Kind::Timeouts, Input::Map(mut parts)) if dialect.tolerates_unknown_options => {
            let strays = remove_unknown(&mut parts, &TIMEOUT_PARTS, spec.name(dialect));
            diagnostics.extend(strays.into_iter().map(|text| Diagnostic::new(Code::IneffectiveOption, text)));
            Input::Map(parts)
        }
        (_, input) => input,
    })
}

/// JavaScript programs write `condition && value`, so a falsy value means "unset".
fn is_falsy(input: &Input) -> bool {
    match input {
        Input::Absent | Input::Null | Input::Bool(false) => true,
        Input::Number(number) => *number == 0.0 || number.is_nan(),
        Input::String(text) => text.is_empty(),
        _ => false,
    }
}

/// The official Node SDK sends each URN once, and ignores whatever else an alias has.
fn tidy_aliases(mut aliases: Vec<Input>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Input> {
    let mut urns = HashSet::new();
    aliases.retain_mut(|alias| match alias {
        Input::String(urn) => urns.insert(urn.clone()),
        Input::Map(parts) => {
            let strays = remove_unknown(parts, &ALIAS_PARTS, "an alias");
            diagnostics.extend(strays.into_iter().map(|text| Diagnostic::new(Code::UnknownOption, text)));
            true
        }
        _ => true,
    });
    aliases
}

/// Removes the parts of `whole` that have none of the known names, and describes each.
fn remove_unknown(parts: &mut Fields, known: &[&str], whole: &str) -> Vec<String> {
    let strays = parts.extract_if(.., |(part, _)| !known.contains(&part.as_str()));
    strays.map(|(name, _)| unknown_part(&name, known, whole)).collect()
}
