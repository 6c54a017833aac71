//! The one definition of every resource option.
//!
//! The struct, its parsing and wire encoding, and (through `cargo xtask gen`) each language's signature
//! and documentation all come from this table. In the text, `{option_name}` stands for an option in the reader's
//! own spelling. The attribute's keys are:
//!
//! - `name`: the camel-case spelling. `at`: the place in Python's signature, which never changes.
//! - `kind`: what it accepts ([`Kind`](super::Kind)). `merge`: its [`Merge`](super::Merge) rule.
//! - `scope`: the resources that it is for. `needs`: the engine [`Feature`](crate::feature::Feature) without
//!   which it is an error.
//! - `request`, `transform`: its fields in `RegisterResourceRequest` and `TransformResourceOptions`.

/// The options that the official SDKs lack, in camel case.
pub const OWN: [&str; 2] = ["descendants", "ignoreAllExcept"];

/// Hands the table to another macro.
macro_rules! option_table {
    ($then:ident) => {
        $then! {
            /// Paths of input properties whose later edits cause neither an update nor a replacement. The value in
            /// the program is used when the resource is created; after that, the value in the state is kept.
            #[option(name = "ignoreChanges", at = 6, kind = Paths, merge = Append, scope = Any,
                     request = ignore_changes, transform = ignore_changes)]
            pub ignore_changes: Vec<String>,

            /// Paths of input properties whose edits replace the resource, where the provider would have updated it
            /// in place. `*` stands for any change. A path that is also in {ignore_changes} is ignored.
            #[option(name = "replaceOnChanges", at = 17, kind = Paths, merge = Append, scope = Any,
                     request = replace_on_changes, transform = replace_on_changes)]
            pub replace_on_changes: Vec<String>,

            /// The order of a replacement. True removes the old resource before making its successor, along with
            /// the dependents that would be replaced too. False makes the successor first, even where the provider
            /// would not. Unset lets the provider choose.
            #[option(name = "deleteBeforeReplace", at = 5, kind = Flag, merge = LastSet, scope = Custom,
                     transform = delete_before_replace)]
            pub delete_before_replace: Option<bool>,

            /// The only inputs whose later edits count: inputs, or fields of typed objects inside them. All their
            /// declared siblings, at each level, are added to {ignore_changes}. It needs the provider package's types.
            #[option(name = "ignoreAllExcept", at = 27, kind = Paths, merge = Append, scope = Custom)]
            pub ignore_all_except: Vec<String>,

            /// Lifecycle options for the resources under this one, at any depth, chosen by type. It reaches the
            /// children of remote components too, which {ignore_changes} and its kin on a component never do.
            #[option(name = "descendants", at = 26, kind = Descendants, merge = Append, scope = Any)]
            pub descendants: Vec<DescendantOptions>,

            /// The resource that this one belongs to, and takes its providers and {protect} from. The default is the
            /// stack itself. The parent's type is part of the URN, so moving a resource needs {aliases}.
            #[option(name = "parent", at = 0, kind = Resource, merge = LastSet, scope = Any)]
            pub parent: Option<ResourceId>,

            /// Resources that must be ready before this one, beyond those that its inputs come from. A component
            /// stands for all the resources under it.
            #[option(name = "dependsOn", at = 1, kind = Dependencies, merge = Append, scope = Any,
                     request = dependencies, transform = depends_on)]
            pub depends_on: Vec<ResourceId>,

            /// Makes any update that would delete or replace the resource fail. Unset takes the parent's setting.
            #[option(name = "protect", at = 2, kind = Flag, merge = LastSet, scope = Any,
                     request = protect, transform = protect)]
            pub protect: Option<bool>,

            /// Where the resource would be deleted, only drops it from the state and leaves it running.
            #[option(name = "retainOnDelete", at = 20, kind = Flag, merge = LastSet, scope = Any,
                     request = retain_on_delete, transform = retain_on_delete)]
            pub retain_on_delete: Option<bool>,

            /// A resource whose deletion takes this one along, so that the provider isn't asked to delete both.
            #[option(name = "deletedWith", at = 21, kind = Resource, merge = LastSet, scope = Any,
                     needs = DeletedWith, request = deleted_with, transform = deleted_with)]
            pub deleted_with: Option<ResourceId>,

            /// Resources whose replacement replaces this one too.
            #[option(name = "replaceWith", at = 22, kind = Resources, merge = Append, scope = Any,
                     needs = ReplaceWith, request = replace_with, transform = replace_with)]
            pub replace_with: Vec<ResourceId>,

            /// A value that is kept in the state. Whenever it differs from last time, the resource is replaced.
            #[option(name = "replacementTrigger", at = 18, kind = Value, merge = LastSet, scope = Any,
                     needs = ReplacementTrigger, request = replacement_trigger, transform = replacement_trigger)]
            pub replacement_trigger: Option<Input>,

            /// The provider that manages the resource. Without it, the one for the resource's package is taken from
            /// {providers}, then from the parent, and last the engine's default is used.
            #[option(name = "provider", at = 3, kind = Provider, merge = LastSet, scope = Any,
                     request = provider, transform = provider)]
            pub provider: Option<ResourceId>,

            /// Providers for the resources under this one, as a list or keyed by package.
            #[option(name = "providers", at = 4, kind = Providers, merge = ByPackage, scope = Component,
                     request = providers, transform = providers)]
            pub providers: BTreeMap<String, ResourceId>,

            /// Earlier names, types, parents or URNs of the resource, so that renaming or moving it doesn't
            /// replace it.
            #[option(name = "aliases", at = 8, kind = Aliases, merge = Append, scope = Any,
                     needs = AliasSpecs, request = aliases, transform = aliases)]
            pub aliases: Vec<Alias>,

            /// The id of something that exists already, to take over instead of creating it. The inputs must
            /// describe it as it is.
            #[option(name = "import", at = 11, kind = Text, merge = LastSet, scope = Custom,
                     request = import_id, transform = import)]
            pub import_: Option<String>,

            /// The id of something that exists already, to read without managing it.
            #[option(name = "id", at = 10, kind = Id, merge = LastSet, scope = Any)]
            pub id: Option<Input>,

            /// The URN of a resource that is registered already, to fetch instead of registering one.
            #[option(name = "urn", at = 16, kind = Text, merge = LastSet, scope = Any)]
            pub urn: Option<String>,

            /// How long the provider may take for each operation, written like `30s`, `10m` or `1h`.
            #[option(name = "customTimeouts", at = 12, kind = Timeouts, merge = LastSet, scope = Any,
                     request = custom_timeouts, transform = custom_timeouts)]
            pub custom_timeouts: Option<CustomTimeouts>,

            /// Names of outputs to encrypt in the state, beyond those that the provider marks as secret.
            #[option(name = "additionalSecretOutputs", at = 9, kind = Names, merge = Append, scope = Custom,
                     request = additional_secret_outputs, transform = additional_secret_outputs)]
            pub additional_secret_outputs: Vec<String>,

            // Engines don't announce this option. One that lacks hooks, which are older, lacks it for certain.
            /// Paths of properties whose changes the CLI shows without their details. They still take effect.
            #[option(name = "hideDiffs", at = 23, kind = Paths, merge = Append, scope = Any,
                     needs = ResourceHooks, request = hide_diffs, transform = hide_diff)]
            pub hide_diffs: Vec<String>,

            /// The version of the provider plugin to use. Provider packages set their own.
            #[option(name = "version", at = 7, kind = Text, merge = LastSet, scope = Any,
                     request = version, transform = version)]
            pub version: Option<String>,

            /// Where the engine downloads the provider plugin from. Provider packages set their own.
            #[option(name = "pluginDownloadURL", at = 19, kind = Text, merge = LastSet, scope = Any,
                     request = plugin_download_url, transform = plugin_download_url)]
            pub plugin_download_url: Option<String>,

            // Engines don't announce this option either; error hooks are the last feature before it.
            /// For a provider resource: environment variables to pass to its plugin under other names, from the name
            /// that is set to the name that the plugin reads.
            #[option(name = "envVarMappings", at = 24, kind = TextMap, merge = LastSet, scope = Any,
                     needs = ErrorHooks, request = env_var_mappings)]
            pub env_var_mappings: BTreeMap<String, String>,

            /// Functions that may edit the inputs and options of this resource and of those under it, while each is
            /// constructed. They don't see the children of remote components; {transforms} do.
            #[option(name = "transformations", at = 13, kind = Transformations, merge = Append, scope = Any)]
            pub transformations: Vec<CallbackId>,

            /// Functions that the engine calls to edit the inputs and options of this resource and of those under
            /// it, the children of remote components included.
            #[option(name = "transforms", at = 14, kind = Transforms, merge = Append, scope = Any,
                     needs = Transforms, request = transforms)]
            pub transforms: Vec<CallbackId>,

            /// Functions that the engine calls before and after it creates, updates or deletes the resource, and
            /// when one of those fails.
            #[option(name = "hooks", at = 15, kind = Hooks, merge = PerEvent, scope = Any,
                     needs = ResourceHooks, request = hooks, transform = hooks)]
            pub hooks: Option<Hooks>,

            /// Functions that may rewrite the stored state of this resource and of those under it, before the engine
            /// compares it with the program.
            #[option(name = "stateMigrations", at = 25, kind = Migrations, merge = Append, scope = Any,
                     needs = StateMigrations, request = state_migrations)]
            pub state_migrations: Vec<CallbackId>,
        }
    };
}

pub(crate) use option_table;
