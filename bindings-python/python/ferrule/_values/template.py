"""Describes text that is built from outputs, so that a plan can compare its known parts.

The format is in ``core/src/trace/template.rs``.
"""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .cell import SCALARS, Cell, State

_OPAQUE = {"opaque": True}
_MAX_DEPTH = 30
"""Deeper operands are opaque. The core's parser takes 128 levels, and a dict needs three."""


@dataclass
class _Origin:
    """Takes the place of a resource in a cell whose key is a template, and not the name of a property."""

    run: Any
    id: int

    def wire_name(self, template: str) -> str:
        return template

    def read(self, cell: Cell) -> State | None:
        return cell._state


def describe(described: Cell, text: Cell, operation: str, operands: Sequence[Any]) -> None:
    """Settles ``described`` like ``text``, which ``operation`` makes of ``operands``, with its template."""
    early = _snapshot(operands, 0)

    def action(state: State) -> None:
        if isinstance(state, tuple) and not state[1] and state[3]:
            source = next(iter(state[3]))
            first, late = (json.dumps([operation, *_render(it)]) for it in (early, _snapshot(operands, 0)))
            # The operation reads its operands some time after the call, so they mustn't have changed since.
            if first == late:
                described._node, described._key = _Origin(source.run, source.id), late
        described._settle(state)

    text._mark_handled()
    described._after(text, action)


def _snapshot(value: Any, depth: int) -> Any:
    """Copies the lists and dicts in a value, and leaves the outputs in it as they are."""
    kind = type(value)
    if isinstance(value, Cell) or (kind in SCALARS and (kind is not float or math.isfinite(value))):
        return value
    if kind in (list, tuple) and depth < _MAX_DEPTH:
        return [_snapshot(item, depth + 1) for item in value]
    if kind is dict and depth < _MAX_DEPTH:
        return {"fields": [_snapshot(entry, depth) for entry in value.items()]}
    return _OPAQUE


def _render(part: Any) -> Any:
    """Puts each output's value in its place, or its origin if it is unknown."""
    if isinstance(part, list):
        return [_render(item) for item in part]
    if isinstance(part, dict):
        return {key: _render(item) for key, item in part.items()}
    if not isinstance(part, Cell):
        return part
    if not isinstance(state := part._state, tuple):
        return _OPAQUE
    if state[1]:
        return _render(_snapshot(state[0], 0))
    node: Any = getattr(part, "_node", None)
    name = node and node.wire_name(part._key)
    return {"output": [node.id, name]} if name else _OPAQUE
