//! The core's runtime as a Python class. Resources, tickets and callbacks are plain numbers in Python.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::io::Write;
use std::net::TcpStream;

use ferrule_core::checks::Schema;
use ferrule_core::diagnostic::Diagnostic;
use ferrule_core::dialect::Dialect;
use ferrule_core::input::{Input, ResourceId};
use ferrule_core::options::CallbackId;
use ferrule_core::runtime::{
    self, Backend, CallbackContext, Declaration, Event, Invocation, LogMessage, Package, Registration,
    Settings, StackCallback, Ticket,
};
use ferrule_core::wire::proto::Parameterization;
use pyo3::exceptions::PyBaseException;
use pyo3::intern;
use pyo3::prelude::*;

use crate::callbacks::{Answer, CallbackRequest};
use crate::decode::Reply;
use crate::enums::{InvokeKind, ResourceKind, Severity};
use crate::raise;
use crate::records::{At, Wait};
use crate::schema::Inputs;
use crate::stateless::{CodeName, find_code};
use crate::values::Encoded;

/// One run of a program.
#[pyclass(frozen, module = "ferrule._native")]
pub struct Runtime(runtime::Runtime);

/// The resource monitor of a run that doesn't use mocks.
#[derive(FromPyObject)]
enum Monitor {
    Address(String),
    Simulator { address: String },
}

fn socket(handle: u64) -> TcpStream {
    // SAFETY: Python has detached the socket from its own object, so nothing else uses or closes it.
    #[cfg(unix)]
    return unsafe { std::os::fd::FromRawFd::from_raw_fd(handle as _) };
    // SAFETY: as above.
    #[cfg(windows)]
    return unsafe { std::os::windows::io::FromRawSocket::from_raw_socket(handle as _) };
}

fn ticket(issued: ferrule_core::Result<Ticket>) -> PyResult<u32> {
    issued.map(|ticket| ticket.0).map_err(raise)
}

fn exception(py: Python<'_>, error: ferrule_core::Error) -> Py<PyBaseException> {
    raise(error).into_value(py)
}

impl Runtime {
    fn add(&self, what: StackCallback, function: u32) -> PyResult<()> {
        self.0.register_callback(what, CallbackId(function)).map(drop).map_err(raise)
    }
}

#[pymethods]
impl Runtime {
    /// `wake_writer` is a socket that the runtime takes over. The runtime writes a byte to it to wake Python.
    #[new]
    #[allow(clippy::too_many_arguments, reason = "Python passes them by name")]
    fn new(
        project: String,
        stack: String,
        dry_run: bool,
        parallel: i64,
        config: BTreeMap<String, String>,
        monitor: Option<Monitor>,
        engine: String,
        wake_writer: u64,
        organization: String,
        root_directory: Option<String>,
        is_inline: bool,
    ) -> PyResult<Self> {
        let (dialect, root_directory) = (Dialect::PYTHON, root_directory.map(Into::into));
        let settings = Settings {
            dialect,
            project,
            stack,
            dry_run,
            parallel,
            config,
            organization,
            root_directory,
            is_inline,
        };
        let backend = match monitor {
            Some(Monitor::Address(monitor)) => Backend::Engine { monitor, engine },
            Some(Monitor::Simulator { address }) => Backend::Simulator(address),
            None => Backend::Mocks,
        };
        let wake_writer = socket(wake_writer);
        // If the socket is full, Python has been woken already.
        let wake = move || drop((&wake_writer).write(&[0]));
        let runtime = runtime::Runtime::start(settings, backend, wake).map_err(raise)?;
        runtime.offer_types().map_err(raise)?;
        Ok(Self(runtime))
    }

    fn is_offline(&self) -> bool {
        self.0.is_offline()
    }

    fn read_as_secret(&self, text: String) -> PyResult<()> {
        self.0.read_as_secret(text).map_err(raise)
    }

    fn read_placeholder(&self, key: &str) -> PyResult<()> {
        self.0.read_placeholder(key).map_err(raise)
    }

    fn configure(&self, config: BTreeMap<String, String>) -> PyResult<()> {
        self.0.configure(&config).map_err(raise)
    }

