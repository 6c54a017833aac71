//! Finds the parts of a declaration file that the type checker can load on demand.
//!
//! `src/typescript/sparse/outline.ts` describes the result. Offsets are in bytes. Syntax that isn't recognized here
//! is never replaced by a stub.

use std::collections::{HashMap, HashSet};

use oxc_ast::ast::{
    self, Declaration, ImportDeclarationSpecifier, Program, Statement, TSLiteral, TSModuleDeclarationBody,
    TSModuleDeclarationName, TSModuleReference, TSType,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use serde::Serialize;

use crate::syntax::parse;

/// A constant of this size is one of the generator's long enums.
const LARGE_BYTES: u32 = 4096;

#[derive(Serialize)]
struct Outline<'a> {
    imports: Option<Vec<&'a str>>,
    forwards: Option<Vec<&'a str>>,
    interfaces: Vec<&'a str>,
    reexports: Vec<Reexport<'a>>,
    bodies: Vec<Body<'a>>,
    comments: Vec<(u32, u32)>,
}

/// A declared name, the range from after the name to the end of its statement, a stub for that range, and the
/// declarations inside it.
#[derive(Serialize)]
struct Body<'a>(&'a str, u32, u32, String, Vec<Body<'a>>);

#[derive(Serialize)]
struct Reexport<'a> {
    from: &'a str,
    names: Vec<&'a str>,
    whole: bool,
    ranges: Vec<(u32, u32)>,
}

/// The outline of a declaration file as JSON, unless it has a syntax error. Only a `detailed` one lists comments, and
/// the declarations inside other declarations.
pub fn outline(source: &str, detailed: bool) -> Option<String> {
    parse(source, true, if detailed { |it| describe(it?, true) } else { |it| describe(it?, false) })
}

fn describe(program: &Program<'_>, detailed: bool) -> Option<String> {
    let is_module = program.body.iter().any(Statement::is_module_declaration);
    let mut file = File { source: program.source_text, references: References::default(), detailed };
    file.references.visit_program(program);
    let imports = is_module.then(|| file.isolated_imports(program)).flatten();
    let outline = Outline {
        bodies: file.block(&program.body, imports.is_none()),
        imports,
        forwards: forwards(&program.body),
        interfaces: interfaces(&program.body),
        reexports: program.body.iter().flat_map(|one| file.reexports(one, &program.body)).collect(),
        comments: if detailed { removable_comments(program) } else { Vec::new() },
    };
    serde_json::to_string(&outline).ok()
}

/// The comments that start a line, each with its indentation. The line break before one stays, since it may end a
/// statement. Comments before the first statement may be directives, so they are not listed.
fn removable_comments(program: &Program<'_>) -> Vec<(u32, u32)> {
    let first = program.body.first().map_or(u32::MAX, |statement| statement.span().start);
    let ranges = program.comments.iter().filter(|it| it.span.start > first).filter_map(|comment| {
        let before = program.source_text[..comment.span.start as usize].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then_some((before.len() as u32, comment.span.end))
    });
    ranges.collect()
}

/// A file's references to other modules and to the global scope, at any depth, in source order.
#[derive(Default)]
struct References<'a> {
    /// Where a statement names a module.
    statements: Vec<u32>,
    /// Each `import("…")` type.
    types: Vec<(u32, &'a str)>,
    /// Where a module or the global scope is declared, or a module is named in any other way.
    others: Vec<u32>,
}

impl<'a> Visit<'a> for References<'a> {
    fn visit_statement(&mut self, it: &Statement<'a>) {
        if matches!(it, Statement::TSNamespaceExportDeclaration(_)) {
            self.others.push(it.span().start);
        } else if names_module(it) {
            self.statements.push(it.span().start);
        }
        walk::walk_statement(self, it);
    }

    fn visit_ts_module_declaration(&mut self, it: &ast::TSModuleDeclaration<'a>) {
        if it.kind.is_global() || it.id.is_string_literal() {
            self.others.push(it.span.start);
        }
        walk::walk_ts_module_declaration(self, it);
    }

    fn visit_ts_import_type(&mut self, it: &ast::TSImportType<'a>) {
        match (&it.argument, &it.options) {
            (TSType::TSLiteralType(argument), None) => match &argument.literal {
                TSLiteral::StringLiteral(name) => self.types.push((it.span.start, name.value.as_str())),
                _ => self.others.push(it.span.start),
            },
            _ => self.others.push(it.span.start),
        }
        walk::walk_ts_import_type(self, it);
    }

    fn visit_import_expression(&mut self, it: &ast::ImportExpression<'a>) {
        self.others.push(it.span.start);
    }
}

impl References<'_> {
    /// Whether `span` holds a reference other than an `import` or `export` statement.
    fn any_within(&self, span: Span) -> bool {
        let types = self.types.iter().map(|(at, _)| at);
        types.chain(&self.others).any(|at| (span.start..span.end).contains(at))
    }
}

