"""Runs a program on the simulator, so that a test can assert what an update would do."""

from __future__ import annotations

import asyncio
import json
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from .._api.callbacks import ApiLayer
from .._api.stack import run_program
from .._run.loop import running_loop
from .._run.run import Run
from .._run.settings import Settings, Simulator
from .._run.waiting import block_on
from .._tools import Plan as NativePlan
from .._tools import TestRun, TestStack
from ..errors import RunError

Program: TypeAlias = "Callable[[], Any] | str | os.PathLike[str]"
"""A function that declares resources, or the folder of a project."""


class Plan:
    """What a deployment would do.

    A resource is named by its logical name, or by ``type::name`` or its URN where two share a name. An
    assertion that doesn't hold raises :class:`AssertionError` with the whole plan in its message.
    """

    steps: list[dict[str, Any]]
    """The steps in execution order, each with its ``op``, ``urn``, ``type``, ``name`` and ``reasons``."""
    warnings: list[str]
    """The program's warnings, and the parts of it that couldn't be planned."""
    notes: list[str]
    """What the simulator can't know."""
    error: dict[str, Any] | None
    """Why the deployment would fail, if it would."""

    def __init__(self, plan: NativePlan) -> None:
        self._plan = plan
        vars(self).update(json.loads(plan.to_json()))

    def __str__(self) -> str:
        return self._plan.to_text()

    def ops(self, name: str) -> list[str]:
        """Returns a resource's operations, in order, in the engine's words."""
        return self._plan.ops(name)

    def reasons(self, name: str) -> list[str]:
        """Returns the sentences that explain a resource's operations."""
        return self._plan.reasons(name)

    def assert_no_changes(self) -> None:
        """Asserts that every resource is left alone."""
        self._plan.check("no_changes", [])

    def assert_same(self, name: str) -> None:
        """Asserts that the resource is left alone."""
        self._plan.check("same", [name])

    def assert_created(self, name: str) -> None:
        """Asserts that the resource is created, and nothing else."""
        self._plan.check("created", [name])

    def assert_updated(self, name: str) -> None:
        """Asserts that the resource is updated in place."""
        self._plan.check("updated", [name])

    def assert_deleted(self, name: str) -> None:
        """Asserts that the resource is deleted without a successor."""
        self._plan.check("deleted", [name])

    def assert_replaced(self, name: str) -> None:
        """Asserts that the resource is replaced, in either order."""
        self._plan.check("replaced", [name])

    def assert_not_replaced(self, name: str) -> None:
        """Asserts that the resource is certain to be neither replaced nor deleted."""
        self._plan.check("not_replaced", [name])

    def assert_kept(self, selector: str) -> None:
        """Like ``--keep``, asserts that every existing resource that ``selector`` matches survives."""
        self._plan.check("kept", [selector])

    def assert_deleted_first(self, name: str) -> None:
        """Asserts that the old resource is deleted before a successor exists."""
        self._plan.check("deleted_first", [name])

    def assert_deleted_before(self, name: str, other: str) -> None:
        """Asserts that both resources are deleted or replaced, and that ``name`` goes first."""
        self._plan.check("deleted_before", [name, other])

    def assert_fails(self, text: str = "") -> None:
        """Asserts that the deployment would fail, with an error that contains ``text``."""
        self._plan.check("fails", [text])


class Stack:
    """A stack that exists only in this test.

    :param project: The project's name in URNs. By default it is the one in ``state``, or ``project``.
    :param stack: The stack's name in URNs. By default it is the one in ``state``, or ``dev``.
    :param config: Configuration. A key without a namespace belongs to the project.
    :param rules: What providers would decide, by type token, as in a rules file.
    :param mocks: Results of functions and outputs of resources, as in a mocks file.
    :param state: The path of a file written by ``pulumi stack export``.
    :param providers: Whether to ask the installed provider plugins about the types that have no rules.
        It needs ``state``.
    """

    _folder: str | None = None

    def __init__(
        self,
        *,
        project: str | None = None,
        stack: str | None = None,
        config: Mapping[str, Any] | None = None,
        rules: Mapping[str, Any] | None = None,
        mocks: Mapping[str, Any] | None = None,
        state: str | os.PathLike[str] | None = None,
        providers: bool = False,
    ) -> None:
        options: dict[str, Any] = {"project": project, "stack": stack, "config": config}
        options |= {"rules": rules, "mocks": mocks, "providers": providers}
        options["state"] = None if state is None else os.fspath(state)
        self._stack = TestStack(
            _json({name: it for name, it in options.items() if it is not None}), self._folder
        )

    @classmethod
    def from_project(cls, folder: str | os.PathLike[str], **options: Any) -> Stack:
        """Returns a stack whose :meth:`up` and :meth:`plan` run the project in ``folder``, on its stack file.

        Each run is a process of its own, so it sees the files as they are then.

        :param options: Those of the constructor. ``config`` overrides the stack file.
        """
        stack = cls.__new__(cls)
        stack._folder = os.path.abspath(folder)
        cls.__init__(stack, **options)
        return stack

    def up(self, program: Program | None = None, config: Mapping[str, Any] | None = None) -> Plan:
        """Runs ``program``, keeps the new state and returns the plan. Raises if the deployment would fail."""
        return Plan(self._stack.up(self._run(program, config)))

    def plan(self, program: Program | None = None, config: Mapping[str, Any] | None = None) -> Plan:
        """Runs ``program`` and returns the plan, keeping nothing. ``config`` overrides the stack's."""
        return Plan(self._stack.plan(self._run(program, config)))

    def _run(self, program: Program | None, config: Mapping[str, Any] | None) -> TestRun:
        program = self._folder if program is None else program
        if isinstance(program, (str, os.PathLike)):
            return self._stack.run_project(os.fspath(program), _json(config), sys.executable)
        if program is None:
            raise TypeError("This stack has no project, so it needs a program; see Stack.from_project")
        return self._call(program, config)

    def _call(self, program: Callable[[], Any], config: Mapping[str, Any] | None) -> TestRun:
        test_run = self._stack.begin(_json(config))
        address, project, stack = test_run.settings()[:3]
        monitor = Simulator(address)  # It is served until `test_run` is freed.
        settings = Settings(project, stack, monitor, monitor, None, True, None, "organization", os.getcwd())
        run = Run(settings, ApiLayer)
        run.config = test_run.settings()[3]  # Tracebacks would print the secrets in a local variable.
        # In a loop that is already running, the program's tasks can't be told from other code's.
        shares_loop = running_loop() is not None

        async def deploy() -> None:
            await run_program(run, program, None if shares_loop else asyncio.all_tasks())

        try:
            with run.scoped():
                block_on(run, deploy())
        except BaseException as error:
            test_run.abandon()
            # These errors are typical of code that reads the empty result of an invoke without a mock.
            if isinstance(error, (AttributeError, KeyError, TypeError)) and (
                advice := test_run.missing_mocks()
            ):
                raise RunError(advice) from error
            raise
        return test_run


def _json(value: Any) -> str:
    return json.dumps(value, default=dict)
