//! Where the official SDKs disagree. Following each is what keeps an existing stack free of diffs.

/// The official SDK whose behaviour a run follows. Each flag is true where that SDK does what the flag says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// The language in which messages offer code.
    pub language: Language,
    /// Options are spelled `ignore_changes` rather than `ignoreChanges`, in messages too.
    pub snake_case: bool,
    /// An unknown option name is ignored, so `ferrule:checks` may lower that error.
    pub tolerates_unknown_options: bool,
    /// Null means "no value": it is left out of top-level inputs and of maps that come back, and a null output is
    /// unknown in a preview.
    pub null_is_absent: bool,
    /// Inputs named `id` and `urn` are left out.
    pub drops_id_and_urn: bool,
    /// A custom resource's `provider` is sent even if it is of another package, and wins over `providers`.
    pub provider_always_wins: bool,
    /// A component sends the providers that it inherited, beside its own.
    pub sends_inherited_providers: bool,
    /// A component's `import` is sent.
    pub components_import: bool,
    /// An alias without a parent is sent with the current parent, and every request sets `aliasSpecs`.
    pub aliases_name_parent: bool,
    /// `replaceWith` adds a dependency.
    pub replace_with_depends: bool,
    /// A `replacementTrigger` that is unknown, or is sent in a preview, is sent as an output value.
    pub trigger_as_output: bool,
    /// A component in `dependsOn` expands to the children that it has when the program first yields. Otherwise it
    /// expands to those that it has once the inputs are resolved.
    pub expands_depends_on_early: bool,
    /// An empty `customTimeouts` message is always sent. Otherwise an empty `hooks` message is.
    pub always_sends_timeouts: bool,
    /// In a preview, a read's id is known only if the engine confirms it.
    pub read_id_needs_engine: bool,
    /// `false`, `0` and `""` leave an option unset, unless it takes such a value. Otherwise an integer can be a flag.
    pub falsy_is_unset: bool,
    /// Merging joins any two options of which one is a list, and an explicit "no value" overrides any other.
    pub merges_by_value: bool,
    /// `True` and `False` are booleans in the configuration too.
    pub capitalizes_booleans: bool,
    /// `createUrn` leaves out the type of the root stack, as the engine does.
    pub urns_skip_the_root: bool,
    /// In a preview, an exported resource is marked as one.
    pub marks_exported_resources: bool,
    /// An invoke is not sent while a resource in its arguments has no id.
    pub invokes_need_ids: bool,
}

impl Dialect {
    /// The official Python SDK.
    pub const PYTHON: Self = Self {
        language: Language::Python,
        snake_case: true,
        tolerates_unknown_options: false,
        null_is_absent: true,
        drops_id_and_urn: false,
        provider_always_wins: false,
        sends_inherited_providers: true,
        components_import: true,
        aliases_name_parent: false,
        replace_with_depends: false,
        trigger_as_output: false,
        expands_depends_on_early: true,
        always_sends_timeouts: false,
        read_id_needs_engine: true,
        falsy_is_unset: false,
        merges_by_value: false,
        capitalizes_booleans: true,
        urns_skip_the_root: false,
        marks_exported_resources: true,
        invokes_need_ids: false,
    };

    /// The official Node SDK.
    pub const NODE: Self = Self {
        language: Language::TypeScript,
        snake_case: false,
        tolerates_unknown_options: true,
        null_is_absent: false,
        drops_id_and_urn: true,
        provider_always_wins: true,
        sends_inherited_providers: false,
        components_import: false,
        aliases_name_parent: true,
        replace_with_depends: true,
        trigger_as_output: true,
        expands_depends_on_early: false,
        always_sends_timeouts: true,
        read_id_needs_engine: true,
        falsy_is_unset: true,
        merges_by_value: true,
        capitalizes_booleans: false,
        urns_skip_the_root: true,
        marks_exported_resources: false,
        invokes_need_ids: true,
    };

    /// For a language with no official SDK to follow.
    pub const NEUTRAL: Self = Self {
        language: Language::Other,
        snake_case: false,
        read_id_needs_engine: false,
        urns_skip_the_root: true,
        ..Self::PYTHON
    };
}

/// The language of a program, for messages that offer code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    /// Python.
    Python,
    /// TypeScript or JavaScript.
    TypeScript,
    /// Another one, or one that isn't known.
    #[default]
    Other,
}

impl Language {
    /// The language of a source file, whose name may be followed by `#` and a line.
    pub fn of_file(file: &str) -> Self {
        match file.rsplit('.').next().and_then(|it| it.split('#').next()) {
            Some("py") => Self::Python,
            Some("ts" | "mts" | "cts" | "tsx" | "js" | "mjs" | "cjs") => Self::TypeScript,
            _ => Self::Other,
        }
    }
}
