//! A call's outcome, to and from the headers that end it.

use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode, utf8_percent_encode};

use crate::monitor::Status;

const CODE: HeaderName = HeaderName::from_static("grpc-status");
const MESSAGE: HeaderName = HeaderName::from_static("grpc-message");
const REPORTED: HeaderName = HeaderName::from_static("pulumi-error-already-reported");

const OK: &str = "0";
const CANCELLED: &str = "1";
const UNKNOWN: &str = "2";
const UNIMPLEMENTED: &str = "12";
const UNAVAILABLE: &str = "14";

/// Spaces too, since HTTP/2 allows none at either end of a value.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b' ');

/// Only an explicit "OK" is a success.
pub(super) fn read(headers: &HeaderMap) -> Result<(), Status> {
    let message = || {
        let encoded = headers.get(MESSAGE).map_or(&[][..], HeaderValue::as_bytes);
        percent_decode(encoded).decode_utf8_lossy().into_owned()
    };
    match headers.get(CODE).and_then(|code| code.to_str().ok()) {
        Some(OK) => Ok(()),
        Some(UNIMPLEMENTED) => Err(Status::Unimplemented),
        Some(_) if headers.get(REPORTED).is_some_and(|value| value == "true") => {
            Err(Status::AlreadyReported(message()))
        }
        Some(UNAVAILABLE | CANCELLED) => Err(Status::Stopping(message())),
        Some(_) => Err(Status::Refused(message())),
        None => Err(Status::Unavailable("its answer has no gRPC status".to_owned())),
    }
}

pub(super) fn write(failure: Option<&Status>) -> HeaderMap {
    let (code, message) = match failure {
        None => (OK, ""),
        Some(Status::Unimplemented) => (UNIMPLEMENTED, "no such method"),
        Some(Status::Unavailable(message) | Status::Stopping(message)) => (UNAVAILABLE, message.as_str()),
        Some(Status::Refused(message) | Status::AlreadyReported(message)) => (UNKNOWN, message.as_str()),
    };
    let mut headers = HeaderMap::from_iter([(CODE, HeaderValue::from_static(code))]);
    let message = HeaderValue::try_from(utf8_percent_encode(message, ESCAPED).to_string());
    headers.extend(message.ok().filter(|text| !text.is_empty()).map(|text| (MESSAGE, text)));
    headers
}

impl From<h2::Error> for Status {
    fn from(error: h2::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<std::io::Error> for Status {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}