fn declared<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s Declaration<'a>> {
    match statement {
        Statement::ExportNamedDeclaration(export) => export.declaration.as_ref(),
        _ => statement.as_declaration(),
    }
}

fn names_module(statement: &Statement<'_>) -> bool {
    match (statement, declared(statement)) {
        (_, Some(Declaration::TSImportEqualsDeclaration(import))) => {
            matches!(import.module_reference, TSModuleReference::ExternalModuleReference(_))
        }
        (Statement::ExportNamedDeclaration(export), _) => export.source.is_some(),
        _ => matches!(statement, Statement::ImportDeclaration(_) | Statement::ExportAllDeclaration(_)),
    }
}

/// The module that an `import` or `export` names, if nothing in the statement changes how it is resolved.
fn plain_specifier<'a>(statement: &Statement<'a>) -> Option<&'a str> {
    let (source, attributes) = match statement {
        Statement::ImportDeclaration(it) if it.phase.is_none() => (&it.source, &it.with_clause),
        Statement::ExportNamedDeclaration(it) => (it.source.as_ref()?, &it.with_clause),
        Statement::ExportAllDeclaration(it) => (&it.source, &it.with_clause),
        _ => return None,
    };
    attributes.is_none().then(|| source.value.as_str())
}

/// The specifiers of each `export { … }` that names no module.
fn local_exports<'s, 'a>(
    statements: &'s [Statement<'a>],
) -> impl Iterator<Item = &'s ast::ExportSpecifier<'a>> {
    statements.iter().flat_map(|statement| match statement {
        Statement::ExportNamedDeclaration(it) if it.source.is_none() && it.export_kind.is_value() => {
            it.specifiers.as_slice()
        }
        _ => &[],
    })
}

fn forwards<'a>(statements: &[Statement<'a>]) -> Option<Vec<&'a str>> {
    let mut exported = HashSet::new();
    for statement in statements {
        match (statement, declared(statement)) {
            (Statement::TSExportAssignment(_) | Statement::ExportDefaultDeclaration(_), _)
            | (_, Some(Declaration::TSImportEqualsDeclaration(_))) => return None,
            (Statement::ExportNamedDeclaration(it), _) if it.source.is_none() => {
                exported.extend(it.specifiers.iter().map(|one| one.local.name()));
            }
            _ => {}
        }
    }
    let is_forwarded = |statement: &&Statement<'a>| match statement {
        Statement::ImportDeclaration(it) => {
            it.specifiers.iter().flatten().any(|one| exported.contains(&one.local().name))
        }
        _ => names_module(statement),
    };
    statements.iter().filter(is_forwarded).map(plain_specifier).collect()
}

/// The names that are exported interfaces and nothing else.
fn interfaces<'a>(statements: &[Statement<'a>]) -> Vec<&'a str> {
    let mut found = HashMap::new();
    let mut note = |name: &'a str, is_interface: bool| *found.entry(name).or_insert(true) &= is_interface;
    for statement in statements {
        match (statement, declared(statement)) {
            (_, Some(Declaration::VariableDeclaration(variables))) => {
                let names = variables.declarations.iter().flat_map(|one| one.id.get_binding_identifiers());
                names.for_each(|id| note(id.name.as_str(), false));
            }
            (_, Some(declaration)) => {
                let is_interface = matches!(declaration, Declaration::TSInterfaceDeclaration(_));
                if let Some(id) = declaration.id() {
                    note(id.name.as_str(), is_interface && statement.is_module_declaration());
                }
            }
            (Statement::ExportNamedDeclaration(it), _) => {
                it.specifiers.iter().for_each(|one| note(one.exported.name().as_str(), false));
            }
            (Statement::ExportAllDeclaration(it), _) => {
                it.exported.iter().for_each(|one| note(one.name().as_str(), false));
            }
            _ => {}
        }
    }
    let mut names: Vec<_> = found.into_iter().filter_map(|(name, only)| only.then_some(name)).collect();
    names.sort_unstable();
    names
}

/// Whether a namespace has no value, so that an empty one means the same.
fn holds_only_types(namespace: &ast::TSModuleDeclaration<'_>) -> bool {
    let Some(TSModuleDeclarationBody::TSModuleBlock(block)) = &namespace.body else { return false };
    block.body.iter().all(|statement| match declared(statement) {
        Some(Declaration::TSInterfaceDeclaration(_) | Declaration::TSTypeAliasDeclaration(_)) => true,
        Some(Declaration::TSModuleDeclaration(inner)) => holds_only_types(inner),
        _ => false,
    })
}

struct File<'a> {
    source: &'a str,
    references: References<'a>,
    detailed: bool,
}