    /// The last five are the options that children inherit. A provider has a key if the option was a dict.
    #[pyo3(signature = (type_token, name, kind, at, parent = None, provider = None, providers = Vec::new(), protect = None, descendants = None))]
    #[allow(clippy::too_many_arguments, reason = "Python passes them by name")]
    fn declare(
        &self,
        type_token: String,
        name: String,
        kind: ResourceKind,
        at: At,
        parent: Option<u32>,
        provider: Option<u32>,
        providers: Vec<(Option<String>, u32)>,
        protect: Option<bool>,
        descendants: Option<Encoded<'_>>,
    ) -> PyResult<u32> {
        let declaration = Declaration {
            type_token,
            name,
            kind: match kind {
                ResourceKind::Custom => runtime::ResourceKind::Custom,
                ResourceKind::Component => runtime::ResourceKind::Component,
                ResourceKind::Remote => runtime::ResourceKind::Remote,
            },
            parent: parent.map(ResourceId),
            provider: provider.map(ResourceId),
            providers: providers.into_iter().map(|(key, id)| (key, ResourceId(id))).collect(),
            protect,
            descendants: descendants.map_or(Input::Absent, |mut values| values.remove("descendants")),
            initializing: false,
            position: at.position(),
        };
        self.0.declare(declaration).map(|id| id.0).map_err(raise)
    }

    fn register(
        &self,
        id: u32,
        mut inputs: Encoded<'_>,
        mut options: Encoded<'_>,
        resource_class: Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let schema = inputs.input_class.map(|input_class| Inputs { input_class, resource_class });
        let package_ref = options.package_ref();
        let registration = Registration { inputs: inputs.take(), options: options.take(), package_ref };
        self.0
            .register(ResourceId(id), registration, schema.as_ref().map(|it| it as &dyn Schema))
            .map_err(raise)
    }

    fn await_dependencies(&self, id: u32, options: Encoded<'_>) -> PyResult<Option<u32>> {
        let issued = self.0.await_dependencies(ResourceId(id), options.get("depends_on"));
        issued.transpose().map(ticket).transpose()
    }

    fn register_outputs(&self, id: u32, mut outputs: Encoded<'_>) -> PyResult<u32> {
        ticket(self.0.register_outputs(ResourceId(id), outputs.take()))
    }

    /// Returns the message of the failure, which names the resource and the user's line.
    fn fail(&self, id: u32, reason: &str) -> PyResult<String> {
        self.0.fail(ResourceId(id), reason).map(|error| error.to_string()).map_err(raise)
    }

    fn adopt(&self, urn: &str) -> PyResult<u32> {
        self.0.adopt(urn).map(|id| id.0).map_err(raise)
    }

    fn adopt_provider(&self, reference: &str) -> PyResult<u32> {
        self.0.adopt_provider(reference).map(|id| id.0).map_err(raise)
    }

    fn providers(&self, id: u32) -> PyResult<BTreeMap<String, u32>> {
        let providers = self.0.providers(ResourceId(id)).map_err(raise)?;
        Ok(providers.into_iter().map(|(package, id)| (package, id.0)).collect())
    }

    fn provider_for(&self, id: u32, token: &str) -> PyResult<Option<u32>> {
        Ok(self.0.provider_for(ResourceId(id), token).map_err(raise)?.map(|id| id.0))
    }

    fn protect(&self, id: u32) -> PyResult<Option<bool>> {
        self.0.protect(ResourceId(id)).map_err(raise)
    }

    fn watch(&self, id: u32) -> PyResult<bool> {
        self.0.watch(ResourceId(id)).map_err(raise)
    }

    fn urn(&self, id: u32) -> PyResult<String> {
        self.0.urn(ResourceId(id)).map_err(raise)
    }

    fn id(&self, id: u32) -> PyResult<Option<String>> {
        self.0.id(ResourceId(id)).map_err(raise)
    }

    fn output(&self, id: u32, name: &str) -> PyResult<Reply> {
        self.0.output(ResourceId(id), name).map(Reply::from).map_err(raise)
    }

    fn output_names(&self, id: u32) -> PyResult<Vec<String>> {
        self.0.output_names(ResourceId(id)).map_err(raise)
    }

