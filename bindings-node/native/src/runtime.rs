//! The core's runtime as a JavaScript class. Each method converts its arguments and calls the one of the same name.

use std::collections::HashMap;

use ferrule_core::checks::Schema;
use ferrule_core::diagnostic::{Code, Diagnostic};
use ferrule_core::dialect::Dialect;
use ferrule_core::input::ResourceId;
use ferrule_core::options::CallbackId;
use ferrule_core::runtime::{self as core, Backend, Declaration, LogMessage, Resolved, Settings, Ticket};
use ferrule_core::value::Value;
use ferrule_core::wire::proto::Parameterization;
use napi::bindgen_prelude::{Function, Utf16String};
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi::{Either, Result};
use napi_derive::napi;

use crate::inbound::{
    Answer, Edit, EngineAddress, Inherited, Kind, PackageSpec, Position, RunSettings, Severity,
    StackCallback, Wait, invocation, registration,
};
use crate::outbound::{self, Event, Failure, Outcome};
use crate::schema::{ClassPlace, Classes};
use crate::{decode, thrown};

#[napi]
pub struct Runtime {
    core: core::Runtime,
    classes: Classes,
}

fn ticket(issued: ferrule_core::Result<Ticket>) -> Result<u32> {
    issued.map(|ticket| ticket.0).map_err(thrown)
}

fn failure(checked: ferrule_core::Result<()>) -> Option<Failure> {
    checked.err().map(Into::into)
}

#[napi]
impl Runtime {
    /// With neither an engine nor a simulator's address, the program's mocks answer.
    /// `wake` never keeps the process alive: the TypeScript side does, while there is work.
    #[napi(constructor, catch_unwind)]
    pub fn new(
        run: RunSettings,
        wake: Function<(), ()>,
        engine: Option<EngineAddress>,
        simulator: Option<String>,
    ) -> Result<Self> {
        let config = run.config.into_iter().collect();
        let mut settings =
            Settings { dry_run: run.dry_run, config, ..Settings::new(Dialect::NODE, run.project, run.stack) };
        let backend = match (simulator, engine) {
            (Some(address), _) => Backend::Simulator(address),
            (None, Some(at)) => {
                (settings.parallel, settings.is_inline) = (at.parallel, at.is_inline);
                settings.organization = at.organization.unwrap_or_default();
                settings.root_directory = at.root_directory.filter(|it| !it.is_empty()).map(Into::into);
                Backend::Engine { monitor: at.monitor, engine: at.engine.unwrap_or_default() }
            }
            (None, None) => Backend::Mocks,
        };
        let wake = wake.build_threadsafe_function().weak::<true>().build()?;
        let wake = move || {
            wake.call((), ThreadsafeFunctionCallMode::NonBlocking);
        };
        let core = core::Runtime::start(settings, backend, wake).map_err(thrown)?;
        core.offer_types().map_err(thrown)?;
        Ok(Self { core, classes: Classes::default() })
    }

    #[napi(catch_unwind)]
    pub fn is_offline(&self) -> bool {
        self.core.is_offline()
    }

