//! A stack's configuration, as the engine gives it to a program: the stack file, then `--config`, then the project's
//! defaults for whatever is still unset.

mod declaration;
mod load;

pub use load::{Config, imported_environments};
