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
from .._reference import lacking
from ..errors import RunError

Loop = asyncio.AbstractEventLoop

running_loop: Callable[[], Loop | None] = asyncio._get_running_loop
"""The loop that this thread is inside. Unlike a thread's id, gevent doesn't change it."""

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
    # A forked child shares the kernel's side of a loop with its parent, so it may neither turn nor close it.
    vars(fresh).update(_ferrule_process=os.getpid(), _ferrule_inherited=loop)
    asyncio.set_event_loop(fresh)
    return fresh


class _Relay:
    """A thread that reads a doorbell until its other end is closed, and tells whoever listens.

    Windows' default loop can't watch a socket. It could read one, but the system would tie the socket to that
    loop for good, and a run may move on to another.
    """

    def __init__(self, doorbell: socket.socket) -> None:
        self.listener: Callable[[], object] | None = None
        threading.Thread(target=self._read, args=[doorbell.dup()], name="ferrule-relay", daemon=True).start()

    def _read(self, doorbell: socket.socket) -> None:
        with doorbell, contextlib.suppress(OSError):
            doorbell.setblocking(True)
            while doorbell.recv(4096):
                self.tell()

    def tell(self) -> None:
        if listener := self.listener:
            with contextlib.suppress(RuntimeError):  # Its loop has been closed.
                listener()


_RELAYS: weakref.WeakKeyDictionary[socket.socket, _Relay] = weakref.WeakKeyDictionary()


def listen(loop: Loop, doorbell: socket.socket, rung: Callable[[], None]) -> Callable[[], object]:
    """Calls ``rung`` whenever bytes arrive at ``doorbell``. Returns the function that ends this."""

    def readable() -> None:
        with contextlib.suppress(BlockingIOError):
            doorbell.recv(4096)
        rung()

    if doorbell not in _RELAYS:
        try:
            loop.add_reader(doorbell, readable)
            return lambda: loop.remove_reader(doorbell)
        except NotImplementedError:
            _RELAYS[doorbell] = _Relay(doorbell)
    relay = _RELAYS[doorbell]
    relay.listener = partial(loop.call_soon_threadsafe, rung, context=contextvars.copy_context())
    relay.tell()  # It may have rung while nobody listened.
    return partial(setattr, relay, "listener", None)


class _Bottomless(deque[asyncio.Handle]):
    """A loop's queue of callbacks that is never caught empty.

    A turn of the loop counts the callbacks first and takes that many. The turns inside it have taken them.
    """

    nothing: asyncio.Handle

    def popleft(self) -> asyncio.Handle:
        return super().popleft() if self else self.nothing


@contextlib.contextmanager
def reentered(loop: Any) -> Iterator[Callable[[], None]]:
    """From inside a callback of ``loop``, gives a function that takes the loop through one more turn."""
    if not isinstance(loop, asyncio.BaseEventLoop):
        raise RunError(
            coded(
                "unsupported",
                f"A blocking call can't wait inside a loop of {type(loop).__module__}. "
                "Use the call's output or async form, or one of asyncio's own loops.",
            )
        )
    inner: Any = loop
    for holder, names in ((loop, ("_ready", "_run_once")), (asyncio.tasks, ("_enter_task", "_leave_task"))):
        if missing := [name for name in names if not hasattr(holder, name)]:
            raise RunError(lacking(f"blocking calls on this Python, whose asyncio has no `{missing[0]}`"))
    if type(inner._ready) is not _Bottomless:
        queue = _Bottomless()
        queue.nothing = asyncio.Handle(int, (), loop)
        queue.nothing.cancel()
        queued, inner._ready = inner._ready, queue
        queue.extendleft(reversed(queued))
    with contextlib.ExitStack() as afterwards:
        # A loop steps one task at a time, so the caller's has to stand aside.
        if task := asyncio.current_task(loop):
            asyncio.tasks._leave_task(loop, task)
            afterwards.callback(asyncio.tasks._enter_task, loop, task)
        yield inner._run_once
