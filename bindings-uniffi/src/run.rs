//! One run of a program.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ferrule_core::config;
use ferrule_core::dialect::Dialect;
use ferrule_core::input::{Input, ResourceId};
use ferrule_core::runtime::{self, Backend, Declaration, Event, LogMessage, Registration, Runtime, Settings};
use ferrule_core::runtime::{ResourceKind, Severity};
use ferrule_core::urn::STACK_TYPE;
use ferrule_plan::Target;

use crate::{DescendantOptions, FerruleError, Resource, ResourceOptions, Result, Settled, Value, invalid};

/// Who manages a resource.
#[uniffi::remote(Enum)]
pub enum ResourceKind {
    /// A provider. Provider resources are custom too.
    Custom,
    /// The program itself.
    Component,
    /// A component that a plugin constructs.
    Remote,
}

/// How much a log message matters.
#[uniffi::remote(Enum)]
pub enum Severity {
    Debug,
    Info,
    Warning,
    Error,
}

/// A place in the user's program.
#[derive(uniffi::Record)]
pub struct Position {
    /// The file's path or name.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
}

impl From<Position> for runtime::Position {
    fn from(at: Position) -> Self {
        Self { file: at.file.into(), line: at.line, column: 0 }
    }
}

/// One run of a program, driven from one thread.
#[derive(uniffi::Object)]
pub struct Run {
    pub(crate) serial: u64,
    runtime: Runtime,
    woken: Mutex<Receiver<()>>,
    target: Target,
    root: ResourceId,
    /// The configuration keys whose values are secret.
    secret_keys: Vec<String>,
    /// The secret values that the program has read.
    read_secrets: Mutex<BTreeSet<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Run {
    pub(crate) fn start(mut settings: Settings, backend: Backend) -> Result<Self> {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let target = Target { project: settings.project.clone(), stack: settings.stack.clone() };
        settings.config =
            settings.config.into_iter().map(|(key, value)| (target.qualify(&key), value)).collect();
        let (wake, woken) = mpsc::channel();
        let runtime = Runtime::start(settings, backend, move || wake.send(()).unwrap_or_default())?;
        let root = runtime.declare(Declaration {
            type_token: STACK_TYPE.to_owned(),
            name: format!("{}-{}", target.project, target.stack),
            kind: ResourceKind::Component,
            ..Declaration::default()
        })?;
        runtime.register(root, Registration::default(), None)?;
        Ok(Self {
            serial: RUNS.fetch_add(1, Ordering::Relaxed),
            runtime,
            woken: Mutex::new(woken),
            target,
            root,
            secret_keys: Vec::new(),
            read_secrets: Mutex::default(),
        })
    }

    /// Whether this text holds a secret configuration value that the program has read.
    pub(crate) fn holds_secret(&self, text: &str) -> bool {
        lock(&self.read_secrets).iter().any(|secret| text.contains(secret))
    }

    /// Blocks until there are events. There are none once nothing more can happen without the host.
    fn events(&self) -> Vec<Event> {
        let woken = lock(&self.woken);
        loop {
            let events = self.runtime.drain();
            if !events.is_empty() || !self.runtime.busy() || woken.recv().is_err() {
                return events;
            }
        }
    }

    fn settled(&self, resource: ResourceId, value: Option<Value>) -> Settled {
        let dependencies = vec![self.handle(resource)];
        Settled { value: value.unwrap_or(Value::Unknown), secret: false, dependencies }
    }
}

#[uniffi::export]
impl Run {
    /// Connects to the engine that started this process, through the variables that the language hosts for compiled
    /// programs set: `PULUMI_MONITOR`, `PULUMI_ENGINE`, `PULUMI_PROJECT`, `PULUMI_STACK`, `PULUMI_DRY_RUN`,
    /// `PULUMI_PARALLEL`, `PULUMI_CONFIG` and `PULUMI_CONFIG_SECRET_KEYS`.
    #[uniffi::constructor]
    pub fn from_environment() -> Result<Self> {
        let optional = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let missing = |name| invalid(format_args!("{name} is not set; run this program with the Pulumi CLI"));
        let required = |name| optional(name).ok_or_else(|| missing(name));
        let malformed = |name: &str| invalid(format_args!("{name} is malformed"));
        let backend = Backend::Engine {
            monitor: required("PULUMI_MONITOR")?,
            engine: optional("PULUMI_ENGINE").unwrap_or_default(),
        };
        let parallel = optional("PULUMI_PARALLEL").map_or(Ok(0), |text| text.parse());
        let settings = Settings {
            dry_run: required("PULUMI_DRY_RUN")?.parse().map_err(|_| malformed("PULUMI_DRY_RUN"))?,
            parallel: parallel.map_err(|_| malformed("PULUMI_PARALLEL"))?,
            config: config::values(&optional(config::VALUES_VARIABLE).unwrap_or_default())?,
            organization: optional("PULUMI_ORGANIZATION").unwrap_or_default(),
            root_directory: optional("PULUMI_ROOT_DIRECTORY").map(Into::into),
            ..Settings::new(Dialect::NEUTRAL, required("PULUMI_PROJECT")?, required("PULUMI_STACK")?)
        };
        let secret_keys = config::secret_keys(&optional(config::SECRET_KEYS_VARIABLE).unwrap_or_default())?;
        Ok(Self { secret_keys, ..Self::start(settings, backend)? })
    }

    /// The project's name.
    pub fn project(&self) -> String {
        self.target.project.clone()
    }

    /// The stack's name.
    pub fn stack(&self) -> String {
        self.target.stack.clone()
    }

    /// Whether this is a preview.
    pub fn dry_run(&self) -> bool {
        self.runtime.settings().dry_run
    }

