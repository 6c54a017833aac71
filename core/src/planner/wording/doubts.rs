//! What a plan can't tell, each with what would settle it.

use std::fmt::{self, Display};

use super::reasons::tie;
use crate::planner::links::Link;
use crate::planner::state::name_of;

/// What a reason starts with when it states a doubt.
pub const UNCERTAIN: &str = "uncertain: ";

pub(super) const PREVIEW: &str = "run `ferrule preview`, which asks the real providers";
const UPSTREAM: &str = "deploy the change to that resource first, or remove the doubt about it";
const SOURCE_FIRST: &str =
    "deploy the change to the resource that the value comes from first, or use --allow";
const MOCK_OUTPUT: &str = "plan from --state, mock the output, or run `ferrule preview`";
pub(super) const RULES: &str = "give that type an entry in the rules, or run `ferrule preview`";
const BY_ARGUMENTS: &str = "mock the function by its arguments; `ferrule preview --record` writes such mocks";
pub(super) const PASSPHRASE: &str = "set PULUMI_CONFIG_PASSPHRASE; or export with --show-secrets and give the value with \
                          --config; or run `ferrule preview`";

/// Something that a plan can't tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    /// What is not known.
    pub cause: String,
    /// What would settle it.
    pub cure: &'static str,
}

impl Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{UNCERTAIN}{}", self.cause)
    }
}

fn doubt(cause: impl Display, cure: &'static str) -> Doubt {
    Doubt { cause: cause.to_string(), cure }
}

/// Why two values can't be compared.
#[derive(Clone, Copy)]
pub enum Obstacle {
    Unread,
    SealedState,
    SealedConfig,
    Unreadable,
    Unknown,
    OtherOutput,
}

pub fn incomparable(place: &str, obstacle: Obstacle, may_replace: bool) -> Doubt {
    let (why, cure) = match obstacle {
        Obstacle::Unread => ("names a file or address whose contents aren't read", PREVIEW),
        Obstacle::SealedState => ("is encrypted in the state", PASSPHRASE),
        Obstacle::SealedConfig => ("may hold configuration that is encrypted", PASSPHRASE),
        Obstacle::Unreadable => ("can't be read from the state", PREVIEW),
        Obstacle::Unknown => ("isn't known offline", MOCK_OUTPUT),
        Obstacle::OtherOutput => ("now takes another output that isn't known offline", MOCK_OUTPUT),
    };
    let stakes = if may_replace { "; a change may replace the resource" } else { "" };
    doubt(format_args!("{place} {why}, and is taken to be unchanged{stakes}"), cure)
}

pub fn no_rules(type_token: &str) -> Doubt {
    doubt(format_args!("there are no rules for `{type_token}`, so the provider may still replace it"), RULES)
}

pub fn may_go_first(type_token: &str) -> Doubt {
    doubt(format_args!("there are no rules for `{type_token}`, so the provider may delete it first"), RULES)
}

pub fn misspelt_rule(change: &str) -> Doubt {
    let cure = "spell the path in the rules as the provider does";
    doubt(format_args!("{change}, and forceNew has nearly this path; spell it so in the rules"), cure)
}

pub fn watched_inside(change: &str) -> Doubt {
    let cure = "make that value known, by deploying its source first";
    doubt(format_args!("{change}, and replaceOnChanges names a part of it"), cure)
}

pub fn trigger() -> Doubt {
    doubt("its replacementTrigger can't be compared offline", MOCK_OUTPUT)
}

pub fn trigger_source() -> Doubt {
    doubt("its replacementTrigger may come from a resource that is uncertain", "settle the other doubts")
}

pub fn unread_import() -> Doubt {
    doubt("it can't be read offline; if it differs from the program, it is updated as well", PREVIEW)
}

pub fn in_apply() -> Doubt {
    doubt(
        "if it is declared in an `apply` on a value that isn't known yet, it is not deleted, and may be changed or \
         replaced",
        "declare it outside the `apply`, or approve its removal with --allow",
    )
}

