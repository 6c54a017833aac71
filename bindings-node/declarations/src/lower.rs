//! Reduces a file's syntax tree to its summary.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use oxc_ast::ast::{
    self, ClassElement, Expression, ImportDeclarationSpecifier, MethodDefinitionKind, PropertyKey, Statement,
    TSAccessibility, TSModuleDeclarationBody, TSModuleDeclarationName, TSSignature, TSType, TSTypeAnnotation,
    TSTypeName, TSTypeOperatorOperator, TSTypeQueryExprName,
};
use xxhash_rust::xxh3::Xxh3;

use crate::cache::Cache;
use crate::files::is_declaration_file;
use crate::summary::{Class, Declaration, EXPORT_ALL, Members, Summary, Table, Type};
use crate::syntax::parse;

/// A type that is nested deeper than this counts as `any`.
const MAX_DEPTH: usize = 24;

/// Part of each cache entry's name. Change the number when the layout or the meaning of a summary changes.
const FORMAT: &str = concat!(env!("CARGO_PKG_VERSION"), "-2");

/// A larger file gives no types. The largest known declaration file has a tenth of this size.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Reads a file's summary from the cache, or else parses the file.
///
/// An entry is named by a hash of the file's content. So projects with the same version of a package share entries,
/// and a package that was edited or regenerated under the same version never gets a stale one.
pub(crate) fn summary_of(file: &Path, cache: Option<&Cache>) -> Option<Summary> {
    fs::metadata(file).ok().filter(|metadata| metadata.len() <= MAX_FILE_BYTES)?;
    let is_ambient = is_declaration_file(file);
    let entry_name = |content: &mut dyn Read| {
        let mut hasher = Xxh3::new();
        io::copy(content, &mut hasher).ok()?;
        Some(format!("{FORMAT}-{is_ambient}-{:032x}", hasher.digest128()))
    };
    let cached = || String::from_utf8(cache?.read(&entry_name(&mut File::open(file).ok()?)?, "")?).ok();
    if let Some(text) = cached() {
        return Some(Summary::new(text));
    }
    let source = fs::read_to_string(file).ok()?;
    let text = summarize(&source, is_ambient)?;
    if let Some(cache) = cache {
        // Hashes the text that was parsed, since the file may have changed after the cache lookup.
        cache.write(&entry_name(&mut source.as_bytes())?, "", text.as_bytes());
    }
    Some(Summary::new(text))
}

/// The text of a file's summary. It is empty if the file has a syntax error.
fn summarize(source: &str, is_ambient: bool) -> Option<String> {
    parse(source, is_ambient, |program| {
        let mut file = Summarizer::default();
        if let Some(program) = program {
            file.block("", &program.body);
        }
        file.encode()
    })
}

#[derive(Default)]
struct Summarizer {
    declarations: BTreeMap<String, Declaration>,
    /// The modules of each `export * from`.
    export_all: Vec<String>,
    /// The constants whose properties are all scalars, which is how the generator writes an enum.
    enums: HashSet<String>,
}

impl Summarizer {
    fn encode(mut self) -> Option<String> {
        self.declarations.insert(Table::Exports.key(EXPORT_ALL), Declaration::ExportAll(self.export_all));
        Summary::encode(&self.declarations)
    }

    /// `scope` is the enclosing namespaces, each followed by a dot.
    fn add(&mut self, table: Table, scope: &str, name: &str, declaration: Declaration) {
        match self.declarations.entry(table.key(&format!("{scope}{name}"))) {
            Entry::Vacant(entry) => drop(entry.insert(declaration)),
            Entry::Occupied(mut entry) => match (entry.get(), &declaration) {
                (Declaration::Namespace, Declaration::Namespace) => {}
                (Declaration::Local(one), Declaration::Local(other)) if one == other => {}
                // TypeScript merges declarations of the same name, which isn't modelled here.
                _ => drop(entry.insert(Declaration::Opaque)),
            },
        }
    }

