"""An output may be pickled only while a dynamic provider is being serialized. This tracks when that is."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

from .._native import coded


class Capture:
    """What was found while one provider was pickled."""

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
        problem = "An Output can't be pickled or copied, except as part of a dynamic provider"
        raise Exception(coded("invalid-use", problem))
    return capture
