//! The run's resources: their names, what they inherit, and the result of each registration.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::events::Event;
use super::lifecycle::parse_rules;
use super::outputs::Registered;
use super::shared::{Shared, State};
use super::trace::PendingTrace;
use super::work::Waiters;
use crate::checks::{Lifecycle, Rule};
use crate::diagnostic::Diagnostic;
use crate::dialect::Dialect;
use crate::input::{Fields, Input, ResourceId};
use crate::options::ResourceOptions;
use crate::wire::proto::SourcePosition;
use crate::{Code, Error, Result, text, urn};

/// Who manages a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResourceKind {
    /// A provider. Provider resources are custom too.
    #[default]
    Custom,
    /// The program itself.
    Component,
    /// A component that a plugin constructs.
    Remote,
}

/// A place in the user's program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// An absolute path, or a `file:` URL.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, or 0 if it isn't known.
    pub column: u32,
}

impl Position {
    pub(super) fn to_wire(&self) -> Option<SourcePosition> {
        const ESCAPED: &AsciiSet =
            &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
        let uri = if self.file.starts_with("file:") {
            self.file.to_string()
        } else if std::path::Path::new(&*self.file).is_absolute() {
            let path = self.file.replace(std::path::MAIN_SEPARATOR, "/");
            format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
        } else {
            return None;
        };
        Some(SourcePosition { uri, line: self.line as i32, column: self.column as i32 })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", text::escape(&self.file), self.line)
    }
}

/// What is known about a resource in its constructor. The options here are those that its children inherit.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    /// The resource's type.
    pub type_token: String,
    /// Its name.
    pub name: String,
    /// Who manages it.
    pub kind: ResourceKind,
    /// The `parent` option. Without it, the parent is the stack.
    pub parent: Option<ResourceId>,
    /// The `provider` option.
    pub provider: Option<ResourceId>,
    /// The `providers` option, each with its key if it was given in a map.
    pub providers: Vec<(Option<String>, ResourceId)>,
    /// The `protect` option.
    pub protect: Option<bool>,
    /// The `descendants` option.
    pub descendants: Input,
    /// Whether this component makes its children later. What depends on it then waits for
    /// [`initialized`](super::Runtime::initialized).
    pub initializing: bool,
    /// Where the user constructs it.
    pub position: Option<Position>,
}

type Providers = BTreeMap<String, ResourceId>;

/// The parts of a resource that never change after its constructor. `Display` gives its name as messages print it.
#[derive(Default)]
pub(super) struct Identity {
    pub type_token: String,
    pub name: String,
    pub kind: ResourceKind,
    pub parent: Option<ResourceId>,
    pub position: Option<Position>,
    pub turn: u32,
    pub protect: Option<bool>,
    /// The provider that its request names.
    pub provider: Option<ResourceId>,
    /// Its `provider` option, if it is a custom resource and that provider is of another package.
    pub foreign_provider: Option<ResourceId>,
    /// The providers that its request lists.
    pub sent_providers: Providers,
    /// The providers that its children inherit.
    pub providers: Option<Arc<Providers>>,
    /// Its own rules for its descendants.
    pub descendants: Vec<Rule>,
    /// The nearest ancestor that has such rules.
    pub rule_ancestor: Option<Arc<Identity>>,
    pub under_remote: bool,
}

impl Identity {
    pub fn provider_for(&self, package: &str) -> Option<ResourceId> {
        self.providers.as_ref()?.get(package).copied()
    }
}

/// Names a resource, as every message does.
fn describe(f: &mut fmt::Formatter<'_>, name: &str, type_token: &str, at: Option<&Position>) -> fmt::Result {
    write!(f, "resource \"{}\" ({})", text::escape(name), text::escape(type_token))?;
    at.iter().try_for_each(|position| write!(f, " at {position}"))
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, &self.name, &self.type_token, self.position.as_ref())
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, &self.name, &self.type_token, self.position.as_ref())
    }
}

