//! The resources of a stack between two deployments.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::engine::verdict::overlaps;
use super::fields::Fields;
use super::links::Sources;
use super::listing;
use super::offline::functions::Calls;
use crate::embedded::{Goal, Provenance, Target};
use crate::mask::Secrets;
use crate::path::PropertyPath;
use crate::trace::Template;
use crate::urn::{self, Urn};
use crate::value::{Properties, Value};
use crate::wire;

pub(super) const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";

/// A stack's resources, each after those that it depends on.
#[derive(Clone, Default)]
pub struct State {
    pub(super) resources: Vec<Arc<Resource>>,
    /// The configuration of each package's default provider. A real state has each under its URN too.
    pub(super) default_providers: BTreeMap<String, Properties>,
    /// Whether it is a real stack's, in which every value was known.
    pub(super) exported: bool,
    /// How many operations an interrupted deployment left open.
    pub(super) pending_operations: usize,
    /// What the program that left it asked of mocks, and what it asked in vain.
    pub(super) calls: Calls,
    pub(super) unmocked: BTreeSet<String>,
    /// The ciphertext of the configuration that couldn't be decrypted for that program, and the keys that it read.
    pub(super) sealed: BTreeMap<String, String>,
    pub(super) stand_ins: BTreeSet<String>,
    /// The secrets in it, and those that the runs before it saw.
    pub(super) secrets: Secrets,
    pub(super) listing: OnceLock<Vec<listing::Resource>>,
}

impl State {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Resource> {
        self.resources.iter().map(Arc::as_ref)
    }

    /// The project and stack that the resources belong to, if there are any.
    pub fn target(&self) -> Option<Target> {
        let urn = Urn::parse(&self.resources.first()?.urn)?;
        Some(Target { project: urn.project.to_owned(), stack: urn.stack.to_owned() })
    }

    /// The target to plan in: what the user chose, else the state's, else the default. Choosing another than the
    /// state's is an error, since no URN would match.
    pub fn resolve_target(&self, project: Option<String>, stack: Option<String>) -> Result<Target, String> {
        let own = self.target();
        let fallback = own.clone().unwrap_or_default();
        let chosen =
            Target { project: project.unwrap_or(fallback.project), stack: stack.unwrap_or(fallback.stack) };
        match own {
            Some(own) if own != chosen => Err(format!(
                "the state is that of stack `{}` in project `{}`, not of stack `{}` in project `{}`",
                own.stack, own.project, chosen.stack, chosen.project
            )),
            _ => Ok(chosen),
        }
    }
}

/// How much of a resource in the state still exists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Life {
    #[default]
    Live,
    /// Its successor exists, and it waits for its deletion.
    Superseded,
    /// It was deleted, and waits for its successor.
    Deleted,
}

/// Where a resource was declared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Place {
    #[default]
    Unrecorded,
    /// In the program, or in a file under its project's folder.
    Project,
    Elsewhere,
}

/// What the engine would tell a plugin about a resource of a real state, besides its id and outputs.
pub(super) struct Recorded {
    /// Without the marks that the planner adds.
    pub inputs: Fields,
    pub provider: Option<Arc<Resource>>,
    /// Its provider wants it refreshed before each update.
    pub refreshes: bool,
}

/// One resource of a [`State`].
#[derive(Clone, Default)]
pub(crate) struct Resource {
    pub(super) urn: String,
    /// Empty for a component.
    pub(super) id: String,
    pub(super) inputs: Fields,
    pub(super) outputs: Fields,
    pub(super) custom: bool,
    /// It was read, so it is not ours to delete.
    pub(super) external: bool,
    pub(super) life: Life,
    pub(super) tainted: bool,
    pub(super) failed_to_initialize: bool,
    pub(super) parent: Arc<str>,
    /// A reference to an explicit provider, or empty.
    pub(super) provider: String,
    pub(super) dependencies: Vec<String>,
    pub(super) sources: Sources,
    pub(super) protect: bool,
    pub(super) retain_on_delete: bool,
    pub(super) deleted_with: String,
    pub(super) replace_with: Vec<String>,
    pub(super) ignore_changes: Vec<String>,
    pub(super) replace_on_changes: Vec<String>,
    pub(super) trigger: Value,
    pub(super) import_id: String,
    /// The version of its package, or empty.
    pub(super) version: String,
    pub(super) place: Place,

    // What only a real state has.
    /// The URN of its default provider.
    pub(super) default_provider: String,
    /// Its provider manages it for another resource.
    pub(super) is_view: bool,
    pub(super) has_views: bool,
    /// It has an AWS `region` that its provider didn't list as a default.
    pub(super) region_unclaimed: bool,
    /// The inputs that look like names which its provider generated, though the state doesn't say so.
    pub(super) maybe_generated: Vec<String>,
    /// All the inputs that the program set, if the engine recorded that. CLI 3.281 doesn't.
    pub(super) program_inputs: Option<Vec<String>>,
    pub(super) refreshes: bool,
    pub(super) recorded: Option<Arc<Recorded>>,

