//! The type of each kind of option, in each language.

use ferrule_core::options::Kind;

pub struct Types {
    pub python: &'static str,
    /// Provider packages declare the official types, and this must stay assignable to them.
    pub typescript: &'static str,
    /// Options that hold callbacks have no field in UniFFI's record.
    pub uniffi: Option<&'static str>,
}

pub fn of(kind: Kind) -> Types {
    let (resource, resources) = (Some("Option<Arc<Resource>>"), Some("Vec<Arc<Resource>>"));
    let (python, typescript, uniffi) = match kind {
        Kind::Paths | Kind::Names => ("list[str] | str", "string[]", Some("Vec<String>")),
        Kind::Flag => ("bool", "boolean", Some("Option<bool>")),
        Kind::Text => ("str", "string", Some("Option<String>")),
        Kind::TextMap => {
            ("Mapping[str, str]", "Record<string, string>", Some("Option<HashMap<String, String>>"))
        }
        Kind::Resource => ("Resource", "Resource", resource),
        Kind::Resources => ("list[Resource]", "Resource[]", resources),
        Kind::Dependencies => (
            "Input[Sequence[Input[Resource]] | Resource]",
            "Input<Input<Resource>[]> | Input<Resource>",
            resources,
        ),
        Kind::Provider => ("ProviderResource", "ProviderResource", resource),
        Kind::Providers => (
            "Mapping[str, ProviderResource] | Sequence[ProviderResource]",
            "Record<string, ProviderResource> | ProviderResource[]",
            resources,
        ),
        Kind::Aliases => ("Sequence[Input[str | Alias]]", "Input<string | Alias>[]", Some("Vec<Alias>")),
        Kind::Timeouts => ("CustomTimeouts", "CustomTimeouts", Some("Option<CustomTimeouts>")),
        Kind::Value => ("Input[Any]", "Input<unknown>", Some("Option<Value>")),
        Kind::Id => ("Input[str]", "Input<string>", Some("Option<String>")),
        Kind::Transformations => ("list[ResourceTransformation]", "ResourceTransformation[]", None),
        Kind::Transforms => ("list[ResourceTransform]", "ResourceTransform[]", None),
        Kind::Migrations => ("list[StateMigration]", "StateMigration[]", None),
        Kind::Hooks => ("ResourceHookBinding", "ResourceHookBinding", None),
        Kind::Descendants => {
            ("list[DescendantOptions]", "DescendantOptions[]", Some("Vec<DescendantOptions>"))
        }
    };
    Types { python, typescript, uniffi }
}
