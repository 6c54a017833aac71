//! Named values on their way from Python to the core.

use ferrule_core::input::{Fields, Input};
use pyo3::prelude::*;

use crate::classes::InputClass;
use crate::walk::{Frame, Keys, Progress, Walk};

/// Values whose encoding is complete.
pub type Encoded<'py> = PyRefMut<'py, Values>;

/// A mapping, such as a resource's inputs, that is encoded entry by entry. Encoding can pause and resume.
#[pyclass(module = "ferrule._native")]
#[derive(Default)]
pub struct Values {
    /// The mapping that is being read.
    mapping: Option<Py<PyAny>>,
    progress: Progress,
    done: Fields,
    pub input_class: Option<&'static InputClass>,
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
        let input_class = input_type.map(InputClass::of).transpose()?.flatten();
        Ok(Self {
            mapping: Some(mapping),
            input_class,
            translate,
            in_options,
            awaits_resources,
            ..Self::default()
        })
    }

    /// Moves the entries that `earlier` has encoded into this mapping.
    fn absorb(&mut self, earlier: &mut Self) {
        self.done.append(&mut earlier.done);
    }

    /// Whether a resource was among the values.
    #[getter]
    fn saw_resource(&self) -> bool {
        self.progress.saw_resource
    }

    /// The key of the entry that is being waited for.
    #[getter]
    fn next_key(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        let Some(Frame::Mapping { entries, at, .. }) = self.progress.frames.last() else { return None };
        entries.get(*at).map(|(key, _)| key.clone_ref(py))
    }

    /// Encodes as much as possible. Returns the cell to wait for, or `None` when the encoding is complete.
    fn advance<'py>(&mut self, job: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (py, Some(mapping)) = (job.py(), &self.mapping) else { return Ok(None) };
        let mut walk = Walk::new(job, &mut self.progress);
        walk.translate = self.translate.as_ref().map(|translate| translate.bind(py).clone());
        (walk.in_options, walk.awaits_resources) = (self.in_options, self.awaits_resources);
        let fields =
            walk.outermost(mapping.bind(py), self.input_class.map_or(Keys::Untyped, Keys::Properties))?;
        if walk.paused_at.is_none() {
            (self.mapping, self.done) = (None, fields);
        }
        Ok(walk.paused_at)
    }
}

impl Values {
    /// Takes the encoded entries out.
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

    /// Takes out a parameterized package's reference. It is an awaitable, so it is resolved along with the options.
    pub fn package_ref(&mut self) -> String {
        if let Input::String(reference) = self.remove("package_ref") { reference } else { String::new() }
    }
}
