//! Follows a name through namespaces, imports and exports to its declaration.

use std::path::PathBuf;
use std::sync::Arc;

use crate::summary::{Declaration, EXPORT_ALL, Summary, Table};
use crate::{Declarations, Memo, files};

/// The packages whose types are known by name, and never read.
const SDK: [&str; 2] = ["@pulumi/pulumi", "ferrule"];

/// How many declarations and modules one lookup may visit. The limit ends cycles.
const MAX_VISITS: u32 = 1000;

/// How deeply those visits may nest.
const MAX_DEPTH: u32 = 64;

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

/// A file and a namespace in it, from which names are looked up.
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
pub(crate) enum Resolution {
    /// A type or class, and the scope that it is written in.
    Declared(Arc<Declaration>, Scope),
    Namespace(Scope),
    Module(Arc<Module>),
    /// A dotted name in the SDK. The SDK itself has the empty one.
    Sdk(String),
    /// Nothing of this name is declared here.
    Undeclared,
    /// The name may be declared, but in a form or a file that isn't understood.
    Unresolved,
}

/// One lookup, with its limits.
pub(crate) struct Search<'a> {
    declarations: &'a Declarations,
    visits: u32,
    level: u32,
}

impl<'a> Search<'a> {
    pub fn new(declarations: &'a Declarations) -> Self {
        Self { declarations, visits: 0, level: 0 }
    }

    /// Runs `work` as one more visit, unless a limit is reached.
    pub fn visit<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.visits >= MAX_VISITS || self.level >= MAX_DEPTH {
            return None;
        }
        self.visits += 1;
        self.level += 1;
        let result = work(self);
        self.level -= 1;
        Some(result)
    }

    /// Resolves a dotted type name in `scope`. A global type such as `Array` gives [`Resolution::Undeclared`].
    pub fn type_named(&mut self, scope: &Scope, dotted: &str) -> Resolution {
        let parts = Vec::from_iter(dotted.split('.'));
        let table = |place: usize| if place + 1 == parts.len() { Table::Types } else { Table::Namespaces };
        let mut resolution = std::iter::successors(Some(scope.clone()), Scope::outer)
            .map(|scope| self.declared(&scope, table(0), parts[0]))
            .find(|resolution| !matches!(resolution, Resolution::Undeclared))
            .unwrap_or(Resolution::Undeclared);
        for (place, part) in parts.iter().enumerate().skip(1) {
            resolution = self.member(resolution, table(place), part);
        }
        resolution
    }

    pub fn member(&mut self, of: Resolution, table: Table, name: &str) -> Resolution {
        let resolution = match of {
            Resolution::Namespace(scope) => self.declared(&scope, table, name),
            Resolution::Module(module) => self.exported(&module, table, name),
            Resolution::Sdk(outer) if outer.is_empty() => Resolution::Sdk(name.to_owned()),
            Resolution::Sdk(outer) => Resolution::Sdk(format!("{outer}.{name}")),
            _ => Resolution::Unresolved,
        };
        if matches!(resolution, Resolution::Undeclared) { Resolution::Unresolved } else { resolution }
    }

    /// What `scope` itself declares or imports.
    fn declared(&mut self, scope: &Scope, table: Table, name: &str) -> Resolution {
        let (module, full) = (&scope.module, format!("{}{name}", scope.prefix));
        let Some(found) = module.get(table, &full).or_else(|| module.get(Table::Aliases, &full)) else {
            return Resolution::Undeclared;
        };
        match &*found {
            Declaration::Namespace => {
                Resolution::Namespace(Scope { module: module.clone(), prefix: format!("{full}.").into() })
            }
            Declaration::Type(_) | Declaration::Class(_) => {
                Resolution::Declared(found.clone(), scope.clone())
            }
            Declaration::Import(from, name) => self.imported(module, from, table, name.as_deref()),
            _ => Resolution::Unresolved,
        }
    }

    fn exported(&mut self, module: &Arc<Module>, table: Table, name: &str) -> Resolution {
        let look = |search: &mut Self| match module.get(Table::Exports, name).as_deref() {
            Some(Declaration::Local(local)) => search.declared(&Scope::top(module), table, local),
            Some(Declaration::Import(from, name)) => search.imported(module, from, table, name.as_deref()),
            Some(_) => Resolution::Unresolved,
            None => search.exported_by_export_all(module, table, name),
        };
        self.visit(look).unwrap_or(Resolution::Unresolved)
    }

    /// Searches each `export * from`. TypeScript rejects conflicting exports, so the first match is the only one.
    fn exported_by_export_all(&mut self, module: &Module, table: Table, name: &str) -> Resolution {
        let export_all = module.get(Table::Exports, EXPORT_ALL);
        let Some(Declaration::ExportAll(sources)) = export_all.as_deref() else {
            return Resolution::Unresolved;
        };
        let mut resolutions = sources.iter().map(|from| match self.module(module, from) {
            Resolution::Module(source) => self.exported(&source, table, name),
            _ => Resolution::Unresolved,
        });
        resolutions
            .find(|resolution| !matches!(resolution, Resolution::Undeclared))
            .unwrap_or(Resolution::Undeclared)
    }

    fn imported(&mut self, importer: &Module, from: &str, table: Table, name: Option<&str>) -> Resolution {
        let module = self.module(importer, from);
        match name {
            Some(name) => self.member(module, table, name),
            None => module,
        }
    }

    fn module(&self, importer: &Module, specifier: &str) -> Resolution {
        if SDK.contains(&specifier) {
            return Resolution::Sdk(String::new());
        }
        let file = importer.imported.get(specifier.to_owned(), || files::resolve(&importer.file, specifier));
        file.and_then(|file| self.declarations.module(&file))
            .map_or(Resolution::Unresolved, Resolution::Module)
    }
}
