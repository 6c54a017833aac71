use std::sync::atomic::Ordering;

use ferrule_core::dialect::Dialect;
use ferrule_core::input::{Input, MAX_DEPTH, Output};
use ferrule_core::runtime::{Answer, Declaration, Invocation};
use ferrule_core::value::{SECRET, SIGNATURE_KEY, Value};
use serde_json::json;

use crate::harness::*;

#[test]
fn delete_before_replace_has_three_states() {
    let program = Program::new(Dialect::NODE);
    for (name, value) in [("unset", json!(null)), ("yes", json!(true)), ("no", json!(false))] {
        program.add(thing(name), vec![], fields(json!({"deleteBeforeReplace": value})));
    }
    program.finish().unwrap();
    let sent = ["unset", "yes", "no"].map(|name| program.request(name));
    let sent = sent.map(|request| (request.delete_before_replace_defined, request.delete_before_replace));
    assert_eq!(sent, [(false, false), (true, true), (true, false)]);
}

#[test]
fn a_request_carries_repaired_paths_and_the_users_line() {
    let program = Program::new(Dialect::PYTHON);
    program.add(thing("web"), vec![], fields(json!({"replace_on_changes": ".spec.replicas"})));
    program.finish().unwrap();
    let request = program.request("web");
    assert_eq!(request.replace_on_changes, ["spec.replicas"]);
    assert_eq!(request.source_position.unwrap().uri, "file:///my%20shop/main.py");
}

#[test]
fn each_dialect_drops_its_own_empties() {
    let sent = |dialect| {
        let program = Program::new(dialect);
        let mut inputs = fields(json!({"id": 1, "null": null, "nested": {"null": null}}));
        inputs.push(("list".into(), Input::List(vec![Input::Absent])));
        inputs.push(("absent".into(), output(Some(Input::Absent), &[])));
        inputs.push(("later".into(), Input::Output(Box::new(Output { secret: true, ..Output::default() }))));
        program.add(thing("a"), inputs, vec![]);
        program.finish().unwrap();
        serde_json::to_value(program.inputs("a")).unwrap()
    };
    assert_eq!(
        sent(Dialect::PYTHON),
        json!({"id": 1, "nested": {"null": null}, "list": [null], "later": "[secret]"})
    );
    assert_eq!(
        sent(Dialect::NODE),
        json!({"null": null, "nested": {"null": null}, "list": [null], "later": "[secret]"})
    );
}

#[test]
fn a_secret_inside_an_output_makes_all_of_it_secret() {
    let program = Program::new(Dialect::PYTHON);
    let id =
        program.add(thing("a"), field("login", Input::Map(field("key", Input::secret("k".into())))), vec![]);
    program.finish().unwrap();
    assert_eq!(program.inputs("a"), json!({"login": {"key": {SIGNATURE_KEY: SECRET, "value": "k"}}}).into());
    let login = program.runtime.output(id, "login").unwrap();
    assert_eq!((login.value, login.secret), (Some(json!({"key": "k"}).into()), true));
}

#[test]
fn a_missing_output_is_unknown_only_in_a_preview() {
    for dry_run in [false, true] {
        let program = Program::with(Dialect::NODE, Engine::default(), |settings| settings.dry_run = dry_run);
        let id = program.add(thing("a"), vec![], vec![]);
        program.finish().unwrap();
        assert_eq!(program.runtime.output(id, "arn").unwrap().known, !dry_run);
    }
}

#[test]
fn children_inherit_protect_and_providers() {
    let program = Program::new(Dialect::NODE);
    let provider =
        program.add(Declaration { type_token: "pulumi:providers:lab".into(), ..thing("p") }, vec![], vec![]);
    let top = Declaration { protect: Some(true), providers: vec![(None, provider)], ..group("top") };
    let middle = program.add(under(program.add(top, vec![], vec![]), group("middle")), vec![], vec![]);
    program.add(under(middle, thing("heir")), vec![], vec![]);
    program.add(under(middle, Declaration { protect: Some(false), ..thing("free") }), vec![], vec![]);
    program.finish().unwrap();
    assert_eq!(program.request("heir").provider, "urn:pulumi:dev::shop::pulumi:providers:lab::p::p-id");
    assert_eq!(
        ["heir", "free", "p"].map(|name| program.request(name).protect),
        [Some(true), Some(false), None]
    );
}

#[test]
fn descendants_get_the_options_for_their_type_and_the_nearest_order() {
    let program = Program::new(Dialect::NODE);
    let ruling = |name, rules: serde_json::Value| Declaration { descendants: rules.into(), ..group(name) };
    let top = ruling(
        "top",
        json!([{"type": "lab:index:Thing", "ignoreChanges": ".tags", "deleteBeforeReplace": true}]),
    );
    let middle = ruling("middle", json!([{"type": "lab:*", "deleteBeforeReplace": false}]));
    let middle = program.add(under(program.add(top, vec![], vec![]), middle), vec![], vec![]);
    program.add(under(middle, thing("heir")), vec![], fields(json!({"ignoreChanges": ["own"]})));
    program.add(under(middle, Declaration { type_token: "x:y:Z".into(), ..thing("other") }), vec![], vec![]);
    program.finish().unwrap();
    let (heir, other) = (program.request("heir"), program.request("other"));
    assert_eq!(heir.ignore_changes, ["own", "tags"]);
    assert!(heir.delete_before_replace_defined && !heir.delete_before_replace);
    assert!(other.ignore_changes.is_empty() && !other.delete_before_replace_defined);
}

#[test]
fn no_more_is_in_flight_than_the_engine_allows() {
    let program = Program::with(Dialect::NODE, Engine::default(), |settings| settings.parallel = 3);
    for n in 0..40 {
        program.add(thing(&format!("r{n}")), vec![], vec![]);
    }
    program.finish().unwrap();
    assert!(program.engine.most_in_flight.load(Ordering::SeqCst) <= 3);
    assert!(program.find("r39").is_some());
}

#[test]
fn the_deepest_value_travels_both_ways() {
    let program = Program::new(Dialect::PYTHON);
    let deep = (0..MAX_DEPTH).fold(Input::Bool(true), |inner, _| Input::secret(Input::List(vec![inner])));
    let id = program.add(thing("a"), field("deep", deep), vec![]);
    program.finish().unwrap();
    let expected = (0..MAX_DEPTH).fold(Value::Bool(true), |inner, _| Value::List(vec![inner]));
    assert_eq!(program.runtime.output(id, "deep").unwrap().value, Some(expected));
}

#[test]
fn an_invoke_sends_secrets_bare_and_holds_back_for_unknowns() {
    let program = Program::new(Dialect::NODE);
    let uncreated = program.add(thing("uncreated"), vec![], vec![]);
    let invoke = |arg, as_output| {
        let call = Invocation {
            token: "lab:index:get".into(),
            args: field("arg", arg),
            as_output,
            ..Default::default()
        };
        program.wait(program.runtime.invoke(call).unwrap(), |_| Answer::Done).unwrap()
    };
    let result = invoke(Input::secret("k".into()), true);
    assert_eq!((result.value, result.secret), (Some(json!({"arg": "k"}).into()), true));
    assert!(!invoke(Input::List(vec![output(None, &[])]), false).known);
    let from_uncreated = || output(Some("name".into()), &[uncreated]);
    assert_eq!([invoke(from_uncreated(), true).known, invoke(from_uncreated(), false).known], [false, true]);
}
