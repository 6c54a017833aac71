use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use ferrule_core::value::{SECRET, SIGNATURE_KEY};

fn knowing(texts: &[&str]) -> Secrets {
    let secrets = Secrets::default();
    texts.iter().for_each(|text| secrets.add_text(text));
    secrets
}

#[test]
fn quoted_and_escaped_spellings_are_masked() {
    let secrets = knowing(&["p'a\"s\\ é<"]);
    for spelling in [
        r#"p'a\"s\\ é<"#,
        r#"p'a\"s\\ \u00e9<"#,
        r#"p'a\"s\\ é\u003c"#,
        r#"p\'a"s\\ é<"#,
        r#"p\'a"s\\ \xc3\xa9<"#,
        r#"p'a\\\"s\\\\ é<"#,
        "p%27a%22s%5C+%C3%A9%3C",
        "p'a%22s%5C%20%C3%A9%3C",
        "cCdhInNcIMOpPA",
    ] {
        assert_eq!(secrets.mask(&format!("({spelling})")), "([secret])", "{spelling}");
    }
}

#[test]
fn lines_and_the_strings_in_a_structure_are_masked() {
    let secrets = knowing(&["first line\n  second line\n", r#"{"user": "alice"}"#]);
    let marked = json!({"open": "visible", "db": {SIGNATURE_KEY: SECRET, "value": {"pins": [4711, "abc"]}}});
    secrets.add_marked([&marked.into()]);
    assert_eq!(secrets.mask("> first line\n> second line"), "> [secret]\n> [secret]");
    assert_eq!(secrets.mask("user alice, visible 4711 abc"), "user [secret], visible [secret] [secret]");
}

#[test]
fn overlapping_secrets_and_one_that_is_cut_short_leave_nothing() {
    let long = String::from_iter((0..100).map(|number| format!("{number}x")));
    let secrets = knowing(&["abcd", "cdef", &long]);
    assert_eq!(secrets.mask("<abcdef>"), "<[secret]>");
    assert_eq!(secrets.mask(&format!("'{}…", &long[..200])), "'[secret]…");
}

#[test]
fn what_would_mask_ordinary_text_is_left() {
    let secrets = knowing(&["ab", "True", "    ", "secret"]);
    assert_eq!(secrets.mask("ab True     [secret] secret"), "ab True     [secret] [secret]");
}

#[test]
fn a_name_is_masked_only_for_a_match_that_is_no_coincidence() {
    let secrets = knowing(&["admin", "hunter2", r#"["postgres", "0123456789ab"]"#]);
    assert_eq!(secrets.mask_names("admin postgres hunter2 0123456789ab"), "admin postgres [secret] [secret]");
    assert_eq!(secrets.mask_urn("urn:pulumi:a::b::c:d:E::x-hunter2"), "urn:pulumi:a::b::c:d:E::x-[secret]");
    let saved = ["postgres", "postgresql", "user=admin"];
    assert_eq!(saved.map(|text| secrets.is_revealed_by(text)), [true, false, true]);
}

#[test]
fn a_long_periodic_secret_is_masked_in_one_pass() {
    assert_eq!(knowing(&[&"a".repeat(100_000)]).mask(&"a".repeat(1_000_000)), MASK);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_stream_shows_the_same_text_however_it_is_split(
        secret in "[xy\n]{3,40}",
        around in "[xyz ]{0,20}",
        size in 1usize..9,
    ) {
        let (secrets, text) = (knowing(&[&secret]), format!("{around}{secret}{around}"));
        let (mut pending, mut shown) = (Vec::new(), Vec::new());
        for chunk in text.as_bytes().chunks(size) {
            pending.extend(chunk);
            shown.extend(secrets.mask_front(&mut pending));
        }
        shown.extend(secrets.mask_bytes(&pending));
        prop_assert_eq!(String::from_utf8(shown).unwrap().replace(MASK, ""), secrets.mask(&text).replace(MASK, ""));
    }
}
