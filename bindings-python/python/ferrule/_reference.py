"""The official SDK that is installed beside Ferrule, and what is said of anything that only it may have."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable
from importlib.machinery import PathFinder
from types import FunctionType
from typing import Any, TypeVar

from ._native import REFERENCE_VERSION
from ._native import lacking as _lacking

T = TypeVar("T", bound=Callable[..., Any])


@functools.cache
def folder() -> str | None:
    """Returns the official package's folder, if it is installed."""
    spec = PathFinder.find_spec("pulumi")
    return os.path.dirname(spec.origin) if spec and spec.origin else None


@functools.cache
def version() -> str | None:
    """Returns its version, likewise."""
    from importlib import metadata

    return next((found.version for found in metadata.distributions(name="pulumi")), None)


def is_newer() -> bool:
    """Whether it is newer than any that Ferrule has been compared with."""

    def release(text: str) -> list[int]:
        return [int(part) for part in text.split(".")[:2] if part.isdigit()]

    return release(version() or "") > release(REFERENCE_VERSION)


def lacking(what: str) -> str:
    """Says that Ferrule doesn't have ``what``, with both versions and the way back."""
    return _lacking(what, version())


def versioned(subject: T) -> T:
    """Has a function, or the constructor and public methods of a class, name an argument that it lacks."""
    if not isinstance(subject, type):
        return _naming_extras(subject)
    for name, member in list(vars(subject).items()):
        if name == "__init__" or not name.startswith("_"):
            if isinstance(member, FunctionType):
                setattr(subject, name, _naming_extras(member))
            elif isinstance(member, (staticmethod, classmethod)):
                setattr(subject, name, type(member)(_naming_extras(member.__func__)))
    return subject


def _naming_extras(function: Any) -> Any:
    def checked(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            never_entered = error.__traceback__ and not error.__traceback__.tb_next
            if not (never_entered and (extra := _extra(function, len(args), list(kwargs)))):
                raise
        raise TypeError(lacking(f"{extra} of {function.__qualname__.removesuffix('.__init__')}"))

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        return await checked(*args, **kwargs)

    return functools.wraps(function)(
        awaited if function.__code__.co_flags & inspect.CO_COROUTINE else checked
    )


def _extra(function: Any, positional: int, keywords: list[str]) -> str | None:
    spec = inspect.getfullargspec(function)
    unknown = [] if spec.varkw else [name for name in keywords if name not in spec.args + spec.kwonlyargs]
    if unknown:
        return f"the argument `{unknown[0]}`"
    return "a further positional argument" if positional > len(spec.args) and not spec.varargs else None
