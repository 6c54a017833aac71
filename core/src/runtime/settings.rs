//! What a run is started with.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::dialect::Dialect;
use crate::monitor::Monitor;
use crate::{Error, ErrorKind, Result};

/// The most registrations in flight, whatever the engine's `parallel` allows.
pub const MAX_IN_FLIGHT: usize = 512;

/// The facts of one run.
#[derive(Clone)]
pub struct Settings {
    /// The official SDK to follow.
    pub dialect: Dialect,
    /// The project's name.
    pub project: String,
    /// The stack's name.
    pub stack: String,
    /// Whether this is a preview.
    pub dry_run: bool,
    /// How many registrations may be in flight. Zero or less leaves it to [`MAX_IN_FLIGHT`].
    pub parallel: i64,
    /// The stack's configuration, by `namespace:key`.
    pub config: BTreeMap<String, String>,
}

/// Who answers a run's requests.
pub enum Backend {
    /// The engine, over gRPC.
    Engine {
        /// The resource monitor's `host:port`.
        monitor: String,
        /// The log's `host:port`.
        engine: String,
    },
    /// A monitor in this process.
    Embedded(Arc<dyn Monitor>),
    /// The host's mocks, through [`Event::Callback`](super::Event::Callback).
    Mocks,
}

impl Backend {
    /// How long a run may stand still, unless `ferrule:waitLimit` says otherwise.
    pub(super) fn wait_limit(&self) -> Duration {
        let is_real =
            matches!(self, Self::Engine { monitor, .. } if !crate::trace::is_offline_monitor(monitor));
        Duration::from_secs(if is_real { 1800 } else { 60 })
    }
}

impl Settings {
    /// An update with no configuration.
    pub fn new(dialect: Dialect, project: impl Into<String>, stack: impl Into<String>) -> Self {
        let (project, stack) = (project.into(), stack.into());
        Self { dialect, project, stack, dry_run: false, parallel: 0, config: BTreeMap::new() }
    }

    pub(super) fn in_flight(&self) -> usize {
        usize::try_from(self.parallel).ok().filter(|n| *n > 0).map_or(MAX_IN_FLIGHT, |n| n.min(MAX_IN_FLIGHT))
    }
}

/// The configuration that the core itself reads.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Switches {
    pub strict: bool,
    /// Zero waits for ever.
    pub wait_limit: Option<Duration>,
    pub server_side_apply: Option<bool>,
}

impl Switches {
    pub fn read(config: &BTreeMap<String, String>) -> Result<Self> {
        let get = |namespace: &str, key: &str| {
            config
                .get(&format!("{namespace}:{key}"))
                .or_else(|| config.get(&format!("{namespace}:config:{key}")))
        };
        let strict = get("ferrule", "strict").map_or(Some(false), |text| boolean(text)).ok_or_else(|| {
            Error::new(ErrorKind::Usage, "the configuration value ferrule:strict must be true or false")
        })?;
        let server_side_apply = get("kubernetes", "enableServerSideApply").and_then(|text| boolean(text));
        let wait_limit = get("ferrule", "waitLimit").map(|text| {
            text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or_else(|| {
                let message = "the configuration value ferrule:waitLimit must be a number of seconds, or 0 for no limit";
                Error::new(ErrorKind::Usage, message)
            })
        });
        Ok(Self { strict, wait_limit: wait_limit.transpose()?, server_side_apply })
    }
}

/// The variables that the official SDKs obey.
#[derive(Clone, Copy, Debug)]
pub(super) struct Environment {
    pub accept_resources: bool,
    pub legacy_apply: bool,
    pub lists_rewrites: bool,
    pub skip_cycles: bool,
    pub server_side_apply: Option<bool>,
}

impl Environment {
    pub fn read() -> Self {
        let get = |name| std::env::var(name).ok().and_then(|text| boolean(&text));
        Self {
            accept_resources: get("PULUMI_DISABLE_RESOURCE_REFERENCES") != Some(true),
            legacy_apply: get("PULUMI_ENABLE_LEGACY_APPLY") == Some(true),
            lists_rewrites: get(crate::trace::LIST_REWRITES) == Some(true),
            skip_cycles: get("PULUMI_ERROR_ON_DEPENDENCY_CYCLES") == Some(false),
            server_side_apply: get("PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY"),
        }
    }
}

fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}
