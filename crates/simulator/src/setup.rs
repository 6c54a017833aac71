//! What a simulator knows besides the program and the state.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use ferrule_plan::state::Target;
use ferrule_plan::uncertainty::Uncertainty;

use crate::monitor::Mocks;
use crate::providers::rules::Rules;

/// The project, stack, configuration, rules and mocks of a simulated deployment.
#[derive(Clone, Default)]
pub struct Setup {
    /// The project and the stack.
    pub target: Target,
    /// The configuration, by full key. It configures the default providers.
    pub config: BTreeMap<String, String>,
    /// What providers would decide.
    pub rules: Arc<Rules>,
    /// What providers would return.
    pub mocks: Arc<Mocks>,
    /// Whether protected resources may be destroyed, as under `pulumi up --ignore-protect`.
    pub ignores_protect: bool,
}

/// What the caller has found out about a run from the project's files and the command line.
#[derive(Clone, Default)]
pub struct RunContext {
    /// The program's working directory, for the relative paths of assets. Empty means this process's.
    pub folder: PathBuf,
    /// The ciphertext of each configuration value for which the program gets a placeholder.
    pub encrypted_config: BTreeMap<String, String>,
    /// The caller's own uncertainties, which may affect any resource.
    pub uncertainties: Vec<Uncertainty>,
    /// The caller's own warnings, for the plan.
    pub warnings: Vec<String>,
    /// Why the engine would refuse the configuration.
    pub config_error: Option<String>,
    /// Whether the installed plugins are asked about the types that have no rules.
    pub ask_plugins: bool,
    /// The packages for which the project names a plugin of its own.
    pub own_plugins: Vec<String>,
    /// Whether the old state comes from this same program, with the same files and configuration.
    pub is_same_program: bool,
}
