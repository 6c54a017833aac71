//! Named values on their way from Python to the core.

use ferrule_core::input::{Fields, Input};
use pyo3::prelude::*;

use crate::plan::Plan;
use crate::walk::{Keys, Place, Progress, Walk};

/// Values that are ready to be taken.
pub type Encoded<'py> = PyRefMut<'py, Values>;

/// The entries of one mapping after another, encoded in order.
#[pyclass(module = "ferrule._native")]
pub struct Values {
    /// The mapping that is being read.
    mapping: Option<Py<PyAny>>,
    progress: Progress,
    done: Fields,
    pub plan: Option<&'static Plan>,
    translate: Option<Py<PyAny>>,
    #[pyo3(get)]
    in_options: bool,
    awaits_resources: bool,
}

#[pymethods]
impl Values {
    #[new]
    #[pyo3(signature = (mapping, input_type = None, translate = None, in_options = false, awaits_resources = false))]
    fn new(
        mapping: Py<PyAny>,
        input_type: Option<&Bound<'_, PyAny>>,
        translate: Option<Py<PyAny>>,
        in_options: bool,
        awaits_resources: bool,
    ) -> PyResult<Self> {
        let plan = input_type.map(Plan::of).transpose()?.flatten();
        let (progress, done) = Default::default();
        Ok(Self { mapping: Some(mapping), progress, done, plan, translate, in_options, awaits_resources })
    }

    /// Takes over what `earlier` has encoded.
    fn absorb(&mut self, earlier: &mut Self) {
        self.done.append(&mut earlier.done);
    }

    /// Whether a resource was among the values.
    #[getter]
    fn met_resource(&self) -> bool {
        self.progress.met_resource
    }

    /// The key of the entry that is being waited for.
    #[getter]
    fn next_key(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        let Some(Place::Mapping { entries, at, .. }) = self.progress.places.last() else { return None };
        entries.get(*at).map(|(key, _)| key.clone_ref(py))
    }

    /// Encodes as far as it can, and returns the cell that it has to wait for. None means that it is done.
    fn advance<'py>(&mut self, job: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (py, Some(mapping)) = (job.py(), &self.mapping) else { return Ok(None) };
        let mut walk = Walk::new(job, &mut self.progress);
        walk.translate = self.translate.as_ref().map(|translate| translate.bind(py).clone());
        (walk.in_options, walk.awaits_resources) = (self.in_options, self.awaits_resources);
        let fields = walk.outermost(mapping.bind(py), self.plan.map_or(Keys::Untyped, Keys::Properties))?;
        if walk.stopped.is_none() {
            (self.mapping, self.done) = (None, fields);
        }
        Ok(walk.stopped)
    }
}

impl Values {
    /// Hands over what was encoded.
    pub fn take(&mut self) -> Fields {
        std::mem::take(&mut self.done)
    }

    /// A copy of one entry.
    pub fn get(&self, name: &str) -> Input {
        self.done.iter().find(|(key, _)| key == name).map(|(_, input)| input.clone()).unwrap_or_default()
    }

    /// Takes one entry out.
    pub fn remove(&mut self, name: &str) -> Input {
        let place = self.done.iter().position(|(key, _)| key == name);
        place.map(|place| self.done.remove(place).1).unwrap_or_default()
    }

    /// Takes out the reference of a parameterized package, which waits for its value among the options.
    pub fn package_ref(&mut self) -> String {
        if let Input::String(reference) = self.remove("package_ref") { reference } else { String::new() }
    }
}
