"""Makes ``Input[X]`` cheap. A provider package evaluates it thousands of times while it is imported."""

from __future__ import annotations

import functools
import sys
import typing
from collections.abc import Awaitable
from typing import Any


def speed_up_subscript(alias: Any) -> None:
    """Gives ``alias``, the union ``Input``, a subscript that skips ``typing``'s slow substitution."""
    if sys.version_info >= (3, 14):  # Unions are native there.
        return
    union = type(alias)
    output = alias.__args__[-1]
    sample = vars(alias[int])

    @functools.cache
    def of(argument: Any) -> Any:
        if isinstance(argument, str):
            return of(typing.ForwardRef(argument))
        members = argument.__args__ if type(argument) is union else (argument,)
        if not all(_is_plain(member, output) for member in members):
            return template[argument]
        result = object.__new__(union)
        vars(result).update(sample, __args__=(*members, Awaitable[argument], output))
        return result

    class QuickUnion(union, _root=True):  # type: ignore[call-arg, misc, valid-type]
        def __getitem__(self, argument: Any) -> Any:
            try:
                return of(argument)
            except TypeError:  # It can't be hashed, or is no type.
                return template[argument]

    template = object.__new__(union)
    vars(template).update(vars(alias))
    object.__setattr__(alias, "__class__", QuickUnion)


def _is_plain(member: Any, output: Any) -> bool:
    """Whether ``member`` can join the union as it is: it has no type variable, and is no duplicate."""
    if isinstance(member, typing.ForwardRef):
        return member is not output
    if typing.get_origin(member) is None:
        return isinstance(member, type)
    return not member.__parameters__ and typing.get_origin(member) not in (Awaitable, *_UNIONS)


_UNIONS = (typing.Union, type(int | None))
