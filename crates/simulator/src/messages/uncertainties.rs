//! What an offline plan can't tell, each with its remedy.

use ferrule_core::urn::name_of;
use ferrule_plan::uncertainty::Uncertainty;

pub use ferrule_plan::uncertainty::{PREVIEW, in_apply, passed_on, stale_function};

const MOCK_OUTPUT: &str = "plan from --state, mock the output, or run `ferrule preview`";
const BY_ARGUMENTS: &str = "mock the function by its arguments; `ferrule preview --record` writes such mocks";

pub const RULES: &str = "give that type an entry in the rules, or run `ferrule preview`";
pub const PASSPHRASE: &str = "set PULUMI_CONFIG_PASSPHRASE; or export with --show-secrets and give the value with \
                          --config; or run `ferrule preview`";

// Why two values can't be compared, each with its remedy.
pub const UNREAD_CONTENTS: (&str, &str) = ("refers to a file or URL that can't be read offline", PREVIEW);
pub const ENCRYPTED_STATE: (&str, &str) = ("is encrypted in the state", PASSPHRASE);
pub const ENCRYPTED_CONFIG: (&str, &str) = ("may hold configuration that is encrypted", PASSPHRASE);
pub const UNREADABLE: (&str, &str) = ("can't be read from the state", PREVIEW);
pub const UNKNOWN: (&str, &str) = ("isn't known offline", MOCK_OUTPUT);
pub const OTHER_OUTPUT: (&str, &str) = ("now takes another output that isn't known offline", MOCK_OUTPUT);

pub fn incomparable(place: &str, (why, remedy): (&str, &'static str), may_replace: bool) -> Uncertainty {
    let consequence = if may_replace { "; a change may replace the resource" } else { "" };
    Uncertainty::new(format_args!("{place} {why}, and is assumed to be unchanged{consequence}"), remedy)
}

// Why a remote component's children may change.
pub const REMOTE_INPUTS: &str = "its inputs changed";
pub const REMOTE_UNRECORDED: &str = "the state doesn't record its inputs";
pub const REMOTE_VERSION: &str = "its package may have another version";
pub const REMOTE_OPTIONS: &str = "its name, its options or its kind changed";
pub const REMOTE_TRANSFORMS: &str = "transforms apply to them, and can't be run offline";
pub const REMOTE_PROVIDERS: &str = "the configuration of a provider changed";

/// Defines a function for each entry `name(parameters) => remedy, cause;`. The cause is formatted as by `format!`.
macro_rules! uncertainties {
    ($($name:ident($($parameter:ident),*) => $remedy:expr, $cause:literal $(, $argument:expr)*;)*) => {$(
        pub fn $name($($parameter: &str),*) -> Uncertainty {
            Uncertainty::new(format_args!($cause $(, $argument)*), $remedy)
        }
    )*};
}

uncertainties! {
    // A resource's own inputs and options.
    no_rules(type_token) => RULES, "there are no rules for `{type_token}`, so the provider may still replace it";
    may_go_first(type_token) => RULES, "there are no rules for `{type_token}`, so the provider may delete it first";
    misspelt_rule(change) => "spell the path in the rules as the provider does",
        "{change}, and forceNew has a path that looks like a misspelling of it";
    watched_inside(change) => "make that value known, by deploying its source first",
        "{change}, and replaceOnChanges names a part of it";
    trigger() => MOCK_OUTPUT, "its replacementTrigger can't be compared offline";
    unread_import() => PREVIEW, "it can't be read offline; if it differs from the program, it is updated as well";
    maybe_generated(key) => "plan with --providers, or run `ferrule preview`",
        "the state has a `{key}` that the program doesn't set, and doesn't say whether the provider generated it";

    // Its provider.
    provider_unruled(place, provider_type) => RULES,
        "its provider's {place} changed and there are no rules for `{provider_type}`, so the provider may still \
         replace it";
    provider_unset(place) => "set that value in the configuration, or state in the provider's rules that it forces nothing",
        "its provider's {place} is not set any more, so its value now comes from the environment";
    provider_incomparable(place) => PASSPHRASE,
        "its provider's {place} is encrypted or unknown, and may force a new provider";
    region() => "set `region` on the resource or its provider, or run `ferrule preview`",
        "it takes its `region` from a provider that isn't known to have the region in the state";
    dynamic_diff() => PREVIEW, "its dynamic provider's `diff` isn't run offline, and may depend on more than its inputs";
    refreshed() => PREVIEW, "its provider has it refreshed before each update, which may find a change";

    // The resources that a provider makes for it.
    remote(why) => PREVIEW, "it is a remote component whose provider may change or replace its children: {why}";
    unplaced_child(component) => PREVIEW,
        "the state doesn't say whether the remote component `{}` made it, or the program, which no longer declares it",
        name_of(component);
    views() => PREVIEW, "its provider manages further resources for it, which a change may replace";

    // What may affect any resource.
    unmocked(token) => BY_ARGUMENTS, "the function `{token}` has no mock";
    one_mock(token) => BY_ARGUMENTS, "one mock answers for calls of `{token}` that differ in their arguments or provider";
    unrecorded_arguments(token) => BY_ARGUMENTS,
        "the mock of `{token}` may not fit its arguments, which a state doesn't record";
    function_provider(token) => PREVIEW, "the provider or receiver of `{token}` changed, so its mock may be out of date";
    stack_reference(urn) => "give the stack reference its `outputs` in the mocks, or run `ferrule preview`",
        "the stack reference `{}` may have other outputs by now", name_of(urn);
    placeholder(key) => PASSPHRASE, "the program got a placeholder for the encrypted configuration `{key}`";
    migrations(urn) => PREVIEW, "the state migrations of `{}` are not run", name_of(urn);
}
