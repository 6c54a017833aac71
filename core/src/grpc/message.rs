//! The body of a unary call: a compression flag, a length, and one protobuf message.

use bytes::{Buf, BufMut, Bytes};
use h2::RecvStream;

use crate::input::MAX_MESSAGE_BYTES;
use crate::monitor::Status;

const PREFIX_BYTES: usize = 5;
const UNCOMPRESSED: u8 = 0;

fn too_big() -> Status {
    Status::Refused(format!("the message exceeds {} MiB", MAX_MESSAGE_BYTES >> 20))
}

/// The body that carries a message, which is given in parts.
pub fn frame(parts: &[&[u8]]) -> Result<Bytes, Status> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    if length > MAX_MESSAGE_BYTES {
        return Err(too_big());
    }
    let mut body = Vec::with_capacity(PREFIX_BYTES + length);
    body.put_u8(UNCOMPRESSED);
    body.put_u32(length as u32);
    parts.iter().for_each(|part| body.put_slice(part));
    Ok(body.into())
}

/// Reads a body to its end.
pub async fn receive(stream: &mut RecvStream) -> Result<Bytes, Status> {
    let mut body = Vec::new();
    while let Some(chunk) = stream.data().await.transpose()? {
        stream.flow_control().release_capacity(chunk.len())?;
        if body.len() + chunk.len() > PREFIX_BYTES + MAX_MESSAGE_BYTES {
            return Err(too_big());
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body.into())
}

/// The message in a body. An empty body is refused, since it would read as a message with nothing set.
pub fn unframe(mut body: Bytes) -> Result<Bytes, Status> {
    match (body.try_get_u8(), body.try_get_u32()) {
        (Ok(UNCOMPRESSED), Ok(length)) if length as usize == body.len() => Ok(body),
        _ => Err(Status::Refused("expected exactly one whole, uncompressed gRPC message".to_owned())),
    }
}
