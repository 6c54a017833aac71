"""Resource options, and the values that some of them take."""

from __future__ import annotations

import copy
import functools
from collections.abc import Awaitable, Callable, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from .. import _reference
from .._generated_constants import OPTION_KINDS
from .._generated_options import GeneratedOptions
from .._native import MergeStep, ValueKind, Values, coded, merge_step, unknown_option
from .._reference import versioned
from .._run.run import Run
from .._values.cell import is_awaitable
from . import hooks
from .diagnostics import attributes
from .hooks import ResourceHookBinding
from .output import Input, Inputs, Output, from_awaitable

if TYPE_CHECKING:
    from .resource import Resource

ROOT_STACK_RESOURCE = None
"""As the ``parent`` of an :class:`Alias`, says that the resource used to have none."""

_SAME: Any = ...
NAME_LISTS = {name for name, kind in OPTION_KINDS.items() if kind in ("Paths", "Names")}
_FUNCTIONS = {name for name, kind in OPTION_KINDS.items() if kind in ("Transforms", "Migrations")}


class _Record:
    _sent_as = ValueKind.Record
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def _given(self) -> dict[str, Any]:
        """Returns the parts that are set. The native encoder calls this."""
        parts = attributes(self, self.__dataclass_fields__.keys())
        return {name: part for name, part in parts.items() if part is not _SAME}


@versioned
@dataclass(eq=False)
class CustomTimeouts(_Record):
    """How long a provider may take for each operation, written like ``30s``, ``10m`` or ``1h``."""

    create: str | None = None
    update: str | None = None
    delete: str | None = None
    read: str | None = None


@versioned
@dataclass(eq=False)
class Alias(_Record):
    """A name under which a resource was known before. The parts that are left out were as they are now."""

    name: str | None = _SAME
    type_: str | None = _SAME
    parent: Resource | Input[str] | None = _SAME
    stack: Input[str] | None = _SAME
    project: Input[str] | None = _SAME


def as_list(value: Any) -> list[Any]:
    """Returns a new list of an option's items. Anything but a sequence is one item."""
    if value is None:
        return []
    if isinstance(value, Sequence) and not isinstance(value, str):
        return list(value)
    return [from_awaitable(value) if is_awaitable(value) else value]


def _by_package(earlier: Any, later: Any) -> dict[str, Any] | None:
    groups = (group.values() if isinstance(group, Mapping) else group or () for group in (earlier, later))
    return {provider.package: provider for group in groups for provider in group} or None


_MERGERS: dict[MergeStep, Callable[[Any, Any], Any]] = {
    MergeStep.Keep: lambda earlier, _: earlier,
    MergeStep.Take: lambda _, later: later,
    MergeStep.Join: lambda earlier, later: as_list(earlier) + as_list(later),
    MergeStep.ByPackage: _by_package,
    MergeStep.PerEvent: ResourceHookBinding.merge,
}


class ResourceOptions(GeneratedOptions):
    """The options of one resource."""

    ignore_all_except = None

    if not TYPE_CHECKING:

        @functools.wraps(GeneratedOptions.__init__)
        def __init__(self, *args, **options):
            if not options.keys() <= OPTION_KINDS.keys():
                raise TypeError(_unknown_option(min(options.keys() - OPTION_KINDS.keys())))
            if len(args) > len(OPTION_KINDS):
                raise TypeError(_reference.unsupported("a further positional argument of ResourceOptions"))
            GeneratedOptions.__init__(self, *args, **options)
            if self.depends_on is not None:
                _check_dependencies(self.depends_on)

    def merge(opts1: ResourceOptions | None, opts2: ResourceOptions | None) -> ResourceOptions:
        """Returns new options with ``opts2`` laid over ``opts1``, either of which may be ``None``.

        Lists are joined, providers are merged by package, and any other option takes the later value that is
        set. It works as a method and as ``ResourceOptions.merge(opts1, opts2)``.
        """
        for opts in (opts1, opts2):
            if opts is not None and not isinstance(opts, ResourceOptions):
                raise TypeError(
                    f"Only ResourceOptions can be merged with ResourceOptions, not {type(opts).__name__}"
                )
        merged = ResourceOptions() if opts1 is None else opts1._copy()
        values = vars(merged)
        for name, later in _set_options(opts2).items() if opts2 is not None else ():
            earlier = values.get(name)
            values[name] = _MERGERS[merge_step(name, earlier, later)](earlier, later)
        # Programs append to the merged `depends_on`, and index the merged `providers` by package.
        merged.depends_on = as_list(merged.depends_on)
        if merged.providers is not None:
            merged.providers = _by_package(merged.providers, None)
        return merged

    def __getstate__(self) -> dict[str, Any]:
        # Stored dynamic providers hold pickled options without this one, so it is left out while unset.
        return {name: it for name, it in vars(self).items() if it is not None or name != "ignore_all_except"}

    def _copy(self) -> ResourceOptions:
        if type(self) is not ResourceOptions:
            return copy.copy(self)
        duplicate = object.__new__(ResourceOptions)
        duplicate.__dict__ = vars(self).copy()
        return duplicate

    def _depends_on_list(self) -> list[Any]:
        return as_list(self.depends_on)


