//! A summary is a sorted table of one file's declarations. Each declaration is decoded only when it is needed.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) type Members = Vec<(String, Arc<Type>)>;

/// A type as it is written. Its names are not resolved, so a summary depends on no other file.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Type {
    Any,
    Scalar,
    List(Arc<Type>),
    Map(Arc<Type>),
    Object(Members),
    /// Two or more members, not counting `undefined` and `null`.
    Union(Vec<Arc<Type>>),
    /// A dotted name, and its type arguments.
    Named(String, Vec<Arc<Type>>),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Class {
    /// The dotted name of the class that it extends.
    pub base: String,
    /// The type of its constructor's second parameter.
    pub args: Arc<Type>,
    /// Its public instance properties, if each has a plain name.
    pub properties: Option<Members>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Declaration {
    Namespace,
    /// An interface, an alias or an enum.
    Type(Arc<Type>),
    Class(Class),
    /// A module specifier, and the name of one of its exports. Without a name, the entire module.
    Import(String, Option<String>),
    /// The declaration of this name at the top of the same file.
    Local(String),
    /// The modules of each `export * from`.
    ExportAll(Vec<String>),
    /// A declaration in a form that isn't understood. It still hides outer declarations of the same name.
    Opaque,
}

/// The kinds of name. One name can be declared in several tables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Table {
    Types,
    Namespaces,
    /// Imports, which can be types or namespaces.
    Aliases,
    Exports,
}

/// The name in [`Table::Exports`] of [`Declaration::ExportAll`].
pub(crate) const EXPORT_ALL: &str = "*";

impl Table {
    /// `name` has its namespaces in front, with dots.
    pub fn key(self, name: &str) -> String {
        format!("{}{}", self as u8, name.escape_debug())
    }
}

/// Lines of a key, a tab and JSON, in the order of their keys.
pub(crate) struct Summary {
    text: String,
    starts: Vec<usize>,
}

impl Summary {
    pub fn encode(declarations: &BTreeMap<String, Declaration>) -> Option<String> {
        let line =
            |(key, declaration)| Some(format!("{key}\t{}\n", serde_json::to_string(declaration).ok()?));
        declarations.iter().map(line).collect()
    }

    pub fn new(text: String) -> Self {
        let ends = text.match_indices('\n').map(|(end, _)| end + 1);
        let starts = std::iter::once(0).chain(ends).filter(|start| *start < text.len()).collect();
        Self { text, starts }
    }

    pub fn get(&self, key: &str) -> Option<Declaration> {
        let entry = |start: usize| self.text[start..].split_once('\t').unwrap_or_default();
        let place = self.starts.binary_search_by(|start| entry(*start).0.cmp(key)).ok()?;
        let json = entry(self.starts[place]).1.lines().next()?;
        Some(serde_json::from_str(json).unwrap_or(Declaration::Opaque))
    }
}
