//! The options that have named parts: aliases, timeouts and hooks.

use crate::dialect::Dialect;
use crate::spelling::{Tolerance, nearest};
use crate::{Code, Error, Result};

/// The parts of an alias.
pub const ALIAS_PARTS: [&str; 5] = ["name", "type", "parent", "stack", "project"];
/// The parts of `customTimeouts`.
pub const TIMEOUT_PARTS: [&str; 4] = ["create", "update", "delete", "read"];

/// Says that `whole` has no part called `name`, and suggests the nearest of the `known` ones.
pub fn unknown_part(name: &str, known: &[&str], whole: &str) -> String {
    match nearest(name, known.iter().copied(), Tolerance::Loose) {
        Some(meant) => format!("`{name}` is not a part of {whole}; did you mean `{meant}`?"),
        None => format!("`{name}` is not a part of {whole}; expected {}", known.join(", ")),
    }
}

/// The name under which a plain function is registered as a hook. Stored states hold these names.
///
/// An error hook must have a name of its own. The official Python SDK demands one of a delete hook too.
pub fn hook_name(prefix: &str, event: &str, index: u32, dialect: &Dialect) -> Result<String> {
    let class = match event {
        "on_error" | "onError" => "ErrorHook",
        _ if *dialect == Dialect::PYTHON && event.ends_with("delete") => "ResourceHook",
        _ => return Ok(format!("{prefix}_{event}_{index}")),
    };
    Err(Error::new(Code::InvalidOption, format_args!("the hooks for {event} must be {class} instances")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_node_names_a_delete_hook_and_neither_names_an_error_hook() {
        let (python, node) = (&Dialect::PYTHON, &Dialect::NODE);
        assert_eq!(hook_name("t_a", "after_update", 1, python).unwrap(), "t_a_after_update_1");
        assert_eq!(hook_name("t_a", "beforeDelete", 0, node).unwrap(), "t_a_beforeDelete_0");
        for (event, dialect) in [("before_delete", python), ("on_error", python), ("onError", node)] {
            assert_eq!(hook_name("t_a", event, 0, dialect).unwrap_err().code(), Code::InvalidOption);
        }
    }
}
