use super::*;
use crate::TestStack;

fn mixed() -> Report {
    let program = |version: u8, last: &str| {
        [
            thing("topic", json!({"key": version})).with(|it| it.delete_before_replace = true),
            thing("subscription", json!({"key": "@topic.id"})),
            thing("web", json!({"key": version})),
            thing("db", json!({"size": version})),
            thing("dns", json!({})),
            thing(last, json!({})),
        ]
    };
    Stack::new(json!({"forceNew": ["key"]})).deployed(program(1, "old")).plan(program(2, "new"))
}

#[test]
fn each_assertion_holds_for_exactly_its_resources() {
    let plan = mixed();
    for (assertion, expected) in [
        ("same", "dns"),
        ("created", "new"),
        ("updated", "db"),
        ("deleted", "old"),
        ("replaced", "topic subscription web"),
        ("not_replaced", "db dns"),
        ("deleted_first", "topic subscription"),
        ("deleted_before topic", "web old"),
        ("deleted_before web", ""),
    ] {
        let names = ["topic", "subscription", "web", "db", "dns", "old", "new"].into_iter();
        let holding: Vec<_> = names.filter(|name| check(&plan, assertion, name).is_ok()).collect();
        assert_eq!(holding.join(" "), expected, "{assertion}");
    }
    assert!(check(&plan, "no_changes", "").is_err() && check(&plan, "fails", "").is_err());
}

#[test]
fn a_failure_prints_the_plan() {
    let plan = mixed();
    let head = "expected `web` to be neither replaced nor deleted, but its steps are: create-replacement, replace, \
                delete-replaced";
    assert_eq!(
        check(&plan, "not_replaced", "web").unwrap_err().to_string(),
        format!("{head}\n\n{}", plan.to_text(false))
    );
    assert!(
        check(&plan, "not_replaced", "wbe")
            .unwrap_err()
            .to_string()
            .starts_with("the plan has no resource `wbe`; did you mean `web`?")
    );
}

#[test]
fn a_shared_name_needs_its_type() {
    let plan = Stack::new(json!({}))
        .plan([thing("a", json!({})), thing("a", json!({})).with(|it| it.r#type = "x:y:Z".into())]);
    assert!(plan.ops("a").unwrap_err().to_string().contains("is ambiguous"));
    assert_eq!([plan.ops("x:y:Z::a").unwrap(), plan.ops(&urn("a")).unwrap()], [["create"], ["create"]]);
}

#[test]
fn a_test_stack_keeps_only_what_up_deployed() {
    let stack =
        TestStack::new(r#"{"config": {"size": 1, "aws:region": "north"}}"#, ferrule_pulumi::read_state)
            .unwrap();
    let run = |resources: Vec<Declared>| {
        let run = stack.begin(Some(r#"{"size": "2"}"#)).unwrap();
        register(&run.monitor, resources);
        run
    };
    let protected = || vec![thing("a", json!({})).with(|it| it.protect = Some(true))];
    assert_eq!(json!(run(vec![]).config), json!({"project:size": "2", "aws:region": "north"}));
    assert_eq!(outline(&stack.plan(&run(protected()))), ["create a"]);
    assert_eq!(outline(&stack.up(&run(protected())).unwrap()), ["create a"]);
    assert!(stack.up(&run(vec![])).unwrap_err().to_string().contains("`a` is protected"));
    let refused = stack.plan(&run(vec![]));
    assert!(check(&refused, "fails", "protected").is_ok() && check(&refused, "deleted", "a").is_err());
    assert!(check(&stack.plan(&run(protected())), "no_changes", "").is_ok());
}

#[test]
fn a_misspelt_option_is_named() {
    let error = TestStack::new(r#"{"rule": {}}"#, ferrule_pulumi::read_state).err().unwrap().to_string();
    assert!(
        error.starts_with("the stack's options: unknown field `rule`") && !error.contains("line"),
        "{error}"
    );
}

#[test]
fn a_dependent_that_is_deleted_first_and_not_made_again_counts_as_deleted() {
    let root = |key: u8| thing("a", json!({"key": key})).with(|it| it.delete_before_replace = true);
    let follower = thing("b", json!({})).with(|it| it.replace_with = vec![urn("a")]);
    let stack = Stack::new(json!({"forceNew": ["key"]})).deployed([root(1), follower.clone()]);
    let deletes = |plan: Report| plan.steps.iter().any(|step| step.amounts_to(ferrule_plan::Op::Delete));
    assert!(!deletes(stack.plan([root(2), follower])));
    assert!(deletes(stack.plan([root(2)])));
    let lost = stack.plan([thing("b", json!({})), root(2)]);
    assert_eq!(outline(&lost)[..2], ["same b?", "delete-replaced b"]);
    assert!(lost.reasons("b").unwrap()[0].starts_with("lost:") && deletes(lost));
}
