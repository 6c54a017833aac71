//! Traces: what a program tells the simulator beside its requests, about where each input comes from.
//!
//! The engine's protocol says only which resources an input depends on. With a trace, the simulator can tell an
//! output that is passed on as it is from one that went through `apply`, although it knows the value of neither.

mod template;

use serde::{Deserialize, Serialize};
pub use template::Template;

use crate::command::PathNote;
use crate::path::PropertyPath;

/// The `ferrule` command sets this variable to the address of its simulator. A program that connects there sends
/// traces, and uses the shorter default for `ferrule:waitLimit`.
pub const OFFLINE_MONITOR: &str = "FERRULE_OFFLINE_MONITOR";

/// `ferrule doctor` sets this, to have each resource's [`Rewrite`]s sent to its monitor.
pub const LIST_REWRITES: &str = "FERRULE_LIST_REWRITES";

pub(crate) fn is_offline_monitor(address: &str) -> bool {
    std::env::var_os(OFFLINE_MONITOR).is_some_and(|it| it == address)
}

/// A trace as JSON, or the simulator's prior state.
#[derive(Clone, PartialEq, prost::Message)]
pub struct TraceRequest {
    /// The JSON.
    #[prost(string, tag = "1")]
    pub json: String,
}

/// A resource's URN, and the name of one of its outputs.
pub type Origin = (String, String);

/// What is sent ahead of a request.
#[derive(Serialize, Deserialize)]
#[allow(missing_docs, reason = "`parent`, `type_token` and `name` identify the resource")]
pub enum Trace {
    Resource {
        parent: String,
        type_token: String,
        name: String,
        /// The path of each output in the inputs, with its source if it is passed on without `apply`.
        places: Vec<(PropertyPath, Option<Origin>)>,
        /// The path of each unknown string whose known parts the binding has described.
        templates: Vec<(PropertyPath, Template)>,
        /// The resources whose outputs feed the `apply` that declares it, or its id, import, aliases or replacement
        /// trigger.
        within: Vec<String>,
    },
    /// The program read this encrypted configuration key as plain text, and got a placeholder.
    Placeholder(String),
    /// The paths that the SDK has resolved itself.
    Paths(PathNote),
    /// An encoded `Struct` with secrets that no request marks, so that the monitor can mask them.
    Secrets(Vec<u8>),
    /// What the constructor or one transform of a resource sends differently. A constructor's is sent even if empty.
    Rewrites {
        parent: String,
        type_token: String,
        name: String,
        found: Vec<Rewrite>,
        /// The features that only Ferrule accepts, and that the program has used since the previous trace of this
        /// kind.
        #[serde(default)]
        ferrule_only: Vec<String>,
    },
}

/// An entry in one of a resource's lists of paths that the official SDK would send otherwise, or not at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewrite {
    /// The option, in camel case.
    pub option: String,
    /// What the program wrote there, if it did.
    pub written: Option<String>,
    /// What Ferrule sends.
    pub sent: String,
    /// Why.
    pub cause: RewriteCause,
}

/// Why a path is sent differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RewriteCause {
    /// Its names are put in wire spelling.
    Translated,
    /// Its leading dot is taken off.
    LeadingDot,
    /// It was given as a string, in place of a list.
    BareString,
    /// A rule or `ignoreAllExcept` adds it.
    Added,
    /// A Kubernetes object's annotation adds it.
    Annotation,
    /// It has come through a transform, after which the official SDK drops `hideDiffs`.
    Kept,
}
