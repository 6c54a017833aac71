//! A resource's types, which are looked for only if the core has a path to check.

use std::cell::{LazyCell, OnceCell, RefCell};
use std::collections::HashMap;

use ferrule_core::checks::Schema;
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
    known: RefCell<HashMap<ClassPlace, Option<ResourceTypes>>>,
}

impl Classes {
    pub fn schema<'a>(&'a self, find: FindClass<'a>) -> impl Schema + 'a {
        LazyCell::new(move || self.types(find.call(()).ok()??))
    }

    fn types(&self, place: ClassPlace) -> Option<ResourceTypes> {
        let read = |ClassPlace { scripts, name }: &ClassPlace| {
            let declarations =
                self.declarations.get_or_init(|| Declarations::new(Cache::for_user("declarations")));
            scripts.iter().find_map(|script| declarations.resource(script.as_ref(), name))
        };
        self.known.borrow_mut().entry(place).or_insert_with_key(read).clone()
    }
}
