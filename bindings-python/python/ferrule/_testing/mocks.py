"""Unit tests of a program, with mocks in the place of the engine and the providers."""

from __future__ import annotations

import functools
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._api.callbacks import revive_options
from .._api.invoke import InvokeTransform
from .._api.options import ResourceOptions, ResourceTransform
from .._api.output import Output
from .._api.settings import configure, get_project, get_root_directory, get_stack
from .._api.stack import Stack
from .._native import coded, split_urn
from .._reference import versioned
from .._run import ending
from .._run.run import Run
from .._run.settings import Settings
from .._run.waiting import StallWatch, block_on, until_caught_up, until_settled


class MockResourceArgs:
    """A resource that is being registered or read under mocks.

    :param typ: Its type token.
    :param name: Its name.
    :param inputs: Its inputs, in wire spelling.
    :param provider: The reference of its explicit provider, or empty.
    :param resource_id: The id that it is read or imported by, or empty.
    :param custom: Whether a provider manages it.
    :param transforms: Its own transforms, which mocks don't run.
    :param opts: Its options as the engine would get them: merged, inherited, and with paths in wire spelling.
    """

    provider: str | None = None
    resource_id: str | None = None
    custom: bool | None = None

    def __init__(
        self,
        typ: str,
        name: str,
        inputs: dict[str, Any],
        provider: str | None = None,
        resource_id: str | None = None,
        custom: bool | None = None,
        transforms: list[ResourceTransform] | None = None,
        opts: ResourceOptions | None = None,
    ) -> None:
        self.typ, self.name, self.inputs = typ, name, inputs
        self.provider, self.resource_id, self.custom = provider, resource_id, custom
        self.transforms, self.opts = transforms or [], opts or ResourceOptions()


@dataclass(eq=False, repr=False)
class MockCallArgs:
    """A provider function or method that is being called under mocks, with its provider's reference."""

    token: str
    args: dict[str, Any]
    provider: str


class Mocks(ABC):
    """Answers for the providers in a unit test."""

    @abstractmethod
    def new_resource(self, args: MockResourceArgs) -> tuple[str | None, dict[str, Any]]:
        """Returns the id and the outputs of a resource."""
        return ("", {})

    @abstractmethod
    def call(self, args: MockCallArgs) -> Any:
        """Returns a function's result: a dict, or a dict and a list of ``(argument, reason)`` failures."""
        return ({}, None)

    def register_transform(self, transform: ResourceTransform) -> None:  # noqa: B027
        """Is told of each transform that the program registers for the whole stack."""

    def register_invoke_transform(self, transform: InvokeTransform) -> None:  # noqa: B027
        """Is told of each invoke transform that the program registers."""


