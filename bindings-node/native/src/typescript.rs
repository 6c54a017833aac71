//! What the TypeScript loader needs from Rust: the disk cache, and outlines of declaration files.

use std::sync::LazyLock;

use ferrule_declarations::Cache;
use napi::bindgen_prelude::Buffer;
use napi_derive::napi;

static CACHE: LazyLock<Option<Cache>> = LazyLock::new(|| Cache::for_user("typescript"));

/// The outline of a declaration file, as JSON, unless it has a syntax error.
#[napi(catch_unwind)]
pub fn outline(source: &[u8], detailed: bool) -> Option<String> {
    ferrule_declarations::outline(str::from_utf8(source).ok()?, detailed)
}

/// The cache entry `name`, if it is undamaged and was written with the same `stamp`.
#[napi(catch_unwind)]
pub fn read_cache(name: String, stamp: String) -> Option<Buffer> {
    CACHE.as_ref()?.read(&name, &stamp).map(Buffer::from)
}

/// Replaces the cache entry `name`. `stamp` identifies the inputs from which `body` was made.
#[napi(catch_unwind)]
pub fn write_cache(name: String, stamp: String, body: &[u8]) {
    if let Some(cache) = &*CACHE {
        cache.write(&name, &stamp, body);
    }
}
