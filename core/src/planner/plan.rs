//! A deployment's steps, and why each is taken.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

/// What a step does, in the engine's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// Nothing.
    Same,
    /// Makes a new resource.
    Create,
    /// Changes a resource in place.
    Update,
    /// Makes the successor of a resource.
    CreateReplacement,
    /// Marks the moment at which a successor takes over.
    Replace,
    /// Deletes a resource that has or will have a successor.
    DeleteReplaced,
    /// Deletes a resource.
    Delete,
    /// Reads a resource that the program doesn't manage.
    Read,
    /// Reads a resource in place of a managed one.
    ReadReplacement,
    /// Forgets a resource that was read.
    Discard,
    /// Forgets a resource that was read and has a successor.
    DiscardReplaced,
    /// Adopts a resource that exists.
    Import,
    /// Adopts a resource in place of another.
    ImportReplacement,
}

impl Op {
    /// The engine's word.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Create => "create",
            Self::Update => "update",
            Self::CreateReplacement => "create-replacement",
            Self::Replace => "replace",
            Self::DeleteReplaced => "delete-replaced",
            Self::Delete => "delete",
            Self::Read => "read",
            Self::ReadReplacement => "read-replacement",
            Self::Discard => "discard",
            Self::DiscardReplaced => "discard-replaced",
            Self::Import => "import",
            Self::ImportReplacement => "import-replacement",
        }
    }
}

impl Serialize for Op {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.as_str())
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
    /// Why, and what the planner couldn't tell.
    pub reasons: Vec<String>,
    /// Whether something that the planner can't see could make this a replacement.
    pub may_replace: bool,
    /// Whether it asks a provider to create, change or delete something.
    #[serde(skip)]
    pub reaches_provider: bool,
    /// Whether it deletes a resource that gets no successor.
    #[serde(skip)]
    pub is_final: bool,
    /// The engine runs the steps of one batch in any order.
    #[serde(skip)]
    pub batch: usize,
}

impl Step {
    /// Whether the step is, or is part of, the operation `op`. A dependent that is deleted first and never comes
    /// back counts as a `Delete` too.
    pub fn amounts_to(&self, op: Op) -> bool {
        match op {
            Op::Replace => matches!(self.op, Op::Replace | Op::DeleteReplaced),
            Op::Delete => self.op == op || self.is_final,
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
}
