//! The core's runtime as a JavaScript class. Each method converts its arguments and calls the one of the same name.

use std::collections::HashMap;

use ferrule_core::dialect::Dialect;
use ferrule_core::input::{Input, ResourceId};
use ferrule_core::options::CallbackId;
use ferrule_core::runtime::{
    self as core, Answer, Backend, Declaration, Invocation, LogMessage, Package, Position, Registration,
    Resolved, ResourceKind, Settings, Severity, StackCallback, Ticket,
};
use ferrule_core::value::Value;
use ferrule_core::wire::proto::Parameterization;
use napi::Result;
use napi::bindgen_prelude::{Buffer, Function, Utf16String};
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi_derive::napi;

use crate::testing::TestRun;
use crate::{decode, json, thrown};

#[napi(object, object_to_js = false)]
pub struct RunSettings {
    pub project: String,
    pub stack: String,
    pub dry_run: bool,
    pub config: HashMap<String, String>,
    pub parallel: Option<i64>,
    /// Without it or a planner, the host's mocks answer.
    pub monitor: Option<String>,
    pub engine: Option<String>,
}

/// The options that children inherit. Most resources have none.
#[napi(object, object_to_js = false)]
pub struct Heritage {
    pub provider: Option<u32>,
    pub providers: Vec<(Option<String>, u32)>,
    pub protect: Option<bool>,
    pub descendants: Option<Utf16String>,
}

#[napi(object, object_to_js = false)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl From<Place> for Position {
    fn from(place: Place) -> Self {
        Self { file: place.file.into(), line: place.line, column: place.column }
    }
}

#[napi(object, object_to_js = false)]
pub struct PackageSpec {
    pub base_name: String,
    pub base_version: String,
    pub download_url: String,
    pub name: String,
    pub version: String,
    pub parameter: Buffer,
}

#[napi]
pub struct Runtime {
    core: core::Runtime,
}

fn ticket(issued: ferrule_core::Result<Ticket>) -> Result<u32> {
    issued.map(|ticket| ticket.0).map_err(thrown)
}

/// Reads the list of options, arguments and package reference that every kind of call sends.
fn invocation(token: String, request: &[u16], as_output: bool, place: Option<Place>) -> Result<Invocation> {
    let Registration { inputs: args, options, package_ref } = registration(request)?;
    Ok(Invocation { token, args, options, package_ref, as_output, position: place.map(Position::from) })
}

fn registration(request: &[u16]) -> Result<Registration> {
    let [options, inputs, package_ref] = decode::parts(request)?;
    Ok(Registration {
        inputs: decode::fields(inputs),
        options: decode::fields(options),
        package_ref: decode::text(package_ref),
    })
}

#[napi]
impl Runtime {
    /// `wake` never keeps the process alive: the TypeScript side does, while there is work.
    #[napi(constructor, catch_unwind)]
    pub fn new(run: RunSettings, wake: Function<(), ()>, planner: Option<&TestRun>) -> Result<Self> {
        let backend = match (planner, run.monitor) {
            (Some(planner), _) => Backend::Embedded(planner.0.monitor.clone()),
            (None, Some(monitor)) => Backend::Engine { monitor, engine: run.engine.unwrap_or_default() },
            (None, None) => Backend::Mocks,
        };
        let settings = Settings {
            dry_run: run.dry_run,
            parallel: run.parallel.unwrap_or(0),
            config: run.config.into_iter().collect(),
            ..Settings::new(Dialect::NODE, run.project, run.stack)
        };
        let wake = wake.build_threadsafe_function().weak::<true>().build()?;
        let wake = move || {
            wake.call((), ThreadsafeFunctionCallMode::NonBlocking);
        };
        Ok(Self { core: core::Runtime::start(settings, backend, wake).map_err(thrown)? })
    }

    #[napi(catch_unwind)]
    pub fn configure(&self, config: HashMap<String, String>) -> Result<()> {
        self.core.configure(&config.into_iter().collect()).map_err(thrown)
    }

