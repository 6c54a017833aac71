"""The decorators and accessors with which provider packages declare their input and output classes.

A large package runs these tens of thousands of times while it is imported, so they only leave marks.
``hints`` reads the marks when a class is first used.
"""

from __future__ import annotations

import builtins
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

from .._reference import versioned

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


class _Missing:
    def __repr__(self) -> str:
        return "MISSING"


MISSING: Any = _Missing()
"""The default of a :func:`property` that has none."""


class Declared:
    """What :func:`property` leaves in a class body."""

    def __init__(self, name: str, default: Any) -> None:
        self.name, self.default = name, default


@versioned
def property(name: str, *, default: Any = MISSING) -> Any:
    """Gives an annotated attribute of an input, output or resource class its name on the wire."""
    if not name or not isinstance(name, str):
        raise TypeError("pulumi.property takes the name on the wire, as text that is not empty")
    return Declared(name, default)


def is_input_type(cls: Any) -> bool:
    """Whether ``cls`` was decorated with :func:`input_type`."""
    return hasattr(cls, "_pulumi_input_type")


def is_output_type(cls: Any) -> bool:
    """Whether ``cls`` was decorated with :func:`output_type`."""
    return hasattr(cls, "_pulumi_output_type")


@versioned
def input_type(cls: type[T]) -> type[T]:
    """Marks a class as a bag of inputs. Annotated attributes become properties and keyword arguments."""
    _decorate(cls, "_pulumi_input_type", writable=True)
    for name, member in list(vars(cls).items()):
        if type(member) is builtins.property and member.fset and _is_stub(member.fset):
            setattr(cls, name, member.setter(_writer(name)))
    return cls


@versioned
def output_type(cls: type[T]) -> type[T]:
    """Marks a class as a bag of outputs. Annotated attributes become read-only properties."""
    _decorate(cls, "_pulumi_output_type", writable=False)
    return cls


class _Marks:
    """Supplies a getter's ``__dict__``. Instance dicts share their keys, and so take half the memory."""

    def __init__(self) -> None:
        self._pulumi_name = ""


@overload
def getter(_fn: F) -> F: ...
@overload
def getter(*, name: str | None = None) -> Callable[[F], F]: ...
@versioned
def getter(_fn: Any = None, *, name: str | None = None) -> Any:
    """Marks a property's getter, with its ``name`` on the wire if that differs. An empty body is filled."""

    def mark(fn: Any) -> Any:
        if _is_stub(fn):
            fn = functools.wraps(fn)(stored_reader(fn.__name__))
        if not vars(fn):
            fn.__dict__ = vars(_Marks())
        fn._pulumi_name = name or fn.__name__
        return fn

    return mark if _fn is None else mark(_fn)


def get(self: Any, name: str) -> Any:
    """Reads the stored property ``name`` of an input, output or resource object."""
    if hasattr(type(self), "_translate_property"):
        name = _legacy_key(self, name)
    return dict.get(self, name) if isinstance(self, dict) else self.__dict__.get(name)


def set(self: Any, name: str, value: Any) -> None:
    """Stores the property ``name`` of an input or output object."""
    if hasattr(type(self), "_translate_property"):
        name = _legacy_key(self, name)
    (self if isinstance(self, dict) else self.__dict__)[name] = value


@versioned
def type_token(type_token: str) -> Callable[[type[T]], type[T]]:
    """Records the Pulumi type of a resource or enum class."""

    def mark(cls: type[T]) -> type[T]:
        cls.pulumi_type = type_token  # type: ignore[attr-defined]
        return cls

    return mark


def get_type_token(klass: type) -> str | None:
    """Returns what :func:`type_token` recorded for a class, if anything."""
    return getattr(klass, "pulumi_type", None)


def declared_attributes(cls: type) -> dict[str, Declared]:
    """Returns the wire name and default of each attribute that the body of ``cls`` annotates."""
    defaults = {name: getattr(cls, name, MISSING) for name in inspect.get_annotations(cls)}
    return {name: it if isinstance(it, Declared) else Declared(name, it) for name, it in defaults.items()}


def _legacy_key(obj: Any, name: str) -> str:
    """Old packages store outputs under a key that their own table derives from the wire name."""
    if not is_output_type(type(obj)):
        return name
    reader = getattr(getattr(type(obj), name, None), "fget", None)
    key: str = obj._translate_property(getattr(reader, "_pulumi_name", name))
    return key


def _documented_stub() -> None:
    """Has a docstring for a body."""


_STUB_BODIES = ((lambda: None).__code__.co_code, _documented_stub.__code__.co_code)


def _is_stub(fn: Any) -> bool:
    code = fn.__code__
    if code.co_names or code.co_code not in _STUB_BODIES:
        return False
    return all(constant is None or constant == fn.__doc__ for constant in code.co_consts)


def stored_reader(name: str) -> Any:
    """Returns a getter for the stored property ``name``."""
    return lambda self: get(self, name)


def _writer(name: str) -> Any:
    return lambda self, value: set(self, name, value)


def _same_fields(self: Any, other: Any) -> bool:
    if type(other) is not type(self):
        return False
    return dict.__eq__(self, other) if isinstance(self, dict) else vars(self) == vars(other)


def _decorate(cls: Any, mark: str, writable: bool) -> None:
    if is_input_type(cls) or is_output_type(cls):
        raise AssertionError(f"{cls.__name__} is marked as inputs or outputs already; keep one decorator")
    setattr(cls, mark, True)
    declared = declared_attributes(cls)
    for name, attribute in declared.items():
        reader = stored_reader(name)
        reader.__name__, reader._pulumi_name = name, attribute.name
        reader.__annotations__ = {"return": inspect.get_annotations(cls)[name]}
        setattr(cls, name, builtins.property(reader, _writer(name) if writable else None))
    if "__init__" not in vars(cls):
        cls.__init__ = _keyword_constructor(declared)
    if "__eq__" not in vars(cls):
        cls.__eq__ = _same_fields


def _keyword_constructor(declared: dict[str, Declared]) -> Any:
    parameter = inspect.Parameter
    parameters = [parameter("__self__", parameter.POSITIONAL_ONLY)]
    for name, attribute in declared.items():
        default = parameter.empty if attribute.default is MISSING else attribute.default
        parameters.append(parameter(name, parameter.KEYWORD_ONLY, default=default))
    signature = inspect.Signature(parameters)

    def __init__(self: Any, /, **values: Any) -> None:
        signature.bind(self, **values)
        for name, attribute in declared.items():
            value = values.get(name, attribute.default)
            if value is not None or attribute.default is not None:
                set(self, name, value)

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__
