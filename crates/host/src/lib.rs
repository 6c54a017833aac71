//! A language host for the previews that the `ferrule` command runs. It lists a program's packages and starts the program
//! as Pulumi's stock hosts do, with fewer processes and no proxy. Whatever it isn't sure of goes to the stock host.
//!
//! The CLI finds it on `PATH` and starts it as a plugin. So it gets the variables that the CLI adds from Pulumi ESC and
//! from the user's login, and the CLI's pipes and process group. A host on a port (`PULUMI_DEBUG_LANGUAGES`) would get none
//! of those, and would also be called by any Pulumi command that a provider runs.
//!
//! [`LanguageHost`] is the command's side, and [`serve`] is the plugin's. The crate may use the core and `ferrule-process`.

#[cfg(unix)]
mod offer;
#[cfg(unix)]
mod plugin;
#[cfg(unix)]
mod search;
#[cfg(unix)]
mod setup;
#[cfg(not(unix))]
mod unsupported;

mod names;

pub use names::{Interpreter, VERB, is_path_warning};
#[cfg(not(unix))]
pub use unsupported::{LanguageHost, Offer, serve};
#[cfg(unix)]
pub use {
    offer::{LanguageHost, Offer},
    plugin::serve,
};
