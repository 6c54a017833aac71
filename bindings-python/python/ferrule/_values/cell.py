"""The state behind an ``Output``: a cell that settles once, and the ways to derive one from others."""

from __future__ import annotations

import asyncio
import traceback
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

from .._native import ValueKind, coded, contains_unknowns
from ..errors import RunError

Data: TypeAlias = "tuple[Any, bool, bool, frozenset[Any]]"
"""A value, whether it is known, whether it is secret, and the nodes of the resources that it came from."""

State: TypeAlias = "Data | BaseException"
Action: TypeAlias = "Callable[[State], object]"
C = TypeVar("C", bound="Cell")

NO_SOURCES: frozenset[Any] = frozenset()
SCALARS = frozenset({str, int, float, bool, type(None)})


class Unknown:
    """The type of a value that a preview cannot know yet."""

    _sent_as = ValueKind.Unknown


UNKNOWN = Unknown()
"""Stands for a value that a preview cannot know yet."""


class Owner(Protocol):
    """What a cell needs from the run that it was made in."""

    pending: dict[Cell, object]
    """The cells that the run still waits for, each with the function or source line that made it."""
    failed: dict[Cell, BaseException]
    """Failures that no later ``apply`` or ``recover`` has handled. Any one of them fails the run."""

    def soon(self, action: Callable[[Any], object], argument: Any) -> None: ...
    def request_flush(self) -> None: ...
    def wait_for_foreign(self, cell: Cell, action: Action) -> None: ...
    def start(self, awaitable: Awaitable[Any]) -> asyncio.Future[Any]: ...


class Source(Protocol):
    """A resource, which settles the cells of its properties when they are first asked for."""

    id: int

    def read(self, cell: Cell) -> State | None: ...


class Cell:
    """Settles once, with data or a failure.

    The state is in slots and left out of ``dir``, so that nothing that lists attributes shows a secret.
    A cell that is made settled has ``_state`` alone, and a resource's has ``_node`` and ``_key`` besides.
    """

    __slots__ = ("_is_handled", "_key", "_needs", "_node", "_owner", "_state", "_waiters")

    _state: State | None
    _owner: Owner
    _waiters: list[Action] | None
    _needs: Sequence[Cell]
    """The cells that must, for certain, settle before this one can."""
    _is_handled: bool
    _node: Source | None
    _key: str

    def _track(self: C, owner: Owner, origin: object = None) -> C:
        """Makes the run wait for this cell. ``origin`` describes the cell if it never settles."""
        self._state = self._waiters = self._node = None
        self._owner, self._needs, self._is_handled = owner, (), False
        owner.pending[self] = origin
        return self

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name not in Cell.__slots__]

    def _poll(self) -> State | None:
        if self._state is None and self._node is not None:
            self._state = self._node.read(self)
        return self._state

    def _then(self, action: Action, owner: Owner) -> None:
        """Schedules ``action`` on ``owner`` with the settled state, never before the caller has yielded."""
        state = self._poll()
        if state is not None:
            owner.soon(action, state)
        elif self._owner is not owner:
            owner.wait_for_foreign(self, action)
        elif self._waiters is None:
            self._waiters = [action]
        else:
            self._waiters.append(action)

    def _after(self, source: Cell, action: Action) -> None:
        """Calls ``action`` once ``source`` has settled."""
        self._needs = (source,)
        source._then(action, self._owner)

    def _after_all(self, sources: Sequence[Cell], action: Callable[[], object]) -> None:
        """Calls ``action`` once all of ``sources`` have settled. There must be at least one."""
        self._needs, left = sources, len(sources)

        def one_less(_: State) -> None:
            nonlocal left
            left -= 1
            if not left:
                action()

        for source in sources:
            source._then(one_less, self._owner)

    def _settle(self, state: State) -> None:
        self._state, self._needs, owner = state, (), self._owner
        owner.pending.pop(self, None)
        if not isinstance(state, tuple) and self._node is None and not self._is_handled:
            owner.failed[self] = state
        if self._waiters:
            for action in self._waiters:
                owner.soon(action, state)
            self._waiters = None

    def _mark_handled(self) -> None:
        """Notes that other code handles this cell's failure, so that the failure alone won't fail the run."""
        self._is_handled = True
        if isinstance(self._state, BaseException) and self._node is None:
            self._owner.failed.pop(self, None)

    def _adopt(self, result: Any, secret: bool, sources: frozenset[Any]) -> None:
        """Settles with what a callback returned: a value, another cell or an awaitable."""
        if type(result) in SCALARS:
            self._settle((result, True, secret, sources))
        elif isinstance(result, Cell):

            def join(state: State) -> None:
                if isinstance(state, tuple):
                    state = (state[0], state[1], state[2] or secret, state[3] | sources)
                self._settle(state)

            self._after(result, join)
        elif is_awaitable(result):
            self._follow(result, lambda value: data(value, True, secret, sources), secret)
        else:
            self._settle(data(result, True, secret, sources))

    def _follow(
        self, awaitable: Awaitable[Any], to_data: Callable[[Any], Data], secret: bool = False
    ) -> None:
        def done(future: asyncio.Future[Any]) -> None:
            if future.cancelled():
                problem = "An awaitable that an Output was waiting for was cancelled."
                self._settle(RunError(coded("invalid-value", problem)))
            elif error := future.exception():
                self._settle(without_locals(error) if secret else error)
            else:
                self._settle(to_data(future.result()))
            self._owner.request_flush()

        self._needs = ()
        if hasattr(awaitable, "cr_frame"):
            self._owner.pending[self] = awaitable
        self._owner.start(awaitable).add_done_callback(done)


def is_awaitable(value: object) -> bool:
    """Whether ``await`` accepts ``value``."""
    return hasattr(type(value), "__await__")


def data(value: Any, known: bool, secret: bool, sources: frozenset[Any]) -> Data:
    """Builds a cell's data. A value with an unknown part is itself unknown."""
    return (value, known and not contains_unknowns(value), secret, sources)


def as_failure(error: BaseException, secret: bool = False) -> BaseException:
    """Turns a callback's exception into its cell's failure. An exit becomes an error, or work is lost."""
    if isinstance(error, KeyboardInterrupt):
        raise error
    # Drops the catching frame, which holds the value and can't be cleared while it runs.
    error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
    if not isinstance(error, Exception):
        problem = f"{error!r} was raised in a callback, while the program still had work to do"
        failure = RuntimeError(coded("early-exit", problem))
        failure.__cause__ = error
        error = failure.with_traceback(error.__traceback__)
    return without_locals(error) if secret else error


def without_locals(error: BaseException) -> BaseException:
    """Clears the local variables in a traceback, since test runners and error reporters print them."""
    left: list[BaseException | None] = [error]
    seen: set[int] = set()
    while left:
        if (each := left.pop()) is not None and id(each) not in seen:
            seen.add(id(each))
            traceback.clear_frames(each.__traceback__)
            left += (each.__cause__, each.__context__, *getattr(each, "exceptions", ()))
    return error


def with_note(error: BaseException, note: str) -> BaseException:
    """Adds a line to an exception's traceback, unless it says that already."""
    notes = vars(error).setdefault("__notes__", [])
    if not any(note in said for said in (str(error), *notes)):
        notes.append(note)
    return error
