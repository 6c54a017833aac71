//! A resource's types, which are looked for only if the core has a path to check.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use ferrule_core::checks::{Field, Schema, Shape};
use ferrule_declarations::{Cache, Declarations, ResourceTypes};
use napi::bindgen_prelude::Function;
use napi_derive::napi;

/// Where a provider package has a resource's class.
#[napi(object, object_to_js = false)]
#[derive(PartialEq, Eq, Hash)]
pub struct ClassPlace {
    /// The files that export it.
    pub scripts: Vec<String>,
    pub name: String,
}

type FindClass<'env> = Function<'env, (), Option<ClassPlace>>;

/// The classes that one run has asked about.
#[derive(Default)]
pub struct Classes {
    declarations: OnceCell<Declarations>,
    known: RefCell<HashMap<ClassPlace, Option<Rc<ResourceTypes>>>>,
}

impl Classes {
    pub fn schema<'a>(&'a self, find: FindClass<'a>) -> Lazy<'a> {
        Lazy { classes: self, find, types: OnceCell::new() }
    }

    fn types(&self, place: ClassPlace) -> Option<Rc<ResourceTypes>> {
        let read = |ClassPlace { scripts, name }: &ClassPlace| {
            let declarations =
                self.declarations.get_or_init(|| Declarations::new(Cache::for_user("declarations")));
            scripts.iter().find_map(|script| declarations.resource(script.as_ref(), name)).map(Rc::new)
        };
        self.known.borrow_mut().entry(place).or_insert_with_key(read).clone()
    }
}

pub struct Lazy<'a> {
    classes: &'a Classes,
    find: FindClass<'a>,
    types: OnceCell<Option<Rc<ResourceTypes>>>,
}

impl Lazy<'_> {
    fn types(&self) -> Option<&ResourceTypes> {
        self.types.get_or_init(|| self.classes.types(self.find.call(()).ok()??)).as_deref()
    }
}

impl Schema for Lazy<'_> {
    fn shape(&self) -> Shape<'_> {
        self.types().map_or(Shape::Any, Schema::shape)
    }

    fn outputs(&self) -> Option<Vec<Field<'_>>> {
        self.types()?.outputs()
    }
}
