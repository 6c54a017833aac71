//! Destructive changes that must not be reported as safe, each paired with a safe one.

use super::*;
use ferrule_core::wire::proto::register_resource_request::CustomTimeouts;
use ferrule_core::wire::proto::{ReadResourceRequest, ResourceInvokeRequest};
use ferrule_plan::FailureKind;

const NONE: [&str; 0] = [];
const FIND: &str = "lab:index:find";
const DEFAULT: &str = "urn:pulumi:dev::project::pulumi:providers:lab::default_1_0_0";

fn ruled() -> Stack {
    let mut stack = Stack::new(Json::Null);
    let rules =
        json!({THING: {"forceNew": ["key"]}, "pulumi:providers:*": {"forceNew": ["region", "profile"]}});
    stack.0.rules = serde_json::from_value(rules).unwrap();
    stack
}

impl Stack {
    fn configured(mut self, config: Json) -> Self {
        self.0.config = serde_json::from_value(config).unwrap();
        self
    }

    fn mocked(mut self, mocks: Json) -> Self {
        self.0.mocks = serde_json::from_value(mocks).unwrap();
        self
    }

    /// Calls `FIND` once with each of `names`, and declares `db`.
    fn calling(&self, names: &[&str]) -> (Report, State) {
        let simulator = Simulator::new(&self.0, self.1.clone());
        for name in names {
            let args = Some(encode(&[("name".to_owned(), (*name).into())].into()));
            send(&simulator, ResourceInvokeRequest { tok: FIND.into(), args, ..Default::default() });
        }
        register(&simulator, [db()]);
        let (plan, state) = simulator.finish(None);
        (plan.into(), state)
    }
}

fn db() -> Declared {
    thing("db", json!({}))
}

fn remote(inputs: Json) -> Declared {
    thing("net", inputs).with(|it| (it.custom, it.remote) = (false, true))
}

#[test]
fn one_mock_answers_for_one_call() {
    let by_token = json!({"invokes": {FIND: {"id": 1}}});
    let cases = ["a", "b"].map(|name| json!({"args": {"name": name, "unset": null}, "result": {"id": 1}}));
    let by_arguments = json!({"invokes": {FIND: cases}});
    let is_uncertain = |mocks: &Json, before: &[&str], after: &[&str]| {
        let mut stack = ruled().mocked(mocks.clone());
        stack.1 = Arc::new(stack.calling(before).1);
        !stopped(&stack.calling(after).0, "db").is_empty()
    };
    assert!(
        !is_uncertain(&by_token, &["a"], &["a", "a"]) && !is_uncertain(&by_arguments, &["a"], &["b", "a"])
    );
    assert!(is_uncertain(&by_token, &["a"], &["b"]) && is_uncertain(&by_token, &["a", "b"], &["a", "b"]));
    assert!(is_uncertain(&by_arguments, &["a"], &["c"]) && is_uncertain(&by_arguments, &["c"], &[]));

    let from_state =
        |mocks: Json| ruled().mocked(mocks).exported(json!([existing("db", json!({}))])).calling(&["a"]).0;
    assert_eq!(stopped(&from_state(by_token), "db"), ["uncertain db"]);
    assert_eq!(stopped(&from_state(by_arguments), "db"), NONE);
}

fn remote_state(inputs: Json, child_position: &str) -> Stack {
    let child = json!({
        "urn": format!("urn:pulumi:dev::project::{THING}${THING}::child"), "custom": true, "id": "1",
        "parent": urn("net"), "sourcePosition": child_position, "provider": format!("{DEFAULT}::1"),
    });
    let provider = json!({"urn": DEFAULT, "custom": true, "inputs": {"version": "1.0.0"}});
    let own = and(existing("db", json!({})), "sourcePosition", "project:///index.ts#1".into());
    ruled().exported(json!([provider, {"urn": urn("net"), "inputs": inputs}, child, own]))
}

#[test]
fn a_remote_components_children_are_kept_only_if_nothing_about_it_changed() {
    let same = || remote(json!({"size": 1}));
    let stack = || remote_state(json!({"size": 1}), "");
    assert_eq!(stopped(&stack().plan([same().with(|it| it.version = "1.0.0".into()), db()]), "*"), NONE);
    for plan in [
        stack().plan([remote(json!({"size": 2})), db()]),
        stack().plan([remote(json!({"size": 2})).with(|it| it.ignore_changes = paths(&["size"])), db()]),
        stack().plan([same().with(|it| it.version = "2.0.0".into()), db()]),
        remote_state(json!({}), "").plan([same(), db()]),
    ] {
        assert_eq!(stopped(&plan, "*"), ["uncertain net", "uncertain child"]);
    }
    let moved = stack().configured(json!({"lab:region": "south"})).plan([same(), db()]);
    assert_eq!(stopped(&moved, "child"), ["uncertain child"]);
}

