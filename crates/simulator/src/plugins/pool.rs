//! The plugins that one plan has started, one for each provider configuration.

use std::path::PathBuf;
use std::time::Duration;

use ferrule_core::value::{Properties, Value};
use ferrule_plan::state::Resource;
use semver::Version;

use super::changes::Changes;
use super::error::{PluginError, Result, TIMEOUT_VARIABLE};
use super::plugin::Plugin;
use super::question::{Question, VERSION};
use super::{configuration, find, table};
use crate::setup::RunContext;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// The packages of dynamic providers. Their plugins run the program's own code, which needs the program's environment.
pub const DYNAMIC: [&str; 2] = ["pulumi-nodejs", "pulumi-python"];

/// A provider as the new program configures it.
#[derive(Clone, PartialEq)]
pub struct Wanted {
    pub package: String,
    pub urn: String,
    /// With the version, if one is asked for.
    pub inputs: Properties,
    pub ignore_changes: Vec<String>,
}

/// The plugin's diff between an old provider and the new one.
#[derive(Clone)]
pub struct Transition {
    session: usize,
    pub changes: Changes,
    /// A change in a setting that is withheld from the plugin.
    pub hidden: Option<PluginError>,
    /// Whether the old and the new configuration agree in all the settings that the plugin gets.
    pub is_alike: bool,
}

/// The plugin for one configuration.
struct ConfiguredPlugin {
    package: String,
    /// The configuration before `CheckConfig`.
    key: Properties,
    plugin: Result<Plugin>,
    /// The URN, the id and the checked configuration of the first provider that it served.
    first: Option<(String, String, Properties)>,
    configured: Option<Result<()>>,
}

/// An old provider's URN and id, and the provider that takes its place.
type Pair = (String, String, Wanted);

/// The plugins of one plan. Dropping it stops them.
#[derive(Default)]
pub struct Plugins {
    folder: PathBuf,
    overridden: Vec<String>,
    sessions: Vec<ConfiguredPlugin>,
    transitions: Vec<(Pair, Result<Transition>)>,
}

impl Plugins {
    pub fn new(context: &RunContext) -> Self {
        Self { folder: context.folder.clone(), overridden: context.own_plugins.clone(), ..Self::default() }
    }

    /// Asks `CheckConfig` and `DiffConfig`, once for each pair. `old` is a provider of a real state.
    pub fn transition(&mut self, old: &Resource, wanted: &Wanted) -> Result<Transition> {
        let key = (old.urn.clone(), old.id.clone(), wanted.clone());
        if let Some((_, known)) = self.transitions.iter().find(|(other, _)| *other == key) {
            return known.clone();
        }
        let transition = self.compare(old, wanted);
        self.transitions.push((key, transition.clone()));
        transition
    }

    /// Asks `Check`, and `Diff` about what that returns.
    pub fn check_and_diff(&mut self, at: &Transition, question: Question<'_>) -> Result<Changes> {
        let inputs = self.ready_for(at, question)?.check(question)?;
        self.diff(at, Question { inputs: &inputs, ..question })
    }

    pub fn diff(&mut self, at: &Transition, question: Question<'_>) -> Result<Changes> {
        Changes::read(&self.ready_for(at, question)?.diff(question)?, question)
    }

