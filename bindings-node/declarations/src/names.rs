//! Follows a name through namespaces, imports and exports to its declaration.

use std::path::PathBuf;
use std::sync::Arc;

use crate::summary::{Declaration, EVERYTHING, Summary, Table};
use crate::{Declarations, Memo, files};

/// The packages whose types are known by name, and never read.
const SDK: [&str; 2] = ["@pulumi/pulumi", "ferrule"];

/// How many declarations and modules one question may visit. It ends cycles.
const MOST_STEPS: u32 = 1000;

/// How many of those steps may be inside each other.
const MOST_LEVELS: u32 = 64;

pub(crate) struct Module {
    file: PathBuf,
    summary: Summary,
    decoded: Memo<String, Option<Arc<Declaration>>>,
    imported: Memo<String, Option<PathBuf>>,
}

impl Module {
    pub fn new(file: PathBuf, summary: Summary) -> Self {
        Self { file, summary, decoded: Memo::default(), imported: Memo::default() }
    }

    fn get(&self, table: Table, name: &str) -> Option<Arc<Declaration>> {
        let key = table.key(name);
        self.decoded.get(key.clone(), || self.summary.get(&key).map(Arc::new))
    }
}

/// A place in a file, which decides what names mean.
#[derive(Clone)]
pub(crate) struct Scope {
    module: Arc<Module>,
    /// The enclosing namespaces, each followed by a dot.
    prefix: Arc<str>,
}

impl Scope {
    fn top(module: &Arc<Module>) -> Self {
        Self { module: module.clone(), prefix: "".into() }
    }

    fn outer(&self) -> Option<Self> {
        let end = self.prefix.strip_suffix('.')?.rfind('.').map_or(0, |dot| dot + 1);
        Some(Self { module: self.module.clone(), prefix: self.prefix[..end].into() })
    }
}

/// What a name stands for.
pub(crate) enum Meaning {
    /// A type or class, and the scope that it is written in.
    Declared(Arc<Declaration>, Scope),
    Namespace(Scope),
    Module(Arc<Module>),
    /// A dotted name in the SDK. The SDK itself has the empty one.
    Sdk(String),
    /// Nothing of this name is declared here.
    Undeclared,
    /// It can't be told.
    Unknown,
}

/// The work on one question.
pub(crate) struct Search<'a> {
    declarations: &'a Declarations,
    steps: u32,
    level: u32,
}

impl<'a> Search<'a> {
    pub fn new(declarations: &'a Declarations) -> Self {
        Self { declarations, steps: 0, level: 0 }
    }

    /// Takes a step, unless there have been too many.
    pub fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.steps >= MOST_STEPS || self.level >= MOST_LEVELS {
            return None;
        }
        self.steps += 1;
        self.level += 1;
        let result = work(self);
        self.level -= 1;
        Some(result)
    }

    /// The type that a dotted name means in `scope`. Only a global one is [`Meaning::Undeclared`].
    pub fn type_named(&mut self, scope: &Scope, dotted: &str) -> Meaning {
        let parts = Vec::from_iter(dotted.split('.'));
        let table = |place: usize| if place + 1 == parts.len() { Table::Types } else { Table::Namespaces };
        let mut meaning = std::iter::successors(Some(scope.clone()), Scope::outer)
            .map(|scope| self.declared(&scope, table(0), parts[0]))
            .find(|meaning| !matches!(meaning, Meaning::Undeclared))
            .unwrap_or(Meaning::Undeclared);
        for (place, part) in parts.iter().enumerate().skip(1) {
            meaning = self.member(meaning, table(place), part);
        }
        meaning
    }

    pub fn member(&mut self, of: Meaning, table: Table, name: &str) -> Meaning {
        let meaning = match of {
            Meaning::Namespace(scope) => self.declared(&scope, table, name),
            Meaning::Module(module) => self.exported(&module, table, name),
            Meaning::Sdk(outer) if outer.is_empty() => Meaning::Sdk(name.to_owned()),
            Meaning::Sdk(outer) => Meaning::Sdk(format!("{outer}.{name}")),
            _ => Meaning::Unknown,
        };
        if matches!(meaning, Meaning::Undeclared) { Meaning::Unknown } else { meaning }
    }

    /// What `scope` itself declares or imports.
    fn declared(&mut self, scope: &Scope, table: Table, name: &str) -> Meaning {
        let (module, full) = (&scope.module, format!("{}{name}", scope.prefix));
        let Some(found) = module.get(table, &full).or_else(|| module.get(Table::Aliases, &full)) else {
            return Meaning::Undeclared;
        };
        match &*found {
            Declaration::Namespace => {
                Meaning::Namespace(Scope { module: module.clone(), prefix: format!("{full}.").into() })
            }
            Declaration::Type(_) | Declaration::Class(_) => Meaning::Declared(found.clone(), scope.clone()),
            Declaration::Import(from, name) => self.imported(module, from, table, name.as_deref()),
            _ => Meaning::Unknown,
        }
    }

    fn exported(&mut self, module: &Arc<Module>, table: Table, name: &str) -> Meaning {
        let look = |search: &mut Self| match module.get(Table::Exports, name).as_deref() {
            Some(Declaration::Local(local)) => search.declared(&Scope::top(module), table, local),
            Some(Declaration::Import(from, name)) => search.imported(module, from, table, name.as_deref()),
            Some(_) => Meaning::Unknown,
            None => search.exported_with_everything(module, table, name),
        };
        self.step(look).unwrap_or(Meaning::Unknown)
    }

    /// The compiler refuses a name that two such modules export differently, so the first is the only one.
    fn exported_with_everything(&mut self, module: &Module, table: Table, name: &str) -> Meaning {
        let everything = module.get(Table::Exports, EVERYTHING);
        let Some(Declaration::Everything(sources)) = everything.as_deref() else { return Meaning::Unknown };
        let mut meanings = sources.iter().map(|from| match self.module(module, from) {
            Meaning::Module(source) => self.exported(&source, table, name),
            _ => Meaning::Unknown,
        });
        meanings.find(|meaning| !matches!(meaning, Meaning::Undeclared)).unwrap_or(Meaning::Undeclared)
    }

    fn imported(&mut self, importer: &Module, from: &str, table: Table, name: Option<&str>) -> Meaning {
        let module = self.module(importer, from);
        match name {
            Some(name) => self.member(module, table, name),
            None => module,
        }
    }

    fn module(&self, importer: &Module, specifier: &str) -> Meaning {
        if SDK.contains(&specifier) {
            return Meaning::Sdk(String::new());
        }
        let file = importer.imported.get(specifier.to_owned(), || files::resolve(&importer.file, specifier));
        file.and_then(|file| self.declarations.module(&file)).map_or(Meaning::Unknown, Meaning::Module)
    }
}
