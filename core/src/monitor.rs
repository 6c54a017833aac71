//! The interface between a program and whatever answers its requests: the engine's resource monitor, the simulator or
//! mocks.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use bytes::Bytes;
use prost::Message;

use crate::wire::proto;

/// An answer that is on its way.
pub type Reply = Pin<Box<dyn Future<Output = Result<Response, Status>> + Send>>;

/// Something that answers a program's requests.
pub trait Monitor: Send + Sync + 'static {
    /// Sends one request. The reply is polled on a tokio runtime.
    fn send(&self, request: Request) -> Reply;

    /// Whether it simulates the engine, and so accepts [traces](crate::trace).
    fn is_offline(&self) -> bool {
        false
    }

    /// Holds a request, and sends it when the reply is first polled. Thousands may be waiting at once.
    fn queue(self: Arc<Self>, request: Request) -> Reply {
        Box::pin(async move { self.send(request).await })
    }
}

/// A reply that is there already.
pub fn ready(result: Result<Response, Status>) -> Reply {
    Box::pin(std::future::ready(result))
}

/// Why a request failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Status {
    /// The other side doesn't have this method.
    #[error("the engine does not implement this call")]
    Unimplemented,
    /// The other side answered that it is stopping.
    #[error("the engine is stopping: {0}")]
    Stopping(String),
    /// The engine refused, and has already shown the cause to the user.
    #[error("{0}")]
    AlreadyReported(String),
    /// The other side is gone.
    #[error("the engine can't be reached: {0}")]
    Unavailable(String),
    /// The other side refused.
    #[error("{0}")]
    Refused(String),
}

/// A request message that belongs to exactly one method.
pub trait Rpc: Sized {
    /// What answers it.
    type Response;
    /// Wraps it for a [`Monitor`].
    fn into_request(self) -> Request;
    /// Unwraps its answer.
    fn from_response(response: Response) -> Option<Self::Response>;
}

/// Sends a request and returns the answer of its own type.
pub async fn call<R: Rpc>(monitor: &(impl Monitor + ?Sized), request: R) -> Result<R::Response, Status> {
    answer_to::<R>(monitor.send(request.into_request()).await?)
}

pub(crate) fn answer_to<R: Rpc>(response: Response) -> Result<R::Response, Status> {
    R::from_response(response)
        .ok_or_else(|| Status::Refused("the answer belongs to another method".to_owned()))
}

macro_rules! methods {
    ($($method:ident($request:ty) -> $response:ty = $path:literal $(, $typed:ident)?;)+) => {
        /// A call of one of the protocol's methods. `Debug` prints only which.
        #[derive(Clone, PartialEq)]
        #[allow(clippy::large_enum_variant, reason = "the largest is by far the most common")]
        pub enum Request {$(
            #[doc = concat!("`", $path, "`")]
            $method($request),
        )+}

        /// The answer to the [`Request`] of the same name.
        #[derive(Clone, PartialEq)]
        pub enum Response {$(
            #[doc = concat!("`", $path, "`")]
            $method($response),
        )+}

        impl Request {
            /// The method's gRPC path.
            pub fn path(&self) -> &'static str {
                match self { $(Self::$method(_) => $path,)+ }
            }

            /// The empty answer of the right type.
            pub fn empty_response(&self) -> Response {
                match self { $(Self::$method(_) => Response::$method(Default::default()),)+ }
            }

            pub(crate) fn encode(&self) -> Vec<u8> {
                match self { $(Self::$method(message) => message.encode_to_vec(),)+ }
            }

            pub(crate) fn decode(path: &str, body: Bytes) -> Result<Self, Status> {
                match path {
                    $($path => Message::decode(body).map(Self::$method).map_err(malformed),)+
                    _ => Err(Status::Unimplemented),
                }
            }
        }

        impl Response {
            pub(crate) fn encode(&self) -> Vec<u8> {
                match self { $(Self::$method(message) => message.encode_to_vec(),)+ }
            }

            /// Copies out of `body`, so that a kept response doesn't pin a transport buffer.
            pub(crate) fn decode(path: &str, body: &[u8]) -> Result<Self, Status> {
                match path {
                    $($path => Message::decode(body).map(Self::$method).map_err(malformed),)+
                    _ => Err(Status::Unimplemented),
                }
            }
        }

        $($(methods!(@$typed $method, $request, $response);)?)+
    };
    (@typed $method:ident, $request:ty, $response:ty) => {
        impl Rpc for $request {
            type Response = $response;
            fn into_request(self) -> Request {
                Request::$method(self)
            }
            fn from_response(response: Response) -> Option<$response> {
                if let Response::$method(message) = response { Some(message) } else { None }
            }
        }
    };
}

methods! {
    GetDeploymentInfo(()) -> proto::DeploymentInfo = "/pulumirpc.ResourceMonitor/GetDeploymentInfo";
    SupportsFeature(proto::SupportsFeatureRequest) -> proto::SupportsFeatureResponse =
        "/pulumirpc.ResourceMonitor/SupportsFeature", typed;
    RegisterResource(proto::RegisterResourceRequest) -> proto::RegisterResourceResponse =
        "/pulumirpc.ResourceMonitor/RegisterResource", typed;
    RegisterResourceOutputs(proto::RegisterResourceOutputsRequest) -> () =
        "/pulumirpc.ResourceMonitor/RegisterResourceOutputs", typed;
    ReadResource(proto::ReadResourceRequest) -> proto::ReadResourceResponse =
        "/pulumirpc.ResourceMonitor/ReadResource", typed;
    ExistsResource(proto::ExistsResourceRequest) -> proto::ExistsResourceResponse =
        "/pulumirpc.ResourceMonitor/ExistsResource", typed;
    Invoke(proto::ResourceInvokeRequest) -> proto::ResourceInvokeResponse =
        "/pulumirpc.ResourceMonitor/Invoke", typed;
    Call(proto::ResourceCallRequest) -> proto::CallResponse = "/pulumirpc.ResourceMonitor/Call", typed;
    RegisterPackage(proto::RegisterPackageRequest) -> proto::RegisterPackageResponse =
        "/pulumirpc.ResourceMonitor/RegisterPackage", typed;
    RegisterStackTransform(proto::Callback) -> () = "/pulumirpc.ResourceMonitor/RegisterStackTransform";
    RegisterStackInvokeTransform(proto::Callback) -> () = "/pulumirpc.ResourceMonitor/RegisterStackInvokeTransform";
    RegisterResourceHook(proto::RegisterResourceHookRequest) -> () =
        "/pulumirpc.ResourceMonitor/RegisterResourceHook";
    RegisterErrorHook(proto::RegisterErrorHookRequest) -> () = "/pulumirpc.ResourceMonitor/RegisterErrorHook";
    SignalAndWaitForShutdown(()) -> () = "/pulumirpc.ResourceMonitor/SignalAndWaitForShutdown";
    Log(proto::LogRequest) -> () = "/pulumirpc.Engine/Log", typed;
    RequirePulumiVersion(proto::RequirePulumiVersionRequest) -> () = "/pulumirpc.Engine/RequirePulumiVersion", typed;
    Trace(crate::trace::TraceRequest) -> () = "/ferrule.Offline/Trace", typed;
    PriorState(()) -> crate::trace::TraceRequest = "/ferrule.Offline/PriorState";
    Callback(proto::CallbackInvokeRequest) -> proto::CallbackInvokeResponse = "/pulumirpc.Callbacks/Invoke", typed;
}

fn malformed(error: prost::DecodeError) -> Status {
    Status::Refused(error.to_string())
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path())
    }
}
