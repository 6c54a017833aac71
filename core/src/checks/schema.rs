//! A resource's input and output types, as its binding reads them from the provider package.

use std::cell::LazyCell;

/// A type. It is read only as deep as a path goes, so types may be recursive.
pub trait Schema {
    /// What values of this type look like.
    fn shape(&self) -> Shape<'_>;

    /// For a resource's inputs: all of that resource's outputs, if they are known for certain.
    fn outputs(&self) -> Option<Vec<Field<'_>>> {
        None
    }

    /// For a resource's inputs, where [`outputs`](Self::outputs) can't list them: whether the resource has an output
    /// of this name, in either spelling.
    fn has_output(&self, _name: &str) -> bool {
        false
    }
}

/// Types that are looked up only if there is a path to check, since that may load a module or parse a file.
impl<S: Schema, F: FnOnce() -> Option<S>> Schema for LazyCell<Option<S>, F> {
    fn shape(&self) -> Shape<'_> {
        self.as_ref().map_or(Shape::Any, S::shape)
    }

    fn outputs(&self) -> Option<Vec<Field<'_>>> {
        self.as_ref()?.outputs()
    }

    fn has_output(&self, name: &str) -> bool {
        self.as_ref().is_some_and(|schema| schema.has_output(name))
    }
}

/// The outermost level of a type.
pub enum Shape<'a> {
    /// Anything, or one of several shapes.
    Any,
    /// A string, number or boolean.
    Scalar,
    /// A list of this type.
    List(Box<dyn Schema + 'a>),
    /// A map whose keys are the user's own, with values of this type.
    Map(Box<dyn Schema + 'a>),
    /// An object with exactly these fields.
    Object(Vec<Field<'a>>),
}

/// One field of an object.
pub struct Field<'a> {
    /// Its name in the program's language.
    pub name: String,
    /// Its name on the wire.
    pub wire_name: String,
    /// Its type.
    pub schema: Box<dyn Schema + 'a>,
}