/// What a registration is waiting for, and why.
#[derive(Clone, Copy)]
pub(super) struct Parked {
    pub waiter: ResourceId,
    pub on: ResourceId,
    /// Whether it needs only the list of that component's children.
    pub for_children: bool,
    /// The option that names it, in the user's spelling. Otherwise an input does.
    pub option: Option<&'static str>,
    /// The component that the option or input names, if `on` is one of its descendants.
    pub component: Option<ResourceId>,
}

#[derive(Default)]
pub(super) struct Record {
    pub identity: Arc<Identity>,
    pub children: Vec<ResourceId>,
    pub initializing: bool,
    pub submitted: bool,
    pub watched: bool,
    /// Whether the run knows it only by URN.
    pub adopted: bool,
    /// Whether its options say that a replacement deletes it first.
    pub deleted_first: bool,
    /// A component's lifecycle options, as long as no child has been seen with the same ones.
    pub unused_options: Option<Box<Lifecycle>>,
    /// How many of its children are declared and not yet passed to `register`.
    pub unregistered_children: u32,
    /// Whether it was sent before all its children were registered. The last child then reports `unused_options`.
    pub left_to_children: bool,
    /// In an offline run, its trace, until `register` takes it.
    pub trace: Option<Box<PendingTrace>>,
    pub parked: Option<Box<Parked>>,
    pub waiters: Waiters,
    pub outcome: Option<Result<Arc<Registered>>>,
}

#[derive(Default)]
pub(super) struct Resources {
    pub records: Vec<Record>,
    pub root: Option<ResourceId>,
    adopted: HashMap<(String, Option<String>), ResourceId>,
}

impl Resources {
    pub fn get(&mut self, id: ResourceId) -> Result<&mut Record> {
        let missing = || Error::new(Code::InvalidUse, "a resource of another run was used in this one");
        self.records.get_mut(id.0 as usize).ok_or_else(missing)
    }

    pub fn iter(&self) -> impl Iterator<Item = (ResourceId, &Record)> {
        (0..).map(ResourceId).zip(&self.records)
    }

    pub fn identity(&mut self, id: ResourceId) -> Result<Arc<Identity>> {
        Ok(self.get(id)?.identity.clone())
    }

    /// A resource that the engine knows already and this run knows only by URN.
    pub fn adopt(&mut self, urn: &str, id: Option<&str>) -> ResourceId {
        let next = ResourceId(self.records.len() as u32);
        *self.adopted.entry((urn.to_owned(), id.map(str::to_owned))).or_insert_with(|| {
            let (type_token, name) =
                urn::Urn::parse(urn).map_or(("", urn), |urn| (urn.type_token(), urn.name));
            self.records.push(Record {
                identity: Arc::new(Identity {
                    type_token: type_token.into(),
                    name: name.into(),
                    ..Identity::default()
                }),
                submitted: true,
                adopted: true,
                outcome: Some(Ok(Arc::new(Registered::bare(urn, id)))),
                ..Record::default()
            });
            next
        })
    }

    pub fn declare(&mut self, mut declared: Declaration, turn: u32, dialect: &Dialect) -> Result<ResourceId> {
        let id = ResourceId(self.records.len() as u32);
        let parent = declared.parent.or(self.root).filter(|_| declared.type_token != urn::STACK_TYPE);
        let above = parent.map(|parent| self.identity(parent)).transpose()?;
        let mut identity = Identity {
            type_token: std::mem::take(&mut declared.type_token),
            name: std::mem::take(&mut declared.name),
            kind: declared.kind,
            parent,
            position: declared.position.take(),
            turn,
            protect: declared.protect.or(above.as_ref().and_then(|above| above.protect)),
            providers: above.as_ref().and_then(|above| above.providers.clone()),
            under_remote: above
                .as_ref()
                .is_some_and(|above| above.under_remote || above.kind == ResourceKind::Remote),
            rule_ancestor: above.and_then(|above| {
                if above.descendants.is_empty() { above.rule_ancestor.clone() } else { Some(above) }
            }),
            ..Identity::default()
        };
        self.choose_providers(&mut identity, &declared, dialect).map_err(|error| error.within(&identity))?;
        identity.descendants = parse_rules(declared.descendants, identity.position.as_ref(), dialect)
            .map_err(|error| error.within(&identity))?;
        match parent {
            Some(parent) => {
                let parent = self.get(parent)?;
                parent.children.push(id);
                parent.unregistered_children += 1;
            }
            None if identity.type_token == urn::STACK_TYPE => self.root = Some(id),
            None => {}
        }
        let initializing = declared.initializing;
        self.records.push(Record { identity: Arc::new(identity), initializing, ..Record::default() });
        Ok(id)
    }

