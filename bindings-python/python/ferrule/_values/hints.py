"""Reads the annotations of input, output and resource classes, one property at a time and only on demand."""

from __future__ import annotations

import enum
import functools
import inspect
import json
import sys
import types
import typing
from collections import ChainMap, abc
from typing import Any, Literal, get_args, get_origin

from .._native import TypeKind, coded
from .cell import Cell, is_awaitable
from .types import declared_attributes, is_input_type, is_output_type, stored_reader

F = typing.TypeVar("F")

_NONE = type(None)
SCOPE: dict[str, Any] = {"T": _NONE}
"""Resolves the forward references inside ``Input``. The module that defines ``Output`` adds that name."""

_cached = typing.cast("abc.Callable[[F], F]", functools.cache)


# The bytecode of a generated getter, with and without a docstring, under this version of Python.
_STORED_GETTERS = {
    next(c for c in compile(source, "", "exec").co_consts if isinstance(c, types.CodeType)).co_code
    for source in (
        "import pulumi\ndef getter(self): return pulumi.get(self, 'name')",
        "import pulumi\ndef getter(self): 'A docstring.'; return pulumi.get(self, 'name')",
    )
}


class Field:
    """One property of a class."""

    def __init__(self, owner: type, name: str, wire_name: str, reader: Any = None) -> None:
        self.owner, self.name, self.wire_name = owner, name, wire_name
        self.reader = getattr(reader, "_pulumi_deprecated_callable", reader)

    @property
    def is_stored(self) -> bool:
        """Whether the getter only returns the instance's entry of the same name, and so needs no call."""
        code = self.reader.__code__
        if code is stored_reader("").__code__:
            return not issubclass(self.owner, dict)
        return (
            code.co_names == ("pulumi", "get")
            and code.co_consts[-1] == self.name
            and not issubclass(self.owner, dict)
            and code.co_code in _STORED_GETTERS
        )

    @functools.cached_property
    def annotation(self) -> Any:
        """The declared type, with names in quotes looked up."""
        if self.reader is None:
            written = inspect.get_annotations(self.owner)[self.name]
        else:
            written = self.reader.__annotations__.get("return", Any)
        modules = [vars(sys.modules[c.__module__]) for c in self.owner.__mro__ if c.__module__ in sys.modules]
        # The program's own module has left sys.modules by the time that most annotations are needed.
        methods = (self.reader, vars(self.owner).get("__init__"))
        scopes = [getattr(inspect.unwrap(method), "__globals__", {}) for method in methods if method]
        names = ChainMap(SCOPE, *modules, *scopes)
        holder = types.SimpleNamespace(__annotations__={"it": written})
        return typing.get_type_hints(holder, {}, names)["it"]

    def hint(self) -> Any:
        """The type of the value itself, without ``Input``, ``Output`` or ``Optional`` around it."""
        return narrow(self.annotation)


@_cached
def fields(cls: type) -> dict[str, Field]:
    """Returns the properties of a class by their wire names."""
    found = {}
    if not is_input_type(cls) and not is_output_type(cls):
        found = {it.name: Field(cls, name, it.name) for name, it in declared_attributes(cls).items()}
    for base in reversed(cls.__mro__):
        for name, member in vars(base).items():
            if isinstance(member, property) and (wire_name := getattr(member.fget, "_pulumi_name", None)):
                found[wire_name] = Field(cls, name, wire_name, member.fget)
    return found


@_cached
def wire_names(cls: type) -> dict[str, str]:
    """Returns the wire name of each property of a class, by its Python name."""
    return {field.name: field.wire_name for field in fields(cls).values()}


def to_wire_dict(obj: Any) -> dict[str, Any]:
    """Returns the properties of an input or output object that are set, by their wire names."""
    values = ((name, field.reader(obj)) for name, field in fields(type(obj)).items())
    return {name: value for name, value in values if value is not None}


def has_property(cls: type, name: str) -> bool:
    """Whether a class has a property of this name, in either spelling."""
    return name in fields(cls) or name in wire_names(cls)


def is_generated(cls: type) -> bool:
    """Whether a resource class comes from a provider package's generator."""
    return hasattr(cls, "_internal_init")


