//! What the encoder knows about each Python class. It asks Python once per class and once per property.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, OnceLock, PoisonError};

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::enums::{TypeKind, ValueKind};

/// How the instances of a class are encoded.
pub struct Class {
    pub sent: ValueKind,
    /// Set only for a class that is marked with `@input_type`.
    pub input_class: Option<InputClass>,
}

/// The properties of an input class.
pub struct InputClass {
    pub fields: Vec<Field>,
    by_name: HashMap<String, usize>,
    by_wire_name: HashMap<String, usize>,
}

/// One property of an input class.
pub struct Field {
    pub name: String,
    pub wire_name: String,
    /// The getter, unless the value can be taken straight from the instance's `__dict__`.
    pub reader: Option<Py<PyAny>>,
    pub hint: Hint,
}

/// A type annotation, which is evaluated only when a value needs it.
pub struct Hint {
    annotation: Py<PyAny>,
    shape: OnceLock<Shape>,
}

/// What an annotation says about a value.
pub enum Shape {
    Any,
    List(Box<Hint>),
    Map(Box<Hint>),
    /// A map whose values have no declared type.
    BareMap,
    Object(&'static InputClass),
    Union(Py<PyAny>),
    Scalar,
    Other,
}

pub fn hints(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import("ferrule._values.hints")
}

impl Class {
    /// Looks a class up by its address. Each entry keeps its class alive, so that no other class can get that address.
    pub fn of(class: &Bound<'_, PyType>) -> PyResult<&'static Self> {
        type Known = BTreeMap<usize, (Py<PyType>, &'static Class)>;
        static KNOWN: Mutex<Known> = Mutex::new(BTreeMap::new());
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);

        let address = class.as_ptr() as usize;
        if let Some((_, found)) = known().get(&address) {
            return Ok(found);
        }
        let classified = &*Box::leak(Box::new(Self::classify(class)?));
        Ok(known().entry(address).or_insert_with(|| (class.clone().unbind(), classified)).1)
    }

    fn classify(class: &Bound<'_, PyType>) -> PyResult<Self> {
        let sent =
            class.py().import("ferrule._values.classes")?.call_method1("classify", (class,))?.extract()?;
        Ok(Self {
            sent,
            input_class: (sent == ValueKind::Object).then(|| InputClass::read(class)).transpose()?,
        })
    }
}

impl InputClass {
    /// The properties of `class`, if it is an input class.
    pub fn of(class: &Bound<'_, PyAny>) -> PyResult<Option<&'static Self>> {
        Ok(Class::of(class.cast()?)?.input_class.as_ref())
    }

    fn read(class: &Bound<'_, PyType>) -> PyResult<Self> {
        let mut fields = Vec::new();
        for (wire_name, field) in hints(class.py())?.call_method1("fields", (class,))?.cast::<PyDict>()? {
            let stored = field.getattr("is_stored")?.is_truthy()?;
            fields.push(Field {
                name: field.getattr("name")?.extract()?,
                wire_name: wire_name.extract()?,
                reader: if stored { None } else { Some(field.getattr("reader")?.unbind()) },
                hint: Hint::new(field),
            });
        }
        let index = |key: fn(&Field) -> &String| fields.iter().map(key).cloned().zip(0..).collect();
        Ok(Self {
            by_name: index(|field| &field.name),
            by_wire_name: index(|field| &field.wire_name),
            fields,
        })
    }

    /// The property with this Python name.
    pub fn named(&self, name: &str) -> Option<&Field> {
        self.by_name.get(name).map(|&at| &self.fields[at])
    }

    /// The property with this Python name or wire name.
    pub fn find(&self, key: &str) -> Option<&Field> {
        self.named(key).or_else(|| self.by_wire_name.get(key).map(|&at| &self.fields[at]))
    }
}

impl Hint {
    fn new(annotation: Bound<'_, PyAny>) -> Self {
        Self { annotation: annotation.unbind(), shape: OnceLock::new() }
    }

    /// The type of a list's items, where a union is declared.
    pub fn item_of(union: &Bound<'_, PyAny>) -> PyResult<Self> {
        hints(union.py())?.call_method1("item_type", (union,)).map(Self::new)
    }

    pub fn shape(&self, py: Python<'_>) -> PyResult<&Shape> {
        if let Some(shape) = self.shape.get() {
            return Ok(shape);
        }
        let shape = Shape::of(self.annotation.bind(py))?;
        Ok(self.shape.get_or_init(|| shape))
    }
}

impl Shape {
    fn of(annotation: &Bound<'_, PyAny>) -> PyResult<Self> {
        let described = hints(annotation.py())?.call_method1("describe", (annotation,))?;
        let (form, inner): (TypeKind, Bound<'_, PyAny>) = described.extract()?;
        Ok(match form {
            TypeKind::Any => Self::Any,
            TypeKind::List => Self::List(Box::new(Hint::new(inner))),
            TypeKind::Map => Self::Map(Box::new(Hint::new(inner))),
            TypeKind::BareMap => Self::BareMap,
            TypeKind::Object => InputClass::of(&inner)?.map_or(Self::Other, Self::Object),
            TypeKind::Union => Self::Union(inner.unbind()),
            TypeKind::Scalar => Self::Scalar,
            TypeKind::Other => Self::Other,
        })
    }

    /// The shape of the one member of a union that a value fits.
    pub fn choose(union: &Py<PyAny>, value: &Bound<'_, PyAny>) -> PyResult<Self> {
        let member = hints(value.py())?.call_method1("choose", (union, value))?;
        if member.is_none() { Ok(Self::Other) } else { Self::of(&member) }
    }
}
