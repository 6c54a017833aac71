//! What each language's programs write for an option, put into the one form that is parsed.

use std::collections::HashSet;

use super::kinds::ALIAS_PARTS;
use super::{Kind, Spec, spelled};
use crate::dialect::Dialect;
use crate::input::Input;

/// Returns the value to parse, or nothing for one that leaves the option unset. Adds a remark on each part that is
/// left out.
pub(super) fn normalize(
    spec: &Spec,
    input: Input,
    dialect: &Dialect,
    remarks: &mut Vec<String>,
) -> Option<Input> {
    let loose = dialect.falsy_is_unset;
    Some(match (spec.kind, input) {
        (_, Input::Absent | Input::Null) => return None,
        (Kind::Flag, Input::Number(number)) if !loose && number.fract() == 0.0 => Input::Bool(number != 0.0),
        (Kind::Flag | Kind::Value | Kind::Id, input) => input,
        (_, input) if loose && is_falsy(&input) => return None,
        (Kind::Paths, Input::List(paths)) if paths.is_empty() && spec.snake == "ignore_all_except" => {
            let (name, other) = (spec.name(dialect), spelled("ignore_changes", dialect));
            remarks
                .push(format!("an empty {name} ignores nothing; to ignore every input, put `*` in {other}"));
            return None;
        }
        (Kind::Aliases, Input::List(aliases)) if dialect.tolerates_unknown_options => {
            Input::List(tidy_aliases(aliases, remarks))
        }
        (_, input) => input,
    })
}

/// Programs write `condition && value`.
pub(super) fn is_falsy(input: &Input) -> bool {
    match input {
        Input::Absent | Input::Null | Input::Bool(false) => true,
        Input::Number(number) => *number == 0.0 || number.is_nan(),
        Input::String(text) => text.is_empty(),
        _ => false,
    }
}

/// The official Node SDK sends each URN once, and ignores whatever else an alias has.
fn tidy_aliases(mut aliases: Vec<Input>, remarks: &mut Vec<String>) -> Vec<Input> {
    let mut urns = HashSet::new();
    aliases.retain_mut(|alias| match alias {
        Input::String(urn) => urns.insert(urn.clone()),
        Input::Map(parts) => {
            for (stray, _) in parts.extract_if(.., |(part, _)| !ALIAS_PARTS.contains(&part.as_str())) {
                remarks.push(format!(
                    "`{stray}` is not a part of an alias; expected {}",
                    ALIAS_PARTS.join(", ")
                ));
            }
            true
        }
        _ => true,
    });
    aliases
}
