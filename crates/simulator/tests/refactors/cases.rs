//! One kind of refactor in each test.

use ferrule_core::moves::{Address, Conflict, Move, Moves};
use ferrule_core::urn::name_of;
use ferrule_plan::Op;
use ferrule_plan::refactor::{Omitted, Pair};
use serde_json::{Value as Json, json};

use crate::program::{Item, Refactor, deploy, refactor};

const THING: &str = "lab:index:Thing";

fn thing(id: usize, name: &str, inputs: Json) -> Item {
    Item { id, type_token: THING, name: name.to_owned(), parent: None, inputs }
}

fn group(id: usize, name: &str) -> Item {
    Item { type_token: "app:index:Group", ..thing(id, name, json!({})) }
}

fn under(parent: usize, item: Item) -> Item {
    Item { parent: Some(parent), ..item }
}

fn typed(type_token: &'static str, item: Item) -> Item {
    Item { type_token, ..item }
}

/// Checks that no item takes another's entry.
fn run(before: &[Item], after: &[Item]) -> Refactor {
    let result = refactor(before, after, &Moves::default());
    assert!(result.renames().iter().all(|(old, new)| old == new), "{:?}", result.renames());
    result
}

fn names<'a>(pairs: impl IntoIterator<Item = &'a Pair>) -> Vec<String> {
    let mut names =
        Vec::from_iter(pairs.into_iter().map(|it| format!("{}>{}", name_of(&it.old), name_of(&it.new))));
    names.sort();
    names
}

fn moves(before: &[Item], after: &[Item]) -> Vec<String> {
    names(&run(before, after).proposal.added)
}

fn omitted(result: &Refactor) -> Vec<(String, Omitted)> {
    result.proposal.omitted.iter().map(|(pair, why)| (names([pair]).concat(), *why)).collect()
}

fn file(from: &str, to: &str) -> Moves {
    let address = |name: &str| Address { type_token: THING.into(), name: name.into(), parents: Vec::new() };
    let mut moves = Moves::default();
    moves.add(Move { from: address(from), to: address(to), line: 4 }).unwrap();
    moves
}

const NONE: [&str; 0] = [];

#[test]
fn at_least_half_of_the_inputs_must_be_alike() {
    let old = [thing(1, "old", json!({"size": 1, "tags": {"a": 1, "b": 1}}))];
    assert_eq!(moves(&old, &[thing(1, "new", json!({"size": 1, "tags": {"a": 2, "c": 2}}))]), ["old>new"]);
    let result = run(&old, &[thing(2, "new", json!({"size": 2, "tags": {"a": 1, "b": 2}}))]);
    assert!(result.proposal.added.is_empty() && !result.proposal.choices[0].are_twins);
    let tagged = [group(2, "app"), under(2, thing(1, "logs", json!({"tags": {"a": 1}})))];
    assert_eq!(moves(&[thing(1, "logs", json!({}))], &tagged), ["logs>logs"]);
}

#[test]
fn a_fixed_identity_outweighs_the_other_inputs() {
    let queue = |id, name: &str, own: &str, size: u8| {
        typed("aws:sqs/queue:Queue", thing(id, name, json!({"name": own, "a": size, "b": size})))
    };
    let (before, after) =
        ([queue(1, "a", "x", 1), queue(2, "b", "y", 2)], [queue(1, "c", "x", 2), queue(2, "d", "y", 1)]);
    assert_eq!(moves(&before, &after), ["a>c", "b>d"]);
}

#[test]
fn generated_names_and_defaults_are_left_out() {
    let old = thing(1, "old", json!({"title": "old-1a2b3c4", "acl": "private", "__defaults": ["acl"]}));
    assert_eq!(moves(&[old], &[thing(1, "new", json!({"title": "new-99ffee0"}))]), ["old>new"]);
}

#[test]
fn twins_are_listed_unless_something_tells_them_apart() {
    let twin = |id, name: &str| thing(id, name, json!({"size": 1}));
    let result = run(&[twin(1, "a"), twin(2, "b")], &[twin(1, "c"), twin(2, "d")]);
    let [choice] = &result.proposal.choices[..] else { panic!() };
    assert!(
        result.proposal.added.is_empty()
            && choice.are_twins
            && choice.old.len() == 2
            && choice.new.len() == 2
    );

    let by_name = [group(9, "app"), under(9, twin(2, "b")), under(9, twin(1, "other"))];
    assert_eq!(moves(&[twin(1, "a"), twin(2, "b")], &by_name), ["a>other", "b>b"]);

    let user = |id, source: &str| thing(id, &format!("user{id}"), json!({"uses": source}));
    let before = [twin(1, "a"), twin(2, "b"), user(3, "@1"), user(4, "@2")];
    assert_eq!(moves(&before, &[twin(2, "c"), twin(1, "d"), user(3, "@1"), user(4, "@2")]), ["a>d", "b>c"]);
}

