"""One run of a program: owns the core's runtime, and delivers its events."""

from __future__ import annotations

import gc
import threading
import weakref
from collections.abc import Callable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _config, _switch
from ._cell import Data, with_note
from ._loop import SCHEDULER
from ._native import Payload, Runtime
from ._settings import CURRENT, SETTINGS

if TYPE_CHECKING:
    from ._decoding import Decoder
    from ._node import Node
    from ._registration import Registration

Reply: TypeAlias = "tuple[Payload, bool, bool, list[int], bool]"
"""A value, whether it is known, whether it is secret, its sources, and whether an input stands in for it."""

LIVE: weakref.WeakSet[Session] = weakref.WeakSet()
"""Every session that may still have work. A process has several only when tests set mocks repeatedly."""

# Each holds a thread and some sockets, and only the cycle collector frees it.
_SESSIONS_BEFORE_COLLECTING = 32


class Session:
    """The Python side of one runtime."""

    def __init__(self) -> None:
        from ._decoding import Decoder

        if len(LIVE) % _SESSIONS_BEFORE_COLLECTING == _SESSIONS_BEFORE_COLLECTING - 1:
            gc.collect()
        self.monitor, self.engine = SETTINGS.monitor, SETTINGS.engine
        is_remote = isinstance(self.monitor, str)
        start = SimpleNamespace(
            project=SETTINGS.project or "",
            stack=SETTINGS.stack or "",
            dry_run=bool(SETTINGS.dry_run),
            parallel=SETTINGS.parallel or 0,
            config=_config.as_text(),
            backend=(self.monitor, self.engine or "") if is_remote else self.monitor,
            ringer=SCHEDULER.new_ringer(),
        )
        self.runtime = Runtime(start)
        self.decoder: Decoder = Decoder(self)
        self.nodes: dict[int, Node] = {}
        self.newest: Registration | None = None
        """The last resource's registration, which the next constructor may send early."""
        self.errors: list[BaseException] = []
        """What went wrong on the Python side. Any of it fails the run."""
        self.raised: dict[str, BaseException] = {}
        """The exceptions of mocks, by the text that went through the core."""
        self.functions: list[Any] = []
        self.unanswered = 0
        """How many calls of the program's functions the core is waiting for."""
        self.packages: dict[object, Any] = {}
        self._waiting: dict[int, Callable[[Reply | BaseException], object]] = {}
        self._lock = threading.RLock()
        LIVE.add(self)

    def number(self, function: Any) -> int:
        """Returns the number by which the core asks for ``function`` to be called."""
        if not callable(function):
            raise TypeError(f"Expected a function, but got {type(function).__name__}")
        self.functions.append(function)
        return len(self.functions) - 1

    def command(self, send: Callable[[], int], then: Callable[[Reply | BaseException], object]) -> None:
        """Gives the core a command, and calls ``then`` with its result."""
        with self._lock:
            self._waiting[send()] = then

    def data(self, reply: Reply) -> Data:
        """Decodes a reply."""
        payload, known, secret, sources, _ = reply
        return (payload.read(self.decoder), known, secret, frozenset(map(self.decoder.node, sources)))

    def original(self, error: BaseException) -> BaseException:
        """Returns the mock's own exception that lies behind one of the core's, if there is one."""
        for text, raised in self.raised.items():
            if text in str(error):
                return with_note(raised, str(error).partition(text)[0].rstrip(": "))
        return error

    def collect(self) -> bool:
        """Takes the core's events, and says whether there were any. Safe from any thread."""
        with self._lock:
            events = self.runtime.drain()
            for kind, *details in events:
                if kind == "done":
                    self._done(*details)
                else:
                    self.unanswered += kind == "callback"
                    SCHEDULER.soon(getattr(self, f"_{kind}"), details)
        return bool(events)

    def is_busy(self) -> bool:
        """Whether the core has work in hand, or events that have not been taken."""
        with self._lock:
            return self.runtime.busy()

    def _done(self, ticket: int, result: Reply | BaseException) -> None:
        if then := self._waiting.pop(ticket, None):
            then(result if isinstance(result, tuple) else self.original(result))

    def _settled(self, details: list[int]) -> None:
        self.nodes[details[0]].settle()

    def _callback(self, details: list[Any]) -> None:
        from ._callbacks import answer

        answer(self, *details)

    def _log(self, details: list[Any]) -> None:
        from .log import _write_locally

        _write_locally(self.engine, *details)


def current() -> Session:
    """Returns the session that new resources belong to."""
    if CURRENT.session is None:
        _switch.require_answering()
        CURRENT.session = Session()
    return CURRENT.session


def _collect_all() -> None:
    for session in list(LIVE):
        session.collect()


def _end_turn() -> bool:
    sessions = list(LIVE)
    for session in sessions:
        session.runtime.end_turn()
    return not any(session.is_busy() for session in sessions)


SCHEDULER.on_wake, SCHEDULER.on_turn_end = _collect_all, _end_turn
