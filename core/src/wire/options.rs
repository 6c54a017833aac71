//! Options to and from their fields in the engine's messages, driven by the option table.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::proto::register_resource_request::{CustomTimeouts, ResourceHooksBinding};
use super::proto::{self, RegisterResourceRequest, TransformResourceOptions, alias};
use crate::dialect::Dialect;
use crate::input::ResourceId;
use crate::options::kinds::{self, Parse};
use crate::options::{Alias, AliasParent, CallbackId, Hooks, ResourceOptions, Spec, option_table};
use crate::value::Value;

/// What options refer to, once the runtime has waited for it.
pub(crate) trait Context {
    fn dialect(&self) -> &Dialect;
    fn urn(&self, resource: ResourceId) -> String;
    /// A provider's `<urn>::<id>`, or empty for the default provider.
    fn provider_reference(&self, provider: Option<ResourceId>) -> String;
    /// The parent's URN, or empty.
    fn parent(&self) -> String;
    /// The URNs of all that the resource depends on.
    fn dependencies(&self) -> Vec<String>;
    /// The encoded replacement trigger.
    fn trigger(&self) -> Option<Bytes>;
    fn transform(&self, callback: CallbackId) -> proto::Callback;
    fn migration(&self, callback: CallbackId) -> proto::Callback;
}

trait Encode: Parse {
    type Field;
    fn encode(option: &Self::Option, context: &impl Context) -> Self::Field;
}

macro_rules! encodings {
    ($($kind:ident -> $field:ty = |$option:pat_param, $context:pat_param| $body:expr;)+) => {$(
        impl Encode for kinds::$kind {
            type Field = $field;
            fn encode($option: &Self::Option, $context: &impl Context) -> $field {
                $body
            }
        }
    )+};
}

encodings! {
    Paths -> Vec<String> = |paths, _| paths.clone();
    Names -> Vec<String> = |names, _| names.clone();
    Flag -> Option<bool> = |flag, _| *flag;
    Text -> String = |text, _| text.clone().unwrap_or_default();
    TextMap -> BTreeMap<String, String> = |map, _| map.clone();
    Resource -> String = |resource, context| resource.map(|id| context.urn(id)).unwrap_or_default();
    Resources -> Vec<String> = |resources, context| resources.iter().map(|id| context.urn(*id)).collect();
    Dependencies -> Vec<String> = |_, context| context.dependencies();
    Provider -> String = |provider, context| context.provider_reference(*provider);
    Providers -> BTreeMap<String, String> = |providers, context| {
        providers.iter().map(|(package, id)| (package.clone(), context.provider_reference(Some(*id)))).collect()
    };
    Aliases -> Vec<proto::Alias> = |aliases, context| aliases.iter().map(|a| encode_alias(a, context)).collect();
    Value -> Option<Bytes> = |_, context| context.trigger();
    Transforms -> Vec<proto::Callback> = |ids, context| ids.iter().map(|id| context.transform(*id)).collect();
    Migrations -> Vec<proto::Callback> = |ids, context| ids.iter().map(|id| context.migration(*id)).collect();
    Timeouts -> Option<CustomTimeouts> = |timeouts, context| {
        let timeouts = timeouts.clone().or_else(|| context.dialect().always_sends_timeouts.then(Default::default));
        timeouts.map(|t| CustomTimeouts { create: t.create, update: t.update, delete: t.delete, read: t.read })
    };
    Hooks -> Option<ResourceHooksBinding> = |hooks, context| {
        let hooks = hooks.clone().or_else(|| (!context.dialect().always_sends_timeouts).then(Default::default));
        hooks.map(encode_hooks)
    };
}

fn encode_hooks(hooks: Hooks) -> ResourceHooksBinding {
    let [before_create, after_create, before_update, after_update, before_delete, after_delete, on_error] =
        hooks.0;
    ResourceHooksBinding {
        before_create,
        after_create,
        before_update,
        after_update,
        before_delete,
        after_delete,
        on_error,
    }
}

