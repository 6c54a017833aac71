//! Project and stack files, read with the meaning that the engine's YAML and JSON libraries give them.

mod reader;
mod scalar;
mod text;

pub use reader::{read, read_optional};
pub use text::to_text;
