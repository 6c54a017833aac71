//! Two questions about a value that are asked too often to be answered in Python.

use std::collections::{HashMap, HashSet};

use ferrule_core::input::MAX_DEPTH;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};

use crate::plan::Class;
use crate::walk::attributes;

type Object<'py> = Bound<'py, PyAny>;

fn is_scalar(value: &Object<'_>) -> PyResult<bool> {
    Ok(value.is_exact_instance_of::<PyString>()
        || value.is_none()
        || matches!(Class::of(&value.get_type())?, Class::Text | Class::Integer | Class::Real))
}

/// Whether `val` is unknown, or holds an unknown at any depth of lists and dicts.
#[pyfunction]
pub fn contains_unknowns(val: Object<'_>) -> PyResult<bool> {
    let (mut left, mut seen) = (vec![(val, 0)], HashSet::new());
    while let Some((value, depth)) = left.pop() {
        // What lies deeper than the limit is refused anyway.
        if value.is_exact_instance_of::<PyString>() || depth > MAX_DEPTH + 1 {
            continue;
        } else if let Ok(dict) = value.cast::<PyDict>() {
            if seen.insert(dict.as_ptr()) {
                left.extend(dict.iter().map(|(_, item)| (item, depth + 1)));
            }
        } else if let Ok(list) = value.cast::<PyList>() {
            if seen.insert(list.as_ptr()) {
                left.extend(list.iter().map(|item| (item, depth + 1)));
            }
        } else if matches!(Class::of(&value.get_type())?, Class::Unknown) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether nothing that `holder` contains can change any more, because nobody else can reach it.
///
/// That is so when every reference to every mutable object inside comes from inside.
#[pyfunction]
pub fn is_private(holder: &Bound<'_, PyList>) -> PyResult<bool> {
    let mut census = Census::default();
    Ok(census.all(holder.iter(), 0)? && census.unexplained.values().all(|&count| count == 0))
}

#[derive(Default)]
struct Census {
    /// For each object with several references, how many of them have not been met yet.
    unexplained: HashMap<usize, isize>,
}

impl Census {
    fn all<'py>(&mut self, values: impl Iterator<Item = Object<'py>>, depth: usize) -> PyResult<bool> {
        for value in values {
            if !self.visit(value, depth + 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Follows one reference. False means that there is no need to count further.
    fn visit(&mut self, value: Object<'_>, depth: usize) -> PyResult<bool> {
        let py = value.py();
        if is_scalar(&value)? || value.is(py.Ellipsis()) {
            return Ok(true);
        }
        let class = Class::of(&value.get_type())?;
        match class {
            Class::Resource => return Ok(true),
            Class::Output => {
                let state = value.getattr(intern!(py, "_state"))?;
                return state.cast::<PyTuple>().map_or(Ok(false), |data| is_scalar(&data.get_item(0)?));
            }
            _ if depth > MAX_DEPTH => return Ok(false),
            _ => {}
        }
        if let Some(count) = self.unexplained.get_mut(&(value.as_ptr() as usize)) {
            *count -= 1;
            return Ok(true);
        }
        // SAFETY: `value` is a live object, and this thread is attached to the interpreter.
        let references = unsafe { pyo3::ffi::Py_REFCNT(value.as_ptr()) };
        // One reference is the one being followed, and one is `value` itself.
        if references > 2 {
            self.unexplained.insert(value.as_ptr() as usize, references - 2);
        }
        if let Ok(dict) = value.cast_exact::<PyDict>() {
            self.all(dict.iter().map(|(_, item)| item), depth)
        } else if let Ok(list) = value.cast_exact::<PyList>() {
            self.all(list.iter(), depth)
        } else if let Ok(tuple) = value.cast_exact::<PyTuple>() {
            self.all(tuple.iter(), depth)
        } else {
            match class {
                Class::Object(plan) if plan.fields.iter().any(|field| field.reader.is_some()) => Ok(false),
                Class::Object(_) | Class::Record | Class::Asset | Class::Archive => {
                    self.visit(attributes(&value)?.into_any(), depth)
                }
                _ => Ok(false),
            }
        }
    }
}
