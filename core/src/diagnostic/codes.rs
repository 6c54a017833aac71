//! The table of diagnostics. `cargo xtask gen` writes the manual's page from it.

use std::fmt::{self, Display};

use crate::spelling::normalized;

/// What happens when a diagnostic applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Nothing.
    Allow,
    /// A warning that `ferrule:strict` leaves as it is, since a correct program can cause it.
    Notice,
    /// A warning.
    Warn,
    /// The run fails, and the resource isn't registered.
    Error,
}

impl Level {
    /// Its name in `ferrule:checks` and in the manual.
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Notice => "notice",
            Self::Warn => "warn",
            Self::Error => "error",
        }
    }
}

impl Code {
    /// Finds a code by its name, in any letter case and with `_` or nothing for `-`.
    pub fn find(name: &str) -> Option<Self> {
        let name = normalized(name);
        Self::ALL.iter().copied().find(|code| normalized(code.name()) == name)
    }

    /// As [`label`](Self::label), unless a line of the message ends with a code already.
    pub fn label_once(self, message: &str) -> String {
        let code_of = |line: &str| Self::find(line.trim_end().strip_suffix(']')?.rsplit_once(" [")?.1);
        if message.lines().any(|line| code_of(line).is_some()) {
            message.to_owned()
        } else {
            self.label(message.trim_end())
        }
    }

    /// A message as it is printed, with this code after it. Other people's messages are passed on as they are.
    pub fn label(self, message: impl Display) -> String {
        match self {
            Self::EngineError | Self::AlreadyReported | Self::ProgramError => message.to_string(),
            _ => format!("{message} [{self}]"),
        }
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

macro_rules! codes {
    ($($(#[doc = $cause:literal])+ $code:ident($name:literal, $level:ident $(, $fixed:ident)?) => $fix:literal;)+) => {
        /// The stable name of one kind of warning or error.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {$(
            $(#[doc = $cause])+
            $code,
        )+}

        impl Code {
            /// Every code, in the manual's order.
            pub const ALL: &[Self] = &[$(Self::$code),+];

            /// The name that is printed, and written in `ferrule:checks`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$code => $name,)+ }
            }

            /// Its level, unless the configuration changes it.
            pub fn default_level(self) -> Level {
                match self { $(Self::$code => Level::$level,)+ }
            }

            /// Whether `ferrule:checks` can change its level. It can't where the run has no way to go on.
            pub fn is_configurable(self) -> bool {
                match self { $(Self::$code => stringify!($($fixed)?).is_empty(),)+ }
            }

            /// What causes it.
            pub fn cause(self) -> &'static str {
                match self { $(Self::$code => concat!($($cause),+).trim_start(),)+ }
            }

            /// What to do about it.
            pub fn fix(self) -> &'static str {
                match self { $(Self::$code => $fix,)+ }
            }
        }
    };
}

