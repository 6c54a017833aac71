//! What the `ferrule` command needs from the operating system: child processes that get its interrupts, temporary
//! folders that an interrupt doesn't leave behind, and messages on standard error.
//!
//! `ferrule-pulumi` and `ferrule-project` both start processes through this crate. It may use only the core.

mod child;
mod error;
pub mod interrupts;
mod private_file;
pub mod stderr;
mod temp_folder;
mod thread;

pub use child::{Child, ChildKind, Event};
pub use error::Error;
pub use private_file::PrivateFile;
pub use temp_folder::TempFolder;
pub use thread::on_large_stack;
