//! The options that have a structure of their own. The core reads and checks them.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{Resource, ResourceOptions, Value};

/// Lays `later` over `earlier`, merging each option in its own way.
#[uniffi::export]
pub fn merge_options(earlier: ResourceOptions, later: ResourceOptions) -> ResourceOptions {
    earlier.merge(later)
}

/// A name under which a resource was known before.
#[derive(uniffi::Enum)]
pub enum Alias {
    /// Its whole URN.
    Urn {
        /// The URN.
        urn: String,
    },
    /// The parts that differed. A null part was as it is now.
    Parts {
        /// Its name.
        #[uniffi(default)]
        name: Option<String>,
        /// Its type.
        #[uniffi(default)]
        r#type: Option<String>,
        /// Its stack.
        #[uniffi(default)]
        stack: Option<String>,
        /// Its project.
        #[uniffi(default)]
        project: Option<String>,
        /// Its parent.
        #[uniffi(default)]
        parent: Option<Arc<Resource>>,
        /// Whether it had no parent but the stack. It counts only without `parent`.
        #[uniffi(default)]
        no_parent: bool,
    },
}

/// How long a provider may take for each operation, written like `10m`.
#[derive(uniffi::Record)]
#[allow(missing_docs, reason = "each field is named after its operation")]
pub struct CustomTimeouts {
    #[uniffi(default)]
    pub create: Option<String>,
    #[uniffi(default)]
    pub update: Option<String>,
    #[uniffi(default)]
    pub delete: Option<String>,
    #[uniffi(default)]
    pub read: Option<String>,
}

/// Lifecycle options for the custom resources of some types under a resource.
#[derive(uniffi::Record)]
pub struct DescendantOptions {
    /// A type, as its token or as the CLI prints it, in which `*` stands for any text.
    pub r#type: String,
    /// Added to the descendant's own.
    #[uniffi(default)]
    pub ignore_changes: Vec<String>,
    /// Added to the descendant's own.
    #[uniffi(default)]
    pub replace_on_changes: Vec<String>,
    /// Used unless the descendant, or an ancestor nearer to it, sets its own.
    #[uniffi(default)]
    pub delete_before_replace: Option<bool>,
    /// Added to the descendant's own.
    #[uniffi(default)]
    pub ignore_all_except: Vec<String>,
    /// Used unless the descendant, or a rule nearer to it, sets its own.
    #[uniffi(default)]
    pub protect: Option<bool>,
    /// Used unless the descendant, or a rule nearer to it, sets its own.
    #[uniffi(default)]
    pub retain_on_delete: Option<bool>,
}

impl From<Alias> for Value {
    fn from(alias: Alias) -> Self {
        match alias {
            Alias::Urn { urn } => urn.into(),
            Alias::Parts { name, r#type, stack, project, parent, no_parent } => {
                let parts = [("name", name), ("type", r#type), ("stack", stack), ("project", project)];
                let mut parts = HashMap::from(parts.map(|(part, text)| (part, Value::from(text))));
                if parent.is_some() || no_parent {
                    parts.insert("parent", parent.into());
                }
                parts.into()
            }
        }
    }
}

impl From<CustomTimeouts> for Value {
    fn from(CustomTimeouts { create, update, delete, read }: CustomTimeouts) -> Self {
        HashMap::from([("create", create), ("update", update), ("delete", delete), ("read", read)]).into()
    }
}

impl From<DescendantOptions> for Value {
    fn from(options: DescendantOptions) -> Self {
        HashMap::from([
            ("type", Value::from(options.r#type)),
            ("ignoreChanges", options.ignore_changes.into()),
            ("replaceOnChanges", options.replace_on_changes.into()),
            ("deleteBeforeReplace", options.delete_before_replace.into()),
            ("ignoreAllExcept", options.ignore_all_except.into()),
            ("protect", options.protect.into()),
            ("retainOnDelete", options.retain_on_delete.into()),
        ])
        .into()
    }
}