    // What only a program says.
    pub(super) remote: bool,
    /// The old name in each of its aliases, if none matched. It is empty for an alias that keeps the name.
    pub(super) idle_aliases: Vec<String>,
    /// A provider's inputs, without any that are carried over from the state.
    pub(super) declared: Option<Arc<Properties>>,
    /// The providers that a remote component hands down, by package.
    pub(super) providers: BTreeMap<String, String>,
    pub(super) delete_first: Option<bool>,
    pub(super) transformed: bool,
    pub(super) trace: Option<Provenance>,
    /// It was kept, and every path of `ignore_changes` took effect.
    pub(super) keeps_ignored: bool,
}

impl Resource {
    /// The resource that a goal asks for, still without id and outputs.
    pub(super) fn wanted(goal: Goal) -> Self {
        let options = goal.options;
        let has_provider = (goal.custom || goal.remote) && !goal.type_token.starts_with(urn::PROVIDER_PREFIX);
        let trigger =
            options.replacement_trigger.map(|bytes| wire::decode_value(&bytes).unwrap_or(Value::Unknown));
        Self {
            urn: goal.urn,
            declared: goal
                .type_token
                .starts_with(urn::PROVIDER_PREFIX)
                .then(|| Arc::new(goal.inputs.clone())),
            inputs: goal.inputs.into(),
            custom: goal.custom,
            external: goal.read.is_some(),
            id: goal.read.unwrap_or_default(),
            parent: goal.parent.into(),
            provider: if has_provider { options.provider } else { String::new() },
            dependencies: options.depends_on,
            sources: Sources::new(goal.sources),
            protect: options.protect == Some(true),
            retain_on_delete: options.retain_on_delete == Some(true),
            deleted_with: options.deleted_with,
            replace_with: options.replace_with,
            ignore_changes: options.ignore_changes,
            replace_on_changes: options.replace_on_changes,
            trigger: trigger.unwrap_or_default(),
            import_id: options.import,
            version: goal.version,
            place: Place::Project,
            remote: goal.remote,
            providers: if goal.remote { options.providers } else { BTreeMap::new() },
            delete_first: options.delete_before_replace,
            transformed: goal.transformed,
            trace: goal.trace,
            ..Self::default()
        }
    }

    /// Makes it small, once it is to be kept. It most likely has the parent of the resource before it.
    pub(super) fn close(&mut self, previous: Option<&Self>) {
        if let Some(sibling) = previous.filter(|it| it.parent == self.parent) {
            self.parent = sibling.parent.clone();
        }
        self.inputs.close();
        self.outputs.close();
    }

    pub(super) fn name(&self) -> &str {
        name_of(&self.urn)
    }

    pub(super) fn type_token(&self) -> &str {
        type_of(&self.urn)
    }

    pub(super) fn provider_urn(&self) -> Option<&str> {
        urn::split_provider_reference(&self.provider).map(|(urn, _)| urn)
    }

    /// Its explicit provider, and those that it hands down if it is a remote component.
    pub(super) fn provider_urns(&self) -> impl Iterator<Item = &str> {
        let references = std::iter::once(&self.provider).chain(self.providers.values());
        references.filter_map(|reference| Some(urn::split_provider_reference(reference)?.0))
    }

    pub(super) fn ignored(&self) -> impl Iterator<Item = PropertyPath> {
        self.ignore_changes.iter().filter_map(|text| PropertyPath::parse(text).ok())
    }

    /// Whether the value at `place` is sure to be the old one, whatever the program gives.
    pub(super) fn ignores(&self, place: &PropertyPath) -> bool {
        self.custom
            && self.keeps_ignored
            && self.ignored().any(|path| path.0.len() == 1 && path.covers(place))
    }

    /// The resource and the output that the input at `place` is, if the program passed that on untouched.
    pub(super) fn origin(&self, place: &PropertyPath) -> Option<(&str, &str)> {
        let (urn, output) = self.trace.as_ref()?.places.as_ref()?.get(place)?.as_ref()?;
        // An ignored value may be that of an earlier program.
        (!self.ignored().any(|path| overlaps(&path, place))).then_some((urn, output))
    }

    /// The known parts of the unknown text at `place`.
    pub(super) fn template(&self, place: &PropertyPath) -> Option<&Template> {
        let template = self.trace.as_ref().filter(|it| it.places.is_some())?.templates.get(place)?;
        (!self.ignored().any(|path| overlaps(&path, place))).then_some(template)
    }

    /// The resources whose replacement replaces this one, each with the option that says so.
    pub(super) fn leaders(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let deleted_with =
            (!self.deleted_with.is_empty()).then_some((self.deleted_with.as_str(), "deletedWith"));
        self.replace_with.iter().map(|urn| (urn.as_str(), "replaceWith")).chain(deleted_with)
    }
}

pub(super) fn type_of(urn: &str) -> &str {
    Urn::parse(urn).map_or("", |urn| urn.type_token())
}

pub(super) fn name_of(urn: &str) -> &str {
    Urn::parse(urn).map_or(urn, |urn| urn.name)
}
