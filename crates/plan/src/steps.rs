//! A deployment's steps, and why each is taken.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::{self, Display};
use std::sync::Arc;

use ferrule_core::Code;
use serde::de::value::StrDeserializer;
use serde::{Deserialize, Serialize};

use crate::mask::Secrets;
use crate::state::{Existence, ProgramPaths, Resource};
use crate::uncertainty::Uncertainty;

/// What a step does, in the engine's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Op {
    /// Nothing.
    Same,
    /// Makes a new resource.
    Create,
    /// Changes a resource in place.
    Update,
    /// Creates the replacement of a resource.
    CreateReplacement,
    /// Marks the moment at which the replacement takes over.
    Replace,
    /// Deletes a resource that has or will have a replacement.
    DeleteReplaced,
    /// Deletes a resource.
    Delete,
    /// Reads a resource that the program doesn't manage.
    Read,
    /// Reads a resource in place of a managed one.
    ReadReplacement,
    /// Removes an external resource from the state.
    Discard,
    /// Removes an external resource that has a replacement from the state.
    DiscardReplaced,
    /// Imports an existing cloud resource.
    Import,
    /// Imports an existing cloud resource in place of another.
    ImportReplacement,
}

impl Op {
    /// The operation with this name of the engine's.
    pub fn parse(word: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<serde::de::value::Error>::new(word)).ok()
    }
}

/// The engine's name for the operation.
impl Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One step of a plan.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    /// What it does.
    pub op: Op,
    /// The resource's URN.
    pub urn: String,
    /// The resource's type.
    #[serde(rename = "type")]
    pub type_token: String,
    /// The resource's logical name.
    pub name: String,
    /// Why the step is taken, and what is uncertain about it.
    pub reasons: Vec<String>,
    /// Whether the real deployment could replace the resource instead.
    pub may_replace: bool,
    /// The options that the resource loses, of `protect` and `retainOnDelete`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loses: Vec<&'static str>,
    /// With `--show-values`, the inputs that it changes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<ValueChange>,
    /// Whether the real deployment could change the resource in a way that the plan doesn't show. `may_replace` implies
    /// it.
    #[serde(skip)]
    pub may_change: bool,
    /// Whether it deletes a resource that may only be missing because an `apply` didn't run.
    #[serde(skip)]
    pub may_return: bool,
    /// Whether it is a replacement that a preview shows only for an unknown input, which may prove unchanged.
    #[serde(skip)]
    pub is_provisional: bool,
    /// In a preview, how the resource passes from a replaced provider to its successor, if it does.
    #[serde(skip)]
    pub provider_change: Option<ProviderChange>,
    /// Whether it asks a provider to create, change or delete something.
    #[serde(skip)]
    pub reaches_provider: bool,
    /// Whether it deletes a dependent first that is never created again.
    #[serde(skip)]
    pub is_final: bool,
    /// The engine runs the steps of one batch in any order.
    #[serde(skip)]
    pub batch: usize,
    /// The URN of the resource's parent, or empty.
    #[serde(skip)]
    pub parent: String,
    /// The uncertainties behind `may_replace`, or else those behind `may_change`.
    #[serde(skip)]
    pub uncertainties: Vec<Uncertainty>,
}

/// A resource's provider keeps its URN and gets a new id.
#[derive(Clone, Debug)]
pub struct ProviderChange {
    /// The reference to the old provider.
    pub old: String,
    /// Whether an earlier deployment has replaced the provider. The engine then no longer compares the configurations.
    pub is_done: bool,
    /// Whether the engine replaces the resource for it.
    pub replaces: bool,
}

/// An old and a new value, each as JSON or as a word in brackets, such as `[secret]`.
#[derive(Clone, Debug, Serialize)]
pub struct ValueChange {
    /// Where they are.
    pub place: String,
    /// The old value, if there is one.
    pub old: Option<String>,
    /// The new value, if there is one.
    pub new: Option<String>,
}

impl Step {
    /// A step that is certain.
    pub fn new(op: Op, resource: &Resource, reasons: Vec<String>) -> Self {
        Self {
            op,
            urn: resource.urn.clone(),
            type_token: resource.type_token().to_owned(),
            name: resource.name().to_owned(),
            reasons,
            may_replace: false,
            loses: Vec::new(),
            values: Vec::new(),
            may_change: false,
            may_return: false,
            is_provisional: false,
            provider_change: None,
            reaches_provider: resource.custom
                && matches!(op, Op::Create | Op::CreateReplacement | Op::Update),
            is_final: false,
            batch: 0,
            parent: resource.parent.to_string(),
            uncertainties: Vec::new(),
        }
    }

    /// Whether the step is, or is part of, the operation `op`. A dependent that is deleted first and never comes
    /// back counts as a `Delete` too, and the loss of a protection as an `Update`.
    pub fn amounts_to(&self, op: Op) -> bool {
        match op {
            Op::Replace => matches!(self.op, Op::Replace | Op::DeleteReplaced),
            Op::Delete => self.op == op || self.is_final,
            Op::Update => self.op == op || self.op == Op::Same && !self.loses.is_empty(),
            _ => self.op == op,
        }
    }
}

