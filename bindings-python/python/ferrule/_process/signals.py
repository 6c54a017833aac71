"""Notices the signals that may cut a program short, whatever its own handlers make of them."""

from __future__ import annotations

import signal
from collections.abc import Callable
from types import FrameType
from typing import Any

_REQUESTS_TO_STOP = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


class _Noticing:
    """Stands in for a handler. Other signals than a request to stop count only if their handler exits."""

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
    """Has ``notice`` called with the name of each such signal. The program still sees its own handlers."""
    install, look_up = signal.signal, signal.getsignal

    def own(handler: Any) -> Any:
        return handler.handler if isinstance(handler, _Noticing) else handler

    def install_noticing(signalnum: int, handler: Any) -> Any:
        return own(install(signalnum, _Noticing(handler, notice) if callable(handler) else handler))

    for number in signal.valid_signals():
        if callable(handler := look_up(number)):
            install_noticing(number, handler)
    vars(signal).update(signal=install_noticing, getsignal=lambda signalnum: own(look_up(signalnum)))
