//! What a program tells an embedded monitor beside its requests: where each input comes from.
//!
//! The engine's protocol says only which resources an input depends on. With a trace, the planner can tell an output
//! that is passed on untouched from one that went through a callback, though it knows the value of neither.

use serde::{Deserialize, Serialize};

use crate::path::{PropertyPath, Segment};

/// The `ferrule` command sets this to the address of its monitor, which takes traces and has a
/// plan's wait limit.
pub const OFFLINE_MONITOR: &str = "FERRULE_OFFLINE_MONITOR";

pub(crate) fn is_offline_monitor(address: &str) -> bool {
    std::env::var_os(OFFLINE_MONITOR).is_some_and(|it| it == address)
}

/// An option that a binding adds in an offline run: a list of the resources behind the `apply` callbacks that were
/// running when the resource was declared.
pub const WITHIN: &str = "ferrule:within";

/// A trace, as JSON.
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
pub(crate) enum Trace {
    Resource {
        parent: String,
        type_token: String,
        name: String,
        /// The place of each output among the inputs, with its origin if it is passed on untouched.
        places: Vec<(Vec<Step>, Option<Origin>)>,
        /// The URNs behind the `apply` that declares it, and behind its options.
        within: Vec<String>,
    },
    /// The program read the stand-in for this encrypted key as a plain value.
    StandIn(String),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Step {
    Index(i64),
    Key(String),
}

pub(crate) fn path(steps: Vec<Step>) -> PropertyPath {
    let segment = |step| match step {
        Step::Index(index) => Segment::Index(index),
        Step::Key(key) => Segment::Key(key),
    };
    PropertyPath(steps.into_iter().map(segment).collect())
}
