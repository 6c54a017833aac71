//! What can't be seen offline. Whatever could hide a replacement or a deletion becomes a doubt here.

mod flows;
pub(super) mod functions;
mod providers;
mod remote;
mod unknowns;