    fn block(&mut self, scope: &str, statements: &[Statement<'_>]) {
        for statement in statements {
            match statement {
                Statement::ImportDeclaration(import) => self.import(scope, import),
                Statement::ExportNamedDeclaration(export) => self.export(scope, export),
                Statement::ExportAllDeclaration(export) => {
                    let from = export.source.value.to_string();
                    match &export.exported {
                        Some(name) => {
                            self.add(Table::Exports, scope, &name.name(), Declaration::Import(from, None))
                        }
                        None => self.export_all.push(from),
                    }
                }
                _ => drop(statement.as_declaration().map(|declaration| self.declare(scope, declaration))),
            }
        }
    }

    fn import(&mut self, scope: &str, import: &ast::ImportDeclaration<'_>) {
        for specifier in import.specifiers.iter().flatten() {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(one) => Some(one.imported.name().to_string()),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".to_owned()),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            let import = Declaration::Import(import.source.value.to_string(), name);
            self.add(Table::Aliases, scope, &specifier.local().name, import);
        }
    }

    fn export(&mut self, scope: &str, export: &ast::ExportNamedDeclaration<'_>) {
        let declared = export.declaration.as_ref().and_then(|declaration| self.declare(scope, declaration));
        if let Some(name) = declared.filter(|_| scope.is_empty()) {
            self.add(Table::Exports, scope, &name, Declaration::Local(name.clone()));
        }
        for specifier in &export.specifiers {
            let (local, exported) = (specifier.local.name().to_string(), specifier.exported.name());
            match &export.source {
                _ if !scope.is_empty() => self.add(Table::Aliases, scope, &exported, Declaration::Opaque),
                Some(from) => {
                    let import = Declaration::Import(from.value.to_string(), Some(local));
                    self.add(Table::Exports, scope, &exported, import);
                }
                None => self.add(Table::Exports, scope, &exported, Declaration::Local(local)),
            }
        }
    }

    /// Adds a declaration. Returns its name if it is a type or a namespace.
    fn declare(&mut self, scope: &str, declaration: &ast::Declaration<'_>) -> Option<String> {
        let plain = |is_plain: bool, lower: &dyn Fn() -> Arc<Type>| {
            if is_plain { Declaration::Type(lower()) } else { Declaration::Opaque }
        };
        let (table, name, lowered) = match declaration {
            ast::Declaration::TSInterfaceDeclaration(it) => {
                let is_plain = it.type_parameters.is_none() && it.extends.is_empty();
                (Table::Types, &it.id.name, plain(is_plain, &|| object(&it.body.body, 0).into()))
            }
            ast::Declaration::TSTypeAliasDeclaration(it) => {
                let is_enum = values_of(&it.type_annotation)
                    .is_some_and(|constant| self.enums.contains(&format!("{scope}{constant}")));
                let aliased = || if is_enum { Type::Scalar.into() } else { lower(&it.type_annotation, 0) };
                (Table::Types, &it.id.name, plain(it.type_parameters.is_none(), &aliased))
            }
            ast::Declaration::TSEnumDeclaration(it) => {
                (Table::Types, &it.id.name, Declaration::Type(Type::Scalar.into()))
            }
            ast::Declaration::ClassDeclaration(it) => (
                Table::Types,
                &it.id.as_ref()?.name,
                class(it).map_or(Declaration::Opaque, Declaration::Class),
            ),
            ast::Declaration::TSImportEqualsDeclaration(it) => {
                (Table::Aliases, &it.id.name, Declaration::Opaque)
            }
            ast::Declaration::TSModuleDeclaration(it) => return self.namespace(scope, it),
            ast::Declaration::VariableDeclaration(it) => {
                let enums = it.declarations.iter().filter_map(enum_constant);
                self.enums.extend(enums.map(|name| format!("{scope}{name}")));
                return None;
            }
            _ => return None,
        };
        self.add(table, scope, name, lowered);
        Some(name.to_string())
    }

    fn namespace(&mut self, scope: &str, namespace: &ast::TSModuleDeclaration<'_>) -> Option<String> {
        let TSModuleDeclarationName::Identifier(id) = &namespace.id else { return None };
        if namespace.kind.is_global() {
            return None;
        }
        self.add(Table::Namespaces, scope, &id.name, Declaration::Namespace);
        let inner = format!("{scope}{}.", id.name);
        match &namespace.body {
            Some(TSModuleDeclarationBody::TSModuleBlock(block)) => self.block(&inner, &block.body),
            Some(TSModuleDeclarationBody::TSModuleDeclaration(next)) => drop(self.namespace(&inner, next)),
            None => {}
        }
        Some(id.name.to_string())
    }
}

/// The name of a constant whose declared properties are all scalars.
fn enum_constant<'a>(variable: &ast::VariableDeclarator<'a>) -> Option<&'a str> {
    let Type::Object(members) = &*annotated(variable.id.type_annotation.as_deref(), 0) else { return None };
    let name = variable.id.get_identifier_name()?.as_str();
    members.iter().all(|(_, member)| matches!(**member, Type::Scalar)).then_some(name)
}

/// `X` in `(typeof X)[…]`.
fn values_of<'a>(written: &TSType<'a>) -> Option<&'a str> {
    let TSType::TSIndexedAccessType(access) = written else { return None };
    let TSType::TSTypeQuery(query) = access.object_type.without_parenthesized() else { return None };
    let TSTypeQueryExprName::IdentifierReference(constant) = &query.expr_name else { return None };
    Some(constant.name.as_str())
}

