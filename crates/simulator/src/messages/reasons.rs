//! The reasons for a step that only the simulator gives, beside those that it shares with previews.

use ferrule_core::urn::name_of;

pub use ferrule_plan::reasons::*;

pub const UPDATED_BY_PROVIDER: &str = "updated: the provider doesn't say which input changed";
pub const NOT_PROTECTED: &str = "not protected: `protect` is new, and doesn't cover the old resource";
pub const NOT_RETAINED: &str = "not retained: retainOnDelete is new, and doesn't cover the old resource";
pub const FIRST_BY_OPTION: &str = "deleted first: deleteBeforeReplace is set";
pub const FIRST_BY_PROVIDER: &str = "deleted first: the provider asks for it";
pub const FIRST_BY_NAMING: &str = "deleted first: pulumi:autonaming gives the replacement the same name";
pub fn watch_misses(change: &str, keys_only: bool) -> String {
    let seen = if keys_only { "only the top-level key" } else { "it as a whole" };
    format!("updated: {change}; replaceOnChanges misses it, as the engine sees {seen}")
}

pub fn provider_forces(place: &str) -> String {
    format!("replaced: its provider's {place} changed, which forces a new provider")
}

pub fn ignored(place: &str) -> String {
    format!("ignored: {place}")
}

pub fn not_followed(place: &str) -> String {
    format!("not ignored: the engine can't follow {place} through both versions")
}

pub fn goes_with(leader: &str) -> String {
    format!("no call to the provider: it is deleted with `{}`, its deletedWith", name_of(leader))
}
