//! Why a step is taken. A place is a path in backquotes; no reason holds a value.

use crate::planner::diff::Kind;
use crate::planner::links::Link;
use crate::planner::state::name_of;
use crate::urn::{STACK_TYPE, Urn};

pub const CREATED: &str = "created: it is not in the state";
pub const IMPORTED: &str = "imported: it has the `import` option, with an id that is not in the state";
pub const RETRIED: &str = "updated: it failed to initialize last time";
pub const UNEXPLAINED_UPDATE: &str = "updated: the preview doesn't say which input changed";
pub const UPDATED_BY_PROVIDER: &str = "updated: the provider doesn't say which input changed";
pub const UNDECLARED: &str = "deleted: the program no longer declares it";
pub const LEFT_OVER: &str = "deleted: an earlier deployment replaced it";
pub const VANISHED: &str = "deleted: the refresh didn't find it";
pub const RETAINED: &str = "retained: retainOnDelete leaves it in place, and only the state forgets it";
pub const NOT_PROTECTED: &str = "not protected: `protect` is new, and doesn't cover the old resource";
pub const NOT_RETAINED: &str = "not retained: retainOnDelete is new, and doesn't cover the old resource";
pub const LOST: &str = "lost: the engine goes by its old link and deletes it after keeping it, so nothing recreates \
                        it; remove the link in a deployment of its own";

pub const NOW_MANAGED: &str = "replaced: it was only read before, and is managed now";
pub const READ_INSTEAD: &str = "replaced: the program now reads another resource in its place";
pub const IMPORTED_INSTEAD: &str = "replaced: another resource is imported in its place";
pub const TRIGGERED: &str = "replaced: its replacementTrigger changed";
pub const TAINTED: &str = "replaced: it is tainted";
pub const REQUESTED: &str = "replaced: --replace names it";
pub const RETRY_WATCHED: &str = "replaced: it failed to initialize, which its replaceOnChanges matches";
pub const ALREADY_DELETED: &str = "replaced: the old resource is already deleted";
pub const CHANGES_KIND: &str = "replaced: it changes between a component and a custom resource";
pub const OTHER_PROVIDER: &str =
    "replaced: its provider changed, and the new one can't manage the old resource";
pub const UNEXPLAINED_REPLACEMENT: &str = "replaced: the preview doesn't say why";

pub const FIRST_BY_OPTION: &str = "deleted first: deleteBeforeReplace is set";
pub const FIRST_BY_PROVIDER: &str = "deleted first: the provider asks for it";
pub const FIRST_BY_NAMING: &str = "deleted first: pulumi:autonaming gives its successor the same name";
pub const FIRST_BY_EITHER: &str =
    "deleted first: deleteBeforeReplace, the provider or pulumi:autonaming asks for it";

/// What happened at a place, as the subject of the reasons below.
pub fn change(place: &str, kind: Kind) -> String {
    let happened = match kind {
        Kind::Added => "was added",
        Kind::Removed => "was removed",
        Kind::NewUnknown { .. } => "gets a value that isn't known yet",
        Kind::Changed | Kind::OldUnknown | Kind::Contents => "changed",
    };
    format!("{place} {happened}")
}

pub fn updated(change: &str) -> String {
    format!("updated: {change}")
}

pub fn watch_misses(change: &str, keys_only: bool) -> String {
    let seen = if keys_only { "only the top-level key" } else { "it as a whole" };
    format!("updated: {change}; replaceOnChanges misses it, as the engine sees {seen}")
}

pub fn forced(change: &str) -> String {
    format!("replaced: {change} and the provider can't update it in place")
}

pub fn watched(change: &str) -> String {
    format!("replaced: {change} and is in replaceOnChanges")
}

pub fn follows(leader: &str, option: &str) -> String {
    format!("replaced: `{}` in its {option} is replaced", name_of(leader))
}

pub fn provider_forces(place: &str) -> String {
    format!("replaced: its provider's {place} changed, which forces a new provider")
}

pub fn fed_by(key: &str, source: &str) -> String {
    format!("upstream: its input `{key}` comes from `{}`, which is replaced", name_of(source))
}

pub fn renamed(old: &str) -> String {
    format!("renamed: an alias matches {old}")
}

pub fn ignored(place: &str) -> String {
    format!("ignored: {place}")
}

pub fn successor_takes(place: &str) -> String {
    format!("not ignored: the successor takes the program's {place}")
}

pub fn not_followed(place: &str) -> String {
    format!("not ignored: the engine can't follow {place} through both versions")
}

/// How a resource is tied to `source`.
pub fn tie(link: &Link, source: &str) -> String {
    let source = name_of(source);
    match link {
        Link::Provider => format!("its provider is `{source}`"),
        Link::Option(option) => format!("its {option} names `{source}`"),
        Link::Input(key) => format!("its input `{key}` comes from `{source}`"),
    }
}

pub fn dragged(link: &Link, source: &str) -> String {
    format!("deleted first: {}", tie(link, source))
}

pub fn goes_with(leader: &str) -> String {
    format!("no call to the provider: it goes with `{}`, its deletedWith", name_of(leader))
}

pub fn outlives(upstream: &str) -> String {
    format!(
        "hint: it stays while `{0}` is deleted first, since dependsOn alone doesn't take it along; with `{0}` in its \
         replaceWith, it goes too",
        name_of(upstream)
    )
}

pub fn replaced_too_late(upstream: &str) -> String {
    format!(
        "hint: the old one still exists when `{0}` is deleted, since dependsOn alone doesn't delete it first; with `{0}` \
         in its replaceWith, it is deleted before `{0}`",
        name_of(upstream)
    )
}

pub fn watched_too_deep(path: &str, key: &str, upstream: &str) -> String {
    format!(
        "hint: the old one still exists when `{0}` is deleted, since the engine then checks `{key}` as a whole, which \
         `{path}` in replaceOnChanges doesn't match; watch `{key}`, or put `{0}` in its replaceWith",
        name_of(upstream)
    )
}

/// `old_names` has the name in each alias, or is empty for one that keeps the name.
pub fn idle_aliases(urn: &str, old_names: &[String]) -> String {
    let name = name_of(urn);
    let names =
        Vec::from_iter(old_names.iter().map(|it| format!("`{}`", if it.is_empty() { name } else { it })));
    format!(
        "hint: no alias of `{name}` matches a resource in the state (it looked for {}); check the name, type and parent",
        names.join(", ")
    )
}

/// For both halves of what may be a rename or a move. `old_parent` is given if the parent differs.
pub fn alias_hint(old: &str, new: &str, old_parent: Option<&str>) -> String {
    let (was, is) = (name_of(old), name_of(new));
    let parent =
        old_parent.map(|parent| match Urn::parse(parent).filter(|it| it.type_token() != STACK_TYPE) {
            Some(parent) => format!("parent: <the resource `{}`>", parent.name),
            None => "parent: <the root stack>".to_owned(),
        });
    let fields = Vec::from_iter((was != is).then(|| format!("name: \"{was}\"")).into_iter().chain(parent));
    let guess =
        if was == is { "only has a new parent".to_owned() } else { format!("is `{was}` under a new name") };
    format!(
        "hint: if `{is}` {guess}, keep it with the alias {{{}}} or aliases: [\"{old}\"]",
        fields.join(", ")
    )
}
