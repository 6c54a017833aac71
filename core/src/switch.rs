//! The variable that chooses between Ferrule and the official SDK.
//!
//! `cargo xtask gen` writes each language's test from these words, so that the way back to the official SDK works
//! even where the native module doesn't load. Letter case and surrounding space don't count.

/// Its name.
pub const VARIABLE: &str = "FERRULE";
/// The values that choose the official SDK.
pub const OFF: [&str; 4] = ["off", "0", "false", "no"];
const ON: [&str; 5] = ["", "on", "1", "true", "yes"];

/// What to tell a user whose value is neither. It may be a secret that is meant for something else, so it isn't quoted.
pub(crate) fn remark(value: &str) -> Option<String> {
    let known = OFF.iter().chain(&ON).any(|word| value.trim().eq_ignore_ascii_case(word));
    (!known).then(|| {
        format!("ferrule: {VARIABLE} is neither on nor off, so Ferrule is on; {VARIABLE}=off gives the official SDK")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_value_that_means_nothing_is_remarked_on() {
        assert_eq!(
            ["", " On\r", "NO", "of"].map(|value| remark(value).is_some()),
            [false, false, false, true]
        );
    }
}
