//! Answers the engine's calls, or hands them to the stock host.

use std::future::poll_fn;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use ferrule_core::grpc::{message, reply};
use ferrule_core::monitor::Status;
use ferrule_core::{switch, wire};
use h2::RecvStream;
use h2::server::SendResponse;
use prost::Message;
use tokio::net::TcpStream;
use tokio::task::spawn_blocking;

use super::context::Context;
use super::messages::{PackagesRequest, PackagesResponse, ProgramInfo, RunRequest};
use super::node::Node;
use super::program::{Event, Supervisor};
use super::python::Python;
use super::stock::Stock;
use crate::setup::Setup;

const SERVICE: &str = "/pulumirpc.LanguageRuntime/";

enum Language {
    Python(Python),
    Node(Node),
}

pub struct Service {
    context: Context,
    pub stock: Stock,
    /// The program whose packages this host has listed. It runs no other, since listing is also what checks the set-up.
    listed: OnceLock<(ProgramInfo, Language)>,
    /// The first run takes it.
    supervisor: Mutex<Option<Supervisor>>,
    events: Sender<Event>,
}

impl Service {
    pub fn new(context: Context) -> Self {
        let supervisor = Supervisor::new();
        let (events, supervisor) = (supervisor.sender(), Mutex::new(Some(supervisor)));
        Self { context, stock: Stock::default(), listed: OnceLock::new(), supervisor, events }
    }

    /// Interrupts the program, or keeps it from starting.
    pub fn cancel(&self) {
        let _ = self.events.send(Event::Cancel);
    }

    /// Answers the calls on one connection.
    pub async fn converse(self: &Arc<Self>, stream: TcpStream) -> Result<(), Status> {
        stream.set_nodelay(true)?;
        let mut connection = h2::server::handshake(stream).await?;
        while let Some((request, respond)) = connection.accept().await.transpose()? {
            tokio::spawn(self.clone().handle(request, respond));
        }
        Ok(())
    }

    async fn handle(
        self: Arc<Self>,
        request: http::Request<RecvStream>,
        mut respond: SendResponse<Bytes>,
    ) -> Result<(), Status> {
        let (head, mut stream) = request.into_parts();
        let Some(method) = head.uri.path().strip_prefix(SERVICE) else {
            return Ok(reply(respond, Err(Status::Unimplemented))?);
        };
        let body = message::receive(&mut stream).await?;
        let (service, encoded) = (self.clone(), message::unframe(body.clone())?);
        let answer = match method {
            // These only describe the tools, for the backend's record of the preview.
            "GetPluginInfo" | "About" => Ok(Some(Vec::new())),
            "GetRequiredPackages" => spawn_blocking(move || service.list(encoded)).await,
            "Run" => tokio::select! {
                answer = spawn_blocking(move || service.run(encoded)) => answer,
                _ = poll_fn(|cx| respond.poll_reset(cx)) => {
                    self.cancel();
                    return Ok(());
                }
            },
            "Cancel" => {
                self.cancel();
                Ok((!self.stock.is_started()).then(Vec::new))
            }
            _ => Ok(None),
        };
        match answer {
            Ok(Some(answer)) => Ok(reply(respond, message::frame(&[&answer]))?),
            Ok(None) => self.stock.forward(&self.context, head, body, respond).await,
            Err(panic) => Ok(reply(respond, Err(Status::Refused(format!("a bug in Ferrule: {panic}"))))?),
        }
    }

    /// The engine asks this before it starts any provider.
    fn list(&self, request: Bytes) -> Option<Vec<u8>> {
        self.context.withdraw();
        // Pulumi ESC can set this after the command has looked.
        if std::env::var(switch::VARIABLE).is_ok_and(|value| switch::is_off(&value)) {
            return None;
        }
        let (context, info) = (&self.context, PackagesRequest::decode(request).ok()?.info?);
        // Every tool below starts in this process's folder, as it does under the stock host.
        dunce::canonicalize(&info.program_directory)
            .ok()
            .filter(|it| std::env::current_dir().is_ok_and(|own| own == *it))?;
        let (language, packages) = match Setup::read(&context.runtime, &wire::decode(&info.options).ok()?)? {
            Setup::Python(options) => Python::examine(context, &info, &options)
                .map(|(it, packages)| (Language::Python(it), packages)),
            Setup::Node(options) => {
                Node::examine(context, &info, options).map(|(it, packages)| (Language::Node(it), packages))
            }
        }?;
        let _ = self.listed.set((info, language));
        Some(PackagesResponse { packages }.encode_to_vec())
    }

    /// `None` means that no program has been started.
    fn run(&self, request: Bytes) -> Option<Vec<u8>> {
        let (request, (info, language)) = (RunRequest::decode(request).ok()?, self.listed.get()?);
        if !request.info.as_ref()?.is_same(info) || request.attach_debugger {
            return None;
        }
        let mut command = match language {
            Language::Python(python) => python.command(&self.context, info, &request),
            Language::Node(node) => node.command(&self.context, info, &request)?,
        };
        command.arg(&info.entry_point).args(&request.args);
        command.env("PULUMI_CONFIG_SECRET_KEYS", serde_json::json!(request.config_secret_keys).to_string());
        let supervisor = self.supervisor.lock().ok()?.take()?;
        Some(supervisor.run(command).ok()?.encode_to_vec())
    }
}
