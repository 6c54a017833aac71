//! Reads each [`Kind`](super::Kind) of option from a program's value.

use std::collections::BTreeMap;

use super::types::{self, Alias, AliasParent, CallbackId, CustomTimeouts, DescendantOptions};
use crate::input::{Fields, Input, ResourceId};

/// A value that an option can't take.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Mismatch {
    #[error("expected {expected}, but got {found}")]
    Type { expected: &'static str, found: String },
    #[error(
        "got a secret, but options travel in the clear and are stored so; pass a plain value, \
         or unsecret this one if it may be shown"
    )]
    Secret,
}

type Parsed<T> = Result<T, Mismatch>;

pub(crate) trait Parse {
    type Option;
    fn parse(input: Input) -> Parsed<Self::Option>;
}

macro_rules! kinds {
    ($($kind:ident -> $type:ty = $parse:expr;)+) => {$(
        pub(crate) struct $kind;

        impl Parse for $kind {
            type Option = $type;
            fn parse(input: Input) -> Parsed<$type> {
                $parse(input)
            }
        }
    )+};
}

kinds! {
    Paths -> Vec<String> = |input| list(input, |item| text(item, "a list of property paths"));
    Names -> Vec<String> = names;
    Flag -> Option<bool> = flag;
    Text -> Option<String> = |input| text(input, "a string").map(|text| text.filter(|text| !text.is_empty()));
    TextMap -> BTreeMap<String, String> = |input| map(input, "a map of strings", text);
    Resource -> Option<ResourceId> = |input| resource(input, "a resource");
    Resources -> Vec<ResourceId> = |input| gather(input, false);
    Dependencies -> Vec<ResourceId> = |input| gather(input, true);
    Provider -> Option<ResourceId> = |input| resource(input, "a provider resource");
    Providers -> BTreeMap<String, ResourceId> = |input| map(input, "provider resources", resource);
    Aliases -> Vec<Alias> = |input| list(input, alias);
    Timeouts -> Option<CustomTimeouts> = timeouts;
    Value -> Option<Input> = |input| Ok(Some(input));
    Id -> Option<Input> = id;
    Transformations -> Vec<CallbackId> = |_| Ok(Vec::new());
    Transforms -> Vec<CallbackId> = |input| list(input, callback);
    Migrations -> Vec<CallbackId> = |input| list(input, callback);
    Hooks -> Option<types::Hooks> = hooks;
    Descendants -> Vec<DescendantOptions> = |input| list(input, descendant);
}

fn mismatch<T>(expected: &'static str, found: &Input) -> Parsed<T> {
    match found {
        Input::Output(output) if output.secret => Err(Mismatch::Secret),
        _ => Err(Mismatch::Type { expected, found: found.type_name().to_owned() }),
    }
}

fn wrong_key<T>(expected: &'static str, key: &str) -> Parsed<T> {
    Err(Mismatch::Type { expected, found: format!("`{key}`") })
}

/// Unwraps outputs that aren't secret. A secret stays wrapped and is refused, since options are stored unencrypted.
fn plain(input: Input) -> Input {
    match input {
        Input::Output(output) if !output.secret => plain(output.value.unwrap_or(Input::Unknown)),
        Input::Null => Input::Absent,
        other => other,
    }
}

fn list<T>(input: Input, item: impl Fn(Input) -> Parsed<Option<T>>) -> Parsed<Vec<T>> {
    match plain(input) {
        Input::List(items) => items.into_iter().filter_map(|input| item(input).transpose()).collect(),
        single => Ok(Vec::from_iter(item(single)?)),
    }
}

fn fields(input: Input, expected: &'static str) -> Parsed<Fields> {
    match plain(input) {
        Input::Map(fields) => Ok(fields),
        other => mismatch(expected, &other),
    }
}

