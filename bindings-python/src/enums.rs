//! The enums that cross between Python and the core. `cargo xtask gen` writes their stubs from this list.

enums! {
    /// How a class's instances are encoded. `Object` is an input class, and `Record` an alias or custom timeouts.
    ValueKind {
        Text, Integer, Real, Sequence, Mapping, Unknown, Resource, Asset, Archive, Awaitable, Output, Object, Record,
        Unsupported
    }
    /// The kind of type that an annotation declares. The values of a `BareMap` have no declared type.
    TypeKind { Any, List, Map, BareMap, Object, Union, Scalar, Other }
    /// A call to a provider: a blocking invoke, an invoke for an output, a resource method or an existence check.
    InvokeKind { Plain, Output, Method, Exists }
    /// The kinds of callback that the core asks Python to run.
    Callback { Transform, InvokeTransform, Hook, ErrorHook, Migration, MockResource, MockCall, Types }
    /// Whether a resource is a custom resource, a local component or a remote component.
    ResourceKind { Custom, Component, Remote }
    /// A log message's severity. The numbers are the engine's.
    Severity { Debug, Info, Warning, Error }
    /// How `ResourceOptions.merge` combines two values of one option.
    MergeStep { Keep, Take, Join, ByPackage, PerEvent }
    /// The kind of a stack output's value, where that value contains other values.
    Container { Data, Object, Resource }
}
