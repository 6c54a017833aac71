//! What a plan can't tell about the real deployment, and what the user can do about it.

use std::fmt::{self, Display};

use ferrule_core::urn::name_of;

use crate::reasons;
use crate::state::Link;

/// The prefix of a reason that states an uncertainty.
pub const UNCERTAIN: &str = "uncertain: ";

/// The remedy for whatever only a real provider knows.
pub const PREVIEW: &str = "run `ferrule preview`, which asks the real providers";
/// The remedy for an uncertainty that comes from another resource.
pub const UPSTREAM: &str = "deploy the change to that resource first, or resolve the uncertainty about it";
/// The remedy for an input that depends on another resource's change.
pub const SOURCE_FIRST: &str =
    "deploy the change to the resource that the value comes from first, or use --allow";
const DROP_OWNER: &str =
    "remove its deletedWith in a deployment of its own, if the two really are independent";
const APPROVE: &str = "approve that with --allow";
const OWNER_FIRST: &str = "deploy what that resource's inputs come from first";
const OTHERS: &str = "resolve the uncertainties about the other resources";

/// Something that a plan can't tell about the real deployment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uncertainty {
    /// What is not known.
    pub cause: String,
    /// What the user can do to find out, or to avoid the risk.
    pub remedy: &'static str,
}

impl Uncertainty {
    /// Pairs a cause with its remedy.
    pub fn new(cause: impl Display, remedy: &'static str) -> Self {
        Self { cause: cause.to_string(), remedy }
    }

    /// Whether an update plan can't stop it: the cloud's own cascade, a read, or a provider's step on a view.
    pub(crate) fn bypasses_plan(&self) -> bool {
        [DROP_OWNER, APPROVE, OWNER_FIRST].contains(&self.remedy)
    }
}

impl Display for Uncertainty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{UNCERTAIN}{}", self.cause)
    }
}

/// For a deleted resource that may only be missing because an `apply` didn't run.
pub fn in_apply() -> Uncertainty {
    Uncertainty::new(
        "if it is declared in an `apply` on a value that isn't known yet, it is not deleted, and may be changed or \
         replaced",
        "declare it outside the `apply`, or approve its removal with --allow",
    )
}

/// How uncertainty about one resource, the source, reaches another.
#[derive(Clone)]
pub enum Route {
    /// Through a link in the new program.
    Link(Link),
    /// Through a link in the old state, if the source is deleted first.
    Cascade(Link),
    /// The resource is declared in an `apply` on the source, or has an option from it.
    Callback,
    /// This input contains the id of the source.
    CopiedId(String),
    /// The source is the remote component that makes it.
    RemoteComponent,
    /// The resource is the remote component that makes the source.
    Child,
    /// The resource has a `replacementTrigger` whose origin isn't known.
    Trigger,
    /// In the state, the source is the resource's `deletedWith`.
    Owner,
    /// The resource is a provider that a preview doesn't list.
    HiddenProvider,
}

/// The worst that may happen to the source of an uncertainty.
#[derive(Clone, Copy)]
pub enum SourceChange {
    /// It may be replaced.
    MayBeReplaced,
    /// Its inputs, and so its outputs, may differ from those in the plan.
    MayDiffer,
    /// It is updated, which may change the outputs that its provider computes.
    Updated,
    /// It is replaced, and the simulator made up the replacement's outputs.
    Replaced,
}

/// The uncertainty that reaches a resource from `source` by `route`.
pub fn passed_on(route: &Route, source: &str, source_change: SourceChange) -> Uncertainty {
    let (which, remedy) = match source_change {
        SourceChange::MayBeReplaced => ("which may be replaced", UPSTREAM),
        SourceChange::MayDiffer => ("whose outputs may differ from those assumed here", UPSTREAM),
        SourceChange::Updated => ("whose update may change its outputs", PREVIEW),
        SourceChange::Replaced => ("which is replaced, so its nested or mocked outputs may change", PREVIEW),
    };
    let name = name_of(source);
    match route {
        Route::Link(link) => {
            Uncertainty::new(format_args!("{}, {which}", reasons::describe_link(link, source)), remedy)
        }
        Route::Cascade(link) => Uncertainty::new(
            format_args!(
                "in the state {}, which may be deleted first, so the engine may still replace it, deleting it earlier",
                reasons::describe_link(link, source)
            ),
            "state in the rules that the input forces nothing, or remove the link in a deployment of its own",
        ),
        Route::Callback => Uncertainty::new(
            format_args!("it is declared in an `apply` on `{name}`, or has an option from it, {which}"),
            remedy,
        ),
        Route::CopiedId(key) => {
            Uncertainty::new(format_args!("`{key}` contains the id of `{name}`, {which}"), remedy)
        }
        Route::RemoteComponent => Uncertainty::new(
            format_args!("the remote component `{name}` makes it, and may replace it"),
            PREVIEW,
        ),
        Route::Child => {
            Uncertainty::new(format_args!("its outputs may come from its child `{name}`, {which}"), remedy)
        }
        Route::Trigger => {
            Uncertainty::new("its replacementTrigger may come from a resource that is uncertain", OTHERS)
        }
        Route::Owner => {
            Uncertainty::new(format_args!("the state says that it is deleted with `{name}`, {which}"), remedy)
        }
        Route::HiddenProvider => Uncertainty::new(
            "the preview hides providers whose names start with `default`, and its configuration may come from a \
             resource that is uncertain",
            OTHERS,
        ),
    }
}

/// For an input that may come from a function whose result depends on the resource `changed`. Without `key`, it is
/// about a value from the `apply` that declares the resource, or from an option.
pub fn stale_function(key: Option<&str>, changed: &str) -> Uncertainty {
    let what = key.map_or("a value that it uses".to_owned(), |key| format!("`{key}`"));
    let changed = name_of(changed);
    Uncertainty::new(
        format_args!(
            "{what} may come from a function that the deployment calls only after it has changed `{changed}`"
        ),
        SOURCE_FIRST,
    )
}

pub(crate) fn owner_deleted(owner: &str) -> Uncertainty {
    Uncertainty::new(
        format_args!(
            "the state says that it is deleted with `{}`, and this change deletes that",
            name_of(owner)
        ),
        DROP_OWNER,
    )
}

pub(crate) fn view_of(owner: &str) -> Uncertainty {
    let cause =
        format_args!("the provider of `{}` manages it, and that resource is uncertain", name_of(owner));
    Uncertainty::new(cause, OWNER_FIRST)
}

pub(crate) fn unseen_children() -> Uncertainty {
    Uncertainty::new(
        "its children are not shown, and the selector may match one of them",
        "plan from --state, or run `ferrule preview`",
    )
}

pub(crate) fn no_step() -> Uncertainty {
    Uncertainty::new("no step says what becomes of it", "preview without --target and --exclude")
}

pub(crate) fn released() -> Uncertainty {
    Uncertainty::new("the program only reads it from now on, and any other id would delete it", APPROVE)
}

/// A remedy as a line of its own.
pub(crate) fn advice(remedy: &str) -> String {
    format!("what to do: {remedy}")
}
