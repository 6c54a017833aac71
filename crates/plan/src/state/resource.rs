//! The resources of a stack between two deployments.

use std::collections::BTreeMap;
use std::sync::Arc;

use ferrule_core::path::{PathError, PropertyPath};
use ferrule_core::trace::Template;
use ferrule_core::urn::{self, Urn};
use ferrule_core::value::{Properties, Value};

use super::links::{Link, Sources};
use super::packed::PackedProperties;
use super::program::Provenance;
use crate::diff::overlaps;

/// The type of a stack reference.
pub const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";

/// How much of a resource in the state still exists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existence {
    /// It exists.
    #[default]
    Live,
    /// Its successor exists, and it waits for its deletion.
    PendingDelete,
    /// It was deleted, and waits for its successor.
    PendingReplacement,
}

/// Where a resource was declared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeclaredIn {
    /// The state has no source position.
    #[default]
    Unrecorded,
    /// In the program, or in a file under its project's folder.
    Project,
    /// In a dependency, or outside the project's folder.
    Elsewhere,
}

/// What the engine would tell a plugin about a resource of a real state, besides its id and outputs.
pub struct Recorded {
    /// Without the marks that the planner adds.
    pub inputs: PackedProperties,
    /// The provider resource that the state records for it.
    pub provider: Option<Arc<Resource>>,
}

/// One resource of a [`State`].
#[derive(Clone, Default)]
pub struct Resource {
    /// Its URN.
    pub urn: String,
    /// Empty for a component.
    pub id: String,
    /// Its inputs.
    pub inputs: PackedProperties,
    /// Its outputs.
    pub outputs: PackedProperties,
    /// Whether a provider manages it.
    pub custom: bool,
    /// It was read, so it is not ours to delete.
    pub external: bool,
    /// Whether a replacement of it is unfinished.
    pub existence: Existence,
    /// Whether `pulumi state taint` marked it for replacement.
    pub tainted: bool,
    /// Whether the state has `initErrors` for it.
    pub failed_to_initialize: bool,
    /// Its parent's URN, or empty.
    pub parent: Arc<str>,
    /// A reference to an explicit provider, or empty.
    pub provider: String,
    /// The URNs of all the resources that it depends on.
    pub dependencies: Vec<String>,
    /// The resources that each input comes from.
    pub sources: Sources,
    /// The `protect` option.
    pub protect: bool,
    /// The `retainOnDelete` option.
    pub retain_on_delete: bool,
    /// The URN in `deletedWith`, or empty.
    pub deleted_with: String,
    /// The URNs in `replaceWith`.
    pub replace_with: Vec<String>,
    /// The paths in `ignoreChanges`.
    pub ignore_changes: Vec<String>,
    /// The paths in `replaceOnChanges`.
    pub replace_on_changes: Vec<String>,
    /// The `replacementTrigger`, or null.
    pub trigger: Value,
    /// The id in the `import` option, or empty.
    pub import_id: String,
    /// The version of its package, or empty.
    pub version: String,
    /// Where it was declared.
    pub place: DeclaredIn,

    // What only a real state has.
    /// The URN of its default provider.
    pub default_provider: String,
    /// Its provider manages it for another resource.
    pub is_view: bool,
    /// Whether its provider manages views for it.
    pub has_views: bool,
    /// It has an AWS `region` that its provider didn't list as a default.
    pub region_unclaimed: bool,
    /// The inputs that look like names which its provider generated, though the state doesn't say so.
    pub maybe_generated: Vec<String>,
    /// All the inputs that the program set, if the engine recorded that. CLI 3.281 doesn't.
    pub program_inputs: Option<Vec<String>>,
    /// Whether its provider has it refreshed before each update.
    pub refreshes: bool,
    /// What a plugin would be told about it. None once the simulator has changed it.
    pub recorded: Option<Arc<Recorded>>,

    // What only a program says.
    /// Whether it is a remote component.
    pub remote: bool,
    /// The old name in each of its aliases, if none matched. It is empty for an alias that keeps the name.
    pub unmatched_aliases: Vec<String>,
    /// A provider's inputs, without any that are carried over from the state.
    pub declared: Option<Arc<Properties>>,
    /// The providers that a remote component hands down, by package.
    pub providers: BTreeMap<String, String>,
    /// The `deleteBeforeReplace` option.
    pub delete_first: Option<bool>,
    /// Whether transforms apply to it.
    pub transformed: bool,
    /// Where its inputs come from, if the SDK said.
    pub trace: Option<Provenance>,
    /// It was kept, and every path of `ignore_changes` took effect.
    pub keeps_ignored: bool,
}

