use ferrule_core::dialect::Dialect;
use ferrule_core::input::Input;
use ferrule_core::runtime::{Declaration, ResourceKind};
use ferrule_core::value::Value;

use crate::harness::*;

#[test]
fn every_property_lists_its_own_sources() {
    let program = Program::new(Dialect::PYTHON);
    let [a, b] = ["a", "b"].map(|name| program.add(thing(name), vec![], vec![]));
    let inputs = [field("link", output(Some("x".into()), &[a])), field("plain", "y".into())].concat();
    program.add(thing("c"), inputs, field("depends_on", Input::Resource(b)));
    program.finish().unwrap();
    let request = program.request("c");
    assert_eq!(names(&request.dependencies), ["a", "b"]);
    assert_eq!(names(&request.property_dependencies["link"].urns), ["a"]);
    assert!(request.property_dependencies["plain"].urns.is_empty());
}

#[test]
fn a_component_stands_for_the_children_that_it_has_when_the_turn_ends() {
    let program = Program::new(Dialect::PYTHON);
    let top = program.add(group("top"), vec![], vec![]);
    program.add(thing("user"), vec![], field("depends_on", Input::Resource(top)));
    let child = program.add(
        under(program.add(under(top, group("inner")), vec![], vec![]), thing("child")),
        vec![],
        vec![],
    );
    program.add(under(child, thing("grandchild")), vec![], vec![]);
    program.finish().unwrap();
    assert_eq!(names(&program.request("user").dependencies), ["child"]);
}

#[test]
fn in_python_a_child_from_a_later_turn_may_depend_on_the_components_dependent() {
    let program = Program::new(Dialect::PYTHON);
    let top = program.add(group("top"), vec![], vec![]);
    let user = program.runtime.declare(thing("user")).unwrap();
    program.runtime.end_turn();
    program.add(under(top, thing("late")), vec![], field("depends_on", Input::Resource(user)));
    program.send(user, vec![], field("depends_on", Input::Resource(top)));
    program.finish().unwrap();
    assert!(program.request("user").dependencies.is_empty());
}

#[test]
fn dependents_wait_for_a_component_that_is_still_initializing() {
    let program = Program::new(Dialect::NODE);
    let top = program.add(Declaration { initializing: true, ..group("top") }, vec![], vec![]);
    program.add(thing("user"), vec![], field("dependsOn", Input::Resource(top)));
    program.runtime.end_turn();
    program.add(under(top, thing("child")), vec![], field("dependsOn", Input::Resource(top)));
    program.runtime.initialized(top).unwrap();
    program.finish().unwrap();
    assert_eq!(names(&program.request("user").dependencies), ["child"]);
}

#[test]
fn a_remote_component_gets_whole_outputs_and_no_dependency_on_references() {
    let program = Program::new(Dialect::NODE);
    let [a, b] = ["a", "b"].map(|name| program.add(thing(name), vec![], vec![]));
    let inputs = [field("link", output(None, &[a])), field("peer", Input::Resource(b))].concat();
    program.add(Declaration { kind: ResourceKind::Remote, ..group("remote") }, inputs, vec![]);
    program.finish().unwrap();
    assert_eq!(names(&program.request("remote").dependencies), ["a"]);
    let Value::Map(sent) = program.inputs("remote") else { panic!("not a map") };
    assert!(
        matches!(&sent["link"], Value::Output(link) if link.value.is_none() && names(&link.dependencies) == ["a"])
    );
}

#[test]
fn only_node_depends_on_what_it_is_replaced_with() {
    for (dialect, option, expected) in
        [(Dialect::NODE, "replaceWith", 1), (Dialect::PYTHON, "replace_with", 0)]
    {
        let program = Program::new(dialect);
        let a = program.add(thing("a"), vec![], vec![]);
        program.add(thing("b"), vec![], field(option, Input::List(vec![Input::Resource(a)])));
        program.finish().unwrap();
        let request = program.request("b");
        assert_eq!((names(&request.replace_with), request.dependencies.len()), (vec!["a"], expected));
    }
}
