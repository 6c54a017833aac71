//! What is known about providers without asking one: the user's rules, and the habits of the common providers.

pub(super) mod configuration;
pub(super) mod defaults;
pub(super) mod rules;
pub(super) mod stand_in;
