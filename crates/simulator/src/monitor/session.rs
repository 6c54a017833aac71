//! What an offline monitor remembers during one run.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use bytes::Bytes;
use ferrule_core::Code;
use ferrule_core::grpc::Client;
use ferrule_core::monitor::Status;
use ferrule_core::runtime::GET_RESOURCE;
use ferrule_core::text::escape;
use ferrule_core::trace::{Rewrite, Trace};
use ferrule_core::urn::{self, Urn};
use ferrule_core::value::{Properties, Value};
use ferrule_core::wire::{self, proto};
use ferrule_plan::mask::Secrets;
use ferrule_plan::state::{Call, ProgramPaths, Provenance, Target};
use indexmap::IndexMap;

use super::goal::{Goal, Result, properties, refused};
use super::mocks::{Mocks, comparable};
use super::model::{Answer, Model};
use super::record::Record;
use super::transform::Transform;

const RECEIVER: &str = "__self__";

/// A run's log, and the requests that couldn't be answered offline.
#[derive(Clone, Debug, Default)]
pub struct RunReport {
    /// The program's messages of severity info.
    pub messages: Vec<String>,
    /// Its warnings, then the monitor's own.
    pub warnings: Vec<String>,
    /// Its errors, and the requests that the monitor refused.
    pub errors: Vec<String>,
    /// The functions that were called without a mock.
    pub unmocked: BTreeSet<String>,
    /// Whether the program said that it had registered everything.
    pub completed: bool,
    /// For each function in `unmocked`: where it is called, and the mock to add.
    pub missing_mocks: Vec<String>,
    /// The encrypted configuration keys whose placeholders the program read as plain values.
    pub placeholders: BTreeSet<String>,
    /// By URN, the paths that the SDK has resolved itself.
    pub paths: HashMap<String, ProgramPaths>,
    /// For `ferrule doctor`, by URN: the paths that the official SDK would send differently.
    pub rewrites: BTreeMap<String, Vec<Rewrite>>,
    /// For `ferrule doctor`: the features in the program that only Ferrule accepts.
    pub ferrule_only: BTreeSet<String>,
}

impl RunReport {
    /// Why the run failed, if it did: its errors, or else `exit`. A missing mock comes first, as the likely cause.
    pub fn failure(&self, exit: Option<String>) -> Option<String> {
        let cause = if self.errors.is_empty() { exit? } else { self.errors.join("\n") };
        Some(self.missing_mocks.iter().map(|advice| format!("{advice}\n")).chain([cause]).collect())
    }
}

/// What children and `getResource` need to know of a resource.
struct Registered {
    /// The parent's index in `Session::known`.
    parent: Option<usize>,
    id: String,
    outputs: Bytes,
    protect: Option<bool>,
    retain_on_delete: Option<bool>,
    deleted_with: String,
    provider: String,
    providers: BTreeMap<String, String>,
    transforms: Vec<proto::Callback>,
}

pub struct Session<M> {
    pub model: M,
    pub target: Target,
    pub report: RunReport,
    pub secrets: Secrets,
    pub stack_transforms: Vec<proto::Callback>,
    pub stack_invoke_transforms: Vec<proto::Callback>,
    mocks: Arc<Mocks>,
    known: IndexMap<String, Registered>,
    clients: HashMap<String, Arc<Client>>,
    any_transforms: bool,
    /// The version behind each package reference.
    packages: HashMap<String, String>,
    /// Each resource's trace, by URN, until its registration arrives.
    traces: HashMap<String, Provenance>,
}

impl<M: Model> Session<M> {
    pub fn new(target: Target, mocks: Arc<Mocks>, model: M) -> Self {
        Self {
            model,
            target,
            mocks,
            report: RunReport::default(),
            secrets: Secrets::default(),
            stack_transforms: Vec::new(),
            stack_invoke_transforms: Vec::new(),
            known: IndexMap::default(),
            clients: HashMap::new(),
            any_transforms: false,
            packages: HashMap::new(),
            traces: HashMap::new(),
        }
    }

