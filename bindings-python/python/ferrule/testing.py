"""Runs a program on the offline planner, so that a test can assert what an update would do."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from . import _config, _native
from ._cell import FAILED, UNSETTLED
from ._loop import _sync_await
from ._run import run_program
from ._settings import CURRENT, SETTINGS, Settings, configure
from ._waiting import until_settled

__all__ = ["Plan", "Stack"]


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
    """What the planner can't know."""
    error: dict[str, Any] | None
    """Why the deployment would fail, if it would."""

    def __init__(self, plan: _native.Plan) -> None:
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

    def _check(self, assertion: str, *args: str) -> None:
        __tracebackhide__ = True
        if (problem := self._plan.check(assertion, args)) is not None:
            raise AssertionError(problem)

    def assert_no_changes(self) -> None:
        """Asserts that every resource is left alone."""
        self._check("no_changes")

    def assert_same(self, name: str) -> None:
        """Asserts that the resource is left alone."""
        self._check("same", name)

    def assert_created(self, name: str) -> None:
        """Asserts that the resource is created, and nothing else."""
        self._check("created", name)

    def assert_updated(self, name: str) -> None:
        """Asserts that the resource is updated in place."""
        self._check("updated", name)

    def assert_deleted(self, name: str) -> None:
        """Asserts that the resource is deleted without a successor."""
        self._check("deleted", name)

    def assert_replaced(self, name: str) -> None:
        """Asserts that the resource is replaced, in either order."""
        self._check("replaced", name)

    def assert_not_replaced(self, name: str) -> None:
        """Asserts that the resource survives, and that nothing the planner can't see could replace it."""
        self._check("not_replaced", name)

    def assert_deleted_first(self, name: str) -> None:
        """Asserts that the old resource is deleted before a successor exists."""
        self._check("deleted_first", name)

    def assert_deleted_before(self, name: str, other: str) -> None:
        """Asserts that both resources are deleted or replaced, and that ``name`` goes first."""
        self._check("deleted_before", name, other)

    def assert_fails(self, text: str = "") -> None:
        """Asserts that the deployment would fail, with an error that contains ``text``."""
        self._check("fails", text)


class Stack:
    """A stack that exists only in this test.

    :param project: The project's name in URNs. By default it is the one in ``state``, or ``project``.
    :param stack: The stack's name in URNs. By default it is the one in ``state``, or ``dev``.
    :param config: Configuration. A key without a namespace belongs to the project.
    :param rules: What providers would decide, by type token, as in a rules file.
    :param mocks: Results of functions and outputs of resources, as in a mocks file.
    :param state: The path of a file written by ``pulumi stack export``.
    """

    def __init__(
        self,
        *,
        project: str | None = None,
        stack: str | None = None,
        config: Mapping[str, Any] | None = None,
        rules: Mapping[str, Any] | None = None,
        mocks: Mapping[str, Any] | None = None,
        state: str | os.PathLike[str] | None = None,
    ) -> None:
        options = {"project": project, "stack": stack, "config": config, "rules": rules, "mocks": mocks}
        options["state"] = None if state is None else os.fspath(state)
        self._stack = _native.TestStack(_json({name: it for name, it in options.items() if it is not None}))

    def up(self, program: Callable[[], Any], config: Mapping[str, Any] | None = None) -> Plan:
        """Runs ``program``, keeps the new state and returns the plan. Raises if the deployment would fail."""
        return Plan(self._stack.up(self._run(program, config)))

    def plan(self, program: Callable[[], Any], config: Mapping[str, Any] | None = None) -> Plan:
        """Runs ``program`` and returns the plan, keeping nothing. ``config`` overrides the stack's."""
        return Plan(self._stack.plan(self._run(program, config)))

    def _run(self, program: Callable[[], Any], config: Mapping[str, Any] | None) -> _native.TestRun:
        run = self._stack.begin(_json(config))
        project, stack, values = run.facts()
        with _apart_from_other_tests():
            configure(Settings(project, stack, run, run, None, True, None, "organization", os.getcwd()))
            _config.set_all_config(values, [])
            _sync_await(run_program(program, until_settled))
        return run


def _json(value: Any) -> str:
    return json.dumps(value, default=dict)


@contextlib.contextmanager
def _apart_from_other_tests() -> Iterator[None]:
    """Puts aside whatever mocks or an earlier run have set up, and brings it back afterwards."""
    settings, config = dict(vars(SETTINGS)), _config.snapshot()
    tables: list[dict[Any, Any]] = [vars(CURRENT), UNSETTLED, FAILED]
    saved = [dict(table) for table in tables]
    for table in tables:
        table.clear()
    try:
        yield
    finally:
        vars(SETTINGS).update(settings)
        for table, contents in zip(tables, saved, strict=True):
            table.clear()
            table.update(contents)
        _config.set_all_config(*config)
