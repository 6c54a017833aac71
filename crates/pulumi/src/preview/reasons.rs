//! The reasons for a step that only a real preview gives, beside those that it shares with the simulator.

use ferrule_core::urn::name_of;

pub use ferrule_plan::reasons::*;

pub const UNEXPLAINED_UPDATE: &str = "updated: the preview doesn't say which input changed";
pub const VANISHED: &str = "deleted: the refresh didn't find it";
pub const REQUESTED: &str = "replaced: --replace names it";
pub const OTHER_PROVIDER: &str =
    "replaced: its provider changed, and the new one can't manage the old resource";
pub const UNEXPLAINED_REPLACEMENT: &str = "replaced: the preview doesn't say why";
pub const FIRST_BY_EITHER: &str =
    "deleted first: deleteBeforeReplace, the provider or pulumi:autonaming asks for it";
pub fn input_from(key: &str, source: &str) -> String {
    format!("upstream: its input `{key}` comes from `{}`, which is replaced", name_of(source))
}
