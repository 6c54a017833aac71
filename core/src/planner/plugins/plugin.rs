//! One running plugin, and every call that is ever made to it.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use sha2::{Digest, Sha256};

use super::configuration::VERSION;
use super::io::Io;
use super::process::Process;
use super::stub::{DeafEngine, Stub};
use crate::grpc::{self, Channel};
use crate::monitor::Status;
use crate::planner::assets::HASH;
use crate::planner::wording::unasked::Unasked;
use crate::urn::Urn;
use crate::value::{Properties, Value};
use crate::wire::{self, proto};

const HANDSHAKE: &str = "/pulumirpc.ResourceProvider/Handshake";
const GET_PLUGIN_INFO: &str = "/pulumirpc.ResourceProvider/GetPluginInfo";
const CHECK_CONFIG: &str = "/pulumirpc.ResourceProvider/CheckConfig";
const DIFF_CONFIG: &str = "/pulumirpc.ResourceProvider/DiffConfig";
const CONFIGURE: &str = "/pulumirpc.ResourceProvider/Configure";
const CHECK: &str = "/pulumirpc.ResourceProvider/Check";
const DIFF: &str = "/pulumirpc.ResourceProvider/Diff";

/// A resource or a provider, before and after.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub urn: &'a str,
    pub id: &'a str,
    pub old_inputs: &'a Properties,
    pub old_outputs: &'a Properties,
    pub inputs: &'a Properties,
    pub ignore_changes: &'a [String],
}

/// What a plugin takes as it is. It gets anything else as the plain value.
#[derive(Clone, Copy, Default)]
struct Accepts {
    secrets: bool,
    resources: bool,
}

pub struct Plugin {
    /// None once it has hung or gone.
    process: Option<Process>,
    channel: Arc<Channel>,
    stub: Stub,
    accepts: Option<Accepts>,
    patience: Duration,
    io: Io,
}

impl Plugin {
    /// `folder` is the program's. `patience` is how long the start and each answer may take.
    pub fn start(program: &Path, folder: &Path, patience: Duration) -> Result<Self, Unasked> {
        let io = Io::start().ok_or(Unasked::Unstarted)?;
        let servers = io.run(async { Stub::start().ok().zip(grpc::serve(Arc::new(DeafEngine)).ok()) });
        let (stub, engine) = servers.flatten().ok_or(Unasked::Unstarted)?;
        let (process, port) =
            Process::start(program, folder, engine, stub.address).map_err(|_| Unasked::Unstarted)?;
        let port = port.recv_timeout(patience).map_err(|error| match error {
            RecvTimeoutError::Timeout => Unasked::Hung("its start", patience),
            RecvTimeoutError::Disconnected => Unasked::Unstarted,
        })?;
        let channel = Channel::new(&format!("127.0.0.1:{port}")).map_err(|_| Unasked::Unstarted)?;
        let mut plugin = Self { process: Some(process), channel, stub, accepts: None, patience, io };

        let home = program.parent().map(|folder| folder.to_string_lossy().into_owned());
        let request = proto::ProviderHandshakeRequest {
            engine_address: engine.to_string(),
            root_directory: home.clone(),
            program_directory: home,
            configure_with_urn: true,
            supports_views: true,
            supports_refresh_before_update: true,
            invoke_with_preview: true,
            sends_old_outputs_to_check: true,
        };
        let response: Option<proto::ProviderHandshakeResponse> = plugin.offer(HANDSHAKE, &request)?;
        plugin.accepts =
            response.map(|it| Accepts { secrets: it.accept_secrets, resources: it.accept_resources });
        Ok(plugin)
    }

    /// The version that it claims, or empty.
    pub fn version(&mut self) -> Result<String, Unasked> {
        Ok(self.offer::<proto::PluginInfo>(GET_PLUGIN_INFO, &())?.unwrap_or_default().version)
    }

    pub fn check_config(&mut self, question: Question<'_>) -> Result<Properties, Unasked> {
        let response = self.offer(CHECK_CONFIG, &question.to_check(Accepts::default()))?;
        response.map_or_else(|| Ok(question.inputs.clone()), |it| question.checked(CHECK_CONFIG, it))
    }

    pub fn diff_config(&mut self, question: Question<'_>) -> Result<proto::DiffResponse, Unasked> {
        Ok(self.offer(DIFF_CONFIG, &question.to_diff(Accepts::default()))?.unwrap_or_default())
    }

    pub fn configure(
        &mut self,
        package: &str,
        urn: &str,
        id: &str,
        inputs: &Properties,
    ) -> Result<(), Unasked> {
        let inputs = lowered(inputs, Accepts::default(), false);
        let variables = inputs.iter().filter(|(key, _)| *key != VERSION).map(|(key, value)| {
            (
                format!("{package}:config:{key}"),
                value.as_str().map_or_else(|| value.to_string(), str::to_owned),
            )
        });
        let (type_token, name) = type_and_name(urn);
        let request = proto::ConfigureRequest {
            variables: variables.collect(),
            args: Some(wire::encode(&inputs)),
            accept_secrets: true,
            accept_resources: true,
            sends_old_inputs: true,
            sends_old_inputs_to_delete: true,
            id: Some(id.to_owned()),
            urn: Some(urn.to_owned()),
            name: Some(name),
            r#type: Some(type_token),
        };
        let response: proto::ConfigureResponse = self.call(CONFIGURE, &request)?;
        let accepts = Accepts { secrets: response.accept_secrets, resources: response.accept_resources };
        self.accepts.get_or_insert(accepts);
        Ok(())
    }