    /// The package that a provider resource serves.
    pub fn package_of(&mut self, provider: ResourceId) -> Result<String> {
        let identity = &self.get(provider)?.identity;
        identity.type_token.strip_prefix(urn::PROVIDER_PREFIX).map(str::to_owned).ok_or_else(|| {
            Error::new(
                Code::InvalidOption,
                format_args!("expected a provider resource, but got the {identity}"),
            )
        })
    }

    /// Parses options. A list of `providers` is first turned into a map, by each provider's package.
    pub fn parse_options(
        &mut self,
        mut fields: Fields,
        dialect: &Dialect,
    ) -> Result<(ResourceOptions, Vec<Diagnostic>)> {
        for (_, input) in fields.iter_mut().filter(|(name, _)| name == "providers") {
            if let Input::List(providers) = input {
                let keyed = std::mem::take(providers).into_iter().map(|provider| match provider {
                    Input::Resource(id) => Ok((self.package_of(id)?, provider)),
                    other => Ok((String::new(), other)),
                });
                *input = Input::Map(keyed.collect::<Result<_>>()?);
            }
        }
        ResourceOptions::parse(fields, dialect)
    }

    fn choose_providers(
        &mut self,
        identity: &mut Identity,
        declared: &Declaration,
        dialect: &Dialect,
    ) -> Result<()> {
        let (mut by_key, mut by_package) = (Providers::new(), Providers::new());
        for (key, provider) in &declared.providers {
            let package = self.package_of(*provider)?;
            by_key.insert(key.clone().unwrap_or_else(|| package.clone()), *provider);
            by_package.insert(package, *provider);
        }
        let own_package = urn::package_of(&identity.type_token);
        let mut explicit = None;
        if let Some(provider) = declared.provider {
            let package = self.package_of(provider)?;
            let fits = own_package == Some(&package);
            let has_provider =
                identity.kind == ResourceKind::Custom && own_package.is_some_and(|it| it != "pulumi");
            identity.foreign_provider = (has_provider && !fits).then_some(provider);
            if fits || (dialect.provider_always_wins && identity.kind == ResourceKind::Custom) {
                explicit = Some(provider);
            }
            if dialect.provider_always_wins || !by_key.contains_key(&package) {
                by_key.insert(package.clone(), provider);
            }
            by_package.insert(package, provider);
        }
        if !by_key.is_empty() {
            Arc::make_mut(identity.providers.get_or_insert_default()).extend(by_key);
        }

        let may_inherit = !dialect.provider_always_wins || declared.provider.is_none();
        let chosen = explicit.or_else(|| identity.provider_for(own_package.filter(|_| may_inherit)?));
        identity.provider = chosen.filter(|_| identity.kind != ResourceKind::Component);
        if identity.kind != ResourceKind::Custom {
            let (mut sent, also) = match &identity.providers {
                Some(all) if dialect.sends_inherited_providers => (Providers::clone(all), chosen),
                _ => (by_package, identity.provider),
            };
            if let Some(provider) = also {
                sent.insert(self.package_of(provider)?, provider);
            }
            identity.sent_providers = sent;
        }
        match identity.provider.map(|provider| self.package_of(provider)).transpose()? {
            Some(package) if !dialect.provider_always_wins && own_package != Some(&package) => {
                Err(Error::new(Code::InvalidValue, format_args!("it was given a provider for '{package}'")))
            }
            _ => Ok(()),
        }
    }

