//! The [`Monitor`](crate::monitor::Monitor) trait over gRPC, in both directions.
//!
//! Every method is unary, so this sits directly on HTTP/2. A call is then queued whole and leaves in one write with
//! the other calls that are ready; a streaming gRPC library takes three writes for each.

mod client;
pub mod message;
mod server;
mod socket;
mod status;
#[cfg(test)]
mod tests;

pub use client::{Channel, Client};
use http::HeaderValue;
pub use server::{Server, reply, serve};

/// Large enough that a big resource doesn't wait for flow control.
const WINDOW: u32 = 8 << 20;

const GRPC: HeaderValue = HeaderValue::from_static("application/grpc");
