//! Describes a resource's annotated types to the core, which checks property paths against them.

use std::cell::OnceCell;

use ferrule_core::checks::{self, Field, Schema};
use pyo3::prelude::*;

use crate::classes::{Hint, InputClass, Shape, hints};

/// The inputs of a typed resource.
pub struct Inputs<'py> {
    pub input_class: &'static InputClass,
    pub resource_class: Bound<'py, PyAny>,
}

/// A resource's inputs, whose classes are looked up only if there is a path to check, since that may import a module.
pub struct LazyInputs<'py> {
    /// Returns the resource's class and its input class, or `None`.
    find: Bound<'py, PyAny>,
    found: OnceCell<Option<Inputs<'py>>>,
}

struct Untyped;

struct Annotated<'a, 'py>(&'a Hint, Python<'py>);

fn object<'a>(input_class: &'a InputClass, py: Python<'a>) -> checks::Shape<'a> {
    let fields = input_class.fields.iter().map(|field| Field {
        name: field.name.clone(),
        wire_name: field.wire_name.clone(),
        schema: Box::new(Annotated(&field.hint, py)),
    });
    checks::Shape::Object(fields.collect())
}

impl Inputs<'_> {
    fn ask<T: for<'a, 'py> FromPyObject<'a, 'py>>(&self, function: &str, name: Option<&str>) -> Option<T> {
        let function = hints(self.resource_class.py()).ok()?.getattr(function).ok()?;
        let class = &self.resource_class;
        name.map_or_else(|| function.call1((class,)), |name| function.call1((class, name)))
            .ok()?
            .extract()
            .ok()
    }
}

impl Schema for Inputs<'_> {
    fn shape(&self) -> checks::Shape<'_> {
        object(self.input_class, self.resource_class.py())
    }

    fn outputs(&self) -> Option<Vec<Field<'_>>> {
        let names: Vec<(String, String)> = self.ask("all_outputs", None)?;
        Some(Vec::from_iter(names.into_iter().map(|(name, wire_name)| Field {
            name,
            wire_name,
            schema: Box::new(Untyped),
        })))
    }

    fn has_output(&self, name: &str) -> bool {
        self.ask("has_property", Some(name)).unwrap_or(true)
    }
}

impl<'py> LazyInputs<'py> {
    pub fn new(find: Bound<'py, PyAny>) -> Self {
        Self { find, found: OnceCell::new() }
    }

    fn found(&self) -> Option<&Inputs<'py>> {
        let find = || {
            let (resource_class, input_type): (_, Bound<'_, PyAny>) =
                self.find.call0().ok()?.extract().ok()?;
            Some(Inputs { input_class: InputClass::of(&input_type).ok()??, resource_class })
        };
        self.found.get_or_init(find).as_ref()
    }
}

impl Schema for LazyInputs<'_> {
    fn shape(&self) -> checks::Shape<'_> {
        self.found().map_or(checks::Shape::Any, Schema::shape)
    }

    fn outputs(&self) -> Option<Vec<Field<'_>>> {
        self.found()?.outputs()
    }

    fn has_output(&self, name: &str) -> bool {
        self.found().is_some_and(|inputs| inputs.has_output(name))
    }
}

impl Schema for Untyped {
    fn shape(&self) -> checks::Shape<'_> {
        checks::Shape::Any
    }
}

impl Schema for Annotated<'_, '_> {
    fn shape(&self) -> checks::Shape<'_> {
        let Self(hint, py) = *self;
        // An annotation that can't be evaluated proves nothing about a path.
        match hint.shape(py).unwrap_or(&Shape::Any) {
            Shape::Scalar => checks::Shape::Scalar,
            Shape::List(item) => checks::Shape::List(Box::new(Annotated(item, py))),
            Shape::Map(value) => checks::Shape::Map(Box::new(Annotated(value, py))),
            Shape::Object(input_class) => object(input_class, py),
            Shape::Any | Shape::BareMap | Shape::Union(_) | Shape::Other => checks::Shape::Any,
        }
    }
}
