"""Resource options, and the values that some of them take."""

from __future__ import annotations

import copy
import functools
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from ._cell import is_awaitable
from ._generated_options import MERGE, GeneratedOptions
from ._hooks import ResourceHookBinding
from ._output import Input, Inputs, Output, from_awaitable

if TYPE_CHECKING:
    from ._resource import Resource

ROOT_STACK_RESOURCE = None
"""As the ``parent`` of an :class:`Alias`, says that the resource used to have none."""

_SAME: Any = ...


@dataclass(eq=False)
class CustomTimeouts:
    """How long a provider may take for each operation, written like ``30s``, ``10m`` or ``1h``."""

    create: str | None = None
    update: str | None = None
    delete: str | None = None
    read: str | None = None


@dataclass(eq=False)
class Alias:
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


_RULES: dict[str, Callable[[Any, Any], Any]] = {
    "Append": lambda earlier, later: later if earlier is None else as_list(earlier) + as_list(later),
    "LastSet": lambda _, later: later,
    "ByPackage": _by_package,
    "PerEvent": ResourceHookBinding.merge,
}


class ResourceOptions(GeneratedOptions):
    __doc__ = GeneratedOptions.__doc__

    if not TYPE_CHECKING:

        @functools.wraps(GeneratedOptions.__init__)
        def __init__(self, *args, **options):
            if not options.keys() <= MERGE.keys():
                raise TypeError(_native.unknown_option(min(options.keys() - MERGE.keys())))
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
                raise TypeError(f"Expected a ResourceOptions instance, but got {type(opts).__name__}")
        merged = ResourceOptions() if opts1 is None else opts1._copy()
        values = vars(merged)
        for name, later in vars(opts2).items() if opts2 is not None else ():
            if later is not None and name in MERGE:
                values[name] = _RULES[MERGE[name]](values.get(name), later)
        # Programs go on to append to the one and to index the other.
        merged.depends_on = as_list(merged.depends_on)
        if merged.providers is not None:
            merged.providers = _by_package(merged.providers, None)
        return merged

    def _copy(self) -> ResourceOptions:
        if type(self) is not ResourceOptions:
            return copy.copy(self)
        twin = object.__new__(ResourceOptions)
        twin.__dict__ = vars(self).copy()
        return twin

    def _depends_on_list(self) -> list[Any]:
        return as_list(self.depends_on)


def _check_dependencies(depends_on: Any) -> None:
    from ._resource import Resource

    for item in depends_on if isinstance(depends_on, Sequence) else (depends_on,):
        if not isinstance(item, (Resource, Output)) and not is_awaitable(item):
            raise TypeError(f"the option depends_on expected resources, but got {type(item).__name__}")


@dataclass(eq=False, repr=False)
class ResourceTransformationArgs:
    """A resource under construction, as a transformation sees it."""

    resource: Resource
    type_: str
    name: str
    props: Inputs
    opts: ResourceOptions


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
