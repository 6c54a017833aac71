use ferrule_core::Code;
use ferrule_core::dialect::Dialect;
use ferrule_core::input::{Fields, Input, ResourceId};
use ferrule_core::runtime::{Declaration, Edit, Registration, ResourceKind};
use serde_json::{Value as Json, json};

use crate::harness::*;

fn service(name: &str) -> Declaration {
    Declaration { type_token: "aws:ecs/service:Service".into(), ..thing(name) }
}

fn send_typed(program: &Program, id: ResourceId, options: Fields, types: &Typed) {
    program.runtime.register(id, Registration { options, ..Default::default() }, Some(types)).unwrap();
}

fn add_typed(program: &Program, declaration: Declaration, types: &Typed) {
    send_typed(program, program.runtime.declare(declaration).unwrap(), vec![], types);
}

fn ruled(program: Program, rule: Json) -> Program {
    program.runtime.add_rule(rule.into(), at(2)).unwrap();
    program
}

#[test]
fn a_resources_own_options_and_nearer_rules_win_over_the_stacks() {
    let rule = json!({"type": "aws:ecs:Service", "ignoreChanges": ["tags"], "deleteBeforeReplace": true});
    let program = ruled(Program::strict(Dialect::NODE), rule);
    let descendants = json!([{"type": "aws:*", "deleteBeforeReplace": false}]).into();
    let top = program.add(Declaration { descendants, ..group("top") }, vec![], vec![]);
    program.add(under(top, service("nearer")), vec![], vec![]);
    program.add(service("own"), vec![], fields(json!({"deleteBeforeReplace": false})));
    program.add(service("plain"), vec![], vec![]);
    program.add(thing("other"), vec![], vec![]);
    program.finish().unwrap();
    let sent =
        |name| (program.request(name).ignore_changes.concat(), program.request(name).delete_before_replace);
    assert_eq!(
        ["nearer", "own", "plain", "other"].map(sent),
        [("tags", false), ("tags", false), ("tags", true), ("", false)]
            .map(|(path, first)| (path.to_owned(), first))
    );
}

#[test]
fn a_rule_that_comes_too_late_fails_the_run_even_if_that_is_caught() {
    let remote = Declaration { kind: ResourceKind::Remote, ..group("early") };
    for (early, fails) in
        [(service("early"), true), (remote, true), (thing("early"), false), (group("early"), false)]
    {
        let program = Program::new(Dialect::NODE);
        program.add(early, vec![], vec![]);
        let error = program.runtime.add_rule(json!({"type": "aws:*"}).into(), at(2)).err();
        assert_eq!(error.is_some(), fails);
        assert!(error.iter().all(|error| {
            error.message().starts_with("lifecycle at policy.py:2: it comes after resource \"early\"")
        }));
        assert_eq!(program.finish().err(), error);
    }
}

#[test]
fn a_rule_that_reaches_nothing_gives_a_notice_only_if_it_came_near_and_never_fails_the_run() {
    for (type_pattern, path, notice) in [
        ("aws:ecs/service:Servcie", "tags", "matched no resource; did you mean `aws:ecs/service:Service`?"),
        ("aws:rds/instance:Instance", "tags", ""),
        ("aws:ecs/*", "desiredCuont", "did you mean `desiredCount`?"),
        ("aws:ecs/*", "desiredCount", ""),
        ("aws:ecs/*", "clusters", ""),
        ("aws:ecs/*", "colour", ""),
    ] {
        let program =
            ruled(Program::strict(Dialect::NODE), json!({"type": type_pattern, "ignoreChanges": [path]}));
        add_typed(&program, service("web"), &SERVICE);
        let fleet = Declaration { type_token: "aws:ecs/fleet:Fleet".into(), ..thing("fleet") };
        add_typed(&program, fleet, &Typed(&[("clusters", "clusters")]));
        program.finish().unwrap();
        let logs = program.logs();
        assert_eq!(logs.len(), usize::from(!notice.is_empty()), "{path}: {logs:?}");
        assert!(
            logs.iter()
                .all(|log| log.ends_with(&format!("{notice} [unmatched-rule]"))
                    && log.contains("at policy.py:2")),
            "{logs:?}"
        );
    }
}

#[test]
fn another_spelling_in_a_broad_rule_is_a_warning_at_once() {
    let program =
        ruled(Program::strict(Dialect::NODE), json!({"type": "aws:*", "ignoreChanges": ["desired_count"]}));
    add_typed(&program, service("web"), &Typed(&[("desiredCount", "desiredCount")]));
    let error = program.finish().unwrap_err();
    assert!(
        error.code() == Code::UnknownPath && error.message().contains("did you mean `desiredCount`?"),
        "{error}"
    );
    assert!(program.find("web").is_none());
}

#[test]
fn a_transformations_path_is_reported_with_its_line() {
    let program = Program::new(Dialect::NODE);
    let id = program.runtime.declare(service("web")).unwrap();
    let added = ["clutser", "labels"].map(String::from).to_vec();
    program
        .runtime
        .transformed(id, Edit { position: at(5), own: false, changed: true, added: added.clone() })
        .unwrap();
    send_typed(&program, id, fields(json!({"ignoreChanges": added})), &SERVICE);
    program.finish().unwrap();
    let logs = program.logs();
    assert!(logs[0].contains("from the transformation at policy.py:5, the path `clutser`"), "{logs:?}");
    assert!(
        logs[1].contains("`labels` in ignoreChanges, from the transformation at policy.py:5, fits none"),
        "{logs:?}"
    );
}

#[test]
fn what_reaches_no_child_of_a_remote_component_names_the_form_that_does() {
    for changed in [false, true] {
        let program = Program::new(Dialect::NODE);
        let id =
            program.runtime.declare(Declaration { kind: ResourceKind::Remote, ..group("remote") }).unwrap();
        program.runtime.transformed(id, Edit { own: true, changed, ..Edit::default() }).unwrap();
        program.send(id, vec![], fields(json!({"ignoreChanges": ["size"]})));
        program.finish().unwrap();
        let logs = program.logs();
        assert!(
            logs[0].ends_with("give it to them by type with the descendants option [option-on-component]"),
            "{logs:?}"
        );
        assert_eq!(
            logs[1..].iter().filter(|log| log.contains("use the transforms option")).count(),
            usize::from(!changed)
        );
    }
}

#[test]
fn a_nested_path_that_the_delete_first_cascade_misses_is_a_warning() {
    for (first, watched, warns) in [
        (true, json!(["data.db"]), true),
        (true, json!(["data[*]"]), true),
        (false, json!(["data.db"]), false),
        (true, json!(["data"]), false),
        (true, json!(["data.note"]), false),
        (true, json!(["data.db", "host"]), false),
        (true, json!(["data.db", "*"]), false),
    ] {
        let program = Program::new(Dialect::NODE);
        let db = program.add(thing("db"), vec![], fields(json!({"deleteBeforeReplace": first})));
        let id = || output(Some("db-id".into()), &[db]);
        let data = Input::Map([field("db", id()), field("note", "x".into())].concat());
        program.add(
            thing("cm"),
            [field("data", data), field("host", id())].concat(),
            fields(json!({"replaceOnChanges": watched})),
        );
        program.finish().unwrap();
        let logs = program.logs();
        assert_eq!(logs.len(), usize::from(warns), "{watched}: {logs:?}");
        assert!(logs.iter().all(|log| log.contains("when \"db\" is deleted first")
            && log.ends_with("write `data` [nested-replace-path]")));
    }
}
