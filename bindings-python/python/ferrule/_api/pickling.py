"""Marks the one time at which an output may be pickled: while a dynamic provider is being captured."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

from .._native import coded


class Capture:
    """What was met while pickling one provider."""

    has_secrets = False


_CAPTURE: ContextVar[Capture] = ContextVar("capture")


@contextlib.contextmanager
def capturing() -> Iterator[Capture]:
    """Allows outputs to be pickled."""
    token = _CAPTURE.set(Capture())
    try:
        yield _CAPTURE.get()
    finally:
        _CAPTURE.reset(token)


def current() -> Capture:
    """Returns the capture under way."""
    capture = _CAPTURE.get(None)
    if capture is None:
        raise Exception(
            coded("invalid-use", "An Output can't be pickled or copied, except as part of a dynamic provider")
        )
    return capture