    /// `kind` is a value of `Kind` in `native.ts`.
    #[napi(catch_unwind)]
    pub fn declare(
        &self,
        type_token: String,
        name: String,
        kind: u32,
        parent: Option<u32>,
        heritage: Option<Heritage>,
        place: Option<Place>,
    ) -> Result<u32> {
        let mut declaration = Declaration {
            type_token,
            name,
            kind: match kind {
                0 => ResourceKind::Custom,
                1 => ResourceKind::Remote,
                _ => ResourceKind::Component,
            },
            initializing: kind == 3,
            parent: parent.map(ResourceId),
            position: place.map(Position::from),
            ..Declaration::default()
        };
        if let Some(Heritage { provider, providers, protect, descendants }) = heritage {
            declaration.provider = provider.map(ResourceId);
            declaration.providers = providers.into_iter().map(|(key, id)| (key, ResourceId(id))).collect();
            declaration.protect = protect;
            declaration.descendants = descendants.map_or(Ok(Input::Absent), |text| decode::input(&text))?;
        }
        self.core.declare(declaration).map(|id| id.0).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn adopt(&self, urn: String, id: Option<String>) -> Result<u32> {
        let adopted = match id {
            Some(id) => self.core.adopt_provider(&format!("{urn}::{id}")),
            None => self.core.adopt(&urn),
        };
        adopted.map(|id| id.0).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn providers(&self, id: u32) -> Result<Vec<(String, u32)>> {
        let providers = self.core.providers(ResourceId(id)).map_err(thrown)?;
        Ok(providers.into_iter().map(|(package, provider)| (package, provider.0)).collect())
    }

    #[napi(catch_unwind)]
    pub fn register(&self, id: u32, request: Utf16String) -> Result<()> {
        self.core.register(ResourceId(id), registration(&request)?, None).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn register_outputs(&self, id: u32, request: Utf16String) -> Result<u32> {
        let [outputs] = decode::parts(&request)?;
        ticket(self.core.register_outputs(ResourceId(id), decode::fields(outputs)))
    }

    #[napi(catch_unwind)]
    pub fn initialized(&self, id: u32) -> Result<()> {
        self.core.initialized(ResourceId(id)).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn fail(&self, id: u32, reason: String) -> Result<String> {
        self.core.fail(ResourceId(id), &reason).map(|error| error.to_string()).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn end_turn(&self) {
        self.core.end_turn();
    }

    #[napi(catch_unwind)]
    pub fn watch(&self, id: u32) -> Result<bool> {
        self.core.watch(ResourceId(id)).map_err(thrown)
    }

    /// One output of a settled resource. No input can be named `urn` or `id`, so those are its own.
    #[napi(catch_unwind)]
    pub fn output(&self, id: u32, name: String) -> String {
        let text = |text: Option<String>| Resolved {
            known: text.is_some(),
            value: text.map(Value::String),
            ..Resolved::default()
        };
        let outcome = match name.as_str() {
            "urn" => self.core.urn(ResourceId(id)).map(Some).map(text),
            "id" => self.core.id(ResourceId(id)).map(text),
            name => self.core.output(ResourceId(id), name),
        };
        json::account(outcome)
    }

    #[napi(catch_unwind)]
    pub fn output_names(&self, id: u32) -> Vec<String> {
        self.core.output_names(ResourceId(id)).unwrap_or_default()
    }

    #[napi(catch_unwind)]
    pub fn invoke(
        &self,
        token: String,
        request: Utf16String,
        as_output: bool,
        place: Option<Place>,
    ) -> Result<u32> {
        ticket(self.core.invoke(invocation(token, &request, as_output, place)?))
    }

    #[napi(catch_unwind)]
    pub fn call(
        &self,
        token: String,
        request: Utf16String,
        receiver: Option<u32>,
        place: Option<Place>,
    ) -> Result<u32> {
        ticket(self.core.call(invocation(token, &request, true, place)?, receiver.map(ResourceId)))
    }

    #[napi(catch_unwind)]
    pub fn register_transform(&self, function: u32, of_invokes: bool) -> Result<u32> {
        let what = if of_invokes { StackCallback::InvokeTransform } else { StackCallback::Transform };
        ticket(self.core.register_callback(what, CallbackId(function)))
    }

    #[napi(catch_unwind)]
    pub fn register_hook(
        &self,
        function: u32,
        name: String,
        on_dry_run: bool,
        ignore_errors: bool,
    ) -> Result<u32> {
        let what = StackCallback::Hook { name, on_dry_run, ignore_errors };
        ticket(self.core.register_callback(what, CallbackId(function)))
    }

    #[napi(catch_unwind)]
    pub fn register_error_hook(&self, function: u32, name: String) -> Result<u32> {
        ticket(self.core.register_callback(StackCallback::ErrorHook { name }, CallbackId(function)))
    }

    #[napi(catch_unwind)]
    pub fn register_package(&self, spec: PackageSpec) -> Result<u32> {
        let PackageSpec { base_name, base_version, download_url, name, version, parameter } = spec;
        let parameterization = Some(Parameterization { name, version, value: parameter.to_vec().into() });
        let package = Package { base_name, base_version, download_url, parameterization, extension: false };
        ticket(self.core.register_package(package))
    }

    #[napi(catch_unwind)]
    pub fn require_version(&self, range: String) -> Result<u32> {
        ticket(self.core.require_version(range))
    }

    /// Answers a callback. `content` is a list of up to two values, whose meaning `verdict` gives.
    #[napi(catch_unwind)]
    pub fn answer(&self, ticket: u32, verdict: String, content: Utf16String) -> Result<()> {
        let [first, second] = decode::parts(&content)?;
        let answer = match verdict.as_str() {
            "done" => Answer::Done,
            "retry" => Answer::Retry(first == Input::Bool(true)),
            "transformed" => Answer::Transformed {
                inputs: decode::fields(first),
                options: (second != Input::Absent).then(|| decode::fields(second)),
            },
            "mocked" => Answer::Mocked { id: decode::text(first), state: decode::fields(second) },
            "returned" => Answer::Returned { values: decode::fields(first), failures: Vec::new() },
            _ => Answer::Failed(decode::text(first)),
        };
        self.core.answer(Ticket(ticket), answer).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn log(
        &self,
        severity: i32,
        text: String,
        resource: Option<u32>,
        stream_id: i32,
        ephemeral: bool,
    ) -> Result<()> {
        let severity = Severity::try_from(severity).map_err(thrown)?;
        let message = LogMessage { severity, text, resource: resource.map(ResourceId), stream_id, ephemeral };
        self.core.log(message).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn flush_logs(&self) {
        self.core.flush_logs();
    }

    #[napi(catch_unwind)]
    pub fn catch_up(&self) {
        self.core.catch_up();
    }

    #[napi(catch_unwind)]
    pub fn drain(&self) -> String {
        serde_json::Value::from_iter(self.core.drain().into_iter().filter_map(json::event)).to_string()
    }

    #[napi(catch_unwind)]
    pub fn busy(&self) -> bool {
        self.core.busy()
    }

    #[napi(catch_unwind)]
    pub fn failure(&self) -> Option<String> {
        self.core.failure().map(|failure| json::error(&failure).to_string())
    }

    #[napi(catch_unwind)]
    pub fn outstanding(&self) -> Option<String> {
        self.core.outstanding()
    }

    #[napi(catch_unwind)]
    pub fn finish(&self) -> Result<u32> {
        ticket(self.core.finish())
    }
}
