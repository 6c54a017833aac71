"""Whether Ferrule is the SDK of this process."""

from __future__ import annotations

import os
import sys

from .. import _generated_switch as switch

# The choice is made once, when the package is imported.
_WAS_OFF = switch.is_off()


def is_active() -> bool:
    """Whether Ferrule is the SDK that registers this program's resources, those of provider packages too."""
    return _refusal() is None


def require() -> None:
    """Ends the run, with the cause and the fix, unless :func:`is_active`. Call it before making any resource.

    In a deployment, inline ones included, it ends the process with status 1, so that nothing can catch it.
    Anywhere else it raises ``RuntimeError``.
    """
    if (refusal := _refusal()) is None:
        return
    if not (_has_launcher() or _has_engine()):
        raise RuntimeError(refusal)
    try:
        os.write(2, f"error: {refusal}\n".encode())
        sys.stdout.flush()
    finally:
        os._exit(1)


def _refusal() -> str | None:
    if _WAS_OFF:
        return switch.VARIABLE
    from .._run.run import PROCESS

    if _has_launcher() and PROCESS.default.settings.monitor is None:
        return switch.NOT_STARTED
    if not PROCESS.answers_imports:
        return switch.IMPORTED_LATE
    return switch.SECOND_COPY if any(map(_is_official, tuple(sys.modules))) else None


def _has_launcher() -> bool:
    return any(word.endswith("pulumi-language-python-exec") for word in sys.orig_argv)


def _is_official(name: str) -> bool:
    """Every copy of the official SDK has this module, under whichever package, and Ferrule lacks it."""
    return name.endswith(".runtime.rpc_manager") and hasattr(sys.modules.get(name), "RPCManager")


def _has_engine() -> bool:
    """Whether the SDK that ``pulumi`` gives has a monitor that isn't a test's."""
    settings = sys.modules.get("pulumi.runtime.settings")
    monitor = settings and settings.get_monitor()
    kinds = {kind.__name__ for kind in type(monitor).__mro__}
    return not kinds & {"NoneType", "MockMonitor", "TestRun"}
