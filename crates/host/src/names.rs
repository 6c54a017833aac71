//! What the command and the plugin agree on.

use std::path::PathBuf;

/// The first argument with which the plugin calls the `ferrule` command. The rest are for [`serve`](crate::serve).
pub const VERB: &str = "--language-host";
/// The name of the folder that is put on the CLI's `PATH`.
pub(crate) const FOLDER: &str = "ferrule-language-host";

/// The executable that has loaded the `ferrule` command. The plugin is a script that has it load the command again.
#[derive(Clone, Debug)]
pub enum Interpreter {
    /// A Python.
    Python(PathBuf),
    /// Node.
    Node(PathBuf),
}

/// Whether a message is the CLI's warning that it found Ferrule's host on `PATH`.
pub fn is_path_warning(message: &str) -> bool {
    message.contains(" from $PATH at ") && message.contains(&format!("/{FOLDER}/pulumi-language-"))
}
