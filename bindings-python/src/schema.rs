//! Describes a resource's annotated types to the core, which checks property paths against them.

use ferrule_core::checks::{self, Field, Schema};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

use crate::classes::{Hint, InputClass, Shape, hints};

/// The inputs of a typed resource.
pub struct Inputs<'py> {
    pub input_class: &'static InputClass,
    pub resource_class: Bound<'py, PyAny>,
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

impl<'py> Inputs<'py> {
    /// Calls `classes`, which returns the resource's class and its input class, or `None`.
    pub fn find(classes: &Bound<'py, PyAny>) -> Option<Self> {
        let (resource_class, input_type): (_, Bound<'_, PyAny>) = classes.call0().ok()?.extract().ok()?;
        Some(Self { input_class: InputClass::of(&input_type).ok()??, resource_class })
    }

    fn ask<T: for<'a> FromPyObject<'a, 'py>>(&self, function: &str, args: impl PyCallArgs<'py>) -> Option<T> {
        hints(self.resource_class.py()).ok()?.call_method1(function, args).ok()?.extract().ok()
    }
}

impl Schema for Inputs<'_> {
    fn shape(&self) -> checks::Shape<'_> {
        object(self.input_class, self.resource_class.py())
    }

    fn outputs(&self) -> Option<Vec<Field<'_>>> {
        let names: Vec<(String, String)> = self.ask("all_outputs", (&self.resource_class,))?;
        let untyped = |(name, wire_name)| Field { name, wire_name, schema: Box::new(Untyped) };
        Some(names.into_iter().map(untyped).collect())
    }

    fn has_output(&self, name: &str) -> bool {
        self.ask("has_property", (&self.resource_class, name)).unwrap_or(true)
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
