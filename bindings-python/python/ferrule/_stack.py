"""The root resource, and what a program does to the stack as a whole."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from . import _hints
from ._cell import SCALARS, is_awaitable
from ._loop import Watchdog, _sync_await
from ._options import ResourceTransform, ResourceTransformation
from ._output import Inputs, Output
from ._resource import ComponentResource, Resource
from ._session import current
from ._settings import CURRENT, get_project, get_stack, is_dry_run
from ._trail import Trail
from ._types import is_output_type
from ._waiting import until_registered
from .asset import Archive, Asset
from .errors import RunError

if TYPE_CHECKING:
    from ._invoke import InvokeTransform


class Stack(ComponentResource):
    """The parent of every resource that has no other. ``func``, if given, runs at once as the program."""

    def __init__(self, func: Callable[[], Any] | None = None) -> None:
        if CURRENT.root is not None:
            raise Exception("Only one root Pulumi Stack may be active at once")
        super().__init__("pulumi:pulumi:Stack", f"{get_project()}-{get_stack()}")
        self.outputs: dict[str, Any] = {}
        self._entry: Callable[[], Awaitable[Inputs | None]] | None = None
        self._takes_entry = False
        CURRENT.root = self
        if func:
            _sync_await(self._run(func))

    def output(self, name: str, value: Any) -> None:
        """Sets one of the stack's outputs."""
        self.outputs[name] = value

    async def _run(self, program: Callable[[], Any]) -> None:
        """Runs a program, then the entry point that it gave to :func:`run`, and sends their exports."""
        self._takes_entry = True
        try:
            result = program()
            if is_awaitable(result):
                await _unless_stuck(result)
            self._takes_entry = False
            if self._entry:
                result = self._entry()
                if not is_awaitable(result):
                    raise TypeError("The function passed to pulumi.run must return an awaitable")
                self.outputs.update(await _unless_stuck(result) or {})
        finally:
            self.register_outputs(_exported(self.outputs, Trail()))


async def _unless_stuck(awaitable: Awaitable[Any]) -> Any:
    with Watchdog():
        return await awaitable


def _root() -> Stack:
    if not isinstance(CURRENT.root, Stack):
        raise RunError("There is no stack: this can be called only while a program runs, or under mocks")
    return CURRENT.root


def export(name: str, value: Any) -> None:
    """Makes ``value`` an output of the stack. An object is exported as a map of its public attributes."""
    _root().output(name, value)


def run(program: Callable[[], Awaitable[Inputs | None]]) -> None:
    """Has an ``async`` function run once the module has loaded. A mapping that it returns is exported."""
    if not callable(program):
        raise TypeError("pulumi.run expects a callable")
    root = _root()
    if not root._takes_entry:
        raise RunError("pulumi.run may only be called once")
    root._entry, root._takes_entry = program, False


def _exported(value: Any, outer: Trail) -> Any:
    """Turns objects into maps and iterables into lists, and cuts cycles."""
    if type(value) in SCALARS or isinstance(value, (str, Asset, Archive)) or outer.is_too_deep:
        return value
    if isinstance(value, Output) or is_awaitable(value):
        output = value if isinstance(value, Output) else Output.from_input(value)
        return output.apply(lambda inner: _exported(inner, outer))
    if outer.is_inside(value):
        return value.urn if isinstance(value, Resource) else None
    if (copy := outer.recall(value)) is not None:
        return copy
    trail = Trail(outer, value)
    if is_output_type(type(value)):
        fields = _hints.to_wire_dict(value)
    elif isinstance(value, dict):
        fields = value
    elif hasattr(value, "__iter__") and not isinstance(value, Resource):
        return trail.remember(value, [_exported(item, trail) for item in value])
    elif hasattr(value, "__dict__"):
        fields = {name: item for name, item in vars(value).items() if not name.startswith("_")}
        if isinstance(value, Resource) and is_dry_run():
            fields["@isPulumiResource"] = True
    else:
        return value
    return trail.remember(value, {name: _exported(fields[name], trail) for name in fields})


def register_stack_transformation(t: ResourceTransformation) -> None:
    """Adds a transformation for every resource that is constructed from now on."""
    root = _root()
    root._transformations = [*root._transformations, t]


def register_resource_transform(t: ResourceTransform) -> None:
    """Adds a transform for every resource that is constructed from now on."""
    _register("transform", t)


def register_stack_transform(t: ResourceTransform) -> None:
    """The older name of :func:`register_resource_transform`."""
    _register("transform", t)


def register_invoke_transform(t: InvokeTransform) -> None:
    """Adds a transform for every provider function that is called from now on."""
    _register("invoke_transform", t)


def _register(kind: str, transform: Any) -> None:
    session = current()
    _sync_await(until_registered(session))
    session.runtime.register_callback(kind, session.number(transform), "", False, False)
    if note := getattr(session.monitor, "_note", None):
        note(kind, transform)
