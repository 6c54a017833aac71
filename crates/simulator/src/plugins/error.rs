//! Why there is no answer from a provider's plugin that a plan may trust.

use std::time::Duration;

use ferrule_plan::uncertainty::{PREVIEW, Uncertainty};
use semver::Version;

use crate::messages::uncertainties::{PASSPHRASE, RULES};

/// Seconds that a plugin may take to start, and to answer one call.
pub const TIMEOUT_VARIABLE: &str = "FERRULE_PLUGIN_TIMEOUT";

const INSTALL: &str = "install that version with `pulumi plugin install`, or run `ferrule preview`";
const SET: &str = "set it on the provider, in the stack's configuration or with --config";
const WAIT: &str = "give it more seconds with FERRULE_PLUGIN_TIMEOUT, or run `ferrule preview`";
const PROVIDER_RULES: &str = "give the provider's type an entry in the rules, or run `ferrule preview`";

/// A `&'static str` is the name of a call or of a setting; in `Live`, a cause.
#[derive(Clone)]
pub enum PluginError {
    // The plugin.
    Platform,
    BadTimeout,
    Missing(Option<String>),
    OtherVersion { wanted: String, found: Option<Version> },
    Unversioned,
    OtherMajor(u64),
    Overridden,
    Parameterized,
    Dynamic,
    Unstarted,
    Stopped,
    Hung(&'static str, Duration),
    Crashed(&'static str),
    Failed(&'static str),
    Rejected(&'static str, Option<String>),
    CalledOut(&'static str),

    // Its configuration.
    Setting { key: String, is_listed: bool },
    UnknownSetting(String),
    Withheld(&'static str),
    Unset(&'static str),
    Autonaming,

    // The resource.
    MadeUp,
    Refreshed,
    Sealed,
    Incomparable,
    Unhashed,
    Live(&'static str),
    Unforeseen(String),
}

impl PluginError {
    pub fn uncertainty(&self, package: &str) -> Uncertainty {
        let not_asked = |why: &str| format!("wasn't asked: {why}");
        let (what, remedy) = match self {
            Self::Platform => (not_asked("plugins are isolated only on Linux and macOS"), PREVIEW),
            Self::BadTimeout => {
                (not_asked(&format!("{TIMEOUT_VARIABLE} is not a whole number of seconds above 0")), WAIT)
            }
            Self::Missing(Some(version)) => (format!("is not installed in version {version}"), INSTALL),
            Self::Missing(None) => ("is not installed".to_owned(), INSTALL),
            Self::OtherVersion { wanted, found: Some(found) } => {
                (format!("has version {found}, where {wanted} is needed"), INSTALL)
            }
            Self::OtherVersion { wanted, found: None } => {
                (format!("doesn't say that it has version {wanted}"), INSTALL)
            }
            Self::Unversioned => {
                (not_asked("the resource doesn't say which version it needs"), "give it the `version` option")
            }
            Self::OtherMajor(major) => {
                (not_asked(&format!("only its version {major} is known to answer offline")), RULES)
            }
            Self::Overridden => (not_asked("the project names a plugin of its own for it"), RULES),
            Self::Parameterized => (not_asked("its provider is parameterized, or maps variables"), RULES),
            Self::Dynamic => (not_asked("a dynamic provider needs the program's environment"), RULES),
            Self::Unstarted => ("didn't start in a clean environment".to_owned(), RULES),
            Self::Stopped => (not_asked("it hung or crashed earlier"), RULES),
            Self::Hung(call, limit) => (format!("didn't finish {call} in {} s", limit.as_secs()), WAIT),
            Self::Crashed(call) => (format!("crashed or became unavailable in {call}"), RULES),
            Self::Failed(call) => (format!("failed in {call}"), RULES),
            Self::Rejected(call, Some(key)) => (format!("rejected `{key}` in {call}"), PREVIEW),
            Self::Rejected(call, None) => (format!("rejected the inputs in {call}"), PREVIEW),
            Self::CalledOut(call) => (format!("tried to reach the network in {call}"), RULES),
            Self::Setting { key, is_listed: true } => {
                (not_asked(&format!("it isn't known what its setting `{key}` would connect to")), RULES)
            }
            Self::Setting { key, is_listed: false } => {
                (not_asked(&format!("it has the setting `{key}`, and no known way to run offline")), RULES)
            }
            Self::UnknownSetting(key) => {
                (format!("can't be shown its setting `{key}`, which is encrypted or unknown"), PASSPHRASE)
            }
            Self::Withheld(key) => {
                (format!("is never shown its setting `{key}`, which changed"), PROVIDER_RULES)
            }
            Self::Unset(key) => (not_asked(&format!("it takes its `{key}` from the environment")), SET),
            Self::Autonaming => (not_asked("pulumi:autonaming applies to the resource"), RULES),
            Self::MadeUp => (not_asked("no real provider made the resource's state"), RULES),
            Self::Refreshed => (not_asked("the engine refreshes the resource first"), PREVIEW),
            Self::Sealed => (not_asked("the resource's state has a value that can't be read"), PASSPHRASE),
            Self::Incomparable => {
                (not_asked("an input can't be compared"), "settle the doubt about that input")
            }
            Self::Unhashed => {
                (not_asked("an input names a file or address whose contents aren't read"), PREVIEW)
            }
            Self::Live(why) => (format!("needs a cluster: {why}"), PREVIEW),
            Self::Unforeseen(key) => {
                (format!("sees no replacement, but the real value of `{key}` isn't known offline"), PREVIEW)
            }
        };
        Uncertainty { cause: format!("the plugin `{package}` {what}"), remedy }
    }
}
