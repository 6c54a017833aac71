"""Hands values to the native encoder, as soon as every output and awaitable in them has settled."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from contextvars import copy_context
from typing import Any

from .._native import Values
from .._values.cell import NO_SOURCES, Cell, Data, as_failure
from .run import Run

DONE: Data = (None, True, False, NO_SOURCES)


class Job(Cell):
    """Reads some values once the program has yielded, waits for what is in them, and sends them."""

    __slots__ = ("_adopted", "_context", "_work", "reading", "run")

    @property
    def traces(self) -> bool:
        """Whether the encoder tells the simulator which resource outputs are passed on unchanged."""
        return False

    def __init__(self, run: Run, origin: object = None) -> None:
        self.run, self._context = run, copy_context()
        self.reading: Values | None = None
        """The values whose encoding last had to wait."""
        self._work: Iterator[Cell] | None = None
        self._adopted: dict[int, tuple[object, Cell]] | None = None
        self._track(run.scheduler, origin)

    def work(self) -> Iterator[Cell]:
        """Does the job, yielding each cell that it has to wait for."""
        raise NotImplementedError

    def fail(self, error: BaseException) -> None:
        """Handles an exception from :meth:`work`."""
        raise NotImplementedError

    def encode(self, values: Values) -> Iterator[Cell]:
        """Encodes values, yielding each cell that they have to wait for."""
        while (cell := values.advance(self)) is not None:
            self.reading = values
            yield cell

    def adopt(self, awaitable: Awaitable[Any]) -> Cell:
        """Returns the cell of an awaitable. One that occurs several times in the values gets a single cell.

        A coroutine runs with the context variables of the code that made this job.
        """
        self._adopted = self._adopted or {}
        if id(awaitable) not in self._adopted:
            cell = Cell()._track(self._owner, awaitable)
            cell._mark_handled()
            self._context.copy().run(cell._adopt, awaitable, False, NO_SOURCES)
            self._adopted[id(awaitable)] = (awaitable, cell)
        return self._adopted[id(awaitable)][1]

    def start(self) -> None:
        """Schedules the job to run after the caller has yielded."""
        self._owner.soon(Job.advance, self)

    def advance(self, _: object = None) -> None:
        """Runs the job until it has to wait for a cell, or is done."""
        try:
            work = self._work or self.work()
            if (cell := next(work, None)) is not None:
                self._work = work
                return self._after(cell, self.advance)
        except BaseException as error:
            self.fail(as_failure(error))
        self._work = self.reading = None
        self._settle(DONE)


class FunctionJob(Job):
    """A job made of functions: ``read`` returns the values, and ``send`` receives them encoded."""

    def __init__(
        self,
        run: Run,
        read: Callable[[], list[Values]],
        send: Callable[..., object],
        fail: Callable[[BaseException], object],
        origin: object = None,
    ) -> None:
        super().__init__(run, origin)
        self._read, self._send, self._fail = read, send, fail

    def work(self) -> Iterator[Cell]:
        parts = self._read()
        for part in parts:
            yield from self.encode(part)
        self._send(*parts)

    def fail(self, error: BaseException) -> None:
        self._fail(error)


def encode_now(run: Run, values: Values) -> bool:
    """Encodes values without waiting, and says whether that was possible."""
    job = Job(run)
    try:
        return values.advance(job) is None
    finally:
        job._settle(DONE)
