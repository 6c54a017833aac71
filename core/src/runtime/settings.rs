//! What a run is started with.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::config::plain_key;
use crate::diagnostic::Levels;
use crate::dialect::Dialect;
use crate::monitor::Monitor;
use crate::settings::SETTINGS;
use crate::spelling::{Tolerance, nearest};
use crate::{Code, Error, Result, selector, urn};

/// The most registrations in flight, whatever the engine's `parallel` allows.
pub const MAX_IN_FLIGHT: usize = 512;

/// What the language host tells a program.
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
    /// The stack's organization, or empty.
    pub organization: String,
    /// The folder of the project file, if the language host names it.
    pub root_directory: Option<PathBuf>,
    /// Whether it is an inline program of the Automation API, whose process the CLI didn't start.
    pub is_inline: bool,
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
    /// A simulator of the engine, over gRPC at this `host:port`.
    Simulator(String),
    /// A monitor in this process.
    Embedded(Arc<dyn Monitor>),
    /// The binding's mocks, through [`Event::Callback`](super::Event::Callback).
    Mocks,
}

impl Backend {
    /// How long a run may wait without progress, unless `ferrule:waitLimit` is set.
    pub(super) fn wait_limit(&self) -> Duration {
        let is_real =
            matches!(self, Self::Engine { monitor, .. } if !crate::trace::is_offline_monitor(monitor));
        Duration::from_secs(if is_real { 1800 } else { 60 })
    }
}

impl Settings {
    /// An update with no configuration.
    pub fn new(dialect: Dialect, project: impl Into<String>, stack: impl Into<String>) -> Self {
        Self {
            dialect,
            project: project.into(),
            stack: stack.into(),
            dry_run: false,
            parallel: 0,
            config: BTreeMap::new(),
            organization: String::new(),
            root_directory: None,
            is_inline: false,
        }
    }

    /// The URN that the engine gives a resource of this stack.
    pub(super) fn urn(&self, parent: &str, type_token: &str, name: &str) -> String {
        urn::create(&self.stack, &self.project, parent, type_token, name)
    }

    pub(super) fn full_stack_name(&self) -> String {
        let Self { organization, project, stack, .. } = self;
        if organization.is_empty() { stack.clone() } else { format!("{organization}/{project}/{stack}") }
    }

    pub(super) fn in_flight(&self) -> usize {
        usize::try_from(self.parallel).ok().filter(|n| *n > 0).map_or(MAX_IN_FLIGHT, |n| n.min(MAX_IN_FLIGHT))
    }
}

/// The configuration that the core itself reads.
#[derive(Clone, Debug, Default)]
pub(super) struct Config {
    pub levels: Levels,
    /// Zero waits for ever.
    pub wait_limit: Option<Duration>,
    /// The selectors in `ferrule:keep`.
    pub keep: Arc<selector::Selectors>,
    pub reads_state: bool,
    pub server_side_apply: Option<bool>,
}

const NAMESPACE: &str = "ferrule";

impl Config {
    pub fn read(config: &BTreeMap<String, String>, project: &str) -> Result<Self> {
        let config = BTreeMap::from_iter(config.iter().map(|(key, text)| (plain_key(key), text.as_str())));
        config.keys().try_for_each(|key| check_key(key, project))?;
        let get = |key: &str| config.get(key).copied();
        let invalid = |problem: String| {
            Error::new(Code::InvalidSetting, format_args!("the configuration value {problem}"))
        };
        let flag = |key: &str| {
            get(key)
                .map_or(Some(false), boolean)
                .ok_or_else(|| invalid(format!("{key} must be true or false")))
        };
        let wait_limit = get("ferrule:waitLimit").map(|text| {
            let limit =
                text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            limit.ok_or_else(|| {
                invalid("ferrule:waitLimit must be a number of seconds, or 0 for no limit".to_owned())
            })
        });
        Ok(Self {
            levels: Levels::new(get("ferrule:checks"), flag("ferrule:strict")?)?,
            keep: Arc::new(selector::parse_setting(get(selector::KEEP_SETTING).unwrap_or_default())?.into()),
            reads_state: flag("ferrule:readState")?,
            wait_limit: wait_limit.transpose()?,
            server_side_apply: get("kubernetes:enableServerSideApply").and_then(boolean),
        })
    }
}

/// Refuses a key that is meant for Ferrule and isn't one of its settings. The project's own keys may have any name.
fn check_key(key: &str, project: &str) -> Result<()> {
    let Some((namespace, name)) = key.split_once(':').filter(|(namespace, _)| *namespace != project) else {
        return Ok(());
    };
    let keys = SETTINGS.map(|setting| setting.name);
    let is_setting = keys.contains(&name);
    let is_wrong = match namespace {
        NAMESPACE => !is_setting,
        _ => is_setting && nearest(namespace, [NAMESPACE], Tolerance::OneTypo).is_some(),
    };
    if !is_wrong {
        return Ok(());
    }
    let advice = match (name.split_once(['.', ':']), nearest(name, keys, Tolerance::Loose)) {
        (Some(("checks", _)), _) => "set it with `pulumi config set --path`".to_owned(),
        (_, Some(meant)) => format!("did you mean `{NAMESPACE}:{meant}`?"),
        _ => format!("the settings are {}", keys.join(", ")),
    };
    Err(Error::new(
        Code::InvalidSetting,
        format_args!("the configuration key `{key}` is not a setting of Ferrule; {advice}"),
    ))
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
