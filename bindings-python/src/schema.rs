//! Shows the core's path checks what a resource's annotations say.

use ferrule_core::checks::{self, Field, Schema};
use pyo3::prelude::*;

use crate::plan::{Hint, Plan, Shape, hints};

/// The inputs of a typed resource.
pub struct Inputs<'a, 'py> {
    pub plan: &'static Plan,
    pub resource_class: &'a Bound<'py, PyAny>,
}

struct Annotated<'a, 'py>(&'a Hint, Python<'py>);

fn object<'a>(plan: &'a Plan, py: Python<'a>) -> checks::Shape<'a> {
    let fields = plan.fields.iter().map(|field| Field {
        name: field.name.clone(),
        wire_name: field.wire_name.clone(),
        schema: Box::new(Annotated(&field.hint, py)),
    });
    checks::Shape::Object(fields.collect())
}

impl Schema for Inputs<'_, '_> {
    fn shape(&self) -> checks::Shape<'_> {
        object(self.plan, self.resource_class.py())
    }

    fn has_output(&self, name: &str) -> bool {
        let hints = hints(self.resource_class.py());
        let found = hints.and_then(|hints| hints.call_method1("has_property", (self.resource_class, name)));
        found.and_then(|found| found.is_truthy()).unwrap_or(true)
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
            Shape::Object(plan) => object(plan, py),
            Shape::Any | Shape::BareMap | Shape::Union(_) | Shape::Other => checks::Shape::Any,
        }
    }
}