    /// Applies the options that a resource inherits. Returns the transforms to run: its own, its ancestors', then the
    /// stack's.
    pub fn prepare(&mut self, goal: &mut Goal, own: &[proto::Callback]) -> Result<Vec<Transform>> {
        self.secrets.add_marked(goal.inputs.values());
        let options = &mut goal.options;
        let package = urn::package_of(&goal.type_token);
        let parent = self.known.get(&goal.parent);
        if let Some(parent) = parent {
            options.protect = options.protect.or(parent.protect);
            options.retain_on_delete = options.retain_on_delete.or(parent.retain_on_delete);
            if options.deleted_with.is_empty() {
                options.deleted_with.clone_from(&parent.deleted_with);
            }
        }
        if options.provider.is_empty() && (goal.custom || goal.remote) {
            let inherited =
                parent.map(|parent| &parent.provider).filter(|it| provided_package(it) == package);
            let listed =
                || [Some(&options.providers), parent.map(|parent| &parent.providers)].into_iter().flatten();
            let provider =
                package.and_then(|package| inherited.or_else(|| listed().find_map(|it| it.get(package))));
            options.provider = provider.cloned().unwrap_or_default();
        }

        self.any_transforms |= !own.is_empty();
        let ancestors =
            std::iter::successors(parent.filter(|_| self.any_transforms), |it| Some(&self.known[it.parent?]));
        let inherited = ancestors.flat_map(|ancestor| &ancestor.transforms);
        let callbacks: Vec<_> = own.iter().chain(inherited).chain(&self.stack_transforms).cloned().collect();
        self.connect(callbacks)
    }

    pub fn invoke_transforms(&mut self) -> Result<Vec<Transform>> {
        self.connect(self.stack_invoke_transforms.clone())
    }

    fn connect(&mut self, callbacks: Vec<proto::Callback>) -> Result<Vec<Transform>> {
        let connect = |proto::Callback { target, token }| {
            let client = match self.clients.get(&target) {
                Some(client) => client.clone(),
                None => Arc::new(Client::new(&target, &target).map_err(refused)?),
            };
            self.clients.insert(target, client.clone());
            Ok(Transform { client, token })
        };
        callbacks.into_iter().map(connect).collect()
    }

