"""Turns exit status 0 into 1 when the process ends by a route that skipped the end of its run."""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

from .._run.position import caller
from .._run.run import Run
from ..errors import AlreadyReportedError
from . import signals

ALREADY_REPORTED = 32
"""The exit status by which a failed program tells the language host that the user has seen the error."""
_SECONDS_TO_REPORT = 5


class ExitGuard:
    """Watches every way out of a process that exists for the sake of one run."""

    def __init__(self, run: Run) -> None:
        self._run, self._process, self._exit = run, os.getpid(), os._exit
        self._signal: str | None = None
        self.reported = False
        """Whether the launcher has been handed a failure, and so exits non-zero by itself."""
        atexit.register(self._at_exit)
        os._exit = self._hard_exit  # type: ignore[assignment]
        # The other `os.exec*` functions call these two.
        vars(os).update(execv=self._guarded(os.execv), execve=self._guarded(os.execve))
        if threading.current_thread() is threading.main_thread():  # No other may set a handler.
            signals.watch(self._notice)

    @property
    def _is_forked(self) -> bool:
        return os.getpid() != self._process

    def _notice(self, signal: str) -> None:
        # A handler may run in the middle of a call into the core, so the core is told a step later.
        if not self._is_forked and not self._signal:
            self._signal = signal
            self._run.scheduler.soon(self._interrupt, signal)

    def _interrupt(self, signal: str) -> None:
        self._run.core.interrupt(signal)
        self._run.errors += filter(None, [self._run.core.failure()])

    def leave_soon(self) -> None:
        """Ends the process once the launcher has had time to report, even if a thread never does."""
        timer = threading.Timer(_SECONDS_TO_REPORT, self._hard_exit, [1])
        timer.daemon = True
        timer.start()

    def _end(self, how: str | None) -> None:
        """``how`` says in which way the process is ending, if that would give status 0."""
        if self._is_forked:
            return
        run = self._run
        if how and self._signal:
            run.core.interrupt(self._signal)
        objection = how and (next(iter(run.errors), None) or run.core.objection(how))
        run.core.flush_logs()
        if objection and isinstance(run.core.failure(), AlreadyReportedError):
            with contextlib.suppress(OSError, ValueError):
                sys.stdout.flush()
            self._exit(ALREADY_REPORTED)
        if objection:
            with contextlib.suppress(OSError, ValueError):
                sys.stdout.flush()
                print(f"error: {objection}", file=sys.stderr, flush=True)
            self._exit(1)

    def _at_exit(self) -> None:
        self._end(None if self.reported else "early")

    def _hard_exit(self, status: int) -> None:
        self._end(None if status % 256 else f"with os._exit at {caller()}")
        self._exit(status)

    def _guarded(self, replace_process: Callable[..., NoReturn]) -> Callable[..., NoReturn]:
        """The engine would take the other program's exit status for this one's."""

        @functools.wraps(replace_process)
        def guarded(*args: Any, **kwargs: Any) -> NoReturn:
            self._end(f"with os.exec at {caller()}")
            replace_process(*args, **kwargs)

        return guarded
