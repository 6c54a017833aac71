use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use h2::Reason;
use h2::server::SendResponse;
use tokio::net::TcpListener;

use super::{Client, WINDOW, serve, status};
use crate::monitor::{self, Monitor, Reply, Request, Response, Status};
use crate::wire::proto::{CallbackInvokeRequest, CallbackInvokeResponse, RegisterResourceRequest};

/// Echoes a callback's request, or refuses it with its token if that isn't empty.
struct Echo;

impl Monitor for Echo {
    fn send(&self, request: Request) -> Reply {
        monitor::ready(match request {
            Request::Callback(call) if call.token.is_empty() => {
                Ok(Response::Callback(CallbackInvokeResponse { response: call.request }))
            }
            Request::Callback(call) => Err(Status::Refused(call.token)),
            _ => Err(Status::Unimplemented),
        })
    }
}

fn client_of(address: impl ToString) -> Arc<Client> {
    Arc::new(Client::new(&address.to_string(), &address.to_string()).unwrap())
}

async fn ask(client: Arc<Client>, token: String, request: Bytes) -> Result<Bytes, Status> {
    Ok(monitor::call(&*client, CallbackInvokeRequest { token, request }).await?.response)
}

/// What a call comes to, with a server that does `script` and then closes the connection.
async fn against(script: impl FnOnce(SendResponse<Bytes>) + Send + 'static) -> Result<Bytes, Status> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let client = client_of(listener.local_addr().unwrap());
    tokio::spawn(async move {
        let mut connection = h2::server::handshake(listener.accept().await.unwrap().0).await.unwrap();
        let (_request, respond) = connection.accept().await.unwrap().unwrap();
        script(respond);
        connection.graceful_shutdown();
        connection.accept().await;
    });
    ask(client, String::new(), Bytes::new()).await
}

/// A script that sends `body`, and "OK" after it or no status at all.
fn sending(body: &'static [u8], ok: bool) -> impl FnOnce(SendResponse<Bytes>) {
    move |mut respond| {
        let mut stream = respond.send_response(http::Response::new(()), false).unwrap();
        stream.send_data(body.into(), !ok).unwrap();
        if ok {
            stream.send_trailers(status::write(None)).unwrap();
        }
    }
}

#[tokio::test]
async fn calls_of_every_size_get_their_own_answers() {
    let client = client_of(serve(Arc::new(Echo)).unwrap());
    let sizes = (0..600).map(|n| n * 41).chain([3 * WINDOW as usize]);
    let calls = Vec::from_iter(sizes.map(|size| {
        let sent = Bytes::from(vec![size as u8; size]);
        (sent.clone(), tokio::spawn(ask(client.clone(), String::new(), sent)))
    }));
    for (sent, call) in calls {
        assert!(call.await.unwrap() == Ok(sent));
    }
}

#[tokio::test]
async fn a_refusal_keeps_its_text() {
    let client = client_of(serve(Arc::new(Echo)).unwrap());
    for text in [" 100% of %41 is\r\n\t“übel” ".to_owned(), "a long diagnostic\n".repeat(10_000)] {
        assert_eq!(ask(client.clone(), text.clone(), Bytes::new()).await, Err(Status::Refused(text)));
    }
    assert!(client.send(Request::GetDeploymentInfo(())).await == Err(Status::Unimplemented));
}

#[tokio::test]
async fn only_one_whole_message_and_an_ok_is_a_success() {
    assert_eq!(against(sending(b"\0\0\0\0\x03\x0a\x01x", true)).await, Ok("x".into()));
    let (none, cut, two, compressed) = (b"", b"\0\0\0\0\x03\x0a", b"\0\0\0\0\0\0\0\0\0\0", b"\x01\0\0\0\0");
    for body in [&none[..], cut, two, compressed] {
        assert!(matches!(against(sending(body, true)).await, Err(Status::Refused(_))), "{body:?}");
    }
    assert!(matches!(against(sending(b"\0\0\0\0\0", false)).await, Err(Status::Unavailable(_))));
}

#[tokio::test]
async fn a_reset_call_is_a_failure_whatever_its_reason() {
    for reason in [Reason::NO_ERROR, Reason::CANCEL, Reason::REFUSED_STREAM] {
        let outcome = against(move |mut respond| respond.send_reset(reason)).await;
        assert!(matches!(outcome, Err(Status::Unavailable(_))), "{reason}");
    }
}

#[test]
fn an_address_needs_a_host_and_a_port() {
    for address in ["", "localhost", "http://localhost:1", "two words:1"] {
        let error = Client::new(address, address).err().unwrap();
        assert_eq!(
            error.message(),
            format!("`{address}` is not an address of the form host:port [invalid-use]")
        );
    }
}

/// Keeps the requests that reach it.
#[derive(Default)]
struct Keeper(Mutex<Vec<Request>>);

impl Monitor for Keeper {
    fn send(&self, request: Request) -> Reply {
        let response = request.empty_response();
        self.0.lock().unwrap().push(request);
        monitor::ready(Ok(response))
    }
}

#[tokio::test]
async fn a_queued_registration_waits_for_its_poll_and_arrives_whole() {
    let named = |name: &str, object| {
        let (name, ignore_changes) = (name.to_owned(), vec!["tags".to_owned()]);
        Request::RegisterResource(RegisterResourceRequest {
            name,
            object,
            ignore_changes,
            ..Default::default()
        })
    };
    let requests =
        [named("full", Some("inputs".into())), named("empty", Some(Bytes::new())), named("none", None)];
    for over_grpc in [true, false] {
        let keeper = Arc::new(Keeper::default());
        let monitor: Arc<dyn Monitor> =
            if over_grpc { client_of(serve(keeper.clone()).unwrap()) } else { keeper.clone() };
        let replies = requests.clone().map(|request| monitor.clone().queue(request));
        for reply in replies.into_iter().rev() {
            assert!(reply.await.is_ok());
        }
        assert!(keeper.0.lock().unwrap().iter().rev().eq(&requests));
    }
}
