use super::*;
use ferrule_core::value::{ASSET, UNKNOWN};
use ferrule_core::wire::proto::ResourceInvokeRequest;

#[test]
fn without_rules_an_update_may_be_a_replacement_and_so_may_its_dependents() {
    let program = |size: u8| {
        [thing("a", json!({"size": size})), thing("b", json!({"of": "@a.id"})), thing("c", json!({}))]
    };
    let plan = Stack::new(Json::Null).deployed(program(1)).plan(program(2));
    assert_eq!(outline(&plan), ["update a?", "same b?", "same c"]);
    assert!(plan.to_text(false).contains("so the provider may still replace it"));
    assert!(plan.to_json().contains("so the provider may still replace it"));
    assert_eq!(
        outline(&Stack::new(json!({})).deployed(program(1)).plan(program(2))),
        ["update a", "same b", "same c"]
    );
}

#[test]
fn without_rules_a_dependent_may_be_deleted_first_even_if_its_input_stays() {
    let program = |key: u8| {
        let source = thing("a", json!({"key": key, "label": "x"}));
        let source =
            source.with(|it| (it.delete_before_replace, it.replace_on_changes) = (true, paths(&["key"])));
        [source, thing("b", json!({"of": "@a.label"}))]
    };
    let plan = Stack::new(Json::Null).deployed(program(1)).plan(program(2));
    assert_eq!(outline(&plan)[3], "same b?");
    assert!(says(&plan, "b", "deleting it earlier"));
}

#[test]
fn an_unknown_input_changes_when_its_source_is_replaced_and_is_uncertain_otherwise() {
    let program = |key: u8| {
        [
            thing("a", json!({"key": key})),
            thing("b", json!({"of": "@a.arn"})),
            thing("c", json!({"key": "@b.of"})),
        ]
    };
    let stack = Stack::new(json!({"forceNew": ["key"]})).deployed(program(1));
    let plan = stack.plan(program(1));
    assert_eq!(outline(&plan), ["same a", "same b", "same c?"]);
    assert!(says(&plan, "b", "`of` isn't known offline"));
    assert!(plan.notes[0].contains("missing from this plan"));

    let plan = stack.plan(program(2));
    assert_eq!(outline(&plan)[2..5], ["update b", "create-replacement c", "replace c"]);
    assert!(says(&plan, "c", "`key` gets a value that isn't known yet"));
}

#[test]
fn mocked_outputs_remove_the_uncertainty_and_follow_the_id() {
    let program = |key: u8| [thing("a", json!({"key": key})), thing("b", json!({"key": "@a.arn"}))];
    let mut stack = Stack::new(json!({"forceNew": ["key"]}));
    stack.0.mocks = serde_json::from_value(json!({"outputs": {THING: {"arn": "arn:{id}"}}})).unwrap();
    let stack = stack.deployed(program(1));
    assert_eq!(outline(&stack.plan(program(1))), ["same a", "same b"]);
    assert!(says(&stack.plan(program(2)), "b", "replaced: `key` changed"));
}

#[test]
fn a_deletion_that_an_unknown_may_have_caused_may_hide_a_replacement() {
    let stack = Stack::new(json!({})).deployed([thing("a", json!({"x": 1})), thing("gone", json!({}))]);
    for (value, stops) in [(json!(UNKNOWN), &["uncertain gone"][..]), (json!(2), &[])] {
        let plan = stack.plan([thing("a", json!({"x": value}))]);
        assert_eq!(denied(&plan, "replace"), stops);
        assert!(!says(&plan, "gone", "uncertain"));
    }
}

#[test]
fn a_resource_goes_with_its_old_owner_although_the_option_is_dropped() {
    let owner = |key: u8| thing("group", json!({"key": key}));
    let db = || thing("db", json!({}));
    let stack = Stack::new(json!({"forceNew": ["key"]}))
        .deployed([owner(1), db().with(|it| it.deleted_with = urn("group"))]);
    assert_eq!(stopped(&stack.plan([db()]), "db"), ["uncertain db"]);
    assert_eq!(stopped(&stack.plan([owner(2), db()]), "db"), ["uncertain db"]);
    assert_eq!(stopped(&stack.plan([owner(1), db()]), "db"), [""; 0]);
}

