"""Messages for the CLI's output."""

from __future__ import annotations

import functools
import logging
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from .._native import Severity
from .._reference import versioned
from .._run.run import Run

if TYPE_CHECKING:
    from .resource import Resource

F = TypeVar("F", bound=Callable[..., Any])


@versioned
def debug(
    msg: str, resource: Resource | None = None, stream_id: int | None = None, ephemeral: bool | None = None
) -> None:
    """Logs a message that the CLI shows only with ``--debug``."""
    write(Severity.Debug, msg, resource, stream_id, ephemeral)


@versioned
def info(
    msg: str, resource: Resource | None = None, stream_id: int | None = None, ephemeral: bool | None = None
) -> None:
    """Logs a message."""
    write(Severity.Info, msg, resource, stream_id, ephemeral)


@versioned
def warn(
    msg: str, resource: Resource | None = None, stream_id: int | None = None, ephemeral: bool | None = None
) -> None:
    """Logs a warning."""
    write(Severity.Warning, msg, resource, stream_id, ephemeral)


@versioned
def error(
    msg: str, resource: Resource | None = None, stream_id: int | None = None, ephemeral: bool | None = None
) -> None:
    """Logs an error, which makes the update fail. It doesn't stop the program."""
    write(Severity.Error, msg, resource, stream_id, ephemeral)


def write(
    severity: Severity,
    msg: str,
    resource: Resource | None = None,
    stream_id: int | None = None,
    ephemeral: bool | None = None,
) -> None:
    """Sends a message to the engine or, without one, to the test's logger or the standard error."""
    msg = msg.decode() if isinstance(msg, bytes) else "" if msg is None else msg
    if not isinstance(msg, str):
        raise TypeError(
            f"A log message is text, not {type(msg).__name__}; log an Output's value inside apply"
        )
    run, node = Run.current(), getattr(resource, "__dict__", {}).get("_ferrule")
    if run.settings.engine is None or isinstance(run.settings.engine, logging.Logger):
        return run.on_log(severity, msg)
    about = node.id if node and node.run is run else None
    run.core.log(
        severity, msg.encode(errors="backslashreplace").decode(), about, stream_id or 0, bool(ephemeral)
    )
    if run.is_over:  # The run won't flush its log again.
        run.core.flush_logs()


def deprecated(message: str) -> Callable[[F], F]:
    """Makes a function or getter warn with ``message`` whenever the program calls it."""

    def wrap(fn: F) -> F:
        @functools.wraps(fn)
        def warning(*args: Any, **kwargs: Any) -> Any:
            warnings.warn(message, stacklevel=2)
            write(Severity.Warning, f"{fn.__name__} is deprecated: {message}")
            return fn(*args, **kwargs)

        warning._pulumi_deprecated_callable = fn  # type: ignore[attr-defined]
        return warning  # type: ignore[return-value]

    return wrap
