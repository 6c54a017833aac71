//! Serves a monitor to another process on this machine.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use tonic::body::Body;
use tonic::codegen::{BoxFuture, Service};
use tonic::server::{Grpc, UnaryService};
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

use super::{Raw, WINDOW};
use crate::input::MAX_MESSAGE_BYTES;
use crate::monitor::{Monitor, Request, Status};

/// Serves `monitor` on a free loopback port, for as long as the current tokio runtime lives.
pub fn serve(monitor: Arc<dyn Monitor>) -> std::io::Result<SocketAddr> {
    let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, 0).into())?.with_nodelay(Some(true));
    let address = incoming.local_addr()?;
    let server = Server::builder()
        .initial_stream_window_size(WINDOW)
        .initial_connection_window_size(WINDOW)
        .max_concurrent_streams(u32::MAX >> 1);
    tokio::spawn(server.serve_with_incoming(Dispatch(monitor), incoming));
    Ok(address)
}

#[derive(Clone)]
struct Dispatch(Arc<dyn Monitor>);

impl Service<http::Request<Body>> for Dispatch {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Self::Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let method = Method { monitor: self.0.clone(), uri: request.uri().clone() };
        let mut grpc = Grpc::new(Raw).max_decoding_message_size(MAX_MESSAGE_BYTES);
        Box::pin(async move { Ok(grpc.unary(method, request).await) })
    }
}

struct Method {
    monitor: Arc<dyn Monitor>,
    uri: http::Uri,
}

impl UnaryService<Bytes> for Method {
    type Response = Bytes;
    type Future = BoxFuture<tonic::Response<Bytes>, tonic::Status>;

    fn call(&mut self, request: tonic::Request<Bytes>) -> Self::Future {
        let reply =
            Request::decode(self.uri.path(), request.into_inner()).map(|request| self.monitor.send(request));
        Box::pin(async move {
            match async { reply?.await }.await {
                Ok(response) => Ok(tonic::Response::new(response.encode())),
                Err(Status::Unimplemented) => Err(tonic::Status::unimplemented("no such method")),
                Err(Status::Unavailable(message)) => Err(tonic::Status::unavailable(message)),
                Err(Status::Refused(message)) => Err(tonic::Status::unknown(message)),
            }
        })
    }
}