fn encode_alias(alias: &Alias, context: &impl Context) -> proto::Alias {
    use alias::spec::Parent;
    let alias = match alias.clone() {
        Alias::Urn(urn) => alias::Alias::Urn(urn),
        Alias::Spec { name, type_token, stack, project, parent } => {
            let parent = Some(match parent {
                AliasParent::Same if context.dialect().aliases_name_parent => {
                    Parent::ParentUrn(context.parent())
                }
                AliasParent::Same => Parent::ParentUrn(String::new()),
                AliasParent::None => Parent::NoParent(true),
                AliasParent::Urn(urn) => Parent::ParentUrn(urn),
                AliasParent::Resource(id) => Parent::ParentUrn(context.urn(id)),
            });
            alias::Alias::Spec(alias::Spec { name, r#type: type_token, stack, project, parent })
        }
    };
    proto::Alias { alias: Some(alias) }
}

/// A field as a plain value, or nothing if it is unset.
trait Describe {
    fn describe(&self) -> Option<Value>;
}

fn described<'a>(fields: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> Option<Value> {
    let fields: BTreeMap<_, _> =
        fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
    (!fields.is_empty()).then_some(Value::Map(fields))
}

impl Describe for String {
    fn describe(&self) -> Option<Value> {
        (!self.is_empty()).then(|| self.as_str().into())
    }
}

impl Describe for bool {
    fn describe(&self) -> Option<Value> {
        Some(Value::Bool(*self))
    }
}

impl Describe for Bytes {
    fn describe(&self) -> Option<Value> {
        super::decode_value(self).ok().filter(|value| *value != Value::Null)
    }
}

impl<T: Describe> Describe for Option<T> {
    fn describe(&self) -> Option<Value> {
        self.as_ref()?.describe()
    }
}

impl<T: Describe> Describe for Vec<T> {
    fn describe(&self) -> Option<Value> {
        (!self.is_empty()).then(|| Value::List(self.iter().filter_map(T::describe).collect()))
    }
}

impl Describe for BTreeMap<String, String> {
    fn describe(&self) -> Option<Value> {
        described(self.iter().map(|(key, value)| (key.as_str(), value.describe())))
    }
}

impl Describe for CustomTimeouts {
    fn describe(&self) -> Option<Value> {
        let Self { create, update, delete, read } = self;
        described(
            ["create", "update", "delete", "read"]
                .into_iter()
                .zip([create, update, delete, read].map(String::describe)),
        )
    }
}

impl Describe for ResourceHooksBinding {
    fn describe(&self) -> Option<Value> {
        let Self {
            before_create,
            after_create,
            before_update,
            after_update,
            before_delete,
            after_delete,
            on_error,
        } = self;
        let lists =
            [before_create, after_create, before_update, after_update, before_delete, after_delete, on_error];
        described(Hooks::EVENTS.into_iter().map(|(_, camel)| camel).zip(lists.map(Vec::describe)))
    }
}

impl Describe for proto::Alias {
    fn describe(&self) -> Option<Value> {
        let spec = match self.alias.as_ref()? {
            alias::Alias::Urn(urn) => return urn.describe(),
            alias::Alias::Spec(spec) => spec,
        };
        let parent = spec.parent.as_ref().and_then(|parent| match parent {
            alias::spec::Parent::ParentUrn(urn) => urn.describe(),
            alias::spec::Parent::NoParent(none) => none.then_some(Value::Null),
        });
        let parts = [
            ("name", &spec.name),
            ("type", &spec.r#type),
            ("stack", &spec.stack),
            ("project", &spec.project),
        ];
        described(parts.map(|(key, text)| (key, text.describe())).into_iter().chain([("parent", parent)]))
    }
}

/// Expands to its body only for an option that has both fields.
macro_rules! if_both {
    ([$request:ident] [$transform:ident] $to:ident <- request $from:ident) => {
        $to.$transform = $from.$request.clone()
    };
    ([$request:ident] [$transform:ident] $to:ident <- transform $from:ident) => {
        $to.$request = $from.$transform
    };
    ($($other:tt)*) => {};
}

macro_rules! conversions {
    ($(
        $(#[doc = $doc:literal])+
        #[option(name = $camel:literal, at = $at:literal, kind = $kind:ident, merge = $merge:ident,
                 scope = $scope:ident $(, needs = $needs:ident)? $(, request = $request:ident)?
                 $(, transform = $transform:ident)?)]
        pub $field:ident: $type:ty,
    )+) => {
        /// Writes the options into a request.
        pub(crate) fn fill_request(request: &mut RegisterResourceRequest, options: &ResourceOptions, context: &impl Context) {
            $($(request.$request = kinds::$kind::encode(&options.$field, context);)?)+
            set_order(request, options.delete_before_replace);
        }

        /// The options as a transform returns them.
        pub(crate) fn transform_options(options: &ResourceOptions, context: &impl Context) -> TransformResourceOptions {
            TransformResourceOptions {
                $($($transform: kinds::$kind::encode(&options.$field, context),)?)+
                plugin_checksums: BTreeMap::new(),
            }
        }

        /// A request's options, as the engine shows them to a transform.
        #[allow(clippy::clone_on_copy, reason = "one expression serves every field type")]
        pub fn options_of(request: &RegisterResourceRequest) -> TransformResourceOptions {
            let mut options = TransformResourceOptions::default();
            $(if_both!([$($request)?] [$($transform)?] options <- request request);)+
            options.delete_before_replace = (request.delete_before_replace_defined || request.delete_before_replace)
                .then_some(request.delete_before_replace);
            options
        }

        /// Replaces a request's options with those that a transform returned.
        pub fn set_options(request: &mut RegisterResourceRequest, options: TransformResourceOptions) {
            $(if_both!([$($request)?] [$($transform)?] request <- transform options);)+
            set_order(request, options.delete_before_replace);
        }

        /// The options that are set, as plain values: resources as URNs, providers as references, hooks as names.
        pub fn describe_options(options: &TransformResourceOptions) -> Vec<(&'static Spec, Value)> {
            let fields = [$($((Spec::find($camel), options.$transform.describe()),)?)+];
            fields.into_iter().filter_map(|(spec, value)| spec.zip(value)).collect()
        }
    };
}

option_table!(conversions);

/// The request spells its three states with two booleans.
fn set_order(request: &mut RegisterResourceRequest, delete_first: Option<bool>) {
    request.delete_before_replace = delete_first == Some(true);
    request.delete_before_replace_defined = delete_first.is_some();
}
