"""The ways to give options to many resources at once: rules for the stack, and transformations."""

from __future__ import annotations

import builtins
from collections.abc import Mapping
from typing import Any

from .._native import Values, coded
from .._reference import versioned
from .._run.jobs import encode_now
from .._run.position import NO_POSITION, Position, caller, position_of
from .._values.types import is_input_type
from .options import NAME_LISTS, ResourceOptions, ResourceTransformationArgs
from .rule_types import with_tokens
from .settings import run_for

Edit = tuple[Position, bool, bool, list[str]]
"""A transformation's position, whether it is the resource's own and changed anything, and added paths."""


@versioned
def lifecycle(
    type: str | builtins.type,
    *,
    ignore_changes: list[str] | str | None = None,
    replace_on_changes: list[str] | str | None = None,
    delete_before_replace: bool | None = None,
    ignore_all_except: list[str] | str | None = None,
    protect: bool | None = None,
    retain_on_delete: bool | None = None,
) -> None:
    """Gives lifecycle options to every resource of some types, the children of remote components included.

    A resource's own options and the ``descendants`` of its ancestors win. Call it before making any resource
    that it is for, and before any remote component.

    :param type: A provider package's class, or a type as its token or as the CLI prints it, in which ``*``
        stands for any text.
    """
    run = run_for("add a rule")
    rule = {
        "type": type,
        "ignore_changes": ignore_changes,
        "replace_on_changes": replace_on_changes,
        "delete_before_replace": delete_before_replace,
        "ignore_all_except": ignore_all_except,
        "protect": protect,
        "retain_on_delete": retain_on_delete,
    }
    try:
        values = Values(with_tokens(rule))
        if not encode_now(run, values):
            problem = f"lifecycle at {caller()} expected plain values, but got an Output"
            raise TypeError(coded("invalid-option", problem))
    except TypeError as error:
        # A program that caught this would go on without the rule.
        run.errors.append(error)
        raise
    run.core.add_rule(values, caller())


def transform_in_process(
    resource: Any, type_: str, name: str, props: Any, opts: ResourceOptions, watches_changes: bool
) -> tuple[Any, ResourceOptions, list[Edit]]:
    """Runs a resource's transformations. Returns its inputs and options, and what each function did."""
    edits, own = [], len(opts.transformations or ())
    for place, transformation in enumerate(resource._transformations):
        listed = _listed(opts)
        before = _leaves(props, opts) if watches_changes else None
        result = transformation(ResourceTransformationArgs(resource, type_, name, props, opts))
        if result is not None:
            if result.opts.parent != opts.parent:
                problem = (
                    f"A transformation gave {name!r} another parent, which is too late. "
                    "Set the parent where the resource is made"
                )
                raise Exception(coded("invalid-use", problem))
            props, opts = result.props, result.opts
        added = list(_listed(opts) - listed)
        changed = before is None or not _same(before, _leaves(props, opts))
        if added or not changed:
            edits.append((position_of(transformation) or NO_POSITION, place < own, changed, added))
    return props, opts, edits


def _listed(opts: ResourceOptions) -> set[str]:
    lists = (vars(opts).get(name) for name in NAME_LISTS)
    items = (it if isinstance(it, (list, tuple, set)) else [it] for it in lists if it is not None)
    return {text for texts in items for text in texts if isinstance(text, str)}


def _leaves(props: Any, opts: ResourceOptions) -> dict[tuple[object, ...], Any]:
    """The leaf values of the inputs and options, by path. Copying or merging them changes nothing here."""
    leaves, entered = {}, set()
    pending: list[tuple[tuple[object, ...], Any]] = [(("props",), props), (("opts",), vars(opts))]
    while pending:
        path, value = pending.pop()
        parts = vars(value) if is_input_type(type(value)) else value
        if isinstance(parts, (Mapping, list)) and id(value) not in entered:
            entered.add(id(value))
            entries = parts.items() if isinstance(parts, Mapping) else enumerate(parts)
            pending += (((*path, key), part) for key, part in entries)
        elif value is not None:
            leaves[path] = value
    return leaves


def _same(before: dict[tuple[object, ...], Any], after: dict[tuple[object, ...], Any]) -> bool:
    return before.keys() == after.keys() and all(value is after[path] for path, value in before.items())