    pub fn package(&mut self, request: proto::RegisterPackageRequest) -> proto::RegisterPackageResponse {
        let (name, version) =
            request.parameterization.map_or((request.name, request.version), |it| (it.name, it.version));
        let r#ref = format!("{name}-{version}");
        self.packages.insert(r#ref.clone(), version);
        proto::RegisterPackageResponse { r#ref }
    }

    pub fn trace(&mut self, json: &str) -> Result<()> {
        match serde_json::from_str(json).map_err(refused)? {
            Trace::Placeholder(key) => drop(self.report.placeholders.insert(key)),
            Trace::Secrets(encoded) => {
                self.secrets.add_marked(wire::decode(&encoded).map_err(refused)?.values())
            }
            Trace::Paths(note) => {
                let (urn, paths) = (note.urn.clone(), ProgramPaths::from(note));
                self.secrets.add_marked(paths.inputs.iter().flat_map(|inputs| inputs.values()));
                self.report.paths.insert(urn, paths);
            }
            Trace::Rewrites { parent, type_token, name, found, ferrule_only } => {
                self.report.ferrule_only.extend(ferrule_only);
                let urn = urn::create(&self.target.stack, &self.target.project, &parent, &type_token, &name);
                self.report.rewrites.entry(urn).or_default().extend(found);
            }
            Trace::Resource { parent, type_token, name, places, templates, within } => {
                let urn = urn::create(&self.target.stack, &self.target.project, &parent, &type_token, &name);
                let (places, templates) = (Some(BTreeMap::from_iter(places)), BTreeMap::from_iter(templates));
                self.traces.insert(urn, Provenance { places, templates, within });
            }
        }
        Ok(())
    }

    pub fn register(
        &mut self,
        mut goal: Goal,
        package: &str,
        transforms: Vec<proto::Callback>,
    ) -> Result<proto::RegisterResourceResponse> {
        goal.version = self.packages.get(package).unwrap_or(&goal.options.version).clone();
        let label = format!("`{}` ({})", goal.name, goal.type_token);
        if goal.remote {
            let cause = "its provider makes its children, so they are not shown";
            self.warn(Code::IncompletePlan, format!("{label} is a remote component: {cause}"));
        }
        if goal.migrates {
            self.warn(Code::IncompletePlan, format!("the state migrations of {label} are not run"));
        }
        let urn = goal.urn.clone();
        let (id, outputs) = self.admit(goal, transforms)?;
        Ok(proto::RegisterResourceResponse { urn, id, object: Some(outputs), ..Default::default() })
    }

    pub fn read(&mut self, request: proto::ReadResourceRequest) -> Result<proto::ReadResourceResponse> {
        let goal = Goal::to_read(request, &self.target)?;
        if !self.mocks.covers(&goal.type_token, &goal.name) {
            self.report.warnings.push(Code::MissingMock.label(format!(
                "`{}` ({}) can't be read offline and has no mock: its outputs are unknown, or those in the state",
                goal.name, goal.type_token
            )));
        }
        let urn = goal.urn.clone();
        let (id, outputs) = self.admit(goal, Vec::new())?;
        Ok(proto::ReadResourceResponse { urn, id, properties: Some(outputs), ..Default::default() })
    }

    fn admit(&mut self, mut goal: Goal, transforms: Vec<proto::Callback>) -> Result<(String, Bytes)> {
        let trigger = goal.options.replacement_trigger.as_ref().and_then(|it| wire::decode_value(it).ok());
        self.secrets.add_marked(goal.inputs.values().chain(&trigger));
        if self.known.contains_key(&goal.urn) {
            return self.refuse(format!(
                "duplicate resource URN '{}': two resources of one type are named `{}`; rename one",
                goal.urn, goal.name
            ));
        }
        let parent = self.known.get_index_of(&goal.parent);
        if parent.is_none() && !goal.parent.is_empty() {
            return self
                .refuse(format!("the parent of `{}` was never registered: {}", goal.name, goal.parent));
        }
        let (urn, type_token, name) = (goal.urn.clone(), goal.type_token.clone(), goal.name.clone());
        let options = &goal.options;
        let (secret_outputs, is_local_component) =
            (options.additional_secret_outputs.clone(), !goal.custom && !goal.remote);
        let mut providers = parent.map(|at| self.known[at].providers.clone()).unwrap_or_default();
        providers.extend(options.providers.clone());
        let known = Registered {
            parent,
            id: String::new(),
            outputs: Bytes::new(),
            protect: options.protect,
            retain_on_delete: options.retain_on_delete,
            deleted_with: options.deleted_with.clone(),
            provider: if goal.custom { options.provider.clone() } else { String::new() },
            providers: if goal.custom { BTreeMap::new() } else { providers },
            transforms,
        };

        let places =
            |trace: Provenance| Provenance { places: trace.places.filter(|_| !goal.transformed), ..trace };
        goal.trace = self.traces.remove(&urn).map(places);
        if let Some((trace, written)) =
            goal.trace.as_mut().zip(self.report.paths.get(&urn).and_then(|it| it.inputs.as_ref()))
        {
            trace.forget_origins(|key| written.contains_key(key));
        }
        let Answer { id, mut outputs } = self.model.accept(goal);
        if !is_local_component {
            self.mocks.add_outputs(&type_token, &name, &id, &mut outputs);
        }
        for key in secret_outputs {
            if let Some(output) = outputs.get_mut(&key).filter(|output| !output.peel().1) {
                *output = Value::secret(std::mem::take(output));
            }
        }
        self.secrets.add_marked(outputs.values());
        let outputs = wire::encode(&outputs);
        self.known.insert(urn, Registered { id: id.clone(), outputs: outputs.clone(), ..known });
        Ok((id, outputs))
    }

    fn warn(&mut self, code: Code, message: String) {
        self.report.warnings.push(code.label(message));
    }

    fn refuse<T>(&mut self, message: String) -> Result<T> {
        let message = escape(&message).into_owned();
        self.report.errors.push(message.clone());
        Err(Status::Refused(message))
    }

    pub fn set_outputs(&mut self, request: proto::RegisterResourceOutputsRequest) -> Result<()> {
        let outputs = properties(request.outputs.as_ref())?;
        self.secrets.add_marked(outputs.values());
        let Some(known) = self.known.get_mut(&request.urn) else {
            return self.refuse(format!("outputs for a resource that was never registered: {}", request.urn));
        };
        known.outputs = request.outputs.unwrap_or_default();
        self.model.observe(Record::Outputs { urn: request.urn, outputs });
        Ok(())
    }

    pub fn invoke(
        &mut self,
        request: &proto::ResourceInvokeRequest,
    ) -> Result<proto::ResourceInvokeResponse> {
        let args = properties(request.args.as_ref())?;
        let result = if request.tok == GET_RESOURCE {
            Some(self.get_resource(&args)?)
        } else {
            let (token, names) = (request.tok.clone(), args.keys().cloned().collect());
            self.model.observe(Record::Invoke { token: token.clone(), args: names });
            let (provider, receiver) = (request.provider.clone(), String::new());
            let call = Call { token, args, provider, is_method: false, receiver, mock: None };
            self.mocked(call, request.source_position.as_ref())
        };
        Ok(proto::ResourceInvokeResponse { unknown: result.is_none(), r#return: result, failures: vec![] })
    }

    pub fn call(&mut self, request: &proto::ResourceCallRequest) -> Result<proto::CallResponse> {
        let (token, mut args) = (request.tok.clone(), properties(request.args.as_ref())?);
        self.model.observe(Record::Call { token: token.clone(), args: args.clone() });
        let receiver = match args.remove(RECEIVER).as_ref().map(|it| it.peel().0) {
            Some(Value::Resource(reference)) => reference.urn.clone(),
            _ => String::new(),
        };
        let call =
            Call { token, args, provider: request.provider.clone(), is_method: true, receiver, mock: None };
        Ok(proto::CallResponse { r#return: self.mocked(call, None), ..Default::default() })
    }

    pub fn exists(&mut self, request: &proto::ExistsResourceRequest) -> proto::ExistsResourceResponse {
        self.warn(
            Code::IncompletePlan,
            format!("whether a {} exists can't be checked offline", request.r#type),
        );
        proto::ExistsResourceResponse { exists: false, unknown: true }
    }

    fn mocked(&mut self, mut call: Call, position: Option<&proto::SourcePosition>) -> Option<Bytes> {
        self.secrets.add_marked(call.args.values());
        call.args = comparable(call.args);
        let found = self.mocks.result(&call.token, &call.args, &call.provider);
        self.secrets.add_marked(found.iter().flat_map(|(result, _)| result.values()));
        let result = found.map(|(result, _)| wire::encode(result));
        call.mock = found.map(|(_, mock)| mock);
        if result.is_none() && self.report.unmocked.insert(call.token.clone()) {
            let advice = escape(&missing_mock(&call, position)).into_owned();
            self.report.warnings.push(Code::MissingMock.label(format!(
                "{advice}. Its result was unknown, or empty where the program asked for plain values, so what depends \
                 on it may be wrong or missing"
            )));
            self.report.missing_mocks.push(advice);
        }
        self.model.called(call);
        result
    }

    fn get_resource(&self, args: &Properties) -> Result<Bytes> {
        let urn = args.get("urn").and_then(|urn| urn.peel().0.as_str()).unwrap_or_default();
        let known = self.known.get(urn).ok_or_else(|| refused(format_args!("unknown resource {urn}")))?;
        let fields = [
            ("urn", urn.into()),
            ("id", known.id.as_str().into()),
            ("provider", known.provider.as_str().into()),
            ("state", Value::Map(properties(Some(&known.outputs))?)),
        ];
        Ok(wire::encode(&fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()))
    }

    pub fn log(&mut self, entry: proto::LogRequest) {
        match entry.severity() {
            proto::LogSeverity::Debug => {}
            proto::LogSeverity::Info => self.report.messages.push(entry.message),
            proto::LogSeverity::Warning => self.report.warnings.push(entry.message),
            proto::LogSeverity::Error => self.report.errors.push(entry.message),
        }
    }
}

/// Says which mock to add. It has the arguments' names but not their values, since any of them may be secret.
fn missing_mock(call: &Call, position: Option<&proto::SourcePosition>) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let args = Vec::from_iter(call.args.keys().map(|name| format!("{}: …", quoted(name)))).join(", ");
    let place = position.map(|position| {
        let file = position.uri.strip_prefix("file://").unwrap_or(&position.uri);
        let file = percent_encoding::percent_decode_str(file).decode_utf8_lossy();
        format!(" for the call at {file}:{}", position.line)
    });
    format!(
        "the invoke `{}` has no mock{}. Add to the mocks {{\"invokes\": {{{}: [{{\"args\": {{{args}}}, \"result\": \
         {{…}}}}]}}}}, or record them with `ferrule preview --record`",
        call.token,
        place.unwrap_or_default(),
        quoted(&call.token)
    )
}

fn provided_package(reference: &str) -> Option<&str> {
    let (urn, _) = urn::split_provider_reference(reference)?;
    Urn::parse(urn)?.type_token().strip_prefix(urn::PROVIDER_PREFIX)
}