#[test]
fn a_real_resource_whose_provider_looks_beyond_its_inputs_is_uncertain() {
    let kind = "pulumi-python:dynamic:Resource";
    let dynamic = and(existing("db", json!({})), "urn", urn("db").replace(THING, kind).into());
    let mut stack = Stack::new(Json::Null).exported(json!([dynamic]));
    stack.0.rules = serde_json::from_value(json!({"*": {}})).unwrap();
    assert_eq!(
        outline(&stack.plan([thing("db", json!({})).with(|it| it.r#type = kind.into())])),
        ["same db?"]
    );
    let stack = stack.exported(json!([and(existing("db", json!({})), "refreshBeforeUpdate", json!(true))]));
    assert_eq!(outline(&stack.plan([thing("db", json!({}))])), ["same db?"]);
}

#[test]
fn an_unmocked_invoke_is_reported_and_spoils_reassuring_assertions() {
    let stack = Stack::new(json!({})).deployed([thing("a", json!({}))]);
    let simulator = Simulator::new(&stack.0, stack.1);
    assert!(
        send(&simulator, ResourceInvokeRequest { tok: "lab:index:find".into(), ..Default::default() })
            .unknown
    );
    register(&simulator, [thing("a", json!({}))]);
    let plan = Report::from(simulator.finish(None).0);
    assert!(plan.warnings[0].starts_with("the invoke `lab:index:find` has no mock"));
    assert!(check(&plan, "not_replaced", "a").unwrap_err().to_string().starts_with("can't tell"));
}

#[test]
fn a_changed_remote_components_children_are_uncertain_and_not_deleted() {
    let child = format!("urn:pulumi:dev::project::{THING}${THING}::child");
    let stack = Stack::new(json!({})).exported(json!([
        {"urn": urn("vpc"), "inputs": {"size": 1}},
        {"urn": child, "custom": true, "id": "1", "parent": urn("vpc")},
    ]));
    let plan =
        stack.plan([thing("vpc", json!({"size": 2})).with(|it| (it.custom, it.remote) = (false, true))]);
    assert_eq!(outline(&plan), ["update vpc?", "same child?"]);
    assert!(plan.warnings[0].contains("is a remote component"));
    assert_eq!(outline(&stack.plan([])), ["delete child", "delete vpc"]);
}

#[test]
fn a_files_contents_are_not_taken_on_trust() {
    let asset = |key: &str, value: &str| [thing("a", json!({"code": {SIGNATURE_KEY: ASSET, key: value}}))];
    let plan = |key, new| Stack::new(json!({})).deployed(asset(key, "x")).plan(asset(key, new));
    assert!(says(&plan("path", "x"), "a", "that can't be read offline"));
    assert!(plan("text", "x").reasons("a").unwrap().is_empty());
    assert_eq!(outline(&plan("text", "y")), ["update a"]);
}

#[test]
fn a_default_providers_configuration_can_replace_its_resources() {
    let plan = |rules: Json| {
        let mut stack = Stack::new(Json::Null);
        stack.0.rules = serde_json::from_value(rules).unwrap();
        stack.0.config.insert("lab:region".into(), "north".into());
        let mut stack = stack.deployed([thing("a", json!({}))]);
        stack.0.config.insert("lab:region".into(), "south".into());
        outline(&stack.plan([thing("a", json!({}))]))
    };
    assert_eq!(plan(json!({})), ["same a?"]);
    assert_eq!(plan(json!({"pulumi:providers:lab": {}})), ["same a"]);
    assert_eq!(plan(json!({"pulumi:providers:lab": {"forceNew": ["region"]}}))[1], "replace a");
}

#[test]
fn an_explicit_provider_that_is_deleted_first_takes_its_resources_along() {
    let program = |region: &str, id: &str| {
        let provider = thing("p", json!({"region": region}));
        let provider =
            provider.with(|it| (it.r#type, it.delete_before_replace) = ("pulumi:providers:lab".into(), true));
        let reference = format!("urn:pulumi:dev::project::pulumi:providers:lab::p::{id}");
        [provider, thing("a", json!({})).with(|it| it.provider = reference)]
    };
    let mut stack = Stack::new(Json::Null);
    stack.0.rules =
        serde_json::from_value(json!({"pulumi:providers:lab": {"forceNew": ["region"]}})).unwrap();
    let plan = stack.deployed(program("north", "p-1")).plan(program("south", "p-2"));
    assert_eq!(outline(&plan)[..2], ["delete-replaced a", "delete-replaced p"]);
    assert!(says(&plan, "a", "deleted first: its provider is `p`"));
}

#[test]
fn a_replaced_kubernetes_object_hands_its_dependents_a_new_name() {
    let program = |key: u8| {
        let map = thing("a", json!({"key": key, "metadata": {}})).with(|it| {
            (it.r#type, it.replace_on_changes) = ("kubernetes:core/v1:ConfigMap".into(), paths(&["key"]));
        });
        [map, thing("b", json!({"of": "@a.metadata"}))]
    };
    let stack = Stack::new(json!({})).deployed(program(1));
    assert_eq!(outline(&stack.plan(program(1))), ["same a", "same b"]);
    assert!(says(&stack.plan(program(2)), "b", "updated: `of.name` changed"));
}

#[test]
fn an_object_read_from_a_replaced_resource_may_hold_more_than_its_input_did() {
    let program =
        |key: u8| [thing("a", json!({"key": key, "spec": {}})), thing("b", json!({"key": "@a.spec"}))];
    let plan = Stack::new(json!({"forceNew": ["key"]})).deployed(program(1)).plan(program(2));
    assert_eq!(outline(&plan)[2], "same b?");
}

#[test]
fn a_misspelt_rule_gives_no_comfort() {
    let program = |zone: u8| [thing("a", json!({"spec": {"availabilityZone": zone}}))];
    for (path, step) in
        [("spec.availability_zone", "update a?"), ("Spec", "update a?"), ("spec.size", "update a")]
    {
        assert_eq!(
            outline(&Stack::new(json!({"forceNew": [path]})).deployed(program(1)).plan(program(2))),
            [step]
        );
    }
}
