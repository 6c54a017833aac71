"""The ways to wait. None calls a run stuck on a suspicion: that takes proof, or ``ferrule:waitLimit``."""

from __future__ import annotations

import asyncio
import gc
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from types import TracebackType
from typing import Any, TypeVar

from .._native import POLL_SECONDS, Wait, coded
from .._values.cell import Cell, with_note
from . import background, stall
from .background import Background
from .jobs import Job
from .loop import _ensure_event_loop, reentered
from .position import Position, caller, whereabouts
from .registration import Dependencies
from .run import Run

T = TypeVar("T")

_PATIENCE_AFTER_FAILURE_SECONDS = 1
_POLL_SECONDS = 0.02


class Watch:
    """While it is entered, shows the core the run from time to time, and ends the wait if that gives up.

    :param waiting: What to cancel then. By default it is the current task.
    :param position: The line that waits, if it blocks.
    """

    def __init__(
        self, run: Run, waiting: asyncio.Future[Any] | None = None, position: Position | None = None
    ) -> None:
        self._run, self._position, self._earlier = run, position, len(run.gave_up)
        self._waiting: Any = waiting or asyncio.current_task()
        self._progress, self._still = -1, 0
        self.background: Background | None = None
        """The program's own work, from when the program has returned until the stack lets that work go."""

    def __enter__(self) -> Watch:
        self._run.watches.append(self)
        self._look_later()
        return self

    def _look_later(self) -> None:
        self._timer = self._waiting.get_loop().call_later(POLL_SECONDS, self._look)

    def __exit__(self, _: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._timer.cancel()
        self._run.watches.remove(self)
        if self._has_given_up and isinstance(error, asyncio.CancelledError):
            cause = self._run.gave_up[-1]
            raise cause.with_traceback(cause.__traceback__ or traceback) from cause.__cause__

    @property
    def _has_given_up(self) -> bool:
        return len(self._run.gave_up) > self._earlier

    def _look(self) -> None:
        run, scheduler = self._run, self._run.scheduler
        self._look_later()
        if not self._has_given_up and (run.has_core or scheduler.pending) and (error := self._judge()):
            # An earlier failure is the likely reason, and the one to report.
            run.errors += (*scheduler.failed.values(), error)
            run.gave_up.append(run.errors[0])
            scheduler.pending.clear()
        if self._has_given_up:
            self._waiting.cancel()
        run.collect()
        scheduler.kick_all()

    def _judge(self) -> BaseException | None:
        run, progress = self._run, self._run.scheduler.progress
        stands_still = progress == self._progress and not run.scheduler.has_steps and not run.is_busy()
        self._progress, self._still = progress, self._still + 1 if stands_still else 0
        # The search is costly, so it thins out: after 1, 2, 4, 8 … looks.
        if self._still.bit_count() == 1:
            if stall.deferrals(run):
                gc.collect()
            if hopeless := stall.hopeless(run):
                return run.core.stuck(hopeless)
        is_settled = not (run.scheduler.pending or run.scheduler.has_steps or run.is_busy())
        if not (is_settled and self.background and (work := self.background.unfinished())):
            return run.core.keep_waiting(progress, self._waits)
        try:
            if not run.core.keep_waiting_for_work(progress, work):
                self.background = None
        except Exception as error:
            return error
        return None

    def _waits(self) -> list[Wait]:
        positions = dict.fromkeys(watch.position for watch in self._run.watches)
        own = [Wait(f"what the program awaits at {it}") for it in positions if it and it.file]
        return stall.waits(self._run) + own

    @property
    def position(self) -> Position | None:
        """The user's line that waits."""
        is_task = isinstance(self._waiting, asyncio.Task)
        return self._position or (whereabouts(self._waiting.get_coro()) if is_task else None)


def _sync_await(awaitable: Awaitable[T]) -> T:
    """Blocks until ``awaitable`` is done, keeping the event loop turning even if called from inside it."""
    run = Run.current()
    future = run.scheduler.start(awaitable)
    with Watch(run, future, caller()):
        return block_on(run, future)


def block_on(run: Run, awaitable: Awaitable[T]) -> T:
    """Like :func:`_sync_await`, for something that keeps a watch of its own."""
    future, loop = run.scheduler.start(awaitable), _ensure_event_loop()
    loop.call_soon(run.scheduler.kick_all)
    return _interleave(run, future) if loop.is_running() else loop.run_until_complete(future)


def _interleave(run: Run, future: asyncio.Future[T]) -> T:
    run.scheduler.blocked += 1
    try:
        with reentered(future.get_loop()) as turn:
            while not future.done():
                turn()
    except SystemExit as error:
        failure = RuntimeError(
            coded("early-exit", f"{error!r} was raised in a task, while the program still had work to do")
        )
        run.errors.append(failure)
        raise failure from error
    finally:
        run.scheduler.blocked -= 1
    return future.result()


def wait_without_loop(run: Run, reply: Future[Any], patience: float) -> bool:
    """Waits for the core alone, and gives up when that has needed the event loop for ``patience`` seconds."""
    last_active = time.monotonic()
    while not wait([reply], timeout=0.001).done:
        if (run.collect() or run.is_busy()) and not run.unanswered:
            last_active = time.monotonic()
        elif not run.has_program and run.scheduler.is_elsewhere and run.scheduler.has_steps:
            run.scheduler.run_steps()  # Mocks may answer in any thread.
        elif time.monotonic() - last_active >= patience:
            break
    return reply.done()


async def _while(run: Run, is_open: Callable[[], bool], has_failed: Callable[[], object]) -> None:
    """Waits for a lull in which ``is_open`` no longer holds. A watch must be on."""
    scheduler = run.scheduler
    progress, since = -1, 0.0
    scheduler.kick()
    while True:
        await scheduler.next_lull()
        if scheduler.has_steps or run.is_busy():
            scheduler.kick()
        elif not is_open():
            return
        elif progress != scheduler.progress:
            progress, since = scheduler.progress, time.monotonic()
        elif has_failed() and time.monotonic() - since > _PATIENCE_AFTER_FAILURE_SECONDS:
            # The run has failed whatever happens now, and the failure may be why the rest stands still.
            run.errors += scheduler.failed.values()
            return


async def until_settled(run: Run) -> None:
    """Waits for every output and registration."""
    await _while(run, lambda: bool(run.scheduler.pending), lambda: run.errors or run.scheduler.failed)


async def until_sent(run: Run) -> None:
    """Waits for the resources and invokes so far, but for those that the caller itself holds up.

    It holds up the applies that it runs in. A program without other tasks also holds up its deferred outputs.
    """
    callers = {task for task in asyncio.all_tasks() if getattr(task.get_coro(), "cr_running", False)}

    def movable(cells: list[Cell]) -> set[Cell]:
        foreign = {end for end in stall.ends(cells) if end._owner is not run.scheduler}
        own = (end for end in stall.ends(cells) if not end._node and not isinstance(end, Dependencies))
        return foreign | {end for end in own if not stall.is_running(end)}

    def is_open() -> bool:
        pending = list(run.scheduler.pending)
        if not movable([cell for cell in pending if isinstance(cell, Job)]):
            return False
        return bool(movable(pending) - stall.deferrals(run).keys() or background.unfinished(run, callers))

    # The caller may yet recover an output that has failed.
    await _while(run, is_open, lambda: run.errors)


async def until_caught_up(run: Run) -> None:
    """Lets the runs whose place this one has taken get as far as they can."""
    for lender in tuple(run.scheduler.lenders):
        lull = lender.next_lull()
        lender.kick()
        await lull


async def until_finished(run: Run, watch: Watch, work: Background | None) -> None:
    """Waits for every output, and for the program's tasks, timers and threads, unless the run has failed."""
    scheduler, watch.background = run.scheduler, work
    try:
        while True:
            await until_settled(run)
            is_done = await watch.background.is_done() if watch.background else await asyncio.sleep(0, True)
            if run.errors or scheduler.failed or (not is_done and run.core.failure()):
                return
            if is_done and not (scheduler.has_steps or scheduler.pending or run.is_busy()):
                break
            await asyncio.sleep(_POLL_SECONDS)
    finally:
        watch.background = None
    for what, error in work.failures() if work else ():
        text = f"{what} raised {type(error).__name__} and nothing handled it, so resources may be missing"
        try:
            run.core.report("unfinished-work", text)
        except Exception as refusal:
            run.errors.append(with_note(error, str(refusal)))
