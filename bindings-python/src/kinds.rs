//! The enums that cross between Python and the core.

use pyo3::prelude::*;

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident),* })*) => {$(
        $(#[$doc])*
        #[pyclass(eq, eq_int, frozen, hash, from_py_object, module = "ferrule._native")]
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }
    )*};
}

kinds! {
    /// How the instances of a class are sent. An `Object` is of an input class, a `Record` the value of an option.
    Sent {
        Text, Integer, Real, Sequence, Mapping, Unknown, Resource, Asset, Archive, Awaitable, Output, Object, Record,
        Unsupported
    }
    /// What an annotation says about a value. The values of a `BareMap` have no declared type.
    Form { Any, List, Map, BareMap, Object, Union, Scalar, Other }
    /// What a program asks of a provider: a function's plain value or output, a method, or whether something exists.
    Asking { Plain, Output, Method, Exists }
    /// The kinds of functions that the core has Python call.
    Callback { Transform, InvokeTransform, Hook, ErrorHook, Migration, MockResource, MockCall, Types }
    /// Who manages a resource.
    ResourceKind { Custom, Component, Remote }
    /// In the order in which the engine numbers them.
    Severity { Debug, Info, Warning, Error }
    /// What an option holds, as far as Python has to convert it. A `Local` one never reaches the core.
    Holds { Plain, Names, Resource, Resources, Provider, Providers, Aliases, Timeouts, Hooks, Functions, Local }
    /// What a merge does with one option.
    MergeStep { Keep, Take, Join, ByPackage, PerEvent }
    /// An exported value that has parts.
    Container { Data, Object, Resource }
}
