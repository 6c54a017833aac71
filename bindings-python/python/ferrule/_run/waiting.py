"""Waiting for a run's work. Only a proven deadlock or ``ferrule:waitLimit`` ends a wait early."""

from __future__ import annotations

import asyncio
import gc
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from types import TracebackType
from typing import Any, TypeVar

from .._native import POLL_SECONDS, coded
from .._values.cell import Cell, with_note
from . import background, stall
from .background import Background
from .jobs import Job
from .loop import _ensure_event_loop, reentered
from .position import Position, caller, position_of
from .registration import Dependencies
from .run import Run
from .stall import Wait

T = TypeVar("T")

_GRACE_AFTER_FAILURE_SECONDS = 1
_BACKGROUND_POLL_SECONDS = 0.02


class StallWatch:
    """Checks periodically for a deadlock or timeout, and cancels the waiting task if there is one.

    :param waiting: The future to cancel. By default it is the current task.
    :param position: The source line of a blocking call that waits.
    """

    def __init__(
        self, run: Run, waiting: asyncio.Future[Any] | None = None, position: Position | None = None
    ) -> None:
        self._run, self._position, self._earlier = run, position, len(run.gave_up)
        self._waiting: Any = waiting or asyncio.current_task()
        self.background: Background | None = None
        """The program's background work, while the run waits for it after the program has returned."""

    def __enter__(self) -> StallWatch:
        self._run.watches.append(self)
        self._poll_later()
        return self

    def _poll_later(self) -> None:
        self._timer = self._waiting.get_loop().call_later(POLL_SECONDS, self._poll)

    def __exit__(self, _: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._timer.cancel()
        self._run.watches.remove(self)
        if self._has_given_up and isinstance(error, asyncio.CancelledError):
            cause = self._run.gave_up[-1]
            raise cause.with_traceback(cause.__traceback__ or traceback) from cause.__cause__

    @property
    def _has_given_up(self) -> bool:
        return len(self._run.gave_up) > self._earlier

    def _poll(self) -> None:
        run, scheduler = self._run, self._run.scheduler
        self._poll_later()
        if not self._has_given_up and (run.has_core or scheduler.pending) and (error := self._check()):
            # An earlier failure is the likely cause, so it is the one to report.
            run.errors += (*scheduler.failed.values(), error)
            run.gave_up.append(run.errors[0])
            scheduler.pending.clear()
        if self._has_given_up:
            self._waiting.cancel()
        run.collect()
        scheduler.request_flush_all()

    def _check(self) -> BaseException | None:
        run, progress = self._run, self._run.scheduler.progress
        is_settled = not (run.scheduler.pending or run.scheduler.has_actions or run.is_busy())
        if not (is_settled and self.background and (work := self.background.unfinished())):
            return run.core.keep_waiting(progress, self._waits) or self._find_deadlock()
        try:
            if not run.core.keep_waiting_for_work(progress, work):
                self.background = None
        except Exception as error:
            return error
        return None

    def _find_deadlock(self) -> BaseException | None:
        run = self._run
        # The search is costly, so it happens only after 1, 2, 4, 8 … polls without progress.
        if run.core.stalled_polls().bit_count() != 1 or run.scheduler.has_actions:
            return None
        if stall.deferrals(run):
            gc.collect()
        return run.core.stuck(waits) if (waits := stall.deadlocks(run)) else None

    def _waits(self) -> list[Wait]:
        positions = dict.fromkeys(watch.position for watch in self._run.watches)
        own = [Wait(f"what the program awaits at {it}") for it in positions if it and it.file]
        return stall.waits(self._run) + own

    @property
    def position(self) -> Position | None:
        """The user's line that waits."""
        is_task = isinstance(self._waiting, asyncio.Task)
        return self._position or (position_of(self._waiting.get_coro()) if is_task else None)


def _sync_await(awaitable: Awaitable[T]) -> T:
    """Blocks until ``awaitable`` is done. The event loop keeps running, even if called from inside it."""
    run = Run.current()
    future = run.scheduler.start(awaitable)
    with StallWatch(run, future, caller()):
        return block_on(run, future)


def block_on(run: Run, awaitable: Awaitable[T]) -> T:
    """Like :func:`_sync_await`, for an awaitable that has its own :class:`StallWatch`."""
    future, loop = run.scheduler.start(awaitable), _ensure_event_loop()
    loop.call_soon(run.scheduler.request_flush_all)
    return _interleave(run, future) if loop.is_running() else loop.run_until_complete(future)


def _interleave(run: Run, future: asyncio.Future[T]) -> T:
    run.scheduler.blocked += 1
    try:
        with reentered(future.get_loop()) as run_once:
            while not future.done():
                run_once()
    except SystemExit as error:
        problem = f"{error!r} was raised in a task, while the program still had work to do"
        failure = RuntimeError(coded("early-exit", problem))
        run.errors.append(failure)
        raise failure from error
    finally:
        run.scheduler.blocked -= 1
    return future.result()


def wait_without_loop(run: Run, reply: Future[Any], timeout: float) -> bool:
    """Waits without running the loop. Gives up once the core has needed the loop for ``timeout`` seconds."""
    last_active = time.monotonic()
    while not wait([reply], timeout=0.001).done:
        if (run.collect() or run.is_busy()) and not run.unanswered:
            last_active = time.monotonic()
        elif not run.has_program and run.scheduler.is_on_other_thread and run.scheduler.has_actions:
            run.scheduler.run_actions()  # Mocks may answer in any thread.
        elif time.monotonic() - last_active >= timeout:
            break
    return reply.done()


async def _while(run: Run, is_pending: Callable[[], bool], has_failed: Callable[[], object]) -> None:
    """Waits until the run is idle and ``is_pending`` is false. The caller must hold a ``StallWatch``."""
    scheduler = run.scheduler
    progress, since = -1, 0.0
    scheduler.request_flush()
    while True:
        await scheduler.next_idle()
        if scheduler.has_actions or run.is_busy():
            scheduler.request_flush()
        elif not is_pending():
            return
        elif progress != scheduler.progress:
            progress, since = scheduler.progress, time.monotonic()
        elif has_failed() and time.monotonic() - since > _GRACE_AFTER_FAILURE_SECONDS:
            # The run has failed anyway, and the failure may be the cause of the stall.
            run.errors += scheduler.failed.values()
            return


async def until_settled(run: Run) -> None:
    """Waits for every output and registration."""
    await _while(run, lambda: bool(run.scheduler.pending), lambda: run.errors or run.scheduler.failed)


async def until_sent(run: Run) -> None:
    """Waits for the resources and invokes so far, except for those that are blocked by the caller.

    The caller blocks the applies that it runs in and, if no other task could resolve them, the deferred
    outputs.
    """
    callers = {task for task in asyncio.all_tasks() if getattr(task.get_coro(), "cr_running", False)}

    def able_to_settle(cells: list[Cell]) -> set[Cell]:
        foreign = {end for end in stall.root_causes(cells) if end._owner is not run.scheduler}
        own = (end for end in stall.root_causes(cells) if not end._node and not isinstance(end, Dependencies))
        return foreign | {end for end in own if not stall.is_running(end)}

    def is_pending() -> bool:
        pending = list(run.scheduler.pending)
        if not able_to_settle([cell for cell in pending if isinstance(cell, Job)]):
            return False
        return bool(
            able_to_settle(pending) - stall.deferrals(run).keys() or background.unfinished(run, callers)
        )

    # The caller may yet recover an output that has failed.
    await _while(run, is_pending, lambda: run.errors)


async def until_caught_up(run: Run) -> None:
    """Lets the runs that this one has replaced get as far as they can."""
    for other in tuple(run.scheduler.linked):
        idle = other.next_idle()
        other.request_flush()
        await idle


async def until_finished(run: Run, watch: StallWatch, work: Background | None) -> None:
    """Waits for every output, and for the program's tasks, timers and threads, unless the run has failed."""
    scheduler, watch.background = run.scheduler, work
    try:
        while True:
            await until_settled(run)
            is_done = await watch.background.is_done() if watch.background else await asyncio.sleep(0, True)
            if run.errors or scheduler.failed or (not is_done and run.core.failure()):
                return
            if is_done and not (scheduler.has_actions or scheduler.pending or run.is_busy()):
                break
            await asyncio.sleep(_BACKGROUND_POLL_SECONDS)
    finally:
        watch.background = None
    for what, error in work.failures() if work else ():
        text = f"{what} raised {type(error).__name__} and nothing handled it, so resources may be missing"
        try:
            run.core.report("unfinished-work", text)
        except Exception as refusal:
            run.errors.append(with_note(error, str(refusal)))