codes! {
    /// Two resources stand for one cloud object, and deleting or replacing one of them would delete the object that the
    /// other still needs. A rename or a shifted index causes it, for types such as a policy attachment or a named queue.
    SameObject("same-object", Error) =>
        "Follow the message. An alias helps only before the new resource is created; afterwards it deletes the object.";

    /// An ignored path goes into a list by position, as `containers[0].image` does, and the items have moved. The engine
    /// would give one item the old value of another.
    ShiftedIndex("shifted-index", Error) => "Use the path that the message offers, which names the item.";

    /// A resource option or a part of an alias has a name that doesn't exist, such as `protec`. The option would be
    /// dropped, and with it the protection or the alias.
    UnknownOption("unknown-option", Error) => "Use the name that the message offers, or remove the key.";

    /// `replaceOnChanges` holds an empty path. The engine takes it to match everything, so any edit would replace the
    /// resource.
    EmptyReplacePath("empty-replace-path", Error) => "Remove it, or write `*` if every edit should replace the resource.";

    /// A Kubernetes object has a fixed `metadata.name` and an option that forces a replacement. The new object would be
    /// created first under the same name, and deleting the old one would then delete it.
    KubernetesNameCollision("kubernetes-name-collision", Error) => "Set `deleteBeforeReplace`, or leave the name out.";

    /// The resource is created inside a hook. A hook runs only in some updates, so the next update would delete it.
    ResourceInHook("resource-in-hook", Error) => "Create it in the program itself, and order it with `dependsOn`.";

    /// A task, timer or thread is still running at `ferrule:waitLimit`. If the run ended now, the engine would delete
    /// any resource that it was still to create.
    UnfinishedWork("unfinished-work", Error) =>
        "Await it or stop it. If it never creates a resource, set this code to `warn` or `allow`, and the run ends \
         without waiting.";

    /// A secret configuration value was read as plain text and is now in an input, an export or a name, where the state
    /// would store it unencrypted. Only values of 12 characters or more are recognized.
    SecretInPlainText("secret-in-plain-text", Error) =>
        "Read it with `requireSecret` or `getSecret`. If it may be shown, pass it through `unsecret`.";

    /// `additionalSecretOutputs` names something that the resource's class doesn't declare as an output. The output that
    /// was meant would be stored unencrypted.
    UnknownSecretOutput("unknown-secret-output", Error) => "Use the name that the message offers.";

    /// A path in `ignoreChanges`, `replaceOnChanges` or `hideDiffs` matches nothing: the resource's types rule it out, or
    /// it nearly matches an input that is set.
    UnknownPath("unknown-path", Warn) => "Use the path that the message offers.";

    /// A path isn't written in the engine's syntax, such as `tags['team']` or `tags.`.
    MalformedPath("malformed-path", Warn) => "Use the path that the message offers.";

    /// A path in `replaceOnChanges` is also ignored. Ignoring wins, so the path never causes a replacement.
    ConflictingPaths("conflicting-paths", Warn) => "Remove it from one of the two options.";

    /// A nested `replaceOnChanges` path leads to a value from a resource with `deleteBeforeReplace`. When the engine
    /// chooses which dependents to delete first, it ignores nested paths. So it deletes that resource while this one
    /// still uses it.
    NestedReplacePath("nested-replace-path", Warn) => "Name the whole input in `replaceOnChanges`.";

    /// A lifecycle option or a transformation is set on a component, and reaches none of its children.
    OptionOnComponent("option-on-component", Warn) => "Set it on the children, or use `descendants` or `transforms`.";

    /// An option has no effect as it is given, such as an empty `ignoreAllExcept`, or a `parent` set by a transform.
    IneffectiveOption("ineffective-option", Warn) => "Follow the message, or remove the option.";

    /// The `provider` option isn't a provider of the resource's package.
    WrongProvider("wrong-provider", Warn) => "Pass a provider of the right package, or use `providers` on the parent.";

    /// The dynamic provider has neither `update` nor `diff`. When an input changes, the resource loses its outputs, and
    /// whatever uses them is updated to nothing.
    DynamicProviderWithoutUpdate("dynamic-provider-without-update", Warn) =>
        "Add `update`, or a `diff` that asks for a replacement.";

    /// A secret configuration value is read as plain text, so Pulumi no longer tracks it as a secret.
    SecretReadAsPlain("secret-read-as-plain", Warn) => "Read it with `requireSecret` or `getSecret`.";

    /// An ignored value is now marked as secret. The engine copies the old value back, so it stays unencrypted in the
    /// state. Plans and previews report this.
    IgnoredSecret("ignored-secret", Warn) => "Deploy once without ignoring the path, and then ignore it again.";

    /// A value can't be sent intact: an integer past 2^53, a `BigInt`, `Date`, `Map`, `Set`, `Buffer` or `Symbol`, or text
    /// with a lone surrogate. Ferrule sends what the official SDK sends, so that no diff appears.
    LossyValue("lossy-value", Warn) => "Convert it as the message says.";

    /// An `Output` was turned into text, so a value, key or name holds a placeholder instead of its value.
    OutputAsText("output-as-text", Warn) => "Build the text inside `apply`.";

    /// A Kubernetes object's annotations take more than the 262,144 bytes that the API server accepts. Client-side apply
    /// copies the whole object into one.
    KubernetesAnnotationSize("kubernetes-annotation-size", Warn) =>
        "Move large values into a ConfigMap, or set the provider's `enableServerSideApply`.";

    /// The program uses a form that Ferrule accepts and the official SDK doesn't, so it would fail under `FERRULE=off`.
    FerruleOnly("ferrule-only", Warn) => "Use the form that the message offers.";

    /// A Node project has both `index.js` and `index.ts`. `index.js` runs, and may be an old build.
    AmbiguousEntryPoint("ambiguous-entry-point", Warn) => "Set `main` in Pulumi.yaml, or remove one of the files.";

    /// A Node program exports `undefined`, so the stack has no output of that name.
    UndefinedExport("undefined-export", Notice) => "Export `null` to keep the output.";

    /// The type of a `lifecycle` or `descendants` rule matched no resource. Or a path from such a rule, or from a
    /// transform on the stack or a parent, matched no resource's inputs.
    UnmatchedRule("unmatched-rule", Notice) => "Use the type or path that the message offers.";

    /// A stack transformation or transform is registered after a resource was created, and doesn't apply to it.
    LateTransformation("late-transformation", Notice) => "Register it before the first resource.";

    /// Two resources that both stay stand for one cloud object. Or a deleted resource may share its object with another:
    /// they have the same id, or the same name under providers that Ferrule can't compare.
    SharedObject("shared-object", Notice) => "If they are one object, remove one of them with `pulumi state delete`.";

    /// The engine refuses to replace or delete a resource because `ferrule:keep` has protected it.
    KeptBySetting("kept-by-setting", Notice) =>
        "Undo the change, or approve it with `ferrule up --allow-replace` or `--allow-delete`.";

    /// `pulumi stack export` has failed, so the checks that need the state are skipped. Under `ferrule:keep` and
    /// `ferrule up` it is always an error.
    StateUnavailable("state-unavailable", Notice) =>
        "Put `pulumi` on the program's PATH, and see that `pulumi stack export` works in the project's folder.";

    /// The run has made no progress for three seconds, and goes on waiting.
    StillWaiting("still-waiting", Notice) => "Nothing, if what the message names is only slow.";

    /// The variable `FERRULE` is neither `on` nor `off`, so Ferrule is on.
    UnknownSwitchValue("unknown-switch-value", Notice) => "Unset it, or set `FERRULE=off` for the official SDK.";

    /// A kept resource would be deleted in a way that `protect` doesn't stop: another id is read or imported under its
    /// name, its remote component no longer manages it, or it has been replaced and its old copy is pending deletion.
    KeptResource("kept-resource", Error, fixed) => "Undo the change, or approve it as the message says.";

    /// A path chooses an item by a field or keys by a pattern, or goes into JSON. Ferrule resolves it against the engine's
    /// view of the prior state, and can't have that.
    PathNeedsState("path-needs-state", Error, fixed) =>
        "Set `ferrule:readState` to `true`, or follow the message. A star that is part of a key is written `\\*`.";

    /// Such a path can't be followed: several items have the value that it chooses one by, or a string no longer holds
    /// JSON.
    UnresolvedPath("unresolved-path", Error, fixed) => "Choose the item by a field that is unique, or correct the JSON.";

    /// A move in `ferrule.moves.json` can't work in this stack: for example, the program still declares its old name,
    /// or the state has both names.
    InvalidMove("invalid-move", Error, fixed) => "Follow the message. `ferrule refactor` says which moves a stack has made.";

    /// An option has a value of the wrong type, or a secret.
    InvalidOption("invalid-option", Error, fixed) => "Pass what the message says that it expects.";

    /// A value can't be sent or read: its type isn't supported, it contains itself, or it is past a limit.
    InvalidValue("invalid-value", Error, fixed) => "Change the property that the message names.";

    /// An API is used in a way that it doesn't allow, such as creating a resource after a fork.
    InvalidUse("invalid-use", Error, fixed) => "Follow the message.";

    /// A `ferrule:` configuration key doesn't exist, or its value can't be read.
    InvalidSetting("invalid-setting", Error, fixed) => "Correct it, or remove it with `pulumi config rm`.";

    /// The program requires a configuration key that has no value.
    MissingConfig("missing-config", Error, fixed) => "Set it with `pulumi config set`.";

    /// A configuration value can't be read as the type that the program asks for.
    InvalidConfig("invalid-config", Error, fixed) => "Change it with `pulumi config set`.";

    /// The program can't be started: its entry point is missing, or a manifest or `tsconfig.json` can't be read.
    InvalidProject("invalid-project", Error, fixed) => "Correct the file that the message names.";

    /// The TypeScript compiler rejects the program.
    TypeError("type-error", Error, fixed) => "Correct what the compiler reports.";

    /// Code that needs Ferrule runs on the official SDK, or both SDKs are loaded in one process.
    NotOnFerrule("not-on-ferrule", Error, fixed) => "Follow the message, and check with `ferrule doctor`.";

    /// The engine, Ferrule or the language runtime lacks something that the program needs.
    Unsupported("unsupported", Error, fixed) => "Update what the message names, or set `FERRULE=off`.";

    /// The program can never finish: resources wait for each other, or for a value that nothing resolves.
    Deadlock("deadlock", Error, fixed) => "Remove one of the links that the message lists.";

    /// A resource or an `apply` has waited without progress for as long as `ferrule:waitLimit` allows.
    WaitLimit("wait-limit", Error, fixed) => "Raise `ferrule:waitLimit` if what it waits for is only slow.";

    /// The program exits or is interrupted before every resource is registered.
    EarlyExit("early-exit", Error, fixed) => "Let the program end by itself.";

    /// The connection to the engine is lost, or the engine is stopping.
    EngineUnavailable("engine-unavailable", Error, fixed) => "Look for the cause in the engine's own output.";

    /// An argument of the `ferrule` command is wrong.
    InvalidArgument("invalid-argument", Error, fixed) => "See `ferrule --help`.";

    /// A file that the `ferrule` command reads is missing or damaged, or the command can't write one.
    InvalidFile("invalid-file", Error, fixed) => "Correct the file that the message names.";

    /// A process that the `ferrule` command runs has failed: the program, the Pulumi CLI or git.
    ProcessFailed("process-failed", Error, fixed) => "Look for the cause in that process's output.";

    /// The plan would destroy or unprotect a kept resource, or has a step that `--deny` forbids.
    GateClosed("gate-closed", Error, fixed) =>
        "Change the program, or approve the step with `--allow-replace`, `--allow-delete` or `--allow`.";

    /// The program calls a function or reads a resource that has no mock, so its result is unknown offline.
    MissingMock("missing-mock", Notice, fixed) => "Add it to `--mocks`, or record it with `ferrule preview --record`.";

    /// A plan or preview can't cover something, such as encrypted configuration or a remote component's children.
    IncompletePlan("incomplete-plan", Notice, fixed) => "Follow the message, or run `ferrule preview` on the whole stack.";

    /// A selector in `--allow`, or a key in `--rules`, matches nothing.
    UnmatchedArgument("unmatched-argument", Notice, fixed) => "Correct it or remove it.";

    /// Ferrule has a bug.
    Internal("internal", Error, fixed) => "Report it, with the message.";

    /// The engine or a provider refused a request. The message is theirs, and is passed on without a code.
    EngineError("engine-error", Error, fixed) => "Follow the message.";

    /// The engine refused a request and has shown the cause itself, so Ferrule adds no message.
    AlreadyReported("already-reported", Error, fixed) => "Follow the engine's message.";

    /// The program raised an exception. The message is the program's, and is passed on without a code.
    ProgramError("program-error", Error, fixed) => "Correct the line that the traceback names.";
}
