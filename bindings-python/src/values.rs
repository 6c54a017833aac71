//! Named values on their way from Python to the core.

use ferrule_core::input::{Budget, Fields, Input};
use pyo3::prelude::*;

use crate::plan::Plan;
use crate::walk::{Keys, Walk, entries};

/// Values that are ready to be taken.
pub type Encoded<'py> = PyRefMut<'py, Values>;

/// The entries of a mapping, encoded in order. An entry is read only when those before it have settled.
#[pyclass(module = "ferrule._native")]
pub struct Values {
    /// The entries still to be read, the next one last.
    left: Vec<(Py<PyAny>, Py<PyAny>)>,
    done: Fields,
    budget: Budget,
    pub plan: Option<&'static Plan>,
    translate: Option<Py<PyAny>>,
    in_options: bool,
    /// Whether a resource was among the values.
    #[pyo3(get)]
    met_resource: bool,
}

#[pymethods]
impl Values {
    #[new]
    #[pyo3(signature = (mapping, input_type = None, translate = None, in_options = false))]
    fn new(
        mapping: &Bound<'_, PyAny>,
        input_type: Option<&Bound<'_, PyAny>>,
        translate: Option<Py<PyAny>>,
        in_options: bool,
    ) -> PyResult<Self> {
        let set = entries(mapping)?.into_iter().rev().filter(|(_, value)| !value.is_none());
        let left = Vec::from_iter(set.map(|(key, value)| (key.unbind(), value.unbind())));
        Ok(Self {
            done: Fields::with_capacity(left.len()),
            left,
            budget: Budget::default(),
            plan: input_type.map(Plan::of).transpose()?.flatten(),
            translate,
            in_options,
            met_resource: false,
        })
    }

    /// The key of the entry that is being waited for.
    #[getter]
    fn next_key(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        self.left.last().map(|(key, _)| key.clone_ref(py))
    }

    /// Encodes as far as it can, and returns the cells that the next entry waits for. None means that it is done.
    fn advance<'py>(&mut self, job: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let py = job.py();
        let keys = self.plan.map_or(Keys::Untyped, Keys::Properties);
        while let Some((key, value)) = self.left.last() {
            let mut budget = self.budget.clone();
            let mut walk = Walk::new(job, &mut budget)?;
            walk.translate = self.translate.as_ref().map(|translate| translate.bind(py).clone());
            walk.in_options = self.in_options;
            let entry = walk.entry(key.bind(py), value.bind(py), keys)?;
            if !walk.unsettled.is_empty() {
                return Ok(walk.unsettled);
            }
            self.met_resource |= walk.met_resource;
            self.done.push(entry.unwrap_or_else(|refused| (key.to_string(), refused)));
            self.budget = budget;
            self.left.pop();
        }
        Ok(Vec::new())
    }
}

impl Values {
    /// Hands over what was encoded.
    pub fn take(&mut self) -> Fields {
        std::mem::take(&mut self.done)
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
