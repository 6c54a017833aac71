"""Turns exit status 0 into 1 if the process ends before its run has finished."""

from __future__ import annotations

import atexit
import contextlib
import functools
import operator
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

from .._generated_constants import ALREADY_REPORTED
from .._native import is_success
from .._run.position import caller
from .._run.run import Run
from ..errors import AlreadyReportedError
from . import signals

_SECONDS_TO_REPORT = 5


class ExitGuard:
    """Intercepts every way to exit a process whose only job is one run."""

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
        # A signal handler may interrupt a call into the core, so the core is told in a later action.
        if not self._is_forked and not self._signal:
            self._signal = signal
            self._run.scheduler.soon(self._interrupt, signal)

    def _interrupt(self, signal: str) -> None:
        self._run.core.interrupt(signal)
        self._run.errors += filter(None, [self._run.core.failure()])

    def leave_soon(self) -> None:
        """Ends the process after the launcher has had time to report, even if a thread is still running."""
        timer = threading.Timer(_SECONDS_TO_REPORT, self._hard_exit, [1])
        timer.daemon = True
        timer.start()

    def _end(self, how: str | None) -> None:
        """Fails an incomplete run. ``how`` describes an exit with status 0, and is ``None`` for any other."""
        if self._is_forked:
            return
        run = self._run
        if how and self._signal:
            run.core.interrupt(self._signal)
        error = how and (next(iter(run.errors), None) or run.core.early_exit_error(how))
        run.core.flush_logs()
        if error:
            is_reported = isinstance(run.core.failure(), AlreadyReportedError)
            with contextlib.suppress(OSError, ValueError):
                sys.stdout.flush()
                if not is_reported:
                    print(f"error: {error}", file=sys.stderr, flush=True)
            self._exit(ALREADY_REPORTED if is_reported else 1)

    def _at_exit(self) -> None:
        self._end(None if self.reported else "early")

    def _hard_exit(self, status: int) -> None:
        self._end(f"with os._exit at {caller()}" if is_success(operator.index(status)) else None)
        self._exit(status)

    def _guarded(self, replace_process: Callable[..., NoReturn]) -> Callable[..., NoReturn]:
        """Guards ``os.exec*``, since the engine would take the new program's exit status for this one's."""

        @functools.wraps(replace_process)
        def guarded(*args: Any, **kwargs: Any) -> NoReturn:
            self._end(f"with os.exec at {caller()}")
            replace_process(*args, **kwargs)

        return guarded
