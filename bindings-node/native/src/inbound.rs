//! The arguments that TypeScript passes to the core.

use std::collections::HashMap;

use ferrule_core::input::{Input, ResourceId};
use ferrule_core::runtime as core;
use napi::Result;
use napi::bindgen_prelude::{Buffer, Utf16String};
use napi_derive::napi;

use crate::decode;

#[napi]
#[derive(PartialEq, Eq)]
pub enum Kind {
    Custom,
    Remote,
    Component,
    InitializingComponent,
}

/// The numbers are the engine's.
#[napi]
pub enum Severity {
    Debug,
    Info,
    Warning,
    Error,
}

#[napi(object, object_to_js = false)]
pub struct RunSettings {
    pub project: String,
    pub stack: String,
    pub dry_run: bool,
    pub config: HashMap<String, String>,
}

#[napi(object, object_to_js = false)]
pub struct EngineAddress {
    pub monitor: String,
    pub engine: Option<String>,
    pub parallel: i64,
    pub organization: Option<String>,
    pub root_directory: Option<String>,
    pub is_inline: bool,
}

/// The options that a resource's children inherit. Most resources set none.
#[napi(object, object_to_js = false)]
pub struct Inherited {
    pub provider: Option<u32>,
    pub providers: Vec<(Option<String>, u32)>,
    pub protect: Option<bool>,
    pub descendants: Option<Utf16String>,
}

/// Lines and columns count from 1.
#[napi(object, object_to_js = false)]
pub struct Position {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl From<Position> for core::Position {
    fn from(place: Position) -> Self {
        Self { file: place.file.into(), line: place.line, column: place.column }
    }
}

/// What one transformation did to a resource.
#[napi(object, object_to_js = false)]
pub struct Edit {
    pub position: Option<Position>,
    pub own: bool,
    pub changed: bool,
    pub added: Vec<String>,
}

#[napi(object, object_to_js = false)]
pub struct PackageSpec {
    pub base_name: String,
    pub base_version: String,
    pub download_url: String,
    pub name: String,
    pub version: String,
    pub parameter: Buffer,
    pub extension: bool,
}

#[napi(object, object_to_js = false)]
pub struct Wait {
    pub resource: Option<u32>,
    pub what: String,
    pub on: Vec<u32>,
}

impl From<Wait> for core::Wait {
    fn from(wait: Wait) -> Self {
        let on = wait.on.into_iter().map(ResourceId).collect();
        Self { resource: wait.resource.map(ResourceId), what: wait.what, on }
    }
}

#[napi(discriminant = "kind", object_to_js = false)]
pub enum StackCallback {
    Transform,
    InvokeTransform,
    Hook { name: String, on_dry_run: bool, ignore_errors: bool },
    ErrorHook { name: String },
}

#[napi(discriminant = "kind", object_to_js = false)]
pub enum Answer {
    Done,
    Failed {
        message: String,
    },
    Retry {
        retry: bool,
    },
    /// `parts` holds the inputs and, if they are replaced, the options. `position` is where the transform is defined.
    Transformed {
        parts: Utf16String,
        position: Option<Position>,
    },
    /// `parts` holds the id and the outputs.
    Mocked {
        parts: Utf16String,
    },
    /// `parts` holds the function's results.
    Returned {
        parts: Utf16String,
    },
    Migrated {
        new_state: String,
        successors: HashMap<String, String>,
    },
}

impl TryFrom<Answer> for core::Answer {
    type Error = napi::Error;

    fn try_from(answer: Answer) -> Result<Self> {
        Ok(match answer {
            Answer::Done => Self::Done,
            Answer::Failed { message } => Self::Failed(message),
            Answer::Retry { retry } => Self::Retry(retry),
            Answer::Transformed { parts, .. } => {
                let [inputs, options] = decode::parts(&parts)?;
                let options = (options != Input::Absent).then(|| decode::fields(options));
                Self::Transformed { inputs: decode::fields(inputs), options }
            }
            Answer::Mocked { parts } => {
                let [id, state] = decode::parts(&parts)?;
                Self::Mocked { id: decode::text(id), state: decode::fields(state) }
            }
            Answer::Returned { parts } => {
                let [values] = decode::parts(&parts)?;
                Self::Returned { values: decode::fields(values), failures: Vec::new() }
            }
            Answer::Migrated { new_state, successors } => Self::Migrated {
                new_state: core::Json(new_state),
                successors: successors.into_iter().collect(),
            },
        })
    }
}

/// Parses a request. Its parts are in the order in which the official SDK reads them.
pub fn registration(request: &[u16]) -> Result<core::Registration> {
    let [replace_with, depends_on, inputs, options, package_ref] = decode::parts(request)?;
    let mut options = decode::fields(options);
    let first = [("replaceWith", replace_with), ("dependsOn", depends_on)].into_iter();
    options
        .extend(first.filter(|(_, input)| *input != Input::Absent).map(|(name, input)| (name.into(), input)));
    Ok(core::Registration { inputs: decode::fields(inputs), options, package_ref: decode::text(package_ref) })
}

pub fn invocation(
    token: String,
    request: &[u16],
    as_output: bool,
    at: Option<Position>,
) -> Result<core::Invocation> {
    let core::Registration { inputs: args, options, package_ref } = registration(request)?;
    Ok(core::Invocation { token, args, options, package_ref, as_output, position: at.map(Into::into) })
}