    /// The diagnostic for a `provider` option of another package. Node sends the resource to it, and Python ignores it.
    pub fn wrong_provider(&mut self, identity: &Identity) -> Result<Option<Diagnostic>> {
        let Some(given) = identity.foreign_provider else { return Ok(None) };
        let (name, package) = (self.identity(given)?.name.clone(), self.package_of(given)?);
        let own_package = urn::package_of(&identity.type_token).unwrap_or_default();
        let outcome = match identity.provider {
            Some(used) if used == given => format!("the resource is sent to \"{name}\" all the same"),
            Some(used) => format!("the provider \"{}\" is used instead", self.identity(used)?.name),
            None => format!("the default `{own_package}` provider is used instead"),
        };
        let text =
            format!("its provider \"{name}\" is for `{package}`, and not for `{own_package}`; {outcome}");
        Ok(Some(Diagnostic::new(Code::WrongProvider, text)))
    }

    /// The diagnostic for a stack transformation or transform (`what`) that is registered too late for some resources.
    pub fn missed_by(&self, what: &str, is_missed: impl Fn(&Record) -> bool) -> Option<Diagnostic> {
        let is_users = |record: &&Record| !record.adopted && record.identity.type_token != urn::STACK_TYPE;
        let mut missed = self.records.iter().filter(is_users).filter(|record| is_missed(record));
        let first = &missed.next()?.identity;
        let others = match missed.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let text = format!(
            "a stack {what} is registered after {first}{others}, and applies only to later resources; register it first"
        );
        Some(Diagnostic::new(Code::LateTransformation, text))
    }

    /// The resources that `start` waits for, one after another, starting with itself. Ends before it would repeat.
    pub fn wait_chain(&self, start: ResourceId) -> Vec<ResourceId> {
        let mut seen = std::collections::HashSet::new();
        let chain = std::iter::successors(Some(start), |id| {
            Some(self.records.get(id.0 as usize)?.parked.as_ref()?.on)
        });
        chain.take_while(|id| seen.insert(*id)).collect()
    }
}

impl State {
    /// Records the result of a resource's registration, unless it has one already, and wakes the tasks that wait for
    /// it.
    pub fn settle(&mut self, id: ResourceId, outcome: Result<Registered>) {
        if let Err(error) = &outcome {
            self.fail(error);
        }
        let Some(record) = self.resources.get(id).ok().filter(|record| record.outcome.is_none()) else {
            return;
        };
        let skipped = outcome
            .as_ref()
            .is_ok_and(|registered| registered.failed)
            .then(|| Error::new(Code::EngineError, "the engine failed or skipped it").of(&record.identity));
        record.initializing &= outcome.is_ok();
        record.outcome = Some(outcome.map(Arc::new));
        record.parked = None;
        self.work.progress += 1;
        self.work.wake(std::mem::take(&mut record.waiters));
        if record.watched {
            self.work.emit(Event::Settled(id));
        }
        skipped.iter().for_each(|error| self.fail(error));
    }

    pub fn initialized(&mut self, id: ResourceId) {
        if let Ok(record) = self.resources.get(id) {
            record.initializing = false;
            self.work.wake(std::mem::take(&mut record.waiters));
        }
    }
}

impl Shared {
    /// Waits until `check` returns a result for the resource `id`. `parked` says which registration is waiting, for
    /// deadlock reports.
    pub async fn wait<T>(
        &self,
        parked: Option<Parked>,
        id: ResourceId,
        check: impl Fn(&Record) -> Option<Result<T>>,
    ) -> Result<T> {
        loop {
            let woken = {
                let state = &mut *self.lock();
                let answer = check(state.resources.get(id)?);
                if let Some(parked) = parked {
                    state.resources.get(parked.waiter)?.parked = answer.is_none().then(|| Box::new(parked));
                }
                match answer {
                    Some(answer) => return answer,
                    None => state.work.park(&mut state.resources.get(id)?.waiters),
                }
            };
            woken.await.ok();
        }
    }

    /// Waits until a resource is registered.
    pub async fn registered(&self, parked: Option<Parked>, id: ResourceId) -> Result<Arc<Registered>> {
        self.wait(parked, id, |record| record.outcome.clone()).await
    }
}
