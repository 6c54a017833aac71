"""Waits until a program has nothing left to do, and tells one that is slow from one that is stuck."""

from __future__ import annotations

import asyncio
import sys
import threading
from collections.abc import Callable
from typing import Any

from ._cell import UNSETTLED
from ._loop import LOOKS_BEFORE_GIVING_UP, POLL_SECONDS, SCHEDULER
from ._session import LIVE, Session

STRAY_PATIENCE_SECONDS = 5
"""How long a run waits, with nothing else to do, for tasks and threads that no output depends on."""


def _has_work() -> bool:
    return bool(SCHEDULER.steps) or any(session.is_busy() for session in list(LIVE))


async def until_registered(session: Session) -> None:
    """Waits for the resources so far, as far as they can get without the caller."""
    await _while_possible(lambda: session.runtime.outstanding() is not None)


async def until_settled() -> None:
    """Waits for every output and registration that can still settle."""
    await _while_possible(lambda: bool(UNSETTLED))


async def until_finished() -> list[str]:
    """Waits for every output, and for a while for the program's own tasks and threads. Names those left."""
    loop = asyncio.get_running_loop()
    deadline = 0.0
    while True:
        await until_settled()
        await asyncio.sleep(0)
        if not (strays := _strays(loop)) and not SCHEDULER.steps:
            return []
        deadline = deadline or loop.time() + STRAY_PATIENCE_SECONDS
        if loop.time() > deadline:
            return strays
        await asyncio.sleep(POLL_SECONDS)
        if _has_work():
            deadline = 0.0


async def _while_possible(is_open: Callable[[], bool]) -> None:
    loop, looks, delay = asyncio.get_running_loop(), 0, 0.0
    while looks < LOOKS_BEFORE_GIVING_UP:
        await SCHEDULER.quiet(delay)
        delay = 0 if _has_work() else POLL_SECONDS
        if delay:
            if not is_open():
                return
            looks = 0 if _can_wake(loop) else looks + 1


def _working_threads() -> list[threading.Thread]:
    """The other threads, except for a pool's idle workers."""
    frames = sys._current_frames()
    others = (
        (it, frames.get(it.ident or 0))
        for it in threading.enumerate()
        if it is not threading.current_thread()
    )
    return [
        thread
        for thread, frame in others
        if frame
        and (frame.f_globals.get("__name__"), frame.f_code.co_name)
        != ("concurrent.futures.thread", "_worker")
    ]


def _timers(loop: Any) -> list[asyncio.TimerHandle]:
    """The program's own timers."""
    live = (timer for timer in loop._scheduled if not timer.cancelled())
    return [timer for timer in live if getattr(timer._callback, "__module__", None) != "ferrule._loop"]


def _can_wake(loop: Any) -> bool:
    """Whether a thread, timer or socket is left that could complete something."""
    awaits_something = SCHEDULER.followed or len(asyncio.all_tasks()) > 1
    if (awaits_something and _working_threads()) or loop._ready or _timers(loop):
        return True
    # Two are always there: the loop's own wake-up socket, and the doorbell.
    return len(loop._selector.get_map()) > 2 if hasattr(loop, "_selector") else bool(awaits_something)


def _strays(loop: Any) -> list[str]:
    """What may yet make resources, although no output waits for it."""
    threads = [f"the thread {thread.name}" for thread in _working_threads() if not thread.daemon]
    timers = ["a timer" for timer in _timers(loop) if timer.when() < loop.time() + STRAY_PATIENCE_SECONDS]
    tasks = asyncio.all_tasks() - {asyncio.current_task()} if _can_wake(loop) else ()
    return [
        *(f"the task {getattr(task.get_coro(), '__qualname__', task)}" for task in tasks),
        *threads,
    ] or timers


SCHEDULER.can_progress = lambda: _has_work() or _can_wake(asyncio.get_running_loop())