fn class(class: &ast::Class<'_>) -> Option<Class> {
    if class.type_parameters.is_some() {
        return None;
    }
    let (mut constructors, mut properties) = (Vec::new(), Some(Members::new()));
    for element in &class.body.body {
        match element {
            ClassElement::MethodDefinition(it) if it.kind == MethodDefinitionKind::Constructor => {
                constructors.push(&it.value);
            }
            ClassElement::PropertyDefinition(it) => {
                let is_public = matches!(it.accessibility, None | Some(TSAccessibility::Public));
                if is_public && !it.r#static && !it.key.is_private_identifier() {
                    let member = member(&it.key, it.computed, it.type_annotation.as_deref(), 0);
                    properties = properties.zip(member).map(|(mut all, member)| {
                        all.push(member);
                        all
                    });
                }
            }
            ClassElement::TSIndexSignature(_) => properties = None,
            _ => {}
        }
    }
    // Callers see an implementation's own signature only if it has no overloads.
    if constructors.len() > 1 {
        constructors.retain(|constructor| constructor.body.is_none());
    }
    let args = match constructors[..] {
        [only] => only.params.items.get(1).and_then(|args| args.pattern.type_annotation.as_deref()),
        _ => None,
    };
    Some(Class { base: expression_name(class.super_class.as_ref()?)?, args: annotated(args, 0), properties })
}

fn expression_name(expression: &Expression<'_>) -> Option<String> {
    match expression {
        Expression::Identifier(it) => Some(it.name.to_string()),
        Expression::StaticMemberExpression(it) => {
            Some(format!("{}.{}", expression_name(&it.object)?, it.property.name))
        }
        _ => None,
    }
}

fn type_name(name: &TSTypeName<'_>) -> Option<String> {
    match name {
        TSTypeName::IdentifierReference(it) => Some(it.name.to_string()),
        TSTypeName::QualifiedName(it) => Some(format!("{}.{}", type_name(&it.left)?, it.right.name)),
        TSTypeName::ThisExpression(_) => None,
    }
}

fn member(
    key: &PropertyKey<'_>,
    is_computed: bool,
    annotation: Option<&TSTypeAnnotation<'_>>,
    level: usize,
) -> Option<(String, Arc<Type>)> {
    let name = key.static_name().filter(|_| !is_computed)?;
    Some((name.into_owned(), annotated(annotation, level)))
}

fn object(signatures: &[TSSignature<'_>], level: usize) -> Type {
    let property = |signature: &TSSignature<'_>| match signature {
        TSSignature::TSPropertySignature(it) => {
            member(&it.key, it.computed, it.type_annotation.as_deref(), level)
        }
        _ => None,
    };
    match signatures {
        // To the compiler, `{}` is any value at all.
        [] => Type::Any,
        [TSSignature::TSIndexSignature(index)] => match &index.parameters[..] {
            [key] if matches!(key.type_annotation.type_annotation, TSType::TSStringKeyword(_)) => {
                Type::Map(annotated(Some(&index.type_annotation), level))
            }
            _ => Type::Any,
        },
        _ => signatures.iter().map(property).collect::<Option<_>>().map_or(Type::Any, Type::Object),
    }
}

fn annotated(annotation: Option<&TSTypeAnnotation<'_>>, level: usize) -> Arc<Type> {
    annotation.map_or_else(|| Type::Any.into(), |it| lower(&it.type_annotation, level))
}

fn lower(written: &TSType<'_>, level: usize) -> Arc<Type> {
    let inner = |written: &TSType<'_>| lower(written, level + 1);
    Arc::new(match written {
        _ if level > MAX_DEPTH => Type::Any,
        TSType::TSStringKeyword(_)
        | TSType::TSNumberKeyword(_)
        | TSType::TSBooleanKeyword(_)
        | TSType::TSLiteralType(_)
        | TSType::TSTemplateLiteralType(_) => Type::Scalar,
        TSType::TSArrayType(it) => Type::List(inner(&it.element_type)),
        TSType::TSTypeLiteral(it) => object(&it.members, level + 1),
        TSType::TSParenthesizedType(it) => return inner(&it.type_annotation),
        TSType::TSTypeOperatorType(it) if it.operator == TSTypeOperatorOperator::Readonly => {
            return inner(&it.type_annotation);
        }
        TSType::TSUnionType(it) => {
            let is_empty =
                |it: &&TSType<'_>| matches!(it, TSType::TSUndefinedKeyword(_) | TSType::TSNullKeyword(_));
            let members = Vec::from_iter(it.types.iter().filter(|it| !is_empty(it)).map(inner));
            match &members[..] {
                [] => Type::Any,
                [only] => return only.clone(),
                _ => Type::Union(members),
            }
        }
        TSType::TSTypeReference(it) => {
            let arguments = it.type_arguments.iter().flat_map(|list| &list.params).map(inner);
            type_name(&it.type_name).map_or(Type::Any, |name| Type::Named(name, arguments.collect()))
        }
        _ => Type::Any,
    })
}
