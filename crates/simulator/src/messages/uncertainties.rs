//! What an offline plan can't tell, each with its remedy.

use std::fmt::Display;

use ferrule_plan::state::name_of;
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

pub fn no_rules(type_token: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!("there are no rules for `{type_token}`, so the provider may still replace it"),
        RULES,
    )
}

pub fn may_go_first(type_token: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!("there are no rules for `{type_token}`, so the provider may delete it first"),
        RULES,
    )
}

pub fn misspelt_rule(change: &str) -> Uncertainty {
    let remedy = "spell the path in the rules as the provider does";
    Uncertainty::new(
        format_args!("{change}, and forceNew has a path that looks like a misspelling of it"),
        remedy,
    )
}

pub fn watched_inside(change: &str) -> Uncertainty {
    let remedy = "make that value known, by deploying its source first";
    Uncertainty::new(format_args!("{change}, and replaceOnChanges names a part of it"), remedy)
}

pub fn trigger() -> Uncertainty {
    Uncertainty::new("its replacementTrigger can't be compared offline", MOCK_OUTPUT)
}

pub fn unread_import() -> Uncertainty {
    Uncertainty::new(
        "it can't be read offline; if it differs from the program, it is updated as well",
        PREVIEW,
    )
}

pub fn unplaced_child(component: &str) -> Uncertainty {
    let component = name_of(component);
    Uncertainty::new(
        format_args!(
            "the state doesn't say whether the remote component `{component}` made it, or the program, which no \
             longer declares it"
        ),
        PREVIEW,
    )
}

pub fn provider_unruled(place: &str, provider_type: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!(
            "its provider's {place} changed and there are no rules for `{provider_type}`, so the provider may still \
             replace it"
        ),
        RULES,
    )
}

pub fn provider_unset(place: &str) -> Uncertainty {
    let remedy =
        "set that value in the configuration, or state in the provider's rules that it forces nothing";
    Uncertainty::new(
        format_args!(
            "its provider's {place} is not set any more, so its value now comes from the environment"
        ),
        remedy,
    )
}

pub fn provider_incomparable(place: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!("its provider's {place} is encrypted or unknown, and may force a new provider"),
        PASSPHRASE,
    )
}

pub fn region() -> Uncertainty {
    let remedy = "set `region` on the resource or its provider, or run `ferrule preview`";
    Uncertainty::new(
        "it takes its `region` from a provider that isn't known to have the region in the state",
        remedy,
    )
}

pub fn remote(why: impl Display) -> Uncertainty {
    Uncertainty::new(
        format_args!("it is a remote component whose provider may change or replace its children: {why}"),
        PREVIEW,
    )
}

pub const REMOTE_INPUTS: &str = "its inputs changed";
pub const REMOTE_UNRECORDED: &str = "the state doesn't record its inputs";
pub const REMOTE_VERSION: &str = "its package may have another version";
pub const REMOTE_OPTIONS: &str = "its name, its options or its kind changed";
pub const REMOTE_TRANSFORMS: &str = "transforms apply to them, and can't be run offline";
pub const REMOTE_PROVIDERS: &str = "the configuration of a provider changed";
pub fn views() -> Uncertainty {
    Uncertainty::new("its provider manages further resources for it, which a change may replace", PREVIEW)
}

pub fn unmocked(token: &str) -> Uncertainty {
    Uncertainty::new(format_args!("the function `{token}` has no mock"), BY_ARGUMENTS)
}

pub fn one_mock(token: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!("one mock answers for calls of `{token}` that differ in their arguments or provider"),
        BY_ARGUMENTS,
    )
}

pub fn unrecorded_arguments(token: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!("the mock of `{token}` may not fit its arguments, which a state doesn't record"),
        BY_ARGUMENTS,
    )
}

pub fn function_provider(token: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!("the provider or receiver of `{token}` changed, so its mock may be out of date"),
        PREVIEW,
    )
}

pub fn stack_reference(urn: &str) -> Uncertainty {
    let remedy = "give the stack reference its `outputs` in the mocks, or run `ferrule preview`";
    Uncertainty::new(
        format_args!("the stack reference `{}` may have other outputs by now", name_of(urn)),
        remedy,
    )
}

pub fn placeholder(key: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!("the program got a placeholder for the encrypted configuration `{key}`"),
        PASSPHRASE,
    )
}

pub fn migrations(urn: &str) -> Uncertainty {
    Uncertainty::new(format_args!("the state migrations of `{}` are not run", name_of(urn)), PREVIEW)
}

pub fn maybe_generated(key: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!(
            "the state has a `{key}` that the program doesn't set, and doesn't say whether the provider generated it"
        ),
        "plan with --providers, or run `ferrule preview`",
    )
}

pub fn dynamic_diff() -> Uncertainty {
    Uncertainty::new(
        "its dynamic provider's `diff` isn't run offline, and may depend on more than its inputs",
        PREVIEW,
    )
}

pub fn refreshed() -> Uncertainty {
    Uncertainty::new("its provider has it refreshed before each update, which may find a change", PREVIEW)
}
