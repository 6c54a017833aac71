"""Tells the native encoder how the instances of a class are sent."""

from __future__ import annotations

from collections import abc
from typing import Any

from .._native import Sent
from .types import is_input_type


def classify(cls: type) -> Sent:
    """The first match counts. Ferrule's own classes say what they are in ``_sent_as``."""
    own = next((vars(base)["_sent_as"] for base in cls.__mro__ if "_sent_as" in vars(base)), None)
    kinds: list[tuple[Any, Sent]] = [
        (str, Sent.Text),
        ((bytes, bytearray, memoryview, range), Sent.Unsupported),
        (abc.Sequence, Sent.Sequence),
        (cls if own is not None else (), own or Sent.Unsupported),
        (abc.Awaitable, Sent.Awaitable),
        (cls if is_input_type(cls) else (), Sent.Object),
        (abc.Mapping, Sent.Mapping),
        (int, Sent.Integer),
        (float, Sent.Real),
    ]
    return next((kind for bases, kind in kinds if issubclass(cls, bases)), Sent.Unsupported)
