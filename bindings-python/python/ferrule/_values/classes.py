"""Tells the native encoder how the instances of a class are sent."""

from __future__ import annotations

from collections import abc
from typing import Any

from .._native import ValueKind
from .types import is_input_type


def classify(cls: type) -> ValueKind:
    """Returns the first kind that matches. Ferrule's own classes declare theirs in ``_sent_as``."""
    own = next((vars(base)["_sent_as"] for base in cls.__mro__ if "_sent_as" in vars(base)), None)
    kinds: list[tuple[Any, ValueKind]] = [
        (str, ValueKind.Text),
        ((bytes, bytearray, memoryview, range), ValueKind.Unsupported),
        (abc.Sequence, ValueKind.Sequence),
        (cls if own is not None else (), own or ValueKind.Unsupported),
        (abc.Awaitable, ValueKind.Awaitable),
        (cls if is_input_type(cls) else (), ValueKind.Object),
        (abc.Mapping, ValueKind.Mapping),
        (int, ValueKind.Integer),
        (float, ValueKind.Real),
    ]
    return next((kind for bases, kind in kinds if issubclass(cls, bases)), ValueKind.Unsupported)
