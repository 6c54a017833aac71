//! Users' text in what Ferrule prints. A name, key or path must not act on a terminal or pass for Ferrule's own words.

use std::borrow::Cow;

/// Starts one of the engine's colour directives.
pub(crate) const DIRECTIVE: &str = "<{%";

/// Whether a terminal or a viewer acts on a character: controls, line breaks and direction marks.
pub fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// The text with its [active](is_active) characters and the engine's colour directives written as escapes.
/// A second pass changes nothing, so a whole message may be passed after its parts were.
pub fn inert(text: &str) -> Cow<'_, str> {
    escape(text, is_active)
}

/// As [`inert`], for a traceback or a provider's error, whose lines and tabs are its layout.
pub fn inert_lines(text: &str) -> Cow<'_, str> {
    let acts = |character| is_active(character) && !matches!(character, '\n' | '\t');
    if text.contains("\r\n") {
        escape(&text.replace("\r\n", "\n"), acts).into_owned().into()
    } else {
        escape(text, acts)
    }
}

fn escape(text: &str, acts: fn(char) -> bool) -> Cow<'_, str> {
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
        assert_eq!(inert(text), r"a\u{1b}[2J<\{%fg 1%}>\nerror: x\u{202e}\u{9b}");
        assert_eq!(inert_lines("a\r\n\tb\rc"), "a\n\tb\\rc");
    }

    #[test]
    fn ordinary_text_of_any_script_is_left_alone() {
        let text = "C:\\shop \"é\" 数据库 مرحبا 👩‍💻";
        assert_eq!(inert(text), text);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn nothing_active_is_left(text in "[<{%\\\\a\n\x1b\u{85}\u{2067}]{0,12}") {
            let once = inert(&text);
            prop_assert!(!once.contains(is_active) && !once.contains(DIRECTIVE));
            prop_assert_eq!(inert(&once), once.as_ref());
        }
    }
}
