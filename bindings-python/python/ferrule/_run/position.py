"""Finds the line of the user's program that a message should point to."""

from __future__ import annotations

import asyncio
import functools
import os
import sys
from types import FrameType
from typing import NamedTuple

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
INTERNAL_FOLDERS = (PACKAGE_FOLDER, os.path.dirname(asyncio.__file__) + os.sep)
_LIBRARIES = ("ferrule.", "pulumi_")


class Position(NamedTuple):
    """A file and a line in it."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


NO_POSITION = Position("", 0)


@functools.cache
def _constructors(cls: type) -> frozenset[int]:
    methods = (vars(base).get("__init__") for base in cls.__mro__)
    return frozenset(id(method.__code__) for method in methods if hasattr(method, "__code__"))  # type: ignore[union-attr]


def caller(constructing: type = object) -> Position:
    """Returns the innermost line outside Ferrule, provider packages and the constructors of a class."""
    skipped = _constructors(constructing)
    frame: FrameType | None = sys._getframe(1)
    in_package = None
    while frame:
        module = frame.f_globals.get("__name__") or ""
        if module.startswith("asyncio."):
            break
        if id(frame.f_code) not in skipped and not module.startswith(_LIBRARIES) and module != "os":
            return Position(frame.f_code.co_filename, frame.f_lineno)
        if module.startswith("pulumi_"):
            in_package = frame
        frame = frame.f_back
    # A package made the resource in a callback of its own.
    return Position(in_package.f_code.co_filename, in_package.f_lineno) if in_package else NO_POSITION


def position_of(code: object) -> Position | None:
    """Returns where a function of the user's begins, or where a coroutine of theirs is suspended."""
    frame = getattr(code, "cr_frame", None)
    body = frame.f_code if frame else getattr(code, "__code__", None)
    if body is None or body.co_filename.startswith(INTERNAL_FOLDERS):
        inner = getattr(code, "cr_await", None)
        return inner and position_of(inner)
    return Position(body.co_filename, frame.f_lineno if frame else body.co_firstlineno)