def all_outputs(cls: type) -> list[tuple[str, str]] | None:
    """Returns both names of each of a resource's outputs. Only a generated class is sure to declare all."""
    return list(wire_names(cls).items()) if is_generated(cls) else None


def input_class(cls: Any) -> type | None:
    """Returns the class in which a generated resource class's constructor collects the inputs."""
    init = cls._internal_init if is_generated(cls) else None
    named = (init.__globals__.get(name) for name in init.__code__.co_names) if init else ()
    found = [it for it in named if isinstance(it, type) and is_input_type(it)]
    return found[0] if len(found) == 1 else None


def to_json(obj: Any) -> str:
    """Like :func:`json.dumps`, for a value without outputs that may hold instances of input classes."""

    def plain(item: Any) -> Any:
        if is_input_type(type(item)):
            item = to_wire_dict(item)
        if isinstance(item, abc.Mapping):
            return {key: plain(value) for key, value in item.items()}
        is_list = isinstance(item, abc.Sequence) and not isinstance(item, (str, bytes))
        return [plain(value) for value in item] if is_list else item

    return json.dumps(plain(obj))


def _alternatives(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (typing.Union, types.UnionType) else ()


def _role(member: Any, first: Any) -> str:
    origin = get_origin(member)
    if origin in (dict, abc.Mapping) or (member is dict and is_input_type(first)):
        return "dict"
    if _is_output(origin):
        return "output"
    return "none" if member is _NONE else "awaitable" if origin is abc.Awaitable else "other"


def _is_output(hint: Any) -> bool:
    return hint is SCOPE["Output"]


# The members that `Input`, `InputType` and `Optional` add to a union, after the real type. Existing stacks
# hold the keys of any other union untranslated, so this list must not grow.
_WRAPPINGS = {
    "none",
    "dict",
    "dict none",
    "awaitable output",
    "awaitable output none",
    "none awaitable output",
    "dict awaitable output",
    "dict awaitable output none",
}


def narrow(hint: Any) -> Any:
    """Strips the wrappers from a type. An unconstrained one gives ``Any``."""
    if _is_output(get_origin(hint)):
        return narrow(get_args(hint)[0])
    first, *rest = _alternatives(hint) or (hint,)
    if " ".join(_role(member, first) for member in rest) in _WRAPPINGS:
        return narrow(first)
    return Any if _is_output(hint) else hint


def _is_list(hint: Any) -> bool:
    return (get_origin(hint) or hint) in (list, abc.Sequence)


def _is_map(hint: Any) -> bool:
    return hint is dict or get_origin(hint) in (dict, abc.Mapping)


def _element(hint: Any) -> Any:
    """The type of a list's items or of a string-keyed map's values, or ``None`` if that is not declared."""
    arguments = get_args(hint)
    if len(arguments) == 1 or (len(arguments) == 2 and arguments[0] is str):
        return arguments[-1]
    return None


def item_type(union: Any) -> Any:
    """The type of a list's items where a union is declared: that of its only list, or else ``Any``."""
    lists = [member for member in _alternatives(union) if _is_list(member)]
    return (_element(lists[0]) or Any) if len(lists) == 1 else Any


def describe(hint: Any) -> tuple[TypeKind, Any]:
    """Tells the native encoder what kind of type ``hint`` is, and the type of its contents."""
    hint = hint.hint() if isinstance(hint, Field) else narrow(hint)
    if hint is Any:
        return (TypeKind.Any, None)
    if _is_list(hint):
        return (TypeKind.List, _element(hint) or Any)
    if _is_map(hint):
        return (TypeKind.Map, _element(hint)) if _element(hint) else (TypeKind.BareMap, None)
    if is_input_type(hint):
        return (TypeKind.Object, hint)
    if _alternatives(hint):
        return (TypeKind.Union, hint)
    is_scalar = isinstance(hint, type) and issubclass(hint, (str, int, float, enum.Enum))
    return (TypeKind.Scalar if is_scalar else TypeKind.Other, None)


def _real_members(union: Any) -> list[Any]:
    wrappers = (SCOPE["Output"], abc.Awaitable, abc.Coroutine)
    return [
        m for m in _alternatives(union) if (get_origin(m) or m) not in wrappers and not typing.is_typeddict(m)
    ]


def choose(union: Any, value: Any, python_keys: bool = True) -> Any:
    """Returns the one member of ``union`` that ``value`` fits, or ``None``."""
    members = [member for member in _real_members(union) if member is not _NONE]
    if len(members) < 2 or Any in members:
        return None
    fitting = [member for member in members if _fits(value, member, python_keys)]
    return fitting[0] if len(fitting) == 1 else None


def _fits(value: Any, hint: Any, python_keys: bool) -> bool:
    if hint is Any or isinstance(value, Cell) or is_awaitable(value):
        return True
    if _alternatives(hint):
        return any(_fits(value, member, python_keys) for member in _real_members(hint))
    if _is_list(hint) or _is_map(hint):
        if not isinstance(value, abc.Sequence if _is_list(hint) else abc.Mapping) or isinstance(value, str):
            return False
        items = value.values() if isinstance(value, abc.Mapping) else value
        return all(_fits(item, _element(hint) or Any, python_keys) for item in items)
    if get_origin(hint) is Literal or isinstance(hint, enum.EnumMeta):
        constants = get_args(hint) or [*hint, *(member.value for member in hint)]
        return any(c == value and isinstance(c, bool) == isinstance(value, bool) for c in constants)
    if hint in (int, float):
        return isinstance(value, (int, float)) and not isinstance(value, bool)
    if get_origin(hint) or not isinstance(hint, type):
        return True
    if typing.is_typeddict(hint):
        return isinstance(value, abc.Mapping)
    if isinstance(value, hint):
        return True
    return (is_input_type(hint) or is_output_type(hint)) and _fits_class(value, hint, python_keys)


def _fits_class(value: Any, cls: type, python_keys: bool) -> bool:
    declared = {field.name if python_keys else name: field for name, field in fields(cls).items()}
    if not isinstance(value, abc.Mapping) or not declared.keys() >= value.keys():
        return False
    entries = dict(value.items())
    return all(
        _fits(entries[key], field.hint(), python_keys)
        if entries.get(key) is not None
        else _NONE in _alternatives(field.annotation)
        for key, field in declared.items()
    )


class Mismatch(AssertionError):
    """A provider returned a list or a map where the package declares something else."""


def revive(value: Any, hint: Any, rename: abc.Callable[[str], str] | None = None) -> Any:
    """Rebuilds output classes, enums and integers in a value that came from the engine.

    ``rename`` is the key translation of a resource that has no typed inputs.
    """
    if hint is Any and rename is None:
        return value
    first, *rest = _alternatives(hint) or (hint,)
    hint = first if rest == [_NONE] else hint
    if isinstance(value, list):
        if _alternatives(hint):
            return [revive(item, item_type(hint), rename) for item in value]
        if hint is not Any and not _is_list(hint):
            problem = f"the provider returned a list where its package declares {hint}"
            raise Mismatch(coded("invalid-value", problem))
        return [revive(item, _element(hint) or Any, rename) for item in value]
    if isinstance(value, dict):
        if _alternatives(hint):
            hint = choose(hint, value, python_keys=False) or Any
        if is_output_type(hint):
            members = fields(hint).items()
            return hint(**{f.name: _revive_field(value.get(key), f, rename) for key, f in members})
        if hint is not Any and not _is_map(hint):
            problem = f"the provider returned a map where its package declares {hint}"
            raise Mismatch(coded("invalid-value", problem))
        element = _element(hint) or Any
        return {rename(key) if rename else key: revive(item, element, rename) for key, item in value.items()}
    if isinstance(hint, enum.EnumMeta) and isinstance(value, (str, float, int)):
        return hint(value)
    return int(value) if hint is int and isinstance(value, float) else value


def revive_hiding_secrets(
    value: Any, hint: Any, rename: abc.Callable[[str], str] | None, secret: bool
) -> Any:
    """Like :func:`revive`, with an error that doesn't quote a secret value."""
    try:
        return revive(value, hint, rename)
    except (TypeError, ValueError):
        if not secret:
            raise
    raise ValueError(coded("invalid-value", "a secret that doesn't fit its declared type"))


def _revive_field(value: Any, field: Field, rename: abc.Callable[[str], str] | None) -> Any:
    return None if value is None else revive(value, field.hint(), rename)
