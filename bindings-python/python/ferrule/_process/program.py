"""Runs a stack's program for a launcher, or for the Automation API."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Callable
from typing import Any

from .._api.stack import is_clean_exit, run_program
from .._generated_constants import ALREADY_REPORTED
from .._reference import versioned
from .._run.run import PROCESS, Run
from ..errors import AlreadyReportedError
from .guard import ExitGuard

_ALLOCATIONS_PER_COLLECTION = 50_000


@versioned
async def run_in_stack(func: Callable[[], Any]) -> None:
    """Runs ``func`` as the program of a stack. It returns only if every resource was registered."""
    run = Run.current()

    def swallowed(_: object, context: dict[str, Any]) -> None:
        if "exception" in context:
            run.errors.append(context["exception"])

    asyncio.get_running_loop().set_exception_handler(swallowed)
    try:
        if run is PROCESS.default and isinstance(run.settings.monitor, str):
            await _run_as_the_process(run, func)
        else:
            with run.scoped():
                await run_program(run, func, {asyncio.current_task()})
    finally:
        run.is_over = True
        if run.has_core:
            run.core.flush_logs()


async def _run_as_the_process(run: Run, program: Callable[[], Any]) -> None:
    guard = ExitGuard(run)
    # Nearly all that a program allocates lives until its end, so frequent collections find nothing.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        await run_program(run, program, {asyncio.current_task()}, owns_process=True)
    except (Exception, KeyboardInterrupt, SystemExit) as error:
        guard.reported = not is_clean_exit(error)
        if run.gave_up:
            guard.leave_soon()
        if isinstance(error, AlreadyReportedError):
            # Launchers before CLI 3.279 would print the error again.
            raise SystemExit(ALREADY_REPORTED) from None
        raise
