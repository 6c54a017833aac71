//! The table of `ferrule:` configuration keys. `cargo xtask gen` writes the manual's page from it.

/// One key in the `ferrule` namespace of a stack's configuration. Its texts are Markdown, for the manual.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The key, without the namespace.
    pub name: &'static str,
    /// The values that it takes.
    pub accepts: &'static str,
    /// What holds when it isn't set.
    pub default: &'static str,
    /// What it does.
    pub doc: &'static str,
    /// A value, as JSON.
    pub example: &'static str,
}

/// Every setting. Any other key in the namespace is an error.
pub const SETTINGS: [Setting; 5] = [
    Setting {
        name: "checks",
        accepts: "a map from a [diagnostic code](diagnostics.md) to `allow`, `warn` or `error`",
        default: "each code has its own level",
        doc: "Changes the [level](warnings.md#levels) of a check.",
        example: r#"{"unknown-path": "error", "lossy-value": "allow"}"#,
    },
    Setting {
        name: "keep",
        accepts: "a list of [selectors](gate.md#selectors)",
        default: "nothing is kept",
        doc: "Stops any deployment that would replace or delete a selected resource. See [Protect data](keeping.md).",
        example: r#"["@stateful", "aws:ec2:Vpc"]"#,
    },
    Setting {
        name: "readState",
        accepts: "`true` or `false`",
        default: "`false`",
        doc: "Lets paths take values from the state. Paths such as `containers[name=app].image` need it. See \
              [Share a resource](sharing.md).",
        example: "true",
    },
    Setting {
        name: "strict",
        accepts: "`true` or `false`",
        default: "`false`",
        doc: "Turns each check at the level `warn` into an error. Notices stay warnings.",
        example: "true",
    },
    Setting {
        name: "waitLimit",
        accepts: "a number of seconds, or `0` for no limit",
        default: "1,800 under the Pulumi CLI, and 60 in offline plans and tests",
        doc: "How long a run may [wait](limits.md#waiting) with no request in flight and no progress before it fails.",
        example: "7200",
    },
];
