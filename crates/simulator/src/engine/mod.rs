//! The model of the engine.

mod aliases;
mod cascade;
mod consult;
mod deletes;
pub mod deployment;
mod drafts;
mod finish;
mod flows;
mod functions;
mod provider_config;
mod refusals;
mod remote;
mod settings;
mod steps;
mod unknowns;
mod verdict;