    /// A configuration value. A key without a namespace belongs to the project. If the value is secret, any text that
    /// holds it is sent as a secret from now on.
    pub fn config(&self, key: &str) -> Option<String> {
        let key = self.target.qualify(key);
        let value = self.runtime.settings().config.get(&key)?;
        if self.secret_keys.contains(&key) && !value.is_empty() {
            lock(&self.read_secrets).insert(value.clone());
        }
        Some(value.clone())
    }

    /// The resource that stands for the stack, and is the default parent.
    pub fn root(&self) -> Arc<Resource> {
        self.handle(self.root)
    }

    /// Adds a resource to the run, which can't succeed until that resource is registered with the same options.
    pub fn declare(
        &self,
        kind: ResourceKind,
        type_token: String,
        name: String,
        options: ResourceOptions,
        position: Option<Position>,
    ) -> Result<Arc<Resource>> {
        let providers = options.providers.iter().map(|provider| Ok((None, self.id_of(provider)?)));
        let declaration = Declaration {
            type_token,
            name,
            kind,
            parent: options.parent.map(|parent| self.id_of(&parent)).transpose()?,
            provider: options.provider.map(|provider| self.id_of(&provider)).transpose()?,
            providers: providers.collect::<Result<_>>()?,
            protect: options.protect,
            descendants: self.input(options.descendants.into(), false)?,
            initializing: false,
            position: position.map(Into::into),
        };
        Ok(self.handle(self.runtime.declare(declaration)?))
    }

    /// Adds a rule for the whole stack. It must come before the resources that it is for.
    pub fn add_rule(&self, rule: DescendantOptions, position: Option<Position>) -> Result<()> {
        Ok(self.runtime.add_rule(self.input(rule.into(), false)?, position.map(Into::into))?)
    }

    /// Sends a declared resource, without waiting for the answer.
    pub fn register(
        &self,
        resource: &Resource,
        inputs: HashMap<String, Value>,
        options: ResourceOptions,
    ) -> Result<()> {
        let mut options = self.fields(options.into_entries(), false)?;
        // A record's lists are empty by default, which isn't the user's doing.
        options.retain(|(name, value)| name != "ignoreAllExcept" || *value != Input::List(Vec::new()));
        let registration =
            Registration { inputs: self.fields(inputs, false)?, options, package_ref: String::new() };
        Ok(self.runtime.register(self.id_of(resource)?, registration, None)?)
    }

    /// Sends the outputs of a component or of the stack. If that fails, so does `finish`.
    pub fn register_outputs(&self, resource: &Resource, outputs: HashMap<String, Value>) -> Result<()> {
        self.runtime.register_outputs(self.id_of(resource)?, self.fields(outputs, false)?)?;
        Ok(())
    }

    /// Fails a resource whose inputs the host can't convert, along with its dependents and the run.
    pub fn fail(&self, resource: &Resource, reason: &str) -> Result<()> {
        self.runtime.fail(self.id_of(resource)?, reason)?;
        Ok(())
    }

    /// Whether a resource has been registered. If not, `next_settled` will say when it is.
    pub fn watch(&self, resource: &Resource) -> Result<bool> {
        let id = self.id_of(resource)?;
        Ok(self.runtime.watch(id)? && self.runtime.urn(id).is_ok())
    }

    /// Blocks until watched resources have been registered, and returns their numbers. Returns none once nothing more
    /// can happen. A resource that failed is never returned: `finish` reports it.
    pub fn next_settled(&self) -> Vec<u32> {
        self.runtime.end_turn();
        let batches = std::iter::repeat_with(|| self.events()).take_while(|events| !events.is_empty());
        let registered = |event| match event {
            Event::Settled(id) if self.runtime.urn(id).is_ok() => Some(id.0),
            _ => None,
        };
        let mut numbers = batches.map(|events| Vec::from_iter(events.into_iter().filter_map(registered)));
        numbers.find(|numbers| !numbers.is_empty()).unwrap_or_default()
    }

    /// A registered resource's URN.
    pub fn urn(&self, resource: &Resource) -> Result<Settled> {
        let id = self.id_of(resource)?;
        Ok(self.settled(id, Some(self.runtime.urn(id)?.into())))
    }

    /// A registered resource's id.
    pub fn id(&self, resource: &Resource) -> Result<Settled> {
        let id = self.id_of(resource)?;
        Ok(self.settled(id, self.runtime.id(id)?.map(Value::from)))
    }

    /// One output of a registered resource, by its wire name.
    pub fn output(&self, resource: &Resource, name: &str) -> Result<Settled> {
        let id = self.id_of(resource)?;
        let resolved = self.runtime.output(id, name)?;
        let value = resolved.known.then(|| Value::from(&resolved.value.unwrap_or_default()));
        let mut settled = Settled { secret: resolved.secret, ..self.settled(id, value) };
        settled.dependencies.extend(resolved.dependencies.into_iter().map(|id| self.handle(id)));
        Ok(settled)
    }

    /// Writes to the engine's log, and waits until the message is delivered.
    pub fn log(&self, severity: Severity, text: String) -> Result<()> {
        self.runtime.log(LogMessage { severity, text, ..LogMessage::default() })?;
        self.runtime.flush_logs();
        Ok(())
    }

    /// Ends the run. It succeeds only if every declared resource was registered, and only that allows exit status 0.
    pub fn finish(&self) -> Result<()> {
        let ticket = self.runtime.finish()?;
        let woken = lock(&self.woken);
        loop {
            for event in self.runtime.drain() {
                if let Event::Done(done, result) = event
                    && done == ticket
                {
                    return Ok(result.map(drop)?);
                }
            }
            woken.recv().map_err(|_| FerruleError::Failed("the I/O thread has ended".to_owned()))?;
        }
    }
}
