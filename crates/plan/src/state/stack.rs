//! The state of a whole stack, and the stack's name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ferrule_core::urn::Urn;
use ferrule_core::value::Properties;

use super::program::MockedCalls;
use super::resource::Resource;
use crate::mask::Secrets;

/// The stack that a program runs in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The project's name.
    pub project: String,
    /// The stack's name.
    pub stack: String,
}

impl Target {
    /// The project of a program that names none.
    pub const DEFAULT_PROJECT: &str = "project";
    /// The stack when none is chosen.
    pub const DEFAULT_STACK: &str = "dev";

    /// A configuration key with its namespace, which is the project unless it has one.
    pub fn qualify(&self, key: &str) -> String {
        match key.split_once(':') {
            Some((namespace, name)) => {
                format!("{namespace}:{}", name.strip_prefix("config:").unwrap_or(name))
            }
            None => format!("{}:{key}", self.project),
        }
    }
}

impl Default for Target {
    fn default() -> Self {
        Self { project: Self::DEFAULT_PROJECT.to_owned(), stack: Self::DEFAULT_STACK.to_owned() }
    }
}

/// The user named another project or stack than the one that the state belongs to.
#[derive(Debug, thiserror::Error)]
#[error("the state is that of stack `{}` in project `{}`, not of stack `{}` in project `{}`", .own.stack, .own.project, .chosen.stack, .chosen.project)]
pub struct TargetMismatch {
    own: Target,
    chosen: Target,
}

/// A stack's resources, each after those that it depends on.
#[derive(Clone, Default)]
pub struct State {
    /// The resources, without default providers.
    pub resources: Vec<Arc<Resource>>,
    /// The configuration of each package's default provider, by package. An exported state also has each by URN.
    pub default_providers: BTreeMap<String, Properties>,
    /// Whether it was exported from a real stack, in which every value was known.
    pub exported: bool,
    /// How many operations an interrupted deployment left pending.
    pub pending_operations: usize,
    /// The function calls that mocks answered for the program that left this state.
    pub calls: MockedCalls,
    /// The functions that that program called without a mock.
    pub unmocked: BTreeSet<String>,
    /// The ciphertext of each configuration value that couldn't be decrypted for that program.
    pub encrypted_config: BTreeMap<String, String>,
    /// The keys among those whose placeholders the program read as plain values.
    pub placeholders: BTreeSet<String>,
    /// The secrets in it, and those that the runs before it saw.
    pub secrets: Secrets,
}

impl State {
    /// The resources, without default providers.
    pub fn iter(&self) -> impl Iterator<Item = &Resource> {
        self.resources.iter().map(Arc::as_ref)
    }

    /// The project and stack that the resources belong to, if there are any.
    pub fn target(&self) -> Option<Target> {
        let urn = Urn::parse(&self.resources.first()?.urn)?;
        Some(Target { project: urn.project.to_owned(), stack: urn.stack.to_owned() })
    }

    /// The project and stack to plan in: the user's choice, else the state's, else the default. It is an error if the
    /// choice differs from the state's, since no URN would match.
    pub fn resolve_target(
        &self,
        project: Option<String>,
        stack: Option<String>,
    ) -> Result<Target, TargetMismatch> {
        let own = self.target();
        let fallback = own.clone().unwrap_or_default();
        let chosen =
            Target { project: project.unwrap_or(fallback.project), stack: stack.unwrap_or(fallback.stack) };
        match own {
            Some(own) if own != chosen => Err(TargetMismatch { own, chosen }),
            _ => Ok(chosen),
        }
    }
}