#[test]
fn a_long_chain_of_twins_is_followed_from_its_start() {
    let chain = |prefix: &str, size: u8| {
        let link = |id: usize| json!({"size": size, "role": format!("@{}", id - 1)});
        let inputs = |id| if id == 0 { json!({"key": 1}) } else { link(id) };
        Vec::from_iter((0..100).map(|id| thing(id, &format!("{prefix}{id}"), inputs(id))))
    };
    assert_eq!(moves(&chain("a", 1), &chain("b", 1)).len(), 100);
    assert_eq!(moves(&chain("a", 1), &chain("b", 2)).len(), 100);
}

#[test]
fn a_common_feature_never_hides_a_better_match() {
    // `near` shares a rare input with `old`, but each of the 40 others shares two common ones.
    let mut after = Vec::from_iter(
        (10..50).map(|id| thing(id, &format!("n{id}"), json!({"a": 1, "b": 1, "c": 1, "d": id}))),
    );
    after.push(thing(2, "near", json!({"a": 1, "b": 2, "c": 2, "d": 0})));
    assert_eq!(moves(&[thing(1, "old", json!({"a": 1, "b": 1, "c": 1, "d": 0}))], &after), NONE);
}

fn site(name: &str, key: u8) -> Vec<Item> {
    let child = |id, suffix: &str, inputs| under(1, thing(id, &format!("{name}-{suffix}"), inputs));
    vec![
        group(1, name),
        child(2, "a", json!({})),
        child(3, "b", json!({})),
        child(4, "c", json!({"key": key, "size": 1})),
    ]
}

#[test]
fn a_renamed_component_takes_one_move() {
    let result = run(&site("web", 1), &site("shop", 1));
    assert_eq!(names(&result.proposal.added), ["web>shop"]);
    assert!(result.after.plan.steps.iter().all(|step| step.op == Op::Same));

    let mut retyped = site("web", 1);
    retyped[0].type_token = "app:index:SiteGroup";
    assert_eq!(moves(&site("web", 1), &retyped), ["web>web"]);
}

#[test]
fn a_pair_that_would_be_replaced_gets_no_move_and_inherits_none() {
    let result = run(&site("web", 1), &site("shop", 2));
    assert_eq!(names(&result.proposal.added), ["web-a>shop-a", "web-b>shop-b"]);
    assert_eq!(
        omitted(&result),
        [("web-c>shop-c".into(), Omitted::Replaced), ("web>shop".into(), Omitted::WrongChild)]
    );
}

#[test]
fn a_parent_gets_no_move_that_would_give_a_new_child_anothers_entry() {
    let mut after = site("shop", 1);
    after[3].name = "shop-db".into();
    after.push(under(1, thing(5, "shop-c", json!({"other": 1}))));
    assert_eq!(moves(&site("web", 1), &after), ["web-a>shop-a", "web-b>shop-b", "web-c>shop-db"]);
}

#[test]
fn a_shift_is_never_written_but_an_index_can_become_a_key() {
    let list = |items: &[(usize, &str)]| {
        let item = |(id, name): &(usize, &str)| thing(*id, name, json!({"key": id, "size": 1, "zone": 1}));
        Vec::from_iter(items.iter().map(item))
    };
    let before = list(&[(1, "0"), (2, "1"), (3, "2")]);
    for (after, shifts) in [
        (list(&[(1, "1"), (2, "2"), (3, "3")]), &["0>1", "1>2", "2>3"][..]),
        (list(&[(2, "0"), (3, "1")]), &["1>0", "2>1"]),
        (list(&[(2, "0"), (1, "1"), (3, "2")]), &["0>1", "1>0"]),
    ] {
        let proposal = run(&before, &after).proposal;
        assert!(proposal.added.is_empty());
        assert_eq!(names(&proposal.shifts), shifts);
    }
    assert_eq!(moves(&before, &list(&[(3, "c"), (2, "b")])), ["1>b", "2>c"]);
}

#[test]
fn new_moves_fit_those_in_the_file() {
    let named = |name: &str| [thing(1, name, json!({"key": 1}))];
    let chained = refactor(&named("a"), &named("c"), &file("a", "b"));
    assert_eq!(chained.proposal.moves.list()[1], Move { line: 0, ..file("b", "c").list()[0].clone() });
    assert_eq!(chained.renames(), [(1, 1)]);

    let back = refactor(&named("b"), &named("a"), &file("a", "b"));
    assert_eq!(omitted(&back), [("b>a".into(), Omitted::Conflict(Conflict::Cycle(4)))]);
    let reused = refactor(&named("x"), &named("a"), &file("a", "b"));
    assert_eq!(omitted(&reused), [("x>a".into(), Omitted::ReusedName(4))]);
}

#[test]
fn a_hint_stands_once_and_not_on_a_child_that_inherits_it() {
    let before = deploy(&Default::default(), &site("web", 1), &Moves::default());
    let mut after = site("shop", 1);
    after[3].inputs["size"] = 2.into();
    let plan = deploy(&before.state, &after, &Moves::default()).plan;
    let reasons =
        plan.steps.iter().flat_map(|step| step.reasons.iter().map(move |it| (step.op, &*step.name, &**it)));
    let hint = "hint: if `shop` is `web` under a new name, run `ferrule refactor --write`, or give it an alias with the \
                name \"web\"";
    assert_eq!(Vec::from_iter(reasons.filter(|it| it.2.starts_with("hint"))), [(Op::Create, "shop", hint)]);
}
