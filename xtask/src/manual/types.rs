//! The pages of the core's tables of resource types.

use ferrule_core::identity::{self, Scope};
use ferrule_core::selector::STATEFUL;
use ferrule_core::urn::package_of;

pub fn stateful() -> String {
    let packages = STATEFUL.chunk_by(|a, b| package_of(a) == package_of(b)).map(|types| {
        let list = String::from_iter(types.iter().map(|it| format!("- `{it}`\n")));
        format!("\n## {}\n\n{list}", package_of(types[0]).unwrap_or_default())
    });
    format!(
        "# Stateful types

`@stateful` selects the resources of these types, which hold data or keys that a replacement would lose. To
[keep](keeping.md) any other, add its type or name beside it, as in `[\"@stateful\", \"vault:index/mount:Mount\"]`.
{}",
        String::from_iter(packages)
    )
}

pub fn identities() -> String {
    let rows = String::from_iter(identity::TABLE.iter().map(|row| {
        let types = Vec::from_iter(row.types.iter().map(|it| format!("`aws:{it}`")));
        let fields = row.fields.iter().map(|it| format!("`{}`", it.split_once('=').map_or(*it, |it| it.0)));
        let scope = if row.scope == Scope::Region { "region" } else { "account" };
        format!("| {} | {} | {scope} |\n", types.join("<br>"), Vec::from_iter(fields).join(", "))
    }));
    format!(
        "# Types with a fixed identity

For these types, Ferrule can tell when [two resources stand for one object](same-object.md). For example, two log groups
with the same `name` in one region of one account are the same log group.

| Type | Named by | In one |
|---|---|---|
{rows}| each Kubernetes kind, but no Patch | its group, kind, namespace and name, or its uid | cluster |
"
    )
}
