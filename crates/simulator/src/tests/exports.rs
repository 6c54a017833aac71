use super::*;
use crate::Rules;

#[test]
fn defaults_that_a_provider_listed_are_no_change_at_any_depth() {
    let inputs = json!({
        "__defaults": ["name", "acl"], "name": "logs-3f2a1b9", "acl": "private", "size": 1,
        "rules": [{"__defaults": ["enabled"], "enabled": true, "days": 7}],
    });
    let stack = Stack::new(json!({"forceNew": ["name"]})).exported(json!([existing("logs", inputs)]));
    let plan = |inputs| stack.plan([thing("logs", inputs)]).reasons("logs").unwrap();
    assert_eq!(plan(json!({"size": 1, "rules": [{"days": 7}]})), [""; 0]);
    assert_eq!(plan(json!({"size": 1, "acl": "private", "rules": [{"days": 7}]})), [""; 0]);
    assert_eq!(
        plan(json!({"acl": "public", "rules": [{"days": 7}]})),
        ["updated: `acl` changed", "updated: `size` was removed"]
    );
}

#[test]
fn defaults_outlast_an_update_in_a_test() {
    let stack =
        Stack::new(json!({})).exported(json!([existing("a", json!({"__defaults": ["name"], "name": "x"}))]));
    let program = || [thing("a", json!({"size": 2}))];
    assert_eq!(outline(&stack.deployed(program()).plan(program())), ["same a"]);
}

#[test]
fn a_name_that_looks_generated_is_uncertain_unless_the_state_says_who_set_it() {
    for (name, recorded, step) in [
        ("logs-3f2a1b9", json!({}), "same logs?"),
        ("logs-20240101", json!({}), "same logs?"),
        ("renamed0c1d2e3f", json!({}), "same logs?"),
        ("renamed-3f2a1b9", json!({"size": []}), "same logs"),
        ("logs-20240101", json!({"size": [], "bucketName": null}), "create-replacement logs"),
        ("logs-backups", json!({}), "create-replacement logs"),
    ] {
        let old =
            and(existing("logs", json!({"bucketName": name, "size": 1})), "propertyDependencies", recorded);
        let stack = Stack::new(json!({"forceNew": ["bucketName"]})).exported(json!([old]));
        assert_eq!(outline(&stack.plan([thing("logs", json!({"size": 1}))]))[0], step, "{name}");
    }
}

