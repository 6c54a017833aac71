use ferrule_core::Code;
use ferrule_core::dialect::Dialect;
use ferrule_core::input::{Input, Loss};
use ferrule_core::runtime::{Answer, Backend, Declaration, Runtime, Settings};
use serde_json::json;

use crate::harness::*;

fn add_with_typo(program: &Program, name: &str) {
    program.add(thing(name), fields(json!({"tags": {}})), fields(json!({"ignore_changes": ["tgas"]})));
}

#[test]
fn a_warning_is_given_once_for_its_line() {
    let program = Program::new(Dialect::PYTHON);
    ["a", "b"].into_iter().for_each(|name| add_with_typo(&program, name));
    program.finish().unwrap();
    assert_eq!(
        program.logs(),
        [
            "ferrule: resource \"a\" (lab:index:Thing) at /my shop/main.py:7: the path `tgas` in ignore_changes matches \
          nothing: the resource has no `tgas`; did you mean `tags`? [unknown-path]"
        ],
    );
}

#[test]
fn strict_mode_stops_every_such_resource_before_it_is_sent() {
    let program = Program::with(Dialect::PYTHON, Engine::default(), |settings| {
        settings.config.insert("ferrule:strict".into(), "True".into());
    });
    ["a", "b"].into_iter().for_each(|name| add_with_typo(&program, name));
    assert_eq!(program.finish().unwrap_err().code(), Code::UnknownPath);
    assert!(program.find("a").is_none() && program.find("b").is_none());
}

#[test]
fn options_on_a_component_warn_unless_it_hands_them_down() {
    for hands_down in [false, true] {
        let program = Program::new(Dialect::NODE);
        let options = fields(json!({"ignoreChanges": ["tags"]}));
        let top = program.add(group("top"), vec![], options.clone());
        program.add(under(top, thing("child")), vec![], if hands_down { options } else { vec![] });
        program.finish().unwrap();
        assert_eq!(program.logs().len(), usize::from(!hands_down));
    }
}

#[test]
fn a_component_is_not_judged_before_a_slow_child_has_shown_its_options() {
    for hands_down in [false, true] {
        let program = Program::new(Dialect::NODE);
        let options = fields(json!({"ignoreChanges": ["tags"]}));
        let top = program.add(group("top"), vec![], options.clone());
        let slow = program.runtime.declare(under(top, thing("slow"))).unwrap();
        program.wait(program.runtime.register_outputs(top, vec![]).unwrap(), |_| Answer::Done).unwrap();
        program.send(slow, vec![], if hands_down { options } else { vec![] });
        program.finish().unwrap();
        let logs = program.logs();
        assert_eq!(logs.len(), usize::from(!hands_down));
        assert!(logs.iter().all(|log| log.contains("on its parent, resource \"top\"")), "{logs:?}");
    }
}

#[test]
fn a_damaged_value_is_sent_with_a_warning_that_has_its_path() {
    let program = Program::new(Dialect::NODE);
    let date = Input::Lossy(Loss::Date, Box::new(Input::Map(vec![])));
    program.add(thing("a"), field("spec", Input::Map(field("until", date))), vec![]);
    program.finish().unwrap();
    assert_eq!(program.inputs("a"), json!({"spec": {"until": {}}}).into());
    assert!(program.logs()[0].contains("property `spec.until` is a Date"));
}

#[test]
fn an_outputs_placeholder_in_a_value_key_or_name_is_a_warning() {
    let placeholder = "db-Calling [toString] on an output";
    let program = Program::new(Dialect::NODE);
    program.add(
        thing("a"),
        fields(json!({"urls": [placeholder], "text": "Calling all cars, calling all cars"})),
        vec![],
    );
    program.add(thing("b"), fields(json!({"tags": {placeholder: 1}})), vec![]);
    program.add(thing(placeholder), vec![], vec![]);
    program.finish().unwrap();
    let logs = program.logs();
    assert_eq!(logs.len(), 3);
    for place in ["property `urls[0]`", "property `tags`", "its name"] {
        assert!(logs.iter().any(|log| log.contains(&format!("{place} holds the placeholder"))), "{logs:?}");
    }
}

