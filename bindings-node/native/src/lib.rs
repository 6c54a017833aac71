//! The native module that a Node program loads. `cargo xtask gen` writes its TypeScript declarations.

mod decode;
mod inbound;
mod outbound;
pub mod rules;
mod runtime;
mod schema;

use napi_derive::napi;

/// Makes any failure a JavaScript `Error`.
fn thrown(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}

/// The outline of a declaration file, as JSON, unless it has a syntax error.
#[napi(catch_unwind)]
pub fn outline(source: &[u8]) -> Option<String> {
    ferrule_declarations::outline(str::from_utf8(source).ok()?)
}
