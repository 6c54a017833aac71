//! The run's resources: their names, what they inherit, and the result of each registration.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use super::declaration::{Declaration, Position, ResourceKind, describe, parse_rules};
use super::pending_trace::PendingTrace;
use super::registered::Registered;
use super::work::Waiters;
use crate::checks::{Lifecycle, Rule};
use crate::diagnostic::Diagnostic;
use crate::dialect::Dialect;
use crate::input::{Fields, Input, ResourceId};
use crate::options::ResourceOptions;
use crate::{Code, Error, Result, urn};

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
    /// Its own `protect`, or else its parent's.
    pub protect: Option<bool>,
    pub sets_protect: bool,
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
    pub sent_before_children: bool,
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
            sets_protect: declared.protect.is_some(),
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