#[test]
fn names_and_paths_stay_text_in_warnings_and_in_strict_errors() {
    let hostile = "a\x1b[2J<{%fg 1%}>\nerror: x\u{202e}\u{9b}";
    for strict in [false, true] {
        let program = Program::with(Dialect::NODE, Engine::default(), |settings| {
            settings.config.insert("ferrule:strict".into(), strict.to_string());
        });
        program.add(thing(hostile), vec![], fields(json!({"ignoreChanges": [format!("{hostile}.")]})));
        let outcome = program.finish();
        let text = if strict { outcome.unwrap_err().to_string() } else { program.logs().concat() };
        assert!(text.contains(r"a\u{1b}[2J<\{%fg 1%}>\nerror: x\u{202e}\u{9b}"), "{text}");
        assert!(!text.contains(['\x1b', '\n', '\u{202e}', '\u{9b}']) && !text.contains("<{%"), "{text}");
    }
}

#[test]
fn what_can_lose_a_resource_is_an_error_until_its_level_is_lowered() {
    let named = Declaration { type_token: "kubernetes:core/v1:ConfigMap".into(), ..thing("a") };
    for (declaration, options, code) in [
        (thing("a"), json!({"protec": true}), Code::UnknownOption),
        (thing("a"), json!({"aliases": [{"nme": "b"}]}), Code::UnknownOption),
        (thing("a"), json!({"replaceOnChanges": [""]}), Code::EmptyReplacePath),
        (named, json!({"replaceOnChanges": ["data"]}), Code::KubernetesNameCollision),
    ] {
        let run = |checks: serde_json::Value| {
            let program = Program::configured(Dialect::NODE, "ferrule:config:checks", &checks.to_string());
            program.add(
                declaration.clone(),
                fields(json!({"metadata": {"name": "a"}})),
                fields(options.clone()),
            );
            (
                program.finish().err().map(|error| error.code()),
                program.find("a").is_some(),
                program.logs().iter().filter(|it| it.contains(code.name())).count(),
            )
        };
        assert_eq!(run(json!({})), (Some(code), false, 0));
        assert_eq!(run(json!({code.name(): "warn"})), (None, true, 1));
        assert_eq!(run(json!({code.name(): "allow"})), (None, true, 0));
    }
}

#[test]
fn a_key_that_is_meant_for_ferrule_must_be_one_of_its_settings() {
    let start = |project: &str, key: &str| {
        let mut settings = Settings::new(Dialect::NODE, project, "dev");
        settings.config.insert(key.into(), "true".into());
        Runtime::start(settings, Backend::Mocks, || {}).err().map(|error| error.to_string())
    };
    for key in ["ferrule:strcit", "ferrule:config:Strict", "Ferrule:strict", "ferule:strict"] {
        assert!(
            start("shop", key).unwrap().ends_with("did you mean `ferrule:strict`? [invalid-setting]"),
            "{key}"
        );
    }
    assert!(start("shop", "ferrule:checks.unknown-path").unwrap().contains("--path"));
    assert_eq!([start("ferrule", "ferrule:size"), start("shop", "ferrules:size")], [None, None]);
}

#[test]
fn a_provider_of_another_package_is_named_with_the_one_that_is_used() {
    for (dialect, outcome) in [
        (Dialect::NODE, "is sent to \"cluster\" all the same"),
        (Dialect::PYTHON, "the default `lab` provider is used"),
    ] {
        let program = Program::new(dialect);
        let cluster = Declaration { type_token: "pulumi:providers:kubernetes".into(), ..thing("cluster") };
        let provider = Some(program.add(cluster, vec![], vec![]));
        program.add(Declaration { provider, ..group("top") }, vec![], vec![]);
        program.add(Declaration { provider, ..thing("a") }, vec![], vec![]);
        program.finish().unwrap();
        let [log] = &program.logs()[..] else { panic!("{:?}", program.logs()) };
        assert!(
            log.contains("\"cluster\" is for `kubernetes`, and not for `lab`") && log.contains(outcome),
            "{log}"
        );
    }
}

#[test]
fn a_late_stack_transformation_is_a_notice_even_in_strict_mode() {
    let program = Program::strict(Dialect::PYTHON);
    program.runtime.add_stack_transformation(at(1)).unwrap();
    program.add(thing("early"), vec![], vec![]);
    program.runtime.add_stack_transformation(at(9)).unwrap();
    program.finish().unwrap();
    let [log] = &program.logs()[..] else { panic!("{:?}", program.logs()) };
    assert!(log.starts_with(
        "ferrule: at policy.py:9: a stack transformation is registered after resource \"early\""
    ));
}
