//! The model of the engine.
//!
//! A `Deployment` has a `Stack`, which holds the old and the new resources, and a `StepGenerator`, which decides each
//! resource's steps. The other modules are functions over those. Whatever can't be seen offline, and could hide a
//! replacement or a deletion, becomes an uncertainty: see `flows`, `functions`, `provider_config`, `remote` and `unknowns`.

mod cascade;
mod compare;
mod comparison;
mod deletes;
pub mod deployment;
mod finish;
mod flows;
mod functions;
mod generator;
mod new_resources;
mod old_resources;
mod plugin_diff;
mod provider_config;
mod remote;
mod settings;
mod stack;
mod step_list;
mod unknowns;
mod validate;
