//! One running plugin, and every call that is ever made to it.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use ferrule_core::grpc::{self, Channel};
use ferrule_core::monitor::Status;
use ferrule_core::value::{Properties, Value};
use ferrule_core::wire::{self, proto};
use prost::Message;

use super::error::{PluginError, Result};
use super::io::Io;
use super::process::Process;
use super::question::{Accepts, Question, VERSION, as_sent, method, type_and_name};
use super::stub::{SilentEngine, Stub};
use super::table;

const HANDSHAKE: &str = "/pulumirpc.ResourceProvider/Handshake";
const GET_PLUGIN_INFO: &str = "/pulumirpc.ResourceProvider/GetPluginInfo";
const CHECK_CONFIG: &str = "/pulumirpc.ResourceProvider/CheckConfig";
const DIFF_CONFIG: &str = "/pulumirpc.ResourceProvider/DiffConfig";
const CONFIGURE: &str = "/pulumirpc.ResourceProvider/Configure";
const CHECK: &str = "/pulumirpc.ResourceProvider/Check";
const DIFF: &str = "/pulumirpc.ResourceProvider/Diff";

pub struct Plugin {
    /// None once the plugin has hung or crashed.
    process: Option<Process>,
    channel: Arc<Channel>,
    stub: Stub,
    accepts: Option<Accepts>,
    timeout: Duration,
    io: Io,
}

impl Plugin {
    /// Starts a plugin in the program's `folder`. `timeout` limits the start and each call.
    pub fn start(program: &Path, folder: &Path, timeout: Duration) -> Result<Self> {
        let io = Io::start().ok_or(PluginError::Unstarted)?;
        let servers = io.run(async { Stub::start().ok().zip(grpc::serve(Arc::new(SilentEngine)).ok()) });
        let (stub, engine) = servers.flatten().ok_or(PluginError::Unstarted)?;
        let (process, port) = Process::start(program, folder, engine, table::environment(stub.address))
            .map_err(|_| PluginError::Unstarted)?;
        let port = port.recv_timeout(timeout).map_err(|error| match error {
            RecvTimeoutError::Timeout => PluginError::Hung("its start", timeout),
            RecvTimeoutError::Disconnected => PluginError::Unstarted,
        })?;
        let channel = Channel::new(&format!("127.0.0.1:{port}")).map_err(|_| PluginError::Unstarted)?;
        let mut plugin = Self { process: Some(process), channel, stub, accepts: None, timeout, io };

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
        let response: Option<proto::ProviderHandshakeResponse> = plugin.call_optional(HANDSHAKE, &request)?;
        plugin.accepts =
            response.map(|it| Accepts { secrets: it.accept_secrets, resources: it.accept_resources });
        Ok(plugin)
    }

    /// The version that it claims, or empty.
    pub fn version(&mut self) -> Result<String> {
        Ok(self.call_optional::<proto::PluginInfo>(GET_PLUGIN_INFO, &())?.unwrap_or_default().version)
    }

    pub fn check_config(&mut self, question: Question<'_>) -> Result<Properties> {
        let response = self.call_optional(CHECK_CONFIG, &question.to_check(Accepts::default()))?;
        response.map_or_else(|| Ok(question.inputs.clone()), |it| question.checked(CHECK_CONFIG, it))
    }

    pub fn diff_config(&mut self, question: Question<'_>) -> Result<proto::DiffResponse> {
        Ok(self.call_optional(DIFF_CONFIG, &question.to_diff(Accepts::default()))?.unwrap_or_default())
    }

    pub fn configure(&mut self, package: &str, urn: &str, id: &str, inputs: &Properties) -> Result<()> {
        let inputs = as_sent(inputs, Accepts::default(), false);
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let settings = inputs.iter().filter(|(key, _)| *key != VERSION);
        let (type_token, name) = type_and_name(urn);
        let request = proto::ConfigureRequest {
            variables: settings
                .map(|(key, value)| (format!("{package}:config:{key}"), text(value)))
                .collect(),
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

    pub fn check(&mut self, question: Question<'_>) -> Result<Properties> {
        let request = question.to_check(self.accepts.unwrap_or_default());
        question.checked(CHECK, self.call(CHECK, &request)?)
    }

    pub fn diff(&mut self, question: Question<'_>) -> Result<proto::DiffResponse> {
        self.call(DIFF, &question.to_diff(self.accepts.unwrap_or_default()))
    }

    fn call<R: Message + Default>(&mut self, path: &'static str, request: &impl Message) -> Result<R> {
        self.call_optional(path, request)?.ok_or(PluginError::Failed(method(path)))
    }

    /// Makes a call, and returns `None` if the plugin lacks the method. An error's text is dropped, since it may quote
    /// a secret.
    fn call_optional<R: Message + Default>(
        &mut self,
        path: &'static str,
        request: &impl Message,
    ) -> Result<Option<R>> {
        self.process.as_ref().ok_or(PluginError::Stopped)?;
        let (method, request, timeout) = (method(path), request.encode_to_vec(), self.timeout);
        let answer =
            self.io.run(async { tokio::time::timeout(timeout, self.channel.ask(path, &request)).await });
        let answer = match answer.unwrap_or(Ok(Err(Status::Unavailable(String::new())))) {
            Ok(Ok(bytes)) => R::decode(bytes).map(Some).map_err(|_| PluginError::Failed(method)),
            Ok(Err(Status::Unimplemented)) => Ok(None),
            Ok(Err(Status::Refused(_) | Status::AlreadyReported(_))) => Err(PluginError::Failed(method)),
            Ok(Err(Status::Unavailable(_) | Status::Stopping(_))) => Err(PluginError::Crashed(method)),
            Err(_) => Err(PluginError::Hung(method, timeout)),
        };
        if matches!(answer, Err(PluginError::Crashed(_) | PluginError::Hung(..))) {
            self.process = None;
        }
        if self.stub.was_called() { Err(PluginError::UsedNetwork(method)) } else { answer }
    }
}
