"""All that Ferrule needs from an event loop. No other module touches asyncio's private parts."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import os
import socket
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .._native import coded
from .._reference import unsupported
from ..errors import RunError

Loop = asyncio.AbstractEventLoop

running_loop: Callable[[], Loop | None] = asyncio._get_running_loop
"""Returns the running loop. It identifies a thread even under gevent, which patches thread ids."""

_FIRST_PROCESS = os.getpid()


def _ensure_event_loop() -> Loop:
    """Returns this thread's event loop, making one if it has none that it can use."""
    if loop := running_loop():
        return loop
    with contextlib.suppress(RuntimeError):
        loop = asyncio.get_event_loop()
    if loop and not loop.is_closed() and getattr(loop, "_ferrule_process", _FIRST_PROCESS) == os.getpid():
        return loop
    fresh = asyncio.new_event_loop()
    # A forked child shares its parent's selector, so it may neither run nor close the inherited loop.
    vars(fresh).update(_ferrule_process=os.getpid(), _ferrule_inherited=loop)
    asyncio.set_event_loop(fresh)
    return fresh


class _Relay:
    """A thread that reads the wake-up socket until it is closed, and notifies the listener.

    Windows' default loop has no ``add_reader``. It could read the socket, but Windows would then bind the
    socket to that loop permanently, and a run may move to another loop.
    """

    def __init__(self, wake_reader: socket.socket) -> None:
        self.listener: Callable[[], object] | None = None
        threading.Thread(
            target=self._read, args=[wake_reader.dup()], name="ferrule-relay", daemon=True
        ).start()

    def _read(self, wake_reader: socket.socket) -> None:
        with wake_reader, contextlib.suppress(OSError):
            wake_reader.setblocking(True)
            while wake_reader.recv(4096):
                self.tell()

    def tell(self) -> None:
        if listener := self.listener:
            with contextlib.suppress(RuntimeError):  # Its loop has been closed.
                listener()


_RELAYS: weakref.WeakKeyDictionary[socket.socket, _Relay] = weakref.WeakKeyDictionary()


def listen(loop: Loop, wake_reader: socket.socket, on_wake: Callable[[], None]) -> Callable[[], object]:
    """Calls ``on_wake`` whenever bytes arrive at ``wake_reader``. Returns the function that stops this."""

    def readable() -> None:
        with contextlib.suppress(BlockingIOError):
            wake_reader.recv(4096)
        on_wake()

    if wake_reader not in _RELAYS:
        try:
            loop.add_reader(wake_reader, readable)
            return lambda: loop.remove_reader(wake_reader)
        except NotImplementedError:
            _RELAYS[wake_reader] = _Relay(wake_reader)
    relay = _RELAYS[wake_reader]
    relay.listener = partial(loop.call_soon_threadsafe, on_wake, context=contextvars.copy_context())
    relay.tell()  # A byte may have arrived while there was no listener.
    return partial(setattr, relay, "listener", None)


class _ReentrantQueue(deque[asyncio.Handle]):
    """A loop's queue of ready callbacks, which returns a no-op when it is empty.

    asyncio counts the callbacks and then pops that many, but a nested iteration may have popped them already.
    """

    no_op: asyncio.Handle

    def popleft(self) -> asyncio.Handle:
        return super().popleft() if self else self.no_op


@contextlib.contextmanager
def reentered(loop: Any) -> Iterator[Callable[[], None]]:
    """Inside a callback of ``loop``, provides a function that runs one more iteration of the loop."""
    if not isinstance(loop, asyncio.BaseEventLoop):
        problem = (
            f"A blocking call can't wait inside a loop of {type(loop).__module__}. "
            "Use the call's output or async form, or one of asyncio's own loops."
        )
        raise RunError(coded("unsupported", problem))
    inner: Any = loop
    for holder, names in ((loop, ("_ready", "_run_once")), (asyncio.tasks, ("_enter_task", "_leave_task"))):
        if missing := [name for name in names if not hasattr(holder, name)]:
            raise RunError(unsupported(f"blocking calls on this Python, whose asyncio has no `{missing[0]}`"))
    if type(inner._ready) is not _ReentrantQueue:
        queue = _ReentrantQueue()
        queue.no_op = asyncio.Handle(int, (), loop)
        queue.no_op.cancel()
        queued, inner._ready = inner._ready, queue
        queue.extendleft(reversed(queued))
    with contextlib.ExitStack() as afterwards:
        # asyncio allows only one current task, so the caller's task is left for the duration.
        if task := asyncio.current_task(loop):
            asyncio.tasks._leave_task(loop, task)
            afterwards.callback(asyncio.tasks._enter_task, loop, task)
        yield inner._run_once
