use std::net::TcpListener;

use ferrule_core::Code;
use ferrule_core::dialect::Dialect;
use ferrule_core::feature::Feature;
use ferrule_core::input::{Input, Refusal, ResourceId};
use ferrule_core::monitor::Request;
use ferrule_core::options::{CallbackId, Kind, ResourceOptions, SPECS};
use ferrule_core::runtime::{Backend, Settings, StackCallback};
use serde_json::json;

use crate::harness::*;

fn lacking(feature: Feature) -> Program {
    Program::with(Dialect::NODE, Engine { lacks: vec![feature], ..Engine::default() }, |_| {})
}

/// Runs a resource that goes wrong, with a child, a dependent and a bystander. Says which of those were sent.
fn around(name: &str) -> (Program, [bool; 3]) {
    let program = Program::new(Dialect::NODE);
    let broken = program.add(thing(name), fields(json!({"v": 1})), vec![]);
    program.add(under(broken, thing("child")), vec![], vec![]);
    program.add(thing("dependent"), vec![], field("dependsOn", Input::Resource(broken)));
    program.add(thing("bystander"), vec![], vec![]);
    let error = program.finish().unwrap_err();
    assert!(
        error.message().starts_with(&format!("resource \"{name}\" (lab:index:Thing) at /my shop/main.py:7"))
    );
    assert!(!program.engine.seen.lock().unwrap().contains(&Request::SignalAndWaitForShutdown(())));
    let sent = ["child", "dependent", "bystander"].map(|name| program.find(name).is_some());
    (program, sent)
}

#[test]
fn a_refusal_takes_exactly_its_dependents_and_the_shutdown_signal() {
    assert_eq!(around("refused").1, [false, false, true]);
}

#[test]
fn a_step_that_the_engine_failed_has_unknown_outputs_and_still_fails_the_run() {
    let (program, sent) = around("skipped");
    assert_eq!(sent, [true, true, true]);
    assert_eq!(names(&program.request("dependent").dependencies), ["skipped"]);
    let output = program.runtime.output(ResourceId(1), "v").unwrap();
    assert_eq!((output.known, output.value), (false, None));
}

#[test]
fn a_secret_in_any_option_that_travels_in_the_clear_is_an_error_naming_the_option() {
    let secret = || Input::secret("hunter2".into());
    let inside = |key| Input::Map(field(key, secret()));
    let aliases = ["name", "type", "stack", "project", "parent"].map(|part| ("aliases", inside(part)));
    let whole = SPECS.iter().filter(|spec| !matches!(spec.kind, Kind::Value | Kind::Transformations));
    let others = [
        ("aliases", Input::List(vec![output(Some(secret()), &[])])),
        ("aliases", Input::secret(Input::List(vec!["hunter2".into()]))),
        ("ignoreChanges", Input::List(vec![secret()])),
        ("customTimeouts", inside("create")),
        ("envVarMappings", inside("A")),
        ("hooks", inside("beforeCreate")),
        ("descendants", inside("type")),
    ];
    for (option, value) in whole.map(|spec| (spec.camel, secret())).chain(aliases).chain(others) {
        let error = ResourceOptions::parse(field(option, value), &Dialect::NODE).unwrap_err();
        assert!(error.message().starts_with(&format!("the option {option} ")), "{error}");
        assert!(!error.message().contains("hunter2"));
    }
}

#[test]
fn status_zero_needs_a_finish_that_succeeded_and_no_signal() {
    let program = Program::new(Dialect::NODE);
    let early_exit_error =
        |open| program.runtime.early_exit_error("with exit", open).map(|error| error.to_string());
    let late = program.runtime.declare(thing("late")).unwrap();
    assert!(
        early_exit_error(None).unwrap().starts_with("the program ended with exit before resource \"late\"")
    );
    program.send(late, vec![], vec![]);
    assert!(early_exit_error(None).is_some());
    program.finish().unwrap();
    assert_eq!(early_exit_error(None), None);
    assert!(early_exit_error(Some("an apply")).unwrap().contains("before an apply was done"));

    let program = Program::new(Dialect::NODE);
    program.runtime.interrupt("SIGTERM");
    assert!(program.finish().unwrap_err().message().contains("interrupted by SIGTERM"));
}

#[test]
fn a_resource_that_is_never_registered_fails_the_run_by_name() {
    let program = Program::new(Dialect::NODE);
    let waiting = program.runtime.declare(thing("waiting")).unwrap();
    let stuck = program.runtime.declare(thing("stuck")).unwrap();
    program.send(waiting, vec![], field("dependsOn", Input::Resource(stuck)));
    let error = program.finish().unwrap_err();
    assert_eq!(error.code(), Code::Deadlock);
    assert!(error.message().starts_with("resource \"stuck\""), "{error}");
}

#[test]
fn a_cycle_is_named_rather_than_waited_for() {
    let program = Program::new(Dialect::NODE);
    let top = program.add(group("top"), vec![], vec![]);
    for name in ["left", "right"] {
        program.add(under(top, thing(name)), vec![], field("dependsOn", Input::Resource(top)));
    }
    let error = program.finish().unwrap_err();
    assert!(
        ["circular", "\"left\"", "\"right\""].iter().all(|part| error.message().contains(part)),
        "{error}"
    );
}

#[test]
fn an_option_that_the_engine_lacks_is_an_error_naming_it() {
    let program = lacking(Feature::ReplacementTrigger);
    program.add(thing("a"), vec![], fields(json!({"replacementTrigger": 1})));
    assert!(
        program.finish().unwrap_err().message().contains("does not support the option replacementTrigger")
    );
    assert!(program.find("a").is_none());
}

#[test]
fn a_secret_is_never_sent_in_the_clear() {
    let program = lacking(Feature::Secrets);
    program.add(thing("a"), field("key", Input::secret("k".into())), vec![]);
    assert_eq!(program.finish().unwrap_err().code(), Code::Unsupported);
    assert!(program.find("a").is_none());
}

#[test]
fn nothing_is_sent_without_the_stack_transform_that_should_apply() {
    let program = lacking(Feature::Transforms);
    program.runtime.register_callback(StackCallback::Transform, CallbackId(0)).unwrap();
    program.add(thing("a"), vec![], vec![]);
    assert!(program.finish().is_err());
    assert!(program.find("a").is_none());
}

#[test]
fn a_refusal_names_the_property_but_no_key_inside_a_secret() {
    let program = Program::new(Dialect::PYTHON);
    let secret =
        Input::secret(Input::Map(field("hidden", Input::Refused(Refusal::Unsupported("set".into())))));
    program.add(thing("a"), field("logins", Input::List(vec![secret])), vec![]);
    let error = program.finish().unwrap_err();
    assert!(error.message().ends_with(
        "a value in the secret property `logins[0]`: unexpected input of type set [invalid-value]"
    ));
}

#[test]
fn an_engine_that_hangs_up_fails_the_run() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let backend =
        Backend::Engine { monitor: listener.local_addr().unwrap().to_string(), engine: String::new() };
    std::thread::spawn(move || listener.incoming().take(8).for_each(drop));
    let program = Program::on(Settings::new(Dialect::NODE, "shop", "dev"), backend, Default::default());
    assert_eq!(program.finish().unwrap_err().code(), Code::EngineUnavailable);
}

#[test]
fn nothing_can_be_declared_once_the_engine_was_told_that_all_is_done() {
    let program = Program::new(Dialect::NODE);
    program.finish().unwrap();
    assert!(program.runtime.declare(thing("late")).is_err());
    assert!(program.runtime.failure().is_some());
}
