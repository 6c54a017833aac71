//! Talks to the engine.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use h2::client::SendRequest;
use http::uri::{Authority, PathAndQuery, Scheme};
use http::{HeaderValue, Uri, header};
use prost::Message;
use tokio::net::TcpStream;
use tokio::sync::OnceCell;

use super::socket::Socket;
use super::{GRPC, WINDOW, message, status};
use crate::monitor::{Monitor, Reply, Request, Response, Status};
use crate::wire::proto::RegisterResourceRequest;
use crate::{Code, Error, Result, trace};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const USER_AGENT: HeaderValue = HeaderValue::from_static(concat!("ferrule/", env!("CARGO_PKG_VERSION")));

/// A monitor in another process. Calls have no deadline, since a slow resource is not a fault.
pub struct Client {
    monitor: Arc<Channel>,
    engine: Arc<Channel>,
    is_offline: bool,
}

impl Client {
    /// Prepares connections to the `host:port` of the resource monitor and of the engine's log. Each is made at its
    /// first request. One that breaks is not made again: the requests that it carried have an unknown outcome.
    pub fn new(monitor: &str, engine: &str) -> Result<Self> {
        let first = Channel::new(monitor)?;
        Ok(Self {
            engine: if engine == monitor { first.clone() } else { Channel::new(engine)? },
            monitor: first,
            is_offline: trace::is_offline_monitor(monitor),
        })
    }

    /// Prepares a connection to a simulator.
    pub(crate) fn offline(address: &str) -> Result<Self> {
        Ok(Self { is_offline: true, ..Self::new(address, address)? })
    }
}

impl Monitor for Client {
    fn is_offline(&self) -> bool {
        self.is_offline
    }

    /// Nothing is sent before the reply is polled, and until then the request is kept encoded. A resource's inputs
    /// are added last, since the runtime holds them too.
    fn send(&self, mut request: Request) -> Reply {
        let object = if let Request::RegisterResource(it) = &mut request { it.object.take() } else { None };
        let (path, head) = (request.path(), request.encode());
        let channel =
            if path.starts_with("/pulumirpc.Engine/") { &self.engine } else { &self.monitor }.clone();
        Box::pin(async move {
            let body = message::frame(&[&head, &encode_inputs(object)])?;
            Response::decode(path, &Box::pin(channel.call(path, body)).await?)
        })
    }

    fn queue(self: Arc<Self>, request: Request) -> Reply {
        self.send(request)
    }
}

/// The rest of a registration. Encoded messages that are joined read as one message with the fields of both.
fn encode_inputs(object: Option<Bytes>) -> Vec<u8> {
    RegisterResourceRequest { object, ..Default::default() }.encode_to_vec()
}

/// One connection, made at the first call.
pub struct Channel {
    address: Authority,
    connection: OnceCell<Result<SendRequest<Bytes>, Status>>,
}

impl Channel {
    /// Prepares a connection to `host:port`.
    pub fn new(address: &str) -> Result<Arc<Self>> {
        let parsed = address.parse().ok().filter(|address: &Authority| address.port().is_some());
        let address = parsed.ok_or_else(|| {
            Error::new(Code::InvalidUse, format_args!("`{address}` is not an address of the form host:port"))
        })?;
        Ok(Arc::new(Self { address, connection: OnceCell::new() }))
    }

    /// Sends one encoded message, and returns the answer's.
    pub async fn ask(&self, path: &'static str, request: &[u8]) -> Result<Bytes, Status> {
        self.call(path, message::frame(&[request])?).await
    }

    async fn connect(&self) -> Result<SendRequest<Bytes>, Status> {
        let stream = tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect(self.address.as_str()));
        let socket = Socket::new(stream.await.map_err(io::Error::from)??)?;
        let (sender, connection) = h2::client::Builder::new()
            .enable_push(false)
            .initial_window_size(WINDOW)
            .initial_connection_window_size(WINDOW)
            .handshake(socket)
            .await?;
        // Its failure reaches every call.
        tokio::spawn(connection);
        Ok(sender)
    }

    fn head(&self, path: &'static str) -> http::Result<http::Request<()>> {
        let uri = Uri::builder().scheme(Scheme::HTTP).authority(self.address.clone());
        http::Request::post(uri.path_and_query(PathAndQuery::from_static(path)).build()?)
            .header(header::CONTENT_TYPE, GRPC)
            .header(header::TE, HeaderValue::from_static("trailers"))
            .header(header::USER_AGENT, USER_AGENT)
            .body(())
    }

    async fn call(&self, path: &'static str, body: Bytes) -> Result<Bytes, Status> {
        let sender = self.connection.get_or_init(|| Box::pin(self.connect())).await.clone()?;
        let mut sender = sender.ready().await?;
        let head = self.head(path).map_err(|error| Status::Refused(error.to_string()))?;
        let (answer, mut stream) = sender.send_request(head, false)?;
        stream.send_data(body, true)?;

        let (head, mut stream) = answer.await?.into_parts();
        let body = message::receive(&mut stream).await?;
        // A refusal may come as headers alone.
        status::read(&stream.trailers().await?.unwrap_or(head.headers))?;
        message::unframe(body)
    }
}
