"""The queue of actions that run once the user's code has yielded.

Outputs and registrations need no asyncio task each. They queue an action, and one callback runs them all.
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

from .._values.cell import Action, Cell, Data, State
from .loop import Loop, _ensure_event_loop, listen, running_loop

T = TypeVar("T")


class RunServices(Protocol):
    """What the scheduler needs from its run."""

    def enter(self) -> object: ...
    def collect(self) -> bool: ...
    def end_turn(self) -> bool: ...


class Scheduler:
    """Runs the actions of one run in order. It uses one event loop until that stops, and then any other."""

    def __init__(self, run: RunServices) -> None:
        self._run = run
        self.actions: deque[tuple[Callable[[Any], object], Any]] = deque()
        self._last: deque[Callable[[], object]] = deque()
        self.pending: dict[Cell, object] = {}
        self.failed: dict[Cell, BaseException] = {}
        self.linked: set[Scheduler] = set()
        """The schedulers that this one keeps running: of runs whose outputs it uses, or that it replaced."""
        self.progress = 0
        self.blocked = 0
        """How many blocking calls are on the stack."""
        self._loop: Loop | None = None
        self._process = 0
        self._moving = threading.RLock()
        self._flush_due = False
        self._watchers: list[asyncio.Future[None]] = []
        self._wake_reader: socket.socket | None = None
        self._stop_listening: Callable[[], object] | None = None

    def new_wake_writer(self) -> int:
        """Returns a socket handle, owned by the caller, to which the core writes when it has events."""
        self._wake_reader, wake_writer = socket.socketpair()
        weakref.finalize(self, self._wake_reader.close).atexit = False
        self._wake_reader.setblocking(False)
        wake_writer.setblocking(False)
        return wake_writer.detach()

    @property
    def is_on_other_thread(self) -> bool:
        """Whether the scheduler's loop is running on another thread than the caller's."""
        loop = self._loop
        if loop is None or loop is running_loop():
            return False
        return loop.is_running() and self._process == os.getpid()

    @property
    def has_actions(self) -> bool:
        return bool(self.actions or self._last)

    def soon(self, action: Callable[[T], object], argument: T) -> None:
        """Runs ``action(argument)`` after the current code has yielded."""
        self.actions.append((action, argument))
        if not self._flush_due or self._loop is not running_loop():
            self.request_flush()

    def last(self, action: Callable[[], object]) -> None:
        """Runs ``action`` after all other actions, as if it were an event from the engine."""
        self._last.append(action)
        self.request_flush()

    def request_flush(self) -> None:
        """Asks the running loop, if there is one, to run the actions. Safe from any thread."""
        loop = running_loop()
        if (loop is self._loop or self._move_to(loop)) and loop and not self._flush_due:
            self._flush_due = True
            loop.call_soon(self._flush)

    def _move_to(self, loop: Loop | None) -> bool:
        with self._moving:
            if self._loop and self.is_on_other_thread:
                with contextlib.suppress(RuntimeError):  # The loop has just been closed.
                    self._loop.call_soon_threadsafe(self.request_flush)
                return False
            if loop:
                self._listen(False)
                self._loop, self._process, self._flush_due = loop, os.getpid(), False
            return True

    def _listen(self, wanted: bool) -> None:
        """Watches the wake-up socket only while the core is busy, since a reader keeps the run alive."""
        stop = self._stop_listening
        if wanted and not stop and self._loop and self._wake_reader:
            self._stop_listening = listen(self._loop, self._wake_reader, self.wake)
        elif stop and not wanted:
            self._stop_listening = None
            if self._process == os.getpid():
                stop()

    def wake(self) -> None:
        """Collects the core's events."""
        self._run.collect()
        # Actions can't run here: a blocking action needs this callback again, and asyncio can't re-enter it.
        self.request_flush()

    def run_actions(self) -> None:
        """Runs all actions. An action that blocks calls this method recursively."""
        actions = self.actions
        while actions or self._last:
            self.progress += 1
            while actions:
                action, argument = actions.popleft()
                action(argument)
            while self._last:
                self._last.popleft()()

    def _flush(self) -> None:
        if self._loop is not running_loop():  # This call was queued before the run moved to another loop.
            return self.request_flush()
        self._flush_due = False
        self._run.enter()
        try:
            self.run_actions()
        except BaseException:
            self.request_flush()  # The loop reports the error, and the other actions still get their turn.
            raise
        is_busy = self._run.end_turn()
        self._listen(is_busy)
        while self._watchers and not is_busy:
            _release(self._watchers.pop())

    def next_idle(self) -> asyncio.Future[None]:
        """Returns a future that is done when the actions have next run and the core is idle."""
        self._watchers.append(idle := asyncio.get_running_loop().create_future())
        return idle

    def start(self, awaitable: Awaitable[T]) -> asyncio.Future[T]:
        """Returns the future or task of an awaitable."""
        return asyncio.ensure_future(awaitable, loop=_ensure_event_loop())

    def wait_for_foreign(self, cell: Cell, action: Action) -> None:
        """Waits for a cell of another run, such as one made at import time or under earlier mocks."""
        other = cast("Scheduler", cell._owner)
        self.linked.add(other)
        other.soon(lambda _: cell._then(lambda state: self.soon(action, state), other), None)

    def take_over_from(self, earlier: Scheduler) -> None:
        """Takes over the unfinished work of the runs that this one replaces."""
        self.linked = {
            it for it in (earlier, *earlier.linked) if it.has_actions or it.pending or it._stop_listening
        }

    def request_flush_all(self) -> None:
        """Like :meth:`request_flush`, for the linked schedulers too."""
        for scheduler in (self, *self.linked):
            scheduler.request_flush()

    def arrival(self, cell: Cell) -> asyncio.Future[None]:
        """Returns a future that is done when ``cell`` settles. It has no result, since a repr shows that."""
        future: asyncio.Future[None] = _ensure_event_loop().create_future()
        cell._then(lambda _: _release(future), self)
        self.request_flush_all()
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
