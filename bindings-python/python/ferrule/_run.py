"""Runs a program to its end. The engine deletes whatever a successful run didn't register."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import functools
import gc
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any, NoReturn

from ._cell import FAILED, UNSETTLED, with_note
from ._invoke import ask
from ._loop import SCHEDULER, Watchdog
from ._position import Position, caller
from ._session import Session, current
from ._stack import Stack
from ._waiting import STRAY_PATIENCE_SECONDS, until_finished, until_settled
from .errors import RunError

_ALLOCATIONS_PER_COLLECTION = 50_000


class _ExitGuard:
    """Turns exit status 0 into 1 when the process ends by a route that skipped the end of the run."""

    def __init__(self, session: Session) -> None:
        self._session, self._process, self._exit = session, os.getpid(), os._exit
        self.succeeded = False
        self.reported = False
        """Whether the launcher has been handed a failure, and so exits non-zero by itself."""
        atexit.register(self._at_exit)
        os._exit = self._hard_exit  # type: ignore[assignment]
        # The other `os.exec*` functions call these two.
        vars(os).update(execv=self._guarded(os.execv), execve=self._guarded(os.execve))

    @property
    def is_forked(self) -> bool:
        return os.getpid() != self._process

    def _objection(self, how: str) -> str | None:
        if self.succeeded:
            late = next(iter(self._session.errors), None) or self._session.runtime.failure()
            return str(late) if late else None
        outstanding = self._session.runtime.outstanding()
        detail = f"{outstanding} was registered" if outstanding else "its work was done"
        return f"the program ended {how} before {detail}"

    def _end(self, objection: str | None) -> None:
        self._session.runtime.flush_logs()
        if objection:
            with contextlib.suppress(OSError, ValueError):
                sys.stdout.flush()
                print(f"error: {objection}", file=sys.stderr, flush=True)
            self._exit(1)

    def _at_exit(self) -> None:
        if not self.is_forked:
            self._end(None if self.reported else self._objection("early"))

    def _hard_exit(self, status: int) -> None:
        if not self.is_forked:
            self._end(None if status % 256 else self._objection(f"with os._exit at {caller()}"))
        self._exit(status)

    def _guarded(self, replace_process: Callable[..., NoReturn]) -> Callable[..., NoReturn]:
        """The engine would take the other program's exit status for this one's."""

        @functools.wraps(replace_process)
        def guarded(*args: Any, **kwargs: Any) -> NoReturn:
            if not self.is_forked:
                self._end(self._objection(f"with os.exec at {caller()}"))
            replace_process(*args, **kwargs)

        return guarded


async def run_in_stack(func: Callable[[], Any]) -> None:
    """Runs ``func`` as the program of a stack. It returns only if every resource was registered."""
    session = current()
    guard = _ExitGuard(session)
    SCHEDULER.home = threading.get_ident()
    # Nearly all that a program allocates lives until its end, so frequent collections find nothing.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)

    def swallowed(_: object, context: dict[str, Any]) -> None:
        if "exception" in context:
            session.errors.append(context["exception"])

    asyncio.get_running_loop().set_exception_handler(swallowed)
    try:
        await run_program(func, until_finished, lambda: guard.is_forked)
    except SystemExit as leaving:
        guard.succeeded, guard.reported = _is_success(leaving), not _is_success(leaving)
        raise
    except (Exception, KeyboardInterrupt):
        guard.reported = True
        raise
    guard.succeeded = True


def _is_success(error: BaseException | None) -> bool:
    if not isinstance(error, SystemExit):
        return error is None
    # The system keeps only the low byte of a status.
    return error.code is None or (isinstance(error.code, int) and error.code % 256 == 0)


async def run_program(
    program: Callable[[], Any], wait: Callable[[], Awaitable[Any]], is_forked: Callable[[], bool] = bool
) -> None:
    """Runs a program under a new root resource, and raises its first failure once the rest has drained."""
    session, root = current(), Stack()
    raised: BaseException | None = None
    try:
        await root._run(program)
    except (Exception, SystemExit) as error:
        raised = error
    if is_forked():
        raise raised or RunError("a forked process can't go on with the program; end it with os._exit")
    if strays := await wait():
        text = f"the run ended while {strays[0]} was still going, after {STRAY_PATIENCE_SECONDS} s of waiting"
        session.runtime.warn(root._ferrule.id, f"{text}; await or stop it, so that no resource is left out")
    if _is_success(raised):
        await _conclude(session)
    if raised:
        raise raised


async def run_test(test: Callable[[], Awaitable[Any]]) -> None:
    """Runs one unit test under mocks. Failures don't carry over from one test to the next."""
    session = current()
    await _forget(session)
    try:
        try:
            with Watchdog():
                await test()
        finally:
            await until_settled()
        await _conclude(session)
        if current() is not session:
            await _conclude(current())
    finally:
        await _forget(session)


async def _forget(session: Session) -> None:
    if session.runtime.failure():
        await until_settled()
        with contextlib.suppress(Exception):
            await ask(session, session.runtime.finish)._wait()
    for leftovers in (FAILED, UNSETTLED, session.errors):
        leftovers.clear()


async def _conclude(session: Session) -> None:
    """Raises the first failure or, if there is none, tells the engine that the program is complete."""
    raise_failure(session)
    if UNSETTLED and not session.runtime.outstanding():
        raise RunError(
            f"{_stuck()} never settled; look for something awaited that is never resolved, "
            "or for an output that depends on itself"
        )
    await ask(session, session.runtime.finish)._wait()
    # Hooks have run meanwhile.
    await until_settled()
    raise_failure(session)


def raise_failure(session: Session) -> None:
    """Raises the first thing that went wrong, if anything did."""
    cause = session.runtime.failure()
    for error in (*session.errors, *FAILED.values()):
        raise with_note(error, str(cause)) if cause and session.original(cause) is not error else error
    if cause:
        raise session.original(cause)


def _stuck() -> str:
    """Names the oldest output that is still waiting and whose origin is known."""
    for origin in UNSETTLED.values():
        code = getattr(origin, "__code__", None) or getattr(origin, "cr_code", None)
        if code and not code.co_filename.startswith(os.path.dirname(__file__)):
            origin = Position(code.co_filename, code.co_firstlineno)
        if isinstance(origin, Position) and origin.file:
            return f"the output at {origin}"
    return "an output"
