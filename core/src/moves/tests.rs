use super::*;

const STORED: &str = include_str!("version-1.json");

/// `G/H/name` is a `T` under a `G` and an `H`. A name that starts with a capital letter is a component of that type.
fn urn(short: &str) -> String {
    let (parents, name) = short.rsplit_once('/').unwrap_or(("", short));
    let (own, name) = name.split_once(':').unwrap_or(("T", name));
    let types = parents.split('/').filter(|it| !it.is_empty()).chain([own]);
    let types = Vec::from_iter(types.map(|it| format!("a:b/{}:{it}", it.to_lowercase())));
    format!("urn:pulumi:dev::shop::{}::{name}", types.join("$"))
}

fn text(moves: &[(&str, &str)]) -> String {
    let address = |short| serde_json::to_string(&Address::of(&urn(short))).unwrap();
    let moves =
        moves.iter().map(|(from, to)| format!(r#"{{"from": {}, "to": {}}}"#, address(from), address(to)));
    format!("{{\"version\": 1, \"moves\": [\n{}\n]}}", Vec::from_iter(moves).join(",\n"))
}

fn error(text: &str) -> String {
    Moves::parse(text).unwrap_err().to_string()
}

/// Each item is a resource, or `child<parent`.
fn family(items: &[&str]) -> Vec<(String, String)> {
    let split = |item: &&str| match item.split_once('<') {
        Some((child, parent)) => (urn(child), urn(parent)),
        None => (urn(item), String::new()),
    };
    items.iter().map(split).collect()
}

fn on(text: &str, state: &[&str]) -> StackMoves {
    StackMoves::new(
        Moves::parse(text).unwrap(),
        family(state).iter().map(|(urn, parent)| (&**urn, &**parent)),
    )
}

/// The aliases of the program's last resource.
fn aliases(moves: &[(&str, &str)], state: &[&str], program: &[&str]) -> Vec<String> {
    let mut stack = on(&text(moves), state);
    family(program).iter().map(|(urn, parent)| stack.aliases(urn, parent, None)).last().unwrap()
}

#[test]
fn the_stored_file_is_read_and_printed_as_it_is() {
    let moves = Moves::parse(STORED).unwrap();
    assert_eq!(
        moves.list()[0].to.urn("dev", "shop"),
        "urn:pulumi:dev::shop::shop:index:App$shop:index:Site$aws:s3/bucket:Bucket::site-logs"
    );
    assert_eq!(Vec::from_iter(moves.list().iter().map(|it| it.line)), [4, 8]);
    assert_eq!(moves.to_text(), STORED);
    let from_windows = Moves::parse(&format!("\u{feff}{}", STORED.replace('\n', "\r\n"))).unwrap();
    assert_eq!(from_windows.list(), moves.list());
    assert!(Moves::parse(&Moves::default().to_text()).unwrap().is_empty());
}

#[test]
fn a_damaged_file_is_an_error_with_its_line() {
    for (old, new, message, line) in [
        ("\"version\": 1", "\"version\": 2, \"new\": 1", "a newer Ferrule is needed to read version 2", 2),
        ("\"version\": 1", "\"version\": \"1\",\"a\":1", "`version` must be the number 1", 2),
        ("\"moves\"", "\"move\"", "unknown field `move`", 3),
        ("\"name\": \"logs\"", "\"nmae\": \"logs\"", "unknown field `nmae`", 5),
        ("\"name\": \"logs\"", "\"name\": \"\"", "a name is empty", 5),
        ("\"name\": \"logs\"", "\"name\": \"a\", \"name\": \"b\"", "duplicate field `name`", 5),
        ("App\", \"shop", "App$shop", "is not a single type", 7),
        ("    },\n", "    }\n", "not valid JSON", 8),
        ("    },\n", "<<<<<<< HEAD\n", "not valid JSON", 7),
    ] {
        let error = error(&STORED.replace(old, new));
        assert!(error.contains(message) && error.contains(&format!("at line {line} ")), "{error}");
    }
    assert!(
        error("").contains("not valid JSON") && error("{\"moves\": []}").contains("missing field `version`")
    );
}

#[test]
fn moves_that_contradict_each_other_name_both_lines() {
    let cases: [(&[_], _); 5] = [
        (&[("a", "a")], "`a` at line 2: its `from` and `to` are the same"),
        (&[("a", "b"), ("a", "c")], "`a` at line 3: the move at line 2 has the same `from`"),
        (&[("a", "c"), ("b", "c")], "`b` at line 3: the move at line 2 has the same `to`"),
        (&[("a", "b"), ("b", "a")], "`b` at line 3: it leads back to the `from` of the move at line 2"),
        (
            &[("c", "d"), ("a", "b"), ("b", "c"), ("d", "a")],
            "line 5: it leads back to the `from` of the move at line 3",
        ),
    ];
    for (moves, message) in cases {
        assert!(error(&text(moves)).contains(message), "{}", error(&text(moves)));
    }
    let respelled = text(&[("a", "b"), ("a", "c")]).replacen("a:b/t:T", "A:b:t", 1);
    assert!(error(&respelled).contains("the same `from`"));
    assert_eq!(Moves::parse(&text(&[("a", "b"), ("a", "b")])).unwrap().list().len(), 1);
}

#[test]
fn a_chain_gives_every_earlier_name_with_the_entry_first() {
    let chain = [("b", "c"), ("a", "b")];
    assert_eq!(aliases(&chain, &["a"], &["c"]), [urn("a"), urn("b")]);
    assert_eq!(aliases(&chain, &["b"], &["c"]), [urn("b"), urn("a")]);
    assert_eq!(aliases(&chain, &["c"], &["c"]), [urn("b"), urn("a")]);
    assert_eq!(aliases(&chain, &["a"], &["other"]), [""; 0]);
}

#[test]
fn a_name_that_was_used_again_is_no_alias() {
    assert_eq!(aliases(&[("a", "b")], &["a", "b"], &["b"]), [""; 0]);
    assert_eq!(aliases(&[("a", "b"), ("b", "c")], &["a", "b"], &["c"]), [urn("b")]);
}

#[test]
fn an_alias_has_the_spelling_of_the_state() {
    let printed = text(&[("G/a", "b")]).replace("a:b/t:T", " a:b:T").replace("a:b/g:G", "A:B:g");
    assert_eq!(on(&printed, &["G/a"]).aliases(&urn("b"), "", None), [urn("G/a")]);
}

#[test]
fn a_child_follows_its_parent_through_any_history() {
    let entry = |moves: &[_], state: &[_], program: &[_]| aliases(moves, state, program).first().cloned();
    let (old, new) = (["G:a", "G/a-x<G:a"], ["G:c", "G/c-y<G:c"]);
    let both_renamed = [("G:a", "G:b"), ("G/b-x", "G/b-y"), ("G:b", "G:c")];
    assert_eq!(entry(&both_renamed, &old, &new), Some(urn("G/a-x")));
    let moved_in = [("x", "G/b-y"), ("G:b", "G:c")];
    assert_eq!(entry(&moved_in, &["x"], &new), Some(urn("x")));
    let moved_out = [("G:a", "G:b"), ("G/b-x", "x")];
    assert_eq!(entry(&moved_out, &old, &["x"]), Some(urn("G/a-x")));

    let wrapped = [("G:a", "H/G:b")];
    let program = ["H:top", "H/G:b<H:top", "H/G/b-x<H/G:b"];
    assert_eq!(entry(&wrapped, &old, &program), Some(urn("G/a-x")));
    let halfway = ["H:top", "H/G:b<H:top", "H/G/a-x<H/G:b"];
    assert_eq!(entry(&wrapped, &halfway, &program), Some(urn("H/G/a-x")));
    // The name starts with the parent's only by chance.
    let program = ["H:top", "H/G:b<H:top", "H/G/bucket<H/G:b"];
    assert_eq!(entry(&wrapped, &["G:a", "G/bucket<G:a"], &program), Some(urn("G/bucket")));
}

#[test]
fn a_child_of_another_parent_is_not_inherited() {
    let state = ["G:a", "G:other", "G/a-x<G:other"];
    assert_eq!(aliases(&[("G:a", "G:b")], &state, &["G:b", "G/b-x<G:b"]), [""; 0]);
}

#[test]
fn each_move_has_a_progress() {
    let stack = on(&text(&[("a", "b"), ("b", "c"), ("d", "e"), ("f", "g")]), &["b", "f", "g"]);
    let [b, f, g] = ["b", "f", "g"].map(urn);
    assert_eq!(
        Vec::from_iter(stack.progress().map(|it| it.1)),
        [Progress::Applied(&b), Progress::Pending(&b), Progress::Absent, Progress::Both { old: &f, new: &g }]
    );
}
