"""Reports what the Python layer finds wrong. The core decides whether it is a warning or an error."""

from __future__ import annotations

from collections.abc import Callable, Set
from typing import Any

from .. import _reference
from .._generated_constants import Code
from .._native import unknown_part
from .._run.position import caller
from .._run.run import Run


def report(code: Code, text: str) -> None:
    """Reports something about the program's current line, and raises if its level is ``error``."""
    run = Run.current()
    run.core.report(code, text, None, caller())
    run.deliver_logs()


def attributes(holder: Any, known: Set[str], message: Callable[[str], str] | None = None) -> dict[str, Any]:
    """Returns the ``known`` attributes of an options object.

    Any other public attribute is an error if the installed official SDK is newer, since that may define it.
    Otherwise it is reported as a misspelling, unless the object is of the user's own subclass.
    """
    found, cls = vars(holder), type(holder)
    if found.keys() <= known:
        return found
    for name in sorted(found.keys() - known):
        if found[name] is None or name.startswith("_"):
            continue
        if _reference.is_newer():
            raise TypeError(message(name) if message else _reference.unsupported(f"`{cls.__name__}.{name}`"))
        if cls.__module__.startswith("ferrule."):
            report("unknown-option", unknown_part(name, list(known), cls.__name__))
    return {name: value for name, value in found.items() if name in known}
