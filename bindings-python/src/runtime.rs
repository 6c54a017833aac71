//! The core's runtime, method for method. Resources, tickets and callbacks are plain numbers in Python.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::TcpStream;

use ferrule_core::checks::Schema;
use ferrule_core::dialect::Dialect;
use ferrule_core::input::{Input, ResourceId};
use ferrule_core::options::CallbackId;
use ferrule_core::runtime::{
    self, Answer, Backend, Declaration, Invocation, Json, LogMessage, Package, Position, Registration,
    ResourceKind, Settings, Severity, StackCallback, Ticket,
};
use ferrule_core::wire::proto::Parameterization;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::decode::{self, Reply};
use crate::raise;
use crate::schema::Inputs;
use crate::testing::TestRun;
use crate::values::Values;

type Encoded<'py> = PyRefMut<'py, Values>;

/// One run of a program.
#[pyclass(frozen, module = "ferrule._native")]
pub struct Runtime(runtime::Runtime);

/// The facts of a run, read from the attributes of a Python object.
#[derive(FromPyObject)]
struct Start {
    project: String,
    stack: String,
    dry_run: bool,
    parallel: i64,
    config: BTreeMap<String, String>,
    backend: Where,
    /// A socket, which the runtime now owns. A byte written to it wakes Python.
    ringer: u64,
}

#[derive(FromPyObject)]
enum Where {
    Engine(String, String),
    Planner(Py<TestRun>),
    Mocks(#[allow(dead_code, reason = "only its presence matters")] Py<PyAny>),
}

/// The options that children inherit.
#[derive(FromPyObject)]
struct Inherited<'py>(
    Option<u32>,
    Option<u32>,
    Vec<(Option<String>, u32)>,
    Option<bool>,
    Option<Encoded<'py>>,
);

fn socket(handle: u64) -> TcpStream {
    // SAFETY: Python has detached the socket from its own object, so nothing else uses or closes it.
    #[cfg(unix)]
    return unsafe { std::os::fd::FromRawFd::from_raw_fd(handle as _) };
    // SAFETY: as above.
    #[cfg(windows)]
    return unsafe { std::os::windows::io::FromRawSocket::from_raw_socket(handle as _) };
}

fn position((file, line): (&str, u32)) -> Option<Position> {
    (!file.is_empty()).then(|| Position { file: file.into(), line, column: 0 })
}

fn ticket(issued: ferrule_core::Result<Ticket>) -> PyResult<u32> {
    issued.map(|ticket| ticket.0).map_err(raise)
}

fn no_such(kind: &str) -> PyErr {
    PyValueError::new_err(format!("no such kind: {kind}"))
}

#[pymethods]
impl Runtime {
    #[new]
    fn new(start: Start) -> PyResult<Self> {
        let Start { project, stack, dry_run, parallel, config, backend, ringer } = start;
        let settings = Settings { dialect: Dialect::PYTHON, project, stack, dry_run, parallel, config };
        let backend = match backend {
            Where::Engine(monitor, engine) => Backend::Engine { monitor, engine },
            Where::Planner(run) => Backend::Embedded(run.get().0.monitor.clone()),
            Where::Mocks(_) => Backend::Mocks,
        };
        let ringer = socket(ringer);
        // If the socket is full, Python has been woken already.
        let wake = move || drop((&ringer).write(&[0]));
        runtime::Runtime::start(settings, backend, wake).map(Self).map_err(raise)
    }

    fn configure(&self, config: BTreeMap<String, String>) -> PyResult<()> {
        self.0.configure(&config).map_err(raise)
    }

    fn declare(
        &self,
        type_token: String,
        name: String,
        custom: bool,
        remote: bool,
        inherited: Inherited<'_>,
        at: (pyo3::pybacked::PyBackedStr, u32),
    ) -> PyResult<u32> {
        let Inherited(parent, provider, providers, protect, descendants) = inherited;
        let declaration = Declaration {
            type_token,
            name,
            kind: match (custom, remote) {
                (true, _) => ResourceKind::Custom,
                (_, true) => ResourceKind::Remote,
                _ => ResourceKind::Component,
            },
            parent: parent.map(ResourceId),
            provider: provider.map(ResourceId),
            providers: providers.into_iter().map(|(key, id)| (key, ResourceId(id))).collect(),
            protect,
            descendants: descendants.map_or(Input::Absent, |mut values| values.remove("descendants")),
            initializing: false,
            position: position((&at.0, at.1)),
        };
        self.0.declare(declaration).map(|id| id.0).map_err(raise)
    }

