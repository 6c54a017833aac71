"""The end of a run. The engine deletes whatever a successful run didn't register."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from .._native import Reply
from .._reference import unsupported
from .._values.cell import NO_SOURCES, Cell, with_note
from .jobs import Job
from .run import Result, Run
from .scheduler import outcome
from .waiting import StallWatch, until_settled


def ask(run: Run, send: Callable[[], int]) -> Cell:
    """Sends the core a command without inputs. Only the code that awaits the result sees a failure."""
    result = Cell()._track(run.scheduler)
    result._mark_handled()

    def settle(reply: Result) -> None:
        result._settle((reply.read(run.api), True, False, NO_SOURCES) if isinstance(reply, Reply) else reply)

    run.command(send, lambda reply: run.scheduler.soon(settle, reply))
    return result


async def _finish(run: Run) -> None:
    finished = ask(run, run.core.finish)
    await run.scheduler.arrival(finished)
    outcome(finished._state)


async def conclude(run: Run) -> None:
    """Raises the first failure or, if there is none, tells the engine that the program is complete."""
    raise_failure(run)
    await _finish(run)
    # Hooks may have run, and failed, while the engine finished.
    await until_settled(run)
    raise_failure(run)


async def reset(run: Run, *, unfinished: bool) -> None:
    """Clears a mocked run between tests. Pending resources stay, unless ``unfinished`` is set."""
    pending = run.scheduler.pending
    for cell in [cell for cell in pending if unfinished or not isinstance(cell, Job)]:
        del pending[cell]
    if run.core.failure() or (unfinished and run.core.outstanding()):
        with contextlib.suppress(Exception), StallWatch(run):
            await until_settled(run)
            await _finish(run)
    run.scheduler.failed.clear()
    run.errors.clear()


def raise_failure(run: Run) -> None:
    """Raises the first thing that went wrong, if anything did."""
    cause = run.core.failure()
    for error in (*run.errors, *run.scheduler.failed.values()):
        raise explained(with_note(error, str(cause)) if cause and run.original(cause) is not error else error)
    if cause:
        raise run.original(cause)


def explained(error: BaseException) -> BaseException:
    """If an error is about something that Ferrule's classes lack, adds that a newer SDK may have it."""
    if isinstance(error, AttributeError) and error.name:
        cls = error.obj if isinstance(error.obj, type) else type(error.obj)
        if cls.__module__.startswith("ferrule."):
            with_note(error, unsupported(f"`{cls.__name__}.{error.name}`"))
    elif isinstance(error, TypeError) and str(error).startswith("Output.apply() got an unexpected keyword"):
        # `Output.apply` is called too often to be wrapped with `versioned`.
        with_note(error, unsupported("this argument of Output.apply"))
    return error
