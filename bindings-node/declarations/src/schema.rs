//! Presents declared types as the core's [`Schema`].

use std::sync::Arc;

use ferrule_core::checks::{Field, Schema, Shape};

use crate::Declarations;
use crate::names::{Module, Resolution, Scope, Search};
use crate::summary::{Declaration, Members, Table, Type};

/// The inputs and outputs of one resource class.
#[derive(Clone)]
pub struct ResourceTypes {
    inputs: ScopedType,
    outputs: Option<Arc<Members>>,
    is_provider: bool,
}

impl ResourceTypes {
    /// Accepts only a direct subclass of an SDK resource class, since any other may inherit properties.
    pub(crate) fn new(declarations: &Declarations, module: &Arc<Module>, name: &str) -> Option<Self> {
        let mut search = Search::new(declarations);
        let resolution = search.member(Resolution::Module(module.clone()), Table::Types, name);
        let Resolution::Declared(declaration, scope) = resolution else { return None };
        let Declaration::Class(class) = &*declaration else { return None };
        let Resolution::Sdk(base) = search.type_named(&scope, &class.base) else { return None };
        let is_provider = match base.as_str() {
            "CustomResource" | "ComponentResource" => false,
            "ProviderResource" => true,
            _ => return None,
        };
        Some(Self {
            inputs: ScopedType { declarations: declarations.clone(), scope, written: class.args.clone() },
            // A provider's class declares only those outputs that are strings.
            outputs: class.properties.clone().filter(|_| !is_provider).map(Arc::new),
            is_provider,
        })
    }
}

impl Schema for ResourceTypes {
    fn shape(&self) -> Shape<'_> {
        match self.inputs.shape() {
            // A provider's class sends some inputs as JSON text, whatever their declared types.
            Shape::Object(fields) if self.is_provider => {
                let untyped = |field| Field { schema: self.inputs.in_same_scope(&Type::Any.into()), ..field };
                Shape::Object(fields.into_iter().map(untyped).collect())
            }
            Shape::Object(fields) => Shape::Object(fields),
            _ => Shape::Any,
        }
    }

    fn outputs(&self) -> Option<Vec<Field<'_>>> {
        Some(self.inputs.fields(self.outputs.as_ref()?))
    }
}

/// A type, and the scope in which its names are resolved.
#[derive(Clone)]
struct ScopedType {
    declarations: Declarations,
    scope: Scope,
    written: Arc<Type>,
}

impl Schema for ScopedType {
    fn shape(&self) -> Shape<'_> {
        self.resolve(&mut Search::new(&self.declarations))
    }
}

impl ScopedType {
    fn in_same_scope(&self, written: &Arc<Type>) -> Box<Self> {
        Box::new(Self { written: written.clone(), ..self.clone() })
    }

    fn fields(&self, members: &Members) -> Vec<Field<'static>> {
        let field = |(name, written): &(String, Arc<Type>)| Field {
            name: name.clone(),
            wire_name: name.clone(),
            schema: self.in_same_scope(written),
        };
        members.iter().map(field).collect()
    }

    fn resolve(&self, search: &mut Search<'_>) -> Shape<'static> {
        let resolve = |search: &mut Search<'_>| match &*self.written {
            Type::Any => Shape::Any,
            Type::Scalar => Shape::Scalar,
            Type::List(element) => Shape::List(self.in_same_scope(element)),
            Type::Map(element) => Shape::Map(self.in_same_scope(element)),
            Type::Object(members) => Shape::Object(self.fields(members)),
            Type::Union(members) => {
                let is_scalar = |member| matches!(self.in_same_scope(member).resolve(search), Shape::Scalar);
                if members.iter().all(is_scalar) { Shape::Scalar } else { Shape::Any }
            }
            Type::Named(name, arguments) => self.named(search, name, arguments),
        };
        search.visit(resolve).unwrap_or(Shape::Any)
    }

    fn named(&self, search: &mut Search<'_>, name: &str, arguments: &[Arc<Type>]) -> Shape<'static> {
        match (search.type_named(&self.scope, name), arguments) {
            (Resolution::Declared(declaration, scope), []) => match &*declaration {
                Declaration::Type(written) => Self { scope, ..*self.in_same_scope(written) }.resolve(search),
                _ => Shape::Any,
            },
            (Resolution::Sdk(name), [value]) if name == "Input" || name == "Output" => {
                self.in_same_scope(value).resolve(search)
            }
            (Resolution::Sdk(name), []) if name == "ID" || name == "URN" => Shape::Scalar,
            (Resolution::Undeclared, [element]) if name == "Array" || name == "ReadonlyArray" => {
                Shape::List(self.in_same_scope(element))
            }
            (Resolution::Undeclared, [key, element]) if name == "Record" && matches!(**key, Type::Scalar) => {
                Shape::Map(self.in_same_scope(element))
            }
            _ => Shape::Any,
        }
    }
}
