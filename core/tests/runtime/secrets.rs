use ferrule_core::Code;
use ferrule_core::dialect::Dialect;
use ferrule_core::input::Input;
use ferrule_core::runtime::Answer;
use serde_json::json;

use crate::harness::*;

const PASSWORD: &str = "correct\"horse battery";

fn after_reading(value: &str) -> Program {
    let program = Program::new(Dialect::PYTHON);
    program.runtime.read_secret_as_plain("shop:pw", value, "require_secret", at(3)).unwrap();
    program
}

#[test]
fn a_secret_that_was_read_as_plain_text_is_never_sent_so() {
    let structured = json!({"users": [{"password": PASSWORD}]}).to_string();
    for (name, inputs, place) in [
        ("a", json!({"password": PASSWORD}), "property `password`"),
        ("a", json!({"env": [{"url": format!("postgres://me:{PASSWORD}@db")}]}), "property `env[0].url`"),
        ("a", json!({"policy": structured}), "property `policy`"),
        ("a", json!({"tags": {PASSWORD: 1}}), "property `tags`"),
        (PASSWORD, json!({}), "its name"),
    ] {
        for value in [PASSWORD, &structured] {
            let program = after_reading(value);
            program.add(thing(name), fields(inputs.clone()), vec![]);
            let error = program.finish().unwrap_err();
            assert_eq!((error.code(), program.find(name).is_some()), (Code::SecretInPlainText, false));
            assert!(error.message().contains(place) && !error.message().contains("horse"), "{error}");
        }
    }
}

#[test]
fn nor_is_it_exported() {
    let program = after_reading(PASSWORD);
    let top = program.add(group("top"), vec![], vec![]);
    let exported = program.runtime.register_outputs(top, fields(json!({"pw": PASSWORD}))).unwrap();
    assert_eq!(program.wait(exported, |_| Answer::Done).unwrap_err().code(), Code::SecretInPlainText);
    assert_eq!(program.finish().unwrap_err().code(), Code::SecretInPlainText);
}

#[test]
fn it_may_be_sent_inside_a_secret_or_after_unsecret_or_if_it_is_short() {
    for (value, input, unsecret) in [
        (PASSWORD, Input::secret(PASSWORD.into()), false),
        (PASSWORD, PASSWORD.into(), true),
        ("elevenchars", "elevenchars".into(), false),
    ] {
        let program = after_reading(value);
        if unsecret {
            program.runtime.unsecret(&input).unwrap();
        }
        program.add(thing("a"), field("password", input), vec![]);
        program.finish().unwrap();
        assert_eq!(
            program.logs(),
            ["ferrule: at policy.py:3: the secret configuration value `shop:pw` is read as plain text; use \
              `require_secret` [secret-read-as-plain]"]
        );
    }
}