    pub fn check(&mut self, question: Question<'_>) -> Result<Properties, Unasked> {
        let request = question.to_check(self.accepts.unwrap_or_default());
        question.checked(CHECK, self.call(CHECK, &request)?)
    }

    pub fn diff(&mut self, question: Question<'_>) -> Result<proto::DiffResponse, Unasked> {
        self.call(DIFF, &question.to_diff(self.accepts.unwrap_or_default()))
    }

    fn call<R: Message + Default>(
        &mut self,
        path: &'static str,
        request: &impl Message,
    ) -> Result<R, Unasked> {
        self.offer(path, request)?.ok_or(Unasked::Failed(method(path)))
    }

    /// None if the plugin doesn't have the method. The text of an error is dropped, since it may quote a secret.
    fn offer<R: Message + Default>(
        &mut self,
        path: &'static str,
        request: &impl Message,
    ) -> Result<Option<R>, Unasked> {
        self.process.as_ref().ok_or(Unasked::Stopped)?;
        let (method, request, patience) = (method(path), request.encode_to_vec(), self.patience);
        let answer =
            self.io.run(async { tokio::time::timeout(patience, self.channel.ask(path, &request)).await });
        let answer = match answer {
            Some(Ok(Ok(bytes))) => R::decode(bytes).map(Some).map_err(|_| Unasked::Failed(method)),
            Some(Ok(Err(Status::Unimplemented))) => Ok(None),
            Some(Ok(Err(Status::Refused(_) | Status::AlreadyReported(_)))) => Err(Unasked::Failed(method)),
            Some(Ok(Err(Status::Unavailable(_) | Status::Stopping(_)))) | None => {
                Err(Unasked::Crashed(method))
            }
            Some(Err(_)) => Err(Unasked::Hung(method, patience)),
        };
        if matches!(answer, Err(Unasked::Crashed(_) | Unasked::Hung(..))) {
            self.process = None;
        }
        if self.stub.was_called() { Err(Unasked::CalledOut(method)) } else { answer }
    }
}

fn method(path: &'static str) -> &'static str {
    path.rsplit('/').next().unwrap_or(path)
}

fn type_and_name(urn: &str) -> (String, String) {
    Urn::parse(urn).map(|urn| (urn.type_token().to_owned(), urn.name.to_owned())).unwrap_or_default()
}

impl Question<'_> {
    fn to_check(self, accepts: Accepts) -> proto::CheckRequest {
        let encode = |values| Some(wire::encode(&lowered(values, accepts, false)));
        let (r#type, name) = type_and_name(self.urn);
        proto::CheckRequest {
            urn: self.urn.to_owned(),
            olds: encode(self.old_inputs),
            news: encode(self.inputs),
            old_outputs: encode(self.old_outputs),
            random_seed: Bytes::copy_from_slice(&Sha256::digest(self.urn)),
            name,
            r#type,
        }
    }

    fn to_diff(self, accepts: Accepts) -> proto::DiffRequest {
        let encode = |values| Some(wire::encode(&lowered(values, accepts, true)));
        let (r#type, name) = type_and_name(self.urn);
        proto::DiffRequest {
            id: self.id.to_owned(),
            urn: self.urn.to_owned(),
            olds: encode(self.old_outputs),
            news: encode(self.inputs),
            old_inputs: encode(self.old_inputs),
            ignore_changes: self.ignore_changes.to_vec(),
            name,
            r#type,
        }
    }

    fn checked(self, path: &'static str, response: proto::CheckResponse) -> Result<Properties, Unasked> {
        if let Some(failure) = response.failures.first() {
            let key = failure.property.split(['.', '[']).next().filter(|key| self.inputs.contains_key(*key));
            return Err(Unasked::Rejected(method(path), key.map(str::to_owned)));
        }
        wire::decode(&response.inputs.unwrap_or_default()).map_err(|_| Unasked::Failed(method(path)))
    }
}

/// Values as the engine sends them. For a diff, an asset is only its hash.
fn lowered(values: &Properties, accepts: Accepts, is_diff: bool) -> Properties {
    values.iter().map(|(key, value)| (key.clone(), lower(value, accepts, is_diff))).collect()
}

fn lower(value: &Value, accepts: Accepts, is_diff: bool) -> Value {
    let hash = |fields: &Properties| fields.get(HASH).map(|it| (HASH.to_owned(), it.clone())).into_iter();
    let (inner, is_secret) = value.peel();
    let lowered = match inner {
        Value::List(items) => Value::List(items.iter().map(|item| lower(item, accepts, is_diff)).collect()),
        Value::Map(fields) => Value::Map(lowered(fields, accepts, is_diff)),
        Value::Asset(fields) if is_diff => Value::Asset(hash(fields).collect()),
        Value::Archive(fields) if is_diff => Value::Archive(hash(fields).collect()),
        Value::Resource(it) if !accepts.resources => it.id.clone().unwrap_or_else(|| it.urn.as_str().into()),
        value => value.clone(),
    };
    if is_secret && accepts.secrets { Value::secret(lowered) } else { lowered }
}