fn map<T>(
    input: Input,
    expected: &'static str,
    item: fn(Input, &'static str) -> Parsed<Option<T>>,
) -> Parsed<BTreeMap<String, T>> {
    let entry = |(key, input)| item(input, expected).map(|value| value.map(|value| (key, value))).transpose();
    fields(input, expected)?.into_iter().filter_map(entry).collect()
}

fn text(input: Input, expected: &'static str) -> Parsed<Option<String>> {
    match plain(input) {
        Input::String(text) => Ok(Some(text)),
        Input::Absent => Ok(None),
        other => mismatch(expected, &other),
    }
}

fn names(input: Input) -> Parsed<Vec<String>> {
    list(input, |item| text(item, "a list of names"))
}

fn flag(input: Input) -> Parsed<Option<bool>> {
    match plain(input) {
        Input::Bool(flag) => Ok(Some(flag)),
        Input::Absent => Ok(None),
        other => mismatch("a boolean", &other),
    }
}

fn resource(input: Input, expected: &'static str) -> Parsed<Option<ResourceId>> {
    match plain(input) {
        Input::Resource(id) => Ok(Some(id)),
        Input::Absent => Ok(None),
        other => mismatch(expected, &other),
    }
}

/// Collects the resources in nested lists and outputs. With `with_sources`, also those that the outputs depend on.
fn gather(input: Input, with_sources: bool) -> Parsed<Vec<ResourceId>> {
    let (mut found, mut pending) = (Vec::new(), vec![input]);
    while let Some(input) = pending.pop() {
        match input {
            Input::Resource(id) => found.push(id),
            Input::List(items) => pending.extend(items.into_iter().rev()),
            Input::Output(output) => {
                found.extend(output.dependencies.into_iter().filter(|_| with_sources));
                pending.extend(output.value);
            }
            // Programs write `condition && resource`.
            Input::Absent | Input::Null | Input::Unknown | Input::Bool(false) => {}
            other => return mismatch("a resource or a list of resources", &other),
        }
    }
    Ok(found)
}

fn id(input: Input) -> Parsed<Option<Input>> {
    match plain(input) {
        id @ (Input::String(_) | Input::Unknown) => Ok(Some(id)),
        Input::Absent => Ok(Some(Input::from(""))),
        other => mismatch("a string", &other),
    }
}

fn callback(input: Input) -> Parsed<Option<CallbackId>> {
    match input {
        Input::Number(number) => Ok(Some(CallbackId(number as u32))),
        other => mismatch("a list of functions", &other),
    }
}

fn alias(input: Input) -> Parsed<Option<Alias>> {
    const EXPECTED: &str = "URNs, or aliases with a name, type, stack, project or parent";
    let entries = match plain(input) {
        Input::String(urn) => return Ok(Some(Alias::Urn(urn))),
        Input::Absent | Input::Unknown => return Ok(None),
        other => fields(other, EXPECTED)?,
    };
    let [mut name, mut type_token, mut stack, mut project] = <[String; 4]>::default();
    let mut parent = AliasParent::Same;
    for (key, value) in entries {
        let part = match (key.as_str(), plain(value)) {
            ("parent", value) => {
                parent = match value {
                    Input::Absent => AliasParent::None,
                    Input::Unknown => AliasParent::Urn(String::new()),
                    Input::String(urn) => AliasParent::Urn(urn),
                    Input::Resource(id) => AliasParent::Resource(id),
                    other => return mismatch("a resource or a URN as an alias's parent", &other),
                };
                continue;
            }
            (_, Input::Unknown | Input::Absent) => continue,
            ("name", value) => (&mut name, value),
            ("type" | "type_", value) => (&mut type_token, value),
            ("stack", value) => (&mut stack, value),
            ("project", value) => (&mut project, value),
            (key, _) => return wrong_key(EXPECTED, key),
        };
        *part.0 = text(part.1, EXPECTED)?.unwrap_or_default();
    }
    Ok(Some(Alias::Spec { name, type_token, stack, project, parent }))
}

fn timeouts(input: Input) -> Parsed<Option<CustomTimeouts>> {
    let mut given = map(input, "durations such as \"10m\" for create, update, delete or read", text)?;
    let mut take = |operation| given.remove(operation).unwrap_or_default();
    Ok(Some(CustomTimeouts {
        create: take("create"),
        update: take("update"),
        delete: take("delete"),
        read: take("read"),
    }))
}

fn hooks(input: Input) -> Parsed<Option<types::Hooks>> {
    const EXPECTED: &str = "hooks for before or after a create, update or delete, or on an error";
    let mut hooks = None::<types::Hooks>;
    for (key, value) in fields(input, EXPECTED)? {
        match types::Hooks::EVENTS.iter().position(|(snake, camel)| key == *snake || key == *camel) {
            Some(event) => hooks.get_or_insert_default().0[event] = names(value)?,
            None => return wrong_key(EXPECTED, &key),
        }
    }
    Ok(hooks)
}

fn descendant(input: Input) -> Parsed<Option<DescendantOptions>> {
    const EXPECTED: &str = "a type with any of ignoreChanges, replaceOnChanges, deleteBeforeReplace, ignoreAllExcept, \
                            protect and retainOnDelete";
    let mut options = DescendantOptions::default();
    for (key, value) in fields(input, EXPECTED)? {
        match key.as_str() {
            "type" | "type_" => options.type_pattern = text(value, "a type token")?.unwrap_or_default(),
            "ignore_changes" | "ignoreChanges" => options.ignore_changes = Paths::parse(value)?,
            "replace_on_changes" | "replaceOnChanges" => options.replace_on_changes = Paths::parse(value)?,
            "ignore_all_except" | "ignoreAllExcept" => options.ignore_all_except = Paths::parse(value)?,
            "delete_before_replace" | "deleteBeforeReplace" => options.delete_before_replace = flag(value)?,
            "protect" => options.protect = flag(value)?,
            "retain_on_delete" | "retainOnDelete" => options.retain_on_delete = flag(value)?,
            key => return wrong_key(EXPECTED, key),
        }
    }
    if options.type_pattern.is_empty() {
        return Err(Mismatch::Type { expected: EXPECTED, found: "no type".to_owned() });
    }
    Ok(Some(options))
}
