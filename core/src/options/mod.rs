//! Resource options: their definition, parsing and merging.

mod definition;
pub(crate) mod kinds;
pub mod merging;
mod normalize;
mod parse;
mod parts;
mod table;
mod types;

pub use definition::{Kind, Merge, ResourceOptions, SPECS, Scope, Spec, spelled};
pub use parse::unknown_option;
pub use parts::{ALIAS_PARTS, TIMEOUT_PARTS, hook_name, unknown_part};
pub use table::OWN;
pub(crate) use table::option_table;
pub use types::{Alias, AliasParent, CallbackId, CustomTimeouts, DescendantOptions, Hooks};
