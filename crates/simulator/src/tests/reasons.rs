use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use ferrule_core::wire::proto::{Alias, ReadResourceRequest, alias};

#[test]
fn a_plan_reads_as_steps_with_their_reasons() {
    let program = |name: &str, replicas: u8, team: &str| {
        [
            thing("logs", json!({"bucket": name})).with(|it| it.delete_before_replace = true),
            thing("policy", json!({"bucket": "@logs.id"})),
            thing("web", json!({"spec": {"replicas": replicas}}))
                .with(|it| it.replace_on_changes = paths(&["spec.replicas"])),
            thing("db", json!({"tags": {"team": team}})).with(|it| it.ignore_changes = paths(&["tags.team"])),
            thing("quiet", json!({})),
        ]
    };
    let stack = Stack::new(json!({"forceNew": ["bucket"]})).deployed(program("old", 1, "red"));
    insta::assert_snapshot!(stack.plan(program("new", 3, "blue")).to_text(false), @r"
    -- delete-replaced    policy (lab:index:Thing)
         deleted first: its input `bucket` comes from `logs`
    -- delete-replaced    logs (lab:index:Thing)
         replaced: `bucket` changed and the provider can't update it in place
         deleted first: deleteBeforeReplace is set
    +- replace            logs (lab:index:Thing)
    ++ create-replacement logs (lab:index:Thing)
    +- replace            policy (lab:index:Thing)
    ++ create-replacement policy (lab:index:Thing)
    ++ create-replacement web (lab:index:Thing)
         replaced: `spec.replicas` changed and is in replaceOnChanges
    +- replace            web (lab:index:Thing)
       same               db (lab:index:Thing)
         ignored: `tags.team`
    -- delete-replaced    web (lab:index:Thing)

    note: outputs that only a provider knows are unknown here: a resource declared in an `apply` on one is missing from this plan

    Plan: 0 to create, 0 to update, 3 to replace, 0 to delete, 2 unchanged.
    ");
}

#[test]
fn colour_is_optional_and_names_cannot_forge_lines() {
    let plan = Stack::new(json!({})).plan([thing("a\n\x1b[2Jb", json!({}))]);
    assert!(plan.to_text(false).starts_with(" + create             a\\n\\u{1b}[2Jb (lab:index:Thing)\n"));
    assert!(plan.to_text(true).starts_with("\x1b[32m + create"));
}

#[test]
fn a_watched_path_that_the_engine_misses_is_pointed_out() {
    let watching = |inputs| [thing("a", inputs).with(|it| it.replace_on_changes = paths(&["spec.replicas"]))];
    let plan =
        Stack::new(json!({})).deployed(watching(json!({}))).plan(watching(json!({"spec": {"replicas": 1}})));
    let reason = "updated: `spec` was added; replaceOnChanges misses it, as the engine sees it as a whole";
    assert_eq!(plan.reasons("a").unwrap(), [reason]);
}

#[test]
fn a_nested_force_new_path_counts_only_when_its_value_changes() {
    let stack =
        Stack::new(json!({"forceNew": ["disks[*].zone"]})).deployed([thing("a", json!({"disks": []}))]);
    assert_eq!(outline(&stack.plan([thing("a", json!({"disks": [{"size": 1}]}))])), ["update a"]);
    assert_eq!(stack.plan([thing("a", json!({"disks": [{"zone": "b"}]}))]).ops("a").unwrap()[1], "replace");
}

#[test]
fn children_follow_a_renamed_parent() {
    let program = |name: &str, aliases: Vec<Alias>| {
        let group = thing(name, json!({})).with(|it| (it.custom, it.aliases) = (false, aliases));
        [group, thing(&format!("{name}-disk"), json!({})).with(|it| it.parent = name.into())]
    };
    let spec = alias::Spec { name: "old".into(), ..Default::default() };
    let stack = Stack::new(json!({})).deployed(program("old", Vec::new()));
    let plan = stack.plan(program("new", vec![Alias { alias: Some(alias::Alias::Spec(spec)) }]));
    assert_eq!(outline(&plan), ["same new", "same new-disk"]);
}

#[test]
fn two_claims_on_one_old_resource_fail() {
    let claim = |name| {
        thing(name, json!({}))
            .with(|it| it.aliases = vec![Alias { alias: Some(alias::Alias::Urn(urn("a"))) }])
    };
    let stack = Stack::new(json!({})).deployed([thing("a", json!({}))]);
    for program in
        [[claim("b"), claim("c")], [claim("b"), thing("a", json!({}))], [thing("a", json!({})), claim("b")]]
    {
        assert!(stack.plan(program).plan.error.unwrap().message.contains("both claim to be"));
    }
}

#[test]
fn an_import_is_adopted_once_and_cannot_be_replaced() {
    let program = |key: u8| [thing("a", json!({"key": key})).with(|it| it.import_id = "real".into())];
    let stack = Stack::new(json!({"forceNew": ["key"]}));
    assert_eq!(outline(&stack.plan(program(1))), ["import a"]);
    let stack = stack.deployed(program(1));
    assert_eq!(outline(&stack.plan(program(1))), ["same a"]);
    assert!(stack.plan(program(2)).plan.error.unwrap().message.contains("has the `import` option"));
}

#[test]
fn reading_another_resource_in_place_of_a_managed_one_deletes_it() {
    let stack = Stack::new(json!({})).deployed([thing("a", json!({}))]);
    let read = |id: &str| {
        let simulator = Simulator::new(&stack.0, stack.1.clone());
        register(&simulator, []);
        send(
            &simulator,
            ReadResourceRequest {
                id: id.into(),
                r#type: THING.into(),
                name: "a".into(),
                ..Default::default()
            },
        );
        let (plan, state) = simulator.finish(None);
        (Report::from(plan), state)
    };
    assert_eq!(outline(&read("other").0), ["read-replacement a", "replace a", "delete-replaced a"]);
    let (plan, state) = read("a-1");
    assert_eq!(outline(&plan), ["read a"]);
    assert_eq!(stopped(&plan, "a"), ["uncertain a"]);
    assert_eq!(outline(&Stack(stack.0.clone(), Arc::new(state)).plan([])), ["discard a"]);
}

#[test]
fn a_program_that_fails_deletes_nothing() {
    let stack = Stack::new(json!({})).deployed([thing("a", json!({}))]);
    let (plan, state) = Simulator::new(&stack.0, stack.1).finish(Some("it threw".into()));
    assert_eq!((plan.steps.len(), plan.error.unwrap().message.as_str()), (0, "it threw"));
    assert!(state.iter().any(|resource| resource.name() == "a"));
}

/// Values in which every key and text inside a secret is marked.
fn values(marked: bool, depth: u8) -> BoxedStrategy<Json> {
    let word = if marked { "MARK[ab]" } else { "[ab]" };
    if depth == 0 {
        return word.prop_map(Json::from).boxed();
    }
    prop_oneof![
        word.prop_map(Json::from),
        prop::collection::vec(values(marked, depth - 1), 0..3).prop_map(Json::from),
        prop::collection::btree_map(word, values(marked, depth - 1), 0..3).prop_map(|fields| json!(fields)),
        values(true, depth - 1).prop_map(secret),
    ]
    .boxed()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_secret_and_no_key_inside_one_reaches_a_plan(
        old in values(false, 3),
        new in values(false, 3),
        ignored in prop::sample::subsequence(vec!["x.a", "x.*", "x.*.*", "x[0]", "*.*.*.*"], 0..3),
        replaced: bool,
        protected: bool,
    ) {
        let program = |value| [thing("a", json!({"x": value})).with(|it| {
            it.ignore_changes = paths(&ignored);
            it.replace_on_changes = paths(if replaced { &["*"] } else { &[] });
            it.protect = Some(protected);
        })];
        let plan = Stack::new(Json::Null).deployed(program(old)).plan(program(new));
        let printed = format!("{} {} {plan:?}", plan.to_text(false), plan.to_json());
        prop_assert!(!printed.contains("MARK"), "{printed}");
    }
}

#[test]
fn an_ignored_path_is_cut_where_it_enters_a_secret() {
    let program =
        |db| [thing("a", json!({"db": secret(db)})).with(|it| it.ignore_changes = paths(&["db.MARK.x"]))];
    let plan = Stack::new(json!({})).deployed(program(json!({"MARK": {"x": 1}}))).plan(program(json!({})));
    let missed = "not ignored: the engine can't follow `db.[secret]` through both versions";
    assert_eq!(plan.reasons("a").unwrap(), ["updated: `db.[secret]` was removed", missed]);
}