    #[napi(catch_unwind)]
    pub fn read_as_secret(&self, text: String) -> Result<()> {
        self.core.read_as_secret(text).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn read_placeholder(&self, key: String) -> Result<()> {
        self.core.read_placeholder(&key).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn configure(&self, config: HashMap<String, String>) -> Result<()> {
        self.core.configure(&config.into_iter().collect()).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn declare(
        &self,
        type_token: String,
        name: String,
        kind: Kind,
        parent: Option<u32>,
        inherited: Option<Inherited>,
        place: Option<Position>,
    ) -> Result<u32> {
        let mut declaration = Declaration {
            type_token,
            name,
            initializing: kind == Kind::InitializingComponent,
            kind: match kind {
                Kind::Custom => core::ResourceKind::Custom,
                Kind::Remote => core::ResourceKind::Remote,
                Kind::Component | Kind::InitializingComponent => core::ResourceKind::Component,
            },
            parent: parent.map(ResourceId),
            position: place.map(Into::into),
            ..Declaration::default()
        };
        if let Some(Inherited { provider, providers, protect, descendants }) = inherited {
            declaration.provider = provider.map(ResourceId);
            declaration.providers = providers.into_iter().map(|(key, id)| (key, ResourceId(id))).collect();
            declaration.protect = protect;
            if let Some(text) = descendants {
                [declaration.descendants] = decode::parts(&text)?;
            }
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
    pub fn trace(&self, id: u32, within: Vec<u32>) -> Result<()> {
        self.core.trace(ResourceId(id), within.into_iter().map(ResourceId).collect()).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn transformed(&self, id: u32, edit: Edit) -> Result<()> {
        let Edit { position, own, changed, added } = edit;
        let edit = core::Edit { position: position.map(Into::into), own, changed, added };
        self.core.transformed(ResourceId(id), edit).map_err(thrown)
    }

    /// `find` is called only if there is a path to check.
    #[napi(catch_unwind)]
    pub fn register(
        &self,
        id: u32,
        request: Utf16String,
        find: Function<(), Option<ClassPlace>>,
    ) -> Result<()> {
        let schema = self.classes.schema(find);
        self.core.register(ResourceId(id), registration(&request)?, Some(&schema)).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn add_rule(&self, rule: Utf16String, place: Option<Position>) -> Result<Option<Failure>> {
        let [rule] = decode::parts(&rule)?;
        Ok(failure(self.core.add_rule(rule, place.map(Into::into))))
    }

    #[napi(catch_unwind)]
    pub fn register_outputs(&self, id: u32, request: Utf16String) -> Result<u32> {
        let [_urn, outputs] = decode::parts(&request)?;
        ticket(self.core.register_outputs(ResourceId(id), decode::fields(outputs)))
    }

    #[napi(catch_unwind)]
    pub fn initialized(&self, id: u32) -> Result<()> {
        self.core.initialized(ResourceId(id)).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn fail(&self, id: u32, reason: String) -> Result<()> {
        self.core.fail(ResourceId(id), &reason).map(drop).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn end_turn(&self) {
        self.core.end_turn();
    }

    #[napi(catch_unwind)]
    pub fn watch(&self, id: u32) -> Result<bool> {
        self.core.watch(ResourceId(id)).map_err(thrown)
    }

    /// One output of a registered resource. `urn` and `id` are the resource's own, since no input can have those names.
    /// Most outputs are plain strings, which are returned without a wrapper.
    #[napi(catch_unwind)]
    pub fn output(&self, id: u32, name: String) -> Either<String, Outcome> {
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
        match outcome {
            Ok(Resolved { value: Some(Value::String(text)), known, secret, dependencies, .. })
                if known && !secret && dependencies.is_empty() =>
            {
                Either::A(text)
            }
            other => Either::B(other.into()),
        }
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
        place: Option<Position>,
    ) -> Result<u32> {
        ticket(self.core.invoke(invocation(token, &request, as_output, place)?))
    }

    #[napi(catch_unwind)]
    pub fn call(
        &self,
        token: String,
        request: Utf16String,
        receiver: Option<u32>,
        place: Option<Position>,
    ) -> Result<u32> {
        ticket(self.core.call(invocation(token, &request, true, place)?, receiver.map(ResourceId)))
    }

    #[napi(catch_unwind)]
    pub fn exists(&self, type_token: String, request: Utf16String) -> Result<u32> {
        ticket(self.core.exists(invocation(type_token, &request, true, None)?))
    }

    #[napi(catch_unwind)]
    pub fn register_callback(&self, what: StackCallback, callback: u32) -> Result<u32> {
        let what = match what {
            StackCallback::Transform => core::StackCallback::Transform,
            StackCallback::InvokeTransform => core::StackCallback::InvokeTransform,
            StackCallback::Hook { name, on_dry_run, ignore_errors } => {
                core::StackCallback::Hook { name, on_dry_run, ignore_errors }
            }
            StackCallback::ErrorHook { name } => core::StackCallback::ErrorHook { name },
        };
        ticket(self.core.register_callback(what, CallbackId(callback)))
    }

    #[napi(catch_unwind)]
    pub fn register_package(&self, spec: PackageSpec) -> Result<u32> {
        let PackageSpec { base_name, base_version, download_url, name, version, parameter, extension } = spec;
        let parameterization = Some(Parameterization { name, version, value: parameter.to_vec().into() });
        let package = core::Package { base_name, base_version, download_url, parameterization, extension };
        ticket(self.core.register_package(package))
    }

    #[napi(catch_unwind)]
    pub fn require_version(&self, range: String) -> Result<u32> {
        ticket(self.core.require_version(range))
    }

    #[napi(catch_unwind)]
    pub fn answer(
        &self,
        ticket: u32,
        mut answer: Answer,
        find: Option<Function<(), Option<ClassPlace>>>,
    ) -> Result<()> {
        let schema = find.map(|find| self.classes.schema(find));
        let position =
            if let Answer::Transformed { position, .. } = &mut answer { position.take() } else { None };
        let context = core::CallbackContext {
            schema: schema.as_ref().map(|it| it as &dyn Schema),
            position: position.map(Into::into),
        };
        self.core.answer(Ticket(ticket), answer.try_into()?, context).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn log(
        &self,
        severity: Severity,
        text: String,
        resource: Option<u32>,
        stream_id: i32,
        ephemeral: bool,
    ) -> Result<()> {
        let severity = core::Severity::try_from(severity as i32).map_err(thrown)?;
        let message = LogMessage { severity, text, resource: resource.map(ResourceId), stream_id, ephemeral };
        self.core.log(message).map_err(thrown)
    }

    /// Without `text`, the code's own description is the message. Returns the failure if the code's level is `error`.
    #[napi(catch_unwind)]
    pub fn report(
        &self,
        code: String,
        text: Option<String>,
        resource: Option<u32>,
        place: Option<Position>,
    ) -> Result<Option<Failure>> {
        let code =
            Code::find(&code).ok_or_else(|| thrown(format_args!("`{code}` is not a diagnostic code")))?;
        let diagnostic = text.map_or_else(|| Diagnostic::of(code), |text| Diagnostic::new(code, text));
        Ok(failure(self.core.report(diagnostic, resource.map(ResourceId), place.map(Into::into))))
    }

    #[napi(catch_unwind)]
    pub fn read_secret_as_plain(
        &self,
        key: String,
        value: String,
        secret_getter: String,
        place: Option<Position>,
    ) -> Option<Failure> {
        failure(self.core.read_secret_as_plain(&key, &value, &secret_getter, place.map(Into::into)))
    }

    #[napi(catch_unwind)]
    pub fn add_stack_transformation(&self, place: Option<Position>) -> Option<Failure> {
        failure(self.core.add_stack_transformation(place.map(Into::into)))
    }

    #[napi(catch_unwind)]
    pub fn has_plain_secrets(&self) -> bool {
        self.core.has_plain_secrets()
    }

    #[napi(catch_unwind)]
    pub fn unsecret(&self, value: Utf16String) -> Result<()> {
        let [value] = decode::parts(&value)?;
        self.core.unsecret(&value).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn transformed_resource(&self, ticket: u32) -> Option<u32> {
        self.core.transformed_resource(Ticket(ticket)).map(|id| id.0)
    }

    #[napi(catch_unwind)]
    pub fn flush_logs(&self) {
        self.core.flush_logs();
    }

    #[napi(catch_unwind)]
    pub fn catch_up(&self) {
        self.core.catch_up();
    }

    /// Most events say that a resource has settled. Such an event is just the resource's id.
    #[napi(catch_unwind)]
    pub fn drain(&self) -> Vec<Either<u32, Event>> {
        self.core.drain().into_iter().filter_map(outbound::event).collect()
    }

    #[napi(catch_unwind)]
    pub fn busy(&self) -> bool {
        self.core.busy()
    }

    #[napi(catch_unwind)]
    pub fn failure(&self) -> Option<Failure> {
        self.core.failure().map(Into::into)
    }

    #[napi(catch_unwind)]
    pub fn keep_waiting(&self, progress: i64, waits: Function<(), Vec<Wait>>) -> Option<Failure> {
        let waits = || waits.call(()).into_iter().flatten().map(Into::into).collect();
        failure(self.core.keep_waiting(progress.unsigned_abs(), waits))
    }

    #[napi(catch_unwind)]
    pub fn stalled_polls(&self) -> u32 {
        self.core.stalled_polls()
    }

    /// Returns whether to go on waiting, or the failure at the limit.
    #[napi(catch_unwind)]
    pub fn keep_waiting_for_work(&self, progress: i64, work: Vec<String>) -> Either<bool, Failure> {
        match self.core.keep_waiting_for_work(progress.unsigned_abs(), || work) {
            Ok(waits) => Either::A(waits),
            Err(error) => Either::B(error.into()),
        }
    }

    #[napi(catch_unwind)]
    pub fn stuck(&self, waits: Vec<Wait>) -> Failure {
        self.core.stuck(&Vec::from_iter(waits.into_iter().map(Into::into))).into()
    }

    #[napi(catch_unwind)]
    pub fn interrupt(&self, signal: String) {
        self.core.interrupt(&signal);
    }

    #[napi(catch_unwind)]
    pub fn early_exit_error(&self, how: String, open: Option<String>) -> Option<Failure> {
        self.core.early_exit_error(&how, open.as_deref()).map(Into::into)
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
