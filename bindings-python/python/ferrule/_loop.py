"""The queue of steps that run once the user's code has yielded, and its ties to asyncio.

Outputs and registrations cost no task each. They append a step here, and one asyncio callback runs them all.
"""

from __future__ import annotations

import asyncio
import contextlib
import socket
import sys
import threading
from collections import deque
from collections.abc import Awaitable, Callable
from types import TracebackType
from typing import Any, TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.02
# A worker thread may have been given work that it has yet to start, so one look is not enough.
LOOKS_BEFORE_GIVING_UP = 10


class Scheduler:
    """Runs steps in order on whichever event loop is running, and wakes for the core's events."""

    def __init__(self) -> None:
        self.steps: deque[tuple[Callable[[Any], object], Any]] = deque()
        self.on_wake: Callable[[], None] = lambda: None
        self.on_turn_end: Callable[[], bool] = lambda: True
        """Tells the cores that the program has yielded, and returns whether they are all idle."""
        self.can_progress: Callable[[], bool] = lambda: True
        self.blocked = 0
        """How many blocking calls are on the stack."""
        self.doorbell, self._ringer = socket.socketpair()
        self.doorbell.setblocking(False)
        self._ringer.setblocking(False)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._flush_due = False
        self._watchers: list[asyncio.Future[None]] = []
        self.home: int | None = None
        """The thread of a real run. Steps run there and nowhere else."""
        self.followed: set[asyncio.Future[Any]] = set()
        """The program's own futures and tasks that an output waits for."""

    def new_ringer(self) -> int:
        """Returns a socket handle, owned by the caller, on which any byte wakes the loop."""
        return self._ringer.dup().detach()

    def ring(self) -> None:
        """Wakes the loop. Safe from any thread."""
        with contextlib.suppress(BlockingIOError):
            self._ringer.send(b"\0")

    def soon(self, step: Callable[[T], object], argument: T) -> None:
        """Runs ``step(argument)`` after the current code has yielded."""
        self.steps.append((step, argument))
        if not self._flush_due or self._loop is not asyncio._get_running_loop():
            self.kick()

    def kick(self) -> None:
        """Makes sure that the running loop, if there is one, gets to our steps and events."""
        if self.home not in (None, threading.get_ident()):
            return self.ring()
        loop = asyncio._get_running_loop()
        if loop is None:
            return
        if loop is not self._loop:
            self._loop, self._flush_due = loop, False
            self._listen(loop)
        if not self._flush_due:
            self._flush_due = True
            loop.call_soon(self._flush)

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        if sys.platform == "win32" and isinstance(loop, asyncio.ProactorEventLoop):

            def rung(_: object) -> None:
                self._listen(loop)
                self._wake()

            loop._proactor.recv(self.doorbell, 4096).add_done_callback(rung)
        else:
            loop.add_reader(self.doorbell, self._wake)

    def _wake(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self.doorbell.recv(4096)
        self.on_wake()
        # Steps can't run here: one that blocks needs this callback again, and asyncio can't re-enter it.
        self.kick()

    def _flush(self) -> None:
        # A step may block, which runs this method again further down the stack.
        self._flush_due = False
        steps = self.steps
        try:
            while steps:
                step, argument = steps.popleft()
                step(argument)
        except Exception:
            self.kick()  # The loop reports the error, and the other steps still get their turn.
            raise
        is_quiet = self.on_turn_end()
        while is_quiet and self._watchers:
            if not (watcher := self._watchers.pop()).done():
                watcher.set_result(None)

    async def quiet(self, delay: float = 0) -> None:
        """Waits until a turn ends with every core idle. It starts one after ``delay`` seconds."""
        loop = asyncio.get_running_loop()
        ended = loop.create_future()
        self._watchers.append(ended)
        start = loop.call_later(delay, self.kick)
        try:
            await ended
        finally:
            start.cancel()


SCHEDULER = Scheduler()


def _ensure_event_loop() -> asyncio.AbstractEventLoop:
    """Returns this thread's event loop, making one if it has none that is open."""
    with contextlib.suppress(RuntimeError):
        loop = asyncio.get_event_loop()
        if not loop.is_closed():
            return loop
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


class Watchdog:
    """While it is entered, cancels ``waiting`` if nothing is left that could complete it."""

    def __init__(self, waiting: asyncio.Future[Any] | None = None) -> None:
        self._waiting: Any = waiting or asyncio.current_task()
        self._looks = 0

    def __enter__(self) -> None:
        self._timer = self._waiting.get_loop().call_later(POLL_SECONDS, self._look)

    def _look(self) -> None:
        self._looks = 0 if SCHEDULER.can_progress() else self._looks + 1
        if self._looks < LOOKS_BEFORE_GIVING_UP:
            self.__enter__()
        else:
            self._waiting.cancel()

    def __exit__(self, _: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._timer.cancel()
        if self._looks == LOOKS_BEFORE_GIVING_UP:
            stuck = RuntimeError("the program waits for something that never settles")
            raise stuck.with_traceback(traceback) from None


def _sync_await(awaitable: Awaitable[T]) -> T:
    """Blocks until ``awaitable`` is done, keeping the event loop turning even if called from inside it."""
    loop: Any = _ensure_event_loop()
    future = asyncio.ensure_future(awaitable, loop=loop)
    if not loop.is_running():
        loop.call_soon(SCHEDULER.kick)
        loop.run_until_complete(future)
        return future.result()

    SCHEDULER.kick()
    task = asyncio.current_task(loop)
    owed = len(loop._ready)
    if task:
        asyncio.tasks._leave_task(loop, task)
    SCHEDULER.blocked += 1
    try:
        with Watchdog(future):
            while not future.done():
                loop._run_once()
    except SystemExit as error:
        raise RuntimeError(
            f"{error!r} was raised in a task, while the program still had work to do"
        ) from error
    finally:
        SCHEDULER.blocked -= 1
        # The iteration that we interrupted has counted its callbacks, and will pop that many.
        for _ in range(owed - len(loop._ready)):
            loop.call_soon(int).cancel()
        if task:
            asyncio.tasks._enter_task(loop, task)
    return future.result()
