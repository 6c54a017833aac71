use ferrule_core::ErrorKind;
use ferrule_core::dialect::Dialect;
use ferrule_core::input::{Input, Loss};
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
          nothing: the resource has no `tgas`; did you mean `tags`?"
        ],
    );
}

#[test]
fn strict_mode_stops_every_such_resource_before_it_is_sent() {
    let program = Program::with(Dialect::PYTHON, Engine::default(), |settings| {
        settings.config.insert("ferrule:strict".into(), "True".into());
    });
    ["a", "b"].into_iter().for_each(|name| add_with_typo(&program, name));
    assert_eq!(program.finish().unwrap_err().kind(), ErrorKind::Strict);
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
fn a_damaged_value_is_sent_with_a_warning_that_has_its_path() {
    let program = Program::new(Dialect::NODE);
    let date = Input::Lossy(Loss::Date, Box::new(Input::Map(vec![])));
    program.add(thing("a"), field("spec", Input::Map(field("until", date))), vec![]);
    program.finish().unwrap();
    assert_eq!(program.inputs("a"), json!({"spec": {"until": {}}}).into());
    assert!(program.logs()[0].contains("property `spec.until` is a Date"));
}