/// Why a deployment would stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    /// The program itself failed.
    Program,
    /// A protected resource would be deleted.
    ProtectedDelete,
    /// A protected resource would be replaced.
    ProtectedReplace,
    /// A protected resource would be deleted ahead of one that it depends on.
    ProtectedDependent,
    /// The engine can't parse a path.
    MalformedPath,
    /// Two resources claim the same old one.
    AliasConflict,
    /// A resource that still has the `import` option would be replaced.
    ImportedReplace,
    /// A deletion would remove an object that another resource stands for.
    SameObject,
    /// The engine would reject the configuration or a request.
    Refused,
    /// A real preview failed, is incomplete or can't be understood.
    Preview,
}

/// The error that would end a deployment.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    /// What sort of error it is.
    pub kind: FailureKind,
    /// What happens, and how to avoid it.
    pub message: String,
    /// The URN of the resource at fault, if there is one.
    pub urn: Option<String>,
}

impl Failure {
    /// A failure that is no resource's fault.
    pub fn new(kind: FailureKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), urn: None }
    }

    /// Whether the engine or the SDK has refused to destroy a kept resource or a shared object.
    pub fn is_refusal(&self) -> bool {
        use FailureKind::{ProtectedDelete, ProtectedDependent, ProtectedReplace};
        matches!(self.kind, ProtectedDelete | ProtectedReplace | ProtectedDependent)
            || is_refusal_by_sdk(&self.message)
    }
}

/// What a deployment would do.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Plan {
    /// The steps in execution order, up to any error. The root and default providers are left out.
    pub steps: Vec<Step>,
    /// The program's warnings, and the parts of it that couldn't be planned.
    pub warnings: Vec<String>,
    /// The limits of offline planning that apply to this plan.
    pub notes: Vec<String>,
    /// Why the deployment would fail.
    pub error: Option<Failure>,
    /// The functions that were called without a mock.
    #[serde(skip)]
    pub unmocked: BTreeSet<String>,
    /// The resources before the change.
    #[serde(skip)]
    pub existing: Vec<PriorResource>,
    /// The entries of the state before the change, those that are pending deletion too.
    #[serde(skip)]
    pub before: Vec<Arc<Resource>>,
    /// The resources that the program declares.
    #[serde(skip)]
    pub after: Vec<Arc<Resource>>,
    /// By URN, what is known of a resource's paths besides its options.
    #[serde(skip)]
    pub paths: HashMap<String, ProgramPaths>,
    /// The selectors in the stack's `ferrule:keep`.
    #[serde(skip)]
    pub keep: Vec<String>,
    /// Each `same-object` error, after the URN that it is about.
    #[serde(skip)]
    pub conflicts: Vec<(String, String)>,
    /// Why a real preview doesn't list every resource, if it doesn't.
    #[serde(skip)]
    pub omission: Option<Omission>,
    /// The uncertainties that could make the real program declare other resources than the plan shows.
    #[serde(skip)]
    pub uncertainties: Vec<Uncertainty>,
    /// Whether the steps are the real engine's.
    #[serde(skip)]
    pub is_preview: bool,
    /// The values that its text, JSON and Markdown leave out.
    #[serde(skip)]
    pub secrets: Secrets,
}

impl Plan {
    /// Each resource that the program declares, after its entry in the state if it has one.
    pub fn versions(&self) -> Vec<(Option<&Arc<Resource>>, &Arc<Resource>)> {
        let live = self.before.iter().filter(|it| it.existence != Existence::PendingDelete);
        let old = HashMap::<_, _>::from_iter(live.map(|it| (&it.urn, it)));
        let old = HashMap::<_, _>::from_iter(
            self.existing.iter().filter_map(|it| Some((&it.new_urn, *old.get(&it.urn)?))),
        );
        self.after.iter().map(|new| (old.get(&new.urn).copied(), new)).collect()
    }
}

/// A resource that exists before a change.
#[derive(Clone, Debug)]
pub struct PriorResource {
    /// Its URN.
    pub urn: String,
    /// Its URN after the change, which differs if an alias renames it.
    pub new_urn: String,
    pub(crate) protect: bool,
    /// The URN of the resource whose provider manages it as a view, or empty.
    pub view_of: String,
    pub(crate) parent: String,
    /// Whether the stack only reads it.
    pub(crate) external: bool,
    /// Whether its provider makes resources for it that the plan doesn't show.
    pub(crate) hides_children: bool,
}

impl PriorResource {
    /// Describes `old`, which has the URN `new_urn` after the change.
    pub fn new(old: &Resource, new_urn: &str) -> Self {
        Self {
            urn: old.urn.clone(),
            new_urn: new_urn.to_owned(),
            parent: old.parent.to_string(),
            protect: old.protect,
            view_of: old.view_of.clone(),
            external: old.external,
            hides_children: old.remote || old.has_views,
        }
    }
}

/// Why a preview may not list every resource.
#[derive(Clone, Debug)]
pub struct Omission {
    /// Why, and the remedy.
    pub uncertainty: Uncertainty,
    /// Whether the preview may also lack steps of the resources that it lists.
    pub hides_steps: bool,
}

/// The reasons of all these steps, each once.
pub(crate) fn distinct_reasons(steps: &[&Step]) -> Vec<String> {
    let mut seen = HashSet::new();
    steps.iter().flat_map(|step| &step.reasons).filter(|reason| seen.insert(*reason)).cloned().collect()
}

/// Whether a message has the SDK's refusal to destroy a kept resource or a shared object.
pub fn is_refusal_by_sdk(message: &str) -> bool {
    [Code::KeptResource, Code::SameObject].iter().any(|code| message.contains(&code.label("")))
}
