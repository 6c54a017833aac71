"""The queue of steps that run once the user's code has yielded.

Outputs and registrations cost no task each. They append a step here, and one asyncio callback runs them all.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import socket
import threading
import weakref
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar, cast

from .._values.cell import Cell, Data, State, Step
from .loop import Loop, _ensure_event_loop, listen, running_loop

T = TypeVar("T")


class Served(Protocol):
    """What the scheduler needs from its run."""

    def enter(self) -> object: ...
    def collect(self) -> bool: ...
    def end_turn(self) -> bool: ...


class Scheduler:
    """Runs one run's steps in order. It stays with an event loop while that runs, and then moves on."""

    def __init__(self, run: Served) -> None:
        self._run = run
        self.steps: deque[tuple[Callable[[Any], object], Any]] = deque()
        self._last: deque[Callable[[], object]] = deque()
        self.pending: dict[Cell, object] = {}
        self.failed: dict[Cell, BaseException] = {}
        self.lenders: set[Scheduler] = set()
        """Other runs that this one keeps going, since it uses their outputs or has taken their place."""
        self.progress = 0
        self.blocked = 0
        """How many blocking calls are on the stack."""
        self._loop: Loop | None = None
        self._process = 0
        self._moving = threading.RLock()
        self._flush_due = False
        self._watchers: list[asyncio.Future[None]] = []
        self._doorbell: socket.socket | None = None
        self._stop_listening: Callable[[], object] | None = None

    def new_ringer(self) -> int:
        """Returns a socket handle, owned by the caller, on which any byte says that the core has news."""
        self._doorbell, ringer = socket.socketpair()
        weakref.finalize(self, self._doorbell.close).atexit = False
        self._doorbell.setblocking(False)
        ringer.setblocking(False)
        return ringer.detach()

    @property
    def is_elsewhere(self) -> bool:
        """Whether the steps run in another thread than this."""
        loop = self._loop
        if loop is None or loop is running_loop():
            return False
        return loop.is_running() and self._process == os.getpid()

    @property
    def has_steps(self) -> bool:
        return bool(self.steps or self._last)

    def soon(self, step: Callable[[T], object], argument: T) -> None:
        """Runs ``step(argument)`` after the current code has yielded."""
        self.steps.append((step, argument))
        if not self._flush_due or self._loop is not running_loop():
            self.kick()

    def last(self, step: Callable[[], object]) -> None:
        """Runs ``step`` when no other is left, as if it were news from the engine."""
        self._last.append(step)
        self.kick()

    def kick(self) -> None:
        """Has a running loop, if there is one, get to the steps and events. Safe from any thread."""
        loop = running_loop()
        if (loop is self._loop or self._move_to(loop)) and loop and not self._flush_due:
            self._flush_due = True
            loop.call_soon(self._flush)

    def _move_to(self, loop: Loop | None) -> bool:
        with self._moving:
            if self._loop and self.is_elsewhere:
                with contextlib.suppress(RuntimeError):  # It has been closed just now.
                    self._loop.call_soon_threadsafe(self.kick)
                return False
            if loop:
                self._listen(False)
                self._loop, self._process, self._flush_due = loop, os.getpid(), False
            return True

    def _listen(self, wanted: bool) -> None:
        """A loop holds on to whoever listens, so a run does that only while the core has work in hand."""
        stop = self._stop_listening
        if wanted and not stop and self._loop and self._doorbell:
            self._stop_listening = listen(self._loop, self._doorbell, self.wake)
        elif stop and not wanted:
            self._stop_listening = None
            if self._process == os.getpid():
                stop()

    def wake(self) -> None:
        """Takes the core's events."""
        self._run.collect()
        # Steps can't run here: one that blocks needs this callback again, and asyncio can't re-enter it.
        self.kick()

    def run_steps(self) -> None:
        """Runs all steps. One that blocks runs this method again, further down the stack."""
        steps = self.steps
        while steps or self._last:
            self.progress += 1
            while steps:
                step, argument = steps.popleft()
                step(argument)
            while self._last:
                self._last.popleft()()

    def _flush(self) -> None:
        if self._loop is not running_loop():  # It was left over when this loop last stopped.
            return self.kick()
        self._flush_due = False
        self._run.enter()
        try:
            self.run_steps()
        except BaseException:
            self.kick()  # The loop reports the error, and the other steps still get their turn.
            raise
        is_busy = self._run.end_turn()
        self._listen(is_busy)
        while self._watchers and not is_busy:
            _release(self._watchers.pop())

    def next_lull(self) -> asyncio.Future[None]:
        """Returns a future that is done when a turn next ends with the core idle."""
        self._watchers.append(lull := asyncio.get_running_loop().create_future())
        return lull

    def start(self, awaitable: Awaitable[T]) -> asyncio.Future[T]:
        """Returns the future or task of an awaitable."""
        return asyncio.ensure_future(awaitable, loop=_ensure_event_loop())

    def borrow(self, cell: Cell, step: Step) -> None:
        """Waits for a cell of another run: one made at import, say, or under earlier mocks."""
        lender = cast("Scheduler", cell._owner)
        self.lenders.add(lender)
        lender.soon(lambda _: cell._then(lambda state: self.soon(step, state), lender), None)

    def succeed(self, earlier: Scheduler) -> None:
        """Takes on the work that the runs before this one have left."""
        self.lenders = {
            it for it in (earlier, *earlier.lenders) if it.has_steps or it.pending or it._stop_listening
        }

    def kick_all(self) -> None:
        """Like :meth:`kick`, for the lenders too."""
        for scheduler in (self, *self.lenders):
            scheduler.kick()

    def arrival(self, cell: Cell) -> asyncio.Future[None]:
        """Returns a future that is done when ``cell`` has settled. It has no result, as futures print it."""
        future: asyncio.Future[None] = _ensure_event_loop().create_future()
        cell._then(lambda _: _release(future), self)
        self.kick_all()
        return future


def _release(future: asyncio.Future[None]) -> None:
    loop = future.get_loop()
    if future.done() or loop.is_closed():
        return
    if loop is running_loop():
        future.set_result(None)
    else:
        loop.call_soon_threadsafe(_release, future)


def outcome(state: State | None) -> Data:
    """Returns a settled cell's data, or raises its failure."""
    if isinstance(state, tuple):
        return state
    assert state is not None
    raise state
