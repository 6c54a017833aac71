//! What the runtime tells the binding, and what the binding answers.

use std::collections::BTreeMap;

use super::declaration::Position;
use crate::Result;
use crate::checks::Schema;
use crate::input::{Fields, ResourceId};
use crate::options::{CallbackId, Spec};
use crate::value::{Properties, Value};
pub use crate::wire::proto::LogSeverity as Severity;

/// Identifies a command or a callback, so that its result can be matched to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(pub u32);

/// Something that the binding should act on.
#[derive(Debug)]
pub enum Event {
    /// A watched resource has been registered, or has failed.
    Settled(ResourceId),
    /// A command has ended.
    Done(Ticket, Result<Resolved>),
    /// A function of the program is wanted. The binding must [`answer`](super::Runtime::answer) exactly once.
    Callback(Ticket, Box<Callback>),
    /// A log message, under mocks.
    Log(Severity, String),
    /// The I/O thread became idle. It may have been given more work since.
    Idle,
}

/// The content of an output.
#[derive(Clone, Default, PartialEq)]
pub struct Resolved {
    /// The value with no secret wrappers in it, or nothing if there is none. It may hold unknowns.
    pub value: Option<Value>,
    /// Whether the whole value is known.
    pub known: bool,
    /// Whether any of it is secret.
    pub secret: bool,
    /// The resources that it comes from. A resource's own outputs don't list the resource.
    pub dependencies: Vec<ResourceId>,
    /// Whether the engine returned no such output, so that this is the input of that name.
    pub from_input: bool,
}

impl Resolved {
    pub(super) fn known(value: Option<Value>) -> Self {
        Self { value, known: true, ..Self::default() }
    }
}

impl std::fmt::Debug for Resolved {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.secret { f.write_str("[secret]") } else { self.value.fmt(f) }
    }
}

/// The options that are set, as plain values. By [`Kind`](crate::options::Kind): resources are URNs, providers are
/// `<urn>::<id>`, hooks are names under camel-case events, and an alias without a parent has a null one.
pub type DescribedOptions = Vec<(&'static Spec, Value)>;

/// A call of a function of the program. In its properties, a secret wraps a whole top-level value and never a part of one.
#[derive(Debug)]
pub enum Callback {
    /// A resource transform. Answer [`Answer::Transformed`] or [`Answer::Done`].
    Transform(CallbackId, ResourceArgs),
    /// An invoke transform. Answer [`Answer::Transformed`] or [`Answer::Done`].
    InvokeTransform(CallbackId, InvokeArgs),
    /// A resource hook. Answer [`Answer::Done`].
    Hook(CallbackId, HookArgs),
    /// An error hook. Answer [`Answer::Retry`].
    ErrorHook(CallbackId, HookArgs),
    /// A state migration. Answer [`Answer::Migrated`] or [`Answer::Done`].
    Migration {
        /// The function.
        function: CallbackId,
        /// The resource's URN.
        urn: String,
        /// Its state and that of its descendants, as a JSON list.
        old_state: Json,
    },
    /// A resource that is registered or read under mocks. Answer [`Answer::Mocked`].
    MockResource(ResourceArgs),
    /// An invoke or a method call under mocks. Answer [`Answer::Returned`].
    MockCall(InvokeArgs),
    /// A rule has met a remote component's child of this type. Answer [`Answer::Done`], with the [`CallbackContext`] of its
    /// types. Only a binding that [offers types](super::Runtime::offer_types) is asked.
    Types {
        /// The child's type.
        type_token: String,
        /// The version of its provider, or empty. Another version's types may have other fields.
        version: String,
    },
}

/// What the core needs from a binding to check a transform's result.
#[derive(Default)]
pub struct CallbackContext<'a> {
    /// The inputs of that resource's type. It is asked only if there is a path to check.
    pub schema: Option<&'a dyn Schema>,
    /// Where the function is defined.
    pub position: Option<Position>,
}

/// JSON text that may hold secrets, and so doesn't print.
pub struct Json(pub String);

impl std::fmt::Debug for Json {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[json]")
    }
}

/// A resource, as transforms and mocks see it.
#[derive(Debug, Default)]
pub struct ResourceArgs {
    /// Its type.
    pub type_token: String,
    /// Its name.
    pub name: String,
    /// Whether a provider manages it.
    pub custom: bool,
    /// Its inputs.
    pub inputs: Properties,
    /// Its options, with `parent`, and with `id` if it is being read.
    pub options: DescribedOptions,
    /// Under mocks, its own transforms, which are not run.
    pub transforms: Vec<CallbackId>,
}

/// An invoke, as transforms and mocks see it.
#[derive(Debug)]
pub struct InvokeArgs {
    /// The function's token.
    pub token: String,
    /// Its arguments.
    pub args: Properties,
    /// Those of `provider`, `version` and `pluginDownloadURL` that are set.
    pub options: DescribedOptions,
}

/// What a hook is told. Properties that don't apply to its event are absent.
#[derive(Debug, Default)]
#[allow(missing_docs, reason = "the fields are the hook's arguments, name for name")]
pub struct HookArgs {
    pub urn: String,
    pub id: String,
    pub name: String,
    pub type_token: String,
    pub new_inputs: Option<Properties>,
    pub old_inputs: Option<Properties>,
    pub new_outputs: Option<Properties>,
    pub old_outputs: Option<Properties>,
    pub failed_operation: String,
    pub errors: Vec<String>,
}

/// The result of one of the program's callbacks.
#[derive(Debug)]
pub enum Answer {
    /// It returned nothing.
    Done,
    /// It raised; this is the message, with the user's line.
    Failed(String),
    /// A transform's result.
    Transformed {
        /// The new inputs or arguments.
        inputs: Fields,
        /// The new options, as for a registration. None keeps the old ones.
        options: Option<Fields>,
    },
    /// Whether an error hook wants the operation tried again.
    Retry(bool),
    /// A migration's result.
    Migrated {
        /// The new states, as a JSON list.
        new_state: Json,
        /// For each URN that is gone, the one that takes its place.
        successors: BTreeMap<String, String>,
    },
    /// A mocked resource.
    Mocked {
        /// Its id, or empty.
        id: String,
        /// Its outputs.
        state: Fields,
    },
    /// A mocked function's result.
    Returned {
        /// What it returns.
        values: Fields,
        /// The arguments that it rejects, each with the reason.
        failures: Vec<(String, String)>,
    },
}