def _check_dependencies(depends_on: Any) -> None:
    for item in depends_on if isinstance(depends_on, Sequence) else (depends_on,):
        if not isinstance(item, Output) and not is_awaitable(item) and not _is_resource(item):
            problem = f"the option depends_on expected resources, but got {type(item).__name__}"
            raise TypeError(coded("invalid-option", problem))


def _is_resource(item: Any) -> bool:
    return getattr(item.__class__, "_sent_as", None) is ValueKind.Resource


def _unknown_option(name: str) -> str:
    return unknown_option(name, _reference.version())


def _set_options(opts: Any) -> dict[str, Any]:
    options = {name: value for name, value in vars(opts).items() if value is not None}
    if options.keys() <= OPTION_KINDS.keys():
        return options
    known = attributes(opts, OPTION_KINDS.keys(), _unknown_option)
    return {name: value for name, value in options.items() if name in known}


def given_options(opts: Any) -> dict[str, Any]:
    """Returns a shallow copy of the options that are set and that go to the core."""
    options = _set_options(opts)
    options.pop("transformations", None)  # These have run in the constructor already.
    return options


def encode_options(run: Run, options: dict[str, Any], hook_prefix: str) -> Values:
    """Replaces transforms and migrations with ids and hooks with names, and starts the encoding."""
    for name, value in options.items():
        if name in NAME_LISTS:
            if type(value) is not list and isinstance(value, (Set, ValuesView)):
                options[name] = list(value)
        elif name in _FUNCTIONS:
            options[name] = [run.number(function) for function in value]
        elif name == "hooks":
            options[name] = hooks.names(value, hook_prefix)
    return Values(options, in_options=True)


@dataclass(eq=False, repr=False)
class ResourceTransformationArgs:
    """A resource under construction, as a transformation sees it."""

    resource: Resource
    type_: str
    name: str
    props: Inputs
    opts: ResourceOptions


@versioned
@dataclass(eq=False, repr=False)
class ResourceTransformationResult:
    """The inputs and options that a transformation wants instead."""

    props: Inputs
    opts: ResourceOptions


@dataclass(eq=False, repr=False)
class ResourceTransformArgs:
    """A resource that the engine is about to register, as a transform sees it. Keys are in wire spelling."""

    custom: bool
    type_: str
    name: str
    props: Inputs
    opts: ResourceOptions


@versioned
@dataclass(eq=False, repr=False)
class ResourceTransformResult:
    """The inputs and options that a transform wants instead."""

    props: Inputs
    opts: ResourceOptions


@dataclass(eq=False, repr=False)
class StateMigrationArgs:
    """The stored state of the resource ``urn`` and of those under it."""

    urn: str
    old_state: list[dict[str, Any]]


@versioned
@dataclass(eq=False, repr=False)
class StateMigrationResult:
    """The state to store instead and, for each URN that is gone, the one that takes its place."""

    new_state: list[dict[str, Any]]
    successors: dict[str, str] | None = None


ResourceTransformation = Callable[[ResourceTransformationArgs], ResourceTransformationResult | None]
"""Edits a resource in its constructor, or returns ``None`` to leave it alone."""

ResourceTransform = Callable[
    [ResourceTransformArgs], Awaitable[ResourceTransformResult | None] | ResourceTransformResult | None
]
"""Edits a resource when the engine asks, or returns ``None`` to leave it alone."""

StateMigration = Callable[
    [StateMigrationArgs], Awaitable[StateMigrationResult | None] | StateMigrationResult | None
]
"""Rewrites stored state when the engine asks, or returns ``None`` to leave it alone."""