    fn invoke(
        &self,
        kind: InvokeKind,
        token: String,
        mut args: Encoded<'_>,
        mut options: Encoded<'_>,
        at: At,
    ) -> PyResult<u32> {
        let receiver = if let Input::Resource(id) = options.remove("receiver") { Some(id) } else { None };
        let call = Invocation {
            token,
            args: args.take(),
            package_ref: options.package_ref(),
            options: options.take(),
            as_output: kind == InvokeKind::Output,
            position: at.position(),
        };
        ticket(match kind {
            InvokeKind::Plain | InvokeKind::Output => self.0.invoke(call),
            InvokeKind::Method => self.0.call(call, receiver),
            InvokeKind::Exists => self.0.exists(call),
        })
    }

    fn add_transform(&self, function: u32) -> PyResult<()> {
        self.add(StackCallback::Transform, function)
    }

    fn add_invoke_transform(&self, function: u32) -> PyResult<()> {
        self.add(StackCallback::InvokeTransform, function)
    }

    fn add_hook(&self, function: u32, name: String, on_dry_run: bool, ignore_errors: bool) -> PyResult<()> {
        self.add(StackCallback::Hook { name, on_dry_run, ignore_errors }, function)
    }

    fn add_error_hook(&self, function: u32, name: String) -> PyResult<()> {
        self.add(StackCallback::ErrorHook { name }, function)
    }

    #[allow(clippy::too_many_arguments, reason = "they are those of `register_package` in Python")]
    fn register_package(
        &self,
        base_name: String,
        base_version: String,
        download_url: String,
        name: String,
        version: String,
        value: Vec<u8>,
        extension: bool,
    ) -> PyResult<u32> {
        let parameterization = Some(Parameterization { name, version, value: value.into() });
        let package = Package { base_name, base_version, download_url, parameterization, extension };
        ticket(self.0.register_package(package))
    }

    fn require_version(&self, range: String) -> PyResult<u32> {
        ticket(self.0.require_version(range))
    }

    /// `classes` returns the resource's class and its input class. `at` is where the callback is defined.
    #[pyo3(signature = (request, answer, classes = None, at = None))]
    fn answer(
        &self,
        request: &CallbackRequest,
        answer: &mut Answer,
        classes: Option<Bound<'_, PyAny>>,
        at: Option<At>,
    ) -> PyResult<()> {
        let schema = classes.map(|classes| LazyCell::new(move || Inputs::find(&classes)));
        let context = CallbackContext {
            schema: schema.as_ref().map(|it| it as &dyn Schema),
            position: at.and_then(At::position),
        };
        let answer = std::mem::replace(&mut answer.0, runtime::Answer::Done);
        self.0.answer(request.ticket, answer, context).map_err(raise)
    }

    fn add_rule(&self, mut rule: Encoded<'_>, at: At) -> PyResult<()> {
        self.0.add_rule(Input::Map(rule.take()), at.position()).map_err(raise)
    }

    fn trace(&self, id: u32, within: Vec<u32>) -> PyResult<()> {
        self.0.trace(ResourceId(id), within.into_iter().map(ResourceId).collect()).map_err(raise)
    }

    fn transformed(&self, id: u32, at: At, own: bool, changed: bool, added: Vec<String>) -> PyResult<()> {
        let edit = runtime::Edit { position: at.position(), own, changed, added };
        self.0.transformed(ResourceId(id), edit).map_err(raise)
    }

    fn log(
        &self,
        severity: Severity,
        text: String,
        resource: Option<u32>,
        stream_id: i32,
        ephemeral: bool,
    ) -> PyResult<()> {
        let severity = runtime::Severity::try_from(severity as i32).unwrap_or_default();
        self.0
            .log(LogMessage { severity, text, resource: resource.map(ResourceId), stream_id, ephemeral })
            .map_err(raise)
    }

    /// Without `text`, the code's own cause and fix are the message.
    #[pyo3(signature = (code, text = None, resource = None, at = None))]
    fn report(
        &self,
        code: &CodeName,
        text: Option<String>,
        resource: Option<u32>,
        at: Option<At>,
    ) -> PyResult<()> {
        let code = find_code(code)?;
        let diagnostic = text.map_or_else(|| Diagnostic::of(code), |text| Diagnostic::new(code, text));
        self.0.report(diagnostic, resource.map(ResourceId), at.and_then(At::position)).map_err(raise)
    }

