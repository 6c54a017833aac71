//! The native module that a Node program loads. `cargo xtask gen` writes its TypeScript declarations.

mod decode;
mod inbound;
mod outbound;
mod runtime;
mod schema;
pub mod stateless;
pub mod typescript;

/// Makes any failure a JavaScript `Error`.
fn thrown(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}
