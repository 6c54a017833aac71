"""The machinery under ``Output``: a cell that settles once, and the ways to derive one from others."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from ._loop import SCHEDULER, _ensure_event_loop
from ._native import contains_unknowns
from .errors import RunError

if TYPE_CHECKING:
    from ._node import Node

Data: TypeAlias = "tuple[Any, bool, bool, frozenset[Node]]"
"""A value, whether it is known, whether it is secret, and the resources that it came from."""

State: TypeAlias = "Data | BaseException"

NOTHING: frozenset[Any] = frozenset()
SCALARS = frozenset({str, int, float, bool, type(None)})

UNSETTLED: dict[Cell, object] = {}
"""Cells that the run still waits for, each with the function or source line that it stands for."""

FAILED: dict[Cell, BaseException] = {}
"""Failures that no later ``apply`` or ``recover`` has taken over. Any one of them fails the run."""


class Unknown:
    """The type of a value that a preview cannot know yet."""

    def __init__(self) -> None:
        pass


UNKNOWN = Unknown()
"""Stands for a value that a preview cannot know yet."""


class Cell:
    """Settles once, with data or a failure. A resource's property is decoded when first asked for."""

    _state: State | None = None
    _waiters: list[Callable[[State], object]] | None = None
    _taken_over = False
    _node: Node | None = None
    _node_key = ""

    def _poll(self) -> State | None:
        if self._state is None and self._node is not None:
            self._state = self._node.read(self)
        return self._state

    def _then(self, step: Callable[[State], object]) -> None:
        """Calls ``step`` with the state, never before the caller has yielded."""
        state = self._poll()
        if state is not None:
            SCHEDULER.soon(step, state)
        elif self._waiters is None:
            self._waiters = [step]
        else:
            self._waiters.append(step)

    def _settle(self, state: State) -> None:
        self._state = state
        UNSETTLED.pop(self, None)
        if not isinstance(state, tuple) and not self._taken_over and self._node is None:
            FAILED[self] = state
        if self._waiters:
            for step in self._waiters:
                SCHEDULER.soon(step, state)
            self._waiters = None

    def _hand_over(self) -> None:
        """Notes that a derived cell now answers for this one's failure."""
        self._taken_over = True
        if FAILED:
            FAILED.pop(self, None)

    def _forward(self, successor: Cell) -> None:
        """Settles ``successor`` as this cell does, and has it answer for a failure."""
        self._hand_over()
        self._then(successor._settle)

    def _adopt(self, result: Any, secret: bool, sources: frozenset[Node]) -> None:
        """Settles with what a callback returned: a value, another cell or an awaitable."""
        if type(result) in SCALARS:
            self._settle((result, True, secret, sources))
        elif isinstance(result, Cell):

            def join(state: State) -> None:
                if isinstance(state, tuple):
                    state = (state[0], state[1], state[2] or secret, state[3] | sources)
                self._settle(state)

            result._then(join)
        elif is_awaitable(result):
            self._follow(result, lambda value: data(value, True, secret, sources))
        else:
            self._settle(data(result, True, secret, sources))

    def _follow(self, awaitable: Awaitable[Any], to_data: Callable[[Any], Data]) -> None:
        def done(future: asyncio.Future[Any]) -> None:
            SCHEDULER.followed.discard(future)
            if future.cancelled():
                self._settle(RunError("An awaitable that an Output was waiting for was cancelled."))
            else:
                self._settle(future.exception() or to_data(future.result()))

        future = asyncio.ensure_future(awaitable, loop=_ensure_event_loop())
        SCHEDULER.followed.add(future)
        future.add_done_callback(done)

    def _as_future(self) -> asyncio.Future[Data]:
        if SCHEDULER.home not in (None, threading.get_ident()):
            raise RuntimeError("An Output can be awaited only in the program's own thread")
        future: asyncio.Future[Data] = _ensure_event_loop().create_future()

        def finish(state: State) -> None:
            if future.done():
                return
            if isinstance(state, tuple):
                future.set_result(state)
            else:
                future.set_exception(RuntimeError(state) if isinstance(state, StopIteration) else state)

        self._then(finish)
        SCHEDULER.kick()
        return future

    async def _wait(self) -> Data:
        state = self._poll()
        return state if isinstance(state, tuple) else await self._as_future()


def is_awaitable(value: object) -> bool:
    """Whether ``value`` can be awaited."""
    return hasattr(type(value), "__await__")


def data(value: Any, known: bool, secret: bool, sources: frozenset[Node]) -> Data:
    """Builds a cell's data. A value with an unknown part is itself unknown."""
    return (value, known and not contains_unknowns(value), secret, sources)


def as_failure(error: BaseException) -> BaseException:
    """Turns what a callback raised into the failure of its cell. An exit would abandon other work."""
    if isinstance(error, KeyboardInterrupt):
        raise error
    if isinstance(error, Exception):
        return error
    failure = RuntimeError(f"{error!r} was raised in a callback, while the program still had work to do")
    failure.__cause__ = error
    return failure.with_traceback(error.__traceback__)


def with_note(error: BaseException, note: str) -> BaseException:
    """Adds a line to an exception's traceback, unless it says that already."""
    notes = vars(error).setdefault("__notes__", [])
    if not any(note in said for said in (str(error), *notes)):
        notes.append(note)
    return error


def when_all(cells: Iterable[Cell], step: Callable[[], object]) -> None:
    """Calls ``step`` once every one of ``cells``, of which there is at least one, has settled."""
    left = 0

    def one_less(_: State) -> None:
        nonlocal left
        left -= 1
        if not left:
            step()

    for cell in cells:
        left += 1
        cell._then(one_less)