    fn compare(&mut self, old: &Resource, wanted: &Wanted) -> Result<Transition> {
        let Wanted { package, urn, inputs, ignore_changes } = wanted;
        let recorded = &old.recorded.as_ref().ok_or(PluginError::SimulatedState)?.inputs;
        if DYNAMIC.contains(&package.as_str()) {
            return Err(PluginError::Dynamic);
        }
        if self.overridden.contains(package) {
            return Err(PluginError::Overridden);
        }
        let entry = table::entry(package);
        let version = inputs.get(VERSION).and_then(Value::as_str).and_then(parse_version);
        if let Some(major) = entry.major.filter(|major| version.is_none_or(|it| it.major != *major)) {
            return Err(PluginError::OtherMajor(major));
        }
        [inputs, recorded].into_iter().try_for_each(|side| configuration::admit(package, side))?;
        if let Some(key) = entry.required.iter().find(|key| !configuration::is_set(inputs, key)) {
            return Err(PluginError::Unset(key));
        }

        // The engine then takes a version from the language host, which a plan doesn't run.
        if recorded.contains_key(VERSION) && !inputs.contains_key(VERSION) {
            return Err(PluginError::Unversioned);
        }

        let isolated = configuration::isolated(entry, inputs);
        let index = self.session(package, &isolated);
        let session = &mut self.sessions[index];
        let plugin = session.plugin.as_mut().map_err(|cause| cause.clone())?;

        let none = Properties::new();
        let olds = if old.urn == *urn { configuration::isolated(entry, recorded) } else { none.clone() };
        let question = Question {
            urn,
            id: "",
            old_inputs: &olds,
            old_outputs: &none,
            inputs: &isolated,
            ignore_changes,
        };
        let mut checked = plugin.check_config(question)?;
        checked.extend(isolated.get(VERSION).map(|version| (VERSION.to_owned(), version.clone())));
        let first = session.first.get_or_insert_with(|| (urn.clone(), old.id.clone(), checked.clone()));
        if !configuration::are_alike(entry, &first.2, &checked) {
            return Err(PluginError::Failed("CheckConfig"));
        }

        let question = Question {
            old_inputs: &configuration::shown(entry, recorded),
            old_outputs: &configuration::shown(entry, &old.outputs),
            inputs: &configuration::as_given(entry, &checked, inputs),
            ..question
        };
        Ok(Transition {
            session: index,
            changes: Changes::read(&plugin.diff_config(question)?, question)?,
            hidden: configuration::hidden_change(entry, recorded, inputs),
            is_alike: configuration::are_alike(entry, recorded, question.inputs),
        })
    }

    fn session(&mut self, package: &str, key: &Properties) -> usize {
        self.sessions.iter().position(|it| it.package == package && it.key == *key).unwrap_or_else(|| {
            let plugin = self.start(package, key.get(VERSION).and_then(Value::as_str));
            let (package, key) = (package.to_owned(), key.clone());
            self.sessions.push(ConfiguredPlugin { package, key, plugin, first: None, configured: None });
            self.sessions.len() - 1
        })
    }

    fn start(&self, package: &str, version: Option<&str>) -> Result<Plugin> {
        if !cfg!(unix) {
            return Err(PluginError::Platform);
        }
        let missing = || PluginError::Missing(version.map(str::to_owned));
        let wanted = version.map(|text| parse_version(text).ok_or_else(missing)).transpose()?;
        let installed = find::find(package, wanted.as_ref()).ok_or_else(missing)?;
        let mut plugin = Plugin::start(&installed.program, &self.folder, timeout()?)?;
        if let (None, Some(version)) = (installed.version, version) {
            expect_version(&mut plugin, version)?;
        }
        Ok(plugin)
    }

    /// The configured plugin, unless its answer to this question could differ from the real one.
    fn ready_for(&mut self, at: &Transition, question: Question<'_>) -> Result<&mut Plugin> {
        let ConfiguredPlugin { package, plugin, first, configured, .. } = &mut self.sessions[at.session];
        (table::entry(package).vet)(question)?;
        let plugin = plugin.as_mut().map_err(|cause| cause.clone())?;
        let (urn, id, checked) = first.as_ref().ok_or(PluginError::Failed("CheckConfig"))?;
        configured.get_or_insert_with(|| plugin.configure(package, urn, id, checked)).clone()?;
        Ok(plugin)
    }
}

fn parse_version(text: &str) -> Option<Version> {
    Version::parse(text.trim_start_matches('v')).ok()
}

fn expect_version(plugin: &mut Plugin, wanted: &str) -> Result<()> {
    let found =
        parse_version(&plugin.version()?).ok_or_else(|| PluginError::UnstatedVersion(wanted.to_owned()))?;
    let matches = parse_version(wanted).is_some_and(|wanted| found.cmp_precedence(&wanted).is_eq());
    if matches { Ok(()) } else { Err(PluginError::OtherVersion { wanted: wanted.to_owned(), found }) }
}

fn timeout() -> Result<Duration> {
    let Some(text) = std::env::var(TIMEOUT_VARIABLE).ok().filter(|text| !text.is_empty()) else {
        return Ok(DEFAULT_TIMEOUT);
    };
    let seconds = text.trim().parse::<u32>().ok().filter(|seconds| *seconds > 0);
    seconds.map(|seconds| Duration::from_secs(seconds.into())).ok_or(PluginError::BadTimeout)
}
