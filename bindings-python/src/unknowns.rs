//! `contains_unknowns`, which is called too often to be written in Python.

use std::collections::HashSet;

use ferrule_core::input::MAX_DEPTH;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::classes::Class;
use crate::enums::ValueKind;

/// Whether `val` is unknown, or holds an unknown at any depth of lists and dicts.
#[pyfunction]
pub fn contains_unknowns(val: Bound<'_, PyAny>) -> PyResult<bool> {
    let (mut left, mut seen) = (vec![(val, 0)], HashSet::new());
    while let Some((value, depth)) = left.pop() {
        // The encoder refuses anything deeper than the limit anyway.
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
        } else if Class::of(&value.get_type())?.sent == ValueKind::Unknown {
            return Ok(true);
        }
    }
    Ok(false)
}