pub fn unplaced_child(component: &str) -> Doubt {
    let component = name_of(component);
    doubt(
        format_args!(
            "the state doesn't say whether the remote component `{component}` made it, or the program, which no \
             longer declares it"
        ),
        PREVIEW,
    )
}

pub fn provider_unruled(place: &str, provider_type: &str) -> Doubt {
    doubt(
        format_args!(
            "its provider's {place} changed and there are no rules for `{provider_type}`, so the provider may still \
             replace it"
        ),
        RULES,
    )
}

pub fn provider_unset(place: &str) -> Doubt {
    let cure = "set that value in the configuration, or state in the provider's rules that it forces nothing";
    doubt(format_args!("its provider's {place} is not set any more, so the environment decides it"), cure)
}

pub fn provider_incomparable(place: &str) -> Doubt {
    doubt(
        format_args!("its provider's {place} is encrypted or unknown, and may force a new provider"),
        PASSPHRASE,
    )
}

pub fn region() -> Doubt {
    let cure = "set `region` on the resource or its provider, or run `ferrule preview`";
    doubt("it takes its `region` from a provider that isn't known to have the region in the state", cure)
}

pub fn remote(why: impl Display) -> Doubt {
    doubt(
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

pub fn views() -> Doubt {
    doubt("its provider manages further resources for it, which a change may replace", PREVIEW)
}

/// How a doubt about one resource reaches another.
#[derive(Clone)]
pub enum Route {
    /// By what the program says now.
    Link(Link),
    /// By what the state says, if the source is deleted first.
    Cascade(Link),
    /// The resource is declared in an `apply` on the source, or has an option from it.
    Callback,
    /// The source is the remote component that makes it.
    Maker,
    /// The resource is the remote component that makes the source.
    Child,
    /// The resource has a trigger of unknown origin.
    Trigger,
    /// In the state, the source is the resource's `deletedWith`.
    Owner,
    /// The resource is a provider that a preview doesn't list.
    HiddenProvider,
}

/// The worst that may befall the source of a doubt.
#[derive(Clone, Copy)]
pub enum Fate {
    MayBeReplaced,
    MayDiffer,
    Updated,
    Succeeded,
}

pub fn passed_on(route: &Route, source: &str, fate: Fate) -> Doubt {
    let (which, cure) = match fate {
        Fate::MayBeReplaced => ("which may be replaced", UPSTREAM),
        Fate::MayDiffer => ("whose outputs may differ from those assumed here", UPSTREAM),
        Fate::Updated => ("whose update may change its outputs", PREVIEW),
        Fate::Succeeded => {
            ("whose successor may have other nested outputs or other values than its mock", PREVIEW)
        }
    };
    let name = name_of(source);
    match route {
        Route::Link(link) => doubt(format_args!("{}, {which}", tie(link, source)), cure),
        Route::Cascade(link) => doubt(
            format_args!(
                "in the state {}, which may be deleted first, so the engine may still replace it, deleting it earlier",
                tie(link, source)
            ),
            "state in the rules that the input forces nothing, or remove the link in a deployment of its own",
        ),
        Route::Callback => doubt(
            format_args!("it is declared in an `apply` on `{name}`, or has an option from it, {which}"),
            cure,
        ),
        Route::Maker => {
            doubt(format_args!("the remote component `{name}` makes it, and may replace it"), PREVIEW)
        }
        Route::Child => doubt(format_args!("its outputs may come from its child `{name}`, {which}"), cure),
        Route::Trigger => trigger_source(),
        Route::Owner => doubt(format_args!("the state says that it is deleted with `{name}`, {which}"), cure),
        Route::HiddenProvider => doubt(
            "the preview hides providers whose names start with `default`, and its configuration may come from a \
             resource that is uncertain",
            "settle the other doubts",
        ),
    }
}

pub fn unmocked(token: &str) -> Doubt {
    doubt(format_args!("the function `{token}` has no mock"), BY_ARGUMENTS)
}

pub fn one_mock(token: &str) -> Doubt {
    doubt(
        format_args!("one mock answers for calls of `{token}` that differ in their arguments or provider"),
        BY_ARGUMENTS,
    )
}

pub fn unrecorded_arguments(token: &str) -> Doubt {
    doubt(
        format_args!("the mock of `{token}` may not fit its arguments, which a state doesn't record"),
        BY_ARGUMENTS,
    )
}

pub fn function_provider(token: &str) -> Doubt {
    doubt(format_args!("what serves `{token}` changed, so its mock may be out of date"), PREVIEW)
}

pub fn stack_reference(urn: &str) -> Doubt {
    let cure = "give the stack reference its `outputs` in the mocks, or run `ferrule preview`";
    doubt(format_args!("the stack reference `{}` may have other outputs by now", name_of(urn)), cure)
}

pub fn stand_in(key: &str) -> Doubt {
    doubt(format_args!("the program got a stand-in for the encrypted configuration `{key}`"), PASSPHRASE)
}

pub fn migrations(urn: &str) -> Doubt {
    doubt(format_args!("the state migrations of `{}` are not run", name_of(urn)), PREVIEW)
}

pub fn unasked() -> Doubt {
    let cure = "deploy what the provider's configuration comes from first";
    doubt(
        "its provider's configuration isn't known yet, so the engine didn't ask whether it is replaced",
        cure,
    )
}

pub fn unknown_input(key: &str) -> Doubt {
    doubt(
        format_args!("`{key}` isn't known yet, and the provider may replace it once it sees the value"),
        SOURCE_FIRST,
    )
}

pub fn stale_read(key: &str, read: &str, changed: &str) -> Doubt {
    let (read, changed) = (name_of(read), name_of(changed));
    doubt(
        format_args!(
            "`{key}` comes from `{read}`, which the deployment may read only after it has changed `{changed}`"
        ),
        SOURCE_FIRST,
    )
}

/// Without `key`, it is about what the resource takes from the `apply` that declares it, or from an option.
pub fn stale_function(key: Option<&str>, changed: &str) -> Doubt {
    let what = key.map_or("a value that it uses".to_owned(), |key| format!("`{key}`"));
    let changed = name_of(changed);
    doubt(
        format_args!(
            "{what} may come from a function that the deployment calls only after it has changed `{changed}`"
        ),
        SOURCE_FIRST,
    )
}

pub fn copied_id(key: &str, source: &str) -> Doubt {
    doubt(format_args!("`{key}` contains the id of `{}`, which may be replaced", name_of(source)), UPSTREAM)
}

pub fn owner_deleted(owner: &str) -> Doubt {
    doubt(
        format_args!(
            "the state says that it is deleted with `{}`, and this change deletes that",
            name_of(owner)
        ),
        "remove its deletedWith in a deployment of its own, if the two really are independent",
    )
}

pub fn maybe_generated(key: &str) -> Doubt {
    doubt(
        format_args!(
            "the state has a `{key}` that the program doesn't set, and doesn't say whether the provider generated it"
        ),
        "plan with --providers, or run `ferrule preview`",
    )
}

pub fn dynamic_diff() -> Doubt {
    doubt("its dynamic provider's `diff` isn't run offline, and may depend on more than its inputs", PREVIEW)
}

pub fn refreshed() -> Doubt {
    doubt("its provider has it refreshed before each update, which may find a change", PREVIEW)
}

pub fn left_out() -> Doubt {
    doubt("the preview leaves it out", "preview without --target and --exclude")
}

pub fn partial() -> Doubt {
    doubt(
        "the preview leaves resources out, and may not list them all",
        "preview without --target and --exclude",
    )
}

pub fn abridged() -> Doubt {
    let cure = "save it with `pulumi preview --json --show-sames --show-replacement-steps`";
    doubt("the saved preview doesn't list every step", cure)
}

pub fn unseen_children() -> Doubt {
    doubt(
        "its children are not shown, and the selector may match one of them",
        "plan from --state, or run `ferrule preview`",
    )
}

pub fn no_step() -> Doubt {
    doubt("no step says what becomes of it", "preview without --target and --exclude")
}

pub fn released() -> Doubt {
    doubt(
        "the program only reads it from now on, and any other id would delete it",
        "approve that with --allow",
    )
}
