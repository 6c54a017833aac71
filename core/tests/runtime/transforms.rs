use ferrule_core::Code;
use ferrule_core::dialect::Dialect;
use ferrule_core::grpc::Client;
use ferrule_core::input::{Fields, Input};
use ferrule_core::monitor::{self, Status};
use ferrule_core::runtime::{Answer, Callback, CallbackContext, Declaration, Event, ResourceKind};
use ferrule_core::wire::proto;
use prost::Message;
use serde_json::json;

use crate::harness::*;

const ROOT: &str = "urn:pulumi:dev::shop::pulumi:pulumi:Stack::shop-dev";

/// Calls a transform over gRPC, as the engine does for a typed resource that ignores `ignored`. The host's function
/// returns the options `returned`.
fn call(
    program: &Program,
    callback: &proto::Callback,
    name: &str,
    ignored: &[&str],
    returned: Fields,
) -> Result<proto::TransformResourceOptions, Status> {
    let ignore_changes = ignored.iter().map(|path| path.to_string()).collect();
    let request = proto::TransformRequest {
        r#type: "lab:index:Thing".into(),
        name: name.into(),
        custom: true,
        parent: ROOT.into(),
        options: Some(proto::TransformResourceOptions { ignore_changes, ..Default::default() }),
        ..Default::default()
    };
    let request = proto::CallbackInvokeRequest {
        token: callback.token.clone(),
        request: request.encode_to_vec().into(),
    };
    let target = callback.target.clone();
    let engine = std::thread::spawn(move || {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let answer = monitor::call(&Client::new(&target, &target).unwrap(), request).await?;
            Ok(proto::TransformResponse::decode(answer.response).unwrap().options.unwrap())
        })
    });
    while !engine.is_finished() {
        for event in program.runtime.drain() {
            let Event::Callback(ticket, callback) = event else { continue };
            let answer = match *callback {
                Callback::Types { .. } => Answer::Done,
                _ => Answer::Transformed { inputs: vec![], options: Some(returned.clone()) },
            };
            program
                .runtime
                .answer(ticket, answer, CallbackContext { schema: Some(&SERVICE), position: at(3) })
                .unwrap();
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    engine.join().unwrap()
}

/// Registers `declaration`, and returns the first transform of its request.
fn transform_of(program: &Program, declaration: Declaration, options: Fields) -> proto::Callback {
    let name = declaration.name.clone();
    let id = program.add(declaration, vec![], options);
    program.wait(program.runtime.register_outputs(id, vec![]).unwrap(), |_| Answer::Done).unwrap();
    program.request(&name).transforms.remove(0)
}

fn own_transform(program: &Program) -> proto::Callback {
    transform_of(program, thing("own"), fields(json!({"transforms": [0]})))
}

fn ignoring(paths: &[&str]) -> Fields {
    fields(json!({"ignore_changes": paths}))
}

#[test]
fn what_a_transform_adds_is_translated_and_checked_and_what_was_there_is_not() {
    let program = Program::new(Dialect::PYTHON);
    let returned = ignoring(&["authors_own.", "desired_count", "colour"]);
    let options = call(&program, &own_transform(&program), "own", &["authors_own."], returned).unwrap();
    assert_eq!(options.ignore_changes, ["authors_own.", "desiredCount", "colour"]);
    let [warning] = &program.logs()[..] else { panic!("{:?}", program.logs()) };
    assert!(warning.starts_with(
        "ferrule: resource \"own\" (lab:index:Thing): from the transform at policy.py:3, the path `colour` in ignore_changes"
    ));
}

#[test]
fn strict_mode_refuses_a_transforms_slip_and_fails_the_run() {
    let program = Program::strict(Dialect::PYTHON);
    let refusal =
        call(&program, &own_transform(&program), "other", &[], ignoring(&["desiredCuont"])).err().unwrap();
    assert!(refusal.to_string().contains("did you mean `desiredCount`?"), "{refusal}");
    assert_eq!(program.finish().unwrap_err().code(), Code::UnknownPath);
}

#[test]
fn a_transform_of_many_resources_may_add_a_path_that_only_some_have() {
    let program = Program::strict(Dialect::PYTHON);
    let options = call(&program, &own_transform(&program), "other", &[], ignoring(&["labels"])).unwrap();
    assert_eq!(options.ignore_changes, ["labels"]);
    program.finish().unwrap();
    let [notice] = &program.logs()[..] else { panic!("{:?}", program.logs()) };
    assert!(
        notice.contains("`labels` in ignore_changes, from the transform at policy.py:3, fits none"),
        "{notice}"
    );
}

#[test]
fn what_a_transform_cannot_change_is_said() {
    let program = Program::new(Dialect::PYTHON);
    let callback = own_transform(&program);
    let same = Input::Resource(program.runtime.adopt(ROOT).unwrap());
    call(&program, &callback, "own", &[], field("parent", same)).unwrap();
    assert_eq!(program.logs(), [""; 0]);
    let other = Input::Resource(program.add(group("group"), vec![], vec![]));
    let returned = [field("parent", other), fields(json!({"descendants": [{"type": "*"}]}))].concat();
    call(&program, &callback, "own", &[], returned).unwrap();
    let logs = program.logs();
    assert!(
        logs[0].contains("the option parent is changed") && logs[1].contains("the option descendants is set"),
        "{logs:?}"
    );
}

#[test]
fn a_transform_can_ignore_all_except() {
    let program = Program::new(Dialect::PYTHON);
    let returned = fields(json!({"ignore_all_except": ["desired_count"]}));
    let options = call(&program, &own_transform(&program), "own", &[], returned).unwrap();
    assert_eq!(options.ignore_changes, ["cluster", "tags"]);
}

fn remote(descendants: serde_json::Value) -> Declaration {
    Declaration { kind: ResourceKind::Remote, descendants: descendants.into(), ..group("remote") }
}

#[test]
fn the_children_of_a_remote_component_get_its_descendant_options() {
    let program = Program::new(Dialect::NODE);
    let rules = json!([{"type": "*:Thing", "replaceOnChanges": [".size"], "deleteBeforeReplace": true}]);
    let callback = transform_of(&program, remote(rules), vec![]);
    assert!(callback.target.starts_with("127.0.0.1:"));
    let options = call(&program, &callback, "child", &[], vec![]).unwrap();
    assert_eq!(
        (options.replace_on_changes, options.delete_before_replace),
        (vec!["size".to_owned()], Some(true))
    );
    let guessed = proto::Callback { token: "0-5-1".into(), ..callback };
    assert_eq!(
        call(&program, &guessed, "child", &[], vec![]).err(),
        Some(Status::Refused("no such callback".into()))
    );
}

#[test]
fn a_stacks_rule_is_translated_and_checked_for_a_remote_components_child() {
    let program = Program::new(Dialect::PYTHON);
    program.runtime.offer_types().unwrap();
    let rule = json!({"type": "lab:index:Thing", "ignore_changes": ["desired_count", "clutser"]});
    program.runtime.add_rule(rule.into(), at(9)).unwrap();
    let callback = transform_of(&program, remote(json!(null)), vec![]);
    let options = call(&program, &callback, "child", &["authors_own."], vec![]).unwrap();
    assert_eq!(options.ignore_changes, ["authors_own.", "desiredCount", "clutser"]);
    let [warning] = &program.logs()[..] else { panic!("{:?}", program.logs()) };
    assert!(
        warning.contains("from the rule for `lab:index:Thing` at policy.py:9, the path `clutser`"),
        "{warning}"
    );
}

#[test]
fn all_except_fails_closed_for_a_remote_child_without_types() {
    let program = Program::new(Dialect::PYTHON);
    let callback =
        transform_of(&program, remote(json!([{"type": "*", "ignore_all_except": ["tags"]}])), vec![]);
    let refusal = call(&program, &callback, "child", &[], vec![]).err().unwrap();
    assert!(refusal.to_string().contains("needs the resource's types"), "{refusal}");
}