impl<'a> File<'a> {
    /// A file's imports in the compiler's order, or `None` if the file isn't isolated.
    fn isolated_imports(&self, program: &Program<'a>) -> Option<Vec<&'a str>> {
        let preamble = &self.source[..program.body.first()?.span().start as usize];
        let plain: Vec<_> = program.body.iter().filter_map(plain_specifier).collect();
        if preamble.contains("///")
            || !self.references.others.is_empty()
            || plain.len() != self.references.statements.len()
        {
            return None;
        }
        let mut seen = HashSet::new();
        let all = plain.into_iter().chain(self.references.types.iter().map(|(_, name)| *name));
        Some(all.filter(|name| seen.insert(*name)).collect())
    }

    fn reexports(&self, statement: &Statement<'a>, all: &[Statement<'a>]) -> Option<Reexport<'a>> {
        let from = plain_specifier(statement)?;
        let mut ranges = vec![(statement.span().start, statement.span().end)];
        let is_unchanged = |one: &ast::ExportSpecifier<'a>| one.local.name() == one.exported.name();
        let (names, whole) = match statement {
            Statement::ExportNamedDeclaration(it) if it.specifiers.iter().all(is_unchanged) => {
                (it.specifiers.iter().map(|one| one.local.name().as_str()).collect(), false)
            }
            Statement::ExportAllDeclaration(it) if it.export_kind.is_value() => {
                (vec![it.exported.as_ref()?.identifier_name()?.as_str()], true)
            }
            Statement::ImportDeclaration(it) if it.import_kind.is_value() => {
                let [ImportDeclarationSpecifier::ImportNamespaceSpecifier(only)] =
                    it.specifiers.as_deref()?.as_slice()
                else {
                    return None;
                };
                let name = only.local.name;
                let export = local_exports(all).find(|one| one.local.name() == name)?;
                if !is_unchanged(export) || export.export_kind.is_type() {
                    return None;
                }
                let comma = self.source[export.span.end as usize..].starts_with(',');
                ranges.push((export.span.start, export.span.end + u32::from(comma)));
                (vec![name.as_str()], true)
            }
            _ => return None,
        };
        (!names.is_empty()).then_some(Reexport { from, names, whole, ranges })
    }

    /// The declarations that stubs can replace: all of them if `every`, or else only the large ones.
    fn block(&self, statements: &[Statement<'a>], every: bool) -> Vec<Body<'a>> {
        let mut bodies = Vec::new();
        for statement in statements {
            let (id, stub) = match declared(statement) {
                Some(Declaration::TSModuleDeclaration(it)) => {
                    bodies.extend(self.module(it, every));
                    continue;
                }
                Some(Declaration::VariableDeclaration(it))
                    if it.declarations.len() == 1 && (every || it.span.size() > LARGE_BYTES) =>
                {
                    (it.declarations[0].id.get_binding_identifier(), ";")
                }
                _ if !every => continue,
                Some(Declaration::TSInterfaceDeclaration(it)) => (Some(&it.id), "{}"),
                Some(Declaration::ClassDeclaration(it)) => (it.id.as_ref(), "{}"),
                Some(Declaration::TSTypeAliasDeclaration(it)) => (Some(&it.id), "=0;"),
                Some(Declaration::FunctionDeclaration(it)) => (it.id.as_ref(), "();"),
                _ => continue,
            };
            // An escape makes a name longer in the source.
            let is_plain = |id: &&ast::BindingIdentifier<'a>| {
                self.source[id.span.start as usize..].starts_with(id.name.as_str())
            };
            if let Some(id) = id.filter(is_plain) {
                let rest = Span::new(id.span.start + id.name.len() as u32, statement.span().end);
                if !self.references.any_within(rest) && !self.source[rest.start as usize..].starts_with('\\')
                {
                    bodies.push(Body(id.name.as_str(), rest.start, rest.end, stub.to_owned(), Vec::new()));
                }
            }
        }
        bodies
    }

    fn module(&self, module: &ast::TSModuleDeclaration<'a>, every: bool) -> Vec<Body<'a>> {
        let Some(TSModuleDeclarationBody::TSModuleBlock(block)) = &module.body else { return Vec::new() };
        let is_self_contained = !self.references.any_within(block.span);
        let stub = match &module.id {
            _ if module.kind.is_global() => return self.block(&block.body, true),
            TSModuleDeclarationName::Identifier(_) if is_self_contained && holds_only_types(module) => {
                "{}".to_owned()
            }
            // The stub of an ambient module keeps the imports, since they bring files into the program.
            TSModuleDeclarationName::StringLiteral(_) if is_self_contained && every => {
                let imports = block.body.iter().filter(|statement| names_module(statement));
                let texts: Vec<_> =
                    imports.map(|statement| statement.span().source_text(self.source)).collect();
                format!("{{{}}}", texts.join("\n"))
            }
            _ => return self.block(&block.body, every),
        };
        let inner = if self.detailed { self.block(&block.body, true) } else { Vec::new() };
        vec![Body(module.id.name().as_str(), block.span.start, block.span.end, stub, inner)]
    }
}
