//! The list of options, and a page for each.

use ferrule_core::dialect::Dialect;
use ferrule_core::options::{Merge, OWN, SPECS, Scope, Spec};

use super::{first_sentence, tabs};
use crate::text::describe;
use crate::{examples, types};

pub fn pages() -> Vec<(String, String)> {
    let each = SPECS.iter().map(|spec| (format!("options/{}", spec.camel), page(spec)));
    Vec::from_iter(each.chain([("options".to_owned(), list())]))
}

fn list() -> String {
    let table = |dialect: &Dialect| {
        let rows = String::from_iter(SPECS.iter().map(|spec| {
            let text = describe(spec, dialect);
            format!("| [`{}`](options/{}.md) | {} |\n", spec.name(dialect), spec.camel, first_sentence(&text))
        }));
        format!("| Option | What it is |\n|---|---|\n{rows}")
    };
    format!(
        "# Resource options

Each option has a page with an example. An option that the connected engine lacks is an error that names it.

{}",
        tabs(&table(&Dialect::PYTHON), &table(&Dialect::NODE))
    )
}

fn page(spec: &Spec) -> String {
    let types = types::of(spec.kind);
    let tab = |dialect: &Dialect, type_: &str, language: &str, program: &examples::Program| {
        let (name, text, example) =
            (spec.name(dialect), describe(spec, dialect), program.whole_example(spec));
        format!("`{name}: {type_}`\n\n{text}\n\n```{language}\n{example}```\n")
    };
    let python = tab(&Dialect::PYTHON, types.python, "python", &examples::PYTHON);
    let typescript = tab(&Dialect::NODE, types.typescript, "typescript", &examples::TYPESCRIPT);
    let title = if spec.snake == spec.camel {
        format!("`{}`", spec.camel)
    } else {
        format!("`{}`, `{}`", spec.camel, spec.snake)
    };
    let scope = match spec.scope {
        Scope::Any => "any resource",
        Scope::Custom => "custom resources",
        Scope::Component => "components",
    };
    let merge = match spec.merge {
        Merge::Append => "the lists are joined",
        Merge::LastSet => "the later value wins",
        Merge::ByPackage => "the later provider for each package wins",
        Merge::PerEvent => "the hooks of each event are joined",
    };
    let own = if OWN.contains(&spec.camel) {
        "- **The official SDKs lack it**, so a program that sets it fails under `FERRULE=off`.\n"
    } else {
        ""
    };
    let see = see_also(spec).map(|links| format!("- **See** {links}.\n")).unwrap_or_default();
    format!(
        "# {title}\n\n{}\n- **Set it on** {scope}.\n- **When options are merged,** {merge}.\n{own}{see}",
        tabs(&python, &typescript)
    )
}

fn see_also(spec: &Spec) -> Option<&'static str> {
    Some(match spec.camel {
        "ignoreChanges" => "[Share a resource](../sharing.md) and [paths](../paths.md)",
        "replaceOnChanges" => "[Choose the order of a replacement](../replacing.md) and [paths](../paths.md)",
        "deleteBeforeReplace" | "replaceWith" => "[Choose the order of a replacement](../replacing.md)",
        "ignoreAllExcept" => "[how it finds the other inputs](../lifecycle.md#ignoreallexcept)",
        "descendants" => "[rules for components](../lifecycle.md#components)",
        "protect" | "retainOnDelete" => "[Protect data](../keeping.md)",
        "aliases" | "parent" => "[Rename and move](../refactoring.md)",
        "hideDiffs" => "[paths](../paths.md)",
        _ => return None,
    })
}
