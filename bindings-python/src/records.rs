//! The records that Python hands to the runtime.

use ferrule_core::input::{Input, ResourceId};
use ferrule_core::runtime;
use pyo3::prelude::*;

use crate::values::Encoded;

/// The options that children inherit. Declaring a resource uses them up.
#[pyclass(module = "ferrule._native")]
#[derive(Default)]
pub struct Inherited {
    #[pyo3(get)]
    pub parent: Option<u32>,
    pub provider: Option<u32>,
    /// Each with its key, if they were given as a map.
    pub providers: Vec<(Option<String>, u32)>,
    pub protect: Option<bool>,
    pub descendants: Input,
}

#[pymethods]
impl Inherited {
    #[new]
    fn new(
        parent: Option<u32>,
        provider: Option<u32>,
        providers: Vec<(Option<String>, u32)>,
        protect: Option<bool>,
        descendants: Option<Encoded<'_>>,
    ) -> Self {
        let descendants = descendants.map_or(Input::Absent, |mut values| values.remove("descendants"));
        Self { parent, provider, providers, protect, descendants }
    }
}

/// Something that Python is waiting for, the resource that it holds up, and the resources that it waits `on`.
#[pyclass(frozen, get_all, from_py_object, module = "ferrule._native")]
#[derive(Clone)]
pub struct Wait {
    what: String,
    resource: Option<u32>,
    on: Vec<u32>,
}

#[pymethods]
impl Wait {
    #[new]
    #[pyo3(signature = (what, resource = None, on = Vec::new()))]
    fn new(what: String, resource: Option<u32>, on: Vec<u32>) -> Self {
        Self { what, resource, on }
    }
}

/// The core's form of some waits.
pub fn waits(waits: Vec<Wait>) -> Vec<runtime::Wait> {
    let convert = |Wait { what, resource, on }| runtime::Wait {
        what,
        resource: resource.map(ResourceId),
        on: on.into_iter().map(ResourceId).collect(),
    };
    waits.into_iter().map(convert).collect()
}

pub fn position((file, line): (&str, u32)) -> Option<runtime::Position> {
    (!file.is_empty()).then(|| runtime::Position { file: file.into(), line, column: 0 })
}

/// What one transformation did to a resource.
#[pyclass(frozen, module = "ferrule._native")]
pub struct Edit(pub runtime::Edit);

#[pymethods]
impl Edit {
    #[new]
    fn new(at: (String, u32), own: bool, changed: bool, added: Vec<String>) -> Self {
        Self(runtime::Edit { position: position((&at.0, at.1)), own, changed, added })
    }
}
