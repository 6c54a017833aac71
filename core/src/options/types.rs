//! The values of the options that have a structure of their own.

use serde::{Deserialize, Serialize};

use crate::input::ResourceId;
use crate::type_pattern::TypePattern;

/// A function in the program's language, as its binding numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallbackId(pub u32);

/// A name under which a resource was known before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Alias {
    /// Its whole URN.
    Urn(String),
    /// The parts that differed. An empty part was as it is now.
    Spec {
        /// Its name.
        #[serde(default)]
        name: String,
        /// Its type.
        #[serde(default, rename = "type")]
        type_token: String,
        /// Its stack.
        #[serde(default)]
        stack: String,
        /// Its project.
        #[serde(default)]
        project: String,
        /// Its parent.
        #[serde(default)]
        parent: AliasParent,
    },
}

/// The parent that a resource had before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum AliasParent {
    /// The one that it has now.
    #[default]
    Same,
    /// None but the stack.
    None,
    /// The one with this URN.
    Urn(String),
    /// This resource.
    Resource(ResourceId),
}

/// How long a provider may take for each operation. Empty leaves it to the provider.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs, reason = "each field is named after its operation")]
pub struct CustomTimeouts {
    pub create: String,
    pub update: String,
    pub delete: String,
    pub read: String,
}

/// The names of the hooks to run, in the order of [`Hooks::EVENTS`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hooks(pub [Vec<String>; 7]);

impl Hooks {
    /// The events, each in both spellings.
    pub const EVENTS: [(&str, &str); 7] = [
        ("before_create", "beforeCreate"),
        ("after_create", "afterCreate"),
        ("before_update", "beforeUpdate"),
        ("after_update", "afterUpdate"),
        ("before_delete", "beforeDelete"),
        ("after_delete", "afterDelete"),
        ("on_error", "onError"),
    ];
}

/// Lifecycle options for the custom resources of some types under a resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct DescendantOptions {
    /// A type, as its token or as the CLI prints it, in which `*` stands for any text.
    #[serde(rename = "type")]
    pub type_pattern: String,
    /// Added to the descendant's own.
    pub ignore_changes: Vec<String>,
    /// Added to the descendant's own.
    pub replace_on_changes: Vec<String>,
    /// Used unless the descendant, or an ancestor nearer to it, sets its own.
    pub delete_before_replace: Option<bool>,
    /// Added to the descendant's own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore_all_except: Vec<String>,
    /// Used unless the descendant, or a rule nearer to it, sets its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protect: Option<bool>,
    /// Used unless the descendant, or a rule nearer to it, sets its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retain_on_delete: Option<bool>,
}

impl DescendantOptions {
    /// Whether these options are for resources of this type.
    pub fn matches(&self, type_token: &str) -> bool {
        TypePattern::new(&self.type_pattern).matches(type_token)
    }
}
