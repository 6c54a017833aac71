"""The installed official SDK, and the errors for features that only a newer version may have."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable
from importlib.machinery import PathFinder
from types import FunctionType
from typing import Any, TypeVar

from ._native import is_newer as _is_newer
from ._native import unsupported as _unsupported

T = TypeVar("T", bound=Callable[..., Any])


@functools.cache
def folder() -> str | None:
    """Returns the official package's folder, if it is installed."""
    spec = PathFinder.find_spec("pulumi")
    return os.path.dirname(spec.origin) if spec and spec.origin else None


@functools.cache
def version() -> str | None:
    """Returns the official package's version, if it is installed."""
    from importlib import metadata

    return next((found.version for found in metadata.distributions(name="pulumi")), None)


def is_newer() -> bool:
    """Whether the installed official SDK is newer than the one that Ferrule follows."""
    return (installed := version()) is not None and _is_newer(installed)


def unsupported(what: str) -> str:
    """Returns the message that Ferrule lacks ``what``, with both SDK versions and how to switch back."""
    return _unsupported(what, version())


def versioned(subject: T) -> T:
    """Makes a function or a class's methods explain that an unknown argument may be a newer SDK's."""
    if not isinstance(subject, type):
        return _explaining_unknown_arguments(subject)
    for name, member in list(vars(subject).items()):
        if name == "__init__" or not name.startswith("_"):
            if isinstance(member, FunctionType):
                setattr(subject, name, _explaining_unknown_arguments(member))
            elif isinstance(member, (staticmethod, classmethod)):
                setattr(subject, name, type(member)(_explaining_unknown_arguments(member.__func__)))
    return subject


def _explaining_unknown_arguments(function: Any) -> Any:
    def checked(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            never_entered = error.__traceback__ and not error.__traceback__.tb_next
            if not (never_entered and (extra := _unknown_argument(function, len(args), list(kwargs)))):
                raise
        raise TypeError(unsupported(f"{extra} of {function.__qualname__.removesuffix('.__init__')}"))

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        return await checked(*args, **kwargs)

    return functools.wraps(function)(
        awaited if function.__code__.co_flags & inspect.CO_COROUTINE else checked
    )


def _unknown_argument(function: Any, positional: int, keywords: list[str]) -> str | None:
    spec = inspect.getfullargspec(function)
    unknown = [] if spec.varkw else [name for name in keywords if name not in spec.args + spec.kwonlyargs]
    if unknown:
        return f"the argument `{unknown[0]}`"
    return "a further positional argument" if positional > len(spec.args) and not spec.varargs else None