    fn add_stack_transformation(&self, at: At) -> PyResult<()> {
        self.0.add_stack_transformation(at.position()).map_err(raise)
    }

    fn read_secret_as_plain(&self, key: &str, text: &str, getter: &str, at: At) -> PyResult<()> {
        self.0.read_secret_as_plain(key, text, getter, at.position()).map_err(raise)
    }

    fn unsecret(&self, texts: Vec<String>) -> PyResult<()> {
        if !self.0.has_plain_secrets() {
            return Ok(());
        }
        self.0.unsecret(&Input::List(texts.into_iter().map(Input::String).collect())).map_err(raise)
    }

    fn transformed_resource(&self, request: &CallbackRequest) -> Option<u32> {
        self.0.transformed_resource(request.ticket).map(|id| id.0)
    }

    fn flush_logs(&self, py: Python<'_>) {
        py.detach(|| self.0.flush_logs());
    }

    fn end_turn(&self) {
        self.0.end_turn();
    }

    /// Calls a method of `listener` for each event, and says whether there were any.
    fn drain(&self, listener: &Bound<'_, PyAny>) -> PyResult<bool> {
        let (py, events) = (listener.py(), self.0.drain());
        let any = !events.is_empty();
        // A KeyboardInterrupt can surface in any of these calls, and must not drop the events after it.
        let outcomes = Vec::from_iter(events.into_iter().map(|event| deliver(py, listener, event)));
        outcomes.into_iter().collect::<PyResult<()>>().map(|()| any)
    }

    fn busy(&self) -> bool {
        self.0.busy()
    }

    fn outstanding(&self) -> Option<String> {
        self.0.outstanding()
    }

    fn failure(&self, py: Python<'_>) -> Option<Py<PyBaseException>> {
        self.0.failure().map(|error| exception(py, error))
    }

    /// Returns the error if the run is deadlocked or has reached its wait limit. `waits` lists what Python waits for.
    fn keep_waiting(&self, progress: u64, waits: &Bound<'_, PyAny>) -> PyResult<Option<Py<PyBaseException>>> {
        let mut listed = Ok(());
        let list = || {
            let waits = waits.call0().and_then(|waits| waits.extract::<Vec<Wait>>());
            waits.map_err(|error| listed = Err(error)).into_iter().flatten().map(Into::into).collect()
        };
        let gave_up = self.0.keep_waiting(progress, list).err();
        listed.map(|()| gave_up.map(|error| exception(waits.py(), error)))
    }

    fn stalled_polls(&self) -> u32 {
        self.0.stalled_polls()
    }

    /// Says whether to go on waiting for the named tasks, timers and threads, and raises at the limit.
    fn keep_waiting_for_work(&self, progress: u64, work: Vec<String>) -> PyResult<bool> {
        self.0.keep_waiting_for_work(progress, || work).map_err(raise)
    }

    fn stuck(&self, py: Python<'_>, waits: Vec<Wait>) -> Py<PyBaseException> {
        exception(py, self.0.stuck(&Vec::from_iter(waits.into_iter().map(Into::into))))
    }

    fn interrupt(&self, signal: &str) {
        self.0.interrupt(signal);
    }

    fn early_exit_error(&self, how: &str) -> Option<String> {
        self.0.early_exit_error(how, None).map(|error| error.to_string())
    }

    fn finish(&self) -> PyResult<u32> {
        ticket(self.0.finish())
    }
}

fn deliver(py: Python<'_>, listener: &Bound<'_, PyAny>, event: Event) -> PyResult<()> {
    let delivered = match event {
        Event::Settled(id) => listener.call_method1(intern!(py, "on_settled"), (id.0,)),
        Event::Done(ticket, Ok(resolved)) => {
            listener.call_method1("on_done", (ticket.0, Reply::from(resolved)))
        }
        Event::Done(ticket, Err(error)) => listener.call_method1("on_done", (ticket.0, exception(py, error))),
        Event::Callback(ticket, callback) => {
            listener.call_method1("on_callback", (CallbackRequest::new(ticket, *callback),))
        }
        Event::Log(severity, text) => listener.call_method1("on_log", (severity as i32, text)),
        Event::Idle => return Ok(()),
    };
    delivered.map(drop)
}
