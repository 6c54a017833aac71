//! One run of a program.
//!
//! A binding calls [`Runtime::declare`] in each resource's constructor, and [`Runtime::register`] once the outputs in
//! its inputs are resolved. An I/O thread does the rest, and never touches a Python or JavaScript object. When it has
//! events it calls the binding's wake function, and the binding collects them with [`Runtime::drain`].

mod callbacks;
mod declaration;
mod endpoint;
mod events;
mod finish;
mod gateway;
mod guard;
mod handle;
mod invoke;
mod lifecycle;
mod lineage;
mod log;
mod mocks;
mod outputs;
mod pacing;
mod pending_trace;
mod plain_secrets;
mod reading;
mod references;
mod register;
mod registered;
mod registry;
mod report;
mod requests;
mod resources;
mod rewrites;
mod rules;
mod secret_checks;
mod serialize;
mod settings;
mod setup;
mod shared;
mod stall;
mod stall_timer;
mod start;
mod state;
mod tasks;
mod trace;
mod transforms;
mod views;
mod waiting;
mod work;

pub use declaration::{Declaration, Edit, Position, ResourceKind};
pub use events::*;
pub use handle::Runtime;
pub use invoke::Invocation;
pub use log::LogMessage;
pub use register::Registration;
pub use registry::Registry;
pub use requests::GET_RESOURCE;
pub use settings::{Backend, MAX_IN_FLIGHT, Settings};
pub use setup::{Package, StackCallback};
pub use stall::Wait;
pub use waiting::POLL_INTERVAL;
