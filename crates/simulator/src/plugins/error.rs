//! Why a provider's plugin gave no answer that a plan may trust.

use std::time::Duration;

use ferrule_plan::uncertainty::{PREVIEW, Uncertainty};
use semver::Version;

use crate::messages::uncertainties::{PASSPHRASE, RULES};

/// Seconds that a plugin may take to start, and to answer one call.
pub const TIMEOUT_VARIABLE: &str = "FERRULE_PLUGIN_TIMEOUT";

pub type Result<T, E = PluginError> = std::result::Result<T, E>;

/// Each message continues "the plugin `aws` ". A `&'static str` is the name of a call or of a setting.
#[derive(Clone, Debug, thiserror::Error)]
pub enum PluginError {
    // Problems with the plugin.
    #[error("wasn't asked: plugins are isolated only on Linux and macOS")]
    Platform,
    #[error("wasn't asked: {TIMEOUT_VARIABLE} is not a whole number of seconds above 0")]
    BadTimeout,
    #[error("is not installed{}", .0.iter().map(|it| format!(" in version {it}")).collect::<String>())]
    Missing(Option<String>),
    #[error("has version {found}, where {wanted} is needed")]
    OtherVersion { wanted: String, found: Version },
    #[error("doesn't say that it has version {0}")]
    UnstatedVersion(String),
    #[error("wasn't asked: the resource doesn't say which version it needs")]
    Unversioned,
    #[error("wasn't asked: only its version {0} is known to answer offline")]
    OtherMajor(u64),
    #[error("wasn't asked: the project names a plugin of its own for it")]
    Overridden,
    #[error("wasn't asked: its provider is parameterized, or maps variables")]
    Parameterized,
    #[error("wasn't asked: a dynamic provider needs the program's environment")]
    Dynamic,
    #[error("didn't start in a clean environment")]
    Unstarted,
    #[error("wasn't asked: it hung or crashed earlier")]
    Stopped,
    #[error("didn't finish {} in {} s", .0, .1.as_secs())]
    Hung(&'static str, Duration),
    #[error("crashed or became unavailable in {0}")]
    Crashed(&'static str),
    #[error("failed in {0}")]
    Failed(&'static str),
    #[error("rejected {} in {}", .1.as_ref().map_or("the inputs".to_owned(), |key| format!("`{key}`")), .0)]
    Rejected(&'static str, Option<String>),
    #[error("tried to reach the network in {0}")]
    UsedNetwork(&'static str),

    // Problems with the provider's configuration.
    #[error("wasn't asked: it isn't known what its setting `{0}` would connect to")]
    UnlistedSetting(String),
    #[error("wasn't asked: it has the setting `{0}`, and no known way to run offline")]
    UnlistedProvider(String),
    #[error("can't be shown its setting `{0}`, which is encrypted or unknown")]
    UnknownSetting(String),
    #[error("is never shown its setting `{0}`, which changed")]
    Withheld(&'static str),
    #[error("wasn't asked: it takes its `{0}` from the environment")]
    Unset(&'static str),
    #[error("wasn't asked: pulumi:autonaming applies to the resource")]
    Autonaming,

    // Problems with the resource.
    #[error("wasn't asked: no real provider made the resource's state")]
    SimulatedState,
    #[error("wasn't asked: the engine refreshes the resource first")]
    Refreshed,
    #[error("wasn't asked: the resource's state has a value that can't be read")]
    EncryptedState,
    #[error("wasn't asked: an input can't be compared")]
    Incomparable,
    #[error("wasn't asked: an input refers to a file or URL that can't be read offline")]
    Unhashed,
    #[error("needs a cluster: {0}")]
    NeedsCluster(&'static str),
    #[error("sees no replacement, but the real value of `{0}` isn't known offline")]
    UnknownInput(String),
}

impl PluginError {
    pub fn uncertainty(&self, package: &str) -> Uncertainty {
        let remedy = match self {
            Self::Missing(_) | Self::OtherVersion { .. } | Self::UnstatedVersion(_) => {
                "install that version with `pulumi plugin install`, or run `ferrule preview`"
            }
            Self::BadTimeout | Self::Hung(..) => {
                "give it more seconds with FERRULE_PLUGIN_TIMEOUT, or run `ferrule preview`"
            }
            Self::Unversioned => "give it the `version` option",
            Self::Unset(_) => "set it on the provider, in the stack's configuration or with --config",
            Self::Withheld(_) => "give the provider's type an entry in the rules, or run `ferrule preview`",
            Self::Incomparable => "first resolve the uncertainty about that input",
            Self::UnknownSetting(_) | Self::EncryptedState => PASSPHRASE,
            Self::Platform
            | Self::Rejected(..)
            | Self::Refreshed
            | Self::Unhashed
            | Self::NeedsCluster(_)
            | Self::UnknownInput(_) => PREVIEW,
            _ => RULES,
        };
        Uncertainty::new(format_args!("the plugin `{package}` {self}"), remedy)
    }
}
