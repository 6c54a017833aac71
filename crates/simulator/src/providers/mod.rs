//! What is known about providers without asking their plugins.

pub mod configuration;
pub mod fake;
pub mod rules;
