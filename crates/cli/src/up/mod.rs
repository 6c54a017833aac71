//! `ferrule up`: previews, applies the gate, asks, and deploys with the engine held to what the gate has passed.
//!
//! A deployment can differ from its preview in harmless ways, as when a resource is declared in an `apply`. The engine
//! then stops, and the command goes round again: another preview, gate and deployment.

mod applies;
mod consent;
mod progress;
mod refresh;
mod remainder;
mod rounds;
mod stops;

pub use rounds::run;
