"""Messages for the CLI's output.

Each function takes the ``resource`` that the message is about, a ``stream_id`` that ties the parts of one
stream together, and whether the message is an ``ephemeral`` status line that the final summary leaves out.
"""

from __future__ import annotations

import logging
import sys
from typing import TYPE_CHECKING

from ._session import current
from ._settings import SETTINGS

if TYPE_CHECKING:
    from ._resource import Resource

__all__ = ["debug", "error", "info", "warn"]

# In the order in which the engine numbers them.
_LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR)


def debug(
    msg: str, resource: Resource | None = None, stream_id: int | None = None, ephemeral: bool | None = None
) -> None:
    """Logs a message that the CLI shows only with ``--debug``."""
    _log(0, msg, resource, stream_id, ephemeral)


def info(
    msg: str, resource: Resource | None = None, stream_id: int | None = None, ephemeral: bool | None = None
) -> None:
    """Logs a message."""
    _log(1, msg, resource, stream_id, ephemeral)


def warn(
    msg: str, resource: Resource | None = None, stream_id: int | None = None, ephemeral: bool | None = None
) -> None:
    """Logs a warning."""
    _log(2, msg, resource, stream_id, ephemeral)


def error(
    msg: str, resource: Resource | None = None, stream_id: int | None = None, ephemeral: bool | None = None
) -> None:
    """Logs an error, which makes the update fail. It doesn't stop the program."""
    _log(3, msg, resource, stream_id, ephemeral)


def _log(
    severity: int, msg: str, resource: Resource | None, stream_id: int | None, ephemeral: bool | None
) -> None:
    msg = msg.decode() if isinstance(msg, bytes) else "" if msg is None else msg
    if not isinstance(msg, str):
        raise TypeError(f"Expected the message to be a string, but got {type(msg).__name__}")
    if SETTINGS.engine is None or isinstance(SETTINGS.engine, logging.Logger):
        return _write_locally(SETTINGS.engine, severity, msg)
    session, node = current(), getattr(resource, "__dict__", {}).get("_ferrule")
    about = node.id if node and node.session is session else None
    text = msg.encode(errors="backslashreplace").decode()
    session.runtime.log(severity, text, about, stream_id or 0, bool(ephemeral))


def _write_locally(logger: logging.Logger | None, severity: int, msg: str) -> None:
    if logger:
        logger.log(_LEVELS[severity], msg)
    elif severity:
        print(f"{logging.getLevelName(_LEVELS[severity]).lower()}: {msg}", file=sys.stderr)
