"""Reports what the Python layer finds wrong. The core decides whether it is a warning or an error."""

from __future__ import annotations

from collections.abc import Callable, Set
from typing import TYPE_CHECKING, Any

from .. import _reference
from .._run.position import caller
from .._run.run import Run

if TYPE_CHECKING:
    from .._native import _Code


def report(code: _Code, text: str) -> None:
    """Reports something about the program's current line, and raises if its level is ``error``."""
    run = Run.current()
    run.core.report(code, text, None, caller())
    run.deliver_logs()


def attributes(holder: Any, known: Set[str], say: Callable[[str], str] | None = None) -> dict[str, Any]:
    """Returns the ``known`` attributes of some options. Any other is refused if it may be a newer SDK's.

    Otherwise it is a misspelling, and is reported unless it is private or a subclass's.
    """
    found, cls = vars(holder), type(holder)
    if found.keys() <= known:
        return found
    for name in sorted(found.keys() - known):
        if found[name] is None or name.startswith("_"):
            continue
        if _reference.is_newer():
            raise TypeError(say(name) if say else _reference.lacking(f"`{cls.__name__}.{name}`"))
        if cls.__module__.startswith("ferrule."):
            report("unknown-option", f"{cls.__name__} has no `{name}`, so that attribute would do nothing")
    return {name: value for name, value in found.items() if name in known}
