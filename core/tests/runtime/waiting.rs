use std::time::Duration;

use ferrule_core::dialect::Dialect;
use ferrule_core::input::{Input, ResourceId};
use ferrule_core::runtime::{Backend, Declaration, Runtime, Settings, Wait};
use ferrule_core::{Code, Error};

use crate::harness::*;

fn limited(seconds: &str) -> Program {
    Program::with(Dialect::NODE, Engine::default(), |settings| {
        settings.config.insert("ferrule:waitLimit".into(), seconds.into());
    })
}

fn input_of(resource: ResourceId, on: &[ResourceId]) -> Wait {
    Wait { resource: Some(resource), what: "the input `v`".into(), on: on.to_vec() }
}

/// Looks as a host does, until the run fails or `enough` says so.
fn watch(program: &Program, waits: &[Wait], enough: impl Fn() -> bool) -> Option<Error> {
    program.runtime.end_turn();
    while !enough() {
        if let Err(error) = program.runtime.keep_waiting(0, || waits.to_vec()) {
            return Some(error);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    None
}

#[test]
fn a_cycle_through_the_host_fails_without_a_limit_and_names_its_own_members() {
    let program = limited("0");
    let outsider = program.runtime.declare(thing("outsider")).unwrap();
    let top = program.add(group("group"), vec![], vec![]);
    let child = program.add(under(top, thing("child")), vec![], field("dependsOn", Input::Resource(top)));
    let sibling = program.runtime.declare(under(top, thing("sibling"))).unwrap();
    let waits = [input_of(outsider, &[sibling]), input_of(sibling, &[child])];
    let error = watch(&program, &waits, || false).unwrap();
    assert_eq!(
        error.message().replace(" at /my shop/main.py:7", ""),
        "resource \"child\" (lab:index:Thing): it is in a circular dependency: the option dependsOn of \"child\" \
         names its own parent, resource \"group\" (lab:index:Group), and so waits for resource \"sibling\" \
         (lab:index:Thing) under it; the input `v` of \"sibling\" waits for resource \"child\" (lab:index:Thing). \
         Remove one of these links [deadlock]"
    );
    assert_eq!(program.finish().unwrap_err(), error);
}

#[test]
fn without_proof_the_run_says_what_it_waits_for_and_can_still_succeed() {
    let program = limited("0");
    let slow = program.runtime.declare(thing("slow")).unwrap();
    let behind = program.runtime.declare(thing("behind")).unwrap();
    let waits = [input_of(behind, &[slow]), input_of(slow, &[])];
    assert_eq!(watch(&program, &waits, || !program.logs().is_empty()), None);
    [slow, behind].into_iter().for_each(|id| program.send(id, vec![], vec![]));
    program.finish().unwrap();
    assert_eq!(
        program.logs(),
        [
            "ferrule: still waiting, without a limit (ferrule:waitLimit): resource \"slow\" (lab:index:Thing) at \
          /my shop/main.py:7 waits for the input `v` [still-waiting]"
        ]
    );
}

#[test]
fn at_the_limit_the_run_gives_up() {
    let program = limited(" 0.1 ");
    let slow = program.runtime.declare(thing("slow")).unwrap();
    let error = watch(&program, &[input_of(slow, &[])], || false).unwrap();
    assert!(
        error.message().starts_with("gave up after 0.1 s without progress: resource \"slow\""),
        "{error}"
    );
    assert_eq!(program.finish().unwrap_err().code(), Code::WaitLimit);
}

#[test]
fn waiting_for_the_children_of_a_component_that_waits_for_us_is_no_cycle() {
    let program = limited("0.1");
    let top = program.runtime.declare(Declaration { initializing: true, ..group("top") }).unwrap();
    let other = program.add(thing("other"), vec![], field("dependsOn", Input::Resource(top)));
    program.send(top, vec![], field("dependsOn", Input::Resource(other)));
    let error = watch(&program, &[], || false).unwrap();
    assert!(
        error.message().starts_with("gave up") && error.message().contains("its initialization"),
        "{error}"
    );
}

#[test]
fn a_host_with_proof_fails_the_run_at_the_bottom_of_the_waits() {
    let program = Program::new(Dialect::NODE);
    let [behind, stuck] = ["behind", "stuck"].map(|name| program.runtime.declare(thing(name)).unwrap());
    let error = program.runtime.stuck(&[input_of(behind, &[stuck]), input_of(stuck, &[])]);
    assert!(error.message().starts_with("resource \"stuck\""), "{error}");
    assert!(error.message().contains("the input `v` never settled"), "{error}");
    assert_eq!(program.finish().unwrap_err(), error);
}

#[test]
fn a_limit_that_is_no_number_of_seconds_is_refused() {
    for text in ["soon", "-1", "NaN", "1e99", ""] {
        let mut settings = Settings::new(Dialect::NODE, "shop", "dev");
        settings.config.insert("ferrule:waitLimit".into(), text.into());
        let error = Runtime::start(settings, Backend::Mocks, || {}).err().unwrap();
        assert!(error.message().contains("ferrule:waitLimit must be a number of seconds"));
    }
}
