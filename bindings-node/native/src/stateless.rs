//! The core's functions that need no run, in Node's dialect. Each function calls a core function with a similar name.
#![allow(missing_docs, reason = "the core describes each")]

use ferrule_core::dialect::Dialect;
use ferrule_core::exports::{self, Container};
use ferrule_core::input::{MAX_DEPTH, MAX_MESSAGE_BYTES, MAX_VALUES};
use ferrule_core::options::{self, merging};
use ferrule_core::path::{PropertyPath, Segment};
use ferrule_core::urn::{self, Urn};
use ferrule_core::{config, exit, reference, runtime, stack_reference, text};
use napi::{Either, Result};
use napi_derive::napi;

use crate::thrown;

/// The limits on one request, and the milliseconds between two polls for a stall.
#[napi(object, object_from_js = false)]
pub struct Limits {
    pub depth: u32,
    pub values: u32,
    pub bytes: u32,
    pub poll_interval: u32,
}

#[napi]
pub fn limits() -> Limits {
    let [depth, values, bytes] = [MAX_DEPTH, MAX_VALUES, MAX_MESSAGE_BYTES].map(|limit| limit as u32);
    Limits { depth, values, bytes, poll_interval: runtime::POLL_INTERVAL.as_millis() as u32 }
}

/// Escapes control characters in a user's text. With `lines`, line breaks are kept.
#[napi(catch_unwind)]
pub fn escape(text: String, lines: Option<bool>) -> String {
    if lines == Some(true) { text::escape_lines(&text) } else { text::escape(&text) }.into_owned()
}

/// Whether this version of the official package is newer than the one that Ferrule follows.
#[napi(catch_unwind)]
pub fn is_newer_than_reference(version: String) -> bool {
    reference::is_newer(&version, &Dialect::NODE)
}

#[napi(catch_unwind)]
pub fn hook_name(prefix: String, event: String, index: u32) -> Result<String> {
    options::hook_name(&prefix, &event, index, &Dialect::NODE).map_err(thrown)
}

#[napi]
pub fn is_success(status: i64) -> bool {
    exit::is_success(status)
}

#[napi(catch_unwind)]
pub fn is_secret_output(name: Option<String>, secret_names: Option<Vec<String>>, any_secret: bool) -> bool {
    stack_reference::is_secret_output(name.as_deref(), secret_names.as_deref(), any_secret)
}

/// The message for a feature that the installed official package has and Ferrule lacks.
#[napi(catch_unwind)]
pub fn unsupported_message(what: String, installed: String) -> String {
    reference::unknown(what, &Dialect::NODE, Some(&installed)).to_string()
}

/// Builds a property path from keys and list indexes.
#[napi(catch_unwind)]
pub fn spell_path(segments: Vec<Either<String, i64>>) -> Result<String> {
    let segment = |segment| match segment {
        Either::A(name) => Segment::key(name),
        Either::B(index) => Segment::Index(index),
    };
    PropertyPath(segments.into_iter().map(segment).collect()).spell().map_err(thrown)
}

#[napi]
pub enum Held {
    Nothing,
    List,
    Single,
}

#[napi]
pub enum MergeStep {
    Keep,
    Take,
    Join,
    PerEvent,
}

#[napi(catch_unwind)]
pub fn merge_step(option: String, earlier: Held, later: Held) -> MergeStep {
    let held = |held| match held {
        Held::Nothing => merging::Held::Nothing,
        Held::List => merging::Held::List,
        Held::Single => merging::Held::Single,
    };
    match merging::step(&option, held(earlier), held(later), &Dialect::NODE) {
        merging::Step::Keep => MergeStep::Keep,
        merging::Step::Take => MergeStep::Take,
        // Providers are lists while they are merged, and are keyed by package at the end.
        merging::Step::Join | merging::Step::ByPackage => MergeStep::Join,
        merging::Step::PerEvent => MergeStep::PerEvent,
    }
}

/// How a stack output's value is exported. A copy omits the names that start with `hidden`, and gets the key `mark`.
#[napi(discriminant = "kind", object_from_js = false)]
pub enum Treatment {
    Nothing,
    Urn,
    Copy { hidden: Option<String>, mark: Option<String> },
}

#[napi(catch_unwind)]
pub fn export_treatment(is_resource: bool, encloses_itself: bool, dry_run: bool) -> Treatment {
    let container = if is_resource { Container::Resource } else { Container::Data };
    match exports::treatment(container, encloses_itself, dry_run, &Dialect::NODE) {
        exports::Treatment::Nothing => Treatment::Nothing,
        exports::Treatment::Urn => Treatment::Urn,
        exports::Treatment::Copy { private, marked } => Treatment::Copy {
            hidden: private.map(Into::into),
            mark: marked.then(|| exports::RESOURCE_MARK.into()),
        },
    }
}

#[napi(catch_unwind)]
pub fn plain_key(key: String) -> String {
    config::plain_key(&key)
}

#[napi(catch_unwind)]
pub fn config_boolean(text: String) -> Option<bool> {
    config::boolean(&text, &Dialect::NODE)
}

#[napi(catch_unwind)]
pub fn missing_config(key: String, secret: bool, stack: Option<Vec<String>>) -> String {
    config::missing(&key, secret, stack.as_deref()).to_string()
}

#[napi(catch_unwind)]
pub fn unusable_config(key: String, text: String, secret: bool, problem: String) -> String {
    config::unusable(&key, &text, secret, problem).to_string()
}

#[napi(catch_unwind)]
pub fn create_urn(
    stack: String,
    project: String,
    parent: Option<String>,
    token: String,
    name: String,
) -> String {
    urn::for_program(&stack, &project, parent.as_deref(), &token, &name, &Dialect::NODE)
}

/// A URN's type, without the parent types, and its name.
#[napi(catch_unwind)]
pub fn split_urn(text: String) -> Option<(String, String)> {
    Urn::parse(&text).map(|urn| (urn.type_token().into(), urn.name.into()))
}

#[napi(catch_unwind)]
pub fn split_provider_reference(reference: String) -> Option<(String, String)> {
    urn::split_provider_reference(&reference).map(|(urn, id)| (urn.into(), id.into()))
}

#[napi(catch_unwind)]
pub fn package_of(token: String) -> Option<String> {
    urn::package_of(&token).map(Into::into)
}

#[napi]
#[derive(Default)]
pub struct Registry(runtime::Registry<u32>);

#[napi]
impl Registry {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// An entry without a module constructs the package's provider.
    #[napi(catch_unwind)]
    pub fn add(&mut self, pkg: String, module: Option<String>, version: Option<String>, entry: u32) {
        self.0.add(&pkg, module.as_deref(), &version.unwrap_or_default(), entry);
    }

    #[napi(catch_unwind)]
    pub fn best(&self, pkg: String, module: Option<String>, version: Option<String>) -> Option<u32> {
        self.0.best(&pkg, module.as_deref(), &version.unwrap_or_default()).copied()
    }

    /// The best entry for a type, and whether the type is a provider.
    #[napi(catch_unwind)]
    pub fn for_type(&self, token: String, version: Option<String>) -> Option<(u32, bool)> {
        self.0
            .for_type(&token, &version.unwrap_or_default())
            .map(|(entry, is_provider)| (*entry, is_provider))
    }
}
