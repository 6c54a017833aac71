"""Whether Ferrule is the SDK of this process."""

from __future__ import annotations

import inspect
import os
import sys
from types import FunctionType

from ferrule_startup import is_launcher

from .. import _generated_switch as switch

# The variable is read once, when the package is imported.
_WAS_OFF = switch.is_off()


def is_active() -> bool:
    """Whether Ferrule is the SDK that registers this program's resources, those of provider packages too."""
    return _inactive_reason() is None


def require() -> None:
    """Ends the run, with the cause and the fix, unless :func:`is_active`. Call it before making any resource.

    In a deployment, inline ones included, it ends the process with status 1, so that nothing can catch it.
    Anywhere else it raises ``RuntimeError``.
    """
    if (refusal := _inactive_reason()) is None:
        return
    if not (_has_launcher() or _has_engine()):
        raise RuntimeError(refusal)
    try:
        os.write(2, f"error: {refusal}\n".encode())
        sys.stdout.flush()
    finally:
        os._exit(1)


def _inactive_reason() -> str | None:
    if _WAS_OFF:
        return switch.VARIABLE
    from .._run.run import PROCESS

    if _has_launcher() and PROCESS.default.settings.monitor is None:
        return switch.NOT_STARTED
    if not PROCESS.provides_pulumi:
        return switch.IMPORTED_LATE
    runtimes = [name for name in tuple(sys.modules) if name.endswith(".runtime")]
    return switch.SECOND_COPY if any(map(_is_official, runtimes)) else None


def _has_launcher() -> bool:
    # The launcher replaces `sys.argv`. In `sys.orig_argv`, its file follows the interpreter's options.
    return is_launcher(["-m", *sys.orig_argv])


def _is_official(name: str) -> bool:
    """Recognises a copy of the official SDK, under any package name, by one of its public functions."""
    function = inspect.getattr_static(sys.modules.get(name), "register_stack_transformation", None)
    return isinstance(function, FunctionType) and not function.__module__.startswith("ferrule.")


def _has_engine() -> bool:
    """Whether the SDK behind ``import pulumi`` talks to a real engine."""
    settings = sys.modules.get("pulumi.runtime.settings")
    monitor = settings and settings.get_monitor()
    kinds = {kind.__name__ for kind in type(monitor).__mro__}
    return not kinds & {"NoneType", "MockMonitor", "Simulator"}
