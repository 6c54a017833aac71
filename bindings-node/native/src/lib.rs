//! The native module of Ferrule's npm package. `cargo xtask gen` writes its TypeScript declarations.

mod decode;
mod inbound;
mod outbound;
pub mod rules;
mod runtime;
mod schema;
mod testing;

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

/// Runs the `ferrule` command, and returns its exit status.
#[napi(catch_unwind)]
pub fn run_cli(args: Vec<String>, node: String, package_folder: String) -> i32 {
    let host = ferrule_cli::Host {
        node: Some(node.into()),
        node_package: Some(package_folder.into()),
        python: None,
    };
    ferrule_cli::run(args, host)
}