class MockMonitor:
    """Remembers what a program registered under ``mocks``."""

    class ResourceRegistration(NamedTuple):
        """A resource, with what the mocks returned for it."""

        urn: str
        id: str | None
        state: dict[str, Any]

    def __init__(self, mocks: Mocks) -> None:
        self.mocks = mocks
        self.resources: dict[str, MockMonitor.ResourceRegistration] = {}
        self._transforms: list[ResourceTransform] = []
        self._invoke_transforms: list[InvokeTransform] = []

    def make_urn(self, parent: str, type_: str, name: str) -> str:
        """Returns the URN that a mocked resource gets."""
        above = f"{split_urn(parent)[0]}$" if parent else ""
        return f"urn:pulumi:{get_stack()}::{get_project()}::{above}{type_}::{name}"

    def get_registered_resources(self) -> dict[str, ResourceRegistration]:
        """Returns the resources so far, by URN."""
        return dict(self.resources)

    def get_registered_transforms(self) -> list[ResourceTransform]:
        """Returns the transforms that were registered for the whole stack."""
        return list(self._transforms)

    def get_registered_invoke_transforms(self) -> list[InvokeTransform]:
        """Returns the invoke transforms that were registered."""
        return list(self._invoke_transforms)

    def _note_transform(self, transform: ResourceTransform) -> None:
        self._transforms.append(transform)
        getattr(self.mocks, "register_transform", id)(transform)

    def _note_invoke_transform(self, transform: InvokeTransform) -> None:
        self._invoke_transforms.append(transform)
        getattr(self.mocks, "register_invoke_transform", id)(transform)

    def _new_resource(
        self,
        run: Run,
        type_: str,
        name: str,
        custom: bool,
        inputs: dict[str, Any],
        options: dict[str, Any],
        transforms: list[float],
    ) -> tuple[str | None, dict[str, Any]]:
        functions, is_read = [run.functions[int(number)] for number in transforms], "id" in options
        opts = ResourceOptions(**revive_options(options), transforms=functions or None)
        known = (options.get("provider", ""), options.get("id" if is_read else "import_", ""))
        resource = MockResourceArgs(type_, name, inputs, *known, None if is_read else custom, functions, opts)
        id_, state = self.mocks.new_resource(resource)
        urn = self.make_urn(options.get("parent", ""), type_, name)
        self.resources[urn] = MockMonitor.ResourceRegistration(urn, id_, state)
        return id_, state

    def _call(self, token: str, args: dict[str, Any], options: dict[str, Any]) -> tuple[Any, list[Any]]:
        result = self.mocks.call(MockCallArgs(token, args, options.get("provider", "")))
        values, failures = (result, None) if isinstance(result, dict) else result
        return values, [(name, reason) for name, reason in failures or ()]


@versioned
def set_mocks(
    mocks: Mocks,
    project: str | None = None,
    stack: str | None = None,
    preview: bool | None = None,
    logger: logging.Logger | None = None,
    monitor: MockMonitor | None = None,
    organization: str | None = None,
) -> None:
    """Makes ``mocks`` answer for all resources and functions from now on. Log messages go to ``logger``."""
    monitor = monitor or MockMonitor(mocks)
    if not isinstance(monitor, MockMonitor) or any(
        name[0].isupper() for name in dir(monitor) if name != "ResourceRegistration"
    ):
        problem = (
            "Ferrule doesn't support a monitor that handles gRPC messages. "
            "The mocks get each resource's options in args.opts; or run the tests with FERRULE=off."
        )
        raise TypeError(coded("unsupported", problem))
    names = (project or "project", stack or "stack")
    logger = logger or logging.getLogger()
    configure(Settings(*names, monitor, logger, None, preview, None, organization, get_root_directory()))
    run = Run.current()
    earlier, run.root = run.root, None
    root = Stack()
    if isinstance(earlier, Stack):
        root._transformations, root.outputs = earlier._transformations, earlier.outputs


async def _run_test(body: Callable[[], Any]) -> None:
    """Runs one test, so that no failure carries over to the next."""
    first = Run.current()
    await until_caught_up(first)
    await ending.reset(first, unfinished=False)
    try:
        await _run_to_end(first, body)
        if Run.current() is not first:
            await _run_to_end(Run.current(), lambda: None)
    finally:
        for run in dict.fromkeys((first, Run.current())):
            await ending.reset(run, unfinished=True)


async def _run_to_end(run: Run, body: Callable[[], Any]) -> None:
    with StallWatch(run):
        try:
            result = Output.from_input(body())
            # The test may have called `set_mocks`, and then the new run is the one that could stall.
            with StallWatch(Run.current()):
                await result.future()
        except Exception as error:
            run.errors.append(error)
            await until_settled(run)
            raise
        await until_settled(run)
        await ending.conclude(run)


def test(fn: Callable[..., Any]) -> Callable[..., None]:
    """Makes a test wait for the output that it returns, and for every resource that it makes."""

    @functools.wraps(fn)
    def waiting(*args: Any, **kwargs: Any) -> None:
        block_on(Run.current(), _run_test(lambda: fn(*args, **kwargs)))

    return waiting


test.__test__ = False  # type: ignore[attr-defined]
