//! The plugin's life: it checks that it knows this CLI, names its port, and serves until the CLI ends it.

use std::convert::Infallible;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::Arc;

use ferrule_core::Code;
use ferrule_core::grpc::Channel;
use ferrule_core::monitor::Status;
use ferrule_process::stderr;
use prost::Message;
use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;

use super::context::Context;
use super::messages::VersionRequest;
use super::service::Service;

/// The CLIs whose hosts this one stands in for. Before raising the limit, run tests/host with the newer stock hosts.
const KNOWN_VERSIONS: &str = ">=3.260.0 <=3.281.0";

/// Why the plugin ends. Each is sent as one byte.
const INTERRUPTED: u8 = b'X';
const CLI_IS_GONE: u8 = 0;

/// Is the CLI's language host until the CLI ends it, and returns the exit status. `args` come from the script that
/// [`LanguageHost::offer`](crate::LanguageHost::offer) writes.
pub fn serve(args: &[String]) -> i32 {
    let context =
        Context::from_args(args).ok_or_else(|| io::Error::other("only the Pulumi CLI can start it"));
    let Err(error) = context.and_then(run) else { return 0 };
    stderr::line(
        "error",
        &Code::ProcessFailed.label(format_args!("Ferrule's language host failed: {error}")),
    );
    1
}

fn run(context: Context) -> io::Result<()> {
    // SAFETY: neither call takes a pointer. They undo what Python and Node do as they start.
    unsafe {
        libc::signal(libc::SIGINT, libc::SIG_DFL);
        for stream in 0..=2 {
            libc::fcntl(stream, libc::F_SETFD, 0);
        }
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if !runtime.block_on(is_known_cli(&context)) {
        context.withdraw();
        return Err(context.command(&context.stock).args(&context.args).stdin(Stdio::inherit()).exec());
    }
    let service = Arc::new(Service::new(context));
    let ending = runtime.block_on(async {
        let (mut ending, listener) = (endings()?, TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?);
        writeln!(io::stdout(), "{}", listener.local_addr()?.port())?;
        tokio::select! {
            ending = ending.read_u8() => ending,
            Err(error) = accept(&listener, &service) => Err(error),
        }
    });
    service.cancel();
    // This waits for the program, and closes the connection to the stock host.
    drop(runtime);
    // The CLI interrupts the whole process group, so then the stock host needs no signal.
    service.stock.finish(ending.as_ref().ok() != Some(&INTERRUPTED));
    ending.map(drop)
}

/// Whether the CLI is of a known version, and asks for neither logs nor traces.
async fn is_known_cli(context: &Context) -> bool {
    let is_traced = std::env::var_os("PULUMI_OTEL_EXPORTER_OTLP_ENDPOINT").is_some_and(|it| !it.is_empty());
    let Some(engine) = Channel::new(context.engine()).ok().filter(|_| context.args.len() == 1 && !is_traced)
    else {
        return false;
    };
    let require = async |range: &str| {
        let request = VersionRequest { range: range.to_owned() }.encode_to_vec();
        engine.ask("/pulumirpc.Engine/RequirePulumiVersion", &request).await
    };
    // A CLI that was built without a version satisfies every range.
    require(KNOWN_VERSIONS).await.is_ok() && matches!(require("<1.0.0").await, Err(Status::Refused(_)))
}

/// A stream that gets a byte when the plugin has to end. The CLI holds standard input open for as long as it lives.
fn endings() -> io::Result<tokio::net::UnixStream> {
    let (reader, mut writer) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(libc::SIGINT, writer.try_clone()?)?;
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        writer.write_all(&[CLI_IS_GONE])
    });
    reader.set_nonblocking(true)?;
    tokio::net::UnixStream::from_std(reader)
}

/// The CLI makes one connection. Any other is closed at once, since a caller can have a program run as this user.
async fn accept(listener: &TcpListener, service: &Arc<Service>) -> io::Result<Infallible> {
    loop {
        let (stream, _) = listener.accept().await?;
        let refuse_others = async { while listener.accept().await.is_ok() {} };
        let mut conversation = std::pin::pin!(service.converse(stream));
        tokio::select! {
            biased;
            _ = &mut conversation => {}
            () = refuse_others => drop(conversation.await),
        }
    }
}