    fn register(
        &self,
        id: u32,
        mut inputs: Encoded<'_>,
        mut options: Encoded<'_>,
        resource_class: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let schema = inputs.plan.map(|plan| Inputs { plan, resource_class });
        let package_ref = options.package_ref();
        let registration = Registration { inputs: inputs.take(), options: options.take(), package_ref };
        self.0
            .register(ResourceId(id), registration, schema.as_ref().map(|it| it as &dyn Schema))
            .map_err(raise)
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
        self.0.output(ResourceId(id), name).map(decode::reply).map_err(raise)
    }

    fn output_names(&self, id: u32) -> PyResult<Vec<String>> {
        self.0.output_names(ResourceId(id)).map_err(raise)
    }

    fn invoke(
        &self,
        kind: &str,
        token: String,
        mut args: Encoded<'_>,
        mut options: Encoded<'_>,
        at: (String, u32),
    ) -> PyResult<u32> {
        let receiver = if let Input::Resource(id) = options.remove("receiver") { Some(id) } else { None };
        let call = Invocation {
            token,
            args: args.take(),
            package_ref: options.package_ref(),
            options: options.take(),
            as_output: kind == "output",
            position: position((&at.0, at.1)),
        };
        ticket(match kind {
            "plain" | "output" => self.0.invoke(call),
            "method" => self.0.call(call, receiver),
            "exists" => self.0.exists(call),
            _ => return Err(no_such(kind)),
        })
    }

    fn register_callback(
        &self,
        kind: &str,
        function: u32,
        name: String,
        on_dry_run: bool,
        ignore_errors: bool,
    ) -> PyResult<u32> {
        let what = match kind {
            "transform" => StackCallback::Transform,
            "invoke_transform" => StackCallback::InvokeTransform,
            "hook" => StackCallback::Hook { name, on_dry_run, ignore_errors },
            "error_hook" => StackCallback::ErrorHook { name },
            _ => return Err(no_such(kind)),
        };
        ticket(self.0.register_callback(what, CallbackId(function)))
    }

    fn register_package(
        &self,
        base: (String, String, String),
        package: (String, String, Vec<u8>),
        extension: bool,
    ) -> PyResult<u32> {
        let ((base_name, base_version, download_url), (name, version, value)) = (base, package);
        let parameterization = Some(Parameterization { name, version, value: value.into() });
        ticket(self.0.register_package(Package {
            base_name,
            base_version,
            download_url,
            parameterization,
            extension,
        }))
    }

    fn require_version(&self, range: String) -> PyResult<u32> {
        ticket(self.0.require_version(range))
    }

    fn answer(&self, ticket: u32, kind: &str, detail: &Bound<'_, PyAny>) -> PyResult<()> {
        let answer = match kind {
            "done" => Answer::Done,
            "failed" => Answer::Failed(detail.extract()?),
            "retry" => Answer::Retry(detail.is_truthy()?),
            "transformed" => {
                let (mut inputs, options): (Encoded, Option<Encoded>) = detail.extract()?;
                Answer::Transformed {
                    inputs: inputs.take(),
                    options: options.map(|mut options| options.take()),
                }
            }
            "migrated" => {
                let (new_state, successors) = detail.extract()?;
                Answer::Migrated { new_state: Json(new_state), successors }
            }
            "mocked" => {
                let (id, mut state): (String, Encoded) = detail.extract()?;
                Answer::Mocked { id, state: state.take() }
            }
            "returned" => {
                let (mut values, failures): (Encoded, _) = detail.extract()?;
                Answer::Returned { values: values.take(), failures }
            }
            _ => return Err(no_such(kind)),
        };
        self.0.answer(Ticket(ticket), answer).map_err(raise)
    }

    fn log(
        &self,
        severity: i32,
        text: String,
        resource: Option<u32>,
        stream_id: i32,
        ephemeral: bool,
    ) -> PyResult<()> {
        let severity = Severity::try_from(severity).unwrap_or_default();
        self.0
            .log(LogMessage { severity, text, resource: resource.map(ResourceId), stream_id, ephemeral })
            .map_err(raise)
    }

    fn warn(&self, id: u32, text: String) -> PyResult<()> {
        self.0.warn(ResourceId(id), text).map_err(raise)
    }

    fn flush_logs(&self, py: Python<'_>) {
        py.detach(|| self.0.flush_logs());
    }

    fn end_turn(&self) {
        self.0.end_turn();
    }

    fn drain<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.0.drain().into_iter().filter_map(|event| decode::event(py, event)).collect()
    }

    fn busy(&self) -> bool {
        self.0.busy()
    }

    fn outstanding(&self) -> Option<String> {
        self.0.outstanding()
    }

    fn failure(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        self.0.failure().map(|error| raise(error).into_value(py).into_any())
    }

    fn finish(&self) -> PyResult<u32> {
        ticket(self.0.finish())
    }
}
