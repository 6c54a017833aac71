//! Talks to the engine.

use std::error::Error as _;
use std::time::Duration;

use http::uri::PathAndQuery;
use tonic::Code;
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};

use super::{Raw, WINDOW};
use crate::input::MAX_MESSAGE_BYTES;
use crate::monitor::{Monitor, Reply, Request, Response, Status};
use crate::{Error, ErrorKind, Result};

/// A monitor in another process. Calls have no deadline, since a slow resource is not a fault.
pub struct Client {
    monitor: Channel,
    engine: Channel,
}

impl Client {
    /// Prepares connections to the `host:port` of the resource monitor and of the engine's log. They are made at
    /// the first request. Call it inside a tokio runtime.
    pub fn new(monitor: &str, engine: &str) -> Result<Self> {
        let first = channel(monitor)?;
        Ok(Self { engine: if engine == monitor { first.clone() } else { channel(engine)? }, monitor: first })
    }
}

fn channel(address: &str) -> Result<Channel> {
    let endpoint = Endpoint::from_shared(format!("http://{address}"))
        .and_then(|endpoint| endpoint.user_agent(concat!("ferrule/", env!("CARGO_PKG_VERSION"))))
        .map_err(|_| {
            Error::new(ErrorKind::Usage, format_args!("`{address}` is not an address of the form host:port"))
        })?;
    Ok(endpoint
        .connect_timeout(Duration::from_secs(10))
        .initial_stream_window_size(WINDOW)
        .initial_connection_window_size(WINDOW)
        .connect_lazy())
}

impl Monitor for Client {
    fn send(&self, request: Request) -> Reply {
        let (path, body) = (request.path(), request.encode());
        let channel = if path.starts_with("/pulumirpc.Engine/") { &self.engine } else { &self.monitor };
        let mut grpc = Grpc::new(channel.clone())
            .max_decoding_message_size(MAX_MESSAGE_BYTES)
            .max_encoding_message_size(MAX_MESSAGE_BYTES);
        Box::pin(async move {
            grpc.ready().await.map_err(|error| Status::Unavailable(error.to_string()))?;
            let reply = grpc.unary(tonic::Request::new(body), PathAndQuery::from_static(path), Raw).await;
            Response::decode(path, reply.map_err(explain)?.get_ref())
        })
    }
}

fn explain(status: tonic::Status) -> Status {
    // Only a failure of the transport has a source, and the last in the chain says the most.
    match (status.code(), std::iter::successors(status.source(), |&error| error.source()).last()) {
        (_, Some(cause)) => Status::Unavailable(cause.to_string()),
        (Code::Unimplemented, _) => Status::Unimplemented,
        (Code::Unavailable | Code::Cancelled, _) => Status::Unavailable(status.message().to_owned()),
        _ => Status::Refused(status.message().to_owned()),
    }
}
