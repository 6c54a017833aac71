"""Hands values to the native encoder, as soon as every output and awaitable in them has settled."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextvars import copy_context
from typing import Any

from .._native import Values
from .._values.cell import NOTHING, Cell, Data, as_failure
from .run import Run

_DONE: Data = (None, True, False, NOTHING)


class Job(Cell):
    """Reads some values once the program has yielded, waits for what is in them, and sends them."""

    parts: list[Values] | None = None
    _adopted: dict[int, tuple[object, Cell]] | None = None

    def __init__(self, run: Run, origin: object = None) -> None:
        self.run, self._context = run, copy_context()
        self._open(run.scheduler, origin)

    def read(self) -> list[Values]:
        """Returns the values to encode."""
        raise NotImplementedError

    def send(self, *parts: Values) -> None:
        """Takes the encoded values."""
        raise NotImplementedError

    def fail(self, error: BaseException) -> None:
        """Takes the error of any of the other steps."""
        raise NotImplementedError

    def adopt(self, awaitable: Awaitable[Any]) -> Cell:
        """Returns the cell of an awaitable, which is the same on every pass over the values.

        A coroutine runs with the context variables of the code that made this job.
        """
        self._adopted = self._adopted or {}
        if id(awaitable) not in self._adopted:
            cell = Cell()._open(self._owner, awaitable)
            cell._hand_over()
            self._context.copy().run(cell._adopt, awaitable, False, NOTHING)
            self._adopted[id(awaitable)] = (awaitable, cell)
        return self._adopted[id(awaitable)][1]

    def start(self) -> None:
        """Has the job run after the caller has yielded."""
        self._owner.soon(Job.advance, self)

    def advance(self) -> None:
        """Goes as far as the settled values allow."""
        try:
            parts = self.parts = self.parts or self.read()
            for part in parts:
                if unsettled := part.advance(self):
                    return self._after_all(unsettled, self.advance)
            self.send(*parts)
        except BaseException as error:
            self.fail(as_failure(error))
        self.parts = None
        self._settle(_DONE)


class Errand(Job):
    """A job whose steps are given as functions."""

    def __init__(
        self,
        run: Run,
        read: Callable[[], list[Values]],
        send: Callable[..., object],
        fail: Callable[[BaseException], object],
        origin: object = None,
    ) -> None:
        super().__init__(run, origin)
        vars(self).update(read=read, send=send, fail=fail)


def encode_now(run: Run, values: Values) -> bool:
    """Encodes values without waiting, and says whether that was possible."""
    job = Job(run)
    try:
        return not values.advance(job)
    finally:
        job._settle(_DONE)