#[test]
fn what_the_kubernetes_provider_adds_is_no_change() {
    let kind = "kubernetes:core/v1:ConfigMap";
    let metadata = json!({"name": "a-1b2c3d4e", "annotations": {"pulumi.com/autonamed": "true"}});
    let old = and(existing("a", json!({"metadata": metadata})), "urn", urn("a").replace(THING, kind).into());
    let stack = Stack::new(Json::Null).exported(json!([old]));
    let plan =
        |inputs| stack.plan([thing("a", inputs).with(|it| it.r#type = kind.into())]).reasons("a").unwrap();
    assert_eq!(plan(json!({})), [""; 0]);
    assert_eq!(
        plan(json!({"metadata": {"annotations": {"x": "y"}}}))[0],
        "updated: `metadata.annotations.x` was added"
    );
    assert_eq!(plan(json!({"metadata": {"name": "fixed"}}))[0], "updated: `metadata.name` changed");
}

#[test]
fn an_encrypted_secret_is_uncertain_and_a_shown_one_is_compared() {
    let plan = |form: &str, stored: &str, password: &str| {
        let old = existing("db", json!({"password": {SIGNATURE_KEY: SECRET, form: stored}}));
        let stack = Stack::new(json!({"forceNew": ["password"]})).exported(json!([old]));
        stack.plan([thing("db", json!({"password": secret(password.into())}))])
    };
    let encrypted = plan("ciphertext", "v1:abc", "x");
    assert_eq!(outline(&encrypted), ["same db?"]);
    assert!(encrypted.reasons("db").unwrap()[0].contains("`password` is encrypted in the state"));
    assert_eq!(outline(&plan("plaintext", "\"x\"", "x")), ["same db"]);
    assert_eq!(outline(&plan("plaintext", "\"x\"", "y"))[1], "replace db");
}

#[test]
fn recorded_outputs_reach_dependents_and_an_update_makes_them_uncertain() {
    let source = and(existing("a", json!({"size": 1})), "outputs", json!({"size": 1, "arn": "real"}));
    let dependent =
        and(existing("b", json!({"key": "real"})), "propertyDependencies", json!({"key": [urn("a")]}));
    let stack = Stack::new(json!({"forceNew": ["key"]})).exported(json!([source, dependent]));
    let plan =
        |size: u8| stack.plan([thing("a", json!({"size": size})), thing("b", json!({"key": "@a.arn"}))]);
    assert_eq!((outline(&plan(1)), plan(1).notes.len()), (paths(&["same a", "same b"]), 0));
    assert_eq!(outline(&plan(2)), ["update a", "same b?"]);
}

#[test]
fn what_an_earlier_deployment_left_unfinished_is_planned() {
    let flagged = |name, key, value| and(existing(name, json!({})), key, value);
    let stack = Stack::new(json!({})).exported(json!([
        existing("a", json!({})),
        flagged("a", "delete", json!(true)),
        flagged("b", "pendingReplacement", json!(true)),
        flagged("c", "taint", json!(true)),
        flagged("d", "initErrors", json!(["timed out"])),
        flagged("view", "viewOf", urn("a").into()),
    ]));
    let plan = stack.plan(["a", "b", "c", "d"].map(|name| thing(name, json!({}))));
    let expected = "same a, replace b, create-replacement b, create-replacement c, replace c, update d, \
                    delete-replaced c, delete-replaced a";
    assert_eq!(outline(&plan).join(", "), expected);
}

#[test]
fn a_value_200_deep_is_read() {
    let deep = (0..200).fold(json!(1), |inner, _| json!({"k": inner}));
    let stack = Stack::new(json!({})).exported(json!([existing("a", deep.clone())]));
    assert_eq!(outline(&stack.plan([thing("a", deep)])), ["same a"]);
}

#[test]
fn a_broken_state_is_refused_with_the_place() {
    let body =
        |resources: Json| format!("{:#}", json!({"version": 3, "deployment": {"resources": resources}}));
    let leaky = existing("a", json!({"x": {SIGNATURE_KEY: SECRET, "plaintext": "hunter2"}}));
    for (text, words) in [
        (String::new(), "EOF while parsing a value at line 1"),
        (r#"{"version": 3, "checkpoint": {}}"#.to_owned(), "missing field `deployment` at line 1"),
        (
            r#"{"version": 9, "deployment": {}}"#.to_owned(),
            "state version 9, where 3 or 4 is needed at line 1",
        ),
        (
            r#"{"version": 4, "features": ["taint", "timeTravel"], "deployment": {}}"#.to_owned(),
            "feature `timeTravel`",
        ),
        (body(json!([{"urn": "a"}])), "`a` is not a URN, in the resource that ends at line"),
        (body(json!([{"urn": urn("a"), "protect": "yes"}])), "expected a boolean at line 5"),
        (body(json!([{"urn": urn("a")}, {"urn": urn("a")}])), "deployment.resources[1] repeats the URN"),
        (body(json!([leaky])), "a secret's plaintext is not JSON, in the resource urn:"),
        ("[".repeat(100_000), "levels deep at line 1"),
    ] {
        let error = parse_state(&text).err().unwrap().to_string();
        assert!(error.contains(words) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn broken_rules_are_refused_with_the_place() {
    for (text, words) in [
        (r#"{"a:b:C": {"forcenew": []}}"#, "unknown field `forcenew`, expected one of `forceNew`"),
        (r#"{"a:b:C": {"forceNew": ["ports[0"]}}"#, "`ports[0` is not a property path"),
        (r#"{"a:b:C": {"forceNew": [""]}}"#, "an empty path"),
        (r#"{"a:b:C": {"diff": "full"}}"#, "unknown variant `full`"),
        (r#"{"a:b:C": {}, "a:b:C": {}}"#, "`a:b:C` appears twice"),
        (r#"{"a:b:C": ["key"]}"#, "expected an object"),
        (r#"{"a:b:C": []}"#, "expected an object"),
        ("[]", "expected an object"),
    ] {
        let error = json::parse::<Rules>(text).err().unwrap().to_string();
        assert!(error.contains(words) && error.contains("at line 1 column"), "{error}");
    }
}

#[test]
fn rules_take_paths_as_options_do() {
    let stack =
        Stack::new(json!({"forceNew": ".spec.zone"})).deployed([thing("a", json!({"spec": {"zone": 1}}))]);
    assert_eq!(outline(&stack.plan([thing("a", json!({"spec": {"zone": 2}}))]))[1], "replace a");
}

#[test]
fn an_id_is_not_uncertain_after_an_update() {
    let source = and(existing("a", json!({"size": 1})), "outputs", json!({"arn": "real"}));
    let stack = Stack::new(json!({"forceNew": ["key"]}))
        .exported(json!([source, existing("b", json!({"key": "a-id"}))]));
    let plan = stack.plan([thing("a", json!({"size": 2})), thing("b", json!({"key": "@a.id"}))]);
    assert_eq!(outline(&plan), ["update a", "same b"]);
}
