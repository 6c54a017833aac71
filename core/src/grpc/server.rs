//! Serves a monitor to another process on this machine.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use h2::RecvStream;
use h2::server::SendResponse;
use http::header::CONTENT_TYPE;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;

use super::socket::Socket;
use super::{GRPC, WINDOW, message, status};
use crate::monitor::{Monitor, Request, Status};

/// After a failure to accept, such as for want of file descriptors.
const RETRY_PAUSE: Duration = Duration::from_millis(50);

/// Room for the recursion over the deepest value that is allowed, in a debug build too.
const STACK_BYTES: usize = 16 << 20;

/// Serves a monitor on a free loopback port, from a thread of its own, until it is dropped.
pub struct Server {
    address: SocketAddr,
    _stop: oneshot::Sender<()>,
}

impl Server {
    /// Starts the thread. The port accepts connections when this returns.
    pub fn start(monitor: Arc<dyn Monitor>) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let address = runtime.block_on(async { serve(monitor) })?;
        let (_stop, stopped) = oneshot::channel();
        let thread = std::thread::Builder::new().name("ferrule-server".to_owned()).stack_size(STACK_BYTES);
        thread.spawn(move || runtime.block_on(stopped))?;
        Ok(Self { address, _stop })
    }

    /// The server's `host:port`.
    pub fn address(&self) -> String {
        self.address.to_string()
    }
}

/// Serves `monitor` on a free loopback port, for as long as the current tokio runtime lives.
pub fn serve(monitor: Arc<dyn Monitor>) -> io::Result<SocketAddr> {
    let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    listener.set_nonblocking(true)?;
    let (address, listener) = (listener.local_addr()?, TcpListener::from_std(listener)?);
    tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => drop(tokio::spawn(converse(stream, monitor.clone()))),
                Err(_) => tokio::time::sleep(RETRY_PAUSE).await,
            }
        }
    });
    Ok(address)
}

/// Answers the calls on one connection. If it breaks, the caller's side reports that.
async fn converse(stream: TcpStream, monitor: Arc<dyn Monitor>) -> Result<(), Status> {
    let mut connection = h2::server::Builder::new()
        .initial_window_size(WINDOW)
        .initial_connection_window_size(WINDOW)
        .handshake(Socket::new(stream)?)
        .await?;
    while let Some((request, respond)) = connection.accept().await.transpose()? {
        let monitor = monitor.clone();
        tokio::spawn(async move { reply(respond, answer(request, &*monitor).await) });
    }
    Ok(())
}

async fn answer(request: http::Request<RecvStream>, monitor: &dyn Monitor) -> Result<Bytes, Status> {
    let (head, mut stream) = request.into_parts();
    let body = message::unframe(message::receive(&mut stream).await?)?;
    let response = monitor.send(Request::decode(head.uri.path(), body)?).await?;
    message::frame(&[&response.encode()])
}

/// Ends a call with a framed message or a failure.
pub fn reply(mut respond: SendResponse<Bytes>, answer: Result<Bytes, Status>) -> Result<(), h2::Error> {
    let mut head = http::Response::new(());
    head.headers_mut().insert(CONTENT_TYPE, GRPC);
    let mut stream = respond.send_response(head, false)?;
    let trailers = status::write(answer.as_ref().err());
    if let Ok(body) = answer {
        stream.send_data(body, false)?;
    }
    stream.send_trailers(trailers)
}
