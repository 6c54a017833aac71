//! Comparing inputs as the engine does, with `ignoreChanges` and `replaceOnChanges`.

mod compare;
pub mod ignore;
mod patterns;

pub use compare::{ChangeKind, DEFAULTS, Difference, HASH, at, compare, input_path, key_of, place};
pub use patterns::{DiffDetail, is_watched, overlaps};