#[test]
fn a_child_that_the_program_gave_a_remote_component_is_the_programs() {
    let net = || remote(json!({"size": 1}));
    let plan = ruled().deployed([net(), db().with(|it| it.parent = "net".into())]).plan([net()]);
    assert_eq!(outline(&plan), ["same net", "delete db"]);
    for (position, outcome) in
        [("project:///index.ts#4", "delete child"), ("project:///../lib.ts#4", "uncertain child")]
    {
        assert_eq!(
            stopped(&remote_state(json!({"size": 1}), position).plan([net(), db()]), "net"),
            [outcome]
        );
    }
}

#[test]
fn a_type_may_match_a_child_that_the_plan_cannot_show() {
    let other = || db().with(|it| it.r#type = "aws:rds/instance:Instance".into());
    let stack = ruled().deployed([remote(json!({"size": 1})), other()]);
    let plan = |size: u8| stack.plan([remote(json!({"size": size})), other()]);
    assert_eq!([stopped(&plan(1), "aws:rds:Instance"), stopped(&plan(2), "db")], [NONE, NONE]);
    assert_eq!(stopped(&plan(2), "aws:rds:Instance"), ["uncertain net"]);
}

#[test]
fn a_real_default_provider_is_compared_with_the_configuration() {
    let encrypted_config = |form: &str, text: &str| json!({"profile": {SIGNATURE_KEY: SECRET, form: text}});
    let region = || json!({"region": "north", "retries": 3});
    for (inputs, config, expected) in [
        (region(), json!({"lab:region": "north"}), ""),
        (region(), json!({}), "uncertain db"),
        (region(), json!({"lab:region": "south"}), "replace db"),
        (encrypted_config("plaintext", "\"old\""), json!({"lab:profile": "old"}), ""),
        (encrypted_config("plaintext", "\"old\""), json!({"lab:profile": "new"}), "replace db"),
        (encrypted_config("ciphertext", "v1:x"), json!({"lab:profile": "new"}), "uncertain db"),
        (json!({"profile": {"role": 1}}), json!({"lab:profile": "{\"role\": 1}"}), ""),
        (json!({"profile": {"role": 1}}), json!({"lab:profile": "{\"role\": 2}"}), "replace db"),
    ] {
        let provider = json!({"urn": DEFAULT, "custom": true, "inputs": inputs});
        let own = and(existing("db", json!({})), "provider", format!("{DEFAULT}::1").into());
        let plan = ruled().exported(json!([provider, own])).configured(config.clone()).plan([db()]);
        assert_eq!(stopped(&plan, "db").concat(), expected, "{config}");
    }
}

#[test]
fn an_explicit_provider_is_one_whatever_its_name() {
    for name in ["p", "default_x", "default"] {
        let own = format!("urn:pulumi:dev::project::pulumi:providers:lab::{name}");
        let stack = ruled().configured(json!({"lab:region": "east"})).exported(json!([
            {"urn": DEFAULT, "custom": true, "inputs": {"region": "east"}},
            {"urn": own, "custom": true, "id": "1", "parent": "root", "inputs": {"region": "west"}},
            and(existing("db", json!({})), "provider", format!("{own}::1").into()),
        ]));
        let plan = |inputs: Json, id: &str| {
            let provider = thing(name, inputs).with(|it| it.r#type = "pulumi:providers:lab".into());
            stack.plan([provider, db().with(|it| it.provider = format!("{own}::{id}"))])
        };
        assert_eq!(
            outline(&plan(json!({"region": "west"}), "1")),
            [format!("same {name}"), "same db".into()]
        );
        assert_eq!(stopped(&plan(json!({"region": "east"}), "2"), "db"), ["replace db"]);
        assert_eq!(stopped(&plan(json!({}), "2"), "db"), ["replace db"]);
        assert_eq!(stopped(&stack.plan([]), name), [format!("delete {name}")]);
    }
}

#[test]
fn a_region_that_the_program_no_longer_sets_is_the_providers() {
    let kind = "aws:rds/instance:Instance";
    let old = and(existing("db", json!({"region": "west"})), "urn", urn("db").replace(THING, kind).into());
    for (region, expected) in [("west", ""), ("east", "uncertain db")] {
        let provider =
            json!({"urn": DEFAULT.replace("lab", "aws"), "custom": true, "inputs": {"region": region}});
        let stack = ruled().exported(json!([provider, old])).configured(json!({"aws:region": region}));
        assert_eq!(stopped(&stack.plan([db().with(|it| it.r#type = kind.into())]), "db").concat(), expected);
    }
}

#[test]
fn a_link_that_only_the_state_has_is_uncertain_in_either_order() {
    let source =
        |size: u8| thing("a", json!({"size": size, "label": "x"})).with(|it| it.delete_before_replace = true);
    let mut stack = Stack::new(Json::Null).deployed([source(1), thing("db", json!({"key": "@a.label"}))]);
    let unlinked = || thing("db", json!({"key": "x"}));
    assert_eq!(stopped(&stack.plan([source(2), unlinked()]), "db"), ["uncertain db"]);
    stack.0.rules = serde_json::from_value(json!({THING: {"forceNew": ["key", "size"]}})).unwrap();
    assert_eq!(stopped(&stack.plan([unlinked(), source(2)]), "db"), ["uncertain db"]);
    assert_eq!(stopped(&stack.plan([unlinked(), source(1)]), "db"), NONE);
}

#[test]
fn a_stack_reference_is_read_afresh() {
    let kind = "pulumi:pulumi:StackReference";
    let reference = json!({
        "urn": urn("net").replace(THING, kind), "custom": true, "external": true, "id": "net", "outputs": {"outputs": {}},
    });
    for (mocks, expected) in [(json!({}), "uncertain db"), (json!({"outputs": {"net": {"outputs": {}}}}), "")]
    {
        let stack = ruled().mocked(mocks).exported(json!([reference, existing("db", json!({}))]));
        let simulator = Simulator::new(&stack.0, stack.1);
        register(&simulator, [db()]);
        send(
            &simulator,
            ReadResourceRequest {
                id: "net".into(),
                r#type: kind.into(),
                name: "net".into(),
                ..Default::default()
            },
        );
        assert_eq!(stopped(&Report::from(simulator.finish(None).0), "*").concat(), expected);
    }
}

#[test]
fn a_name_without_a_random_part_is_deleted_first_whatever_the_option() {
    let program =
        |key: u8| [thing("db", json!({"key": key})).with(|it| it.delete_before_replace_defined = true)];
    for (naming, first) in [
        (json!({"mode": "verbatim"}), true),
        (json!({"mode": "disabled"}), true),
        (json!({"pattern": "${name}-x"}), true),
        (json!({"pattern": "${name}-${hex(4)}"}), false),
        (json!({"mode": "verbatim", "providers": {"lab": {"mode": "default"}}}), false),
        (json!({"providers": {"lab": {"resources": {THING: {"mode": "verbatim"}}}}}), true),
    ] {
        let stack = ruled().configured(json!({"pulumi:autonaming": naming.to_string()}));
        let plan = stack.deployed(program(1)).plan(program(2));
        assert_eq!(check(&plan, "deleted_first", "db").is_ok(), first, "{naming}");
    }
}

#[test]
fn what_the_engine_refuses_the_plan_refuses() {
    let timeout = |text: &str| {
        db().with(|it| {
            it.custom_timeouts = Some(CustomTimeouts { create: text.into(), ..Default::default() })
        })
    };
    let mut not_a_urn = alias("old");
    not_a_urn[0].alias = Some(ferrule_core::wire::proto::alias::Alias::Urn("old-name".into()));
    let disabled = |names: &str| json!({"pulumi:disable-default-providers": names});
    for (config, resource, words) in [
        (disabled("[\"lab\"]"), db(), "`db`: pulumi:disable-default-providers covers `lab`"),
        (disabled("[\"*\"]"), db(), "needs an explicit provider"),
        (disabled("lab"), db(), "a list of package names"),
        (json!({"pulumi:autonaming": "{\"mode\": \"exact\"}"}), db(), "`pulumi:autonaming`"),
        (json!({}), timeout("5 minutes"), "`db`: its timeout `5 minutes`"),
        (json!({}), timeout("300"), "its timeout"),
        (json!({}), timeout("1d"), "its timeout"),
        (json!({}), db().with(|it| it.r#type = "Instance".into()), "three parts"),
        (json!({}), db().with(|it| it.version = "latest".into()), "not a version number"),
        (json!({}), db().with(|it| it.aliases = not_a_urn), "not a URN"),
    ] {
        let failure = ruled().configured(config).plan([resource]).plan.error.unwrap();
        assert!(
            failure.kind == FailureKind::Refused && failure.message.contains(words),
            "{}",
            failure.message
        );
    }
    assert!(ruled().configured(disabled("[\"aws\"]")).plan([timeout("1h1.5m")]).error.is_none());
}

#[test]
fn a_rules_key_matches_in_either_spelling_or_is_reported() {
    let program = |key: u8| {
        [thing("db", json!({"key": key})).with(|it| it.r#type = "aws:rds/instance:Instance".into())]
    };
    let plan = |key: &str| {
        let mut stack = Stack::new(Json::Null);
        stack.0.rules = serde_json::from_value(json!({key: {"forceNew": ["key"]}})).unwrap();
        stack.deployed(program(1)).plan(program(2))
    };
    for key in ["aws:rds:Instance", "aws:rds/*"] {
        assert_eq!((stopped(&plan(key), "db").concat(), plan(key).warnings.len()), ("replace db".into(), 0));
    }
    assert!(
        plan("aws:rds/instance:Instanse").warnings[0]
            .ends_with("did you mean `aws:rds/instance:Instance`? [unmatched-argument]")
    );
    assert!(plan("gcp:sql:Database").notes[1].ends_with("in this plan: `gcp:sql:Database`"));
    let twice = json::parse::<crate::Rules>(r#"{"a:b/c:C": {}, "a:b:C": {}}"#);
    assert!(twice.err().unwrap().to_string().contains("are one type"));
}
