//! Escapes users' text in what Ferrule prints, so that a name, key or path can't control a terminal or fake a
//! message.

use std::borrow::Cow;

/// Starts one of the engine's colour directives.
pub const DIRECTIVE: &str = "<{%";

/// Whether a character changes how a terminal shows text: control characters, line breaks and direction marks.
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// Writes [control characters](is_control) and the engine's colour directives as escapes. Escaping twice changes
/// nothing.
pub fn escape(text: &str) -> Cow<'_, str> {
    escape_where(text, is_control)
}

/// As [`escape`], but keeps line breaks and tabs, for a traceback or a provider's error.
pub fn escape_lines(text: &str) -> Cow<'_, str> {
    let acts = |character| is_control(character) && !matches!(character, '\n' | '\t');
    if text.contains("\r\n") {
        escape_where(&text.replace("\r\n", "\n"), acts).into_owned().into()
    } else {
        escape_where(text, acts)
    }
}

/// Text as one word of a shell command that a message offers.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_.:/@".contains(character);
    if text.chars().all(is_plain) { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")).into() }
}

fn escape_where(text: &str, acts: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(acts) && !text.contains(DIRECTIVE) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.replace(DIRECTIVE, "<\\{%").chars() {
        if acts(character) { escaped.extend(character.escape_default()) } else { escaped.push(character) }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn what_would_act_is_shown() {
        let text = "a\x1b[2J<{%fg 1%}>\nerror: x\u{202e}\u{9b}";
        assert_eq!(escape(text), r"a\u{1b}[2J<\{%fg 1%}>\nerror: x\u{202e}\u{9b}");
        assert_eq!(escape_lines("a\r\n\tb\rc"), "a\n\tb\\rc");
    }

    #[test]
    fn ordinary_text_of_any_script_is_left_alone() {
        let text = "C:\\shop \"é\" 数据库 مرحبا 👩‍💻";
        assert_eq!(escape(text), text);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn nothing_active_is_left(text in "[<{%\\\\a\n\x1b\u{85}\u{2067}]{0,12}") {
            let once = escape(&text);
            prop_assert!(!once.contains(is_control) && !once.contains(DIRECTIVE));
            prop_assert_eq!(escape(&once), once.as_ref());
        }
    }
}
