//! The servers that a plugin talks to in place of its cloud and of the engine.

use std::future::poll_fn;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

use ferrule_core::monitor::{Monitor, Reply, Request, Status, ready};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

/// Clients don't retry after this status.
const REFUSAL: &[u8] = b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

/// An endpoint and proxy on loopback that refuses everything, and remembers having been called.
pub struct Stub {
    pub address: SocketAddr,
    listener: TcpListener,
    /// Locked while accepting, so that every connection is either still queued or recorded here.
    called: Arc<Mutex<bool>>,
}

impl Stub {
    /// Serves for as long as the current tokio runtime lives.
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let (served, called) = (tokio::net::TcpListener::from_std(listener.try_clone()?)?, Arc::default());
        let stub = Self { address: listener.local_addr()?, listener, called: Arc::clone(&called) };
        tokio::spawn(async move {
            loop {
                let accepted = poll_fn(|context| {
                    let mut called = called.lock().unwrap_or_else(PoisonError::into_inner);
                    let accepted = served.poll_accept(context);
                    *called |= accepted.is_ready();
                    accepted
                });
                let Ok((stream, _)) = accepted.await else { break };
                tokio::spawn(refuse(stream));
            }
        });
        Ok(stub)
    }

    /// Whether anything has connected since the last check, or is waiting to be accepted.
    pub fn was_called(&self) -> bool {
        let mut called = self.called.lock().unwrap_or_else(PoisonError::into_inner);
        let is_idle = self.listener.accept().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
        std::mem::take(&mut *called) || !is_idle
    }
}

async fn refuse(mut stream: TcpStream) -> io::Result<u64> {
    stream.read_u8().await?;
    stream.write_all(REFUSAL).await?;
    stream.shutdown().await?;
    // Closing with the request unread would reset the connection, and the client would try again.
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
}

/// An engine that discards a plugin's log, since it may contain secrets.
pub struct SilentEngine;

impl Monitor for SilentEngine {
    fn send(&self, request: Request) -> Reply {
        let is_log = matches!(request, Request::Log(_));
        ready(if is_log { Ok(request.empty_response()) } else { Err(Status::Unimplemented) })
    }
}
