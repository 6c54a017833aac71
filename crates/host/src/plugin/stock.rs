//! The stock host, which is started for the first call that this host leaves to it.

use std::future::poll_fn;
use std::io::{self, BufRead, BufReader};
use std::net::Ipv4Addr;
use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::thread::JoinHandle;

use bytes::Bytes;
use ferrule_core::grpc::reply;
use ferrule_core::monitor::Status;
use h2::client::SendRequest;
use h2::server::SendResponse;
use tokio::net::TcpStream;
use tokio::sync::OnceCell;

use super::context::Context;
use super::program::{relay, signal};

#[derive(Default)]
pub struct Stock {
    connection: OnceCell<Result<SendRequest<Bytes>, Status>>,
    /// The process, and the thread that relays its standard output.
    process: Mutex<Option<(Child, JoinHandle<bool>)>>,
}

impl Stock {
    pub fn is_started(&self) -> bool {
        self.process.lock().is_ok_and(|process| process.is_some())
    }

    /// Passes on one call, unread, and its answer, which may be a stream. A call that the engine drops is dropped too.
    pub async fn forward(
        &self,
        context: &Context,
        head: http::request::Parts,
        body: Bytes,
        mut respond: SendResponse<Bytes>,
    ) -> Result<(), Status> {
        let call = async {
            let sender = self.connection.get_or_init(|| self.start(context)).await.clone()?;
            let (answer, mut stream) =
                sender.ready().await?.send_request(http::Request::from_parts(head, ()), false)?;
            stream.send_data(body, true)?;
            Ok::<_, Status>(answer.await?.into_parts())
        };
        let answer = tokio::select! {
            answer = call => answer,
            _ = poll_fn(|cx| respond.poll_reset(cx)) => return Ok(()),
        };
        let (head, mut from) = match answer {
            Ok(answer) => answer,
            Err(Status::Unavailable(cause) | Status::Refused(cause)) => {
                let message = format!("the language host {} failed: {cause}", context.stock.display());
                return Ok(reply(respond, Err(Status::Refused(message)))?);
            }
            Err(other) => return Ok(reply(respond, Err(other))?),
        };
        // A refusal may come as headers alone.
        let mut to = respond.send_response(http::Response::from_parts(head, ()), from.is_end_stream())?;
        while let Some(chunk) = tokio::select! {
            chunk = from.data() => chunk.transpose()?,
            _ = poll_fn(|cx| to.poll_reset(cx)) => return Ok(()),
        } {
            from.flow_control().release_capacity(chunk.len())?;
            to.send_data(chunk, false)?;
        }
        Ok(from.trailers().await?.map_or(Ok(()), |trailers| to.send_trailers(trailers))?)
    }

    async fn start(&self, context: &Context) -> Result<SendRequest<Bytes>, Status> {
        let mut child = context.command(&context.stock).args(&context.args).stdout(Stdio::piped()).spawn()?;
        let mut stdout =
            BufReader::new(child.stdout.take().ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?);
        // A host prints its port as soon as it starts, so this blocks only briefly.
        let mut port = String::new();
        stdout.read_line(&mut port)?;
        if let Ok(mut process) = self.process.lock() {
            *process = Some((child, std::thread::spawn(move || relay(stdout, io::stdout()))));
        }
        let port: u16 = port.trim().parse().map_err(|_| io::Error::other("it printed no port"))?;
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
        stream.set_nodelay(true)?;
        let (sender, connection) = h2::client::handshake(stream).await?;
        tokio::spawn(connection);
        Ok(sender)
    }

    /// Waits until the stock host has ended and its output has been relayed.
    pub fn finish(&self, interrupt: bool) {
        let Some((mut child, output)) = self.process.lock().ok().and_then(|mut it| it.take()) else { return };
        if interrupt {
            signal(child.id(), libc::SIGINT);
        }
        let _ = (child.wait(), output.join());
    }
}
