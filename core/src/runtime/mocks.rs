//! A monitor that answers from the program's mocks.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use bytes::Bytes;

use super::endpoint::Role;
use super::events::{Answer, Callback, Event, InvokeArgs, ResourceArgs};
use super::requests::GET_RESOURCE;
use super::shared::Shared;
use super::transforms::described;
use crate::feature::Feature;
use crate::monitor::{self, Monitor, Reply, Request, Response, Status};
use crate::options::CallbackId;
use crate::urn::{STACK_TYPE, Urn};
use crate::value::{Properties, Value};
use crate::wire::{self, proto};
use crate::{Code, Error, Result};

/// Each mocked resource's id and outputs, by URN.
type Known = HashMap<String, (String, Bytes)>;

/// What a mocked function returns, and the arguments that it rejects.
type Returned = (Option<Bytes>, Vec<proto::CheckFailure>);

pub(super) struct Mocks {
    shared: Weak<Shared>,
    known: Arc<Mutex<Known>>,
}

impl Mocks {
    pub fn new(shared: Weak<Shared>) -> Self {
        Self { shared, known: Arc::default() }
    }
}

impl Monitor for Mocks {
    fn send(&self, request: Request) -> Reply {
        let Some(shared) = self.shared.upgrade() else { return monitor::ready(Err(Status::Unimplemented)) };
        let run = Run { shared, known: self.known.clone() };
        Box::pin(async move { run.answer(request).await.map_err(|error| Status::Refused(error.to_string())) })
    }
}

struct Run {
    shared: Arc<Shared>,
    known: Arc<Mutex<Known>>,
}

impl Run {
    fn known(&self) -> std::sync::MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn answer(self, request: Request) -> Result<Response> {
        Ok(match request {
            // Mocks expect plain values, as under the official SDKs.
            Request::GetDeploymentInfo(()) => {
                let features =
                    Feature::all().filter(|f| !matches!(f, Feature::OutputValues | Feature::InvokeDependsOn));
                Response::GetDeploymentInfo(proto::DeploymentInfo {
                    supported_features: features.map(|f| f as i32).collect(),
                })
            }
            Request::RegisterResource(request) => self.register(request).await?,
            Request::ReadResource(request) => self.read(request).await?,
            Request::ExistsResource(request) => {
                let is_it = |(urn, (id, _)): (&String, &(String, Bytes))| {
                    *id == request.id && Urn::parse(urn).is_some_and(|urn| urn.type_token() == request.r#type)
                };
                let exists = self.known().iter().any(is_it);
                Response::ExistsResource(proto::ExistsResourceResponse { exists, unknown: false })
            }
            Request::Invoke(request) => {
                let (r#return, failures) = match request.tok.as_str() {
                    GET_RESOURCE => (Some(self.fetch(&request.args)?), Vec::new()),
                    _ => self.call(request.tok, &request.args, &request.provider).await?,
                };
                Response::Invoke(proto::ResourceInvokeResponse { r#return, failures, unknown: false })
            }
            Request::Call(request) => {
                let (r#return, failures) = self.call(request.tok, &request.args, &request.provider).await?;
                Response::Call(proto::CallResponse { r#return, failures, ..Default::default() })
            }
            Request::RegisterPackage(_) => {
                Response::RegisterPackage(proto::RegisterPackageResponse { r#ref: "mock-uuid".to_owned() })
            }
            Request::Log(log) => {
                self.shared.lock().work.emit(Event::Log(log.severity(), log.message));
                Response::Log(())
            }
            other => other.empty_response(),
        })
    }

    /// Existing tests assert on the URNs of the official mocks, which hold just the parent's own type.
    fn urn(&self, parent: &str, type_token: &str, name: &str) -> String {
        let prefix = Urn::parse(parent).map(|parent| format!("{}$", parent.type_token())).unwrap_or_default();
        let settings = &self.shared.settings;
        crate::urn::create(&settings.stack, &settings.project, "", &format!("{prefix}{type_token}"), name)
    }

    async fn mock(&self, urn: &str, args: ResourceArgs) -> Result<(String, Option<Bytes>)> {
        let (id, state) = match self.shared.ask_binding(Callback::MockResource(args)).await? {
            Answer::Mocked { id, state } => (id, state),
            _ => Default::default(),
        };
        let state = self.shared.encode_answer(state).await?;
        self.known().insert(urn.to_owned(), (id.clone(), state.clone()));
        Ok((id, Some(state)))
    }

    async fn register(&self, request: proto::RegisterResourceRequest) -> Result<Response> {
        let urn = self.urn(&request.parent, &request.r#type, &request.name);
        let mut response = proto::RegisterResourceResponse { urn, ..Default::default() };
        if request.r#type != STACK_TYPE {
            let tokens =
                request.transforms.iter().filter_map(|it| self.shared.endpoint.read_token(&it.token));
            let parent = described([("parent", &request.parent)]);
            let args = ResourceArgs {
                inputs: self.shared.receive(&request.object)?,
                options: [parent, wire::describe_options(&wire::options_of(&request))].concat(),
                transforms: tokens.filter(|it| it.0 == Role::Transform).map(|it| CallbackId(it.1)).collect(),
                type_token: request.r#type,
                name: request.name,
                custom: request.custom,
            };
            (response.id, response.object) = self.mock(&response.urn, args).await?;
        }
        Ok(Response::RegisterResource(response))
    }

    async fn read(&self, request: proto::ReadResourceRequest) -> Result<Response> {
        let urn = self.urn(&request.parent, &request.r#type, &request.name);
        let options = [("parent", &*request.parent), ("provider", &request.provider), ("id", &request.id)];
        let args = ResourceArgs {
            inputs: self.shared.receive(&request.properties)?,
            options: described(options),
            type_token: request.r#type,
            name: request.name,
            custom: true,
            transforms: Vec::new(),
        };
        let (_, properties) = self.mock(&urn, args).await?;
        Ok(Response::ReadResource(proto::ReadResourceResponse { urn, properties, ..Default::default() }))
    }

    fn fetch(&self, args: &Option<Bytes>) -> Result<Bytes> {
        let urn = self.shared.receive(args)?.remove("urn").and_then(Value::into_string).unwrap_or_default();
        let found = self.known().get(&urn).cloned();
        let (id, state) =
            found.ok_or_else(|| Error::new(Code::EngineError, format_args!("unknown resource {urn}")))?;
        let fields = [("urn", urn.into()), ("id", id.into()), ("state", Value::Map(wire::decode(&state)?))];
        Ok(wire::encode(&Properties::from(fields.map(|(name, value)| (name.to_owned(), value)))))
    }

    async fn call(&self, token: String, args: &Option<Bytes>, provider: &str) -> Result<Returned> {
        let (args, options) = (self.shared.receive(args)?, described([("provider", provider)]));
        let callback = Callback::MockCall(InvokeArgs { token, args, options });
        let (values, failures) = match self.shared.ask_binding(callback).await? {
            Answer::Returned { values, failures } => (values, failures),
            _ => Default::default(),
        };
        let failures =
            failures.into_iter().map(|(property, reason)| proto::CheckFailure { property, reason });
        Ok((Some(self.shared.encode_answer(values).await?), failures.collect()))
    }
}
