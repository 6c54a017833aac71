"""Hands values to the native encoder, as soon as every output and awaitable in them has settled."""

from __future__ import annotations

from collections import abc
from collections.abc import Awaitable, Callable
from contextvars import copy_context
from typing import TYPE_CHECKING, Any

from ._cell import Cell, Unknown, as_failure, when_all
from ._loop import SCHEDULER
from ._native import Values
from ._output import Output, from_awaitable
from ._types import is_input_type
from .asset import Archive, Asset

if TYPE_CHECKING:
    from ._session import Session


def classify(cls: type) -> str:
    """Tells the native encoder how the instances of a class are sent. The first match counts."""
    from ._options import Alias, CustomTimeouts
    from ._resource import Resource

    kinds: list[tuple[Any, str]] = [
        (str, "text"),
        ((bytes, bytearray, memoryview, range), "unsupported"),
        (abc.Sequence, "sequence"),
        (Unknown, "unknown"),
        (Resource, "resource"),
        (Asset, "asset"),
        (Archive, "archive"),
        (abc.Awaitable, "awaitable"),
        (Output, "output"),
        (cls if is_input_type(cls) else (), "object"),
        (abc.Mapping, "mapping"),
        (int, "integer"),
        (float, "real"),
        ((Alias, CustomTimeouts), "record"),
    ]
    return next((kind for bases, kind in kinds if issubclass(cls, bases)), "unsupported")


class Job:
    """Reads some values once the program has yielded, waits for what is in them, and sends them."""

    _parts: list[Values] | None = None
    _adopted: dict[int, tuple[object, Cell]] | None = None
    done = False

    def __init__(self, session: Session) -> None:
        self.session, self._context = session, copy_context()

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
            cell = self._context.copy().run(from_awaitable, awaitable)
            cell._hand_over()
            self._adopted[id(awaitable)] = (awaitable, cell)
        return self._adopted[id(awaitable)][1]

    def start(self) -> None:
        """Has the job run after the caller has yielded."""
        SCHEDULER.soon(Job.advance, self)

    def advance(self) -> None:
        """Goes as far as the settled values allow."""
        if self.done:
            return
        try:
            parts = self._parts = self._parts or self.read()
            for part in parts:
                if unsettled := part.advance(self):
                    return when_all(unsettled, self.advance)
            self.done, self._parts = True, None
            self.send(*parts)
        except BaseException as error:
            self.done, self._parts = True, None
            self.fail(as_failure(error))


class Errand(Job):
    """A job whose steps are given as functions."""

    def __init__(
        self,
        session: Session,
        read: Callable[[], list[Values]],
        send: Callable[..., object],
        fail: Callable[[BaseException], object],
    ) -> None:
        super().__init__(session)
        vars(self).update(read=read, send=send, fail=fail)
