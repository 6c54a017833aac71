"""Detects the signals that may cut a program short, even if the program handles them."""

from __future__ import annotations

import signal
from collections.abc import Callable
from types import FrameType
from typing import Any

_REQUESTS_TO_STOP = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


class _HandlerWrapper:
    """Wraps a signal handler. A stop signal is always reported, and any other if its handler exits."""

    def __init__(self, handler: Callable[..., Any], notice: Callable[[str], None]) -> None:
        self.handler, self._notice = handler, notice

    def __call__(self, number: int, frame: FrameType | None) -> Any:
        name = next((it.name for it in signal.Signals if it == number), f"the signal {number}")
        if name in _REQUESTS_TO_STOP:
            self._notice(name)
        try:
            return self.handler(number, frame)
        except (SystemExit, KeyboardInterrupt):
            self._notice(name)
            raise


def watch(notice: Callable[[str], None]) -> None:
    """Calls ``notice`` with the name of each such signal. The program still sees its own handlers."""
    install, look_up = signal.signal, signal.getsignal

    def own(handler: Any) -> Any:
        return handler.handler if isinstance(handler, _HandlerWrapper) else handler

    def install_wrapped(signalnum: int, handler: Any) -> Any:
        return own(install(signalnum, _HandlerWrapper(handler, notice) if callable(handler) else handler))

    for number in signal.valid_signals():
        if callable(handler := look_up(number)):
            install_wrapped(number, handler)
    vars(signal).update(signal=install_wrapped, getsignal=lambda signalnum: own(look_up(signalnum)))
