//! The native module of Ferrule's npm package. `src/native.ts` describes it to TypeScript.

mod decode;
mod json;
mod runtime;
mod testing;

use ferrule_core::input::{MAX_DEPTH, MAX_MESSAGE_BYTES, MAX_VALUES};
use ferrule_core::path::{PropertyPath, Segment};
use napi::{Either, Result};
use napi_derive::napi;

/// Makes any failure a JavaScript `Error`.
fn thrown(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}

/// The limits on one request: depth, values and bytes.
#[napi]
pub fn limits() -> Vec<u32> {
    [MAX_DEPTH, MAX_VALUES, MAX_MESSAGE_BYTES].map(|limit| limit as u32).into()
}

/// Spells a property path.
#[napi(catch_unwind)]
pub fn spell_path(segments: Vec<Either<String, i64>>) -> Result<String> {
    let segment = |segment| match segment {
        Either::A(name) => Segment::key(name),
        Either::B(index) => Segment::Index(index),
    };
    PropertyPath(segments.into_iter().map(segment).collect()).spell().map_err(thrown)
}

/// Runs the `ferrule` command, and returns its exit status.
#[napi(catch_unwind)]
pub fn run_cli(args: Vec<String>, node: String, package: String) -> i32 {
    let host =
        ferrule_cli::Host { node: Some(node.into()), node_package: Some(package.into()), python: None };
    ferrule_cli::run(args, host)
}

/// The place of the loaded version of a package that should stand for `wanted`.
#[napi(catch_unwind)]
pub fn best_version(wanted: String, loaded: Vec<String>) -> Option<u32> {
    let loaded = Vec::from_iter(loaded.iter().map(String::as_str));
    ferrule_core::runtime::best_version(&wanted, &loaded).map(|place| place as u32)
}
