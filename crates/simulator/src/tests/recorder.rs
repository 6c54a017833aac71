use prost::Message;
use serde_json::json;

use crate::Recorder;
use ferrule_core::grpc;
use ferrule_core::monitor::call;
use ferrule_core::monitor::{Monitor, Reply, Request, Response, Status, ready};
use ferrule_core::value::Properties;
use ferrule_core::value::Value;
use ferrule_core::wire::proto;
use ferrule_core::wire::proto::RegisterResourceRequest;
use ferrule_core::wire::proto::register_resource_request::PropertyDependencies;
use ferrule_core::wire::{decode, encode};
use ferrule_plan::Target;
use std::sync::Arc;

fn recorder(mocks: serde_json::Value) -> Recorder {
    Recorder::new(Target::default(), serde_json::from_value(mocks).unwrap())
}

fn thing(name: &str, parent: &str) -> RegisterResourceRequest {
    let object = Some(encode(&Properties::from([("password".into(), Value::secret("hunter2".into()))])));
    let (r#type, name, parent) = ("lab:index:Thing".into(), name.into(), parent.into());
    RegisterResourceRequest { r#type, name, parent, custom: true, object, ..Default::default() }
}

async fn invoke(recorder: &Recorder, token: &str, args: Properties) -> Result<Option<Value>, Status> {
    let request =
        proto::ResourceInvokeRequest { tok: token.into(), args: Some(encode(&args)), ..Default::default() };
    Ok(call(recorder, request).await?.r#return.map(|bytes| Value::Map(decode(&bytes).unwrap())))
}

/// A program whose transforms add their token to `ignoreChanges`.
struct Program;

impl Monitor for Program {
    fn send(&self, request: Request) -> Reply {
        let Request::Callback(call) = request else { return ready(Err(Status::Unimplemented)) };
        if call.token == "throws" {
            return ready(Err(Status::Refused("it threw".into())));
        }
        let proto::TransformRequest { properties, mut options, .. } = Message::decode(call.request).unwrap();
        options.as_mut().unwrap().ignore_changes.push(call.token);
        let response = proto::TransformResponse { properties, options }.encode_to_vec().into();
        ready(Ok(Response::Callback(proto::CallbackInvokeResponse { response })))
    }
}

#[tokio::test]
async fn transforms_run_from_the_resource_outwards_and_keep_dependencies() {
    let target = grpc::serve(Arc::new(Program)).unwrap().to_string();
    let callback = |token: &str| proto::Callback { target: target.clone(), token: token.into() };
    let recorder = recorder(json!({}));
    recorder.send(Request::RegisterStackTransform(callback("stack"))).await.unwrap();
    let parent = RegisterResourceRequest {
        transforms: vec![callback("parent")],
        protect: Some(true),
        ..thing("a", "")
    };
    let parent = call(&recorder, parent).await.unwrap().urn;
    let mut child = RegisterResourceRequest { transforms: vec![callback("own")], ..thing("b", &parent) };
    child
        .property_dependencies
        .insert("password".into(), PropertyDependencies { urns: vec![parent.clone()] });
    call(&recorder, child).await.unwrap();

    let json = recorder.records()[1].to_json();
    assert_eq!(json["options"], json!({"ignoreChanges": ["own", "parent", "stack"], "protect": true}));
    assert_eq!(json["inputs"], json!({"password": "[secret]"}));
    assert_eq!(json["propertyDependencies"], json!({"password": [parent]}));

    let broken = RegisterResourceRequest { transforms: vec![callback("throws")], ..thing("c", "") };
    assert_eq!(
        call(&recorder, broken).await.err(),
        Some(Status::Refused("a transform failed: it threw".into()))
    );
}

#[tokio::test]
async fn a_repeated_urn_and_a_missing_parent_are_errors() {
    let recorder = recorder(json!({}));
    call(&recorder, thing("a", "")).await.unwrap();
    assert!(call(&recorder, thing("a", "")).await.is_err());
    assert!(call(&recorder, thing("b", "urn:pulumi:dev::project::a:b:C::gone")).await.is_err());
    let errors = recorder.report().errors;
    assert!(
        errors[0].starts_with("duplicate resource URN") && errors[1].contains("never registered"),
        "{errors:?}"
    );
}

#[tokio::test]
async fn a_resource_is_fetched_with_its_mocked_and_secret_outputs() {
    let recorder = recorder(json!({"outputs": {"a": {"arn": "{name}/{id}", "key": "k"}}}));
    let request = RegisterResourceRequest { additional_secret_outputs: vec!["key".into()], ..thing("a", "") };
    let urn = call(&recorder, request).await.unwrap().urn;
    let fetch = |urn: String| {
        invoke(&recorder, "pulumi:pulumi:getResource", Properties::from([("urn".into(), urn.into())]))
    };
    let fetched = json!(fetch(urn).await.unwrap());
    assert_eq!(fetched["state"], json!({"arn": "a/a-1", "key": "[secret]", "password": "[secret]"}));
    assert!(fetch("other".into()).await.is_err());
}

#[tokio::test]
async fn only_a_mocked_invoke_has_a_result() {
    let recorder = recorder(json!({"invokes": {"lab:index:zone": {"name": "north"}}}));
    assert_eq!(
        json!(invoke(&recorder, "lab:index:zone", Properties::new()).await.unwrap()),
        json!({"name": "north"})
    );
    for _ in 0..2 {
        assert_eq!(invoke(&recorder, "lab:index:image", Properties::new()).await, Ok(None));
    }
    let report = recorder.report();
    assert_eq!(
        (report.warnings.len(), Vec::from_iter(report.unmocked)),
        (1, vec!["lab:index:image".to_owned()])
    );
}
