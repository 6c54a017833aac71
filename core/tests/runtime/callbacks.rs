use ferrule_core::dialect::Dialect;
use ferrule_core::monitor::Request;
use ferrule_core::options::CallbackId;
use ferrule_core::runtime::{Answer, Backend, Callback, Settings, StackCallback};
use ferrule_core::value::Value;
use serde_json::json;

use crate::harness::*;

fn mocked() -> Program {
    Program::on(Settings::new(Dialect::PYTHON, "shop", "dev"), Backend::Mocks, Default::default())
}

#[test]
fn mocks_see_resolved_options_and_inputs_stand_in_for_missing_outputs() {
    let program = mocked();
    let options = fields(json!({"ignore_changes": ".size", "delete_before_replace": false}));
    let id = program.add(thing("a"), fields(json!({"size": 1})), options);
    let mut seen = Vec::new();
    let mock = |callback| {
        let Callback::MockResource(args) = callback else { panic!("not a resource") };
        seen.extend(args.options.into_iter().map(|(spec, value)| format!("{}={value}", spec.snake)).skip(1));
        Answer::Mocked { id: "a-1".into(), state: vec![] }
    };
    program.wait(program.runtime.finish().unwrap(), mock).unwrap();
    assert_eq!(seen, ["ignore_changes=[\"size\"]", "delete_before_replace=false"]);
    assert_eq!(program.runtime.output(id, "size").unwrap().value, Some(Value::Number(1.0)));
}

#[test]
fn catching_up_stops_at_the_first_question_for_the_host() {
    let program = mocked();
    program.add(thing("a"), vec![], vec![]);
    program.runtime.catch_up();
    let events = program.runtime.drain();
    assert!(events.iter().any(|event| matches!(event, ferrule_core::runtime::Event::Callback(..))));
}

#[test]
fn a_mocks_failure_belongs_to_one_test() {
    let program = mocked();
    program.add(thing("a"), vec![], vec![]);
    let error =
        program.wait(program.runtime.finish().unwrap(), |_| Answer::Failed("boom".into())).unwrap_err();
    assert!(error.message().ends_with("boom"));
    program.add(thing("b"), vec![], vec![]);
    program.finish().unwrap();
}

#[test]
fn a_stack_transform_comes_after_the_stack_and_before_the_rest() {
    let program = Program::new(Dialect::NODE);
    program.runtime.register_callback(StackCallback::Transform, CallbackId(0)).unwrap();
    program.add(thing("later"), Vec::new(), Vec::new());
    program.finish().unwrap();
    let seen = program.engine.seen.lock().unwrap();
    let order = seen.iter().filter_map(|request| match request {
        Request::RegisterResource(request) => Some(if request.custom { "resource" } else { "stack" }),
        Request::RegisterStackTransform(_) => Some("transform"),
        _ => None,
    });
    assert_eq!(Vec::from_iter(order), ["stack", "transform", "resource"]);
}
