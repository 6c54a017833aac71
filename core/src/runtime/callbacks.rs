//! Answers the engine's calls of transforms, hooks and migrations, by asking the binding.

use std::sync::Arc;

use bytes::Bytes;
use prost::Message;
use tokio::sync::oneshot;

use super::endpoint::Role;
use super::events::{Answer, Callback, HookArgs, Json};
use super::guard;
use super::report::About;
use super::shared::Shared;
use super::transforms::{give_to_descendant, resource_of, transform, transform_invoke};
use super::views::View;
use crate::feature::{Feature, Features};
use crate::input::ResourceId;
use crate::monitor::{self, Monitor, Reply, Request, Response, Status};
use crate::options::CallbackId;
use crate::prior::PriorState;
use crate::wire::proto;
use crate::{Code, Error, Result};

impl Shared {
    /// Starts the server on loopback, the first time that it is needed.
    pub fn start_callback_server(self: &Arc<Self>) -> Result<()> {
        self.gateway.in_flight.disable_pauses();
        self.listen()
    }

    /// Under `ferrule:readState`, the callback through which the engine passes its view of the state. It comes before
    /// any resource but the root is registered, and not at all for a new stack.
    pub fn state_callback(self: &Arc<Self>, features: Features) -> Result<Option<proto::Callback>> {
        let is_real = !self.mocked && !self.gateway.monitor.is_offline();
        if !(is_real && features.has(Feature::StateMigrations) && self.lock().config.reads_state) {
            return Ok(None);
        }
        self.listen().map(|()| Some(self.endpoint.callback(Role::PriorState, 0)))
    }

    fn listen(self: &Arc<Self>) -> Result<()> {
        let started = self.endpoint.address.get_or_init(|| {
            if self.mocked {
                return Ok(String::new());
            }
            let address = crate::grpc::serve(Arc::new(Server(self.clone())));
            let failed =
                |error| Error::new(Code::Internal, format_args!("can't listen for callbacks: {error}"));
            address.map(|address| address.to_string()).map_err(failed)
        });
        started.clone().map(drop)
    }
}

struct Server(Arc<Shared>);

impl Monitor for Server {
    fn send(&self, request: Request) -> Reply {
        let Request::Callback(request) = request else { return monitor::ready(Err(Status::Unimplemented)) };
        let Some((role, number)) = self.0.endpoint.read_token(&request.token) else {
            return monitor::ready(Err(Status::Refused("no such callback".to_owned())));
        };
        let (shared, (sender, answer)) = (self.0.clone(), oneshot::channel());
        let task =
            async move { shared.gateway.widened(dispatch(&shared, role, number, request.request)).await };
        self.0.spawn(task, |_, response| drop(sender.send(response)));
        Box::pin(async move {
            let response =
                answer.await.map_err(|_| Status::Unavailable("the program has ended".to_owned()))?;
            let response = response.map_err(|error| Status::Refused(error.to_string()))?.into();
            Ok(Response::Callback(proto::CallbackInvokeResponse { response }))
        })
    }
}

async fn dispatch(shared: &Arc<Shared>, role: Role, number: u32, body: Bytes) -> Result<Vec<u8>> {
    fn read<M: Message + Default>(body: Bytes) -> Result<M> {
        M::decode(body).map_err(|error| Error::new(Code::InvalidValue, error))
    }
    let function = CallbackId(number);
    Ok(match role {
        Role::Transform => {
            let request: proto::TransformRequest = read(body)?;
            guarded(shared, &request, transform(shared, function, request.clone()).await?).await?
        }
        Role::InvokeTransform => transform_invoke(shared, function, read(body)?).await?.encode_to_vec(),
        Role::Hook => hook(shared, function, read(body)?).await?.encode_to_vec(),
        Role::ErrorHook => error_hook(shared, function, read(body)?).await?.encode_to_vec(),
        Role::Migration => migrate(shared, function, read(body)?).await?.encode_to_vec(),
        Role::Descendants => {
            let request: proto::TransformRequest = read(body)?;
            guarded(shared, &request, give_to_descendant(shared, ResourceId(number), request.clone()).await?)
                .await?
        }
        Role::PriorState => {
            let request: proto::StateMigrationRequest = read(body)?;
            let state = PriorState::parse(&request.old_state)?;
            shared.views.of_engine.get_or_init(|| View::new(state));
            proto::StateMigrationResponse::default().encode_to_vec()
        }
    })
}

async fn guarded(
    shared: &Shared,
    request: &proto::TransformRequest,
    mut response: proto::TransformResponse,
) -> Result<Vec<u8>> {
    guard::after_transform(shared, request, &mut response, About::new(&resource_of(request), None)).await?;
    Ok(response.encode_to_vec())
}

fn received(shared: &Shared, bytes: &Option<Bytes>) -> Result<Option<crate::value::Properties>> {
    bytes.is_some().then(|| shared.receive(bytes)).transpose()
}

/// The engine takes an empty message for success.
fn hook_error(error: &Error) -> String {
    Some(error.message()).filter(|message| !message.is_empty()).unwrap_or("the hook failed").to_owned()
}

async fn hook(
    shared: &Shared,
    function: CallbackId,
    request: proto::ResourceHookRequest,
) -> Result<proto::ResourceHookResponse> {
    let args = HookArgs {
        new_inputs: received(shared, &request.new_inputs)?,
        old_inputs: received(shared, &request.old_inputs)?,
        new_outputs: received(shared, &request.new_outputs)?,
        old_outputs: received(shared, &request.old_outputs)?,
        urn: request.urn,
        id: request.id,
        name: request.name,
        type_token: request.r#type,
        ..HookArgs::default()
    };
    let failure = shared.ask_binding(Callback::Hook(function, args)).await.err();
    Ok(proto::ResourceHookResponse { error: failure.as_ref().map(hook_error).unwrap_or_default() })
}

async fn error_hook(
    shared: &Shared,
    function: CallbackId,
    request: proto::ErrorHookRequest,
) -> Result<proto::ErrorHookResponse> {
    let args = HookArgs {
        new_inputs: received(shared, &request.new_inputs)?,
        old_inputs: received(shared, &request.old_inputs)?,
        new_outputs: None,
        old_outputs: received(shared, &request.old_outputs)?,
        urn: request.urn,
        id: request.id,
        name: request.name,
        type_token: request.r#type,
        failed_operation: request.failed_operation,
        errors: request.errors,
    };
    Ok(match shared.ask_binding(Callback::ErrorHook(function, args)).await {
        Ok(answer) => {
            proto::ErrorHookResponse { retry: matches!(answer, Answer::Retry(true)), error: String::new() }
        }
        Err(error) => proto::ErrorHookResponse { retry: false, error: hook_error(&error) },
    })
}

async fn migrate(
    shared: &Shared,
    function: CallbackId,
    request: proto::StateMigrationRequest,
) -> Result<proto::StateMigrationResponse> {
    let old_state = Json(String::from_utf8_lossy(&request.old_state).into_owned());
    Ok(match shared.ask_binding(Callback::Migration { function, urn: request.urn, old_state }).await? {
        Answer::Migrated { new_state, successors } => {
            proto::StateMigrationResponse { new_state: new_state.0.into(), successors }
        }
        _ => proto::StateMigrationResponse::default(),
    })
}
