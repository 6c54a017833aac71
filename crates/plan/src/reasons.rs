//! The reasons for a step that plans and previews share. A reason may name a path, in backquotes, but never a value.

use ferrule_core::Code;
use ferrule_core::diagnostic::Diagnostic;
use ferrule_core::urn::name_of;

use crate::diff::ChangeKind;
use crate::state::Link;

/// For a resource that is new.
pub const CREATED: &str = "created: it is not in the state";
/// For a resource that is imported.
pub const IMPORTED: &str = "imported: it has the `import` option, with an id that is not in the state";
/// For a resource with `initErrors` in the state.
pub const RETRIED: &str = "updated: it failed to initialize last time";
/// For a resource that the program dropped.
pub const UNDECLARED: &str = "deleted: the program no longer declares it";
/// For a resource that was pending deletion.
pub const LEFT_OVER: &str = "deleted: an earlier deployment replaced it";
/// For a deletion that doesn't reach the provider.
pub const RETAINED: &str = "retained: retainOnDelete leaves it in place, and only the state forgets it";
/// For a resource that the engine first keeps, and then deletes along with an old dependency.
pub const LOST: &str = "lost: the engine first keeps it, then deletes it because of a link in the old state, and nothing \
                        recreates it; remove the link in a deployment of its own";

/// For an external resource that becomes a managed one.
pub const NOW_MANAGED: &str = "replaced: it was only read before, and is managed now";
/// For a managed resource that becomes an external one.
pub const READ_INSTEAD: &str = "replaced: the program now reads another resource in its place";
/// For a resource that gets another `import` id.
pub const IMPORTED_INSTEAD: &str = "replaced: another resource is imported in its place";
/// For a changed `replacementTrigger`.
pub const TRIGGERED: &str = "replaced: its replacementTrigger changed";
/// For a resource that `pulumi state taint` marked.
pub const TAINTED: &str = "replaced: it is tainted";
/// For a resource with `initErrors` that `replaceOnChanges` matches.
pub const RETRY_WATCHED: &str = "replaced: it failed to initialize, which its replaceOnChanges matches";
/// For a resource that was pending replacement.
pub const ALREADY_DELETED: &str = "replaced: the old resource is already deleted";
/// For a component that becomes a custom resource, or the reverse.
pub const CHANGES_KIND: &str = "replaced: it changes between a component and a custom resource";

/// Says what happened at a path, such as "`size` changed".
pub fn change(place: &str, kind: ChangeKind) -> String {
    let happened = match kind {
        ChangeKind::Added => "was added",
        ChangeKind::Removed => "was removed",
        ChangeKind::NewUnknown { .. } => "gets a value that isn't known yet",
        ChangeKind::Changed | ChangeKind::OldUnknown | ChangeKind::Contents => "changed",
    };
    format!("{place} {happened}")
}

/// For a [`change`] that the provider makes in place.
pub fn updated(change: &str) -> String {
    format!("updated: {change}")
}

/// For a [`change`] that the provider can't make in place.
pub fn forced(change: &str) -> String {
    format!("replaced: {change} and the provider can't update it in place")
}

/// For a [`change`] that `replaceOnChanges` matches.
pub fn watched(change: &str) -> String {
    format!("replaced: {change} and is in replaceOnChanges")
}

/// For a resource whose `replaceWith` or `deletedWith` is replaced.
pub fn follows(leader: &str, option: &str) -> String {
    format!("replaced: `{}` in its {option} is replaced", name_of(leader))
}

/// For a resource that no longer has `protect` or `retainOnDelete`.
pub(crate) fn loses(option: &str) -> String {
    format!("unprotected: it loses `{option}`")
}

/// For a resource that an alias matches with the URN `old`.
pub fn renamed(old: &str) -> String {
    format!("renamed: an alias matches {old}")
}

/// For an ignored path of a resource that is replaced.
pub fn replacement_takes(place: &str) -> String {
    format!("not ignored: the replacement takes the program's {place}")
}

/// Says how a resource is linked to `source`.
pub(crate) fn describe_link(link: &Link, source: &str) -> String {
    let source = name_of(source);
    match link {
        Link::Provider => format!("its provider is `{source}`"),
        Link::Option(option) => format!("its {option} names `{source}`"),
        Link::Input(key) => format!("its input `{key}` comes from `{source}`"),
    }
}

/// For a dependent that is deleted before `source`, which is replaced delete-first.
pub fn deleted_as_dependent(link: &Link, source: &str) -> String {
    format!("deleted first: {}", describe_link(link, source))
}

pub(crate) fn outlives(upstream: &str) -> String {
    format!(
        "hint: it stays while `{0}` is deleted first, since dependsOn alone doesn't delete it; with `{0}` in its \
         replaceWith, it goes too",
        name_of(upstream)
    )
}

pub(crate) fn replaced_too_late(upstream: &str) -> String {
    format!(
        "hint: the old one still exists when `{0}` is deleted, since dependsOn alone doesn't delete it first; with `{0}` \
         in its replaceWith, it is deleted before `{0}`",
        name_of(upstream)
    )
}

pub(crate) fn watched_too_deep(path: &str, key: &str, upstream: &str) -> String {
    format!(
        "hint: the old one still exists when `{0}` is deleted, since the engine then checks `{key}` as a whole, which \
         `{path}` in replaceOnChanges doesn't match; watch `{key}`, or put `{0}` in its replaceWith",
        name_of(upstream)
    )
}

/// The hint for aliases that match nothing. `old_names` has each alias's name, which is empty if it keeps the name.
pub(crate) fn unmatched_aliases(urn: &str, old_names: &[String]) -> String {
    let name = name_of(urn);
    let names = old_names.iter().map(|it| format!("`{}`", if it.is_empty() { name } else { it }));
    let names = Vec::from_iter(indexmap::IndexSet::<_>::from_iter(names));
    format!(
        "hint: no alias of `{name}` matches a resource in the state (it looked for {}); check the name, type and parent",
        names.join(", ")
    )
}

/// How many reasons of one kind a step lists.
const MAX_PLACES: usize = 12;
/// Drops repeated reasons, which arise when several paths are inside one secret, and shortens a long list.
pub fn summarize(reasons: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut reasons = Vec::from_iter(reasons);
    reasons.dedup();
    if reasons.len() > MAX_PLACES + 1 {
        let more = reasons.split_off(MAX_PLACES).len();
        reasons.push(format!("and {more} more"));
    }
    reasons
}

/// The warning for a secret whose plain old value `ignoreChanges` keeps in the state.
pub fn ignored_secret(urn: &str, place: &str) -> Diagnostic {
    let text = format!(
        "{place} of `{}` is secret in the program, but ignoreChanges puts back its old value, which stays unencrypted in \
         the state; give it its current value, and deploy once without ignoring it",
        name_of(urn)
    );
    Diagnostic::new(Code::IgnoredSecret, text)
}