impl Resource {
    /// Makes it small, once it is to be kept. It most likely has the parent of the resource before it.
    pub fn close(&mut self, previous: Option<&Self>) {
        if let Some(sibling) = previous.filter(|it| it.parent == self.parent) {
            self.parent = sibling.parent.clone();
        }
        self.inputs.close();
        self.outputs.close();
    }

    /// Its logical name.
    pub fn name(&self) -> &str {
        name_of(&self.urn)
    }

    /// Its type.
    pub fn type_token(&self) -> &str {
        type_of(&self.urn)
    }

    /// The URN of its explicit provider.
    pub fn provider_urn(&self) -> Option<&str> {
        urn::split_provider_reference(&self.provider).map(|(urn, _)| urn)
    }

    /// Its explicit provider, and those that it hands down if it is a remote component.
    pub fn provider_urns(&self) -> impl Iterator<Item = &str> {
        let references = std::iter::once(&self.provider).chain(self.providers.values());
        references.filter_map(|reference| Some(urn::split_provider_reference(reference)?.0))
    }

    /// The well-formed paths in `ignoreChanges`.
    pub fn ignored(&self) -> impl Iterator<Item = PropertyPath> {
        self.ignore_changes.iter().filter_map(|text| PropertyPath::parse(text).ok())
    }

    /// Whether the value at `place` is sure to be the old one, whatever the program gives.
    pub fn ignores(&self, place: &PropertyPath) -> bool {
        self.custom
            && self.keeps_ignored
            && self.ignored().any(|path| path.0.len() == 1 && path.covers(place))
    }

    /// The resource and the output that the input at `place` is, if the program passed that on untouched.
    pub fn origin(&self, place: &PropertyPath) -> Option<(&str, &str)> {
        let (urn, output) = self.trace.as_ref()?.places.as_ref()?.get(place)?.as_ref()?;
        // An ignored value may be that of an earlier program.
        (!self.ignored().any(|path| overlaps(&path, place))).then_some((urn, output))
    }

    /// The known parts of the unknown text at `place`.
    pub fn template(&self, place: &PropertyPath) -> Option<&Template> {
        let template = self.trace.as_ref().filter(|it| it.places.is_some())?.templates.get(place)?;
        (!self.ignored().any(|path| overlaps(&path, place))).then_some(template)
    }

    /// The URNs that it is tied to, and how.
    pub fn links(&self) -> impl Iterator<Item = (&str, Link)> {
        let provider = self.provider_urn().map(|urn| (urn, Link::Provider));
        let replacement_sources = self.replacement_sources().map(|(urn, option)| (urn, Link::Option(option)));
        let inputs = self.sources.by_input().filter(|(key, _)| self.inputs.contains_key(key));
        let inputs =
            inputs.flat_map(|(key, urns)| urns.iter().map(|urn| (urn.as_str(), Link::Input(key.clone()))));
        provider.into_iter().chain(replacement_sources).chain(inputs)
    }

    /// Its `replaceOnChanges`, parsed. An error has the text that is not a path.
    pub fn watched(&self) -> Result<Vec<PropertyPath>, (&str, PathError)> {
        self.replace_on_changes
            .iter()
            .map(|text| PropertyPath::parse(text).map_err(|cause| (&**text, cause)))
            .collect()
    }

    /// The resources whose replacement replaces this one, each with the option that says so.
    pub fn replacement_sources(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let deleted_with =
            (!self.deleted_with.is_empty()).then_some((self.deleted_with.as_str(), "deletedWith"));
        self.replace_with.iter().map(|urn| (urn.as_str(), "replaceWith")).chain(deleted_with)
    }
}

/// The type in a URN, or empty if the URN is malformed.
pub fn type_of(urn: &str) -> &str {
    Urn::parse(urn).map_or("", |urn| urn.type_token())
}

/// The logical name in a URN, or the whole text if it is not a URN.
pub fn name_of(urn: &str) -> &str {
    Urn::parse(urn).map_or(urn, |urn| urn.name)
}
