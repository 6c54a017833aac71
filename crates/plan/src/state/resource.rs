//! One resource of a stack's state.

use std::collections::BTreeMap;
use std::sync::Arc;

use ferrule_core::dialect::Language;
use ferrule_core::path::{PathError, PropertyPath};
use ferrule_core::trace::Template;
use ferrule_core::urn::{self, STACK_TYPE, Urn, name_of, type_of};
use ferrule_core::value::{Properties, Value};

use super::links::{Link, Sources};
use super::packed::PackedProperties;
use super::program::Provenance;
use crate::diff::overlaps;

/// The type of a stack reference.
pub const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";

/// Whether a resource is in the middle of a replacement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existence {
    /// It exists.
    #[default]
    Live,
    /// Its replacement exists, and it still has to be deleted.
    PendingDelete,
    /// It was deleted first, and its replacement doesn't exist yet.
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
    /// The inputs as exported, before `defaults::mark` added to `__defaults`.
    pub inputs: PackedProperties,
    /// The provider resource that the state records for it.
    pub provider: Option<Arc<Resource>>,
}

/// One resource of a [`State`](super::State).
#[derive(Clone, Default)]
pub struct Resource {
    /// Its URN.
    pub urn: String,
    /// Its id, or empty for a component.
    pub id: String,
    /// Its inputs.
    pub inputs: PackedProperties,
    /// Its outputs.
    pub outputs: PackedProperties,
    /// Whether a provider manages it.
    pub custom: bool,
    /// Whether the stack only reads it, and so never deletes it.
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
    /// The names in `additionalSecretOutputs`.
    pub secret_outputs: Vec<String>,
    /// The `replacementTrigger`, or null.
    pub trigger: Value,
    /// The id in the `import` option, or empty.
    pub import_id: String,
    /// The version of its package, or empty.
    pub version: String,
    /// Where it was declared.
    pub place: DeclaredIn,
    /// The language of the file that declares it.
    pub language: Language,
    /// The old name in each of its aliases, if the program's request is known. It is empty if an alias keeps the name.
    pub aliases: Vec<String>,

    // Only an exported state has these.
    /// The URN of its default provider.
    pub default_provider: String,
    /// If it is a view, the URN of the resource on whose behalf a provider manages it. Otherwise empty.
    pub view_of: String,
    /// Whether its provider manages views for it.
    pub has_views: bool,
    /// Whether it has an AWS `region` input that its provider didn't list as a default.
    pub region_unclaimed: bool,
    /// The inputs that look like auto-generated names, where the state doesn't say who set them.
    pub maybe_generated: Vec<String>,
    /// All the inputs that the program set, if the engine recorded that. CLI 3.281 doesn't.
    pub program_inputs: Option<Vec<String>>,
    /// Whether its provider has it refreshed before each update.
    pub refreshes: bool,
    /// What a plugin would be told about it. None once the simulator has changed it.
    pub recorded: Option<Arc<Recorded>>,

    // Only a resource that a simulated program registered has these.
    /// Whether it is a remote component.
    pub remote: bool,
    /// For a provider, the inputs as the program gave them, without any that are copied from the state.
    pub declared: Option<Arc<Properties>>,
    /// The providers that a remote component hands down, by package.
    pub providers: BTreeMap<String, String>,
    /// The `deleteBeforeReplace` option.
    pub delete_first: Option<bool>,
    /// Whether transforms apply to it.
    pub transformed: bool,
    /// Where its inputs come from, if the SDK said.
    pub trace: Option<Provenance>,
    /// Whether it was not replaced, and every path in `ignoreChanges` could be restored.
    pub keeps_ignored: bool,
}

/// Only its URN, since its values may be secret.
impl std::fmt::Debug for Resource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.urn)
    }
}

impl Resource {
    /// Reduces its memory once it is complete: packs its values, and shares its parent's URN with a previous sibling.
    pub fn compact(&mut self, previous: Option<&Self>) {
        if let Some(sibling) = previous.filter(|it| it.parent == self.parent) {
            self.parent = sibling.parent.clone();
        }
        self.inputs.pack();
        self.outputs.pack();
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

    /// Whether `ignoreChanges` is certain to keep the old value at this path, whatever the program gives.
    pub fn ignores(&self, place: &PropertyPath) -> bool {
        self.custom
            && self.keeps_ignored
            && self.ignored().any(|path| path.0.len() == 1 && path.covers(place))
    }

    /// The URN and the output that the input at this path comes from, if the program passed that on unchanged.
    pub fn origin(&self, place: &PropertyPath) -> Option<(&str, &str)> {
        let (urn, output) = self.trace.as_ref()?.places.as_ref()?.get(place)?.as_ref()?;
        // An ignored value may come from an earlier version of the program.
        (!self.ignored().any(|path| overlaps(&path, place))).then_some((urn, output))
    }

    /// The known parts of the unknown string at this path.
    pub fn template(&self, place: &PropertyPath) -> Option<&Template> {
        let template = self.trace.as_ref().filter(|it| it.places.is_some())?.templates.get(place)?;
        (!self.ignored().any(|path| overlaps(&path, place))).then_some(template)
    }

    /// The URNs that it is linked to, and how.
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

/// Whether the URN is that of the root stack resource.
pub fn is_root(urn: &str) -> bool {
    Urn::parse(urn).is_some_and(|urn| urn.qualified_type == STACK_TYPE)
}
