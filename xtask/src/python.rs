//! The Python signature, with a `:param` entry for each option, and an attribute with its example.

use ferrule_core::dialect::Dialect;
use ferrule_core::options::{SPECS, Spec};

use crate::text::{describe, wrap};
use crate::{NOTICE, examples, types};

const MARGIN: &str = "        ";

fn in_rst(spec: &Spec) -> String {
    describe(spec, &Dialect::PYTHON).replace('`', "``")
}

pub fn options() -> String {
    let mut positional = Vec::from_iter(SPECS);
    positional.sort_by_key(|spec| spec.position);
    let each = |line: fn(&Spec) -> String| String::from_iter(SPECS.iter().map(line));
    // On hover, Pyright shows only the first line of an entry.
    let params = each(|spec| format!("{MARGIN}:param {}: {}\n", spec.snake, in_rst(spec)));
    let argument =
        |spec: &Spec| format!("        {}: {} | None = None,\n", spec.snake, types::of(spec.kind).python);
    let arguments = String::from_iter(positional.into_iter().map(argument));
    let assignments = each(|spec| {
        let text = wrap(&in_rst(spec), &format!("{MARGIN}\"\"\""), MARGIN);
        let example = textwrap::indent(&examples::PYTHON.example(spec), &format!("{MARGIN}    "));
        format!("{MARGIN}self.{0} = {0}\n{text}\n{MARGIN}Example::\n\n{example}{MARGIN}\"\"\"\n", spec.snake)
    });
    format!(
        r#"# {NOTICE}
# ruff: noqa: E501

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    import builtins
    from collections.abc import Mapping, Sequence

    from ferrule import (
        Alias,
        CustomTimeouts,
        Input,
        ProviderResource,
        Resource,
        ResourceHookBinding,
        ResourceTransform,
        ResourceTransformation,
        StateMigration,
    )


class DescendantOptions(TypedDict, total=False):
    """Lifecycle options for the custom resources of some types under a resource."""

    type: str | builtins.type[Resource]
    """A provider package's class, or a type as its token or as the CLI prints it, in which ``*`` stands for
    any text. It is required."""
    ignore_changes: list[str] | str
    """Added to the descendant's own."""
    replace_on_changes: list[str] | str
    """Added to the descendant's own."""
    delete_before_replace: bool
    """Used unless the descendant, or an ancestor nearer to it, sets its own."""
    ignore_all_except: list[str] | str
    """Added to the descendant's own."""
    protect: bool
    """Used unless the descendant, or a rule nearer to it, sets its own."""
    retain_on_delete: bool
    """Used unless the descendant, or a rule nearer to it, sets its own."""


class GeneratedOptions:
    def __init__(
        self,
{arguments}    ) -> None:
        """``None`` leaves an option unset.

{params}        """
{assignments}"#
    )
}
