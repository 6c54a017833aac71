//! The records that Python hands to the runtime.

use ferrule_core::input::ResourceId;
use ferrule_core::runtime;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

/// Python's `Position`: a file, which is empty if it isn't known, and a line.
#[derive(FromPyObject)]
pub struct At(PyBackedStr, u32);

impl At {
    pub fn position(self) -> Option<runtime::Position> {
        (!self.0.is_empty()).then(|| runtime::Position { file: (*self.0).into(), line: self.1, column: 0 })
    }
}

/// Python's `Wait`: a description, the resource that is held up, and the resources that are waited for.
#[derive(FromPyObject)]
pub struct Wait(String, Option<u32>, Vec<u32>);

impl From<Wait> for runtime::Wait {
    fn from(Wait(what, resource, on): Wait) -> Self {
        Self { what, resource: resource.map(ResourceId), on: on.into_iter().map(ResourceId).collect() }
    }
}
