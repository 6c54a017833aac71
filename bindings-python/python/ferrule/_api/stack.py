"""The root resource, stack outputs and stack-wide transforms."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Awaitable, Callable
from typing import Any

from .._native import Container, Treatment, coded, is_success
from .._reference import versioned
from .._run import ending
from .._run.background import Background
from .._run.position import caller
from .._run.run import Run
from .._run.waiting import StallWatch, _sync_await, until_finished, until_sent
from .._values import hints
from .._values.ancestors import Ancestors
from .._values.cell import SCALARS, is_awaitable
from .._values.types import is_output_type
from ..asset import Archive, Asset
from ..errors import RunError
from .invoke import InvokeTransform
from .options import ResourceTransform, ResourceTransformation
from .output import Inputs, Output
from .resource import ComponentResource, Resource
from .settings import get_project, get_stack, is_dry_run, run_for


class Stack(ComponentResource):
    """The parent of every resource that has no other. ``func``, if given, runs at once as the program."""

    def __init__(self, func: Callable[[], Any] | None = None) -> None:
        if Run.current().root is not None:
            problem = "This run has its root resource already. In a test, call set_mocks to start afresh"
            raise Exception(coded("invalid-use", problem))
        super().__init__("pulumi:pulumi:Stack", f"{get_project()}-{get_stack()}")
        self.outputs: dict[str, Any] = {}
        self._entry: Callable[[], Awaitable[Inputs | None]] | None = None
        self._takes_entry = False
        Run.current().root = self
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
                await result
            self._takes_entry = False
            if self._entry:
                result = self._entry()
                if not is_awaitable(result):
                    raise TypeError("pulumi.run got a plain function; define it with `async def`")
                self.outputs.update(await result or {})
        finally:
            self.register_outputs(_exported(self.outputs, Ancestors()))


def is_clean_exit(error: BaseException) -> bool:
    """Whether an exception would end the process with status 0."""
    return isinstance(error, SystemExit) and is_success(error.code)


async def run_program(
    run: Run, program: Callable[[], Any], other_tasks: set[Any] | None, owns_process: bool = False
) -> None:
    """Runs a program under a new root resource. Raises its first failure once all other work has ended.

    :param other_tasks: The tasks that are not the program's, or ``None`` if they can't be told apart.
    :param owns_process: Whether ``sys.exit(0)`` is a way to end it.
    """
    run.enter()
    run.has_program, process = True, os.getpid()
    root, raised = Stack(), None
    work = None if other_tasks is None else Background(other_tasks)
    with work.tracking(run) if work else contextlib.nullcontext(), StallWatch(run) as watch:
        try:
            await root._run(program)
        except (Exception, SystemExit) as error:
            raised = error
        if os.getpid() != process:
            problem = "a forked process can't go on with the program; end it with os._exit"
            raise raised or RunError(coded("invalid-use", problem))
        if raised and not (owns_process and is_clean_exit(raised)):
            run.errors.append(raised)
        await until_finished(run, watch, work)
        if raised not in run.errors:
            await ending.conclude(run)
    if raised:
        raise ending.explained(raised)


def _root(action: str) -> Stack:
    root = run_for(action).root
    if not isinstance(root, Stack):
        problem = f"There is no stack, so this code can't {action}. Call it in a program, or under mocks"
        raise RunError(coded("invalid-use", problem))
    return root


@versioned
def export(name: str, value: Any) -> None:
    """Makes ``value`` an output of the stack. An object is exported as a map of its public attributes."""
    _root("export a value").output(name, value)


@versioned
def run(program: Callable[[], Awaitable[Inputs | None]]) -> None:
    """Has an ``async`` function run once the module has loaded. A mapping that it returns is exported."""
    if not callable(program):
        raise TypeError(
            f"pulumi.run takes the async function itself, uncalled, and not a {type(program).__name__}"
        )
    root = _root("set an entry point")
    if not root._takes_entry:
        problem = "A program has one entry point: give it to pulumi.run a single time, while the module loads"
        raise RunError(coded("invalid-use", problem))
    root._entry, root._takes_entry = program, False


def _exported(value: Any, outer: Ancestors) -> Any:
    """Turns objects into maps and iterables into lists, and cuts cycles."""
    if type(value) in SCALARS or isinstance(value, (str, Asset, Archive)) or outer.is_too_deep:
        return value
    if isinstance(value, Output) or is_awaitable(value):
        output = value if isinstance(value, Output) else Output.from_input(value)
        return output.apply(lambda inner: _exported(inner, outer))
    is_data = is_output_type(type(value)) or hasattr(value, "__iter__")
    kind = Container.Data if is_data else Container.Object
    kind = Container.Resource if isinstance(value, Resource) else kind
    treatment = Treatment(kind, outer.is_inside(value), is_dry_run())
    if not treatment.copy:
        return value.urn if treatment.urn else None
    if (copy := outer.recall(value)) is not None:
        return copy
    ancestors = Ancestors(outer, value)
    if is_output_type(type(value)):
        fields = hints.to_wire_dict(value)
    elif isinstance(value, dict):
        fields = value
    elif kind == Container.Data:
        return ancestors.remember(value, [_exported(item, ancestors) for item in value])
    elif hasattr(value, "__dict__"):
        fields = {
            name: it for name, it in vars(value).items() if not name.startswith(treatment.private or ())
        }
        fields.update({treatment.mark: True} if treatment.mark else {})
    else:
        return value
    return ancestors.remember(value, {name: _exported(fields[name], ancestors) for name in fields})


@versioned
def register_stack_transformation(t: ResourceTransformation) -> None:
    """Adds a transformation for every resource that is constructed from now on."""
    root = _root("add a transformation")
    root._transformations = [*root._transformations, t]
    Run.current().core.add_stack_transformation(caller())


@versioned
def register_resource_transform(t: ResourceTransform) -> None:
    """Adds a transform for every resource that is constructed from now on."""
    run = _after_earlier_requests()
    run.core.add_transform(run.number(t))
    if note := getattr(run.settings.monitor, "_note_transform", None):
        note(t)


def register_stack_transform(t: ResourceTransform) -> None:
    """The older name of :func:`register_resource_transform`."""
    register_resource_transform(t)


@versioned
def register_invoke_transform(t: InvokeTransform) -> None:
    """Adds a transform for every provider function that is called from now on."""
    run = _after_earlier_requests()
    run.core.add_invoke_transform(run.number(t))
    if note := getattr(run.settings.monitor, "_note_invoke_transform", None):
        note(t)


def _after_earlier_requests() -> Run:
    run = run_for("add a transform")
    _sync_await(until_sent(run))
    return run
