//! The list of diagnostic codes, and a page for each.

use ferrule_core::Code;
use ferrule_core::diagnostic::Level;
use ferrule_core::dialect::Dialect;
use ferrule_core::options::spelled;

use super::{first_sentence, tabs};

pub fn pages() -> Vec<(String, String)> {
    let each = Code::ALL.iter().map(|&code| (format!("diagnostics/{code}"), page(code)));
    Vec::from_iter(each.chain([("diagnostics".to_owned(), list())]))
}

fn list() -> String {
    let rows = |belongs: fn(&&Code) -> bool| {
        String::from_iter(Code::ALL.iter().filter(belongs).map(|code| {
            let level = if code.is_configurable() {
                format!(" {} |", code.default_level().name())
            } else {
                String::new()
            };
            format!("| [`{code}`](diagnostics/{code}.md) |{level} {} |\n", first_sentence(code.cause()))
        }))
    };
    format!(
        "# Diagnostic codes

Each of Ferrule's warnings and errors ends with its code in brackets, such as `[unknown-path]`. Each code has a page with
its cause and fix.

## Checks

These have a level, which [`ferrule:checks` and `ferrule:strict`](warnings.md#levels) can change.

| Code | Level | Cause |
|---|---|---|
{}
## Errors

A run can't go on after one of these, so its level is fixed.

| Code | Cause |
|---|---|
{}
## Warnings of the command

Only the `ferrule` command and the test stack give these, and `ferrule:checks` doesn't apply to them.

| Code | Cause |
|---|---|
{}",
        rows(|code| code.is_configurable()),
        rows(|code| !code.is_configurable() && code.default_level() == Level::Error),
        rows(|code| !code.is_configurable() && code.default_level() != Level::Error),
    )
}

fn page(code: Code) -> String {
    let text = format!("**Cause.** {}\n\n**Fix.** {}\n", code.cause(), code.fix());
    let python = in_python(&text);
    let text = if python == text { text } else { tabs(&python, &text) };
    let see = see_also(code).map(|link| format!("\nSee {link}.\n")).unwrap_or_default();
    let level = match (code.is_configurable(), code.default_level()) {
        (false, Level::Error) => "This is always an error.\n".to_owned(),
        (false, _) => "This is always a warning.\n".to_owned(),
        (true, level) => {
            let (what, other) = match level {
                Level::Error => ("an error, and stops the run", "warn"),
                Level::Warn => ("a warning, and an error under `ferrule:strict`", "error"),
                Level::Notice | Level::Allow => ("a warning, also under `ferrule:strict`", "allow"),
            };
            format!(
                "By default this is {what}. To [change that](../warnings.md#levels):\n\n\
                 ```sh\npulumi config set --path ferrule:checks.{code} {other}\n```\n"
            )
        }
    };
    format!("# `{code}`\n\n{text}{see}\n## Level\n\n{level}")
}

/// The text with the options and methods in its code spans spelled as in Python.
fn in_python(text: &str) -> String {
    let parts = text.split('`').enumerate().map(|(at, part)| match part {
        _ if at % 2 == 0 => part,
        "getSecret" => "get_secret",
        "requireSecret" => "require_secret",
        _ => spelled(part, &Dialect::PYTHON),
    });
    Vec::from_iter(parts).join("`")
}

fn see_also(code: Code) -> Option<&'static str> {
    use Code::*;
    Some(match code {
        SameObject | SharedObject | StateUnavailable => "[One object under two names](../same-object.md)",
        InvalidMove => "[Rename and move](../refactoring.md#when-a-move-cant-work)",
        KeptBySetting | KeptResource => "[Protect data](../keeping.md)",
        GateClosed | UnmatchedArgument => "[The gate](../gate.md)",
        UnknownPath | MalformedPath | UnmatchedRule => {
            "[paths](../paths.md) and [their checks](../warnings.md#paths)"
        }
        EmptyReplacePath | ConflictingPaths | NestedReplacePath => {
            "[Choose the order of a replacement](../replacing.md)"
        }
        ShiftedIndex | PathNeedsState | UnresolvedPath => {
            "[paths](../paths.md) and [Share a resource](../sharing.md)"
        }
        OptionOnComponent => "[rules for components](../lifecycle.md#components)",
        KubernetesNameCollision | KubernetesAnnotationSize => "[Kubernetes recipes](../kubernetes.md)",
        SecretInPlainText | SecretReadAsPlain => "[the checks of secrets](../warnings.md#secrets)",
        LossyValue | OutputAsText => "[lossy values](../warnings.md#lossy-values)",
        UnfinishedWork | StillWaiting | WaitLimit | Deadlock => "[waiting](../limits.md#waiting)",
        EarlyExit => "[No false success](../limits.md#no-false-success)",
        NotOnFerrule | FerruleOnly | UnknownSwitchValue => "[Switch a project](../switching.md)",
        InvalidSetting => "[Settings](../settings.md)",
        InvalidArgument => "[The `ferrule` command](../command.md)",
        MissingMock => "[mocks](../plan.md#mocks)",
        IncompletePlan => "[Uncertain steps](../uncertainty.md)",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn python_gets_its_own_spelling_inside_code_spans_only() {
        let text = in_python("Set `deleteBeforeReplace`, not dependsOn, and call `getSecret`.");
        assert_eq!(text, "Set `delete_before_replace`, not dependsOn, and call `get_secret`.");
    }
}
