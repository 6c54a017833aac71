//! Warnings and notes about a plan as a whole.

use ferrule_core::diagnostic::Code;

pub const UNKNOWN_OUTPUTS: &str = "outputs that only a provider knows are unknown here: a resource declared in an `apply` on \
                            one is missing from this plan";

/// How many keys one note lists.
const MAX_KEYS: usize = 5;

pub fn interrupted(count: usize) -> String {
    Code::IncompletePlan.label(format!(
        "the state has {count} operations that were interrupted, so it may not match what exists"
    ))
}

pub fn misspelt_key(key: &str, near: &str) -> String {
    Code::UnmatchedArgument
        .label(format!("the rules key `{key}` matches no type in this plan; did you mean `{near}`?"))
}

pub fn unused_keys(keys: &[&str]) -> String {
    let shown = Vec::from_iter(keys.iter().take(MAX_KEYS).map(|key| format!("`{key}`"))).join(", ");
    let more =
        if keys.len() > MAX_KEYS { format!(" and {} more", keys.len() - MAX_KEYS) } else { String::new() };
    format!("rules keys that match no type in this plan: {shown}{more}")
}
